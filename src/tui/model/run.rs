//! One reading of the user's files, and what has been compiled from it so far.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use dagdbg_trace::{Name, Timeline};

use crate::producer::{Consent, FunctionIndex, Interest, Overview, Program};
use crate::questions::demangle::demangled;
use crate::workspace::baseline::Baseline;
use crate::workspace::checks::{self, Checks, Scope};
use crate::workspace::file_check::{FailedCheck, Verdict};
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
    /// What FileCheck says, if the file has CHECK lines.
    pub(in crate::tui) verdict: Option<Verdict>,
    /// The position of the failed one that is shown.
    pub(in crate::tui) shown_check: usize,
    cache: VecDeque<(FunctionIndex, Arc<Timeline>)>,
    /// In the trace that is awaited, if one is.
    pub(super) tracing: Option<Claim>,

    surveying: Claim,
    checking: Claim,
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
            verdict: None,
            shown_check: 0,
            cache: VecDeque::new(),
            tracing: None,
            surveying: Claim::default(),
            checking: Claim::default(),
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

    pub(in crate::tui) fn failed_checks(&self) -> &[FailedCheck] {
        match &self.verdict {
            Some(Verdict::Failed(failed)) => failed,
            _ => &[],
        }
    }

    /// The first failing function after the current one, going round.
    pub(in crate::tui) fn next_failing(&self) -> Option<FunctionIndex> {
        let mut later = self.failing.iter().filter(|&&other| other > self.function);
        later.next().or(self.failing.first()).copied()
    }

    /// The current function's trace, if it has been made.
    pub(in crate::tui) fn timeline(&self) -> Option<&Arc<Timeline>> {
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

    pub(in crate::tui) fn check(
        &self,
        claim: &Claim,
        scope: Scope,
        consent: Consent,
        known: &Checks,
    ) -> Job {
        let work = checks::Work {
            program: self.program.clone(),
            consent,
            known: known.clone(),
            open: self.function,
            scope,
        };
        self.job(claim.0.clone(), Task::Check(work))
    }

    /// The job that checks the functions that are not open. There is none if each would need
    /// another program to compile it. After a save, it takes those that differ from `earlier`'s,
    /// and starts no emulator. Otherwise the user has asked for all.
    pub(in crate::tui) fn check_others(&mut self, earlier: Option<&Self>) -> Option<Job> {
        let (scope, consent) = match earlier {
            Some(earlier) => (
                Scope::ChangedSince(earlier.program.clone()),
                Consent::Simulate,
            ),
            None => (Scope::Others, Consent::Sample),
        };
        let mut others = self.overview().indices().filter(|it| *it != self.function);
        let lacks_some = others.any(|it| !self.checks.has(it, consent));
        if self.checks.is_under_way || !lacks_some || !self.program.is_self_contained() {
            return None;
        }
        let job = self.check(
            &self.checking,
            scope,
            consent,
            &earlier.unwrap_or(self).checks,
        );
        self.checks.is_under_way = true;
        Some(job)
    }

    pub(in crate::tui) fn cancel_checks(&mut self) {
        (self.checking, self.checks.is_under_way) = Default::default();
    }

    pub(in crate::tui) fn cancel(&mut self) {
        (self.tracing, self.surveying) = Default::default();
        self.cancel_checks();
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
