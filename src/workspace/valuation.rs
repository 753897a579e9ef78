//! The inputs that the user runs a function and its blocks on, and the values that they give.
//!
//! Only what is drawn is worked out. A small block is run at once, so that its values never flicker.
//! A large one is drawn without them, and leaves [`Work`] for another thread.

mod reading;

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use dagdbg_check::{Input, Inputs, Split, Values};
use dagdbg_trace::{DagId, DagState, Graph, Item, Moment, NodeId, Timeline};

pub(crate) use reading::Reading;

use super::execution::Outcome;

/// A DAG of this many nodes takes about a millisecond to run.
const MAX_SMALL: usize = 400;
/// Each is more than a screen has rows for, before and after a step.
const SMALL_DAGS_KEPT: usize = 256;
const LARGE_DAGS_KEPT: usize = 8;
/// Enough to go to and fro among the machine stages without running them again.
const RUNS_KEPT: usize = 12;

#[derive(Default)]
pub(crate) struct Valuation {
    /// For whatever has no inputs of its own.
    seed: u64,
    given: BTreeMap<Unit, Inputs>,
    known: RefCell<Known>,
    /// The first thing that the last frame had to do without.
    missing: RefCell<Option<Work>>,
    runs: VecDeque<(Moment, Outcome)>,
    /// The function's inputs in the last run that told them. An input on which it cannot be run
    /// is corrected with these.
    pub(crate) function_inputs: Vec<Input>,
    /// The instruction that the user was last on, and which of its turns. Unlike a time, this
    /// means the same in another stage.
    pub(crate) playhead: Option<(Item, usize)>,
}

/// What has inputs: a DAG is run a block at a time, and machine code as a whole.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Unit {
    Block(DagId),
    Function,
}

#[derive(Default)]
struct Known {
    small: VecDeque<(Arc<Graph>, Arc<Values>)>,
    large: VecDeque<(Arc<Graph>, Arc<Values>)>,
    /// Only the cursor's node is ever asked about.
    split: Option<(Half, Option<Split>)>,
}

/// A node that may be a half of a wider value, as of a stage.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Half {
    pub(crate) dag: DagId,
    pub(crate) node: NodeId,
    pub(crate) stage: usize,
}

/// One run of a DAG.
#[derive(Clone)]
pub(crate) struct Work {
    timeline: Arc<Timeline>,
    dag: DagId,
    inputs: Inputs,
    question: Question,
}

#[derive(Clone)]
enum Question {
    Values(Arc<Graph>),
    Split(Half),
}

/// What came of some [`Work`].
pub(crate) struct Evaluated {
    work: Work,
    answer: Answer,
}

enum Answer {
    Values(Arc<Graph>, Values),
    Split(Half, Option<Split>),
}

impl Valuation {
    /// The same inputs for another trace. What was given is for the blocks of one function.
    pub(crate) fn carried(mut self, is_same_function: bool) -> Self {
        if !is_same_function {
            (self.given, self.function_inputs) = Default::default();
        }
        Self {
            seed: self.seed,
            given: self.given,
            function_inputs: self.function_inputs,
            ..Self::default()
        }
    }

    pub(crate) fn inputs(&self, unit: Unit) -> Inputs {
        let given = self.given.get(&unit).cloned();
        given.unwrap_or_else(|| Inputs::generated(self.seed))
    }

    /// The seed of a unit's inputs, unless they were given.
    pub(crate) fn seed_of(&self, unit: Unit) -> Option<u64> {
        (!self.given.contains_key(&unit)).then_some(self.seed)
    }

    pub(crate) fn give(&mut self, unit: Unit, inputs: Inputs) {
        self.known.take();
        (self.runs, self.playhead) = Default::default();
        self.given.insert(unit, inputs);
    }

    /// Generates all inputs anew, from a seed that is `stride` further on.
    pub(crate) fn regenerate(&mut self, stride: i64) {
        *self = Self {
            seed: self.seed.saturating_add_signed(stride),
            function_inputs: std::mem::take(&mut self.function_inputs),
            ..Self::default()
        };
    }

