//! What a node does.

use dagdbg_trace::Conversion;

use crate::target::{MachineOpcode, TargetNode};

macro_rules! opcodes {
    ($($variant:ident = $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Opcode {
            $($variant,)*
            Target(TargetNode),
            Machine(MachineOpcode),
        }

        impl Opcode {
            const GENERIC: &[Self] = &[$(Self::$variant),*];

            /// The name that dumps give a generic opcode. Others are named by their target.
            pub(crate) fn generic_name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                    Self::Target(_) | Self::Machine(_) => "",
                }
            }
        }
    };
}

opcodes! {
    EntryToken = "EntryToken",
    TokenFactor = "TokenFactor",
    MergeValues = "merge_values",
    AssertSext = "AssertSext",
    AssertZext = "AssertZext",
    BasicBlock = "BasicBlock",
    ValueType = "ValueType",
    CondCode = "CondCode",
    Register = "Register",
    RegisterMask = "RegisterMask",
    Undef = "undef",
    Constant = "Constant",
    TargetConstant = "TargetConstant",
    GlobalAddress = "GlobalAddress",
    TargetGlobalAddress = "TargetGlobalAddress",
    FrameIndex = "FrameIndex",
    TargetFrameIndex = "TargetFrameIndex",
    ExternalSymbol = "ExternalSymbol",
    TargetExternalSymbol = "TargetExternalSymbol",
    CopyToReg = "CopyToReg",
    CopyFromReg = "CopyFromReg",
    Add = "add",
    Sub = "sub",
    Mul = "mul",
    MulHs = "mulhs",
    MulHu = "mulhu",
    SDiv = "sdiv",
    UDiv = "udiv",
    SRem = "srem",
    URem = "urem",
    And = "and",
    Or = "or",
    Xor = "xor",
    Shl = "shl",
    Sra = "sra",
    Srl = "srl",
    Rotl = "rotl",
    Rotr = "rotr",
    Fshl = "fshl",
    Fshr = "fshr",
    SMin = "smin",
    SMax = "smax",
    UMin = "umin",
    UMax = "umax",
    Abs = "abs",
    Bswap = "bswap",
    BitReverse = "bitreverse",
    Ctpop = "ctpop",
    Ctlz = "ctlz",
    Cttz = "cttz",
    CtlzZeroUndef = "ctlz_zero_undef",
    CttzZeroUndef = "cttz_zero_undef",
    AddC = "addc",
    AddE = "adde",
    SubC = "subc",
    SubE = "sube",
    SAddO = "saddo",
    UAddO = "uaddo",
    SSubO = "ssubo",
    USubO = "usubo",
    SMulO = "smulo",
    UMulO = "umulo",
    SAddSat = "saddsat",
    UAddSat = "uaddsat",
    SSubSat = "ssubsat",
    USubSat = "usubsat",
    SetCC = "setcc",
    Select = "select",
    SelectCC = "select_cc",
    SignExtend = "sign_extend",
    ZeroExtend = "zero_extend",
    AnyExtend = "any_extend",
    Truncate = "truncate",
    SignExtendInReg = "sign_extend_inreg",
    BuildPair = "build_pair",
    ExtractElement = "extract_element",
    Freeze = "freeze",
    Load = "load",
    Store = "store",
    Br = "br",
    BrCond = "brcond",
    BrCC = "br_cc",
    CallSeqStart = "callseq_start",
    CallSeqEnd = "callseq_end",
    LifetimeStart = "lifetime.start",
    LifetimeEnd = "lifetime.end",
    AtomicFence = "AtomicFence",
    Trap = "trap",
}

/// What fills the new bits when a value gets wider.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Extension {
    Any,
    Sign,
    Zero,
}

impl Opcode {
    /// The opcode that LLVM's source calls `ISD::<name>`.
    pub(crate) fn generic(name: &str) -> Option<Self> {
        fn letters(name: &str) -> impl Iterator<Item = u8> {
            name.bytes()
                .filter(|byte| *byte != b'_')
                .map(|byte| byte.to_ascii_lowercase())
        }
        let is_named = |opcode: &Self| letters(opcode.generic_name()).eq(letters(name));
        Self::GENERIC.iter().copied().find(is_named)
    }

    /// Whether it only ever becomes an operand of an instruction, so that selection leaves it be.
    pub(crate) fn is_operand_only(self) -> bool {
        use Opcode::*;
        matches!(
            self,
            BasicBlock | ValueType | CondCode | Register | RegisterMask
        ) || matches!(self, TargetConstant | TargetGlobalAddress)
            || matches!(self, TargetFrameIndex | TargetExternalSymbol)
    }

    pub(crate) fn is_commutative(self) -> bool {
        use Opcode::*;
        matches!(self, Add | Mul | MulHs | MulHu | And | Or | Xor)
            || matches!(self, SMin | SMax | UMin | UMax | SAddSat | UAddSat)
    }

    pub(crate) fn is_shift(self) -> bool {
        matches!(self, Self::Shl | Self::Srl | Self::Sra)
    }

    pub(crate) fn extension(self) -> Option<Extension> {
        match self {
            Self::AnyExtend => Some(Extension::Any),
            Self::SignExtend => Some(Extension::Sign),
            Self::ZeroExtend => Some(Extension::Zero),
            _ => None,
        }
    }
}

impl Extension {
    pub(crate) fn opcode(self) -> Opcode {
        match self {
            Self::Any => Opcode::AnyExtend,
            Self::Sign => Opcode::SignExtend,
            Self::Zero => Opcode::ZeroExtend,
        }
    }

    pub(crate) fn conversion(self) -> Conversion {
        match self {
            Self::Any => Conversion::AnyExtend,
            Self::Sign => Conversion::SignExtend,
            Self::Zero => Conversion::ZeroExtend,
        }
    }
}
