//! `dagdbg check`.

mod report;

use dagdbg_check::{Checker, Tally, Verdict};
use dagdbg_trace::BlockFilter;

use super::{Outcome, parallel};
use crate::cli::CheckArgs;
use crate::problem::Problem;
use crate::producer::{FunctionIndex, Interest, Program};
use crate::{blocks, console};

/// What came of one function.
struct Checked {
    verdicts: Vec<Verdict>,
    /// One for each block that failed.
    reports: Vec<String>,
    covers_selection: bool,
    failure: Option<Problem>,
    /// What could not be recorded, if that was the DAGs.
    notes: Vec<String>,
}

pub(super) fn run(arguments: &CheckArgs) -> Result<Outcome, Problem> {
    let program = arguments.compile.load(&mut |_| {})?;
    program.overview().require_functions()?;
    let filter = arguments.block.as_deref().map(BlockFilter::new);
    let functions = arguments.compile.functions(&*program)?;
    let checked = parallel::map("checking", &functions, |&it| {
        check(&*program, it, filter.as_ref())
    })?;

    let failures: Vec<_> = checked
        .iter()
        .filter_map(|it| it.failure.as_ref())
        .collect();
    if failures.is_empty() && checked.iter().all(|it| it.verdicts.is_empty()) {
        return Err(nothing_to_check(filter, &checked));
    }
    let mut tally = Tally::default();
    for function in &checked {
        function.verdicts.iter().for_each(|it| tally.add(it));
        console::print(&function.reports.concat())?;
    }
    failures.iter().copied().for_each(console::report);
    let covers_selection = checked.iter().all(|it| it.covers_selection);
    console::print(&report::summary(&tally, covers_selection))?;
    Ok(match (tally.failed, failures.len()) {
        (0, 0) => Outcome::Success,
        (0, _) => Outcome::BackendFailed,
        _ => Outcome::Found,
    })
}

fn check(
    program: &dyn Program,
    function: FunctionIndex,
    filter: Option<&BlockFilter>,
) -> Result<Checked, Problem> {
    let trace = program.trace(function, &Interest::default())?;
    let checker = Checker::new(&trace);
    let dags = blocks::chosen(&trace, filter);
    let verdicts: Vec<_> = dags.map(|dag| checker.block(dag)).collect();
    let reports = verdicts.iter().filter_map(|verdict| match verdict {
        Verdict::Failed(finding) => Some(report::finding(&trace, finding)),
        _ => None,
    });
    Ok(Checked {
        reports: reports.collect(),
        verdicts,
        covers_selection: checker.covers_selection(),
        failure: program.overview().failure(&trace),
        notes: match trace.dags.is_empty() {
            true => trace.notes.clone(),
            false => Vec::new(),
        },
    })
}

fn nothing_to_check(filter: Option<BlockFilter>, checked: &[Checked]) -> Problem {
    let problem = Problem::new("the run has no DAGs, so there is nothing to check");
    match (filter, checked.iter().find_map(|it| it.notes.first())) {
        (_, Some(note)) => problem.with_help(note),
        (Some(block), None) => blocks::none_matches(&block),
        (None, None) => problem,
    }
}
