//! The usual prologue and epilogue, and their parts.

use dagdbg_trace::Name;

use super::Expansion;
use super::defaults::add_offset;
use crate::description::PhysReg;
use crate::fault::Result;
use crate::machine::{Frame, FrameIndex, Instruction, SavedRegister};
use crate::opcode::Request::{self, *};

impl Expansion<'_, '_> {
    /// Returns whether it is one of those.
    pub(super) fn frame_request(
        &mut self,
        request: Request,
        instruction: &Instruction,
    ) -> Result<bool> {
        if matches!(
            request,
            Jump | FarJump | NoOperation | Spill | Reload | AddOffset | AddRegisters
        ) {
            return Ok(false);
        }
        let frame = &self.function.frame;
        let stack_pointer = self.function.context.target.abi.needed_stack_pointer()?;
        let above = |top: i64| top - frame.layout.pointer_depth;
        match (request, instruction.immediate(0), frame.pointer) {
            (Prologue, ..) => self.ask_all(self.prologue())?,
            (Epilogue, ..) => self.ask_all(self.epilogue())?,
            (GrowStack, Some(bytes), _) => self.ask(add_offset(
                stack_pointer,
                stack_pointer,
                bytes.wrapping_neg(),
            ))?,
            (ShrinkStack, Some(bytes), _) => {
                self.ask(add_offset(stack_pointer, stack_pointer, bytes))?
            }
            (SaveRegisters | RestoreRegisters, Some(top), _) => {
                self.saved_registers(request, stack_pointer, top)?
            }
            (PushRegisters, ..) => self.pushes()?,
            (PopRegisters, ..) => self.pops()?,
            (SetFramePointer, Some(top), Some(pointer)) => {
                self.ask(add_offset(pointer, stack_pointer, above(top)))?
            }
            (ResetStack, Some(top), Some(pointer)) => {
                self.ask(add_offset(stack_pointer, pointer, -above(top)))?
            }
            (SetFramePointer | ResetStack, _, None) => {}
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn ask_all(&mut self, requests: impl IntoIterator<Item = (Request, i64)>) -> Result<()> {
        requests
            .into_iter()
            .try_for_each(|(request, bytes)| self.ask(Instruction::request(request).imm(bytes)))
    }

    /// How far the stack pointer moves before the registers are saved, and after. A large frame is
    /// opened in two moves, so that the saves can reach their slots.
    fn split(&self) -> (i64, i64) {
        let (layout, reach) = (
            &self.function.frame.layout,
            self.function.context.target.direct_offsets(Spill),
        );
        match reach.is_none_or(|it| it.contains(&layout.size())) {
            true => (layout.size(), 0),
            false => (
                layout.saved_bytes.cast_signed(),
                layout.local_bytes.cast_signed(),
            ),
        }
    }

    fn prologue(&self) -> [(Request, i64); 4] {
        let (near, far) = self.split();
        match self
            .function
            .context
            .target
            .options
            .is_frame_pointer_at_bottom
        {
            true => [
                (GrowStack, near),
                (SaveRegisters, near),
                (GrowStack, far),
                (SetFramePointer, near + far),
            ],
            false => [
                (GrowStack, near),
                (SaveRegisters, near),
                (SetFramePointer, near),
                (GrowStack, far),
            ],
        }
    }

    fn epilogue(&self) -> [(Request, i64); 3] {
        let (near, far) = self.split();
        let first = match self.function.frame.pointer {
            Some(_) => (ResetStack, near),
            None => (ShrinkStack, far),
        };
        [first, (RestoreRegisters, near), (ShrinkStack, near)]
    }

    fn saved_registers(
        &mut self,
        request: Request,
        stack_pointer: PhysReg,
        top: i64,
    ) -> Result<()> {
        for &SavedRegister {
            register,
            depth,
            slot,
        } in &self.function.frame.layout.saved
        {
            let at_slot = |access: Instruction| access.read(stack_pointer).imm(top - depth);
            match request {
                SaveRegisters => {
                    self.save(at_slot(Instruction::request(Spill).read(register)), slot)?
                }
                _ => self.restore(at_slot(Instruction::request(Reload).def(register)), slot)?,
            }
        }
        Ok(())
    }

    fn save(&mut self, request: Instruction, slot: FrameIndex) -> Result<()> {
        self.access(request, |frame| frame.store_into(slot))
    }

    fn restore(&mut self, request: Instruction, slot: FrameIndex) -> Result<()> {
        self.access(request, |frame| frame.load_from(slot))
    }

    /// The last instruction that a request becomes is taken for the one that touches memory.
    fn access(&mut self, request: Instruction, memory: impl FnOnce(&Frame) -> Name) -> Result<()> {
        let start = self.code.len();
        self.ask(request)?;
        let last = self.code[start..].last_mut();
        if let Some(last) = last.filter(|_| self.function.context.recording) {
            last.memory = memory(&self.function.frame);
        }
        Ok(())
    }

    /// The bytes above the saved registers, and those below them.
    fn gaps(&self) -> (i64, i64) {
        let frame = &self.function.frame;
        let above = frame.vararg_bytes.cast_signed();
        let lowest = frame.layout.saved.last().map_or(above, |it| it.depth);
        (above, frame.layout.saved_bytes.cast_signed() - lowest)
    }

    fn pushes(&mut self) -> Result<()> {
        let (above, below) = self.gaps();
        self.ask_all([(GrowStack, above)])?;
        for saved in &self.function.frame.layout.saved {
            self.save(
                Instruction::request(PushRegister).read(saved.register),
                saved.slot,
            )?;
        }
        self.ask_all([(GrowStack, below)])
    }

    fn pops(&mut self) -> Result<()> {
        let (above, below) = self.gaps();
        self.ask_all([(ShrinkStack, below)])?;
        for saved in self.function.frame.layout.saved.iter().rev() {
            self.restore(
                Instruction::request(PopRegister).def(saved.register),
                saved.slot,
            )?;
        }
        self.ask_all([(ShrinkStack, above)])
    }
}
