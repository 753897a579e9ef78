//! Spills and reloads, and the value that each is about.

use std::ops::Range;

use dagdbg_trace::{InstructionId, Item, Name, Register, Spot, StageName, Timeline};

use super::analysis::Analysis;
use super::flow::{Access, Flow, Holder, Kind, Source};
use super::lineage::lineage;

/// A value is followed back through so many copies, spills and reloads.
const MAX_HOPS: usize = 16;

/// The objects that the allocator has added to the frame.
pub(crate) struct SpillSlots {
    /// The first stage that has one.
    pub(crate) stage: usize,
    pub(crate) indices: Range<i32>,
}

/// An instruction that stores to a spill slot or loads from one, as the allocator left it.
pub(crate) struct Spill<'a> {
    pub(crate) stage: usize,
    pub(crate) flow: &'a Flow,
    pub(crate) access: &'a Access,
    /// The virtual register that the allocator's own account says it has spilled.
    pub(crate) register: Option<u32>,
    /// The slot's name where the user is looking, if a later pass has changed it.
    pub(crate) renamed: Option<&'a Name>,
}

/// A value as it was before the allocator.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Value {
    pub(crate) register: u32,
    pub(crate) definition: Option<Spot>,
}

impl SpillSlots {
    /// They are those that appear after the operands are tied, and before the frame is laid out.
    pub(crate) fn of(timeline: &Timeline) -> Option<Self> {
        let stages = &timeline.trace().stages;
        let named = |name: StageName| stages.iter().position(|it| it.name == name);
        let count = |stage: usize| {
            let last = timeline.snapshot(stage).code()?.stack_objects().next_back();
            Some(last.map_or(0, |it| it.index.saturating_add(1).max(0)))
        };
        let first = || (0..stages.len()).find(|&it| count(it).is_some());
        let start = named(StageName::TWO_ADDRESS).or_else(first)?;
        let (own, mut later) = (
            count(start)?,
            start..named(StageName::PROLOG_EPILOG).unwrap_or(stages.len()),
        );
        Some(Self {
            indices: own..later.clone().filter_map(count).max()?,
            stage: later.find(|&it| count(it) > Some(own))?,
        })
    }

    /// The first instruction that stores to one.
    pub(crate) fn first_store(&self, analysis: &Analysis) -> Option<Spot> {
        let flow = analysis.flow(self.stage)?;
        let code = analysis.timeline.snapshot(self.stage).code()?;
        let is_store = |id: &InstructionId| {
            let access = flow.slot_access(*id);
            access.is_some_and(|(it, index)| it.kind != Kind::Read && self.indices.contains(&index))
        };
        let id = code.instructions().map(|(_, it)| it.id).find(is_store)?;
        Some(Spot {
            stage: self.stage,
            item: Item::Instruction(id),
        })
    }
}

impl<'a> Spill<'a> {
    /// A later pass may number the slots anew or merge them, so this looks at the earliest form of
    /// the instruction that touches one.
    pub(crate) fn at(analysis: &'a Analysis, spot: Spot) -> Option<Self> {
        let (timeline, slots) = (&*analysis.timeline, SpillSlots::of(&analysis.timeline)?);
        let touches_slot = |&(stage, id): &(usize, InstructionId)| {
            let snapshot = timeline.snapshot(stage);
            let memory = snapshot
                .instruction(id)
                .into_iter()
                .flat_map(|it| it.memory_operands());
            let mut indices =
                memory.filter_map(|it| snapshot.code()?.frame_index(&it.address?.object));
            indices.any(|it| slots.indices.contains(&it))
        };
        let mut forms = lineage(timeline, spot).filter(touches_slot);
        let latest = forms.next()?;
        let (stage, id) = forms.last().unwrap_or(latest);
        let flow = analysis.flow(stage)?;
        let (access, index) = flow.slot_access(id)?;
        let register = analysis.allocation().spilled_to(index);
        let renamed = analysis.flow(latest.0).and_then(|flow| {
            let (access, _) = flow
                .slot_access(latest.1)
                .filter(|(_, now)| *now != index)?;
            Some(&flow.place(access.place).name)
        });
        Some(Self {
            renamed,
            stage,
            flow,
            access,
            register,
        })
    }

    pub(crate) fn is_reload(&self) -> bool {
        self.access.kind == Kind::Read
    }

    pub(crate) fn value(&self, analysis: &Analysis) -> Option<Value> {
        let Some(spilled) = self.register else {
            return self.traced_value(analysis);
        };
        let (timeline, allocation) = (&*analysis.timeline, analysis.allocation());
        let first = *allocation.decisions(timeline, spilled).first()?;
        let is_there = |spot: &Spot| timeline.snapshot(spot.stage).contains(spot.item);
        let stages = [first.moment.stage.saturating_sub(1), first.moment.stage];
        let spots = first
            .step
            .subject
            .into_iter()
            .flat_map(|item| stages.map(|stage| Spot { stage, item }));
        Some(Value {
            register: first.decision.register,
            definition: spots.into_iter().find(is_there),
        })
    }

    /// Without the allocator's account, follows the value back to an instruction that was there
    /// before it.
    fn traced_value(&self, analysis: &Analysis) -> Option<Value> {
        let (flow, before) = (self.flow, self.stage.checked_sub(1)?);
        let mut access = self.access;
        for _ in 0..MAX_HOPS {
            let read = match access.kind {
                Kind::Read => access,
                _ => carried_by(flow, flow.instruction(access).id)?,
            };
            let Source::Access(write) = *flow.sources(read).first()? else {
                return None;
            };
            let item = Item::Instruction(flow.instruction(write).id);
            let old = analysis
                .timeline
                .snapshot(before)
                .instruction(flow.instruction(write).id);
            let result = old.and_then(|it| it.registers().find(|(_, it)| it.is_definition));
            if let Some(Register::Virtual(register)) = result.map(|(_, it)| &it.register) {
                let definition = Some(Spot {
                    stage: before,
                    item,
                });
                return Some(Value {
                    register: *register,
                    definition,
                });
            }
            access = write;
        }
        None
    }
}

/// The read that gives a copy, a spill or a reload its value.
fn carried_by(flow: &Flow, id: InstructionId) -> Option<&Access> {
    let mut reads = flow
        .accesses_by(id)
        .iter()
        .filter(|it| it.kind == Kind::Read);
    reads.rfind(|it| {
        let place = flow.place(it.place);
        place.bank.is_some() || matches!(place.holder, Holder::Slot(_))
    })
}
