//! A node.

use std::fmt;

use smallvec::SmallVec;

use crate::{Detail, Flags, Name, Origin, SourcePlace, ValueType};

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
    /// `nuw`, `nsw` and the like.
    pub flags: Flags,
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

impl Node {
    /// A generic node without results or operands.
    pub fn new(id: NodeId, opcode: Name) -> Self {
        Self {
            id,
            opcode,
            kind: OpcodeKind::Generic,
            types: SmallVec::new(),
            operands: SmallVec::new(),
            flags: Flags::default(),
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

    /// Its place in the source, which a dump has at the end of its line.
    pub fn source_place(&self) -> Option<SourcePlace> {
        SourcePlace::parse(self.suffix.rsplit_once(", ")?.1)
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
