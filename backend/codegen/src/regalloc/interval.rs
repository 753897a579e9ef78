//! Where a virtual register is live.

use std::ops::Range;

use dagdbg_trace::InstructionId;
use smallvec::SmallVec;

/// A moment in the function. Each instruction has two: when it reads, and when it writes. A reload
/// shares the first with the instruction that it serves, and a spill the second.
pub(super) type Slot = u32;

pub(super) const SLOTS_PER_INSTRUCTION: Slot = 2;

/// From an instruction's first slot to the one where its inputs are dead and its results live.
pub(super) const WRITE: Slot = 1;

pub(super) type Ranges = SmallVec<[Range<Slot>; 2]>;

#[derive(Default)]
pub(super) struct Interval {
    /// In order, and not touching.
    pub(super) ranges: Ranges,
    /// The instructions that read or write the register, in order.
    pub(super) users: SmallVec<[InstructionId; 4]>,
    /// It carries a spilled value to or from one instruction, so spilling it would gain nothing.
    pub(super) is_temporary: bool,
}

impl Interval {
    /// Adds a range, out of order. A walk back through the layout keeps growing the same one.
    pub(super) fn add(&mut self, range: Range<Slot>) {
        match self.ranges.last_mut() {
            Some(last) if last.start == range.end => last.start = range.start,
            _ => self.ranges.push(range),
        }
    }

    /// Puts ranges that were pushed in any order right.
    pub(super) fn normalize(&mut self) {
        self.ranges.sort_unstable_by_key(|range| range.start);
        self.ranges.dedup_by(|next, last| {
            let touches = next.start <= last.end;
            if touches {
                last.end = last.end.max(next.end);
            }
            touches
        });
    }

    pub(super) fn length(&self) -> Slot {
        self.ranges
            .iter()
            .map(|range| range.end - range.start)
            .sum()
    }

    /// The first moment after `moment` at which it is dead. It must be live at `moment`.
    pub(super) fn end_after(&self, moment: Slot) -> Slot {
        self.ranges[self.ranges.partition_point(|range| range.end <= moment)].end
    }
}
