//! Running one block after each of its steps, and narrowing a difference down to one of them.

use dagdbg_trace::{DagId, Graph, Moment, Name};

use super::{Checker, Finding, Verdict};
use crate::behaviour::{self, Difference};
use crate::evaluator::{Evaluator, Run};
use crate::inputs::Inputs;
use crate::live_graph::LiveGraph;
use crate::memory;
use crate::suspects::Suspects;

/// Looking at a whole DAG after each step is quadratic. Where a stage would look at more nodes
/// than this, it takes several steps at a time, and goes back over those among which it finds a
/// difference.
const NODES_PER_STAGE: usize = 100_000;

/// One block on its way through the stages.
pub(super) struct Search<'c, 't> {
    checker: &'c Checker<'t>,
    dag: DagId,
    first: &'t Graph,
    evaluator: Evaluator<'c>,
    /// The run of the DAG that was looked at last, if it is known.
    last: Option<Run>,
    /// The first node whose meaning was not known.
    unknown: Option<Name>,
}

impl<'c, 't> Search<'c, 't> {
    pub(super) fn new(checker: &'c Checker<'t>, dag: DagId, first: &'t Graph) -> Self {
        let trials = (0..Checker::TRIALS).map(Inputs::generated).collect();
        let mut search = Self {
            checker,
            dag,
            first,
            evaluator: Evaluator::new(&checker.dialect, first, trials),
            last: None,
            unknown: None,
        };
        search.advance(&LiveGraph::of(first));
        search
    }

    /// What there is to say once no step has failed.
    pub(super) fn verdict(self) -> Verdict {
        let (columns, void) = (&self.evaluator.columns, &self.evaluator.void_trials);
        let has_counted = |run: &Run| {
            let mut trials = columns.trials().filter(|trial| !void[*trial]);
            trials.any(|trial| memory::is_lawful(&run.accesses, columns, trial))
        };
        match self.unknown {
            Some(name) => Verdict::NotChecked(name),
            None if self.last.as_ref().is_some_and(has_counted) => Verdict::Checked,
            None => Verdict::NotChecked("no input was found on which it is defined".into()),
        }
    }

    pub(super) fn stage(
        &mut self,
        stage: usize,
        before: &'t Graph,
        after: &'t Graph,
    ) -> Option<Finding> {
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
            self.unknown.get_or_insert_with(|| name.clone());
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
