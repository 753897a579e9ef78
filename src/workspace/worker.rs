//! The slow work, which runs off the interface's thread.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock, Weak};
use std::thread;
use std::time::{Duration, Instant};

use dagdbg_trace::{Maker, Timeline};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::sources::SourceTexts;
use super::{baseline, checks, execution, file_check, reduction, valuation};
use crate::problem::Problem;
use crate::producer::{
    self, Assembled, FunctionIndex, Interest, OnRead, Partial, Program, Reproducer, Request,
};
use crate::questions::view::StageViews;

use crate::workspace::SURVEY_BATCH;

/// How often to look whether a compiler has been linked.
const LINKER_INTERVAL: Duration = Duration::from_millis(250);

/// Counts the loads, so that a report about an earlier one can be dropped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Generation(u64);

pub(crate) struct Job {
    pub(crate) generation: Generation,
    pub(crate) interest: Interest,
    pub(crate) task: Task,
}

/// Keeps jobs wanted. To drop it is to cancel them.
#[derive(Default)]
pub(crate) struct Claim(pub(crate) Interest);

impl Drop for Claim {
    fn drop(&mut self) {
        self.0.withdraw();
    }
}

pub(crate) enum Task {
    /// Read the files again. The result replaces a good run, so all of it is checked first,
    /// but for what that run has checked already.
    Reload(Box<Request>, Option<Arc<dyn Program>>),
    Trace(Arc<dyn Program>, FunctionIndex),

    /// Run FileCheck, and find the functions that fail and bad input that a load did not look for.
    Survey(Arc<dyn Program>),
    Check(checks::Work),
    Reduce(Box<reduction::Work>),
    /// With the call that the debugger is to stop in.
    WriteDebuggerCommand(Arc<dyn Program>, FunctionIndex, Maker),
    Compare(baseline::Work),
    /// With the input, beside which a source file may lie.
    ReadSources(Arc<Timeline>, PathBuf),
    LayOut(Weak<StageViews>),
    Evaluate(valuation::Work),
    Execute(execution::Work),
}

/// Jobs of one lane wait for each other. Nothing that the user waits for is behind a survey.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Lane {
    Loading,
    Tracing,
    Comparing,
    Checking,
    Executing,
    Reducing,
    Viewing,
    /// The work on all functions, which spreads over as many threads as `--jobs` allows.
    Surveying,
}

pub(crate) struct Report {
    pub(crate) generation: Generation,
    pub(crate) elapsed: Duration,
    pub(crate) news: News,
}

pub(crate) enum News {
    Loaded(Result<Arc<dyn Program>, Problem>),
    /// The load has to wait for the compiler to be rebuilt.
    Waiting,
    Partial(PartialTrace),
    Traced(FunctionIndex, Result<Arc<Timeline>, Problem>),
    Sources(SourceTexts),
    Failing(Vec<FunctionIndex>),
    Checked(checks::Found),
    BadInput(Problem),
    Compared(baseline::Found),
    Evaluated(Box<valuation::Evaluated>),
    Executed(execution::Executed),
    Tested(file_check::Verdict),
    /// The command that the IR comes from fails, and llc does not.
    LostFailure(String),
    Reducing(reduction::Tally),
    Reduced(Result<reduction::Written, Problem>),
    DebuggerCommand(Result<Reproducer, Problem>),
}

/// Where a slow producer has got to, and the start of the trace.
pub(crate) struct PartialTrace {
    pub(crate) function: FunctionIndex,
    pub(crate) place: String,
    pub(crate) timeline: Arc<Timeline>,
    pub(crate) is_complete: bool,
}

