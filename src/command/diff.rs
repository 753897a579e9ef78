//! `dagdbg diff`.

mod report;

use std::collections::BTreeSet;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::sync::Arc;

use dagdbg_trace::Timeline;

use super::{Outcome, file_input, parallel};
use crate::cli::DiffArgs;
use crate::console;
use crate::problem::Problem;
use crate::producer::{FunctionIndex, Interest, Program, Request};
use crate::questions::comparison;
use crate::tui::{self, Settings, Start};
use crate::workspace::baseline::Baseline;
use report::Labels;

/// A function in the first run and in the second.
type Pair = (Option<FunctionIndex>, Option<FunctionIndex>);

pub(super) fn run(arguments: &DiffArgs) -> Result<Outcome, Problem> {
    let (first, second) = requests(arguments)?;
    let labels = labels(arguments, &first, &second);
    let old = load(&first)?;
    if io::stdout().is_terminal() {
        let settings = Settings::load()?;
        let theme = settings.theme(arguments.theme.as_deref())?;
        let start = Start {
            keymap: settings.keymap,
            request: second,
            function: arguments.compile.function.clone(),
            stage: None,
            block: None,
            offers_examples: false,
            watches: true,
            baseline: Some(Baseline::given(old, labels.old, labels.new)),
        };
        tui::run(start, &theme)?;
        return Ok(Outcome::Success);
    }
    let new = load(&second)?;
    let notes = [&old, &new].map(|program| program.overview().note.as_deref());
    let notes: BTreeSet<_> = notes.into_iter().flatten().collect();
    notes.into_iter().for_each(console::note);
    print(&*old, &*new, &labels, arguments.compile.function.as_deref())
}

fn requests(arguments: &DiffArgs) -> Result<(Request, Request), Problem> {
    let compile = &arguments.compile;
    let options = arguments.second_options()?;
    match io::stdout().is_terminal() {
        true => compile.start_background_workers()?,
        false => compile.start_workers()?,
    }
    let input = compile.input()?;
    let input = input.ok_or_else(|| Problem::new("name a FILE, or an --example"))?;
    let second = match arguments.second.as_deref() {
        Some(path) if path == "-" && compile.file.as_deref() == Some(Path::new("-")) => {
            return Err(Problem::new("only one of the two can be standard input"));
        }
        Some(path) => file_input(path)?,
        None => input.clone(),
    };
    Ok((compile.request(input)?, options.request(second)?))
}

fn labels(arguments: &DiffArgs, first: &Request, second: &Request) -> Labels {
    let name = second.input.name();
    Labels {
        old: first.input.name().into_owned(),
        new: match &arguments.against {
            Some(options) => format!("{name} {options}"),
            None => name.into_owned(),
        },
    }
}

fn load(request: &Request) -> Result<Arc<dyn Program>, Problem> {
    let program = super::load(request, &mut |_| {})?;
    program.overview().require_functions()?;
    Ok(program)
}

fn print(
    old: &dyn Program,
    new: &dyn Program,
    labels: &Labels,
    function: Option<&str>,
) -> Result<Outcome, Problem> {
    let pairs = pairs(old, new, function)?;
    let unchanged = new.unchanged_since(old);
    let may_differ = |(_, second): &&Pair| second.is_none_or(|it| !unchanged.contains(&it));
    let changed: Vec<_> = pairs.iter().filter(may_differ).copied().collect();
    let reports = parallel::map("comparing", &changed, |&pair| {
        compare(old, new, pair, labels)
    })?;
    let reports: Vec<_> = reports.into_iter().flatten().collect();
    console::print(&report::whole(&reports, pairs.len(), labels))?;
    match reports.as_slice() {
        [] => Ok(Outcome::Success),
        _ => Ok(Outcome::Found),
    }
}

/// How a function differs, if it does.
fn compare(
    old: &dyn Program,
    new: &dyn Program,
    pair: Pair,
    labels: &Labels,
) -> Result<Option<String>, Problem> {
    Ok(match pair {
        (Some(first), Some(second)) => {
            let strictness = comparison::Strictness::between(old.overview(), new.overview());
            report::function(
                &timeline(old, first)?,
                &timeline(new, second)?,
                strictness,
                labels,
            )
        }
        (Some(first), None) => Some(report::only_in(old.overview().name(first), &labels.old)),
        (None, Some(second)) => Some(report::only_in(new.overview().name(second), &labels.new)),
        (None, None) => None,
    })
}

/// The functions of the second run, and then those that only the first has.
fn pairs(old: &dyn Program, new: &dyn Program, name: Option<&str>) -> Result<Vec<Pair>, Problem> {
    let (old, new) = (old.overview(), new.overview());
    if let Some(name) = name {
        return match (old.find(name), new.find(name)) {
            (Err(_), Err(problem)) => Err(problem),
            (first, second) => Ok(vec![(first.ok(), second.ok())]),
        };
    }
    let counterparts = comparison::counterparts(old, new);
    let paired: BTreeSet<_> = counterparts.iter().flatten().copied().collect();
    let gone = old.indices().filter(|index| !paired.contains(index));
    let present = counterparts.into_iter().zip(new.indices().map(Some));
    Ok(present.chain(gone.map(|it| (Some(it), None))).collect())
}

fn timeline(program: &dyn Program, function: FunctionIndex) -> Result<Timeline, Problem> {
    let trace = program.trace(function, &Interest::default());
    trace.map(Timeline::new)
}
