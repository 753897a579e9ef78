//! The custom inserter that turns a variable shift into a loop.
//!
//! ```text
//! head:  if count == 0, go to rest
//! body:  value = PHI(source, shifted); left = PHI(count, fewer)
//!        shifted = value shifted by one; fewer = left - 1; if fewer != 0, go to body
//! rest:  result = PHI(source, shifted)
//! ```

use dagdbg_trace::{BlockNumber, InstructionId, Item};

use super::{Msp430, Width, condition_number};
use crate::journal::Why;
use crate::machine::{Instruction, MachineFunction, Reg};
use crate::opcode::{Condition, MachineOpcode};

impl Msp430 {
    pub(super) fn insert_shift_loop(
        &self,
        function: &mut MachineFunction<'_>,
        pseudo: InstructionId,
    ) -> Option<Why> {
        let opcode = function[pseudo].opcode;
        let has_loop =
            |size: &&Width| [size.shl_loop, size.sra_loop, size.srl_loop].contains(&opcode);
        let size = [&self.byte, &self.word].into_iter().find(has_loop)?;
        let register = |position| function[pseudo].register(position);
        let (result, source, count) = (register(0)?, register(1)?, register(2)?);

        let head = function.block_of(pseudo);
        let body = function.new_block_after(head);
        let rest = function.new_block_after(body);
        function.split_after(pseudo, rest);
        function.set_successors(head, &[body, rest]);
        function.set_successors(body, &[rest, body]);
        let [value, shifted] = [size.class; 2].map(|class| Reg::from(function.new_register(class)));
        let [left, fewer] =
            [self.byte.class; 2].map(|class| Reg::from(function.new_register(class)));

        let test = Instruction::new(self.byte.compare_immediate);
        function.append(head, test.read(count).imm(0));
        function.append(head, self.branch_if(Condition::Eq, rest));

        let phi = |result, first, later| Instruction::phi(result, &[(first, head), (later, body)]);
        function.append(body, phi(value, source, shifted));
        function.append(body, phi(left, count, fewer));
        if opcode == size.srl_loop {
            function.append(body, Instruction::new(self.clear_carry));
        }
        let shift = function.append(body, size.shift_once(opcode, shifted, value));
        function.link(Item::Instruction(pseudo), shift);
        let subtract = Instruction::new(self.byte.subtract_immediate);
        function.append(body, subtract.def(fewer).read(left).imm(1));
        function.append(body, self.branch_if(Condition::Ne, body));

        function.insert(function.start_of(rest), phi(result, source, shifted));
        Some(Why::new(
            "insert-shift-loop",
            "the processor shifts one bit at a time, so a loop counts them",
        ))
    }

    fn branch_if(&self, condition: Condition, target: BlockNumber) -> Instruction {
        Instruction::new(self.branch)
            .block(target)
            .imm(condition_number(condition))
    }
}

impl Width {
    fn shift_once(&self, pseudo: MachineOpcode, result: Reg, value: Reg) -> Instruction {
        if pseudo == self.shl_loop {
            return Instruction::new(self.add)
                .def(result)
                .read(value)
                .read(value);
        }
        let opcode = if pseudo == self.sra_loop {
            self.rra
        } else {
            self.rrc
        };
        Instruction::new(opcode).def(result).read(value)
    }
}
