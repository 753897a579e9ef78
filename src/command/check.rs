//! `dagdbg check`.

use std::cmp::Reverse;

use dagdbg_check::{Checker, Finding, Tally, Verdict};
use dagdbg_trace::{BlockFilter, DagId, FunctionTrace};

use super::{Outcome, parallel};
use crate::cli::CheckArgs;
use crate::console;
use crate::problem::Problem;
use crate::producer::{FunctionIndex, Interest, Program};

/// The summary names no more of the nodes that kept blocks from being checked.
const MAX_MYSTERIES: usize = 12;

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
    console::print(&summary(
        &tally,
        checked.iter().all(|it| it.covers_selection),
    ))?;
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
    let dags = (0..trace.dags.len() as u32).map(DagId);
    let dags = dags.filter(|dag| filter.is_none_or(|filter| filter.matches(&trace, *dag)));
    let verdicts: Vec<_> = dags.map(|dag| checker.block(dag)).collect();
    let reports = verdicts.iter().filter_map(|verdict| match verdict {
        Verdict::Failed(finding) => Some(report(&trace, finding)),
        _ => None,
    });
    let (file, failure) = (&program.overview().file, trace.failure.as_ref());
    Ok(Checked {
        reports: reports.collect(),
        verdicts,
        covers_selection: checker.covers_selection(),
        failure: failure.map(|failure| Problem::of_failure(file, &trace, failure)),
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
        (Some(block), None) => Problem::new(format!("there is no block `{block}`")),
        (None, None) => problem,
    }
}

fn report(trace: &FunctionTrace, finding: &Finding) -> String {
    let block = &trace.dags[finding.dag.0 as usize];
    let place = format!("bb.{} {}", block.number.0, trace.label(block));
    let stage = &trace.stages[finding.moment.stage];
    let step = finding.moment.step.map(|position| &stage.steps[position]);
    let rule = step.and_then(|step| {
        let (rule, location) = (step.rule.as_ref()?, step.location.as_ref());
        Some(location.map_or(rule.to_string(), |it| format!("{rule}, at {it}")))
    });
    let line = finding.node.as_ref().and_then(|(id, _)| {
        let mut graphs = trace.stages.iter().filter_map(|it| it.dag(finding.dag));
        let origin = graphs.find_map(|state| state.graph.node(*id))?.origin?;
        let (number, text) = trace.source_line(origin.line)?;
        Some(format!("line {number}: {}", text.trim()))
    });
    let (inputs, difference) = (finding.inputs.to_string(), &finding.difference);
    let side = |value: &str| Some(format!("{}: {value}", difference.subject));
    let doubt = if step.is_some() { "" } else { " (inferred)" };
    let rows = [
        ("rule", rule),
        ("reason", step.map(|step| step.reason.to_string())),
        (
            "node",
            finding
                .node
                .as_ref()
                .map(|(_, line)| format!("{line}{doubt}")),
        ),
        (
            "became",
            finding.replacement.as_ref().map(|(_, line)| line.clone()),
        ),
        ("from", line),
        (
            "input",
            Some(if inputs.is_empty() {
                "any".to_owned()
            } else {
                inputs
            }),
        ),
        ("before", side(&difference.before)),
        ("after", side(&difference.after)),
    ];
    let rows = rows.map(|(label, text)| text.map(|text| format!("  {label:<7} {text}\n")));
    let rows: String = rows.into_iter().flatten().collect();
    let (function, place, stage) = (&trace.name, place.trim_end(), &stage.name);
    format!("=== {function}, {place}: {stage} changes what the block does\n{rows}\n")
}

fn summary(tally: &Tally, covers_selection: bool) -> String {
    let mut mysteries: Vec<_> = tally.not_checked.iter().collect();
    mysteries.sort_by_key(|(_, count)| Reverse(**count));
    let others = mysteries.split_off(mysteries.len().min(MAX_MYSTERIES));
    let others: usize = others.iter().map(|(_, count)| **count).sum();
    let mut text = format!("{tally}\n");
    for (name, count) in mysteries {
        text += &format!("  {count} not checked: {name}\n");
    }
    if others > 0 {
        text += &format!("  {others} not checked: other nodes\n");
    }
    text += match covers_selection {
        true => "Covered: each step from build to isel. Later stages are left to the verifiers.\n",
        false => {
            "Covered: from build up to isel, since this run does not say what its instructions do.\n\
             That stage and the later ones are left to the verifiers.\n"
        }
    };
    let trials = Checker::TRIALS;
    text + &format!("Each block ran on {trials} inputs. This is testing, not proof.\n")
}
