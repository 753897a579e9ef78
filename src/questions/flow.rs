//! Where the values of machine code are written and read: in virtual registers, in physical ones
//! with all their aliases, and in the objects of the frame.

mod gathering;
pub(crate) mod registers;
mod walks;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use dagdbg_trace::{BlockNumber, Instruction, InstructionId, Name, Object};
use rustc_hash::FxHashMap;

pub(crate) use walks::Source;

/// A moment in the function. Each position has a few, in the order of [`Tick`].
pub(crate) type Time = u32;

/// What happens at each moment of one position.
#[derive(Clone, Copy)]
enum Tick {
    Read,
    Clobber,
    Write,
    /// After a block's last instruction, the PHIs of its successors take their inputs.
    Leave,
}

const TICKS: Time = 4;

pub(crate) struct Flow {
    /// In the order in which they run. Each block begins with a `None`, for its label.
    positions: Vec<Option<Arc<Instruction>>>,
    positions_of: FxHashMap<InstructionId, u32>,
    blocks: Vec<Block>,
    places: Vec<Place>,
    /// Each position's accesses, in the order of its operands.
    accesses: Vec<Access>,
    /// The positions of the calls.
    calls: Vec<u32>,
    ranges: OnceLock<Vec<Vec<Range<Time>>>>,
}

struct Block {
    number: BlockNumber,
    times: Range<Time>,
    predecessors: Vec<usize>,
    successors: Vec<usize>,
}

/// A position in [`Flow::places`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct PlaceId(u32);

/// Something that holds a value.
pub(crate) struct Place {
    pub(crate) holder: Holder,
    /// The widest name that the code has for it.
    pub(crate) name: Name,
    /// Places of the same bank compete for registers.
    pub(crate) bank: Option<Name>,
    pub(crate) is_stack_pointer: bool,
    /// For an object of the frame, how an operand names it.
    pub(crate) object: Option<Object>,
    /// Positions in [`Flow::accesses`], by time.
    accesses: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Holder {
    Virtual(u32),
    /// A whole register.
    Physical(Name),
    /// By its frame index.
    Slot(i32),
}

#[derive(Clone, Copy)]
pub(crate) struct Access {
    pub(crate) place: PlaceId,
    pub(crate) kind: Kind,
    /// The operand that names the place, unless only a mask or a memory operand does.
    pub(crate) operand: Option<u32>,
    /// The parts of the place that it touches. Those of a slot are its bytes.
    lanes: u64,
    position: u32,
    time: Time,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Read,
    Write,
    /// A write that may leave some of the old value.
    Update,
    /// A call leaves something unspecified there.
    Clobber,
}

impl Tick {
    fn at(self, position: u32) -> Time {
        position * TICKS + self as Time
    }
}

impl Flow {
    pub(crate) fn place(&self, id: PlaceId) -> &Place {
        &self.places[id.0 as usize]
    }

    pub(crate) fn places(&self) -> impl Iterator<Item = (PlaceId, &Place)> {
        (0..).map(PlaceId).zip(&self.places)
    }

    pub(crate) fn accesses_by(&self, id: InstructionId) -> &[Access] {
        let Some(&position) = self.positions_of.get(&id) else {
            return &[];
        };
        let start = self.accesses.partition_point(|it| it.position < position);
        let count = self.accesses[start..].partition_point(|it| it.position == position);
        &self.accesses[start..start + count]
    }

    /// In the order of the code.
    pub(crate) fn accesses_to(&self, place: PlaceId) -> impl Iterator<Item = &Access> {
        let positions = self.place(place).accesses.iter();
        positions.map(|&it| &self.accesses[it as usize])
    }

    /// An instruction's access to the frame, with the frame index.
    pub(crate) fn slot_access(&self, id: InstructionId) -> Option<(&Access, i32)> {
        let mut accesses = self.accesses_by(id).iter();
        accesses.find_map(|access| match self.place(access.place).holder {
            Holder::Slot(index) => Some((access, index)),
            _ => None,
        })
    }

    pub(crate) fn instruction(&self, access: &Access) -> &Instruction {
        let instruction = self.positions[access.position as usize].as_deref();
        instruction.expect("a label accesses nothing")
    }

    pub(crate) fn block(&self, access: &Access) -> BlockNumber {
        self.blocks[self.block_at(Tick::Read.at(access.position))].number
    }

    fn block_at(&self, time: Time) -> usize {
        self.blocks.partition_point(|it| it.times.end <= time)
    }

    /// From when an instruction reads until it has written.
    pub(crate) fn times_of(&self, id: InstructionId) -> Option<Range<Time>> {
        let position = *self.positions_of.get(&id)?;
        Some(Tick::Read.at(position)..Tick::Leave.at(position))
    }

    /// The moments of a block's label.
    pub(crate) fn start_of(&self, block: BlockNumber) -> Option<Range<Time>> {
        let start = self
            .blocks
            .iter()
            .find(|it| it.number == block)?
            .times
            .start;
        Some(start..start + 1)
    }

    /// When a place holds a value that may still be read, in order.
    pub(crate) fn ranges(&self, place: PlaceId) -> &[Range<Time>] {
        let all = || Vec::from_iter(self.places().map(|(id, _)| self.find_ranges(id)));
        &self.ranges.get_or_init(all)[place.0 as usize]
    }

    /// Whether a place is live at any of these moments.
    pub(crate) fn is_live(&self, place: PlaceId, times: &Range<Time>) -> bool {
        let ranges = self.ranges(place);
        let next = ranges.get(ranges.partition_point(|it| it.end <= times.start));
        next.is_some_and(|it| it.start < times.end)
    }

    /// Whether the value that a place has before an instruction is still needed after it.
    pub(crate) fn is_live_across(&self, place: PlaceId, id: InstructionId) -> bool {
        let time = self.positions_of.get(&id).map(|&it| Tick::Clobber.at(it));
        time.is_some_and(|time| self.is_live(place, &(time..time + 1)))
    }

    /// The calls that a place is live across.
    pub(crate) fn calls_within(&self, place: PlaceId) -> impl Iterator<Item = &Instruction> {
        let calls = self.calls.iter();
        let calls = calls.filter_map(|&it| self.positions[it as usize].as_deref());
        calls.filter(move |call| self.is_live_across(place, call.id))
    }
}
