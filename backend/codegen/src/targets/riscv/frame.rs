//! RISC-V's prologues, epilogues and stack addresses.

use super::{RiscV, fits_immediate};
use crate::machine::{FrameLayout, Instruction};
use crate::target::PhysReg;

const WORD: i64 = 4;

impl RiscV {
    pub(super) fn open_frame(&self, frame: &FrameLayout) -> Vec<Instruction> {
        let (near, far) = split(frame);
        let mut code = self.move_stack(-near);
        code.extend(save_slots(frame, near).map(|(register, offset)| {
            Instruction::new(self.sw)
                .read(register)
                .read(self.stack_pointer)
                .imm(offset)
        }));
        code.extend(self.move_stack(-far));
        code
    }

    pub(super) fn close_frame(&self, frame: &FrameLayout) -> Vec<Instruction> {
        let (near, far) = split(frame);
        let mut code = self.move_stack(far);
        code.extend(save_slots(frame, near).map(|(register, offset)| {
            Instruction::new(self.lw)
                .def(register)
                .read(self.stack_pointer)
                .imm(offset)
        }));
        code.extend(self.move_stack(near));
        code
    }

    fn move_stack(&self, bytes: i64) -> Vec<Instruction> {
        if bytes == 0 {
            return Vec::new();
        }
        let (mut code, base, offset) = self.stack_address(bytes);
        code.push(
            Instruction::new(self.addi)
                .def(self.stack_pointer)
                .read(base)
                .imm(offset),
        );
        code
    }

    pub(super) fn stack_address(&self, offset: i64) -> (Vec<Instruction>, PhysReg, i64) {
        if fits_immediate(offset.into()) {
            return (Vec::new(), self.stack_pointer, offset);
        }
        let low = offset << 52 >> 52;
        let high = (offset.wrapping_sub(low) >> 12) & 0xf_ffff;
        let code = vec![
            Instruction::new(self.lui).def(self.scratch).imm(high),
            Instruction::new(self.add)
                .def(self.scratch)
                .read(self.scratch)
                .read(self.stack_pointer),
        ];
        (code, self.scratch, low)
    }
}

/// How far the stack pointer moves before the registers are saved, and after. A large frame is
/// opened in two moves, so that the saves can reach their slots.
fn split(frame: &FrameLayout) -> (i64, i64) {
    let (saved, locals) = (
        frame.saved_bytes.cast_signed(),
        frame.local_bytes.cast_signed(),
    );
    if fits_immediate((saved + locals).into()) {
        (saved + locals, 0)
    } else {
        (saved, locals)
    }
}

fn save_slots(frame: &FrameLayout, top: i64) -> impl Iterator<Item = (PhysReg, i64)> {
    frame
        .saved
        .iter()
        .copied()
        .zip((1..).map(move |count| top - WORD * count))
}
