//! Running one block after each of its steps, and narrowing a difference down to one of them.

use dagdbg_trace::{DagId, Graph, Moment, Name, StageName};

use super::{Checker, Finding, Verdict, log};
use crate::behaviour::{self, Difference};
use crate::blame::{Culprit, Rewriting};
use crate::column::Columns;
use crate::evaluator::{Evaluator, Run};
use crate::inputs::Inputs;
use crate::live_graph::LiveGraph;
use crate::memory;
use crate::plan::Plan;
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
        let plan = Plan::thorough(&checker.dialect, first, &checker.hints);
        let mut search = Self {
            checker,
            dag,
            first,
            evaluator: Evaluator::planned(&checker.dialect, first, plan, Columns::new),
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
            trials.any(|trial| {
                memory::is_lawful(&run.accesses, &self.evaluator.scratch, columns, trial)
            })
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
        let steps = self.checker.steps(stage, self.dag);
        if steps.is_empty() || !self.checker.trace.stages[stage].has_whole_steps {
            let after = LiveGraph::of(after);
            let failure = self.advance(&after)?;
            return Some(self.finding(Moment::after(stage), [&graph, &after], failure));
        }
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
        let world = &self.evaluator.world;
        let found = (world.inputs(trial), difference);
        let (inputs, difference) = suspects.shrink(found, &world.drawn(trial));
        let Blame {
            moment,
            graphs: [before, after],
            culprit,
        } = self.blame(moment, &suspects, (&inputs, &difference));
        let (node, replacement) = culprit.map(|it| (it.node, it.replacement)).unzip();
        let line = |graph: &LiveGraph<'_>, id| Some((id, graph.line(id)?));
        Finding {
            dag: self.dag,
            moment,
            node: node.and_then(|id| line(&before, id)),
            replacement: replacement.flatten().and_then(|id| line(&after, id)),
            line: node.and_then(|id| Some(before.node(id)?.origin?.line)),
            inputs,
            difference,
        }
    }

    /// Asks the trace what was rewritten, and works that out where the trace does not say.
    fn blame(
        &self,
        mut moment: Moment,
        suspects: &Suspects<'_, 't>,
        (inputs, difference): (&Inputs, &Difference),
    ) -> Blame<'t> {
        let stage = &self.checker.trace.stages[moment.stage];
        let steps = self.checker.steps(moment.stage, self.dag);
        let mut graphs = [suspects.before.clone(), suspects.after.clone()];
        let mut culprit = None;
        if let Some(step) = moment.step {
            culprit = self
                .checker
                .work_of_step(moment.stage, step, graphs.each_ref());
        } else if let Some((step, around)) =
            log::wrong_step(suspects, (stage, steps), (inputs, difference))
        {
            culprit = log::replacement(stage, step);
            moment.step = culprit.as_ref().map(|_| step);
            // Without a replacement, the step holds all that the log had left out until then.
            graphs = if culprit.is_some() { around } else { graphs };
        }
        if moment.step.is_none() {
            culprit = suspects.culprit(inputs, rewriting(&stage.name));
        }
        Blame {
            moment,
            graphs,
            culprit,
        }
    }
}

/// Where a fault comes in, with the DAGs on both sides of that.
struct Blame<'t> {
    moment: Moment,
    graphs: [LiveGraph<'t>; 2],
    culprit: Option<Culprit>,
}

fn rewriting(stage: &StageName) -> Rewriting {
    let combines = [
        StageName::COMBINE1,
        StageName::COMBINE_LT,
        StageName::COMBINE_LV,
        StageName::COMBINE2,
    ];
    match combines.contains(stage) {
        true => Rewriting::Combines,
        false => Rewriting::Translates,
    }
}
