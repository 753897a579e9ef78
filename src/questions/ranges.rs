//! The live ranges to draw beside machine code: those of one instruction's value, and of the values
//! that compete with it for registers.

use std::cmp::Reverse;
use std::ops::Range;

use dagdbg_trace::{InstructionId, Name};

use super::flow::{Access, Flow, Holder, Kind, PlaceId, Time};

pub(crate) struct Ranges<'f> {
    flow: &'f Flow,
    /// The register that the instruction is about, and the slot that it touches.
    pub(crate) own: Vec<PlaceId>,
    pub(crate) bank: Option<&'f Name>,
    /// The places of that bank that are live somewhere in the window.
    members: Vec<PlaceId>,
    /// Those that are live together with the register, the closest competitors first.
    pub(crate) competitors: Vec<PlaceId>,
}

/// What happens to a value at one row.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cell {
    Dead,
    Live,
    Read,
    Written,
    ReadAndWritten,
}

impl<'f> Ranges<'f> {
    pub(crate) fn new(flow: &'f Flow, cursor: Option<InstructionId>, window: &Range<Time>) -> Self {
        let register = cursor.and_then(|it| subject(flow, it));
        let slot = cursor
            .and_then(|it| flow.slot_access(it))
            .map(|(it, _)| it.place);
        let usual = || flow.places().find_map(|(_, it)| it.bank.as_ref());
        let bank = register
            .and_then(|it| flow.place(it).bank.as_ref())
            .or_else(usual);
        let members = flow.places().filter(|(id, it)| {
            it.bank.is_some() && it.bank.as_ref() == bank && flow.is_live(*id, window)
        });
        let members = Vec::from_iter(members.map(|(id, _)| id));

        let here = cursor
            .and_then(|it| flow.times_of(it))
            .unwrap_or(window.clone());
        let own_ranges = register.map_or(&[][..], |it| flow.ranges(it)).iter();
        let own_ranges = own_ranges.map(|it| it.start.max(window.start)..it.end.min(window.end));
        let own_ranges =
            Vec::from_iter(own_ranges.filter(|it| !it.is_empty()).chain([here.clone()]));
        let competes = |id: &PlaceId| {
            Some(*id) != register && own_ranges.iter().any(|it| flow.is_live(*id, it))
        };
        let mut competitors = Vec::from_iter(members.iter().copied().filter(competes));
        competitors.sort_by_key(|&it| Reverse(flow.is_live(it, &here)));
        Self {
            flow,
            own: register.into_iter().chain(slot).collect(),
            bank,
            members,
            competitors,
        }
    }

    /// `times` are those of a row, which has this instruction unless it is a label.
    pub(crate) fn cell(
        &self,
        place: PlaceId,
        times: &Range<Time>,
        instruction: Option<InstructionId>,
    ) -> Cell {
        let accesses = instruction.map_or(&[][..], |it| self.flow.accesses_by(it));
        let has = |kinds: &[Kind]| {
            accesses
                .iter()
                .any(|it| it.place == place && kinds.contains(&it.kind))
        };
        match (has(&[Kind::Read]), has(&[Kind::Write, Kind::Update])) {
            (true, true) => Cell::ReadAndWritten,
            (true, false) => Cell::Read,
            (false, true) => Cell::Written,
            (false, false) if self.flow.is_live(place, times) => Cell::Live,
            (false, false) => Cell::Dead,
        }
    }

    /// How many values of the bank are live at once at a row: before its instruction, or after.
    pub(crate) fn pressure(&self, times: &Range<Time>) -> usize {
        let count = |time: Time| {
            let members = self.members.iter();
            members
                .filter(|&&it| self.flow.is_live(it, &(time..time + 1)))
                .count()
        };
        count(times.start).max(count(times.end - 1))
    }
}

/// The register that an instruction is about: its result, or else the last that it reads. One that
/// an allocator gives out counts for more than the flags or the stack pointer.
fn subject(flow: &Flow, id: InstructionId) -> Option<PlaceId> {
    let is_register = |it: &&Access| {
        it.kind != Kind::Clobber && !matches!(flow.place(it.place).holder, Holder::Slot(_))
    };
    let registers = flow.accesses_by(id).iter().filter(is_register);
    let rank = |it: &&Access| {
        let is_result = it.kind != Kind::Read;
        (
            flow.place(it.place).bank.is_some(),
            is_result,
            is_result.then_some(Reverse(it.operand)),
        )
    };
    // A call has no value of its own, so its lanes are those that are live across it.
    let is_call = flow
        .accesses_by(id)
        .iter()
        .any(|it| it.kind == Kind::Clobber);
    let best = registers.max_by_key(rank).map(|it| it.place);
    best.filter(|it| !is_call || flow.place(*it).bank.is_some())
}
