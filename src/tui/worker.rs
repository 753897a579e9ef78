//! The slow work, which runs off the interface's thread.

use std::sync::Arc;
use std::time::{Duration, Instant};

use dagdbg_trace::Timeline;
use rayon::prelude::*;

use crate::problem::Problem;
use crate::producer::{self, FunctionIndex, Interest, OnRead, Program, Request};

/// A survey reports after this many functions.
const SURVEY_BATCH: usize = 32;

/// Counts the loads, so that a report about an earlier one can be dropped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Generation(u64);

pub(super) struct Job {
    pub(super) generation: Generation,
    pub(super) interest: Interest,
    pub(super) task: Task,
}

pub(super) enum Task {
    /// Read the files again. The result replaces a good run, so all of it is checked first.
    Reload(Request),
    Trace(Arc<dyn Program>, FunctionIndex),
    /// Find the functions that fail, and bad input that a load did not look for.
    Survey(Arc<dyn Program>),
}

pub(super) struct Report {
    pub(super) generation: Generation,
    pub(super) elapsed: Duration,
    pub(super) finding: Finding,
}

pub(super) enum Finding {
    Loaded(Result<Arc<dyn Program>, Problem>),
    /// A function's trace. A later one replaces it, so a slow producer can report as it goes.
    Traced(FunctionIndex, Result<Arc<Timeline>, Problem>),
    Failing(Vec<FunctionIndex>),
    BadInput(Problem),
}

impl Generation {
    pub(super) fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

impl Job {
    pub(super) fn run(self, on_read: OnRead<'_>, send: &mut dyn FnMut(Report)) {
        let began = Instant::now();
        let mut report = |finding| {
            if !self.interest.is_gone() {
                send(Report {
                    generation: self.generation,
                    elapsed: began.elapsed(),
                    finding,
                });
            }
        };
        match &self.task {
            Task::Reload(request) => report(Finding::Loaded(reload(request, on_read))),
            Task::Trace(program, function) => {
                let trace = program.trace(*function, &self.interest);
                report(Finding::Traced(
                    *function,
                    trace.map(Timeline::new).map(Arc::new),
                ));
            }
            Task::Survey(program) => {
                if let Err(problem) = survey(&**program, &self.interest, &mut report) {
                    report(Finding::BadInput(problem));
                }
            }
        }
    }
}

fn reload(request: &Request, on_read: OnRead<'_>) -> Result<Arc<dyn Program>, Problem> {
    let program = producer::load(request, on_read)?;
    program.overview().require_functions()?;
    producer::check_all(&*program)?;
    Ok(program)
}

fn survey(
    program: &dyn Program,
    interest: &Interest,
    report: &mut dyn FnMut(Finding),
) -> Result<(), Problem> {
    let functions: Vec<_> = program.overview().indices().collect();
    for batch in functions.chunks(SURVEY_BATCH) {
        let wanted = batch.par_iter().filter(|_| !interest.is_gone());
        let verdicts: Vec<_> = wanted.map(|&index| (index, program.fails(index))).collect();
        let mut failing = Vec::new();
        for (index, fails) in verdicts {
            failing.extend(fails?.then_some(index));
        }
        if !failing.is_empty() {
            report(Finding::Failing(failing));
        }
    }
    Ok(())
}
