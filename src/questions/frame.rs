//! The objects of a function's frame, and what each holds.

use dagdbg_trace::{
    Instruction, Item, MachineFunction, MachineOperand, Object, Spot, StackObject, StackOffset,
    StageName,
};
use rustc_hash::FxHashMap;

use super::analysis::Analysis;
use super::flow::registers::register_file;
use super::flow::{Access, Flow, Holder, Kind, PlaceId};
use super::spill::{Spill, SpillSlots};
use crate::phrase::{Phrase, Role};

/// A slot that several values share is described by so many of its stores.
const MAX_STORES: usize = 8;

/// A frame at one moment.
pub(crate) struct Frame<'a> {
    analysis: &'a Analysis,
    code: &'a MachineFunction,
    flow: &'a Flow,
    stage: usize,
    spills: Option<SpillSlots>,
    /// From the highest address down, once they have addresses.
    pub(crate) slots: Vec<Slot>,
}

pub(crate) struct Slot {
    pub(crate) object: StackObject,
    pub(crate) name: Object,
    /// Unless no instruction touches it.
    pub(crate) place: Option<PlaceId>,
}

impl<'a> Frame<'a> {
    pub(crate) fn new(
        analysis: &'a Analysis,
        stage: usize,
        code: &'a MachineFunction,
        flow: &'a Flow,
    ) -> Self {
        let places: FxHashMap<_, _> = flow
            .places()
            .filter(|(_, it)| matches!(it.holder, Holder::Slot(_)))
            .map(|(id, it)| (&it.holder, id))
            .collect();

        let slot = |object: &StackObject| Slot {
            name: code.object_at(object.index),
            place: places.get(&Holder::Slot(object.index)).copied(),
            object: as_known(analysis, stage, object),
        };
        let mut slots = Vec::from_iter(code.stack_objects().filter(|it| it.size > 0).map(slot));
        slots.sort_by_key(|it| std::cmp::Reverse(it.object.offset.map(height)));
        Self {
            analysis,
            code,
            flow,
            stage,
            spills: SpillSlots::of(&analysis.timeline),
            slots,
        }
    }

