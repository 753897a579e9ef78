//! The rows of machine code. A removed instruction stays just above what it became.

use std::sync::Arc;

use dagdbg_trace::{
    BlockNumber, Frame, Instruction, InstructionId, Item, MachineBlock, MachineFunction, Mark,
    Spot, State, Timeline,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Row, Subject};

pub(super) fn rows(timeline: &Timeline, frame: &Frame, code: &MachineFunction) -> Vec<Row> {
    let before = frame.before().and_then(|before| match before.state() {
        State::Machine(code) => Some(code),
        _ => None,
    });
    let old_blocks = before.map_or(&[][..], |code| &code.blocks);
    let old_by_number: FxHashMap<_, _> = old_blocks.iter().map(|old| (number(old), old)).collect();

    let mut rows = Vec::with_capacity(code.blocks.iter().map(|it| it.instructions.len() + 1).sum());
    let preamble = (0..code.preamble.len()).map(Subject::Preamble);
    rows.extend(preamble.map(|subject| Row::new(subject, 0, None)));
    for block in &code.blocks {
        let old = old_by_number.get(&number(block));
        let is_new = before.is_some() && old.is_none();
        rows.push(heading(block, is_new.then_some(Mark::Added)));
        let removed = old.map(|old| removed_above(timeline, frame, old, block));
        let mut removed = removed.unwrap_or_default().into_iter().peekable();
        for position in 0..=block.instructions.len() {
            while let Some((_, id)) = removed.next_if(|&(above, _)| above == position) {
                rows.push(row(frame, block, id));
            }
            let instruction = block.instructions.get(position);
            rows.extend(instruction.map(|instruction| row(frame, block, instruction.id)));
        }
    }

    let present: FxHashSet<_> = code.blocks.iter().map(number).collect();
    for old in old_blocks
        .iter()
        .filter(|old| !present.contains(&number(old)))
    {
        rows.push(heading(old, Some(Mark::Removed)));
        let instructions = old
            .instructions
            .iter()
            .map(|instruction| row(frame, old, instruction.id));
        rows.extend(instructions.filter(|row| row.mark == Some(Mark::Removed)));
    }
    rows
}

fn number(block: &MachineBlock) -> BlockNumber {
    block.header.number
}

fn heading(block: &MachineBlock, mark: Option<Mark>) -> Row {
    Row {
        mark,
        ..Row::new(Subject::Block(number(block)), 0, Some(number(block)))
    }
}

fn row(frame: &Frame, block: &MachineBlock, id: InstructionId) -> Row {
    let item = Item::Instruction(id);
    Row::of_item(item, 1, Some(number(block)), frame.mark(item))
}

/// The instructions that a block lost, in order, each with the position in the new block above
/// which it is shown: that of its first replacement, or else the one after its predecessor's.
fn removed_above(
    timeline: &Timeline,
    frame: &Frame,
    old: &MachineBlock,
    new: &MachineBlock,
) -> Vec<(usize, InstructionId)> {
    let is_kept = |it: &Arc<Instruction>| frame.after().instruction(it.id).is_some();
    if old.instructions.iter().all(is_kept) {
        return Vec::new();
    }
    let items = new
        .instructions
        .iter()
        .map(|instruction| Item::Instruction(instruction.id));
    let positions: FxHashMap<_, _> = items.zip(0..).collect();
    let stage = frame.moment().stage;
    let mut removed = Vec::new();
    let mut next = 0;
    for instruction in &old.instructions {
        let item = Item::Instruction(instruction.id);
        if let Some(position) = positions.get(&item) {
            next = position + 1;
        } else if !is_kept(instruction) {
            let links = timeline.links_from(Spot { stage, item });
            let replacements = links.filter_map(|link| positions.get(&link.to).copied());
            next = replacements
                .filter(|&position| position >= next)
                .min()
                .unwrap_or(next);
            removed.push((next, instruction.id));
        }
    }
    removed.sort_by_key(|&(above, _)| above);
    removed
}
