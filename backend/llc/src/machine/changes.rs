//! The edits that turn one machine function into another, in an order that can be undone.

use std::sync::Arc;

use dagdbg_trace::{
    BlockNumber, Change, Declaration, InstructionId, MachineBlock, MachineFunction,
};
use rustc_hash::FxHashSet;

use crate::likeness::common_subsequence;

/// Everything that goes is removed from first to last, and everything that comes is added from
/// last to first. That way each edit's `next` exists, in both directions.
pub(super) fn between(old: &MachineFunction, new: &MachineFunction) -> Vec<Change> {
    let numbers = |function: &MachineFunction| -> Vec<u64> {
        function
            .blocks
            .iter()
            .map(|block| block.header.number.0.into())
            .collect()
    };
    let kept = common_subsequence(&numbers(old), &numbers(new));
    let kept: Vec<_> = kept
        .iter()
        .map(|&(from, to)| (&old.blocks[from], &new.blocks[to]))
        .collect();
    let stays = Stays {
        blocks: kept.iter().map(|(block, _)| block.header.number).collect(),
        instructions: kept
            .iter()
            .flat_map(|(old, new)| unchanged(old, new))
            .collect(),
    };

    let mut changes = stays.removals(old);
    for (position, (old, new)) in kept.iter().enumerate() {
        if old.header != new.header {
            changes.push(Change::Block {
                next: kept.get(position + 1).map(|(next, _)| next.header.number),
                before: Some(old.header.clone()),
                after: Some(new.header.clone()),
            });
        }
    }
    changes.extend(stays.removals(new).into_iter().rev().map(inverse));
    changes.extend(in_preamble(&old.preamble, &new.preamble));
    changes
}

/// Lines that go are removed from the end.
fn in_preamble(old: &[Declaration], new: &[Declaration]) -> impl Iterator<Item = Change> {
    let positions = (0..new.len()).chain((new.len()..old.len()).rev());
    let differing = positions.filter(|&at| old.get(at) != new.get(at));
    differing.map(|at| Change::declaration(at, old.get(at).cloned(), new.get(at).cloned()))
}

struct Stays {
    blocks: FxHashSet<BlockNumber>,
    instructions: FxHashSet<InstructionId>,
}

impl Stays {
    fn removals(&self, function: &MachineFunction) -> Vec<Change> {
        let mut changes = Vec::new();
        for (position, block) in function.blocks.iter().enumerate() {
            for (position, instruction) in block.instructions.iter().enumerate() {
                if !self.instructions.contains(&instruction.id) {
                    changes.push(Change::Instruction {
                        block: block.header.number,
                        next: block.instructions.get(position + 1).map(|next| next.id),
                        before: Some(instruction.clone()),
                        after: None,
                    });
                }
            }
            if !self.blocks.contains(&block.header.number) {
                changes.push(Change::Block {
                    next: function
                        .blocks
                        .get(position + 1)
                        .map(|next| next.header.number),
                    before: Some(block.header.clone()),
                    after: None,
                });
            }
        }
        changes
    }
}

/// Unchanged instructions are the same allocation.
fn unchanged(old: &MachineBlock, new: &MachineBlock) -> Vec<InstructionId> {
    let addresses = |block: &MachineBlock| -> Vec<u64> {
        block
            .instructions
            .iter()
            .map(|shared| Arc::as_ptr(shared).addr() as u64)
            .collect()
    };
    let common = common_subsequence(&addresses(old), &addresses(new));
    common
        .iter()
        .map(|&(position, _)| old.instructions[position].id)
        .collect()
}

fn inverse(mut change: Change) -> Change {
    match &mut change {
        Change::Instruction { before, after, .. } => std::mem::swap(before, after),
        Change::Block { before, after, .. } => std::mem::swap(before, after),
        _ => {}
    }
    change
}
