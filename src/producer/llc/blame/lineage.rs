//! What the trace has of an instruction of the IR, stage by stage.

use std::sync::Arc;

use dagdbg_trace::{
    Change, FunctionTrace, Instruction, IrLine, Item, Node, OpcodeKind, Spot, StageName, State,
    Timeline,
};

/// Each costs a compile to try.
const MAX_CUSTOM_INSERTED: usize = 8;

pub(super) struct Lineage(Timeline);

impl Lineage {
    pub(super) fn new(trace: &FunctionTrace) -> Self {
        Self(Timeline::new(trace.clone()))
    }

    /// An item and its line of a dump, as a stage found it.
    pub(super) fn before(&self, stage: usize, item: Item) -> Option<(Item, String)> {
        let snapshot = self.0.snapshot(stage.checked_sub(1)?);
        let line = match item {
            Item::Instruction(id) => snapshot.instruction(id)?.to_string(),
            Item::Node(dag, id) => snapshot
                .dag(dag)?
                .graph
                .line(snapshot.node(dag, id)?)
                .to_string(),
            Item::IrLine(_) | Item::AssemblyLine(_) => return None,
        };
        Some((item, line))
    }

    /// The node that gives the value of a line of IR, as a stage found it.
    pub(super) fn node_before(&self, stage: usize, line: IrLine) -> Option<(Item, String)> {
        let built = self.position(&StageName::BUILD)?;
        let spot = Spot {
            stage: built,
            item: self.root_of(built, line)?,
        };
        self.before(stage, self.0.follow(spot, stage.checked_sub(1)?)?)
    }

    /// Of the nodes of a line, the first that no other of them uses.
    fn root_of(&self, stage: usize, line: IrLine) -> Option<Item> {
        let snapshot = self.0.snapshot(stage);
        let is_own =
            |item: &Item| snapshot.ir_line(*item) == Some(line) && !snapshot.is_leaf(*item);
        snapshot
            .items()
            .filter(is_own)
            .find(|item| !snapshot.users(*item).iter().any(is_own))
    }

    /// The first stage after which a line has a node that only its target knows.
    pub(super) fn first_lowering(&self, line: IrLine) -> Option<usize> {
        let is_lowered = |node: &Arc<Node>| {
            node.kind != OpcodeKind::Generic && node.origin.is_some_and(|it| it.line == line)
        };
        let mut stages = self.0.trace().stages.iter();
        let lowering = stages.position(|stage| match &stage.state {
            State::Dags(dags) => dags
                .iter()
                .any(|dag| dag.graph.nodes().iter().any(is_lowered)),
            _ => false,
        });
        lowering.or_else(|| self.position(&StageName::ISEL))
    }

    /// The pseudos that custom inserters expand, each with that stage and its line of IR.
    pub(super) fn custom_inserted(&self) -> Vec<(usize, Item, IrLine)> {
        let Some(stage) = self.position(&StageName::FINALIZE_ISEL) else {
            return Vec::new();
        };
        let gone = self
            .changed(stage)
            .filter(|it| self.0.snapshot(stage).instruction(it.id).is_none());
        let with_lines =
            gone.filter_map(|it| Some((stage, Item::Instruction(it.id), it.origin?.line)));
        with_lines.take(MAX_CUSTOM_INSERTED).collect()
    }

    /// The instruction that a pass worked on, and its line of IR, if it took only one step.
    pub(super) fn only_change(&self, stage: usize) -> Option<(Item, Option<IrLine>)> {
        let mut changed = self.changed(stage);
        let first = changed.next()?;
        let is_alike = |other: &Arc<Instruction>| {
            other.id == first.id || other.origin.is_some() && other.origin == first.origin
        };
        changed
            .all(is_alike)
            .then(|| (Item::Instruction(first.id), first.origin.map(|it| it.line)))
    }

    /// The instructions that a stage rewrote or removed, as they were.
    fn changed(&self, stage: usize) -> impl Iterator<Item = &Arc<Instruction>> {
        let changes = self.0.trace().stages[stage]
            .steps
            .iter()
            .flat_map(|step| &step.changes);
        changes.filter_map(|change| match change {
            Change::Instruction { before, .. } => before.as_ref(),
            _ => None,
        })
    }

    /// What GlobalISel makes of a line. Its dumps name no lines, but it translates most
    /// instructions to one of the same name, in order.
    pub(super) fn generic_instruction(&self, line: IrLine) -> Option<Item> {
        let lines = &self.0.trace().ir()?.lines;
        let opcode = opcode_of(lines.get(line.0 as usize)?)?;
        let namesakes = |lines: &[String]| {
            lines
                .iter()
                .filter(|it| opcode_of(it) == Some(opcode))
                .count()
        };
        let translated = self
            .0
            .snapshot(self.position(&StageName::new("irtranslator"))?);
        let generic = format!("G_{}", opcode.to_uppercase());
        let items = Vec::from_iter(
            translated
                .items()
                .filter(|it| translated.name(*it) == Some(&generic)),
        );
        (items.len() == namesakes(lines)).then(|| items[namesakes(&lines[..line.0 as usize])])
    }

    /// The first stage that gives a generic instruction another opcode, or removes it.
    pub(super) fn first_generic_rewrite(&self, item: Item) -> Option<usize> {
        let start = self.position(&StageName::new("irtranslator"))?;
        let name = |stage| self.0.snapshot(stage).name(item);
        let is_combiner = |stage: usize| {
            self.0.trace().stages[stage]
                .name
                .as_str()
                .contains("combiner")
        };
        let rewrite =
            (start + 1..self.0.trace().stages.len()).find(|stage| name(*stage) != name(start));
        rewrite.filter(|stage| !is_combiner(*stage))
    }

    fn position(&self, name: &StageName) -> Option<usize> {
        self.0
            .trace()
            .stages
            .iter()
            .position(|stage| stage.name == *name)
    }
}

fn opcode_of(line: &str) -> Option<&str> {
    let instruction = line.split_once(" = ").map_or(line, |(_, it)| it);
    instruction.split_whitespace().next()
}
