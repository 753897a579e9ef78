//! Going through a block's steps, to the first that changes what it does.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use dagdbg_trace::{
    DagId, FunctionTrace, Graph, Item, Moment, Name, NodeId, Relation, StageName, State, Step,
};

use crate::behaviour::{self, Difference};
use crate::dialect::Dialect;
use crate::evaluator::{Evaluator, Run};
use crate::inputs::Inputs;
use crate::live_graph::LiveGraph;
use crate::memory;
use crate::suspects::Suspects;

/// Looking at a whole DAG after each step is quadratic. Where a stage would look at more nodes
/// than this, it takes several steps at a time, and goes back over those among which it finds a
/// difference.
const NODES_PER_STAGE: usize = 100_000;

/// Checks the blocks of one function.
pub struct Checker<'t> {
    trace: &'t FunctionTrace,
    dialect: Dialect<'t>,
    /// For each stage that is covered, the positions of the steps that change each block.
    steps: Vec<BTreeMap<DagId, Vec<usize>>>,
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
#[non_exhaustive]
pub struct Finding {
    /// The block.
    pub dag: DagId,
    /// The step, or the stage if its steps cannot be told apart.
    pub moment: Moment,
    /// The node that the step worked on, and its line before the step. For a whole stage, it is
    /// inferred: the first node whose place was taken by one with another value.
    pub node: Option<(NodeId, String)>,
    /// What was made of it, and its line.
    pub replacement: Option<(NodeId, String)>,
    /// An input on which it shows, as small as could be found.
    pub inputs: Inputs,
    /// What the block does on that input.
    pub difference: Difference,
}

/// How many blocks had each verdict. It displays as one line.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tally {
    /// The blocks that passed.
    pub checked: usize,
    /// The blocks that were not checked, by the node that was not known.
    pub not_checked: BTreeMap<Name, usize>,
    /// The blocks that failed.
    pub failed: usize,
}

/// One block on its way through the stages.
struct Search<'c, 't> {
    checker: &'c Checker<'t>,
    dag: DagId,
    first: &'t Graph,
    evaluator: Evaluator<'c>,
    /// The run of the DAG that was looked at last, if it is known.
    last: Option<Run>,
    mystery: Option<Name>,
}

