//! Which IR values have to cross from one DAG to another, and so need virtual registers.

use dagdbg_ir::{BlockId, Body, InstructionKind, Operand};

use super::{loops, protector};
use crate::context::Context;

/// By value.
pub(super) fn find_exports(context: Context<'_>, body: &Body, is_guarded: bool) -> Vec<bool> {
    let mut is_exported = vec![false; body.value_count()];
    // A loop or the stack protector's check cuts a block in two. This counts the cuts before a value.
    let mut cuts_before = vec![0u32; body.value_count()];
    for (block, contents) in body.blocks().filter(|(_, block)| block.reachable) {
        let mut cuts = 0;
        let exit = is_guarded
            .then(|| protector::exit(&contents.instructions))
            .flatten();
        for (position, instruction) in contents.instructions.iter().enumerate() {
            cuts +=
                u32::from(exit == Some(position) || loops::is_needed(context, body, instruction));
            let is_read_elsewhere = match &instruction.kind {
                InstructionKind::Phi { .. } => true,
                InstructionKind::Switch { cases, .. } => cases.len() > 1,
                _ => false,
            };
            instruction.kind.for_each_operand(|operand| {
                if let Operand::Local(id) = operand {
                    let home = body
                        .value(*id)
                        .definition
                        .map_or(BlockId::ENTRY, |(home, _)| home);
                    is_exported[id.index()] |=
                        is_read_elsewhere || (home, cuts_before[id.index()]) != (block, cuts);
                }
            });
            if let Some(id) = instruction.result {
                cuts_before[id.index()] = cuts;
            }
        }
    }
    is_exported
}
