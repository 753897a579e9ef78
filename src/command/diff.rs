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
use crate::problem::{Problem, stage_named};
use crate::producer::{FunctionIndex, Interest, Program, Request};
use crate::questions::comparison::{self, Comparison, Strictness, Verdict};
use crate::tui::{self, Settings, Start};
use crate::workspace::baseline::Baseline;
use report::Labels;

/// A function in the first run and in the second.
type Pair = (Option<FunctionIndex>, Option<FunctionIndex>);

/// What is compared, and how.
struct Runs<'a> {
    old: Arc<dyn Program>,
    new: Arc<dyn Program>,
    labels: Labels,
    is_of_builds: bool,
    stage: Option<&'a str>,
}

/// What came of comparing one function.
enum Finding {
    Same,
    Differs(String),
    /// The stage that was asked for is not one that both of its runs have.
    LacksStage(Problem),
}

pub(super) fn run(arguments: &DiffArgs) -> Result<Outcome, Problem> {
    let (first, second) = requests(arguments)?;
    let old = load(&first)?;
    let is_other_build = is_other_build(&*old, &first, &second);
    let labels = labels(arguments, &*old, &first, &second);
    if io::stdout().is_terminal() {
        let settings = Settings::load()?;
        let theme = settings.theme(arguments.theme.as_deref())?;
        let mut baseline = Baseline::given(old, labels.old, labels.new);
        baseline.is_other_build = is_other_build;
        let start = Start {
            keymap: settings.keymap,
            request: second,
            function: arguments.compile.function.clone(),
            stage: arguments.stage.clone(),
            block: None,
            offers_examples: false,
            watches: true,
            baseline: Some(baseline),
        };
        tui::run(start, &theme)?;
        return Ok(Outcome::Success);
    }
    let new = load(&second)?;
    let notes = [&old, &new].map(|program| program.overview().note.as_deref());
    let notes: BTreeSet<_> = notes.into_iter().flatten().collect();
    notes.into_iter().for_each(console::note);
    let runs = Runs {
        is_of_builds: is_other_build && new.overview().llc_version().is_some(),
        stage: arguments.stage.as_deref(),
        old,
        new,
        labels,
    };
    runs.print(arguments.compile.function.as_deref())
}

fn requests(arguments: &DiffArgs) -> Result<(Request, Request), Problem> {
    let compile = &arguments.compile;
    let options = compile.against(arguments.against.as_deref().unwrap_or_default())?;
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

/// Whether an llc made the first run, other than the one that the second names. That of a saved run
/// may have been rebuilt since.
fn is_other_build(old: &dyn Program, first: &Request, second: &Request) -> bool {
    let is_other = old.is_self_contained() || first.llvm.program != second.llvm.program;
    old.overview().llc_version().is_some() && is_other
}

/// Each side names its llc, unless both have the same.
fn labels(
    arguments: &DiffArgs,
    program: &dyn Program,
    first: &Request,
    second: &Request,
) -> Labels {
    let mut old = first.input.name().into_owned();
    let mut new = second.input.name().into_owned();
    let option = |llc: &Path| format!(" --llc {}", llc.display());
    if let Some(version) = program.overview().llc_version()
        && is_other_build(program, first, second)
    {
        old += &match first
            .llvm
            .program
            .as_deref()
            .filter(|_| !program.is_self_contained())
        {
            Some(llc) => option(llc),
            None => format!(" (llc {version})"),
        };
        // Another llc can only come from `--against`, which is added below.
        let inherited = second
            .llvm
            .program
            .as_deref()
            .filter(|_| first.llvm.program == second.llvm.program);
        new.extend(inherited.map(option));
    }
    new.extend(arguments.against.as_ref().map(|it| format!(" {it}")));
    Labels { old, new }
}

fn load(request: &Request) -> Result<Arc<dyn Program>, Problem> {
    let program = super::load(request, &mut |_| {})?;
    program.overview().require_functions()?;
    Ok(program)
}

impl Runs<'_> {
    fn print(&self, function: Option<&str>) -> Result<Outcome, Problem> {
        let pairs = pairs(&*self.old, &*self.new, function)?;
        // Only a function that is compiled can tell whether the stage exists.
        let unchanged = match self.stage {
            Some(_) => BTreeSet::new(),
            None => self.new.unchanged_since(&*self.old),
        };
        let may_differ = |(_, second): &&Pair| second.is_none_or(|it| !unchanged.contains(&it));
        let changed: Vec<_> = pairs.iter().filter(may_differ).copied().collect();
        let (mut reports, mut lacking) = (Vec::new(), Vec::new());
        for finding in parallel::map("comparing", &changed, |&pair| self.compare(pair))? {
            match finding {
                Finding::Same => {}
                Finding::Differs(report) => reports.push(report),
                Finding::LacksStage(problem) => lacking.push(problem),
            }
        }
        let compared = pairs.len() - lacking.len();
        if let Some(problem) = lacking.into_iter().next().filter(|_| compared == 0) {
            return Err(problem);
        }
        console::print(&report::whole(&reports, compared, &self.labels))?;
        match reports.as_slice() {
            [] => Ok(Outcome::Success),
            _ => Ok(Outcome::Found),
        }
    }

    fn compare(&self, pair: Pair) -> Result<Finding, Problem> {
        let (old, new, labels) = (self.old.overview(), self.new.overview(), &self.labels);
        let only_in = |name, label| Finding::Differs(report::only_in(name, label));
        Ok(match pair {
            (Some(first), Some(second)) => self.compare_runs(
                &timeline(&*self.old, first)?,
                &timeline(&*self.new, second)?,
            ),
            (Some(first), None) => only_in(old.name(first), &labels.old),
            (None, Some(second)) => only_in(new.name(second), &labels.new),
            (None, None) => Finding::Same,
        })
    }

    fn compare_runs(&self, old: &Timeline, new: &Timeline) -> Finding {
        let strictness = Strictness::between(self.old.overview(), self.new.overview());
        let comparison = Comparison::new(old, new, strictness).of_builds(self.is_of_builds);
        let report = match self.stage.map(|name| compared_stage(&comparison, name)) {
            None => report::function(&comparison, &self.labels),
            Some(Ok(stage)) => report::stage(&comparison, stage, &self.labels),
            Some(Err(problem)) => return Finding::LacksStage(problem),
        };
        report.map_or(Finding::Same, Finding::Differs)
    }
}

fn compared_stage(comparison: &Comparison<'_>, name: &str) -> Result<usize, Problem> {
    let (_, trace) = comparison.traces();
    let name = stage_named(trace, name)?;
    let position = trace.stages.iter().position(|it| it.name == name);
    let compared = position.filter(|&it| comparison.verdict(it) != Verdict::NotCompared);
    compared.ok_or_else(|| {
        Problem::new(format!("the stage {name} is not compared"))
            .with_help("both runs must have the stage, and it must not be IR")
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