impl<'t> Checker<'t> {
    /// How many inputs each block is run on.
    pub const TRIALS: u64 = 64;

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
        }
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

    /// A block's steps in a stage, if the DAG is whole after each. A log of llc names no rules,
    /// and leaves out some changes.
    fn whole_steps(&self, stage: usize, dag: DagId) -> Option<&[usize]> {
        let positions = self.steps[stage].get(&dag)?;
        let has_rule = |position: &usize| self.step(stage, *position).rule.is_some();
        positions.iter().all(has_rule).then_some(positions)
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
    ) -> [Option<NodeId>; 2] {
        let Some(subject @ Item::Node(_, id)) = self.step(stage, position).subject else {
            return [None; 2];
        };
        let wanted = (Some(position as u32), subject, Relation::Became);
        let mut links = self.trace.stages[stage].links.iter();
        let link = links.find(|link| (link.step, link.from, link.relation) == wanted);
        match link.map(|link| link.to) {
            _ if after.node(id).is_some_and(|it| Some(it) != before.node(id)) => [Some(id); 2],
            Some(Item::Node(_, successor)) => [Some(id), Some(successor)],
            _ => [Some(id), None],
        }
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

impl<'c, 't> Search<'c, 't> {
    fn new(checker: &'c Checker<'t>, dag: DagId, first: &'t Graph) -> Self {
        let trials = (0..Checker::TRIALS).map(Inputs::generated).collect();
        let mut search = Self {
            checker,
            dag,
            first,
            evaluator: Evaluator::new(&checker.dialect, first, trials),
            last: None,
            mystery: None,
        };
        search.advance(&LiveGraph::of(first));
        search
    }

    /// What there is to say once no step has failed.
    fn verdict(self) -> Verdict {
        let (columns, void) = (&self.evaluator.columns, &self.evaluator.void_trials);
        let has_counted = |run: &Run| {
            let mut trials = columns.trials().filter(|trial| !void[*trial]);
            trials.any(|trial| memory::is_lawful(&run.accesses, columns, trial))
        };
        match self.mystery {
            Some(name) => Verdict::NotChecked(name),
            None if self.last.as_ref().is_some_and(has_counted) => Verdict::Checked,
            None => Verdict::NotChecked("no input was found on which it is defined".into()),
        }
    }

    fn stage(&mut self, stage: usize, before: &'t Graph, after: &'t Graph) -> Option<Finding> {
        let graph = LiveGraph::of(before);
        let Some(steps) = self.checker.whole_steps(stage, self.dag) else {
            let after = LiveGraph::of(after);
            let failure = self.advance(&after)?;
            return Some(self.finding(Moment::after(stage), [&graph, &after], failure));
        };
        let nodes = before.nodes().len().max(after.nodes().len());
        let stride = (steps.len() * nodes).div_ceil(NODES_PER_STAGE);
        self.steps(stage, graph, steps, stride.max(1))
    }

    /// Plays `steps` on `graph`, which was run last, and compares after every `stride` of them.
    fn steps(
        &mut self,
        stage: usize,
        mut graph: LiveGraph<'t>,
        steps: &[usize],
        stride: usize,
    ) -> Option<Finding> {
        let (start, checker) = (graph.clone(), self.checker);
        let play = |graph: &mut LiveGraph<'t>, steps: &[usize]| {
            for position in steps {
                graph.play(checker.step(stage, *position));
            }
        };
        for (count, group) in steps.chunks(stride).enumerate() {
            play(&mut graph, group);
            let Some(failure) = self.advance(&graph) else {
                continue;
            };
            let mut before = start;
            play(&mut before, &steps[..count * stride]);
            let narrower = (group.len() > 1).then(|| {
                self.last = self.evaluator.run(&before).ok();
                self.steps(stage, before.clone(), group, stride.div_ceil(8))
            });
            let step = (group.len() == 1).then_some(group[0]);
            let whole = || self.finding(Moment { stage, step }, [&before, &graph], failure);
            return Some(narrower.flatten().unwrap_or_else(whole));
        }
        None
    }

    /// Runs the next DAG, and returns a trial in which it differs from the last.
    fn advance(&mut self, graph: &LiveGraph<'_>) -> Option<(usize, Difference)> {
        let run = self.evaluator.run(graph);
        if let Err(name) = &run {
            self.mystery.get_or_insert_with(|| name.clone());
        }
        let before = std::mem::replace(&mut self.last, run.ok())?;
        behaviour::compare(&mut self.evaluator, &before, self.last.as_ref()?)
    }

    fn finding(
        &self,
        moment: Moment,
        [before, after]: [&LiveGraph<'t>; 2],
        (trial, difference): (usize, Difference),
    ) -> Finding {
        let suspects = Suspects {
            dialect: &self.checker.dialect,
            first: self.first,
            before,
            after,
        };
        let inputs = Inputs::generated(trial as u64).with_values(self.evaluator.world.drawn(trial));
        let (inputs, difference) = suspects.shrink(inputs, difference);
        let [node, replacement] = match moment.step {
            Some(step) => self
                .checker
                .work_of_step(moment.stage, step, [before, after]),
            None => suspects
                .first_wrong_replacement(&inputs)
                .map_or([None; 2], |it| it.map(Some)),
        };
        let line = |graph: &LiveGraph<'_>, id| Some((id, graph.line(id)?));
        Finding {
            dag: self.dag,
            moment,
            node: node.and_then(|id| line(before, id)),
            replacement: replacement.and_then(|id| line(after, id)),
            inputs,
            difference,
        }
    }
}

impl Tally {
    /// Counts one more block.
    pub fn add(&mut self, verdict: &Verdict) {
        match verdict {
            Verdict::Checked => self.checked += 1,
            Verdict::NotChecked(name) => *self.not_checked.entry(name.clone()).or_default() += 1,
            Verdict::Failed(_) => self.failed += 1,
        }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (checked, failed) = (self.checked, self.failed);
        let not_checked: usize = self.not_checked.values().sum();
        let blocks = checked + not_checked + failed;
        let plural = if blocks == 1 { "" } else { "s" };
        write!(f, "{blocks} block{plural}: ")?;
        write!(
            f,
            "{checked} checked, {not_checked} not checked, {failed} failed"
        )
    }
}
