//! Finds what replaced an instruction by following its virtual result.
//!
//! GlobalISel's passes rewrite nearly every instruction at once, so neighbours tell little. But in
//! SSA form a result either keeps its register, or its users now read another.

use dagdbg_trace::{Instruction, MachineOperand, Register};
use rustc_hash::{FxHashMap, FxHashSet};

/// Pairs of an old instruction that vanished and the new one that computes its result. `same` has
/// the old position of each new instruction that was there before.
pub(super) fn replacements(
    old: &[&Instruction],
    new: &[&Instruction],
    same: &[Option<usize>],
) -> Vec<(usize, usize)> {
    let (old_definitions, new_definitions) = (definitions(old), definitions(new));
    let survivors: FxHashSet<_> = same.iter().flatten().collect();
    let pair = |before: &Register, after: &Register| {
        let from = (*old_definitions.get(before)?)?;
        let to = (*new_definitions.get(after)?)?;
        // A PHI only merges what an expansion has computed.
        let is_replacement = same[to].is_none() && new[to].opcode != "PHI";
        (is_replacement && !survivors.contains(&from)).then_some((from, to))
    };

    let kept = old_definitions.keys().filter_map(|it| pair(it, it));
    let mut pairs: Vec<_> = kept.collect();
    pairs.sort_unstable();
    let users = same.iter().zip(new);
    let users = users.filter_map(|(from, user)| Some((old[(*from)?], *user)));
    let reads = users.flat_map(|(before, after)| before.operands.iter().zip(&after.operands));
    let mut redirected: Vec<_> = reads
        .filter_map(|(before, after)| pair(read(before)?, read(after)?))
        .collect();
    // Some users may read an extension of the new value, which comes after the value itself.
    redirected.sort_unstable();
    pairs.append(&mut redirected);

    let mut settled = FxHashSet::default();
    pairs.retain(|(from, _)| settled.insert(*from));
    pairs
}

/// The position of each virtual register's definition, unless it has several.
fn definitions<'a>(code: &[&'a Instruction]) -> FxHashMap<&'a Register, Option<usize>> {
    let mut definitions = FxHashMap::default();
    for (position, instruction) in code.iter().enumerate() {
        for operand in &instruction.operands {
            if let MachineOperand::Register(operand) = operand
                && operand.is_definition
                && matches!(operand.register, Register::Virtual(_))
            {
                let entry = definitions.entry(&operand.register);
                entry.and_modify(|it| *it = None).or_insert(Some(position));
            }
        }
    }
    definitions
}

fn read(operand: &MachineOperand) -> Option<&Register> {
    match operand {
        MachineOperand::Register(operand) if !operand.is_definition => Some(&operand.register),
        _ => None,
    }
}
