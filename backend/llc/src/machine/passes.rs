//! The machine stages of one function, built dump by dump.

use std::sync::Arc;

use dagdbg_trace::{
    Certainty, Instruction, InstructionId, Item, Link, MachineFunction, Maker, Origin, Relation,
    Stage, StageName, State, Step,
};
use rustc_hash::FxHashMap;

use super::alignment::{self, Sequence};
use super::dump::Dump;
use super::pass::assigns_registers;
use super::{Pass, Selected, changes, emission};

#[derive(Default)]
pub(crate) struct Passes {
    /// Under their passes' names, which may repeat.
    stages: Vec<Stage>,
    /// The last dump. Most passes change nothing, and comparing text is cheaper than reading it.
    text: String,
    next_id: u32,
}

/// An instruction's predecessor in the stage before.
#[derive(Clone, Copy)]
struct Source {
    item: Item,
    position: usize,
    origin: Option<Origin>,
}

impl Passes {
    pub(crate) fn last(&self) -> Option<&MachineFunction> {
        match &self.stages.last()?.state {
            State::Machine(function) => Some(function),
            _ => None,
        }
    }

    /// The pass that ran last, whether it changed anything or not.
    pub(crate) fn latest(&self) -> Option<&StageName> {
        let last = self.stages.last()?;
        Some(last.folded.last().unwrap_or(&last.name))
    }

    pub(crate) fn has_emitted(&self) -> bool {
        self.stages
            .iter()
            .any(|stage| stage.name == StageName::EMIT)
    }

    pub(crate) fn is_current(&self, text: &str) -> bool {
        self.text == text
    }

    /// Takes the dump after `pass`. The first one is linked to the `selected` DAGs. `makers` go by
    /// the positions of their instructions.
    pub(crate) fn add(
        &mut self,
        pass: Pass,
        text: String,
        selected: &[Selected<'_>],
        makers: Vec<(usize, Maker)>,
    ) {
        if self.is_current(&text) {
            return self.add_unchanged(pass);
        }
        let dump = Dump::parse(&text);
        if dump.blocks.is_empty() {
            return;
        }
        self.text = text;
        let old = self.last().cloned().unwrap_or_default();
        let (same, sources) = match self.stages.is_empty() {
            true => (Vec::new(), emitted_from(selected, &dump)),
            false => follow(&old, &dump),
        };
        let (new, links) = self.settle(dump, &same, &sources);
        if new == old {
            return self.add_unchanged(pass);
        }

        let mut step = Step::new(None, pass.title.clone());
        step.changes = changes::between(&old, &new);
        let ids = Vec::from_iter(new.instructions().map(|(_, it)| Item::Instruction(it.id)));
        let placed = |(position, maker): (usize, Maker)| {
            Some(Maker {
                item: Some(*ids.get(position)?),
                ..maker
            })
        };
        step.makers = makers.into_iter().filter_map(placed).collect();
        let mut stage = new_stage(pass, new);
        stage.steps.push(step);
        stage.links = links;
        self.stages.push(stage);
    }

    /// A pass that changed nothing is folded away, unless every backend has its stage.
    pub(crate) fn add_unchanged(&mut self, pass: Pass) {
        let is_new = self.stages.iter().all(|stage| stage.name != pass.name);
        let is_standard = StageName::STANDARD.contains(&pass.name) || assigns_registers(&pass.name);
        if let Some(function) = self.last().filter(|_| is_new && is_standard).cloned() {
            self.stages.push(new_stage(pass, function));
        } else if let Some(last) = self.stages.last_mut().filter(|last| last.name != pass.name) {
            last.folded.push(pass.name);
        }
    }

    /// The stages under distinct names. Some targets assign registers class by class, and only the
    /// last of those passes is `regalloc`.
    pub(crate) fn stages(&self) -> Vec<Stage> {
        let mut stages = self.stages.clone();
        if let Some(last) = stages
            .iter_mut()
            .rfind(|stage| assigns_registers(&stage.name))
        {
            last.name = StageName::REGALLOC;
        }
        stages.dedup_by(|stage, before| {
            let is_idle = stage.steps.is_empty() && !StageName::STANDARD.contains(&stage.name);
            if is_idle {
                before.folded.push(stage.name.clone());
                before.folded.append(&mut stage.folded);
            }
            is_idle
        });
        let mut runs: FxHashMap<StageName, u32> = FxHashMap::default();
        for stage in &mut stages {
            let run = runs.entry(stage.name.clone()).or_default();
            *run += 1;
            if *run > 1 {
                stage.name = StageName::new(&format!("{}-{run}", stage.name));
            }
        }
        stages
    }

    /// Gives the instructions their ids and origins, and shares those that did not change.
    fn settle(
        &mut self,
        dump: Dump,
        same: &[Option<Arc<Instruction>>],
        sources: &[Source],
    ) -> (MachineFunction, Vec<Link>) {
        let origins = sources.iter().rev();
        let origins: FxHashMap<_, _> = origins
            .filter_map(|source| Some((source.position, source.origin?)))
            .collect();
        let mut ids = Vec::new();
        let function = dump.into_function(|position, mut instruction| {
            let old = same.get(position).and_then(Option::as_ref);
            (instruction.id, instruction.origin) = match old {
                Some(old) => (old.id, old.origin),
                None => (self.new_id(), origins.get(&position).map(inferred)),
            };
            ids.push(instruction.id);
            let unchanged = old.filter(|old| ***old == instruction).cloned();
            unchanged.unwrap_or_else(|| Arc::new(instruction))
        });
        let links = sources.iter().map(|source| {
            let to = Item::Instruction(ids[source.position]);
            let mut link = Link::new(source.item, to, Relation::Became, Certainty::Inferred);
            link.step = Some(0);
            link
        });
        (function, links.collect())
    }

    fn new_id(&mut self) -> InstructionId {
        self.next_id += 1;
        InstructionId(self.next_id - 1)
    }
}

fn new_stage(pass: Pass, function: MachineFunction) -> Stage {
    let is_implied = StageName::STANDARD.contains(&pass.name);
    let mut stage = Stage::new(pass.name, State::Machine(function));
    stage.title = (!is_implied).then_some(pass.title);
    stage
}

fn emitted_from(selected: &[Selected<'_>], dump: &Dump) -> Vec<Source> {
    let emitted = emission::find(selected, dump).into_iter();
    let sources = emitted.map(|emitted| Source {
        item: emitted.node,
        position: emitted.position,
        origin: emitted.origin,
    });
    sources.collect()
}

/// For each instruction of `dump` the old one that it is, and the sources of the others.
fn follow(old: &MachineFunction, dump: &Dump) -> (Vec<Option<Arc<Instruction>>>, Vec<Source>) {
    let (mut before, mut after) = (Sequence::default(), Sequence::default());
    for block in &old.blocks {
        before.push_block(
            &block.header,
            block.instructions.iter().map(|shared| &**shared),
        );
    }
    for (header, instructions) in &dump.blocks {
        after.push_block(header, instructions.iter());
    }
    let alignment = alignment::align(&before, &after);

    let old: Vec<_> = old
        .instructions()
        .map(|(_, instruction)| instruction)
        .collect();
    let same = alignment
        .same
        .iter()
        .map(|same| same.map(|position| old[position].clone()));
    let sources = alignment
        .replacements
        .iter()
        .map(|&(from, position)| Source {
            item: Item::Instruction(old[from].id),
            position,
            origin: old[from].origin,
        });
    (same.collect(), sources.collect())
}

fn inferred(origin: &Origin) -> Origin {
    Origin {
        certainty: Certainty::Inferred,
        ..*origin
    }
}
