//! Where a virtual register is live.

use std::ops::Range;

use dagdbg_trace::InstructionId;

/// A moment in the function. Each instruction has four: before it, where reloads go; its reads; its
/// writes; and after it, where spills go.
pub(super) type Slot = u32;

pub(super) const SLOTS_PER_INSTRUCTION: Slot = 4;

/// From an instruction's first slot to the one where its inputs are dead and its results live.
pub(super) const WRITE: Slot = 2;

#[derive(Default)]
pub(super) struct Interval {
    /// In order, and not touching.
    pub(super) ranges: Vec<Range<Slot>>,
    /// The instructions that read or write the register.
    pub(super) users: Vec<InstructionId>,
    /// It carries a spilled value to or from one instruction, so spilling it would gain nothing.
    pub(super) is_temporary: bool,
}

impl Interval {
    /// Puts ranges that were pushed in any order right.
    pub(super) fn normalize(&mut self) {
        self.ranges.sort_by_key(|range| range.start);
        self.ranges.dedup_by(|next, last| {
            let touches = next.start <= last.end;
            if touches {
                last.end = last.end.max(next.end);
            }
            touches
        });
    }

    pub(super) fn absorb(&mut self, other: Self) {
        self.ranges.extend(other.ranges);
        self.users.extend(other.users);
        self.normalize();
    }

    pub(super) fn length(&self) -> Slot {
        self.ranges
            .iter()
            .map(|range| range.end - range.start)
            .sum()
    }

    pub(super) fn contains(&self, moment: Slot) -> bool {
        let first_after = self.ranges.partition_point(|range| range.end <= moment);
        self.ranges
            .get(first_after)
            .is_some_and(|range| range.contains(&moment))
    }

    /// Whether it is live both before and after one of `moments`, which are in order.
    pub(super) fn crosses_any(&self, moments: &[Slot]) -> bool {
        self.ranges.iter().any(|range| {
            let first_after = moments.partition_point(|moment| *moment <= range.start);
            moments
                .get(first_after)
                .is_some_and(|moment| *moment < range.end)
        })
    }
}
