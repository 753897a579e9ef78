//! The instructions that only a target's code knows how to make.

use dagdbg_trace::{BlockNumber, InstructionId};

use super::{FrameIndex, FrameLayout, Instruction, MachineFunction, Operand, Reg};
use crate::description::{ClassId, PhysReg};
use crate::fault::Result;
use crate::journal::Why;

pub(crate) trait MachineHooks {
    /// Replaces a pseudo that is marked `usesCustomInserter`, or returns `None` if it is not known.
    fn insert_custom(
        &self,
        function: &mut MachineFunction<'_>,
        pseudo: InstructionId,
    ) -> Option<Why>;

    fn copy(&self, class: ClassId, to: PhysReg, from: PhysReg) -> Instruction;

    fn spill(&self, class: ClassId, register: Reg, slot: FrameIndex) -> Instruction;

    fn reload(&self, class: ClassId, register: Reg, slot: FrameIndex) -> Instruction;

    fn prologue(&self, frame: &FrameLayout) -> Vec<Instruction>;

    fn epilogue(&self, frame: &FrameLayout) -> Vec<Instruction>;

    /// Adds a number to the stack pointer.
    fn move_stack(&self, bytes: i64) -> Vec<Instruction>;

    /// A base and an offset that reach `offset` bytes above where the prologue left the stack
    /// pointer, and the instructions that prepare them.
    fn reach_frame(&self, frame: &FrameLayout, offset: i64) -> (Vec<Instruction>, PhysReg, i64);

    /// The conditional branch that is taken when `branch` is not.
    fn invert_branch(&self, branch: &Instruction) -> Result<Instruction>;

    fn jump(&self, target: BlockNumber) -> Instruction;

    /// A jump that reaches anywhere.
    fn far_jump(&self, target: BlockNumber) -> Instruction;

    /// Prints the first of `operands` by a `PrintMethod`, if that is known and fits them. `plain`
    /// prints an operand in the usual way.
    fn print_operand(
        &self,
        method: &str,
        operands: &[Operand],
        plain: &dyn Fn(&Operand) -> Option<String>,
    ) -> Option<String>;
}
