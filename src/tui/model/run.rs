//! One reading of the user's files, and what has been compiled from it so far.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use dagdbg_trace::{Name, Timeline};

use crate::producer::{FunctionIndex, Interest, Overview, Program};
use crate::questions::demangle::demangled;
use crate::workspace::baseline::Baseline;
use crate::workspace::checks::{self, Checks};
use crate::workspace::worker::{Claim, Generation, Job, Task};

/// How many traces are kept. The oldest gives way.
const CACHE_SIZE: usize = 24;

pub(in crate::tui) struct Run {
    pub(in crate::tui) program: Arc<dyn Program>,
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
    pub(super) tracing: Option<Claim>,

    surveying: Claim,
}

impl Run {
    pub(in crate::tui) fn new(program: Arc<dyn Program>, generation: Generation) -> Self {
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
            surveying: Claim::default(),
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

    pub(in crate::tui) fn has_traces(&self) -> bool {
        !self.cache.is_empty()
    }

    pub(in crate::tui) fn has_wrong_code(&self) -> bool {
        self.checks.wrong().next().is_some()
    }

    /// The first failing function after the current one, going round.
    pub(in crate::tui) fn next_failing(&self) -> Option<FunctionIndex> {
        let mut later = self.failing.iter().filter(|&&other| other > self.function);
        later.next().or(self.failing.first()).copied()
    }

    /// The current function's trace, if it has been made.
    pub(super) fn timeline(&self) -> Option<&Arc<Timeline>> {
        let (_, timeline) = self.cache.iter().find(|(it, _)| *it == self.function)?;
        Some(timeline)
    }

    /// The job that makes it.
    pub(super) fn trace(&mut self) -> Job {
        let interest = self.tracing.insert(Claim::default()).0.clone();
        self.job(interest, Task::Trace(self.program.clone(), self.function))
    }

    /// Takes note that a function's trace has come, or that there won't be one.
    pub(in crate::tui) fn receive(
        &mut self,
        function: FunctionIndex,
        timeline: Option<&Arc<Timeline>>,
    ) {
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

    pub(in crate::tui) fn survey(&self) -> Job {
        self.job(self.surveying.0.clone(), Task::Survey(self.program.clone()))
    }

    pub(super) fn check(&self, function: FunctionIndex, timeline: &Arc<Timeline>) -> Job {
        self.job(
            self.surveying.0.clone(),
            Task::CheckTrace(function, timeline.clone()),
        )
    }

    /// The job that checks the functions that are not open: those that differ from `earlier`'s,
    /// or else all. There is none if each would need another program to run.
    pub(in crate::tui) fn check_others(&mut self, earlier: Option<&Self>) -> Option<Job> {
        let lacks_some = self.checks.count() < self.labels.len() && self.labels.len() > 1;

        if self.checks.is_under_way || !lacks_some || !self.program.is_self_contained() {
            return None;
        }
        let work = checks::Work {
            program: self.program.clone(),
            known: earlier.unwrap_or(self).checks.clone(),
            awaited: earlier.map(|_| self.function),
            earlier: earlier.map(|earlier| earlier.program.clone()),
        };
        self.checks.is_under_way = true;
        Some(self.job(self.surveying.0.clone(), Task::Check(work)))
    }

    pub(in crate::tui) fn cancel(&mut self) {
        (self.tracing, self.surveying) = Default::default();
        self.checks.is_under_way = false;
    }

    pub(in crate::tui) fn as_baseline(&self, new: &Self) -> Baseline {
        let traces = self.cache.iter().cloned().collect();
        Baseline::earlier(self.program.clone(), traces, &new.overview().target)
    }

    pub(in crate::tui) fn job(&self, interest: Interest, task: Task) -> Job {
        Job {
            generation: self.generation,
            interest,
            task,
        }
    }
}
