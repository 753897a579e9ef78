//! Single rewrites, and playing them forwards and backwards.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use crate::{
    BlockHeader, BlockNumber, Candidate, DagId, Decision, Declaration, Graph, Instruction,
    InstructionId, Item, MachineBlock, MachineFunction, Maker, Name, Node, Value,
};

/// One decision of the compiler, with all that it changed.
#[derive(Clone, Debug)]
pub struct Step {
    /// The rule's name, if the producer knows it.
    pub rule: Option<Name>,
    /// One sentence on why it applied.
    pub reason: Name,
    /// Where the rule is written.
    pub location: Option<Location>,
    /// The DAG that it worked on, unless it worked on machine code.
    pub dag: Option<DagId>,
    /// What it looked at.
    pub subject: Option<Item>,
    /// What it did, in order. A decision need not change anything.
    pub changes: Vec<Change>,
    /// What else the compiler said about it, such as the patterns that did not match.
    pub notes: Vec<Name>,
    /// For a selection, the patterns of the node's opcode, best first.
    pub candidates: Vec<Candidate>,
    /// For a real compiler, the calls that made its items, the earliest first.
    pub makers: Vec<Maker>,
    /// For a register allocator, what it decided.
    pub decision: Option<Box<Decision>>,
}

/// A line of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// The file's name.
    pub file: Name,
    /// The line, from 1.
    pub line: u32,
}

/// One edit. Each holds both its sides, so that it can be undone; a side that is `None` did not
/// exist.
#[derive(Clone, Debug)]
pub enum Change {
    /// A node was added, changed or removed.
    Node {
        /// The node until now.
        before: Option<Arc<Node>>,
        /// The node from now on.
        after: Option<Arc<Node>>,
    },
    /// The DAG got another root.
    Root {
        /// The root until now.
        before: Option<Value>,
        /// The root from now on.
        after: Option<Value>,
    },
    /// An instruction was added, changed or removed.
    Instruction {
        /// The block that holds it.
        block: BlockNumber,
        /// The instruction after it, unless it is the last.
        next: Option<InstructionId>,
        /// The instruction until now.
        before: Option<Arc<Instruction>>,
        /// The instruction from now on.
        after: Option<Arc<Instruction>>,
    },
    /// An empty block was added or removed, or a block's header changed.
    Block {
        /// The block after it in the layout, unless it is the last.
        next: Option<BlockNumber>,
        /// The header until now.
        before: Option<Arc<BlockHeader>>,
        /// The header from now on.
        after: Option<Arc<BlockHeader>>,
    },
    /// A stack object or a jump table was added, changed or removed.
    Declaration {
        /// Its position in the preamble.
        position: usize,
        /// The declaration until now.
        before: Option<Box<Declaration>>,
        /// The declaration from now on.
        after: Option<Box<Declaration>>,
    },
}

impl Change {
    /// A [`Change::Declaration`].
    pub fn declaration(
        position: usize,
        before: Option<Declaration>,
        after: Option<Declaration>,
    ) -> Self {
        Self::Declaration {
            position,
            before: before.map(Box::new),
            after: after.map(Box::new),
        }
    }
}

/// Which way to play steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Do them, first step first.
    Forwards,
    /// Undo them, last step first.
    Backwards,
}

impl Step {
    /// A step that has changed nothing yet.
    pub fn new(rule: Option<Name>, reason: Name) -> Self {
        Self {
            rule,
            reason,
            location: None,
            dag: None,
            subject: None,
            changes: Vec::new(),
            notes: Vec::new(),
            candidates: Vec::new(),
            makers: Vec::new(),
            decision: None,
        }
    }
}

impl Direction {
    fn changes<'a>(self, steps: impl IntoIterator<Item = &'a Step>) -> Vec<&'a Change> {
        let mut changes: Vec<_> = steps.into_iter().flat_map(|step| &step.changes).collect();
        if self == Self::Backwards {
            changes.reverse();
        }
        changes
    }

    /// The two sides of a change, as what is there and what is wanted.
    fn sides<T>(self, before: T, after: T) -> (T, T) {
        match self {
            Self::Forwards => (before, after),
            Self::Backwards => (after, before),
        }
    }
}

