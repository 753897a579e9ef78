//! A function's blocks and values.

use crate::{Constant, Instruction, Name, Type};

/// The verified body of a function. The first block is the entry.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Body {
    pub(crate) blocks: Vec<Block>,
    pub(crate) values: Vec<Value>,
    pub(crate) argument_count: usize,
    pub(crate) has_alias_metadata: bool,
}

/// A block's position in its function, in the order of the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockId(pub(crate) u32);

impl BlockId {
    /// The block that the function starts in.
    pub const ENTRY: BlockId = BlockId(0);

    /// An index below [`Body::block_count`].
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// An argument or an instruction's result. The arguments come first, in order; the results
/// follow in the order that the reader first meets them, which may be at a use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ValueId(pub(crate) u32);

impl ValueId {
    /// An index below [`Body::value_count`].
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A basic block: PHIs, then other instructions, then one terminator.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    /// Its label, or the number that it has without one.
    pub name: Name,
    /// The line of its label, or else of its first instruction.
    pub line: u32,
    /// Its instructions, the terminator included.
    pub instructions: Vec<Instruction>,
    /// The blocks that branch here, in order, with one entry per edge.
    pub predecessors: Vec<BlockId>,
    /// Whether a path leads here from the entry. As in LLVM, a block that none leads to is well
    /// typed but exempt from dominance: an instruction in it may even use its own result.
    pub reachable: bool,
    /// Whether a `blockaddress` anywhere in the module names it.
    pub address_taken: bool,
}

impl Block {
    /// The last instruction.
    pub fn terminator(&self) -> &Instruction {
        self.instructions
            .last()
            .expect("a block ends in a terminator")
    }

    /// The blocks that it branches to, in operand order, with one entry per edge.
    pub fn successors(&self) -> Vec<BlockId> {
        self.terminator().kind.successors()
    }
}

/// What is known of a [`ValueId`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Value {
    /// Its name or number.
    pub name: Name,
    /// Its type.
    pub ty: Type,
    /// The block and the position in it of the instruction that makes it; `None` for an argument.
    pub definition: Option<(BlockId, u32)>,
}

/// What an instruction reads.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// An argument or another instruction's result.
    Local(ValueId),
    /// A constant.
    Constant(Constant),
}

impl Operand {
    /// The value, unless it is a constant.
    pub fn as_local(&self) -> Option<ValueId> {
        match self {
            Operand::Local(id) => Some(*id),
            Operand::Constant(_) => None,
        }
    }

    /// The constant, if it is one.
    pub fn as_constant(&self) -> Option<&Constant> {
        match self {
            Operand::Local(_) => None,
            Operand::Constant(constant) => Some(constant),
        }
    }
}

impl Body {
    /// The blocks, in the order of the text.
    pub fn blocks(&self) -> impl ExactSizeIterator<Item = (BlockId, &Block)> {
        let blocks = self.blocks.iter().enumerate();
        blocks.map(|(index, block)| (BlockId(index as u32), block))
    }

    /// One block.
    pub fn block(&self, id: BlockId) -> &Block {
        &self.blocks[id.index()]
    }

    /// The number of blocks.
    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    /// Searches for the block with this label.
    pub fn find_block(&self, name: &Name) -> Option<BlockId> {
        let (id, _) = self.blocks().find(|(_, block)| block.name == *name)?;
        Some(id)
    }

    /// The arguments, in order.
    pub fn arguments(&self) -> impl ExactSizeIterator<Item = ValueId> + use<> {
        (0..self.argument_count as u32).map(ValueId)
    }

    /// The arguments and the results.
    pub fn values(&self) -> impl ExactSizeIterator<Item = (ValueId, &Value)> {
        let values = self.values.iter().enumerate();
        values.map(|(index, value)| (ValueId(index as u32), value))
    }

    /// One argument or result.
    pub fn value(&self, id: ValueId) -> &Value {
        &self.values[id.index()]
    }

    /// The number of arguments and results.
    pub fn value_count(&self) -> usize {
        self.values.len()
    }

    /// The instruction that makes a value; `None` for an argument.
    pub fn definition(&self, id: ValueId) -> Option<&Instruction> {
        let (block, position) = self.value(id).definition?;
        Some(&self.block(block).instructions[position as usize])
    }

    /// Whether any instruction has `!tbaa`, `!alias.scope`, `!noalias`, `!invariant.load` or the
    /// like, which promise that some accesses do not meet.
    pub fn has_alias_metadata(&self) -> bool {
        self.has_alias_metadata
    }

    /// The type of an operand.
    pub fn type_of<'a>(&'a self, operand: &'a Operand) -> &'a Type {
        match operand {
            Operand::Local(id) => &self.value(*id).ty,
            Operand::Constant(constant) => &constant.ty,
        }
    }
}
