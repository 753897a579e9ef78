//! The shape of the control flow: who precedes whom, and how deep in loops each block lies.

use dagdbg_trace::BlockNumber;
use smallvec::SmallVec;

use crate::machine::{ENTRY_BLOCK, MachineFunction};

/// How many times a loop is taken to run.
const ROUNDS: f32 = 4.0;
/// Deeper loops than this count for no more, which keeps the weights finite.
const DEEPEST: i32 = 6;

/// Its lists are by block number.
pub(super) struct Flow {
    predecessors: Vec<SmallVec<[BlockNumber; 2]>>,
    depths: Vec<i32>,
    /// The reachable blocks, each after its predecessors but for those that close a loop.
    pub(super) order: Vec<BlockNumber>,
}

/// A depth-first search from the entry.
struct Search {
    preorder: Vec<BlockNumber>,
    postorder: Vec<BlockNumber>,
    /// By block: the positions in `preorder` of itself and of all that were found through it.
    descendants: Vec<std::ops::Range<usize>>,
}

pub(super) fn index(block: BlockNumber) -> usize {
    block.0 as usize
}

impl Flow {
    pub(super) fn of(function: &MachineFunction<'_>) -> Self {
        let search = Search::of(function);
        let mut flow = Self {
            predecessors: function.predecessors(),
            depths: vec![0; function.block_count()],
            order: search.postorder.iter().rev().copied().collect(),
        };
        flow.find_loops(&search);
        flow
    }

    pub(super) fn predecessors(&self, block: BlockNumber) -> &[BlockNumber] {
        &self.predecessors[index(block)]
    }

    /// A guess of how often the block runs.
    pub(super) fn frequency(&self, block: BlockNumber) -> f32 {
        ROUNDS.powi(self.depths[index(block)].min(DEEPEST))
    }

    /// A loop is a header, and those of its descendants that lead back to it. Inner loops are found
    /// first, and then stand for their members, so that each edge is followed about once.
    fn find_loops(&mut self, search: &Search) {
        let mut enclosing = vec![None; self.depths.len()];
        let mut outermost: Vec<_> = (0..self.depths.len() as u32).map(BlockNumber).collect();
        let mut pending = Vec::new();
        for &header in search.preorder.iter().rev() {
            let inside = |block| {
                let predecessors = self.predecessors[index(block)].iter().copied();
                predecessors.filter(move |predecessor| search.descends(*predecessor, header))
            };
            pending.extend(inside(header));
            self.depths[index(header)] = i32::from(!pending.is_empty());
            while let Some(block) = pending.pop() {
                let member = representative(&mut outermost, block);
                if member != header {
                    outermost[index(member)] = header;
                    enclosing[index(member)] = Some(header);
                    pending.extend(inside(member));
                }
            }
        }
        for &block in &search.preorder {
            if let Some(header) = enclosing[index(block)] {
                self.depths[index(block)] += self.depths[index(header)];
            }
        }
    }
}

/// Follows `parents` to its end, and halves the path on the way.
fn representative(parents: &mut [BlockNumber], mut block: BlockNumber) -> BlockNumber {
    while parents[index(block)] != block {
        parents[index(block)] = parents[index(parents[index(block)])];
        block = parents[index(block)];
    }
    block
}

impl Search {
    fn of(function: &MachineFunction<'_>) -> Self {
        const UNSEEN: usize = usize::MAX;
        let mut descendants = vec![UNSEEN..UNSEEN; function.block_count()];
        let (mut preorder, mut postorder) = (vec![ENTRY_BLOCK], Vec::new());
        descendants[index(ENTRY_BLOCK)].start = 0;
        let mut path = vec![(ENTRY_BLOCK, function[ENTRY_BLOCK].successors.iter())];
        while let Some((block, successors)) = path.last_mut() {
            if let Some(&next) = successors.find(|next| descendants[index(**next)].start == UNSEEN)
            {
                descendants[index(next)].start = preorder.len();
                preorder.push(next);
                path.push((next, function[next].successors.iter()));
            } else {
                descendants[index(*block)].end = preorder.len();
                postorder.push(*block);
                path.pop();
            }
        }
        Self {
            preorder,
            postorder,
            descendants,
        }
    }

    fn descends(&self, block: BlockNumber, ancestor: BlockNumber) -> bool {
        self.descendants[index(ancestor)].contains(&self.descendants[index(block)].start)
    }
}
