//! `dagdbg check`.

mod report;
mod summary;

use dagdbg_check::{Checker, Judgement, Tally, Verdict};
use dagdbg_trace::BlockFilter;

use super::{Outcome, parallel};
use crate::cli::CheckArgs;
use crate::problem::Problem;
use crate::producer::{Consent, FunctionIndex, Interest, Program};
use crate::{blocks, console};

/// What came of one function.
pub(super) struct Checked {
    pub(super) judgement: Judgement,
    verdicts: Vec<Verdict>,
    /// All that was found wrong in it.
    pub(super) report: String,
    covers_selection: bool,
    pub(super) failure: Option<Problem>,
    /// What could not be recorded, if that was the DAGs.
    notes: Vec<String>,
}

pub(super) fn run(arguments: &CheckArgs) -> Result<Outcome, Problem> {
    let program = arguments.compile.load(&mut |_| {})?;
    program.overview().require_functions()?;
    let filter = arguments.block.as_deref().map(BlockFilter::new);
    let functions = arguments.compile.functions(&*program)?;
    let consent = match functions.len() {
        1 => Consent::Emulate,
        _ => Consent::Sample,
    };
    let checked = parallel::map("checking", &functions, |&it| {
        check(&*program, it, filter.as_ref(), consent)
    })?;

    let failures = Vec::from_iter(checked.iter().filter_map(|it| it.failure.as_ref()));
    let note = checked.iter().find_map(|it| it.notes.first());
    let has_no_blocks = failures.is_empty() && checked.iter().all(|it| it.verdicts.is_empty());
    if let Some(block) = filter.as_ref().filter(|_| has_no_blocks && note.is_none()) {
        return Err(blocks::none_matches(block));
    }
    let mut tally = Tally::default();
    for function in &checked {
        function.verdicts.iter().for_each(|it| tally.add(it));
        console::print(&function.report)?;
    }
    failures.iter().copied().for_each(console::report);
    let judgements = Vec::from_iter(checked.iter().map(|it| &it.judgement));
    let covers_selection = checked.iter().all(|it| it.covers_selection);
    console::print(&summary::summary(&judgements, &tally, covers_selection))?;
    let has_run = judgements
        .iter()
        .any(|it| !matches!(it, Judgement::NotRun(_)));
    Ok(if checked.iter().any(|it| !it.report.is_empty()) {
        Outcome::Found
    } else if !failures.is_empty() {
        Outcome::BackendFailed
    } else if has_run || tally.checked > 0 {
        Outcome::Success
    } else {
        note.inspect(|note| console::note(note));
        Outcome::NothingCompared
    })
}

pub(super) fn check(
    program: &dyn Program,
    function: FunctionIndex,
    filter: Option<&BlockFilter>,
    consent: Consent,
) -> Result<Checked, Problem> {
    let interest = Interest::default();
    let trace = program.trace(function, &interest)?;
    let checker = Checker::new(&trace);
    let dags = blocks::chosen(&trace, filter);
    let verdicts: Vec<_> = dags.map(|dag| checker.block(dag)).collect();
    let judgement = match (&trace.failure, filter) {
        (Some(_), _) => Judgement::NotRun("the backend failed on it".to_owned()),
        (None, Some(_)) => Judgement::NotRun("--block asks for only a part of it".to_owned()),
        (None, None) => program.judge(function, &trace, consent, &interest),
    };
    Ok(Checked {
        report: report::report(&trace, &verdicts, &judgement),
        judgement,
        verdicts,
        covers_selection: checker.covers_selection(),
        failure: program.overview().failure(&trace),
        notes: match trace.dags.is_empty() {
            true => trace.notes.clone(),
            false => Vec::new(),
        },
    })
}
