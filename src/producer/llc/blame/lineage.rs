//! What the trace has of an instruction of the IR, stage by stage.

use std::sync::Arc;

use dagdbg_trace::{
    FunctionTrace, Instruction, IrLine, Item, Node, OpcodeKind, Spot, StageName, State, Timeline,
};

/// An instruction that a stage removed, or gave another opcode or other operands.
pub(super) struct Rewritten {
    pub(super) item: Item,
    pub(super) line: Option<IrLine>,
}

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
        // The stage that builds a node has found none.
        let found = stage.checked_sub(1)?.max(built);
        self.before(found + 1, self.0.follow(spot, found)?)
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

    /// The first stage before selection that replaces the node of a line.
    pub(super) fn first_rewrite(&self, line: IrLine) -> Option<usize> {
        let stage = self.position(&StageName::BUILD)?;
        let item = self.root_of(stage, line)?;
        self.0
            .end_of(Spot { stage, item })
            .filter(|end| Some(*end) < self.position(&StageName::ISEL))
    }

    /// The first stage after which a line has a node that only its target knows.
    pub(super) fn first_lowering(&self, line: IrLine) -> Option<usize> {
        let is_lowered = |node: &Arc<Node>| {
            node.kind != OpcodeKind::Generic && node.origin.is_some_and(|it| it.line == line)
        };
        let mut stages = self.0.trace().stages.iter();
        stages.position(|stage| match &stage.state {
            State::Dags(dags) => dags
                .iter()
                .any(|dag| dag.graph.nodes().iter().any(is_lowered)),
            _ => false,
        })
    }

    /// What a stage rewrote, in order. If it gave any instruction another opcode, those whose
    /// operands merely follow are left out.
    pub(super) fn rewritten(&self, stage: usize) -> Vec<Rewritten> {
        let (before, after) = (
            self.0.snapshot(stage.saturating_sub(1)),
            self.0.snapshot(stage),
        );
        let instruction = |item| match item {
            Item::Instruction(id) => Some((item, before.instruction(id)?, after.instruction(id))),
            _ => None,
        };
        let mut changed = Vec::from_iter(before.items().filter_map(instruction));
        changed.retain(|(_, old, new)| Some(*old) != *new);
        let is_replaced = |(_, old, new): &(Item, &Arc<Instruction>, Option<&Arc<Instruction>>)| {
            old.opcode != "COPY" && new.is_none_or(|new| new.opcode != old.opcode)
        };
        if changed.iter().any(is_replaced) {
            changed.retain(is_replaced);
        }
        let lines = changed
            .into_iter()
            .map(|(item, old, _)| (item, old.origin.map(|it| it.line)));
        lines.map(|(item, line)| Rewritten { item, line }).collect()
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
        let generic = match opcode {
            "extractelement" => "G_EXTRACT_VECTOR_ELT".to_owned(),
            "insertelement" => "G_INSERT_VECTOR_ELT".to_owned(),
            "shufflevector" => "G_SHUFFLE_VECTOR".to_owned(),
            "getelementptr" => "G_PTR_ADD".to_owned(),
            _ => format!("G_{}", opcode.to_uppercase()),
        };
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

    pub(super) fn position(&self, name: &StageName) -> Option<usize> {
        self.0
            .trace()
            .stages
            .iter()
            .position(|stage| stage.name == *name)
    }
}

/// A call to an intrinsic goes by the intrinsic's name.
fn opcode_of(line: &str) -> Option<&str> {
    if let Some((_, intrinsic)) = line.split_once("@llvm.") {
        return intrinsic.split(['.', '(']).next();
    }
    let instruction = line.split_once(" = ").map_or(line, |(_, it)| it);
    instruction.split_whitespace().next()
}