impl Graph {
    /// The graph after doing or undoing `steps`, which are given in their recorded order.
    pub fn replay<'a>(
        &self,
        steps: impl IntoIterator<Item = &'a Step>,
        direction: Direction,
    ) -> Self {
        let mut nodes: BTreeMap<_, _> = self.nodes().iter().map(|node| (node.id, node)).collect();
        let mut root = self.root();
        for change in direction.changes(steps) {
            match change {
                Change::Node { before, after } => match direction.sides(before, after) {
                    (_, Some(wanted)) => drop(nodes.insert(wanted.id, wanted)),
                    (Some(present), None) => drop(nodes.remove(&present.id)),
                    (None, None) => {}
                },
                Change::Root { before, after } => root = *direction.sides(before, after).1,
                Change::Instruction { .. } | Change::Block { .. } | Change::Declaration { .. } => {}
            }
        }
        Self::new(nodes.into_values().cloned().collect(), root)
    }
}

impl MachineFunction {
    /// The code after doing or undoing `steps`, which are given in their recorded order.
    pub fn replay<'a>(
        &self,
        steps: impl IntoIterator<Item = &'a Step>,
        direction: Direction,
    ) -> Self {
        let mut function = self.clone();
        for change in direction.changes(steps) {
            match change {
                Change::Instruction {
                    block,
                    next,
                    before,
                    after,
                } => {
                    let (present, wanted) = direction.sides(before.as_ref(), after.as_ref());
                    function.edit_instruction(*block, *next, present, wanted);
                }
                Change::Block {
                    next,
                    before,
                    after,
                } => {
                    let (present, wanted) = direction.sides(before.as_ref(), after.as_ref());
                    function.edit_block(*next, present, wanted);
                }
                Change::Declaration {
                    position,
                    before,
                    after,
                } => {
                    let (present, wanted) = direction.sides(before.as_deref(), after.as_deref());
                    // A damaged file can name any position.
                    let length = function.preamble.len();
                    let start = length.min(*position);
                    let end = length.min(start + usize::from(present.is_some()));
                    function.preamble.splice(start..end, wanted.cloned());
                }
                Change::Node { .. } | Change::Root { .. } => {}
            }
        }
        function
    }

    fn block_position(&self, number: BlockNumber) -> Option<usize> {
        self.blocks
            .iter()
            .position(|block| block.header.number == number)
    }

    fn edit_instruction(
        &mut self,
        block: BlockNumber,
        next: Option<InstructionId>,
        present: Option<&Arc<Instruction>>,
        wanted: Option<&Arc<Instruction>>,
    ) {
        let Some(position) = self.block_position(block) else {
            return;
        };
        let instructions = &mut self.blocks[position].instructions;
        instructions.retain(|other| present.is_none_or(|present| present.id != other.id));
        if let Some(wanted) = wanted {
            let position = instructions.iter().position(|other| Some(other.id) == next);
            instructions.insert(position.unwrap_or(instructions.len()), wanted.clone());
        }
    }

    fn edit_block(
        &mut self,
        next: Option<BlockNumber>,
        present: Option<&Arc<BlockHeader>>,
        wanted: Option<&Arc<BlockHeader>>,
    ) {
        let position = present.and_then(|header| self.block_position(header.number));
        let old = position.map(|position| self.blocks.remove(position));
        if let Some(header) = wanted.cloned() {
            let instructions = old.map(|block| block.instructions).unwrap_or_default();
            let position = next.and_then(|next| self.block_position(next));
            let position = position.unwrap_or(self.blocks.len());
            self.blocks.insert(
                position,
                MachineBlock {
                    header,
                    instructions,
                },
            );
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}
