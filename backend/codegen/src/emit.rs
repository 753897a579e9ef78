//! Turns a scheduled DAG into machine instructions in SSA form.

use std::iter::{repeat_with, successors};

use dagdbg_trace::{BlockNumber, DagId, Item, NodeId};
use smallvec::SmallVec;

use crate::dag::{Dag, Payload, Value, result};
use crate::description::{ClassId, OperandKind, PhysReg, SubRegIndex};
use crate::fault::{Fault, Result};
use crate::inline_asm;
use crate::journal::Why;
use crate::machine::{Instruction, MachineFunction, Operand, Reg, RegOperand};
use crate::opcode::{MachineOpcode, Opcode};
use crate::schedule::Schedule;
use crate::text::text;

pub(crate) fn run(
    dag: &Dag<'_>,
    id: DagId,
    schedule: &Schedule,
    function: &mut MachineFunction<'_>,
    block: BlockNumber,
) -> Result<()> {
    let mut emitter = Emitter {
        dag,
        function,
        block,
        registers: repeat_with(SmallVec::new).take(dag.id_count()).collect(),
    };
    for node in schedule.nodes() {
        emitter.function.line = dag[node].line;
        let Some(instruction) = emitter.instruction(node)? else {
            continue;
        };
        let subject = Item::Node(id, node);
        let emitted = emitter.function.append(block, instruction);
        emitter.function.link(subject, emitted);
        emitter.free_confined_results(node)?;
        emitter.function.commit_about(Some(subject), |function| {
            let opcode = function.opcode_name(emitted);
            Why::new(
                "emit",
                text!("{node} is next in the schedule, and becomes {opcode}"),
            )
        });
    }
    Ok(())
}

struct Emitter<'d, 'a, 'f> {
    dag: &'d Dag<'a>,
    function: &'d mut MachineFunction<'f>,
    block: BlockNumber,
    /// By node: where it left each of its values.
    registers: Vec<SmallVec<[Reg; 2]>>,
}

