//! Which instructions a stage or a step has moved.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Snapshot;
use crate::{BlockNumber, Instruction, InstructionId, MachineBlock, MachineFunction};

/// The instructions that changed their place, and not just their neighbours or their block's number.
#[derive(Debug, Default)]
pub struct Moves(FxHashMap<InstructionId, Move>);

/// How an instruction was moved. It displays as the words after "moved".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    /// Past so many instructions of its block.
    Up(usize),
    /// The same, the other way.
    Down(usize),
    /// Out of the block that had this number.
    From(BlockNumber),
}

/// An instruction of an old block, with its place in the new code.
#[derive(Clone, Copy)]
struct Survivor {
    id: InstructionId,
    block: BlockNumber,
    position: usize,
    is_unchanged: bool,
}

impl Moves {
    pub(super) fn of(before: Option<&Snapshot>, after: &Snapshot) -> Self {
        match (before.and_then(Snapshot::code), after.code()) {
            (Some(old), Some(new)) => Self::between(old, new),
            _ => Self::default(),
        }
    }

    /// Compares two states of one function.
    pub fn between(old: &MachineFunction, new: &MachineFunction) -> Self {
        let (old_blocks, new_blocks) = (differing(old, new), differing(new, old));
        let mut places = FxHashMap::default();
        for block in &new_blocks {
            let numbered = block.instructions.iter().enumerate();
            places.extend(numbered.map(|(at, it)| (it.id, (block.header.number, at, it))));
        }
        let survivor = |old: &Arc<Instruction>| {
            let &(block, position, new) = places.get(&old.id).filter(|_| !old.is_debug())?;
            Some(Survivor {
                id: old.id,
                block,
                position,
                is_unchanged: Arc::ptr_eq(old, new),
            })
        };
        let numbers = old.blocks.iter().map(|it| it.header.number).collect();
        let blocks = Vec::from_iter(old_blocks.iter().map(|block| {
            let survivors = Vec::from_iter(block.instructions.iter().filter_map(survivor));
            let number = block.header.number;
            (number, heir(number, &survivors, &numbers), survivors)
        }));
        let heirs: FxHashSet<_> = blocks.iter().map(|(_, heir, _)| *heir).collect();

        let mut moves = Self::default();
        for (number, heir, survivors) in &blocks {
            // Splitting a block puts its tail into a new one, which moves nothing.
            let tail = survivors.iter().rev();
            let tail = tail.take_while(|it| !heirs.contains(&it.block)).count();
            let (stayed, left): (Vec<Survivor>, _) = survivors[..survivors.len() - tail]
                .iter()
                .partition(|it| it.block == *heir);
            moves
                .0
                .extend(left.iter().map(|it| (it.id, Move::From(*number))));
            moves.add_reordered(&stayed);
        }
        moves
    }

    /// How an instruction was moved, if it was.
    pub fn get(&self, id: InstructionId) -> Option<Move> {
        self.0.get(&id).copied()
    }

    /// `survivors` are in one block, in their old order.
    fn add_reordered(&mut self, survivors: &[Survivor]) {
        if survivors.is_sorted_by_key(|it| it.position) {
            return;
        }
        let still = most_in_order(survivors);
        for (index, survivor) in survivors.iter().enumerate() {
            let Err(before) = still.binary_search(&index) else {
                continue;
            };
            let after = still.partition_point(|&it| survivors[it].position < survivor.position);
            let distance = before.abs_diff(after);
            let way = if after < before { Move::Up } else { Move::Down };
            self.0.insert(survivor.id, way(distance));
        }
    }
}

/// The blocks of `code` that `other` does not have just so.
fn differing<'c>(code: &'c MachineFunction, other: &MachineFunction) -> Vec<&'c MachineBlock> {
    let others = other.blocks.iter().map(|it| (it.header.number, it));
    let others: FxHashMap<_, _> = others.collect();
    let has_same_ids = |block: &'_ MachineBlock, other: &'_ MachineBlock| {
        let mut pairs = block.instructions.iter().zip(&other.instructions);
        block.instructions.len() == other.instructions.len()
            && pairs.all(|(a, b)| Arc::ptr_eq(a, b) || a.id == b.id)
    };
    let is_same = |it: &MachineBlock| {
        others
            .get(&it.header.number)
            .is_some_and(|other| has_same_ids(it, other))
    };
    code.blocks.iter().filter(|it| !is_same(it)).collect()
}

/// The block that an old one now is. A pass may number the blocks anew, or merge them. A number
/// that is not among the `old` ones is that of a new block.
fn heir(number: BlockNumber, survivors: &[Survivor], old: &FxHashSet<BlockNumber>) -> BlockNumber {
    let mut counts = BTreeMap::new();
    for survivor in survivors.iter().filter(|it| old.contains(&it.block)) {
        *counts.entry(survivor.block).or_insert(0) += 1;
    }
    let best = counts
        .into_iter()
        .max_by_key(|&(it, count)| (it == number, count));
    best.map_or(number, |(block, _)| block)
}

/// The indices of the most survivors that kept their order. Of two that swapped places, one that
/// was also changed is taken for the one that moved.
fn most_in_order(survivors: &[Survivor]) -> Vec<usize> {
    // For each new position, the best chain that ends there. Later ones are always better.
    let mut chains: BTreeMap<usize, (usize, usize)> = BTreeMap::new();
    let mut previous = Vec::with_capacity(survivors.len());
    for (index, survivor) in survivors.iter().enumerate() {
        let shorter = chains.range(..survivor.position).next_back();
        let (score, last) = shorter.map(|(_, chain)| *chain).unzip();
        let score = score.unwrap_or(0) + survivors.len() + usize::from(survivor.is_unchanged);
        previous.push(last);
        let later = chains.range(survivor.position..);
        let beaten = later.take_while(|(_, (other, _))| *other <= score);
        for position in Vec::from_iter(beaten.map(|(position, _)| *position)) {
            chains.remove(&position);
        }
        chains.insert(survivor.position, (score, index));
    }
    let last = chains.values().next_back().map(|(_, index)| *index);
    let mut indices = Vec::from_iter(std::iter::successors(last, |&it| previous[it]));
    indices.reverse();
    indices
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Up(count) => write!(f, "up by {count}"),
            Self::Down(count) => write!(f, "down by {count}"),
            Self::From(block) => write!(f, "from bb.{}", block.0),
        }
    }
}
