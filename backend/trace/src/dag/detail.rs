//! What a node holds besides its operands, and how LLVM's dumps spell that.

mod float;
mod parse;

use std::fmt;
use std::sync::Arc;

pub use float::FloatLiterals;

use crate::{BlockNumber, FloatType, Name, Register, ValueType};

/// What a node holds besides operands. It displays as a dump has it, right after the flags.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Detail {
    /// Nothing.
    #[default]
    None,
    /// An integer, sign-extended.
    Constant(i128),
    /// An integer that needs more than 128 bits, in decimal digits.
    WideConstant(Name),
    /// A floating-point number.
    Float {
        /// Its format.
        ty: FloatType,
        /// Its bits in that format.
        bits: u128,
    },
    /// A floating-point number of which only a log's few digits are known.
    RoundedFloat(Name),
    /// A register.
    Register(Register),
    /// A stack object; the caller's are negative.
    FrameIndex(i32),
    /// A type used as an operand.
    Type(ValueType),
    /// A branch target.
    Block {
        /// Its number.
        number: BlockNumber,
        /// The name of its IR block, which may be empty.
        name: Name,
    },
    /// A branch target that a log prints by its address in llc's memory.
    BlockAt {
        /// As printed: `<loop 0x5555567c610>`.
        text: Name,
        /// Its number, as the branch that was emitted for it tells.
        number: BlockNumber,
    },
    /// The address of a global.
    Global {
        /// Its pointer type and name: `ptr @table`.
        global: Name,
        /// Bytes added to the address.
        offset: i64,
        /// Which relocation the target asks for, or zero.
        target_flags: u8,
    },
    /// The address of a function that the IR does not declare.
    External {
        /// The function.
        symbol: Name,
        /// Which relocation the target asks for, or zero.
        target_flags: u8,
    },
    /// The address of something that the compiler puts beside the function.
    Label {
        /// What is there.
        label: Label,
        /// Bytes added to the address.
        offset: i64,
        /// Which relocation the target asks for, or zero.
        target_flags: u8,
    },
    /// For each lane of a shuffle's result, the lane of its operands that it takes, if any.
    Shuffle(Arc<[Option<u32>]>),
    /// How many bytes of a stack object begin or end their life.
    Lifetime(u64),
    /// A load's or store's access.
    Memory {
        /// What is known about it.
        access: Arc<Access>,
        /// How the value in memory differs from the one in the register, and its type.
        conversion: Option<(Conversion, ValueType)>,
    },
    /// Anything else, exactly as printed.
    Verbatim(Name),
}

/// What a [`Detail::Label`] is the address of.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Label {
    /// An integer in the constant pool.
    Pooled {
        /// Its width.
        bits: u32,
        /// Its value.
        value: i64,
    },
    /// One of the function's jump tables.
    JumpTable(u32),
    /// A block whose address is taken, with its function: `@f, %next`.
    Block(Name),
}

/// A `MachineMemOperand`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Access {
    /// All of it as a dump has it, which may say more than the other fields do.
    pub text: Name,
    /// Whether it must happen exactly as written.
    pub is_volatile: bool,
    /// Whether the IR promises a range for the loaded value. A dump does not say which.
    pub has_range: bool,
    /// Its alignment in bytes, if that is not its size.
    pub align: Option<u64>,
    /// The value or object that the address is based on, as in `%ir.p`, and the bytes added to it.
    pub place: Option<(Name, u64)>,
}

/// How a load widens or a store narrows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Conversion {
    /// The new bits are unspecified.
    AnyExtend,
    /// The new bits copy the sign.
    SignExtend,
    /// The new bits are zero.
    ZeroExtend,
    /// Only the low bits are stored.
    Truncate,
}

impl fmt::Display for Detail {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => Ok(()),
            Self::Constant(value) => write!(f, "<{value}>"),
            Self::WideConstant(digits) | Self::RoundedFloat(digits) => write!(f, "<{digits}>"),
            Self::Float { ty, bits } => write!(f, "<{}>", float::spell(*ty, *bits)),
            Self::Register(register) => write!(f, " {register}"),
            Self::FrameIndex(index) => write!(f, "<{index}>"),
            Self::Type(ty) => write!(f, ":{ty}"),
            Self::Block { number, name } => write!(f, "<{name} {number}>"),
            Self::Global {
                global,
                offset,
                target_flags,
            } => {
                write!(f, "<{global}> {}", signed(*offset))?;
                write_target_flags(f, *target_flags)
            }
            Self::External {
                symbol,
                target_flags,
            } => {
                write!(f, "'{symbol}'")?;
                write_target_flags(f, *target_flags)
            }
            Self::Label {
                label,
                offset,
                target_flags,
            } => {
                match label {
                    Label::Pooled { bits, value } => {
                        write!(f, "<i{bits} {value}> {}", signed(*offset))?
                    }
                    Label::JumpTable(number) => write!(f, "<{number}>")?,
                    Label::Block(name) => write!(f, "<{name}> {}", signed(*offset))?,
                }
                write_target_flags(f, *target_flags)
            }
            Self::Shuffle(lanes) => {
                let source = |lane: &Option<u32>| lane.map_or("u".to_owned(), |it| it.to_string());
                write!(
                    f,
                    "<{}>",
                    Vec::from_iter(lanes.iter().map(source)).join(",")
                )
            }
            Self::Lifetime(bytes) => write!(f, "<0 to {bytes}>"),
            Self::Memory { access, conversion } => match conversion {
                None => write!(f, "<{}>", access.text),
                Some((conversion, ty)) => write!(f, "<{}, {conversion} {ty}>", access.text),
            },
            Self::BlockAt { text, .. } | Self::Verbatim(text) => f.write_str(text),
        }
    }
}

fn signed(offset: i64) -> impl fmt::Display {
    let plus = if offset > 0 { "+ " } else { "" };
    fmt::from_fn(move |f| write!(f, "{plus}{offset}"))
}

fn write_target_flags(f: &mut fmt::Formatter<'_>, flags: u8) -> fmt::Result {
    match flags {
        0 => Ok(()),
        _ => write!(f, " [TF={flags}]"),
    }
}

impl fmt::Display for Conversion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::AnyExtend => "anyext from",
            Self::SignExtend => "sext from",
            Self::ZeroExtend => "zext from",
            Self::Truncate => "trunc to",
        })
    }
}
