//! `dagdbg run`.

use std::io::{self, BufWriter, IsTerminal, Write};

use super::Outcome;
use crate::cli::RunArgs;
use crate::console;
use crate::problem::Problem;
use crate::producer::{Call, Ending};

pub(super) fn run(arguments: &RunArgs) -> Result<Outcome, Problem> {
    let program = arguments.compile.load(&mut |_| {})?;
    let overview = program.overview();
    overview.require_functions()?;
    program.require_runnable()?;
    let function = match (&arguments.compile.function, overview.indices().next()) {
        (Some(name), _) => overview.find(name)?,
        (None, Some(only)) if overview.functions.len() == 1 => only,
        (None, _) => overview.find("main").map_err(|_| {
            Problem::new("there is no `main`, so name a function with -f")
                .with_choices(&overview.functions)
        })?,
    };
    // A terminal gets each line as it is printed.
    let capacity = if io::stdout().is_terminal() {
        0
    } else {
        1 << 16
    };
    let mut output = BufWriter::with_capacity(capacity, io::stdout().lock());
    let ending = program.run(Call {
        function,
        arguments: arguments.args.as_deref(),
        limit: arguments.limit,
        output: &mut output,
    });
    console::written(output.flush())?;
    Ok(match ending? {
        Ending::Returned(value) => {
            console::tell(format!("returned {value}").trim_end());
            Outcome::Success
        }
        Ending::Silenced(error) => console::written(Err(error)).map(|()| Outcome::Success)?,
        Ending::Crashed(problem) => {
            console::report(&problem);
            Outcome::Found
        }
        Ending::NotCompiled(problem) => {
            console::report(&problem);
            Outcome::BackendFailed
        }
    })
}
