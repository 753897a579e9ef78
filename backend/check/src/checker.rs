//! Going through a block's steps, to the first that changes what it does.

mod log;
mod search;

use std::collections::BTreeMap;
use std::sync::Arc;

use dagdbg_trace::{
    DagId, FunctionTrace, Graph, IrLine, Item, Moment, Name, NodeId, Relation, StageName, State,
    Step,
};

use crate::behaviour::Difference;
use crate::blame::Culprit;
use crate::dialect::Dialect;
use crate::inputs::{Input, Inputs};
use crate::live_graph::LiveGraph;
use crate::plan;
use search::Search;

/// Checks the blocks of one function.
pub struct Checker<'t> {
    trace: &'t FunctionTrace,
    dialect: Dialect<'t>,
    /// For each stage that is covered, the positions of the steps that change each block.
    steps: Vec<BTreeMap<DagId, Vec<usize>>>,
    hints: Vec<Input>,
}

/// What came of checking a block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// No step changed what it does on any input that was tried.
    Checked,
    /// Some of its steps could not be checked, because of this node, and the others passed.
    NotChecked(Name),
    /// A step changed what it does.
    Failed(Box<Finding>),
}

/// A step that changes what a block does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// The block.
    pub dag: DagId,
    /// The step, or the stage if its steps cannot be told apart.
    pub moment: Moment,
    /// The node that the step worked on, and its line before the step. For a whole stage, it is
    /// inferred: the earliest node whose rewrite explains what goes wrong.
    pub node: Option<(NodeId, String)>,
    /// What was made of it, and its line.
    pub replacement: Option<(NodeId, String)>,
    /// The IR instruction that the node came from.
    pub line: Option<IrLine>,
    /// An input on which it shows, as small as could be found.
    pub inputs: Inputs,
    /// What the block does on that input.
    pub difference: Difference,
}

impl<'t> Checker<'t> {
    /// How many inputs each block is run on, at least.
    pub const TRIALS: u64 = plan::TRIALS as u64;

    /// A checker for the blocks of a trace.
    pub fn new(trace: &'t FunctionTrace) -> Self {
        let dialect = Dialect::of(trace);
        let is_covered = |name: &StageName| match dialect.knows_instructions() {
            true => *name != StageName::SCHED,
            false => *name != StageName::SCHED && *name != StageName::ISEL,
        };
        let stages = trace.stages.iter().take_while(|it| is_covered(&it.name));
        let steps = stages.map(|stage| {
            let mut steps: BTreeMap<_, Vec<_>> = BTreeMap::new();
            for (position, step) in stage.steps.iter().enumerate() {
                if let Some(dag) = step.dag.filter(|_| !step.changes.is_empty()) {
                    steps.entry(dag).or_default().push(position);
                }
            }
            steps
        });
        Self {
            trace,
            steps: steps.collect(),
            dialect,
            hints: Vec::new(),
        }
    }

    /// Also tries these values as each block's incoming registers and loads. They are the inputs,
    /// in order, on which the whole function is known to go wrong, and any other values that it
    /// has then. One that is named as a block names a load, `[%p+4]`, is taken for that load.
    pub fn with_hints(self, hints: Vec<Input>) -> Self {
        Self { hints, ..self }
    }

    /// Whether the trace says what its instructions do, without which selection is left out.
    pub fn covers_selection(&self) -> bool {
        self.dialect.knows_instructions()
    }

    /// Runs a block before and after each of its steps.
    pub fn block(&self, dag: DagId) -> Verdict {
        let stages = self.trace.stages[..self.steps.len()].iter().enumerate();
        let mut graphs = stages.filter_map(|(at, stage)| Some((at, &stage.dag(dag)?.graph)));
        let Some((_, first)) = graphs.next() else {
            return Verdict::NotChecked("no DAG was recorded".into());
        };
        let mut search = Search::new(self, dag, first);
        let mut before = first;
        for (stage, after) in graphs {
            if !Arc::ptr_eq(before, after)
                && let Some(finding) = search.stage(stage, before, after)
            {
                return Verdict::Failed(Box::new(finding));
            }
            before = after;
        }
        search.verdict()
    }

    /// The positions of a block's steps in a stage.
    fn steps(&self, stage: usize, dag: DagId) -> &[usize] {
        self.steps[stage].get(&dag).map_or(&[], Vec::as_slice)
    }

    fn step(&self, stage: usize, position: usize) -> &'t Step {
        &self.trace.stages[stage].steps[position]
    }

    /// The node that a step worked on, and what it made of that.
    fn work_of_step(
        &self,
        stage: usize,
        position: usize,
        [before, after]: [&LiveGraph<'_>; 2],
    ) -> Option<Culprit> {
        let subject @ Item::Node(_, node) = self.step(stage, position).subject? else {
            return None;
        };
        let wanted = (Some(position as u32), subject, Relation::Became);
        let mut links = self.trace.stages[stage].links.iter();
        let link = links.find(|link| (link.step, link.from, link.relation) == wanted);
        let is_changed = after
            .node(node)
            .is_some_and(|it| Some(it) != before.node(node));
        let replacement = match link.map(|link| link.to) {
            _ if is_changed => Some(node),
            Some(Item::Node(_, successor)) => Some(successor),
            _ => None,
        };
        Some(Culprit { node, replacement })
    }
}

/// The DAG from which a block's inputs are taken.
pub(crate) fn first_graph(trace: &FunctionTrace, dag: DagId) -> Option<&Arc<Graph>> {
    let mut stages = trace
        .stages
        .iter()
        .filter(|it| matches!(it.state, State::Dags(_)));
    stages.find_map(|stage| Some(&stage.dag(dag)?.graph))
}
