//! What the register allocator did: which virtual register each physical one holds, what it decided
//! about each, and which slots it made for spills.

use std::iter::successors;

use dagdbg_trace::{
    Change, Decision, Fate, Instruction, InstructionId, Item, Moment, Register, RegisterOperand,
    Spot, Step, Timeline,
};
use rustc_hash::FxHashMap;

use super::lineage::lineage;

/// Ends the ancestors of a register, which a damaged trace may close into a circle.
const MAX_GENERATIONS: usize = 64;

#[derive(Default)]
pub(crate) struct Allocation {
    holdings: FxHashMap<InstructionId, Vec<Holding>>,
    /// The steps that decided about each virtual register, in order.
    decisions: FxHashMap<u32, Vec<Moment>>,
    parents: FxHashMap<u32, u32>,
    /// For each slot, the register that was last spilled to it.
    spilled: FxHashMap<i32, u32>,
}

/// An operand in which a stage has put a physical register for a virtual one.
struct Holding {
    stage: usize,
    physical: Register,
    is_definition: bool,
    register: u32,
}

/// A step of the allocator.
#[derive(Clone, Copy)]
pub(crate) struct Decided<'t> {
    pub(crate) moment: Moment,
    pub(crate) step: &'t Step,
    pub(crate) decision: &'t Decision,
}

impl Allocation {
    pub(super) fn new(timeline: &Timeline) -> Self {
        let mut allocation = Self::default();
        for (stage, record) in timeline.trace().stages.iter().enumerate() {
            let snapshot = timeline.snapshot(stage);
            let steps = record.steps.iter().enumerate();
            for (position, step) in steps.filter(|_| snapshot.code().is_some()) {
                if let Some(decision) = &step.decision {
                    allocation.add_decision(
                        decision,
                        Moment {
                            stage,
                            step: Some(position),
                        },
                    );
                }
                for change in &step.changes {
                    if let Change::Instruction {
                        before: Some(old), ..
                    } = change
                        && let Some(new) = snapshot.instruction(old.id)
                    {
                        allocation.add_holdings(stage, old, new);
                    }
                }
            }
        }
        allocation
    }

    fn add_decision(&mut self, decision: &Decision, moment: Moment) {
        self.decisions
            .entry(decision.register)
            .or_default()
            .push(moment);
        let children = decision.offspring.iter();
        self.parents
            .extend(children.map(|it| (*it, decision.register)));
        if let Fate::Spilled(slot) = decision.fate {
            self.spilled.insert(slot, decision.register);
        }
    }

    fn add_holdings(&mut self, stage: usize, old: &Instruction, new: &Instruction) {
        for ((_, before), (_, after)) in old.registers().zip(new.registers()) {
            if let (&Register::Virtual(register), Register::Physical(_)) =
                (&before.register, &after.register)
            {
                self.holdings.entry(old.id).or_default().push(Holding {
                    stage,
                    physical: after.register.clone(),
                    is_definition: after.is_definition,
                    register,
                });
            }
        }
    }

    /// The virtual register that an operand of the instruction at `spot` is, or last was.
    pub(crate) fn virtual_register(
        &self,
        timeline: &Timeline,
        spot: Spot,
        operand: &RegisterOperand,
    ) -> Option<u32> {
        if let Register::Virtual(number) = operand.register {
            return Some(number);
        }
        let all = lineage(timeline, spot).find_map(|(_, id)| self.holdings.get(&id))?;
        let is_it = |it: &&Holding| {
            it.stage <= spot.stage
                && it.physical == operand.register
                && it.is_definition == operand.is_definition
        };
        all.iter().rfind(is_it).map(|it| it.register)
    }

    /// The instruction at `spot` in the last stage before any of its registers were physical.
    pub(crate) fn virtual_form(&self, timeline: &Timeline, spot: Spot) -> Option<Spot> {
        let all = lineage(timeline, spot).find_map(|(_, id)| self.holdings.get(&id))?;
        let (stage, id) =
            lineage(timeline, spot).find(|(stage, _)| all.iter().all(|it| *stage < it.stage))?;
        Some(Spot {
            stage,
            item: Item::Instruction(id),
        })
    }

    /// The register that the allocator says it has spilled to a slot.
    pub(crate) fn spilled_to(&self, slot: i32) -> Option<u32> {
        self.spilled.get(&slot).copied()
    }

    /// A register, and then each that it was split from.
    pub(crate) fn ancestors(&self, register: u32) -> impl Iterator<Item = u32> {
        successors(Some(register), |it| self.parents.get(it).copied()).take(MAX_GENERATIONS)
    }

    /// All that was decided about a register and its ancestors, in order.
    pub(crate) fn decisions<'t>(&self, timeline: &'t Timeline, register: u32) -> Vec<Decided<'t>> {
        let moments = self
            .ancestors(register)
            .filter_map(|it| self.decisions.get(&it));
        let mut decided = Vec::from_iter(moments.flatten().filter_map(|&moment| {
            let step = &timeline.trace().stages[moment.stage].steps[moment.step?];
            Some(Decided {
                moment,
                step,
                decision: step.decision.as_deref()?,
            })
        }));
        decided.sort_by_key(|it| (it.moment.stage, it.moment.step));
        decided
    }
}