    /// What came of running the machine code of a moment, unless that has yet to come.
    pub(crate) fn run(&self, moment: Moment) -> Option<&Outcome> {
        let (_, outcome) = self.runs.iter().find(|(other, _)| *other == moment)?;
        Some(outcome)
    }

    pub(crate) fn keep_run(&mut self, moment: Moment, outcome: Outcome) {
        if let Ok(replay) = &outcome {
            self.function_inputs.clone_from(&replay.execution.inputs);
        }
        self.runs.push_front((moment, outcome));
        self.runs.truncate(RUNS_KEPT);
    }

    /// The values of a DAG's nodes, unless they have yet to come.
    pub(crate) fn values(&self, timeline: &Arc<Timeline>, state: &DagState) -> Option<Arc<Values>> {
        let known = || self.known.borrow().values(&state.graph);
        known().or_else(|| {
            self.ask(timeline, state, Question::Values(state.graph.clone()));
            known()
        })
    }

    /// The value that a node of `state` is a half of, if it is known to be one.
    pub(crate) fn split(
        &self,
        timeline: &Arc<Timeline>,
        state: &DagState,
        half: Half,
    ) -> Option<Split> {
        let known = || self.known.borrow().split(half);
        known().or_else(|| {
            self.ask(timeline, state, Question::Split(half));
            known()
        })?
    }

    pub(crate) fn take_missing(&mut self) -> Option<Work> {
        self.missing.take()
    }

    /// Keeps an answer, unless the trace or the inputs have changed since it was asked for.
    pub(crate) fn receive(
        &mut self,
        timeline: &Arc<Timeline>,
        Evaluated { work, answer }: Evaluated,
    ) {
        if Arc::ptr_eq(timeline, &work.timeline)
            && work.inputs == self.inputs(Unit::Block(work.dag))
        {
            self.known.get_mut().insert(answer);
        }
    }

    fn ask(&self, timeline: &Arc<Timeline>, state: &DagState, question: Question) {
        let work = || Work {
            timeline: timeline.clone(),
            dag: state.dag,
            inputs: self.inputs(Unit::Block(state.dag)),
            question,
        };
        // Any run starts with the block's first DAG, even that of a step which has few nodes yet.
        let stages = timeline.trace().stages.iter();
        let mut states = stages
            .filter_map(|stage| stage.dag(state.dag))
            .chain([state]);
        if states.all(|state| is_small(&state.graph)) {
            self.known.borrow_mut().insert(work().answer());
        } else {
            self.missing.borrow_mut().get_or_insert_with(work);
        }
    }
}

impl Known {
    fn values(&self, graph: &Arc<Graph>) -> Option<Arc<Values>> {
        let mut all = self.large.iter().chain(self.small.iter().rev());
        let (_, values) = all.find(|(other, _)| Arc::ptr_eq(other, graph))?;
        Some(values.clone())
    }

    fn split(&self, half: Half) -> Option<Option<Split>> {
        let (_, split) = self.split.as_ref().filter(|(other, _)| *other == half)?;
        Some(split.clone())
    }

    fn insert(&mut self, answer: Answer) {
        match answer {
            Answer::Split(half, split) => self.split = Some((half, split)),
            Answer::Values(graph, values) => {
                let (kept, limit) = match is_small(&graph) {
                    true => (&mut self.small, SMALL_DAGS_KEPT),
                    false => (&mut self.large, LARGE_DAGS_KEPT),
                };
                if kept.len() == limit {
                    kept.pop_front();
                }
                kept.push_back((graph, Arc::new(values)));
            }
        }
    }
}

impl Work {
    pub(crate) fn run(&self) -> Evaluated {
        Evaluated {
            work: self.clone(),
            answer: self.answer(),
        }
    }

    fn answer(&self) -> Answer {
        let (trace, inputs) = (self.timeline.trace(), &self.inputs);
        match self.question.clone() {
            Question::Values(graph) => {
                let values = Values::of(trace, self.dag, &graph, inputs);
                Answer::Values(graph, values)
            }
            Question::Split(half) => {
                let split = Split::of(trace, (half.dag, half.node), half.stage, inputs);
                Answer::Split(half, split)
            }
        }
    }
}

fn is_small(graph: &Graph) -> bool {
    graph.nodes().len() <= MAX_SMALL
}
