//! The `.cfi_` directives, which tell an unwinder where a frame keeps its caller's registers.
//!
//! The frame is described once, as it is after the prologue. That is right at every call, which is
//! where an exception passes through.

use dagdbg_trace::InstructionId;

use super::Printer;
use crate::description::{PhysReg, Properties};
use crate::fault::Result;
use crate::machine::{ENTRY_BLOCK, Position, SavedRegister};

impl Printer<'_, '_> {
    /// Whether an unwinder may meet this function's frame.
    pub(super) fn needs_frame_description(&self) -> bool {
        let function = self.function;
        let has = |attribute| self.header().attribute(attribute).is_some();
        let has_calls = |block| function.calls(block).next().is_some();
        function.context.target.options.has_unwind_tables
            && (!has("nounwind") || has("uwtable") || self.header().personality.is_some())
            && function.layout().any(has_calls)
    }

    /// The prologue comes from no line of IR, which tells it from the rest of the entry block.
    pub(super) fn end_of_prologue(&self) -> Position {
        let function = self.function;
        let is_past = |&id: &InstructionId| {
            function[id].line.is_some() || function.is(id, Properties::TERMINATOR)
        };
        let next = function.instructions(ENTRY_BLOCK).find(is_past);
        next.map_or(Position::end_of(ENTRY_BLOCK), |id| function.before(id))
    }

    /// Offsets are from the canonical frame address: the stack pointer before this function's call.
    pub(super) fn describe_frame(&mut self) -> Result<()> {
        let (target, frame) = (self.function.context.target, &self.function.frame);
        let pushed = target.return_address_size().cast_signed();
        let (base, depth) = match frame.pointer {
            Some(pointer) => (pointer, frame.layout.pointer_depth),
            None => (target.abi.needed_stack_pointer()?, frame.layout.size()),
        };
        let name = |register: PhysReg| &target.registers[register].assembly_name;
        self.line(format_args!(
            "\t.cfi_def_cfa\t{}, {}",
            name(base),
            pushed + depth
        ));
        for &SavedRegister {
            register, depth, ..
        } in &frame.layout.saved
        {
            self.line(format_args!(
                "\t.cfi_offset\t{}, -{}",
                name(register),
                pushed + depth
            ));
        }
        Ok(())
    }
}