impl Emitter<'_, '_, '_> {
    fn instruction(&mut self, node: NodeId) -> Result<Option<Instruction>> {
        match self.dag[node].opcode {
            Opcode::CopyFromReg => self.copy_from_register(node),
            Opcode::CopyToReg => {
                let [_, to, value] = self.dag.operands(node);
                let (to, from) = (self.register(to)?, self.register(value)?);
                Ok((to != from).then(|| Instruction::copy(to, from)))
            }
            Opcode::Machine(
                opcode @ (MachineOpcode::EXTRACT_SUBREG | MachineOpcode::INSERT_SUBREG),
            ) => self.sub_register_copy(node, opcode).map(Some),
            Opcode::Machine(opcode) => self.machine_instruction(node, opcode).map(Some),
            Opcode::InlineAsm => self.inline_assembly(node).map(Some),
            _ => Ok(None),
        }
    }

    /// A value that cannot be spilled moves to an ordinary register, unless its user is glued to it.
    fn free_confined_results(&mut self, node: NodeId) -> Result<()> {
        let confined = &self.dag.context.target.confined;
        if confined.is_empty() || self.dag.glue_user(node).is_some() {
            return Ok(());
        }
        for index in 0..self.registers[node.0 as usize].len() {
            let (register, value) = (
                self.registers[node.0 as usize][index],
                result(node, index as u32),
            );
            let class = register.as_virtual().map(|it| self.function.class(it));
            if class.is_some_and(|it| confined.contains(&it)) && self.dag.is_used(value) {
                let copy = self.function.new_register(self.class_for(value)?);
                self.function
                    .append(self.block, Instruction::copy(copy, register));
                self.registers[node.0 as usize][index] = copy.into();
            }
        }
        Ok(())
    }

    fn copy_from_register(&mut self, node: NodeId) -> Result<Option<Instruction>> {
        let value = result(node, 0);
        let source = self.register(self.dag[node].operands[1])?;
        let target = self.function.context.target;
        let can_change = |register: PhysReg| match Some(register) == target.abi.stack_pointer {
            true => self.function.frame.has_variable_size,
            false => !target.registers[register].is_constant,
        };
        if !source.as_physical().is_some_and(can_change) {
            self.registers[node.0 as usize].push(source);
            return Ok(None);
        }
        if !self.dag.is_used(value) {
            return Ok(None);
        }
        let class = self.class_for(value)?;
        Ok(Some(Instruction::copy(self.define(value, class), source)))
    }

    fn sub_register_copy(&mut self, node: NodeId, opcode: MachineOpcode) -> Result<Instruction> {
        let &[.., source, index] = &self.dag[node].operands[..] else {
            return Err(Fault::bug("a subregister copy lacks operands"));
        };
        let part = match self.dag[index.node].payload {
            Payload::Constant(index) => Some(SubRegIndex(index.unsigned() as u32)),
            _ => None,
        };
        let mut from = RegOperand::read(self.register(source)?);
        let class = self.class_for(result(node, 0))?;
        let mut to = RegOperand::def(self.define(result(node, 0), class));
        if opcode == MachineOpcode::EXTRACT_SUBREG {
            from.part = part;
        } else {
            to.part = part;
        }
        Ok(Instruction::new(MachineOpcode::COPY)
            .with(Operand::Register(to))
            .with(Operand::Register(from)))
    }

    fn machine_instruction(&mut self, node: NodeId, opcode: MachineOpcode) -> Result<Instruction> {
        let dag = self.dag;
        let definition = &dag.context.target.instructions[opcode];
        let mut inputs = SmallVec::<[_; 4]>::new();
        for (position, &operand) in dag.data_operands(node).iter().enumerate() {
            let wanted = definition.inputs().get(position).map(|info| &info.kind);
            inputs.push(self.operand(operand, wanted)?);
        }
        let mut instruction = Instruction::new(opcode);
        for (index, info) in (0..).zip(&definition.operands[..definition.results]) {
            let class = match info.kind {
                OperandKind::Register(class) => class,
                _ => self.class_for(result(node, index))?,
            };
            let register = self.define(result(node, index), class);
            instruction
                .operands
                .push(Operand::Register(RegOperand::def(register)));
        }
        instruction.operands.extend(inputs);
        // A call's results are the physical registers that are copied right after it.
        if instruction.has_register_mask() {
            let glued = successors(dag.glue_user(node), |user| dag.glue_user(*user));
            for copy in glued.filter(|user| dag[*user].opcode == Opcode::CopyFromReg) {
                instruction.add_implicit(RegOperand::def(self.register(dag[copy].operands[1])?));
            }
        }
        if let Some(access) = dag[node].access().filter(|_| dag.context.recording) {
            instruction.memory = text!(" :: {access}");
        }
        Ok(instruction)
    }

    fn inline_assembly(&mut self, node: NodeId) -> Result<Instruction> {
        let dag = self.dag;
        let mut instruction = Instruction::new(MachineOpcode::INLINEASM)
            .with(self.operand(dag[node].operands[1], None)?);
        let header = |value: &Value| match dag[value.node].payload {
            Payload::Constant(int) => Some(int.signed() as i64),
            _ => None,
        };
        for (role, group) in inline_asm::groups(&dag[node].operands[2..], header) {
            instruction = instruction.imm(role.header(group.len()));
            for value in group {
                let mut operand = self.operand(*value, None)?;
                if let Operand::Register(register) = &mut operand {
                    register.is_def = role.is_written();
                }
                instruction.operands.push(operand);
            }
        }
        Ok(instruction)
    }

    /// `wanted` is `None` past the operands that the definition lists.
    fn operand(&mut self, value: Value, wanted: Option<&OperandKind>) -> Result<Operand> {
        if self.dag.opcode(value) == Opcode::RegisterMask {
            return Ok(Operand::RegisterMask);
        }
        Ok(match self.dag[value.node].payload {
            Payload::Constant(int) => Operand::Immediate(int.signed() as i64),
            Payload::Frame(object) => Operand::Frame(object),
            Payload::Block { number, .. } => Operand::Block(number),
            Payload::Symbol(ref symbol) => Operand::Symbol(symbol.clone()),
            _ => {
                let register = match wanted {
                    Some(OperandKind::Register(class)) => self.register_in(value, *class)?,
                    _ => self.register(value)?,
                };
                Operand::Register(RegOperand {
                    is_implicit: wanted.is_none(),
                    ..RegOperand::read(register)
                })
            }
        })
    }

    /// The register that holds `value`, or a copy of it if that is not in `class`.
    fn register_in(&mut self, value: Value, class: ClassId) -> Result<Reg> {
        let register = self.register(value)?;
        if self.function.is_in_class(register, class) {
            return Ok(register);
        }
        let copy = self.function.new_register(class);
        self.function
            .append(self.block, Instruction::copy(copy, register));
        Ok(copy.into())
    }

    fn register(&mut self, value: Value) -> Result<Reg> {
        if let Payload::Register(register) = self.dag[value.node].payload {
            return Ok(register);
        }
        // Each use gets its own, so that an undefined value is never live for long.
        if self.dag.opcode(value) == Opcode::Machine(MachineOpcode::IMPLICIT_DEF) {
            let register = self.function.new_register(self.class_for(value)?);
            self.function.append(
                self.block,
                Instruction::new(MachineOpcode::IMPLICIT_DEF).def(register),
            );
            return Ok(register.into());
        }
        let unfit = || {
            Fault::target(format!(
                "a register is needed here: {}",
                self.dag.show(value.node)
            ))
        };
        let registers = &self.registers[value.node.0 as usize];
        registers
            .get(value.result as usize)
            .copied()
            .ok_or_else(unfit)
    }

    /// Chooses the register of a result. If it leaves the block in one, it is computed there.
    fn define(&mut self, value: Value, class: ClassId) -> Reg {
        let exports = self
            .dag
            .users_of(value)
            .filter(|user| self.dag[*user].opcode == Opcode::CopyToReg);
        let mut destinations =
            exports.filter_map(
                |copy| match self.dag[self.dag[copy].operands[1].node].payload {
                    Payload::Register(Reg::Virtual(register)) => Some(register),
                    _ => None,
                },
            );
        let destination = destinations.find(|register| self.function.class(*register) == class);
        let register = destination
            .unwrap_or_else(|| self.function.new_register(class))
            .into();
        self.registers[value.node.0 as usize].push(register);
        register
    }

    fn class_for(&self, value: Value) -> Result<ClassId> {
        let class = self
            .function
            .context
            .target
            .registers
            .class_for(self.dag.ty(value));
        class.ok_or_else(|| {
            Fault::target(format!(
                "no register class holds {}",
                self.dag.show(value.node)
            ))
        })
    }
}
