//! The rules that machine code keeps between stages.

use dagdbg_trace::{BlockNumber, InstructionId, ValueType};
use smallvec::SmallVec;

use super::{Form, Instruction, MachineFunction, Operand};
use crate::description::{OperandKind, Properties};
use crate::fault::{Fault, Result};
use crate::opcode::MachineOpcode;

impl MachineFunction<'_> {
    pub(crate) fn verify(&self) -> Result<()> {
        let mut predecessors = self.predecessors();
        predecessors
            .iter_mut()
            .for_each(|blocks| blocks.sort_unstable());
        let mut definitions = vec![0; self.register_count()];
        for id in self.all_instructions() {
            for register in self[id].virtual_defs() {
                definitions[register.index()] += 1;
            }
        }
        for block in self.layout() {
            let mut previous = None;
            for id in self.instructions(block) {
                let broken = (self.broken_order(previous, id))
                    .or_else(|| self.broken_edges(id, &predecessors[block.0 as usize]))
                    .or_else(|| self.broken_form(&self[id], &definitions));
                if let Some(rule) = broken {
                    return Err(Fault::bug(format!("{rule}: {}", self.show(id))).at_instruction(id));
                }
                previous = Some(id);
            }
        }
        Ok(())
    }

    /// Checks each instruction against its definition. A description can get this wrong, so it is
    /// checked even when the other rules are not.
    pub(crate) fn verify_operands(&self) -> Result<()> {
        for block in self.layout() {
            let mut previous = None;
            for id in self.instructions(block) {
                let problem = (self.operand_problem(&self[id]))
                    .or_else(|| self.terminator_problem(previous?, id));
                if let Some(problem) = problem {
                    let message = format!("{problem}: {}", self.show(id));
                    return Err(Fault::target(message).at_instruction(id));
                }
                previous = Some(id);
            }
        }
        Ok(())
    }

    fn terminator_problem(&self, previous: InstructionId, id: InstructionId) -> Option<String> {
        let ends_block = |id| self.is(id, Properties::TERMINATOR);
        (ends_block(previous) && !ends_block(id) && self.form < Form::Delayed).then(|| {
            let name = &self.context.target.instructions[self[previous].opcode].name;
            format!("{name} has `isTerminator`, but the instruction after it does not")
        })
    }

    fn operand_problem(&self, instruction: &Instruction) -> Option<String> {
        let target = self.context.target;
        let definition = &target.instructions[instruction.opcode];
        if instruction.operands.len() < definition.operands.len() {
            return Some(format!(
                "{} needs {} operands",
                definition.name,
                definition.operands.len()
            ));
        }
        let is_assembly = instruction.opcode == MachineOpcode::INLINEASM;
        if self.form >= Form::Expanded && definition.syntax.is_none() && !is_assembly {
            return Some(format!(
                "{} has no assembly string, and nothing expands it",
                definition.name
            ));
        }
        self.unfit_operand(instruction)
    }

    pub(crate) fn breaks_a_tie(&self, instruction: &Instruction) -> bool {
        let infos = &self.context.target.instructions[instruction.opcode].operands;
        let mut ties = infos
            .iter()
            .zip(0..)
            .filter_map(|(info, input)| Some((input, info.tied_to?)));
        ties.any(|(input, result)| instruction.register(input) != instruction.register(result))
    }

    pub(crate) fn unfit_operand(&self, instruction: &Instruction) -> Option<String> {
        let definition = &self.context.target.instructions[instruction.opcode];
        let mut pairs = definition.operands.iter().zip(&instruction.operands);
        pairs.find_map(|(info, operand)| {
            let wanted = self.wanted_instead(&info.kind, operand)?;
            Some(format!("operand `${}` must be {wanted}", info.name))
        })
    }

    /// What an operand of this kind must be, if `operand` is not that.
    fn wanted_instead(&self, kind: &OperandKind, operand: &Operand) -> Option<String> {
        use OperandKind::*;
        match (kind, operand) {
            (Immediate { range, .. }, Operand::Immediate(value)) if !range.contains(value) => {
                Some(format!("from {} to {}", range.start(), range.end()))
            }
            (Immediate { ty, .. }, _) if *ty == ValueType::Chain => {
                (!matches!(operand, Operand::Block(_))).then(|| "a block".to_owned())
            }
            (Immediate { .. }, Operand::Register(_) | Operand::Frame(_)) => {
                Some("an immediate".to_owned())
            }
            (Register(_), Operand::Frame(_)) => None,
            (Register(class), Operand::Register(it)) if self.is_in_class(it.register, *class) => {
                None
            }
            (Register(class), _) => {
                let class = &self.context.target.registers[*class].name;
                Some(format!("a register of class {class}"))
            }
            (Immediate { .. } | Unknown, _) => None,
        }
    }

    fn broken_order(
        &self,
        previous: Option<InstructionId>,
        id: InstructionId,
    ) -> Option<&'static str> {
        let previous = previous?;
        let is_phi = |id: InstructionId| self[id].opcode == MachineOpcode::PHI;
        (is_phi(id) && !is_phi(previous)).then_some("a PHI follows another instruction")
    }

    /// `predecessors` are sorted.
    fn broken_edges(
        &self,
        id: InstructionId,
        predecessors: &[BlockNumber],
    ) -> Option<&'static str> {
        if self[id].opcode != MachineOpcode::PHI {
            let successors = &self[self.block_of(id)].successors;
            let strays = self[id].targets().any(|block| !successors.contains(&block));
            return strays.then_some("a branch goes to a block that is no successor");
        }
        let mut blocks: SmallVec<[_; 8]> = self[id].targets().collect();
        blocks.sort_unstable();
        (blocks[..] != *predecessors).then_some("a PHI does not match the predecessors")
    }

    fn broken_form(&self, instruction: &Instruction, definitions: &[u32]) -> Option<&'static str> {
        let virtuals = instruction
            .registers()
            .filter_map(|operand| operand.register.as_virtual());
        for register in virtuals {
            match definitions[register.index()] {
                0 => return Some("a virtual register is never defined"),
                2.. if self.form == Form::Ssa => {
                    return Some("a virtual register is defined twice");
                }
                _ if self.form >= Form::Allocated => return Some("a virtual register is left"),
                _ => {}
            }
        }
        let has_frame_index = || {
            instruction
                .operands
                .iter()
                .any(|operand| matches!(operand, Operand::Frame(_)))
        };
        if self.form >= Form::WithoutPhis && instruction.opcode == MachineOpcode::PHI {
            Some("a PHI is left")
        } else if self.form >= Form::Tied && self.breaks_a_tie(instruction) {
            Some("tied operands differ")
        } else if self.form >= Form::Framed && has_frame_index() {
            Some("a frame index is left")
        } else {
            None
        }
    }
}
