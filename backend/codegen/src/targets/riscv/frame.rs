//! RISC-V's prologues, epilogues and stack addresses. A frame pointer marks the top of the saved
//! registers, so that the return address and the caller's frame pointer are just below it.

use super::{RiscV, fits_immediate};
use crate::description::PhysReg;
use crate::machine::{FrameLayout, Instruction, MachineHooks};

impl RiscV {
    pub(super) fn open_frame(&self, frame: &FrameLayout) -> Vec<Instruction> {
        let (near, far) = split(frame);
        let mut code = self.move_stack(-near);
        code.extend(self.save_slots(frame, near).map(|(register, offset)| {
            Instruction::new(self.store)
                .read(register)
                .read(self.stack_pointer)
                .imm(offset)
        }));
        if let Some(pointer) = frame.pointer {
            code.extend(self.add_offset(
                pointer,
                self.stack_pointer,
                near - frame.vararg_bytes.cast_signed(),
            ));
        }
        code.extend(self.move_stack(-far));
        code
    }

    pub(super) fn close_frame(&self, frame: &FrameLayout) -> Vec<Instruction> {
        let (near, far) = split(frame);
        let mut code = match frame.pointer {
            Some(pointer) => self.add_offset(
                self.stack_pointer,
                pointer,
                frame.vararg_bytes.cast_signed() - near,
            ),
            None => self.move_stack(far),
        };
        code.extend(self.save_slots(frame, near).map(|(register, offset)| {
            Instruction::new(self.load)
                .def(register)
                .read(self.stack_pointer)
                .imm(offset)
        }));
        code.extend(self.move_stack(near));
        code
    }

    pub(super) fn add_offset(&self, to: PhysReg, from: PhysReg, bytes: i64) -> Vec<Instruction> {
        if to == from && bytes == 0 {
            return Vec::new();
        }
        let (mut code, base, offset) = self.reach(from, bytes);
        code.push(Instruction::new(self.addi).def(to).read(base).imm(offset));
        code
    }

    /// Instructions that prepare a base and an offset for the address `offset` bytes from `start`.
    pub(super) fn reach(&self, start: PhysReg, offset: i64) -> (Vec<Instruction>, PhysReg, i64) {
        if fits_immediate(offset.into()) {
            return (Vec::new(), start, offset);
        }
        let low = offset << 52 >> 52;
        let high = (offset.wrapping_sub(low) >> 12) & 0xf_ffff;
        let code = vec![
            Instruction::new(self.lui).def(self.scratch).imm(high),
            Instruction::new(self.add)
                .def(self.scratch)
                .read(self.scratch)
                .read(start),
        ];
        (code, self.scratch, low)
    }

    fn save_slots(&self, frame: &FrameLayout, top: i64) -> impl Iterator<Item = (PhysReg, i64)> {
        let start = top - frame.vararg_bytes.cast_signed();
        let word = i64::from(self.xlen / 8);
        let offsets = (1..).map(move |count| start - word * count);
        frame.saved.iter().copied().zip(offsets)
    }
}

/// How far the stack pointer moves before the registers are saved, and after. A large frame is
/// opened in two moves, so that the saves can reach their slots.
fn split(frame: &FrameLayout) -> (i64, i64) {
    match fits_immediate(frame.size().into()) {
        true => (frame.size(), 0),
        false => (
            frame.saved_bytes.cast_signed(),
            frame.local_bytes.cast_signed(),
        ),
    }
}
