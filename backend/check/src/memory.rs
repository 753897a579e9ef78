//! Where loads and stores go, and which of them meet.

use std::fmt;
use std::ops::Range;

use dagdbg_trace::ByteOrder;

use crate::column::{Column, Columns};
use crate::word::Word;

/// Some bytes, at an address that depends on the trial.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Access {
    pub(crate) address: Column,
    pub(crate) bytes: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Direction {
    Load,
    Store,
}

/// A store in one trial.
pub(crate) struct Written {
    pub(crate) range: Range<u64>,
    pub(crate) value: Word,
    pub(crate) order: ByteOrder,
}

impl Access {
    /// The bytes that this run touches.
    pub(crate) fn range(self, columns: &Columns, trial: usize) -> Range<u64> {
        let (start, _) = columns.low_bits(self.address, trial);
        start..start.saturating_add(self.bytes.into())
    }

    /// Whether the address is defined, and the bytes could belong to one object.
    pub(crate) fn is_valid(self, columns: &Columns, trial: usize) -> bool {
        let (_, is_defined) = columns.low_bits(self.address, trial);
        let highest = u64::MAX >> 64u32.saturating_sub(columns.width(self.address));
        is_defined && self.range(columns, trial).end < highest
    }

    pub(crate) fn meets(self, other: Self, columns: &Columns, trial: usize) -> bool {
        let (own, other) = (self.range(columns, trial), other.range(columns, trial));
        own.start < other.end && other.start < own.end
    }

    pub(crate) fn always_meets(self, other: Self, columns: &Columns) -> bool {
        let are_valid = |it: &usize| self.is_valid(columns, *it) && other.is_valid(columns, *it);
        let mut trials = columns.trials().filter(are_valid);
        trials.all(|trial| self.meets(other, columns, trial))
    }
}

impl fmt::Display for Direction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Load => "load",
            Self::Store => "store",
        })
    }
}

impl Written {
    pub(crate) fn byte(&self, address: u64) -> Option<Word> {
        let is_inside = self.range.contains(&address);
        let position = is_inside.then(|| significance(address, &self.range, self.order))?;
        Some(self.value.slice(8 * position as u32, 8))
    }
}

/// How many bytes of the value in `range` are less significant than the one at `address`.
fn significance(address: u64, range: &Range<u64>, order: ByteOrder) -> u64 {
    match order {
        ByteOrder::Little => address - range.start,
        ByteOrder::Big => range.end - 1 - address,
    }
}

/// The word of some bytes or lanes, which come by rising address. There must be one.
pub(crate) fn word_of(bytes: impl Iterator<Item = Word>, order: ByteOrder) -> Word {
    let word = bytes.reduce(|earlier, later| match order {
        ByteOrder::Little => earlier.joined(&later),
        ByteOrder::Big => later.joined(&earlier),
    });
    word.unwrap_or_else(|| Word::poison(8, 0))
}

/// Whether a compiler has to get a trial right.
///
/// It may know that two addresses differ, from their objects or from what the IR promises, and
/// reorder their accesses. The DAG does not say so. So a trial counts only if the accesses that
/// meet in it meet in every trial, or are both to one of the `scratch` objects, which the
/// compiler made for itself.
pub(crate) fn is_lawful(
    accesses: &[(Access, Direction)],
    scratch: &[Access],
    columns: &Columns,
    trial: usize,
) -> bool {
    let is_scratch = |access: Access| scratch.iter().any(|it| access.always_meets(*it, columns));
    let start = |access: &Access| access.range(columns, trial).start;
    let mut accesses = accesses.to_vec();
    accesses.sort_unstable_by_key(|it| (start(&it.0), *it));
    accesses.dedup();
    let mut rest = &accesses[..];
    while let [(access, direction), later @ ..] = rest {
        let mut met = later
            .iter()
            .take_while(|it| access.meets(it.0, columns, trial));
        let is_harmless = |&(other, way): &(Access, Direction)| {
            way.max(*direction) == Direction::Load
                || access.always_meets(other, columns)
                || (is_scratch(*access) && is_scratch(other))
        };
        let is_wild = *direction == Direction::Store && !access.is_valid(columns, trial);
        if is_wild || !met.all(is_harmless) {
            return false;
        }
        rest = later;
    }
    true
}
