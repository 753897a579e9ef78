//! Runs machine code by what its description says that each instruction does.
//!
//! `lower` turns a function into steps, which `machine` runs. A `session` calls the function, and
//! has the interpreter stand in for each callee whose code is not there.

mod blame;
mod code;
mod helpers;
mod interface;
mod judge;
mod libc;
mod lower;
mod machine;
mod passing;
mod program;
mod replay;
mod session;
mod watch;

use dagdbg_trace::{
    Conventions, InstructionInfo, Processor, Register, RegisterId, RegisterOperand, Semantics, Term,
};
use rustc_hash::FxHashMap;

use crate::reference::Reference;
use code::{Bits, Cell, Code};
pub use program::{Cause, Crash, Outcome, Run};

/// Runs one module's machine code for one processor.
pub struct Simulator<'s> {
    reference: &'s Reference,
    processor: &'s Processor,
    conventions: &'s dyn Conventions,
    instructions: FxHashMap<&'s str, &'s InstructionInfo>,
    registers: FxHashMap<&'s str, RegisterId>,
}

impl<'s> Simulator<'s> {
    /// `reference` must have been made without a linker's addresses.
    pub fn new(
        reference: &'s Reference,
        processor: &'s Processor,
        conventions: &'s dyn Conventions,
    ) -> Self {
        let registers = processor.registers.iter().enumerate();
        Self {
            reference,
            processor,
            conventions,
            instructions: processor
                .instructions
                .iter()
                .map(|it| (&*it.name, it))
                .collect(),
            registers: registers
                .map(|(id, it)| (&*it.name, RegisterId(id)))
                .collect(),
        }
    }

    fn semantics(&self, instruction: &str) -> Option<&'s Semantics> {
        self.instructions.get(instruction)?.semantics.as_ref()
    }

    /// What one of the processor's own nodes does. Its first meaning counts.
    fn meaning(&self, opcode: &str, operands: usize) -> Option<&'s Term> {
        let mut nodes = self.processor.architecture.nodes.iter();
        let node = nodes.find(|it| it.opcode == opcode)?;
        let fits = node.operands.is_none_or(|count| count as usize == operands);
        (fits && !node.meaning.has_target_node()).then_some(&node.meaning)
    }

    fn bits(&self, register: RegisterId) -> Bits {
        Bits::of_register(self.processor, register)
    }

    fn physical(&self, name: &str) -> Option<Bits> {
        Some(self.bits(*self.registers.get(name)?))
    }

    /// A virtual register's width is that of its part, or else of its class: `%1.low:gpr`.
    fn register(&self, code: &Code, operand: &RegisterOperand) -> Option<Bits> {
        let number = match &operand.register {
            Register::Physical(name) => return self.physical(name).filter(|it| it.width <= 64),
            Register::Virtual(number) => number,
        };
        let name = operand.suffix.get(1..)?.split(':').next()?;
        let (_, width) = self
            .processor
            .widths
            .iter()
            .find(|(known, _)| known == name)?;
        let cell = *code
            .virtuals
            .get(number)
            .filter(|_| (1..=64).contains(width))?;
        Some(Bits {
            cell,
            width: *width,
        })
    }

    fn is_constant(&self, cell: Cell) -> bool {
        let register = self.processor.registers.get(cell.0 as usize);
        register.is_some_and(|it| it.is_constant)
    }

    fn stack_pointer(&self) -> Bits {
        self.bits(self.processor.stack_pointer)
    }

    fn link_register(&self) -> Option<Bits> {
        self.processor.link_register.map(|it| self.bits(it))
    }

    /// How much a call puts on the stack.
    fn pushed_bytes(&self) -> u64 {
        match self.processor.link_register {
            Some(_) => 0,
            None => u64::from(self.stack_pointer().width / 8),
        }
    }

    /// As a dump has it.
    fn register_name(&self, register: RegisterId) -> String {
        format!("${}", self.processor.registers[register.0].name)
    }
}
