//! The rows of machine code. A removed instruction stays just above what it became.

use std::sync::Arc;

use dagdbg_trace::{
    BlockNumber, Declaration, Frame, Instruction, Item, MachineBlock, MachineFunction, Mark,
    Snapshot, Spot, Timeline,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Row, Subject};
use crate::questions::notation::says_nothing;

pub(super) fn rows(timeline: &Timeline, frame: &Frame, code: &MachineFunction) -> Vec<Row> {
    let before = frame.before().and_then(Snapshot::code);
    let old_blocks = before.map_or(&[][..], |code| &code.blocks);
    let old_by_number: FxHashMap<_, _> = old_blocks.iter().map(|old| (number(old), old)).collect();

    let mut rows = Vec::with_capacity(code.blocks.iter().map(|it| it.instructions.len() + 1).sum());
    rows.extend(code.preamble.iter().enumerate().map(declaration));
    for block in &code.blocks {
        let old = old_by_number.get(&number(block));
        let is_new = before.is_some() && old.is_none();
        rows.push(heading(block, is_new.then_some(Mark::Added)));
        let old = old.map_or(&[][..], |old| &old.instructions);
        push_instructions(timeline, frame, block, old, &mut rows);
    }

    let present: FxHashSet<_> = code.blocks.iter().map(number).collect();
    let is_gone = |old: &&MachineBlock| !present.contains(&number(old));
    for old in old_blocks.iter().filter(is_gone) {
        rows.push(heading(old, Some(Mark::Removed)));
        let instructions = old
            .instructions
            .iter()
            .map(|instruction| row(frame, old, instruction));
        rows.extend(instructions.filter(|row| row.mark == Some(Mark::Removed)));
    }
    rows
}

/// `old` is what the block had before. A step leaves nearly all of that in its place, so only what
/// lies between the shared start and the shared end is compared.
fn push_instructions(
    timeline: &Timeline,
    frame: &Frame,
    block: &MachineBlock,
    old: &[Arc<Instruction>],
    rows: &mut Vec<Row>,
) {
    let new = &block.instructions;
    let start = count_shared(old.iter(), new.iter());
    let end = count_shared(old[start..].iter().rev(), new[start..].iter().rev());
    let mut lost = old[start..old.len() - end].iter();
    let removed = match lost.any(|it| frame.after().instruction(it.id).is_none()) {
        true => removed_above(timeline, frame, old, new),
        false => Vec::new(),
    };
    let mut removed = removed.into_iter().peekable();
    for (position, instruction) in new.iter().enumerate() {
        while let Some((_, gone)) = removed.next_if(|&(above, _)| above == position) {
            rows.push(row(frame, block, gone));
        }
        rows.push(match (start..new.len() - end).contains(&position) {
            true => row(frame, block, instruction),
            false => unmarked_row(block, instruction),
        });
    }
    rows.extend(removed.map(|(_, gone)| row(frame, block, gone)));
}

fn count_shared<'a>(
    old: impl Iterator<Item = &'a Arc<Instruction>>,
    new: impl Iterator<Item = &'a Arc<Instruction>>,
) -> usize {
    let pairs = old.zip(new);
    pairs.take_while(|(old, new)| Arc::ptr_eq(old, new)).count()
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

/// The objects of the frame fold under their heading.
fn declaration((line, declaration): (usize, &Declaration)) -> Row {
    let (depth, is_minor) = match declaration {
        Declaration::StackObject(_) => (1, false),
        Declaration::Verbatim(text) => (text.starts_with(' ').into(), says_nothing(text)),
        Declaration::JumpTable(..) => (0, false),
    };
    Row {
        is_minor,
        ..Row::new(Subject::Preamble(line), depth, None)
    }
}

fn row(frame: &Frame, block: &MachineBlock, instruction: &Instruction) -> Row {
    Row {
        mark: frame.mark(Item::Instruction(instruction.id)),
        ..unmarked_row(block, instruction)
    }
}

fn unmarked_row(block: &MachineBlock, instruction: &Instruction) -> Row {
    Row {
        is_minor: instruction.is_debug() || instruction.opcode == "CFI_INSTRUCTION",
        ..Row::of_item(
            Item::Instruction(instruction.id),
            1,
            Some(number(block)),
            None,
        )
    }
}

/// The instructions that a block lost, in order, each with the position in the new block above
/// which it is shown: that of its first replacement, or else the one after its predecessor's.
fn removed_above<'a>(
    timeline: &Timeline,
    frame: &Frame,
    old: &'a [Arc<Instruction>],
    new: &[Arc<Instruction>],
) -> Vec<(usize, &'a Instruction)> {
    let items = new.iter().map(|it| Item::Instruction(it.id));
    let positions: FxHashMap<_, _> = items.zip(0..).collect();
    let stage = frame.moment().stage;
    let mut removed = Vec::new();
    let mut next = 0;
    for instruction in old {
        let item = Item::Instruction(instruction.id);
        if let Some(position) = positions.get(&item) {
            next = position + 1;
        } else if !frame.after().contains(item) {
            let links = timeline.links_from(Spot { stage, item });
            let replacements = links.filter_map(|link| positions.get(&link.to).copied());
            next = replacements
                .filter(|&position| position >= next)
                .min()
                .unwrap_or(next);
            removed.push((next, &**instruction));
        }
    }
    removed.sort_by_key(|&(above, _)| above);
    removed
}
