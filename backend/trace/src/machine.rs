//! A function's machine code at one moment.

mod address;
mod annotations;
mod declaration;
mod instruction;

use std::fmt;
use std::sync::Arc;

pub use address::{Address, Object};
pub use annotations::{MemoryOperand, kept_registers};
pub use declaration::{Declaration, StackObject, StackOffset};
pub use instruction::{Instruction, InstructionId, MachineOperand, Register, RegisterOperand};

use crate::Name;

/// A `MachineFunction`. It displays as the body of LLVM's dump.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MachineFunction {
    /// What a dump has before the first block.
    pub preamble: Vec<Declaration>,
    /// The blocks, in layout order.
    pub blocks: Vec<MachineBlock>,
}

/// A block's lasting name, `%bb.2`. It says nothing about the block's place in the layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockNumber(pub u32);

/// A `MachineBasicBlock`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MachineBlock {
    /// Everything but the instructions.
    pub header: Arc<BlockHeader>,
    /// The instructions, in order.
    pub instructions: Vec<Arc<Instruction>>,
}

/// A block's name and edges.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BlockHeader {
    /// Its number.
    pub number: BlockNumber,
    /// The name of the IR block that it is part of, which may be empty.
    pub name: Name,
    /// Where control can go next.
    pub successors: Vec<BlockNumber>,
    /// The physical registers that hold a value on entry.
    pub live_ins: Vec<Register>,
}

impl MachineFunction {
    /// The objects of the frame whose size is known, by their indices.
    pub fn stack_objects(&self) -> impl DoubleEndedIterator<Item = &StackObject> {
        self.preamble.iter().filter_map(|line| match line {
            Declaration::StackObject(object) => Some(object),
            _ => None,
        })
    }

    /// The frame index of what an operand points at, if that is on the stack.
    pub fn frame_index(&self, object: &Object) -> Option<i32> {
        match object {
            Object::Local(number, _) => i32::try_from(*number).ok(),
            Object::Fixed(number) => self
                .stack_objects()
                .next()?
                .index
                .checked_add_unsigned(*number),
            _ => None,
        }
    }

    /// How an operand would name the object with a frame index.
    pub fn object_at(&self, index: i32) -> Object {
        let lowest = self.stack_objects().next().map_or(index, |it| it.index);
        match u32::try_from(index) {
            Ok(number) => Object::Local(number, Name::default()),
            Err(_) => Object::Fixed(index.abs_diff(lowest)),
        }
    }

    /// Every instruction with its block, in layout order.
    pub fn instructions(&self) -> impl Iterator<Item = (&MachineBlock, &Arc<Instruction>)> {
        self.blocks
            .iter()
            .flat_map(|block| std::iter::repeat(block).zip(&block.instructions))
    }
}

impl BlockHeader {
    /// A block without edges.
    pub fn new(number: BlockNumber, name: Name) -> Self {
        Self {
            number,
            name,
            successors: Vec::new(),
            live_ins: Vec::new(),
        }
    }

    /// The block's label in a dump: `bb.0.entry`.
    pub fn label(&self) -> impl fmt::Display {
        let dot = if self.name.is_empty() { "" } else { "." };
        fmt::from_fn(move |f| write!(f, "bb.{}{dot}{}", self.number.0, self.name))
    }
}

impl fmt::Display for BlockNumber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "%bb.{}", self.0)
    }
}

impl fmt::Display for MachineFunction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.preamble
            .iter()
            .try_for_each(|line| writeln!(f, "{line}"))?;
        self.blocks
            .iter()
            .try_for_each(|block| write!(f, "\n{block}"))
    }
}

impl fmt::Display for MachineBlock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}:", self.header.label())?;
        write_list(f, "successors", &self.header.successors)?;
        write_list(f, "liveins", &self.header.live_ins)?;
        self.instructions
            .iter()
            .try_for_each(|instruction| writeln!(f, "  {instruction}"))
    }
}

fn write_list(f: &mut fmt::Formatter<'_>, title: &str, items: &[impl fmt::Display]) -> fmt::Result {
    let Some((first, rest)) = items.split_first() else {
        return Ok(());
    };
    write!(f, "  {title}: {first}")?;
    rest.iter().try_for_each(|item| write!(f, ", {item}"))?;
    writeln!(f)
}
