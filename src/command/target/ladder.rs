//! `dagdbg target test`: small programs, each of which needs a little more of a target than the last.

use std::io::{self, IsTerminal};

use dagdbg_check::Judgement;
use dagdbg_trace::Name;

use crate::command::{Outcome, check, parallel};
use crate::console;
use crate::problem::Problem;
use crate::producer::{
    self, Call, Consent, Ending, FunctionIndex, Input, LlvmRequest, Program, Request, TargetChoice,
    TargetFile,
};
use crate::text::TextFile;
use crate::tui::{self, Settings, Start};

macro_rules! rungs {
    ($($name:literal,)*) => {
        &[$(($name, include_str!(concat!("ladder/", $name, ".ll"))),)*]
    };
}

/// In them, `iW` is the integer that is as wide as an address. Every function is run against its IR.
/// A line `; @name(arguments) = result` also runs that one with the code of all that it calls.
const RUNGS: &[(&str, &str)] = rungs![
    "return",
    "arithmetic",
    "constants",
    "globals",
    "branches",
    "selects",
    "calls",
    "frames",
    "64-bit",
    "switch",
    "varargs",
];

/// No rung's run comes near it.
const MAX_INSTRUCTIONS: u64 = 1_000_000;

/// A row of the table is cut after so many.
const MAX_COLUMNS: usize = 110;

/// The first function of a rung that does not pass.
struct Miss {
    function: Name,
    /// In a line.
    summary: String,
    details: Details,
}

enum Details {
    Problem(Problem),
    Report(String),
}

pub(super) fn source(target: &TargetFile, rung: &str) -> Result<String, Problem> {
    let names = RUNGS.iter().map(|(name, _)| *name);
    let found = RUNGS.iter().find(|(name, _)| *name == rung);
    let (_, template) = found.ok_or_else(|| Problem::unknown("rung", rung, names))?;
    Ok(for_width(template, target.load()?.layout().pointer_bits()))
}

fn for_width(template: &str, bits: u32) -> String {
    template.replace("iW", &format!("i{bits}"))
}

pub(super) fn climb(target: &TargetFile, may_debug: bool) -> Result<Outcome, Problem> {
    let bits = target.load()?.layout().pointer_bits();
    let request = |(name, template): &(&str, &str)| Request {
        input: Input::Text(TextFile {
            name: format!("{name}.ll"),
            text: for_width(template, bits).into(),
        }),
        target: Some(TargetChoice::File(target.clone())),
        features: String::new(),
        optimize: true,
        disabled_rules: Vec::new(),
        llvm: LlvmRequest::default(),
        wants_lines: false,
    };
    let misses = parallel::map("testing", RUNGS, |rung| try_rung(&request(rung), rung.1))?;
    console::print(&table(&misses))?;
    let Some((rung, miss)) = RUNGS
        .iter()
        .zip(misses)
        .find_map(|(rung, miss)| Some((rung, miss?)))
    else {
        return Ok(Outcome::Success);
    };
    match &miss.details {
        Details::Problem(problem) => console::report(problem),
        Details::Report(report) => console::print(report)?,
    }
    if may_debug && io::stdout().is_terminal() && io::stdin().is_terminal() {
        debug(request(rung), &miss.function)?;
    }
    Ok(Outcome::Found)
}

fn table(misses: &[Option<Miss>]) -> String {
    let row = |((name, _), miss): (&(&str, &str), &Option<Miss>)| match miss {
        None => format!("✓ {name}\n"),
        Some(miss) => {
            let line = format!("✗ {name:11} @{}: {}", miss.function, miss.summary);
            match line.char_indices().nth(MAX_COLUMNS) {
                Some((end, _)) => format!("{}…\n", &line[..end]),
                None => format!("{line}\n"),
            }
        }
    };
    let passed = misses.iter().filter(|miss| miss.is_none()).count();
    let rows = String::from_iter(RUNGS.iter().zip(misses).map(row));
    format!("{rows}\n{passed} of {} rungs pass\n", RUNGS.len())
}

fn try_rung(request: &Request, template: &str) -> Result<Option<Miss>, Problem> {
    let program = producer::load(request, &mut |_| {})?;
    for function in program.overview().indices() {
        if let Some(miss) = try_function(&*program, function)? {
            return Ok(Some(miss));
        }
    }
    let mut runs = template.lines().filter_map(|line| {
        let (name, rest) = line.strip_prefix("; @")?.split_once('(')?;
        Some((name, rest.split_once(") = ")?))
    });
    runs.find_map(|(name, call)| try_run(&*program, name, call).transpose())
        .transpose()
}

fn try_function(program: &dyn Program, function: FunctionIndex) -> Result<Option<Miss>, Problem> {
    let checked = check::check(program, function, None, Consent::Simulate)?;
    let name = program.overview().name(function);
    // Its own inputs never have the further arguments, so a caller's run has to judge it.
    let is_variadic = name.starts_with("variadic");
    let (summary, details) = match (checked.failure, checked.judgement) {
        (Some(problem), _) => {
            let (message, _) = problem.summary();
            let cause = message.split_once(": ").map_or(message, |(_, cause)| cause);
            (cause.to_owned(), Details::Problem(problem))
        }
        _ if !checked.report.is_empty() => {
            ("wrong code".to_owned(), Details::Report(checked.report))
        }
        (_, Judgement::NotRun(reason)) if !is_variadic => {
            let problem = Problem::new(format!("`{name}` cannot be run: {reason}"));
            (
                format!("cannot be run: {reason}"),
                Details::Problem(problem.with_help("give each instruction a `Meaning`")),
            )
        }
        _ => return Ok(None),
    };
    Ok(Some(Miss {
        function: name.clone(),
        summary,
        details,
    }))
}

fn try_run(
    program: &dyn Program,
    name: &str,
    (arguments, expected): (&str, &str),
) -> Result<Option<Miss>, Problem> {
    let ending = program.run(Call {
        function: program.overview().find(name)?,
        arguments: Some(arguments),
        limit: MAX_INSTRUCTIONS,
        output: &mut io::sink(),
    });
    let problem = match ending {
        Ok(Ending::Returned(value)) if value == expected => return Ok(None),
        Ok(Ending::Returned(value)) => Problem::new(format!(
            "for {arguments} it returns {value}, not {expected}"
        )),
        Ok(Ending::Crashed(problem) | Ending::NotCompiled(problem)) | Err(problem) => problem,
        Ok(Ending::Silenced(error)) => Problem::new(error.to_string()),
    };
    Ok(Some(Miss {
        function: name.into(),
        summary: problem.summary().0.to_owned(),
        details: Details::Problem(problem),
    }))
}

fn debug(request: Request, function: &str) -> Result<(), Problem> {
    let settings = Settings::load()?;
    let theme = settings.theme(None)?;
    let start = Start {
        request,
        function: Some(function.to_owned()),
        stage: None,
        block: None,
        offers_examples: false,
        watches: true,
        keymap: settings.keymap,
        baseline: None,
    };
    tui::run(start, &theme)
}
