//! Runs the built-in backend's code on the simulator.

use std::io::{self, Write};

use dagdbg_check::{Cause, Crash, Outcome, Reference, Run, Simulator, Word};
use dagdbg_ir::{FunctionId, Type};

use super::Builtin;
use crate::panics;
use crate::problem::Problem;
use crate::producer::{Call, Ending, FunctionIndex, Interest, Program};

/// Keeps the error that stopped the program's output.
struct Output<'o> {
    inner: &'o mut dyn Write,
    error: Option<io::Error>,
}

impl Write for Output<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.inner
            .write(bytes)
            .map_err(|error| self.error.insert(error).kind().into())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}

impl Builtin {
    /// `Err` says why nothing can be simulated.
    pub(super) fn simulate<T>(
        &self,
        function: FunctionId,
        work: impl FnOnce(&Simulator<'_>) -> T,
    ) -> Result<T, String> {
        let machine = self.backend().machine(function);
        let processor = machine.processor()?;
        let layout = || self.target.layout().clone();
        let reference = self
            .reference
            .get_or_init(|| Reference::new(self.module.clone(), layout(), None));
        let simulator = Simulator::new(reference.as_ref()?, &processor, &machine);
        panics::catch(|| work(&simulator))
            .map_err(|message| format!("the simulator has a bug: {message}"))
    }

    pub(super) fn run_program(&self, call: Call<'_>) -> Result<Ending, Problem> {
        let (function, name) = (
            self.definitions[call.function.0],
            self.overview.name(call.function),
        );
        let refuse = |reason| Problem::new(format!("cannot run `{name}`: {reason}"));
        // A `main` that is given nothing finds that it has no command line.
        let nothing = if name == "main" {
            "0 ".repeat(self.module.function(function).parameters.len())
        } else {
            String::new()
        };
        let arguments = self.simulate(function, |it| {
            it.arguments(function, call.arguments.unwrap_or(&nothing))
        });
        let arguments = arguments.map_err(refuse)?;
        let arguments = arguments.map_err(|reason| {
            refuse(reason).with_help("give numbers, as in --args '1, -2, 0x10'")
        })?;
        let compile = &mut |id| {
            let body = self.module.body(id).ok()?;
            panics::catch(|| self.backend().machine_code(id, &body))
                .ok()?
                .ok()
        };
        let mut output = Output {
            inner: call.output,
            error: None,
        };
        let run = Run {
            function,
            arguments,
            compile,
            output: &mut output,
            limit: call.limit,
        };
        let (outcome, executed) = self
            .simulate(function, |simulator| simulator.run(run))
            .map_err(refuse)?;
        Ok(match (outcome, output.error) {
            (_, Some(error)) => Ending::Silenced(error),
            (Outcome::Returned(words), _) => Ending::Returned(printed(
                &self.module.function(function).ty.return_type,
                &words,
            )),
            (Outcome::Exited(status), _) => Ending::Returned(format!(
                "{}, by a call to exit",
                status.decimal().unwrap_or_default()
            )),
            (Outcome::Crashed(crash), _) if crash.cause == Cause::Unsupported => {
                return Err(self.crash(&crash, executed));
            }
            (Outcome::Crashed(crash), _) => Ending::Crashed(self.crash(&crash, executed)),
            (Outcome::NotCompiled(id), _) => Ending::NotCompiled(self.failure(id)?),
        })
    }

    fn crash(&self, crash: &Crash, executed: u64) -> Problem {
        let function = self.module.function(crash.function);
        let mut message = format!("`{}` {}", function.name, crash.what);
        message.extend(
            (crash.cause == Cause::Limit).then(|| format!(" after {executed} instructions")),
        );
        message.extend(crash.instruction.as_ref().map(|it| format!(", at `{it}`")));
        let line = function.line + crash.line.map_or(0, |line| line.0);
        let problem = Problem::new(message).at_line(&self.file, line as usize);
        match crash.cause {
            Cause::Fault => problem
                .with_help("`dagdbg check` tells whether the code is at fault, or the program"),
            Cause::Limit => problem.with_help("--limit lets it run longer"),
            Cause::Unsupported => problem,
        }
    }

    /// Why a function does not compile. `Err` is bad input in it.
    fn failure(&self, id: FunctionId) -> Result<Problem, Problem> {
        let position = self.definitions.iter().position(|it| *it == id);
        let trace = self.trace(
            FunctionIndex(position.unwrap_or_default()),
            &Interest::default(),
        )?;
        let failure = self.overview.failure(&trace);
        Ok(failure.unwrap_or_else(|| Problem::new(format!("`{}` does not compile", trace.name))))
    }
}

/// A value as the IR would write it, less its types.
fn printed(ty: &Type, words: &[Word]) -> String {
    let scalar = |word: &Word| match (ty.scalar(), word.to_float()) {
        (Type::Float(_), Some(number)) if word.width() == 32 => format!("{:?}", number as f32),
        (Type::Float(_), Some(number)) => format!("{number:?}"),
        (Type::Float(_) | Type::Pointer { .. }, _) => word.hexadecimal(),
        _ => word.decimal().unwrap_or_default(),
    };
    let list = Vec::from_iter(words.iter().map(scalar)).join(", ");
    match ty {
        Type::Vector { .. } => format!("<{list}>"),
        _ if ty.is_aggregate() => format!("{{ {list} }}"),
        _ => list,
    }
}
