//! The floating-point nodes that are functions of C's maths library.

macro_rules! functions {
    ($($variant:ident = $intrinsic:literal $node:literal $function:literal $operands:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum MathFunction {
            $($variant,)*
        }

        impl MathFunction {
            pub(super) const ALL: &[Self] = &[$(Self::$variant),*];

            /// The one that `llvm.<name>` stands for.
            pub(crate) fn of_intrinsic(name: &str) -> Option<Self> {
                match name {
                    $($intrinsic => Some(Self::$variant),)*
                    _ => None,
                }
            }

            pub(crate) fn node_name(self) -> &'static str {
                match self {
                    $(Self::$variant => $node,)*
                }
            }

            /// The name of the function for `double`.
            pub(crate) fn c_name(self) -> &'static str {
                match self {
                    $(Self::$variant => $function,)*
                }
            }

            pub(crate) fn operand_count(self) -> usize {
                match self {
                    $(Self::$variant => $operands,)*
                }
            }
        }
    };
}

functions! {
    Rem = "frem" "frem" "fmod" 2,
    Sqrt = "sqrt" "fsqrt" "sqrt" 1,
    Fma = "fma" "fma" "fma" 3,
    MinNum = "minnum" "fminnum" "fmin" 2,
    MaxNum = "maxnum" "fmaxnum" "fmax" 2,
    Floor = "floor" "ffloor" "floor" 1,
    Ceil = "ceil" "fceil" "ceil" 1,
    Trunc = "trunc" "ftrunc" "trunc" 1,
    Rint = "rint" "frint" "rint" 1,
    NearbyInt = "nearbyint" "fnearbyint" "nearbyint" 1,
    Round = "round" "fround" "round" 1,
    RoundEven = "roundeven" "froundeven" "roundeven" 1,
    LRound = "lround" "lround" "lround" 1,
    LlRound = "llround" "llround" "llround" 1,
    LRint = "lrint" "lrint" "lrint" 1,
    LlRint = "llrint" "llrint" "llrint" 1,
    Sin = "sin" "fsin" "sin" 1,
    Cos = "cos" "fcos" "cos" 1,
    Tan = "tan" "ftan" "tan" 1,
    Asin = "asin" "fasin" "asin" 1,
    Acos = "acos" "facos" "acos" 1,
    Atan = "atan" "fatan" "atan" 1,
    Atan2 = "atan2" "fatan2" "atan2" 2,
    Sinh = "sinh" "fsinh" "sinh" 1,
    Cosh = "cosh" "fcosh" "cosh" 1,
    Tanh = "tanh" "ftanh" "tanh" 1,
    Pow = "pow" "fpow" "pow" 2,
    Exp = "exp" "fexp" "exp" 1,
    Exp2 = "exp2" "fexp2" "exp2" 1,
    Exp10 = "exp10" "fexp10" "exp10" 1,
    Log = "log" "flog" "log" 1,
    Log2 = "log2" "flog2" "log2" 1,
    Log10 = "log10" "flog10" "log10" 1,
    Ldexp = "ldexp" "fldexp" "ldexp" 2,
}

/// The C type that a function returns.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum MathResult {
    Float,
    Long,
    LongLong,
}

impl MathFunction {
    pub(crate) fn result(self) -> MathResult {
        match self {
            Self::LRound | Self::LRint => MathResult::Long,
            Self::LlRound | Self::LlRint => MathResult::LongLong,
            _ => MathResult::Float,
        }
    }
}
