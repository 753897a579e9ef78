//! `dagdbg asm`.

use std::io::{self, IsTerminal};

use super::{Outcome, parallel};
use crate::cli::AsmArgs;
use crate::console::Progress;
use crate::problem::Problem;
use crate::producer::{Assembled, FunctionIndex, Interest, Program};
use crate::{console, files};

pub(super) fn run(arguments: &AsmArgs) -> Result<Outcome, Problem> {
    let output = arguments.output.as_deref().filter(|path| *path != "-");
    let program = arguments.compile.load_for_writing(output, false)?;
    program.require_runnable()?;

    let whole = match arguments.compile.function {
        None => assemble_whole(&*program)?,
        Some(_) => None,
    };
    let (text, failed) = match whole {
        Some(Assembled::Text(text)) => (text, Vec::new()),
        Some(Assembled::Failed { function, message }) => {
            return report_whole_failure(&*program, function.as_deref(), &message);
        }
        None if arguments.compile.function.is_none() => assemble_file(&*program)?,
        None => assemble_functions(&*program, &arguments.compile.functions(&*program)?)?,
    };
    match output {
        // Half a program must not replace a whole one.
        Some(_) if !failed.is_empty() => {}
        Some(path) => files::replace(path, &text)?,
        None if io::stdout().is_terminal() => console::print(&text)?,
        None => console::print_exactly(text.as_bytes())?,
    }
    report_failures(&*program, &failed)
}

pub(super) fn assemble_whole(program: &dyn Program) -> Result<Option<Assembled>, Problem> {
    let _progress = Progress::waiting("compiling the whole file");
    program.assemble(&Interest::default())
}

/// The assembly of the whole file, and the functions that it lacks since they fail.
pub(super) fn assemble_file(
    program: &dyn Program,
) -> Result<(String, Vec<FunctionIndex>), Problem> {
    let functions = Vec::from_iter(program.overview().indices());
    let (text, failed) = assemble_functions(program, &functions)?;
    Ok((program.preamble() + &text + &program.data()?, failed))
}

/// The assembly of the functions that compile, and the others.
fn assemble_functions(
    program: &dyn Program,
    functions: &[FunctionIndex],
) -> Result<(String, Vec<FunctionIndex>), Problem> {
    let results = parallel::map("compiling", functions, |&index| program.assembly(index))?;
    let text = results.iter().flatten().map(String::as_str).collect();
    let failed = functions
        .iter()
        .zip(&results)
        .filter(|(_, result)| result.is_none());
    Ok((text, failed.map(|(&index, _)| index).collect()))
}

/// The function's own trace tells more, if it fails without the others too.
fn report_whole_failure(
    program: &dyn Program,
    function: Option<&str>,
    message: &str,
) -> Result<Outcome, Problem> {
    let overview = program.overview();
    let index = function.and_then(|name| overview.find(name).ok());
    let trace = index
        .map(|index| program.trace(index, &Interest::default()))
        .transpose()?;
    let own = trace.and_then(|trace| overview.failure(&trace));
    let general = || Problem::new(format!("llc failed on {}: {message}", overview.file));
    console::report(&own.unwrap_or_else(general));
    Ok(Outcome::BackendFailed)
}

fn report_failures(program: &dyn Program, failed: &[FunctionIndex]) -> Result<Outcome, Problem> {
    for &index in failed {
        let trace = program.trace(index, &Interest::default())?;
        let name = &trace.name;
        let elusive = || Problem::new(format!("`{name}` fails only while it is not recorded"));
        console::report(&program.overview().failure(&trace).unwrap_or_else(elusive));
    }
    match failed {
        [] => Ok(Outcome::Success),
        _ => Ok(Outcome::BackendFailed),
    }
}
