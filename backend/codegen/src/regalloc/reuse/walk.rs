//! Walks backwards through the code.

use std::ops::Range;

use dagdbg_trace::{BlockNumber, InstructionId};

use crate::regalloc::allocator::Allocator;
use crate::regalloc::interval::Slot;
use crate::regalloc::loops::index;
use crate::regalloc::spill::Access;

/// Gives the stretches of blocks that are still to look at. One serves many walks in turn.
pub(super) struct Walk {
    pending: Vec<(BlockNumber, Range<Slot>)>,
    /// By block: the last walk that entered it, so that a new one need not clear this.
    entered: Vec<u32>,
    number: u32,
}

impl Walk {
    pub(super) fn new(block_count: usize) -> Self {
        Self {
            pending: Vec::new(),
            entered: vec![0; block_count],
            number: 0,
        }
    }

    pub(super) fn restart(&mut self) {
        self.pending.clear();
        self.number += 1;
    }

    pub(super) fn go_back_from(&mut self, allocator: &Allocator<'_, '_>, id: InstructionId) {
        let (liveness, block) = (&allocator.liveness, allocator.function.block_of(id));
        self.pending
            .push((block, liveness.span(block).start..liveness.slot(id)));
    }

    /// Adds the whole of each block, once in a walk.
    pub(super) fn enter(&mut self, allocator: &Allocator<'_, '_>, blocks: &[BlockNumber]) {
        for &block in blocks {
            if std::mem::replace(&mut self.entered[index(block)], self.number) != self.number {
                self.pending.push((block, allocator.liveness.span(block)));
            }
        }
    }

    pub(super) fn is_done(&self) -> bool {
        self.pending.is_empty()
    }
}

impl Iterator for Walk {
    type Item = (BlockNumber, Range<Slot>);

    fn next(&mut self) -> Option<Self::Item> {
        self.pending.pop()
    }
}

/// The position of the last of the `accesses` in `stretch`.
pub(super) fn last_within(
    allocator: &Allocator<'_, '_>,
    accesses: &[Access],
    stretch: &Range<Slot>,
) -> Option<usize> {
    let slot = |access: &Access| allocator.liveness.slot(access.user);
    let last = accesses
        .partition_point(|access| slot(access) < stretch.end)
        .checked_sub(1)?;
    (slot(&accesses[last]) >= stretch.start).then_some(last)
}
