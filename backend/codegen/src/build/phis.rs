//! PHIs, which never become nodes.
//!
//! Each has virtual registers. A block puts what its successors' PHIs need in registers before it
//! branches, and the machine PHIs are made when every block has been emitted.

use dagdbg_ir::{BlockId, Body, Instruction, InstructionKind, Operand, ValueId};
use dagdbg_trace::{BlockNumber, Item};
use rustc_hash::{FxHashMap, FxHashSet};

use super::function_info::{Registers, new_registers};
use super::{Builder, FunctionInfo};
use crate::fault::{Fault, Result};
use crate::journal::Why;
use crate::limits;
use crate::machine::{self, ENTRY_BLOCK, MachineFunction, Reg};

#[derive(Default)]
pub(super) struct PhiTable<'a> {
    /// By predecessor: the PHIs that it feeds, and with what.
    needs: FxHashMap<BlockId, Vec<(ValueId, &'a Operand)>>,
    /// The registers in which a predecessor has left its value for a PHI.
    inputs: FxHashMap<(BlockId, ValueId), Registers>,
    /// How many registers those are in all.
    input_count: usize,
    /// The PHIs whose value something reads.
    used: FxHashSet<ValueId>,
}

impl<'a> PhiTable<'a> {
    pub(super) fn new(body: &'a Body) -> Self {
        let mut table = Self::default();
        let blocks = || body.blocks().filter(|(_, block)| block.reachable);
        for instruction in blocks().flat_map(|(_, block)| &block.instructions) {
            instruction.kind.for_each_operand(|operand| {
                let is_phi = |id: &ValueId| {
                    body.definition(*id)
                        .is_some_and(|made| incoming(made).is_some())
                };
                table.used.extend(operand.as_local().filter(is_phi));
            });
        }
        for (block, _) in blocks() {
            for (phi, instruction) in table.of(body, block).collect::<Vec<_>>() {
                for (value, predecessor) in incoming(instruction).unwrap_or_default() {
                    table
                        .needs
                        .entry(*predecessor)
                        .or_default()
                        .push((phi, value));
                }
            }
        }
        // A switch can have several edges to one block.
        table
            .needs
            .values_mut()
            .for_each(|needs| needs.dedup_by_key(|(phi, _)| *phi));
        table
    }

    /// The PHIs of a block that are worth making.
    pub(super) fn of(
        &self,
        body: &'a Body,
        block: BlockId,
    ) -> impl Iterator<Item = (ValueId, &'a Instruction)> {
        let phis = body
            .block(block)
            .instructions
            .iter()
            .take_while(|first| incoming(first).is_some());
        phis.filter_map(|phi| Some((phi.result.filter(|id| self.used.contains(id))?, phi)))
    }

    pub(super) fn input(&self, predecessor: BlockId, phi: ValueId) -> Option<&Registers> {
        self.inputs.get(&(predecessor, phi))
    }
}

fn incoming(instruction: &Instruction) -> Option<&[(Operand, BlockId)]> {
    match &instruction.kind {
        InstructionKind::Phi { incoming } => Some(incoming),
        _ => None,
    }
}

impl Builder<'_, '_> {
    pub(super) fn export_phi_inputs(&mut self) -> Result<()> {
        let mut made = FxHashMap::<&Operand, Registers>::default();
        for (phi, input) in self
            .info
            .phis
            .needs
            .remove(&self.ir_block)
            .unwrap_or_default()
        {
            // Asked for now, so that the PHI's block can note what is known about them.
            self.info.registers_of(self.function, phi)?;
            let in_registers = input
                .as_local()
                .filter(|id| !self.info.stack_objects.contains_key(id));
            let registers = match (in_registers, made.get(input)) {
                (Some(id), _) => self.info.registers_of(self.function, id)?,
                (None, Some(registers)) => registers.clone(),
                (None, None) => {
                    let registers = new_registers(self.function, self.info.body.type_of(input))?;
                    let values = self.values_of(input)?;
                    self.export(&values, &registers);
                    made.insert(input, registers.clone());
                    registers
                }
            };
            let phis = &mut self.info.phis;
            phis.input_count += registers.len();
            limits::PHI_INPUTS.check(phis.input_count)?;
            phis.inputs.insert((self.ir_block, phi), registers);
        }
        Ok(())
    }
}

impl FunctionInfo<'_> {
    /// Adds what joins the emitted blocks: the PHIs, and the copies of the incoming arguments.
    pub(crate) fn finish(&mut self, function: &mut MachineFunction<'_>) -> Result<()> {
        let predecessors = function.predecessors();
        for (ir_block, _) in self.body.blocks().filter(|(_, block)| block.reachable) {
            let block = self.block(ir_block);
            self.make_phis(function, ir_block, &predecessors[block.0 as usize])?;
        }
        self.copy_live_ins(function);
        Ok(())
    }

    fn make_phis(
        &mut self,
        function: &mut MachineFunction<'_>,
        ir_block: BlockId,
        predecessors: &[BlockNumber],
    ) -> Result<()> {
        let position = function.start_of(self.block(ir_block));
        for (phi, instruction) in self.phis.of(self.body, ir_block).collect::<Vec<_>>() {
            let line = self.line(instruction.line);
            function.line = Some(line);
            for (part, result) in self.registers_of(function, phi)?.into_iter().enumerate() {
                let input = |from: &BlockNumber| {
                    let registers = self.phis.input(self.ir_blocks[from.0 as usize], phi)?;
                    Some((Reg::from(registers[part]), *from))
                };
                let inputs: Option<Vec<_>> = predecessors.iter().map(input).collect();
                let inputs = inputs
                    .ok_or_else(|| Fault::bug("a block left nothing for a PHI").at_line(line))?;
                function.insert(position, machine::Instruction::phi(result, &inputs));
            }
            function.commit_about(Some(Item::IrLine(line)), |_| {
                Why::new(
                    "machine-phi",
                    "every predecessor is emitted, so the PHI's inputs are known",
                )
            });
        }
        Ok(())
    }

    fn copy_live_ins(&mut self, function: &mut MachineFunction<'_>) {
        let mut is_read = vec![false; function.register_count()];
        for operand in function
            .all_instructions()
            .flat_map(|id| function[id].registers())
        {
            operand
                .register
                .as_virtual()
                .inspect(|register| is_read[register.index()] = true);
        }
        self.live_ins
            .retain(|(_, register)| is_read[register.index()]);
        if self.live_ins.is_empty() {
            return;
        }
        let line = self.line(self.header.line);
        function.line = Some(line);
        let copies = self
            .live_ins
            .iter()
            .map(|(from, to)| machine::Instruction::copy(*to, *from));
        function.insert_all(function.start_of(ENTRY_BLOCK), copies.collect());
        function.set_live_ins(
            ENTRY_BLOCK,
            self.live_ins.iter().map(|(from, _)| *from).collect(),
        );
        function.commit_about(Some(Item::IrLine(line)), |_| {
            Why::new(
                "live-ins",
                "the arguments leave their physical registers at once, to free them",
            )
        });
    }
}
