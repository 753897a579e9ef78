//! What became of what.

use crate::{DagId, InstructionId, IrLine, NodeId};

/// Anything that a cursor can stand on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Item {
    /// A line of IR.
    IrLine(IrLine),
    /// A node of one block's DAG.
    Node(DagId, NodeId),
    /// A machine instruction.
    Instruction(InstructionId),
    /// A position in the function's assembly lines.
    AssemblyLine(u32),
}

/// Says that a stage turned one item into another.
///
/// An item that keeps its id needs no link. `to` may be older than `from`, as when `add x, 0`
/// becomes `x`, and it may be replaced in turn by a later link of the same stage. Of several
/// links from one item, the first is the one that a cursor follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link {
    /// The item that was worked on.
    pub from: Item,
    /// The item that came of it.
    pub to: Item,
    /// How the two are related.
    pub relation: Relation,
    /// How the producer knows.
    pub certainty: Certainty,
    /// The position, in the stage's steps, of the one that did it.
    pub step: Option<u32>,
}

/// How the two ends of a [`Link`] are related.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    /// The new item takes the old one's place.
    Became,
    /// The new item was made on the way: an operand of the replacement, a spill, a copy.
    Needed,
}

/// How a producer knows a fact. A fact that it does not know is absent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Certainty {
    /// The compiler said so.
    Recorded,
    /// It was worked out afterwards, and may be wrong.
    Inferred,
}

/// The IR instruction that something came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin {
    /// Its line.
    pub line: IrLine,
    /// How the producer knows.
    pub certainty: Certainty,
}

impl Link {
    /// A link that belongs to no step.
    pub fn new(from: Item, to: Item, relation: Relation, certainty: Certainty) -> Self {
        Self {
            from,
            to,
            relation,
            certainty,
            step: None,
        }
    }
}
