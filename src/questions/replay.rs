//! Questions about one run of a function's code: when an instruction ran, and what the registers
//! and the memory held then.

use std::ops::Range;

use dagdbg_check::{Execution, Place, Turn, Write};
use dagdbg_trace::{Direction, Item};
use rustc_hash::{FxHashMap, FxHashSet};

/// How many places are listed. Those that were written longest ago give way.
pub(crate) const MAX_PLACES: usize = 256;

/// An execution, indexed by instruction.
pub(crate) struct Replay {
    pub(crate) execution: Execution,
    times: FxHashMap<Item, Vec<Time>>,
    /// The width of the widest value that is written.
    pub(crate) bits: u32,
    /// The [`state`](Self::state) after the last turn.
    pub(crate) end: Vec<Write>,
}

/// A position in [`Execution::turns`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Time(pub(crate) usize);

impl Replay {
    pub(crate) fn new(execution: Execution) -> Self {
        let mut times = FxHashMap::<_, Vec<_>>::default();
        for (position, turn) in execution.turns.iter().enumerate() {
            times.entry(turn.item).or_default().push(Time(position));
        }
        let writes = execution.turns.iter().flat_map(|turn| &turn.writes);
        let bits = writes.map(|write| write.value.width()).max().unwrap_or(0);
        let end = state(&execution, Time(execution.turns.len()))
            .cloned()
            .collect();
        Self {
            execution,
            times,
            bits,
            end,
        }
    }

    pub(crate) fn turn(&self, time: Time) -> Option<&Turn> {
        self.execution.turns.get(time.0)
    }

    /// When an instruction ran, in order.
    pub(crate) fn times(&self, item: Item) -> &[Time] {
        self.times.get(&item).map_or(&[], Vec::as_slice)
    }

    /// Which of its instruction's turns a time is, from 0.
    pub(crate) fn round(&self, time: Time) -> usize {
        let times = self
            .turn(time)
            .map_or(&[][..], |turn| self.times(turn.item));
        times.partition_point(|other| *other < time)
    }

    /// The nearest time at which an instruction ran: that way from `now`, or else the other way.
    pub(crate) fn nearest(&self, item: Item, now: Time, direction: Direction) -> Option<Time> {
        let times = self.times(item);
        let position = match direction {
            Direction::Forwards => times.partition_point(|time| *time < now),
            Direction::Backwards => times.partition_point(|time| *time <= now).saturating_sub(1),
        };
        times.get(position).or(times.last()).copied()
    }

    /// Whether the function ends with this turn.
    pub(crate) fn ends_at(&self, time: Time) -> bool {
        time.0 + 1 == self.execution.turns.len() && !self.execution.is_cut_short
    }

    /// The last write to each place up to the end of a turn, the latest first. A store that a
    /// later one has changed in part is left out, since its value is no longer there.
    pub(crate) fn state(&self, time: Time) -> Vec<Write> {
        state(&self.execution, time).cloned().collect()
    }
}

fn state(execution: &Execution, time: Time) -> impl Iterator<Item = &Write> {
    let turns = execution.turns.iter().take(time.0 + 1).rev();
    let writes = turns.flat_map(|turn| turn.writes.iter().rev());
    let (mut registers, mut bytes) = (FxHashSet::default(), FxHashSet::default());
    let is_current = move |write: &&Write| match &write.place {
        Place::Register(name) => registers.insert(name.clone()),
        Place::Memory(address, _) => {
            let span = span(*address, write);
            let is_whole = !span.clone().any(|byte| bytes.contains(&byte));
            bytes.extend(span);
            is_whole
        }
    };
    let current = writes.chain(&execution.start).filter(is_current);
    current.take(MAX_PLACES)
}

fn span(address: u64, write: &Write) -> Range<u64> {
    address..address.saturating_add(write.value.width().div_ceil(8).into())
}
