//! The types of SelectionDAG values, and the questions that they answer.

use std::fmt;

/// The type of one result of a node: LLVM's `EVT`.
///
/// The types for which [`is_simple`](Self::is_simple) holds are LLVM's `MVT`s.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ValueType {
    /// An integer of this many bits.
    Integer(u32),
    /// A floating-point number.
    Float(FloatType),
    /// A vector. A scalable one has a multiple of `count` elements.
    Vector {
        /// The type of each element.
        element: Scalar,
        /// How many elements there are, at least.
        count: u32,
        /// Whether the length is only known at run time.
        scalable: bool,
    },
    /// `ch`: orders side effects and carries no bits.
    Chain,
    /// Keeps two nodes next to each other in the schedule.
    Glue,
    /// A register's contents without a meaning.
    Untyped,
    /// `isVoid`: no value.
    Void,
    /// Stands for a family of types in a description.
    Overloaded(Overloaded),
}

/// A vector's element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    /// An integer of this many bits.
    Integer(u32),
    /// A floating-point number.
    Float(FloatType),
}

/// A floating-point format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the variants are LLVM's type names")]
pub enum FloatType {
    F16,
    Bf16,
    F32,
    F64,
    F80,
    F128,
    PpcF128,
}

/// A family of types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the variants are LLVM's type names")]
pub enum Overloaded {
    AnyInteger,
    AnyFloat,
    AnyVector,
    AnyPointer,
    Any,
}

/// What the type legalizer does with a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeAction {
    /// A register class holds it.
    Legal,
    /// It is held in the low bits of this wider type.
    Promote(ValueType),
    /// It is held in two values of this type.
    Expand(ValueType),
    /// It is a float whose bits are held in this integer type.
    Soften(ValueType),
    /// It is a vector that is held in two of this type.
    Split(ValueType),
    /// It is a vector that is held in the first elements of this longer one.
    Widen(ValueType),
    /// It is a vector of one element, which is held by itself.
    Scalarize(ValueType),
}

const NAMED: [(&str, ValueType); 16] = [
    ("ch", ValueType::Chain),
    ("glue", ValueType::Glue),
    ("Untyped", ValueType::Untyped),
    ("isVoid", ValueType::Void),
    ("f16", ValueType::Float(FloatType::F16)),
    ("bf16", ValueType::Float(FloatType::Bf16)),
    ("f32", ValueType::Float(FloatType::F32)),
    ("f64", ValueType::Float(FloatType::F64)),
    ("f80", ValueType::Float(FloatType::F80)),
    ("f128", ValueType::Float(FloatType::F128)),
    ("ppcf128", ValueType::Float(FloatType::PpcF128)),
    ("iAny", ValueType::Overloaded(Overloaded::AnyInteger)),
    ("fAny", ValueType::Overloaded(Overloaded::AnyFloat)),
    ("vAny", ValueType::Overloaded(Overloaded::AnyVector)),
    ("iPTRAny", ValueType::Overloaded(Overloaded::AnyPointer)),
    ("Any", ValueType::Overloaded(Overloaded::Any)),
];

impl ValueType {
    /// Reads a type as LLVM's dumps write it: `i32`, `ch`, `nxv4f32`.
    pub fn parse(text: &str) -> Option<Self> {
        let vector = || {
            let (scalable, rest) = match text.strip_prefix("nx") {
                Some(rest) => (true, rest),
                None => (false, text),
            };
            let rest = rest.strip_prefix('v')?;
            let (count, element) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
            Some(Self::Vector {
                element: Self::parse_non_vector(element)?.scalar()?,
                count: count.parse().ok()?,
                scalable,
            })
        };
        Self::parse_non_vector(text)
            .or_else(vector)
            .filter(|ty| ty.is_valid())
    }

    fn parse_non_vector(text: &str) -> Option<Self> {
        match NAMED.iter().find(|(name, _)| *name == text) {
            Some(&(_, ty)) => Some(ty),
            None => text.strip_prefix('i')?.parse().ok().map(Self::Integer),
        }
    }

    /// Whether it has a width and, if it is a vector, elements.
    pub fn is_valid(self) -> bool {
        self.size_in_bits() != Some(0)
    }

