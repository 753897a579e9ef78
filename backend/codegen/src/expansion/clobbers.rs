//! Keeps an expansion from overwriting the flags between a comparison and what reads them.

use std::cell::OnceCell;

use dagdbg_trace::InstructionId;
use rustc_hash::FxHashSet;

use crate::description::PhysReg;
use crate::fault::{Fault, Result};
use crate::machine::{Instruction, MachineFunction};

/// The registers that instructions pass to each other without naming them, each with an instruction
/// that it must outlive. Most functions never ask.
#[derive(Default)]
pub(crate) struct LiveFlags(OnceCell<FxHashSet<(InstructionId, PhysReg)>>);

impl LiveFlags {
    /// Fails if `code`, which goes in the place of `id`, overwrites one.
    pub(crate) fn check(
        &self,
        function: &MachineFunction<'_>,
        id: InstructionId,
        code: &[Instruction],
    ) -> Result<()> {
        let target = function.context.target;
        for definition in code.iter().map(|it| &target.instructions[it.opcode]) {
            let mut written = definition
                .implicit_defs
                .iter()
                .filter(|it| Some(**it) != target.abi.stack_pointer);
            if let Some(register) =
                written.find(|it| self.0.get_or_init(|| find(function)).contains(&(id, **it)))
            {
                let (name, register, shown) = (
                    &definition.name,
                    &target.registers[*register].name,
                    function.show(id),
                );
                let message =
                    format!("{name} would overwrite ${register}, which is still needed: {shown}");
                let remedy =
                    "Write an Expansion for it whose instructions leave that register alone.";
                return Err(Fault::target(message)
                    .with_details(vec![remedy.to_owned()])
                    .at_instruction(id));
            }
        }
        Ok(())
    }
}

fn find(function: &MachineFunction<'_>) -> FxHashSet<(InstructionId, PhysReg)> {
    let target = function.context.target;
    let mut live = FxHashSet::default();
    for block in function.layout() {
        let ids = Vec::from_iter(function.instructions(block));
        // By register: the position after the last instruction that wrote or read it, once one has written it.
        let mut since = vec![None; target.registers.count()];
        for (position, id) in ids.iter().enumerate() {
            let definition = &target.instructions[function[*id].opcode];
            let is_flags = |it: &PhysReg| Some(*it) != target.abi.stack_pointer;
            let named = function[*id]
                .registers()
                .filter_map(|it| Some((it.register.as_physical()?, it.is_def)));
            let is_confined = |it: PhysReg| {
                target
                    .registers
                    .class_of(it)
                    .is_some_and(|it| target.confined.contains(&it))
            };
            let read = named
                .clone()
                .filter(|(it, is_def)| !is_def && is_confined(*it))
                .map(|(it, _)| it);
            for register in definition
                .implicit_uses
                .iter()
                .copied()
                .filter(is_flags)
                .chain(read)
            {
                if let Some(start) = &mut since[register.index()] {
                    live.extend(
                        ids[std::mem::replace(start, position)..position]
                            .iter()
                            .map(|id| (*id, register)),
                    );
                }
            }
            for (register, _) in named.filter(|(_, is_def)| *is_def) {
                since[register.index()] = Some(position + 1);
            }
        }
    }
    live
}
