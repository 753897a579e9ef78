//! `dagdbg record`.

use std::io::{self, IsTerminal};

use dagdbg_trace::{Contents, ModuleAssembly, PackedTrace, SavedFunction, SavedRun, SavedRunError};

use super::asm::{assemble_file, assemble_whole};
use super::{Outcome, parallel};
use crate::cli::RecordArgs;
use crate::problem::Problem;
use crate::producer::{Assembled, FunctionIndex, Interest, Overview, Program, join_notes};
use crate::{console, files};

struct Recorded {
    function: SavedFunction,
    trace: PackedTrace,
    failure: Option<Problem>,
}

pub(super) fn run(arguments: &RecordArgs) -> Result<Outcome, Problem> {
    let RecordArgs { compile, output } = arguments;
    let program = compile.load_for_writing(Some(output), true)?;
    let overview = program.overview();
    overview.require_functions()?;
    if output == "-" && io::stdout().is_terminal() {
        return Err(Problem::new("a saved run is not text").with_help("name a file with -o"));
    }

    let functions = compile.functions(&*program)?;
    let recorded = parallel::map("recording", &functions, |&index| record(&*program, index))?;
    let contents = Contents {
        file: overview.file.clone(),
        target: overview.target.clone(),
        note: note(overview, &compile.disable_rule),
        functions: recorded.iter().map(|it| it.function.clone()).collect(),
        assembly: match compile.function {
            Some(_) => ModuleAssembly::Data(String::new()),
            None => module_assembly(&*program),
        },
    };
    let (traces, failures): (Vec<_>, Vec<_>) = recorded
        .into_iter()
        .map(|it| (it.trace, it.failure))
        .unzip();
    let bytes = SavedRun::write(&contents, &traces).map_err(cannot_save)?;
    if output == "-" {
        console::print_exactly(&bytes)?;
    } else {
        files::replace(output, bytes)?;
    }

    if failures.iter().all(Option::is_none) {
        return Ok(Outcome::Success);
    }
    failures.iter().flatten().for_each(console::report);
    console::note("the run is saved, with all that led to the failure");
    Ok(Outcome::BackendFailed)
}

/// Whoever opens the run must know that it is not what the backend does by itself.
fn note(overview: &Overview, disabled: &[String]) -> Option<String> {
    let without =
        (!disabled.is_empty()).then(|| format!("recorded without {}", disabled.join(", ")));
    join_notes([without, overview.note.clone()])
}

fn record(program: &dyn Program, index: FunctionIndex) -> Result<Recorded, Problem> {
    let trace = program.explained_trace(index, &Interest::default())?;
    let failure = program.overview().failure(&trace);
    Ok(Recorded {
        function: SavedFunction {
            name: trace.name.clone(),
            fails: failure.is_some(),
        },
        trace: PackedTrace::new(&trace).map_err(cannot_save)?,
        failure,
    })
}

/// The traces are worth saving even if there is no assembly, so the reason is kept for `asm`.
fn module_assembly(program: &dyn Program) -> ModuleAssembly {
    let assembly = assemble_whole(program).and_then(|whole| match whole {
        None if program.preamble().is_empty() => program.data().map(ModuleAssembly::Data),
        // The format has no place for a preamble by itself.
        None => match assemble_file(program)? {
            (text, failed) if failed.is_empty() => Ok(ModuleAssembly::Whole(text)),
            _ => program.data().map(ModuleAssembly::Data),
        },
        Some(Assembled::Text(text)) => Ok(ModuleAssembly::Whole(text)),
        Some(Assembled::Failed { function, message }) => Ok(ModuleAssembly::Failed {
            function: function.map(Into::into),
            message,
        }),
    });
    assembly.unwrap_or_else(|problem| ModuleAssembly::Refused(problem.summary().0.to_owned()))
}

fn cannot_save(error: SavedRunError) -> Problem {
    Problem::new(format!("the run {error}, so it cannot be saved"))
}
