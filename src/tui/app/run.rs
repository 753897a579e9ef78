//! One reading of the user's files, and what has been compiled from it so far.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use dagdbg_trace::{Name, Timeline};

use crate::producer::{FunctionIndex, Interest, Overview, Program, RunLines};
use crate::questions::demangle::demangled;
use crate::workspace::baseline::Baseline;
use crate::workspace::checks::{self, Checks};
use crate::workspace::worker::{Generation, Job, Task};

/// How many traces are kept. The oldest gives way.
const CACHE_SIZE: usize = 24;

pub(in crate::tui) struct Run {
    program: Arc<dyn Program>,
    pub(in crate::tui) warnings: Vec<String>,
    /// What each function is called on the screen.
    labels: Vec<Name>,
    pub(super) generation: Generation,
    /// The function that the user wants to see.
    pub(in crate::tui) function: FunctionIndex,
    pub(in crate::tui) failing: BTreeSet<FunctionIndex>,
    pub(in crate::tui) checks: Checks,
    cache: VecDeque<(FunctionIndex, Arc<Timeline>)>,
    /// In the trace that is awaited, if one is.
    tracing: Option<Interest>,
    surveying: Interest,
}

/// A function's trace, or the job that will make it.
pub(super) enum Opening {
    Ready(Arc<Timeline>),
    Needs(Box<Job>),
}

impl Run {
    pub(super) fn new(program: Arc<dyn Program>, generation: Generation) -> Self {
        Self {
            warnings: program.warnings(),
            labels: program.overview().functions.iter().map(demangled).collect(),
            program,
            generation,
            function: FunctionIndex(0),
            failing: BTreeSet::new(),
            checks: Checks::default(),
            cache: VecDeque::new(),
            tracing: None,
            surveying: Interest::default(),
        }
    }

    pub(in crate::tui) fn overview(&self) -> &Overview {
        self.program.overview()
    }

    pub(in crate::tui) fn label(&self, function: FunctionIndex) -> &Name {
        &self.labels[function.0]
    }

    pub(in crate::tui) fn is_compiling(&self) -> bool {
        self.tracing.is_some()
    }

    pub(super) fn has_traces(&self) -> bool {
        !self.cache.is_empty()
    }

    pub(in crate::tui) fn has_wrong_code(&self) -> bool {
        self.checks.wrong().next().is_some()
    }

    /// The first failing function after the current one, going round.
    pub(super) fn next_failing(&self) -> Option<FunctionIndex> {
        let mut later = self.failing.iter().filter(|&&other| other > self.function);
        later.next().or(self.failing.first()).copied()
    }

    /// Makes a function the current one.
    pub(super) fn open(&mut self, function: FunctionIndex) -> Opening {
        self.function = function;
        self.tracing.take().inspect(Interest::withdraw);
        if let Some((_, timeline)) = self.cache.iter().find(|(other, _)| *other == function) {
            return Opening::Ready(timeline.clone());
        }
        let interest = self.tracing.insert(Interest::default()).clone();
        let job = self.job(interest, Task::Trace(self.program.clone(), function));
        Opening::Needs(Box::new(job))
    }

    /// Takes note that a function's trace has come, or that there won't be one.
    pub(super) fn receive(&mut self, function: FunctionIndex, timeline: Option<&Arc<Timeline>>) {
        if function == self.function {
            self.tracing = None;
        }
        let Some(timeline) = timeline else {
            return;
        };
        if timeline.trace().failure.is_some() {
            self.failing.insert(function);
        }
        self.cache.retain(|(other, _)| *other != function);
        self.cache.push_front((function, timeline.clone()));
        self.cache.truncate(CACHE_SIZE);
    }

    pub(super) fn survey(&self) -> Job {
        self.job(self.surveying.clone(), Task::Survey(self.program.clone()))
    }

    /// The job that checks the functions that are not open: those that differ from `earlier`'s,
    /// or else all. There is none if each would need another program to run.
    pub(super) fn check_others(&mut self, earlier: Option<&Self>) -> Option<Job> {
        let lacks_some = self.checks.count() < self.labels.len() && self.labels.len() > 1;
        let is_possible = self.program.is_self_contained() && !self.surveying.is_gone();
        if self.checks.is_under_way || !lacks_some || !is_possible {
            return None;
        }
        let work = checks::Work {
            program: self.program.clone(),
            known: earlier.unwrap_or(self).checks.clone(),
            awaited: earlier.map(|_| self.function),
            earlier: earlier.map(|earlier| earlier.program.clone()),
        };
        self.checks.is_under_way = true;
        Some(self.job(self.surveying.clone(), Task::Check(work)))
    }

    pub(in crate::tui) fn run_lines(&self) -> Option<&RunLines> {
        self.program.run_lines()
    }

    pub(super) fn has_source(&self) -> bool {
        self.program.has_source()
    }

    pub(super) fn rules(&self) -> &[Name] {
        self.program.rules()
    }

    pub(super) fn reproduce(&self) -> Job {
        self.job(
            Interest::default(),
            Task::Reproduce(self.program.clone(), self.function),
        )
    }

    pub(super) fn cancel(&mut self) {
        self.surveying.withdraw();
        self.checks.is_under_way = false;
        self.tracing.take().inspect(Interest::withdraw);
    }

    pub(super) fn program(&self) -> &Arc<dyn Program> {
        &self.program
    }

    pub(super) fn as_baseline(&self, new: &Self) -> Baseline {
        let traces = self.cache.iter().cloned().collect();
        Baseline::earlier(self.program.clone(), traces, &new.overview().target)
    }

    pub(super) fn job(&self, interest: Interest, task: Task) -> Job {
        Job {
            generation: self.generation,
            interest,
            task,
        }
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        self.cancel();
    }
}
