//! Which physical register is taken when, and by whom.

use std::ops::Range;

use super::interval::Slot;
use super::liveness::Liveness;
use crate::description::{PhysReg, Registers, Subtarget};
use crate::machine::VirtReg;

pub(super) struct Occupancy<'a> {
    registers: &'a Registers,
    words_per_register: usize,
    /// A row for each whole register, with a bit for each slot.
    taken: Vec<u64>,
    /// By whole register.
    owners: Vec<Owners>,
}

/// Who has one register. The lists are empty until it is first given out.
#[derive(Clone, Default)]
struct Owners {
    /// For the words that one interval fills, which spares a long one from marking each slot.
    by_word: Vec<VirtReg>,
    /// For the other words.
    by_slot: Vec<VirtReg>,
}

/// The owner of what the code itself, or a call, takes.
const NOBODY: VirtReg = VirtReg(u32::MAX);

impl<'a> Occupancy<'a> {
    pub(super) fn new(target: &'a Subtarget<'a>, liveness: &Liveness) -> Self {
        let (registers, slot_count) = (&target.registers, liveness.slot_count as usize);
        let mut calls = vec![0; slot_count.div_ceil(64)];
        for call in &liveness.calls {
            calls[*call as usize / 64] |= 1 << (call % 64);
        }
        let mut occupancy = Self {
            registers,
            words_per_register: calls.len(),
            taken: calls.repeat(registers.count()),
            owners: vec![Owners::default(); registers.count()],
        };
        for saved in &target.preserved {
            let row = occupancy.row(*saved);
            occupancy.taken[row].fill(0);
        }
        for (register, range) in &liveness.fixed {
            let row = occupancy.row(*register).start;
            words(range).for_each(|(word, mask)| occupancy.taken[row + word] |= mask);
        }
        occupancy
    }

    fn row(&self, register: PhysReg) -> Range<usize> {
        let start = self.registers[register].whole.index() * self.words_per_register;
        start..start + self.words_per_register
    }

    pub(super) fn is_free(&self, register: PhysReg, ranges: &[Range<Slot>]) -> bool {
        let row = &self.taken[self.row(register)];
        ranges.iter().all(|range| Bits::of(range).are_clear_in(row))
    }

    /// For asking about many registers.
    pub(super) fn free_during(&self, range: &Range<Slot>) -> impl Fn(PhysReg) -> bool + use<'_> {
        let bits = Bits::of(range);
        move |register| bits.are_clear_in(&self.taken[self.row(register)])
    }

    /// The first moment of `range` at which the register is taken, and the interval that has it, if
    /// it is one.
    pub(super) fn first_conflict(
        &self,
        register: PhysReg,
        range: &Range<Slot>,
    ) -> Option<(Slot, Option<VirtReg>)> {
        let row = &self.taken[self.row(register)];
        let (word, mask) = words(range).find(|(word, mask)| row[*word] & mask != 0)?;
        let moment = word * 64 + (row[word] & mask).trailing_zeros() as usize;
        let owners = &self.owners[self.registers[register].whole.index()];
        let marks = [owners.by_word.get(word), owners.by_slot.get(moment)];
        let owner = marks.into_iter().flatten().find(|owner| **owner != NOBODY);
        Some((moment as Slot, owner.copied()))
    }

    pub(super) fn take(&mut self, register: PhysReg, ranges: &[Range<Slot>], owner: VirtReg) {
        let row = self.row(register).start;
        let owners = &mut self.owners[self.registers[register].whole.index()];
        owners.by_word.resize(self.words_per_register, NOBODY);
        owners.by_slot.resize(self.words_per_register * 64, NOBODY);
        for (word, mask) in ranges.iter().flat_map(words) {
            self.taken[row + word] |= mask;
            if mask == u64::MAX {
                owners.by_word[word] = owner;
            } else if mask != 0 {
                owners.by_word[word] = NOBODY;
                let first = word * 64 + mask.trailing_zeros() as usize;
                owners.by_slot[first..][..mask.count_ones() as usize].fill(owner);
            }
        }
    }

    /// The owners stay as they are, since none is read while its slot is free.
    pub(super) fn release(&mut self, register: PhysReg, ranges: &[Range<Slot>]) {
        let row = self.row(register).start;
        for range in ranges {
            words(range).for_each(|(word, mask)| self.taken[row + word] &= !mask);
        }
    }
}

/// The bits of a row that some slots have.
struct Bits {
    words: Range<usize>,
    /// The masks for the first word and the last, which may be the same.
    head: u64,
    tail: u64,
}

impl Bits {
    fn of(range: &Range<Slot>) -> Self {
        let (start, end) = (range.start as usize, range.end.max(range.start) as usize);
        Self {
            words: start / 64..end.div_ceil(64),
            head: u64::MAX << (start % 64),
            tail: u64::MAX >> (end.wrapping_neg() % 64),
        }
    }

    fn are_clear_in(&self, row: &[u64]) -> bool {
        match &row[self.words.clone()] {
            [] => true,
            [only] => only & self.head & self.tail == 0,
            [first, whole @ .., last] => {
                first & self.head == 0 && last & self.tail == 0 && whole.iter().all(|it| *it == 0)
            }
        }
    }
}

/// The words of a row that `range` touches, each with the bits that it covers.
fn words(range: &Range<Slot>) -> impl Iterator<Item = (usize, u64)> + use<> {
    let Bits { words, head, tail } = Bits::of(range);
    words.clone().map(move |word| {
        let head = if word == words.start { head } else { u64::MAX };
        let tail = if word + 1 == words.end {
            tail
        } else {
            u64::MAX
        };
        (word, head & tail)
    })
}
