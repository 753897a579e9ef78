//! `dagdbg asm`.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use super::{Outcome, parallel};
use crate::cli::AsmArgs;
use crate::console::Progress;
use crate::problem::Problem;
use crate::producer::{Assembled, FunctionIndex, Interest, Program};
use crate::{console, files};

pub(super) fn run(arguments: &AsmArgs) -> Result<Outcome, Problem> {
    // Whatever standard input was redirected from is an input too.
    let mut inputs = vec![PathBuf::from("/dev/stdin")];
    let program = arguments
        .compile
        .load(&mut |path| inputs.push(path.to_owned()))?;
    let output = arguments.output.as_deref().filter(|path| *path != "-");
    if let Some(output) = output {
        refuse_to_overwrite(output, &inputs)?;
    }

    let whole = match arguments.compile.function {
        None => assemble_whole(&*program)?,
        Some(_) => None,
    };
    let (text, failed) = match whole {
        Some(Assembled::Text(text)) => (text, Vec::new()),
        Some(Assembled::Failed { function, message }) => {
            return report_whole_failure(&*program, function.as_deref(), &message);
        }
        None => assemble_parts(&*program, arguments)?,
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

/// The assembly of the functions that compile, and the others.
fn assemble_parts(
    program: &dyn Program,
    arguments: &AsmArgs,
) -> Result<(String, Vec<FunctionIndex>), Problem> {
    let functions = arguments.compile.functions(program)?;
    let results = parallel::map("compiling", &functions, |&index| program.assembly(index))?;
    let mut text: String = results.iter().flatten().map(String::as_str).collect();
    if arguments.compile.function.is_none() {
        text += &program.data()?;
    }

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
    let own = trace.and_then(|trace| {
        Some(Problem::of_failure(
            &overview.file,
            &trace,
            trace.failure.as_ref()?,
        ))
    });
    console::report(
        &own.unwrap_or_else(|| Problem::new(format!("llc failed on {}: {message}", overview.file))),
    );
    Ok(Outcome::BackendFailed)
}

pub(super) fn refuse_to_overwrite(output: &Path, inputs: &[PathBuf]) -> Result<(), Problem> {
    if output.is_file() && inputs.iter().any(|input| files::is_same(input, output)) {
        let message = format!("{} is an input, so it is not overwritten", output.display());
        return Err(Problem::new(message));
    }
    Ok(())
}

fn report_failures(program: &dyn Program, failed: &[FunctionIndex]) -> Result<Outcome, Problem> {
    for &index in failed {
        let trace = program.trace(index, &Interest::default())?;
        console::report(&match &trace.failure {
            Some(failure) => Problem::of_failure(&program.overview().file, &trace, failure),
            None => Problem::new(format!(
                "`{}` fails only while it is not recorded",
                trace.name
            )),
        });
    }
    match failed {
        [] => Ok(Outcome::Success),
        _ => Ok(Outcome::BackendFailed),
    }
}