    /// Whether LLVM enumerates it, in contrast to an extended type such as `i7`.
    ///
    /// The list of vectors grows with each LLVM release; this counts those that all have in
    /// common in form: a power of two of a simple element.
    pub fn is_simple(self) -> bool {
        match self {
            Self::Integer(bits) => matches!(bits, 1 | 8 | 16 | 32 | 64 | 128),
            Self::Vector { element, count, .. } => {
                Self::from(element).is_simple() && count.is_power_of_two()
            }
            _ => true,
        }
    }

    /// Whether it is an integer or a vector of them.
    pub fn is_integer(self) -> bool {
        matches!(self.scalar(), Some(Scalar::Integer(_)))
    }

    /// Whether it is one integer.
    pub fn is_scalar_integer(self) -> bool {
        matches!(self, Self::Integer(_))
    }

    /// Whether it is a floating-point number or a vector of them.
    pub fn is_float(self) -> bool {
        matches!(self.scalar(), Some(Scalar::Float(_)))
    }

    /// Whether it is a vector whose length is known.
    pub fn is_fixed_vector(self) -> bool {
        matches!(
            self,
            Self::Vector {
                scalable: false,
                ..
            }
        )
    }

    /// Whether it is a vector whose length is only known at run time.
    pub fn is_scalable_vector(self) -> bool {
        matches!(self, Self::Vector { scalable: true, .. })
    }

    /// The element of a vector, or the number itself.
    pub fn scalar(self) -> Option<Scalar> {
        match self {
            Self::Integer(bits) => Some(Scalar::Integer(bits)),
            Self::Float(format) => Some(Scalar::Float(format)),
            Self::Vector { element, .. } => Some(element),
            _ => None,
        }
    }

    /// A vector's length; the least one, if it is scalable.
    pub fn element_count(self) -> Option<u32> {
        match self {
            Self::Vector { count, .. } => Some(count),
            _ => None,
        }
    }

    /// The width of one element, or of the number itself.
    pub fn scalar_size_in_bits(self) -> Option<u32> {
        self.scalar().map(Scalar::size_in_bits)
    }

    /// The width of the whole value; the least one, if it is scalable.
    pub fn size_in_bits(self) -> Option<u64> {
        let count = self.element_count().unwrap_or(1);
        Some(u64::from(self.scalar_size_in_bits()?) * u64::from(count))
    }

    /// How many bytes a store of it writes.
    pub fn store_size(self) -> Option<u64> {
        Some(self.size_in_bits()?.div_ceil(8))
    }
}

impl Scalar {
    fn size_in_bits(self) -> u32 {
        match self {
            Self::Integer(bits) => bits,
            Self::Float(FloatType::F16 | FloatType::Bf16) => 16,
            Self::Float(FloatType::F32) => 32,
            Self::Float(FloatType::F64) => 64,
            Self::Float(FloatType::F80) => 80,
            Self::Float(FloatType::F128 | FloatType::PpcF128) => 128,
        }
    }
}

impl From<Scalar> for ValueType {
    fn from(scalar: Scalar) -> Self {
        match scalar {
            Scalar::Integer(bits) => Self::Integer(bits),
            Scalar::Float(format) => Self::Float(format),
        }
    }
}

impl fmt::Display for ValueType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Integer(bits) => write!(f, "i{bits}"),
            Self::Vector {
                element,
                count,
                scalable,
            } => {
                let prefix = if scalable { "nxv" } else { "v" };
                write!(f, "{prefix}{count}{}", Self::from(element))
            }
            _ => {
                let named = NAMED.iter().find(|(_, ty)| ty == self);
                f.write_str(named.map_or("?", |(name, _)| name))
            }
        }
    }
}

impl fmt::Display for TypeAction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Legal => f.write_str("legal"),
            Self::Promote(wider) => write!(f, "promoted to {wider}"),
            Self::Expand(half) => write!(f, "expanded to 2 × {half}"),
            Self::Soften(integer) => write!(f, "softened to {integer}"),
            Self::Split(half) => write!(f, "split into 2 × {half}"),
            Self::Widen(longer) => write!(f, "widened to {longer}"),
            Self::Scalarize(element) => write!(f, "scalarized to {element}"),
        }
    }
}