impl Generation {
    pub(crate) fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

impl Task {
    pub(crate) fn lane(&self) -> Lane {
        match self {
            Self::Reload(..) => Lane::Loading,
            Self::Trace(..) => Lane::Tracing,
            Self::Compare(work) if work.function.is_some() => Lane::Comparing,
            Self::Check(work) if matches!(work.scope, checks::Scope::Open(_)) => Lane::Checking,
            Self::Execute(_) => Lane::Executing,
            Self::ReadSources(..)
            | Self::LayOut(_)
            | Self::Evaluate(_)
            | Self::WriteDebuggerCommand(..) => Lane::Viewing,
            Self::Reduce(_) => Lane::Reducing,
            Self::Survey(_) | Self::Check(_) | Self::Compare(_) => Lane::Surveying,
        }
    }
}

impl Job {
    pub(crate) fn run(self, on_read: OnRead<'_>, send: &mut dyn FnMut(Report)) {
        let began = Instant::now();
        let mut report = |news| {
            if !self.interest.is_gone() {
                send(Report {
                    generation: self.generation,
                    elapsed: began.elapsed(),
                    news,
                });
            }
        };
        match &self.task {
            Task::Reload(request, earlier) => {
                let mut reload = || reload(request, earlier.as_deref(), &self.interest, on_read);
                let mut loaded = reload();
                // The end of a link need not be an event that a watcher sees.
                while loaded.as_ref().is_err_and(Problem::may_pass) && !self.interest.is_gone() {
                    report(News::Waiting);
                    thread::sleep(LINKER_INTERVAL);
                    loaded = reload();
                }
                report(News::Loaded(loaded));
            }
            Task::Reduce(work) => {
                let written = work.run(&mut |tally| report(News::Reducing(tally)));
                report(News::Reduced(written));
            }
            Task::WriteDebuggerCommand(program, function, stop) => {
                report(News::DebuggerCommand(
                    program.debugger_command(*function, stop),
                ));
            }
            Task::Trace(program, function) => {
                trace(&**program, *function, &self.interest, &mut report);
            }
            Task::Check(work) => work.run(&self.interest, &mut |it| report(News::Checked(it))),
            Task::Compare(work) => work.run(&self.interest, &mut |it| report(News::Compared(it))),
            Task::ReadSources(timeline, input) => {
                report(News::Sources(SourceTexts::read(timeline, input)))
            }
            Task::LayOut(views) => StageViews::prepare(views),
            Task::Evaluate(work) => report(News::Evaluated(Box::new(work.run()))),
            Task::Execute(work) => report(News::Executed(work.run(&self.interest))),
            Task::Survey(program) => {
                if let Err(problem) = survey(&**program, &self.interest, &mut report) {
                    report(News::BadInput(problem));
                }
            }
        }
    }
}

fn reload(
    request: &Request,
    earlier: Option<&dyn Program>,
    interest: &Interest,
    on_read: OnRead<'_>,
) -> Result<Arc<dyn Program>, Problem> {
    let program = producer::load_while(request, interest, on_read)?;
    program.overview().require_functions()?;
    if let Some(earlier) = earlier {
        program.learn_from(earlier);
    }
    ahead_of_surveys(|| producer::check_all(&*program, interest))?;
    Ok(program)
}

/// The usual threads may be deep in a survey of the run before, and the user waits for this.
fn ahead_of_surveys<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    static THREADS: OnceLock<Option<ThreadPool>> = OnceLock::new();
    let start = || {
        ThreadPoolBuilder::new()
            .num_threads(rayon::current_num_threads())
            .build()
            .ok()
    };
    match THREADS.get_or_init(start) {
        Some(threads) => threads.install(work),
        None => work(),
    }
}

fn trace(
    program: &dyn Program,
    function: FunctionIndex,
    interest: &Interest,
    report: &mut dyn FnMut(News),
) {
    let indexed = |trace| Arc::new(Timeline::new(trace));
    let mut on_progress = |partial: Partial| {
        report(News::Partial(PartialTrace {
            function,
            place: partial.place,
            timeline: indexed(partial.trace),
            is_complete: partial.is_complete,
        }));
    };
    let trace = program.trace_with_progress(function, interest, &mut on_progress);
    if !interest.is_gone() {
        report(News::Traced(function, trace.map(indexed)));
    }
}

fn survey(
    program: &dyn Program,
    interest: &Interest,
    report: &mut dyn FnMut(News),
) -> Result<(), Problem> {
    if let Some(verdict) = file_check::run(program, interest) {
        report(News::Tested(verdict));
    }
    if let Some(note) = program.compiler().and_then(|it| it.lost_failure(interest)) {
        report(News::LostFailure(note));
    }
    let functions: Vec<_> = program.overview().indices().collect();
    // A program's only function is being traced anyway.
    if functions.len() > 1
        && let Some(Assembled::Failed {
            function: Some(name),
            ..
        }) = program.assemble(interest)?
    {
        report(News::Failing(Vec::from_iter(
            program.overview().find(&name).ok(),
        )));
    }
    for batch in functions.chunks(SURVEY_BATCH) {
        let wanted = batch.par_iter().filter(|_| !interest.is_gone());
        let verdicts: Vec<_> = wanted
            .map(|&index| (index, program.fails(index, interest)))
            .collect();
        let mut failing = Vec::new();
        for (index, fails) in verdicts {
            failing.extend(fails?.then_some(index));
        }
        if !failing.is_empty() {
            report(News::Failing(failing));
        }
    }
    Ok(())
}
