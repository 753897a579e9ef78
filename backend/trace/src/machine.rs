//! A function's machine code at one moment.

mod address;
mod declaration;
mod instruction;

use std::fmt;
use std::sync::Arc;

pub use address::{Address, Object};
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
    /// The object of the frame that an operand points at.
    pub fn stack_object(&self, object: &Object) -> Option<&StackObject> {
        let mut objects = self.preamble.iter().filter_map(|line| match line {
            Declaration::StackObject(object) => Some(object),
            _ => None,
        });
        let index = match object {
            Object::Local(number, _) => i64::from(*number),
            // The lowest index is on the line after the heading.
            Object::Fixed(number) => match self.preamble.get(1)? {
                Declaration::StackObject(lowest) => i64::from(lowest.index) + i64::from(*number),
                _ => return None,
            },
            _ => return None,
        };
        objects.find(|it| i64::from(it.index) == index)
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