    /// The first store to a slot, or else its first access of any kind.
    pub(crate) fn first_access(&self, slot: &Slot) -> Option<&'a Access> {
        self.stores(slot)
            .next()
            .or_else(|| self.flow.accesses_to(slot.place?).next())
    }

    fn stores(&self, slot: &Slot) -> impl Iterator<Item = &'a Access> + use<'a> {
        let flow = self.flow;
        let accesses = slot
            .place
            .into_iter()
            .flat_map(move |it| flow.accesses_to(it));
        accesses.filter(|it| it.kind != Kind::Read)
    }

    pub(crate) fn content(&self, slot: &Slot) -> Phrase {
        let index = slot.object.index;
        let variable = match slot
            .place
            .and_then(|it| self.flow.place(it).object.as_ref())
        {
            Some(Object::Local(_, name)) => name.as_str(),
            _ => "",
        };
        match variable {
            _ if self
                .spills
                .as_ref()
                .is_some_and(|it| it.indices.contains(&index)) =>
            {
                self.spilled(slot)
            }
            _ if self.came_with_prologue(index) => self.saved(slot),
            "" if index < 0 => Phrase::of(Role::Dim, "an argument"),
            "" => Phrase::of(Role::Dim, "a local"),
            name => Phrase::of(Role::Dim, "the local ").with(Role::Text, name),
        }
    }

    fn spilled(&self, slot: &Slot) -> Phrase {
        let value = |access| {
            let item = Item::Instruction(self.flow.instruction(access).id);
            let spill = Spill::at(
                self.analysis,
                Spot {
                    stage: self.stage,
                    item,
                },
            )?;
            Some(format!("%{}", spill.value(self.analysis)?.register))
        };
        let mut values = Vec::from_iter(self.stores(slot).take(MAX_STORES).filter_map(value));
        values.sort();
        values.dedup();
        let sign = if values.is_empty() {
            "a spill"
        } else {
            "spilled "
        };
        Phrase::of(Role::Warning, sign).with(Role::Register, values.join(", "))
    }

    fn came_with_prologue(&self, index: i32) -> bool {
        let before = framing(self.analysis).and_then(|it| it.checked_sub(1));
        let code = before.and_then(|it| self.analysis.timeline.snapshot(it).code());
        code.is_some_and(|code| {
            let ends = code
                .stack_objects()
                .next()
                .zip(code.stack_objects().next_back());
            ends.is_none_or(|(first, last)| {
                index < first.index.min(0) || index > last.index.max(-1)
            })
        })
    }

    /// The register that the notes for unwinding put into a slot. They count from another address,
    /// but keep the order, so they can be told apart if there is one for each such slot.
    fn unwound_from(&self, slot: &Slot) -> Option<&'a str> {
        let instructions = self.code.instructions().map(|(_, it)| &**it);
        let mut notes = Vec::from_iter(instructions.filter_map(saved_register));
        notes.sort_by_key(|(offset, _)| std::cmp::Reverse(*offset));
        let indices = self.slots.iter().map(|it| it.object.index);
        let indices = Vec::from_iter(indices.filter(|it| self.came_with_prologue(*it)));
        let position = indices.iter().position(|it| *it == slot.object.index)?;
        let noted = notes
            .get(position)
            .filter(|_| notes.len() == indices.len())?
            .1;
        // A note names any part of the register that has the same number in DWARF.
        let registers = register_file(&self.analysis.timeline.trace().target);
        let whole = Holder::Physical(registers.footprint(noted).first()?.0.clone());
        let mut places = self.flow.places().map(|(_, it)| it);
        Some(&places.find(|it| it.holder == whole)?.name)
    }

    /// Which register it is for is known if a store of one register names the slot.
    fn saved(&self, slot: &Slot) -> Phrase {
        let register = self.stores(slot).next().and_then(|store| {
            let accesses = self
                .flow
                .accesses_by(self.flow.instruction(store).id)
                .iter();
            let reads = accesses.filter(|it| it.kind == Kind::Read);
            let mut registers = reads
                .map(|it| self.flow.place(it.place))
                .filter(|it| matches!(it.holder, Holder::Physical(_)) && !it.is_stack_pointer);
            registers.next().filter(|_| registers.next().is_none())
        });
        match register
            .map(|it| it.name.as_str())
            .or_else(|| self.unwound_from(slot))
        {
            Some(name) => Phrase::of(Role::Dim, "saved ").with(Role::PhysicalRegister, name),
            None => Phrase::of(Role::Dim, "for the prologue"),
        }
    }
}

/// An object as far as it is known in a stage. LLVM prints an offset long before it has chosen one,
/// and on another stack it is not in bytes from the stack pointer.
pub(crate) fn as_known(analysis: &Analysis, stage: usize, object: &StackObject) -> StackObject {
    let is_placed = object.index < 0 || framing(analysis).is_some_and(|it| it <= stage);
    StackObject {
        offset: object
            .offset
            .filter(|_| is_placed && object.stack.is_none()),
        ..*object
    }
}

/// Reads `CFI_INSTRUCTION offset $rbx, -56`.
fn saved_register(instruction: &Instruction) -> Option<(i64, &str)> {
    match instruction.operands.as_slice() {
        [
            MachineOperand::Verbatim(text),
            MachineOperand::Immediate(offset),
        ] => Some((*offset, text.strip_prefix("offset $")?)),
        _ => None,
    }
}

fn framing(analysis: &Analysis) -> Option<usize> {
    let mut stages = analysis.timeline.trace().stages.iter();
    stages.position(|it| it.name == StageName::PROLOG_EPILOG)
}

/// The arguments lie above all that the function has for itself.
fn height(offset: StackOffset) -> (bool, i64) {
    match offset {
        StackOffset::Arguments(bytes) => (true, bytes),
        StackOffset::Frame(bytes) | StackOffset::Call(bytes) => (false, bytes),
    }
}
