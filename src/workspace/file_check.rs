//! Checks the assembly against the file's CHECK lines, and finds where in it one has failed.

use dagdbg_llc::Mismatch;
use dagdbg_trace::AssemblyLine;

use crate::producer::{Assembled, FunctionIndex, Interest, Overview, Program};

pub(crate) enum Verdict {
    Passed,
    Failed(Vec<FailedCheck>),
    /// FileCheck is not installed, or cannot be run.
    NotRun(String),
}

pub(crate) struct FailedCheck {
    pub(crate) mismatch: Mismatch,
    pub(crate) place: Option<Place>,
}

/// A line of one function's assembly.
#[derive(Clone)]
pub(crate) struct Place {
    pub(crate) function: FunctionIndex,
    /// The function's lines up to that one, from its label on.
    lines: Vec<String>,
}

/// There is no verdict on a file without CHECK lines, or on one that does not compile.
pub(crate) fn run(program: &dyn Program, interest: &Interest) -> Option<Verdict> {
    let compiler = program.compiler()?;
    let checks = Some(compiler.checks()).filter(|it| !it.is_empty())?;
    let Some(tool) = compiler.tools("FileCheck").into_iter().next() else {
        return Some(Verdict::NotRun("no FileCheck".to_owned()));
    };
    let assembly = whole_assembly(program, interest)?;
    let mut failed = Vec::new();
    for check in checks {
        let mismatches = match check.run(&tool, &assembly, interest.cancel()) {
            Ok(mismatches) => mismatches,
            Err(error) => return Some(Verdict::NotRun(error.to_string())),
        };
        failed.extend(mismatches.into_iter().map(|mismatch| {
            FailedCheck {
                place: (mismatch.output_line)
                    .and_then(|line| Place::of(&assembly, line as usize, program.overview())),
                mismatch,
            }
        }));
    }
    Some(match failed.is_empty() {
        true => Verdict::Passed,
        false => Verdict::Failed(failed),
    })
}

fn whole_assembly(program: &dyn Program, interest: &Interest) -> Option<String> {
    match program.assemble(interest).ok()? {
        Some(Assembled::Text(text)) => Some(text),
        Some(Assembled::Failed { .. }) => None,
        None => {
            let functions = program.overview().indices();
            let code =
                functions.map(|it| program.assembly(it).ok()?.filter(|_| !interest.is_gone()));
            let code: String = code.collect::<Option<_>>()?;
            Some(program.preamble() + &code + &program.data().ok()?)
        }
    }
}

impl Place {
    fn of(assembly: &str, number: usize, overview: &Overview) -> Option<Self> {
        let lines = Vec::from_iter(assembly.lines().take(number));
        let function_at = |(position, line): (usize, &&str)| {
            let (label, _) = line
                .split_once(':')
                .filter(|_| !line.starts_with([' ', '\t']))?;
            let label = label.trim_matches('"');
            // Some systems put an underscore before each symbol.
            let mut names = [Some(label), label.strip_prefix('_')].into_iter().flatten();
            let index =
                names.find_map(|name| overview.functions.iter().position(|it| it == name))?;
            Some((position, FunctionIndex(index)))
        };
        let (start, function) = lines.iter().enumerate().rev().find_map(function_at)?;
        let lines = lines[start..].iter().map(|it| words(it)).collect();
        Some(Self { function, lines })
    }

    /// Its position among the lines of a trace. Those may have more comments than the ones that were
    /// checked, and fewer directives, so they are matched up in order.
    pub(crate) fn position_in(&self, assembly: &[AssemblyLine]) -> Option<usize> {
        let traced = Vec::from_iter(assembly.iter().map(|it| words(&it.text)));
        let mut found = None;
        for line in self.lines.iter().filter(|it| !it.is_empty()) {
            let start = found.map_or(0, |it| it + 1);
            let is_it = |other: &String| other.strip_prefix(line).is_some_and(is_end_of_word);
            let next = traced[start..].iter().position(is_it);
            found = next.map(|it| start + it).or(found);
        }
        found
    }
}

fn is_end_of_word(rest: &str) -> bool {
    rest.is_empty() || rest.starts_with(' ')
}

fn words(line: &str) -> String {
    Vec::from_iter(line.split_whitespace()).join(" ")
}
