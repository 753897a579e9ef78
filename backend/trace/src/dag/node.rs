//! A node, and how LLVM's dumps spell its parts.

use std::fmt;

use smallvec::SmallVec;

use crate::{BlockNumber, Name, Origin, Register, ValueType};

/// A node's lasting name, `t14`. It is never reused within a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub u32);

/// One result of a node, `t14:1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value {
    /// The node that makes it.
    pub node: NodeId,
    /// Which of the node's results it is.
    pub result: u32,
}

/// An `SDNode`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Node {
    /// Its name in the block.
    pub id: NodeId,
    /// As a dump prints it: `add`, `RISCVISD::TAIL`, `ADDI`.
    pub opcode: Name,
    /// Who defines the opcode.
    pub kind: OpcodeKind,
    /// The type of each result.
    pub types: SmallVec<[ResultType; 2]>,
    /// The values that it uses, in order.
    pub operands: SmallVec<[Value; 4]>,
    /// `nuw nsw` and the like, separated by spaces.
    pub flags: Name,
    /// What it holds besides operands.
    pub detail: Detail,
    /// Whether its value can differ between the threads of a GPU.
    pub is_divergent: bool,
    /// Whatever a dump has after the operands, separator included.
    pub suffix: Name,
    /// The IR instruction that it came from.
    pub origin: Option<Origin>,
}

/// Who defines an opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OpcodeKind {
    /// Every target knows it: `ISD`.
    Generic,
    /// A target's own node, before selection.
    Target,
    /// An instruction, after selection.
    Machine,
}

/// The type of a result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ResultType {
    /// A type that can answer questions.
    Known(ValueType),
    /// A type of which only the name is known, such as one target's own.
    Unknown(Name),
}

/// What an edge carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum EdgeKind {
    /// A value.
    Data,
    /// Order only; other nodes may come between.
    Chain,
    /// Order, with nothing between.
    Glue,
}

/// What a node holds besides operands. It displays as a dump has it, right after the flags.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Detail {
    /// Nothing.
    #[default]
    None,
    /// An integer, sign-extended.
    Constant(i128),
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
    /// A load's or store's access.
    Memory {
        /// `(load (s8) from %ir.p)`.
        access: Name,
        /// How the value in memory differs from the one in the register, and its type.
        conversion: Option<(Conversion, ValueType)>,
    },
    /// Anything else, exactly as printed.
    Verbatim(Name),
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

impl Node {
    /// A generic node without results or operands.
    pub fn new(id: NodeId, opcode: Name) -> Self {
        Self {
            id,
            opcode,
            kind: OpcodeKind::Generic,
            types: SmallVec::new(),
            operands: SmallVec::new(),
            flags: Name::default(),
            detail: Detail::None,
            is_divergent: false,
            suffix: Name::default(),
            origin: None,
        }
    }

    /// Whether a dump prints it inside its users, as it does constants and registers.
    pub fn is_leaf(&self) -> bool {
        self.operands.is_empty() && self.opcode != "EntryToken"
    }

    /// The result types as a dump lists them: `i32,ch`.
    pub fn type_list(&self) -> impl fmt::Display {
        fmt::from_fn(|f| {
            for (index, ty) in self.types.iter().enumerate() {
                let separator = if index == 0 { "" } else { "," };
                write!(f, "{separator}{ty}")?;
            }
            Ok(())
        })
    }

    /// The node as it appears inside a user: `Constant:i32<1>`.
    pub fn inline(&self) -> impl fmt::Display {
        fmt::from_fn(|f| write!(f, "{}:{}{}", self.opcode, self.type_list(), self.details()))
    }

    /// The flags and the detail, which follow the opcode.
    pub fn details(&self) -> impl fmt::Display {
        let space = if self.flags.is_empty() { "" } else { " " };
        fmt::from_fn(move |f| write!(f, "{space}{}{}", self.flags, self.detail))
    }
}

impl ResultType {
    /// The kind of edge that uses a result of this type.
    pub fn edge_kind(&self) -> EdgeKind {
        match self {
            Self::Known(ValueType::Chain) => EdgeKind::Chain,
            Self::Known(ValueType::Glue) => EdgeKind::Glue,
            _ => EdgeKind::Data,
        }
    }
}

impl fmt::Display for NodeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "t{}", self.0)
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.result {
            0 => write!(f, "{}", self.node),
            result => write!(f, "{}:{result}", self.node),
        }
    }
}

impl fmt::Display for ResultType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Known(ty) => ty.fmt(f),
            Self::Unknown(name) => name.fmt(f),
        }
    }
}

impl fmt::Display for EdgeKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Data => "data",
            Self::Chain => "chain",
            Self::Glue => "glue",
        })
    }
}

impl fmt::Display for Detail {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => Ok(()),
            Self::Constant(value) => write!(f, "<{value}>"),
            Self::Register(register) => write!(f, " {register}"),
            Self::FrameIndex(index) => write!(f, "<{index}>"),
            Self::Type(ty) => write!(f, ":{ty}"),
            Self::Block { number, name } => write!(f, "<{name} {number}>"),
            Self::Global {
                global,
                offset,
                target_flags,
            } => {
                let plus = if *offset > 0 { "+ " } else { "" };
                write!(f, "<{global}> {plus}{offset}")?;
                write_target_flags(f, *target_flags)
            }
            Self::External {
                symbol,
                target_flags,
            } => {
                write!(f, "'{symbol}'")?;
                write_target_flags(f, *target_flags)
            }
            Self::Memory {
                access,
                conversion: None,
            } => write!(f, "<{access}>"),
            Self::Memory {
                access,
                conversion: Some((conversion, ty)),
            } => {
                write!(f, "<{access}, {conversion} {ty}>")
            }
            Self::Verbatim(text) => f.write_str(text),
        }
    }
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
