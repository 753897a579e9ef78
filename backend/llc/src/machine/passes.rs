//! The machine stages of one function, built dump by dump.

use std::sync::Arc;

use dagdbg_trace::{
    Certainty, Instruction, InstructionId, Item, Link, MachineFunction, Maker, Origin, Relation,
    Stage, StageName, State, Step,
};
use rustc_hash::FxHashMap;

use super::alignment::{self, Sequence};
use super::attribution::Remarks;
use super::dump::Dump;
use super::pass::assigns_registers;
use super::{Newcomer, Pass, Rewrite, Selected, causes, changes, emission};

#[derive(Default)]
pub(crate) struct Passes {
    /// Under their passes' names, which may repeat.
    stages: Vec<Stage>,
    /// The last dump. Most passes change nothing, and comparing text is cheaper than reading it.
    text: String,
    next_id: u32,
    /// What the pass that is running has done so far.
    underway: Option<Progress>,
    remarks: Remarks,
}

#[derive(Default)]
struct Progress {
    function: MachineFunction,
    steps: Vec<Step>,
    links: Vec<Link>,
}

/// An instruction's predecessor in the stage before.
#[derive(Clone, Copy)]
struct Source {
    item: Item,
    position: usize,
    origin: Option<Origin>,
    relation: Relation,
    certainty: Certainty,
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
        self.underway.is_none() && self.text == text
    }

    /// Takes the dump after `pass`. The first one is linked to the IR and the `selected` DAGs.
    pub(crate) fn add(
        &mut self,
        pass: Pass,
        text: String,
        selected: &[Selected<'_>],
        made: Vec<Newcomer>,
    ) {
        let Some(dump) = self.read(text) else {
            return self.end(pass);
        };
        let old = self.current();
        let (same, sources) = match self.stages.is_empty() {
            true => (Vec::new(), first_sources(selected, &dump, &made)),
            false => follow(&old, &dump),
        };
        let (new, mut links) = self.settle(dump, &same, &sources);
        let ids = Vec::from_iter(new.instructions().map(|(_, it)| Item::Instruction(it.id)));
        let placed = |it: Newcomer| {
            Some(Maker {
                item: Some(*ids.get(it.position)?),
                ..it.maker
            })
        };
        let mut step = Step::new(None, pass.title.clone());
        step.makers = made.into_iter().filter_map(placed).collect();
        let rest = self.add_told_steps(&old, &new, &mut links, &mut step.makers);
        self.add_step(step, &rest.unwrap_or(old), new, links);
        self.end(pass);
    }

    pub(crate) fn add_remark(&mut self, line: &str) {
        if !self.stages.is_empty() {
            self.remarks.line(line);
        }
    }

    /// Adds the steps that the pass's own log tells of, if there are any, and returns the code after
    /// them. It takes the links and the calls that are theirs.
    fn add_told_steps(
        &mut self,
        old: &MachineFunction,
        new: &MachineFunction,
        links: &mut Vec<Link>,
        makers: &mut Vec<Maker>,
    ) -> Option<MachineFunction> {
        let mut told = std::mem::take(&mut self.remarks).into_steps(old, new);
        told.steps.first()?;
        let function = told.share_out(old, new, links);
        let progress = self.underway.get_or_insert_default();
        links.retain(|link| {
            let step = told
                .owner(link.to)
                .map(|it| (progress.steps.len() + it) as u32);
            progress.links.extend(step.map(|_| Link { step, ..*link }));
            step.is_none()
        });
        for maker in std::mem::take(makers) {
            match maker.item.and_then(|it| told.owner(it)) {
                Some(owner) => told.steps[owner].makers.push(maker),
                None => makers.push(maker),
            }
        }
        progress.steps.append(&mut told.steps);
        progress.function = function.clone();
        Some(function)
    }

    /// Takes the dump after a single step of the pass that is running.
    pub(crate) fn add_rewrite(&mut self, rewrite: Rewrite, text: String) {
        let Some(dump) = self.last().is_some().then(|| self.read(text)).flatten() else {
            return;
        };
        let old = self.current();
        let subject = rewrite.subject_in(&old);
        let (same, mut sources) = follow(&old, &dump);
        let stays = same
            .iter()
            .flatten()
            .any(|it| Some(it.id) == subject.map(|it| it.id));
        if let Some(subject) = subject {
            attribute_to(subject, &same, &mut sources);
        }
        let (new, links) = self.settle(dump, &same, &sources);
        let added = new
            .instructions()
            .zip(&same)
            .filter(|(_, old)| old.is_none());
        let added = Vec::from_iter(added.map(|((_, it), _)| &**it));
        let mut step = Step::new(None, causes::reason(subject, stays, &added));
        step.subject = subject.map(|it| Item::Instruction(it.id));
        step.makers = rewrite.makers;
        self.add_step(step, &old, new, links);
    }

    /// Reads a dump, unless it shows nothing new.
    fn read(&mut self, text: String) -> Option<Dump> {
        let dump = (text != self.text).then(|| Dump::parse(&text));
        dump.filter(|it| !it.blocks.is_empty())
            .inspect(|_| self.text = text)
    }

    fn current(&self) -> MachineFunction {
        let underway = self.underway.as_ref().map(|it| &it.function);
        underway.or(self.last()).cloned().unwrap_or_default()
    }

    fn add_step(
        &mut self,
        mut step: Step,
        old: &MachineFunction,
        new: MachineFunction,
        links: Vec<Link>,
    ) {
        if new == *old {
            return;
        }
        step.changes = changes::between(old, &new);
        let progress = self.underway.get_or_insert_default();
        for mut link in links {
            link.step = Some(progress.steps.len() as u32);
            progress.links.push(link);
        }
        progress.steps.push(step);
        progress.function = new;
    }

    /// Ends a pass. One that changed nothing is folded away, unless every backend has its stage.
    pub(crate) fn end(&mut self, pass: Pass) {
        // An allocator that needs no spill has made its decisions all the same.
        if self.remarks.has_decisions() {
            let code = self.current();
            self.add_told_steps(&code, &code, &mut Vec::new(), &mut Vec::new());
        }
        self.remarks = Remarks::default();
        if let Some(progress) = self.underway.take() {
            let mut stage = new_stage(pass, progress.function);
            (stage.steps, stage.links) = (progress.steps, progress.links);
            return self.stages.push(stage);
        }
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
                None => (self.new_id(), origins.get(&position).copied()),
            };
            ids.push(instruction.id);
            let unchanged = old.filter(|old| ***old == instruction).cloned();
            unchanged.unwrap_or_else(|| Arc::new(instruction))
        });
        let links = sources.iter().map(|source| {
            let to = Item::Instruction(ids[source.position]);
            Link::new(source.item, to, source.relation, source.certainty)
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

impl Source {
    fn inferred(item: Item, position: usize, origin: Option<Origin>) -> Self {
        let certainty = Certainty::Inferred;
        Self {
            item,
            position,
            origin: origin.map(|it| Origin { certainty, ..it }),
            relation: Relation::Became,
            certainty,
        }
    }

    fn recorded(item: Item, position: usize, origin: Option<Origin>, relation: Relation) -> Self {
        let certainty = Certainty::Recorded;
        Self {
            item,
            position,
            origin,
            relation,
            certainty,
        }
    }
}

/// The lines of IR and the nodes that a function's first instructions come from.
fn first_sources(selected: &[Selected<'_>], dump: &Dump, made: &[Newcomer]) -> Vec<Source> {
    let all = Vec::from_iter(
        dump.blocks
            .iter()
            .flat_map(|(_, instructions)| instructions),
    );
    // Of a line's instructions, the last that is no copy computes its value.
    let translated = made.iter().rev().filter_map(|it| {
        let (line, certainty) = (it.line?, Certainty::Recorded);
        let relation = if all.get(it.position)?.opcode == "COPY" {
            Relation::Needed
        } else {
            Relation::Became
        };
        Some(Source::recorded(
            Item::IrLine(line),
            it.position,
            Some(Origin { line, certainty }),
            relation,
        ))
    });
    let mut sources = Vec::from_iter(translated);
    let taken = sources.iter().map(|it| it.position).collect();
    let emitted = emission::find(selected, dump, &taken).into_iter();
    sources.extend(emitted.map(|it| Source::inferred(it.node, it.position, it.origin)));
    sources
}

/// All that a rewrite adds, it adds for its subject's sake.
fn attribute_to(
    subject: &Instruction,
    same: &[Option<Arc<Instruction>>],
    sources: &mut Vec<Source>,
) {
    let item = Item::Instruction(subject.id);
    let heir = sources
        .iter()
        .find(|it| it.item == item)
        .map(|it| it.position);
    let added = (0..same.len()).filter(|it| same[*it].is_none());
    let own = added.map(|position| {
        let relation = if heir == Some(position) {
            Relation::Became
        } else {
            Relation::Needed
        };
        Source::recorded(item, position, subject.origin, relation)
    });
    sources.retain(|it| it.item != item || same[it.position].is_some());
    sources.splice(..0, own);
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
    let sources = alignment.replacements.iter().map(|&(from, position)| {
        Source::inferred(Item::Instruction(old[from].id), position, old[from].origin)
    });
    (same.collect(), sources.collect())
}
