//! What a request comes to when no rule answers it as it is.

use std::ops::RangeInclusive;

use super::{Expansion, rule_for};
use crate::description::PhysReg;
use crate::fault::{Fault, Result};
use crate::machine::{Instruction, Operand, RegOperand};
use crate::opcode::Request;

/// Without a scratch register, the stack pointer moves in this many steps at most.
const MAX_STEPS: i64 = 64;

pub(super) fn does_nothing(instruction: &Instruction) -> bool {
    let is_in_place = || instruction.register(0) == instruction.register(1);
    match Request::of(instruction.opcode) {
        Some(Request::AddOffset) => is_in_place() && instruction.immediate(2) == Some(0),
        Some(Request::GrowStack | Request::ShrinkStack) => instruction.immediate(0) == Some(0),
        Some(_) => false,
        None => instruction.as_copy().is_some() && is_in_place(),
    }
}

pub(super) fn add_offset(to: PhysReg, from: PhysReg, bytes: i64) -> Instruction {
    Instruction::request(Request::AddOffset)
        .def(to)
        .read(from)
        .imm(bytes)
}

fn add_registers(to: PhysReg, left: PhysReg, right: PhysReg) -> Instruction {
    Instruction::request(Request::AddRegisters)
        .def(to)
        .read(left)
        .read(right)
}

impl Expansion<'_, '_> {
    pub(super) fn by_default(&mut self, instruction: &Instruction) -> Result<()> {
        let register = |at| instruction.register(at)?.as_physical();
        let registers = [0, 1, 2].map(register);
        match (
            Request::of(instruction.opcode),
            registers,
            instruction.operands.last(),
        ) {
            (
                Some(access @ (Request::Spill | Request::Reload)),
                [Some(value), Some(base), _],
                Some(&Operand::Immediate(offset)),
            ) => self.far_access(access, instruction, [value, base], offset),
            (
                Some(Request::AddOffset),
                [Some(to), Some(from), _],
                Some(&Operand::Immediate(bytes)),
            ) => self.awkward_offset(to, from, bytes),
            (Some(Request::AddRegisters), [Some(to), Some(left), Some(right)], _) if to != left => {
                if to == right {
                    return self.ask(add_registers(to, to, left));
                }
                self.ask(Instruction::copy(to, left))?;
                self.ask(add_registers(to, to, right))
            }
            (Some(Request::LoadConstant), [Some(to), ..], Some(&Operand::Immediate(value))) => {
                self.constant(to, value)
            }
            (Some(request), ..) if self.frame_request(request, instruction)? => Ok(()),
            _ => Err(self.unanswered(instruction)),
        }
    }

    pub(super) fn unanswered(&self, instruction: &Instruction) -> Fault {
        let target = self.function.context.target;
        let classes = instruction
            .registers()
            .filter_map(|it| target.registers.class_of(it.register.as_physical()?));
        let class = classes
            .map(|it| format!(" (for {})", target.registers[it].name))
            .next();
        Fault::target(format!(
            "this needs {}{}",
            target.answer_to(instruction.opcode),
            class.unwrap_or_default()
        ))
    }

    fn can(&self, instruction: &Instruction) -> bool {
        rule_for(self.function, instruction).is_some()
    }

    /// A reload can work the address out in its own register.
    fn far_access(
        &mut self,
        access: Request,
        instruction: &Instruction,
        [value, base]: [PhysReg; 2],
        offset: i64,
    ) -> Result<()> {
        let target = self.function.context.target;
        let mut near = instruction.clone();
        near.operands[2] = Operand::Immediate(0);
        if !self.can(&near) {
            return Err(self.unanswered(instruction));
        }
        let holds_address = target.registers.class_of(value) == target.registers.class_of(base);
        let own = (access == Request::Reload && holds_address).then_some(value);
        let range = target.direct_offsets(access).cloned().filter(|range| {
            let mut widest = near.clone();
            widest.operands[2] = Operand::Immediate(*range.end());
            self.can(&widest)
        });
        let (base, offset) = self.reach(base, offset, range.unwrap_or(0..=0), own)?;
        near.operands[1] = Operand::Register(RegOperand::read(base));
        near.operands[2] = Operand::Immediate(offset);
        self.ask(near)
    }

