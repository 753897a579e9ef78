//! Shares out a pass's changes among the steps that its log tells of.
//!
//! A log has the decisions, and a dump after the pass has their joint result. Each instruction is
//! given, in its final form, to the last decision that bears on it.

use std::sync::Arc;

use dagdbg_trace::{
    BlockNumber, Certainty, Change, Fate, Instruction, InstructionId, Item, Link, MachineFunction,
    Moves, Register, Relation, Step,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::allocator_log::AllocatorLog;
use super::scheduler_log::SchedulerLog;

/// What the log has said since the last dump.
#[derive(Default)]
pub(super) struct Remarks {
    allocator: AllocatorLog,
    scheduler: SchedulerLog,
}

/// Steps, and for some instructions the position of the one that gave them their new form or place.
#[derive(Default)]
pub(super) struct Told {
    pub(super) steps: Vec<Step>,
    owners: FxHashMap<InstructionId, usize>,
}

impl Remarks {
    pub(super) fn line(&mut self, line: &str) {
        self.allocator.line(line);
        self.scheduler.line(line);
    }

    pub(super) fn has_decisions(&self) -> bool {
        self.allocator.has_begun()
    }

    /// The steps of the pass that has turned `old` into `new`.
    pub(super) fn into_steps(mut self, old: &MachineFunction, new: &MachineFunction) -> Told {
        match self.has_decisions() || self.scheduler.is_empty() {
            true => Told::of_decisions(self.allocator.take_steps(), old, new),
            false => Told::of_moves(&self.scheduler, old, new),
        }
    }
}

impl Told {
    fn of_decisions(mut steps: Vec<Step>, old: &MachineFunction, new: &MachineFunction) -> Self {
        if steps.is_empty() {
            return Self::default();
        }
        let mut subjects = first_definitions(new);
        subjects.extend(first_definitions(old));
        let (mut parents, mut spills) = (FxHashMap::default(), FxHashMap::default());
        for (position, step) in steps.iter_mut().enumerate() {
            let Some(decision) = &step.decision else {
                continue;
            };
            let subject = subjects.get(&decision.register).copied();
            step.subject = subject.map(Item::Instruction);
            for &child in &decision.offspring {
                parents.insert(child, position);
                subjects.extend(
                    subject
                        .filter(|_| !subjects.contains_key(&child))
                        .map(|it| (child, it)),
                );
            }
            if let Fate::Spilled(slot) = decision.fate {
                spills.insert(slot, position);
            }
        }
        let owner = |instruction: &Instruction| {
            let by_register = virtual_registers(instruction).filter_map(|(it, _)| parents.get(&it));
            let slots = instruction.memory_operands();
            let by_slot = slots.filter_map(|it| spills.get(&new.frame_index(&it.address?.object)?));
            Some((instruction.id, *by_register.chain(by_slot).max()?))
        };
        Self {
            owners: new.instructions().filter_map(|(_, it)| owner(it)).collect(),
            steps,
        }
    }

    fn of_moves(log: &SchedulerLog, old: &MachineFunction, new: &MachineFunction) -> Self {
        let moves = Moves::between(old, new);
        let moved = new.instructions().filter_map(|(block, it)| {
            let (turn, step) = log.step(block.header.number, it, moves.get(it.id)?)?;
            Some((turn, it.id, step))
        });
        let mut moved = Vec::from_iter(moved);
        moved.sort_by_key(|(turn, ..)| *turn);
        let mut told = Self::default();
        for (_, id, mut step) in moved {
            step.subject = Some(Item::Instruction(id));
            told.owners.insert(id, told.steps.len());
            told.steps.push(step);
        }
        told
    }

    /// The position of the step that is responsible for an item.
    pub(super) fn owner(&self, item: Item) -> Option<usize> {
        match item {
            Item::Instruction(id) => self.owners.get(&id).copied(),
            _ => None,
        }
    }

    /// Gives the steps their changes, and returns the code after the last of them. An instruction
    /// that nothing else explains is linked to the subject of its step.
    pub(super) fn share_out(
        &mut self,
        old: &MachineFunction,
        new: &MachineFunction,
        links: &mut Vec<Link>,
    ) -> MachineFunction {
        let mut draft = Draft::new(old, new);
        let mut forebears: FxHashMap<Item, Vec<Item>> = FxHashMap::default();
        for link in &*links {
            forebears.entry(link.to).or_default().push(link.from);
        }
        let mut owned = Vec::from_iter(new.blocks.iter().flat_map(|block| {
            let positions = 0..block.instructions.len();
            let owners = &self.owners;
            positions
                .filter_map(move |at| Some((*owners.get(&block.instructions[at].id)?, block, at)))
        }));
        owned.sort_by_key(|(owner, ..)| *owner);
        for (owner, block, position) in owned {
            let (step, id) = (&mut self.steps[owner], block.instructions[position].id);
            let item = Item::Instruction(id);
            match forebears.get(&item) {
                Some(gone) => gone.iter().for_each(|it| draft.remove_if_gone(*it, step)),
                None if draft.blocks_of.contains_key(&id) => {}
                None => links.extend(step.subject.filter(|it| *it != item).map(|subject| {
                    Link::new(subject, item, Relation::Needed, Certainty::Inferred)
                })),
            }
            draft.place(block.header.number, &block.instructions[position..], step);
        }
        draft.code
    }
}

/// The code on its way from the old form to the new one.
struct Draft {
    code: MachineFunction,
    /// For each of its instructions, the position of the block.
    blocks_of: FxHashMap<InstructionId, usize>,
    /// Those that are in their final order.
    settled: FxHashSet<InstructionId>,
    survivors: FxHashSet<InstructionId>,
}

impl Draft {
    fn new(old: &MachineFunction, new: &MachineFunction) -> Self {
        let blocks = old.blocks.iter().enumerate();
        let blocks_of: FxHashMap<_, _> = blocks
            .flat_map(|(at, block)| block.instructions.iter().map(move |it| (it.id, at)))
            .collect();
        let moves = Moves::between(old, new);
        let kept = new.instructions().map(|(_, it)| it);
        let kept = Vec::from_iter(kept.filter(|it| blocks_of.contains_key(&it.id)));
        let still = kept
            .iter()
            .filter(|it| !it.is_debug() && moves.get(it.id).is_none());
        Self {
            code: old.clone(),
            settled: still.map(|it| it.id).collect(),
            survivors: kept.iter().map(|it| it.id).collect(),
            blocks_of,
        }
    }

    fn remove_if_gone(&mut self, item: Item, step: &mut Step) {
        if let Item::Instruction(id) = item
            && !self.survivors.contains(&id)
        {
            self.remove(id, step);
        }
    }

    fn remove(&mut self, id: InstructionId, step: &mut Step) -> Option<()> {
        let block = &mut self.code.blocks[self.blocks_of.remove(&id)?];
        let position = block.instructions.iter().position(|it| it.id == id)?;
        step.changes.push(Change::Instruction {
            block: block.header.number,
            before: Some(block.instructions.remove(position)),
            next: block.instructions.get(position).map(|it| it.id),
            after: None,
        });
        Some(())
    }

    /// Puts the first of `rest` in its place. The others follow it in the new block.
    fn place(&mut self, number: BlockNumber, rest: &[Arc<Instruction>], step: &mut Step) {
        let Some(at) = self
            .code
            .blocks
            .iter()
            .position(|it| it.header.number == number)
        else {
            return;
        };
        let instruction = &rest[0];
        self.remove(instruction.id, step);
        let is_there =
            |id: &InstructionId| self.settled.contains(id) && self.blocks_of.get(id) == Some(&at);
        let next = rest[1..].iter().map(|it| it.id).find(is_there);
        let instructions = &mut self.code.blocks[at].instructions;
        let position = instructions.iter().position(|it| Some(it.id) == next);
        instructions.insert(position.unwrap_or(instructions.len()), instruction.clone());
        self.settled.insert(instruction.id);
        self.blocks_of.insert(instruction.id, at);
        step.changes.push(Change::Instruction {
            block: number,
            next,
            before: None,
            after: Some(instruction.clone()),
        });
    }
}

/// Each with whether it is written.
fn virtual_registers(instruction: &Instruction) -> impl Iterator<Item = (u32, bool)> {
    instruction
        .registers()
        .filter_map(|(_, it)| match it.register {
            Register::Virtual(number) => Some((number, it.is_definition)),
            Register::Physical(_) => None,
        })
}

fn first_definitions(code: &MachineFunction) -> FxHashMap<u32, InstructionId> {
    let mut definitions = FxHashMap::default();
    for (_, instruction) in code.instructions() {
        for (register, _) in virtual_registers(instruction).filter(|(_, is_written)| *is_written) {
            definitions.entry(register).or_insert(instruction.id);
        }
    }
    definitions
}