    /// A base and an offset within `range` for an address. `spare` serves if there is no scratch register.
    pub(crate) fn reach(
        &mut self,
        base: PhysReg,
        offset: i64,
        range: RangeInclusive<i64>,
        spare: Option<PhysReg>,
    ) -> Result<(PhysReg, i64)> {
        if range.contains(&offset) {
            return Ok((base, offset));
        }
        let scratch = self.function.context.target.options.scratch.or(spare);
        let scratch = scratch.ok_or_else(|| lacks_scratch(offset))?;
        let (first, last) = (i128::from(*range.start()), i128::from(*range.end()));
        let low = ((i128::from(offset) - first).rem_euclid(last - first + 1) + first) as i64;
        self.ask(add_offset(scratch, base, offset.wrapping_sub(low)))?;
        Ok((scratch, low))
    }

    /// The stack pointer never points anywhere but at one of its two values or between them.
    fn awkward_offset(&mut self, to: PhysReg, from: PhysReg, bytes: i64) -> Result<()> {
        let target = self.function.context.target;
        let is_stack_pointer = Some(to) == target.abi.stack_pointer;
        if bytes == 0 {
            return self.ask(Instruction::copy(to, from));
        }
        if to != from && !is_stack_pointer && self.can(&add_offset(to, to, bytes)) {
            self.ask(Instruction::copy(to, from))?;
            return self.ask(add_offset(to, to, bytes));
        }
        match (
            (to != from && !is_stack_pointer).then_some(to),
            target.options.scratch,
        ) {
            (Some(_), _) => {
                self.ask(
                    Instruction::request(Request::LoadConstant)
                        .def(to)
                        .imm(bytes),
                )?;
                self.ask(add_registers(to, to, from))
            }
            (_, Some(scratch)) if to != from && !self.can(&add_registers(to, from, scratch)) => {
                self.ask(add_offset(scratch, from, bytes))?;
                self.ask(Instruction::copy(to, scratch))
            }
            (_, Some(scratch)) if scratch != from => {
                self.ask(
                    Instruction::request(Request::LoadConstant)
                        .def(scratch)
                        .imm(bytes),
                )?;
                self.ask(add_registers(to, from, scratch))
            }
            _ if to == from => self.in_steps(to, bytes),
            // An epilogue is about to restore the frame pointer, so that can be changed first.
            _ if Some(from) == self.function.frame.pointer => {
                self.ask(add_offset(from, from, bytes))?;
                self.ask(Instruction::copy(to, from))
            }
            _ => Err(lacks_scratch(bytes)),
        }
    }

    fn in_steps(&mut self, register: PhysReg, bytes: i64) -> Result<()> {
        let align = self.function.context.target.stack_align().cast_signed();
        let mut sizes = std::iter::successors(Some(1 << 30), |size| {
            Some(size / 2).filter(|half| *half >= align)
        });
        let fits = |size: &i64| {
            *size < bytes.abs() && self.can(&add_offset(register, register, size * bytes.signum()))
        };
        let Some(size) = sizes.find(fits) else {
            return Err(self.unanswered(&add_offset(register, register, bytes)));
        };
        if bytes.abs() / size > MAX_STEPS {
            return Err(lacks_scratch(bytes));
        }
        for _ in 0..bytes.abs() / size {
            self.ask(add_offset(register, register, size * bytes.signum()))?;
        }
        self.ask(add_offset(register, register, bytes % size))
    }
}

fn lacks_scratch(offset: i64) -> Fault {
    Fault::target(format!(
        "no instruction has room for the offset {offset}, so this needs a `ScratchRegister` in the Target"
    ))
}
