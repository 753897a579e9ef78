//! Acting on the command line: one module per command.

mod asm;
mod check;
mod debug;
mod diff;
mod dump;
mod explain;
mod llc;
mod man;
mod parallel;
mod record;
mod run;
mod target;

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use clap::CommandFactory;

use crate::cli::{Cli, Command, CompileArgs};
use crate::console::Progress;
use crate::examples::Example;
use crate::problem::Problem;
use crate::producer::{self, FunctionIndex, Input, OnRead, Program, Request, TargetChoice};
use crate::{console, files};

/// How a command ended. The numbers are the exit statuses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Success = 0,
    Found = 1,
    BadInput = 2,
    BackendFailed = 3,
    NothingCompared = 4,
}

pub(crate) fn run(cli: Cli) -> Result<Outcome, Problem> {
    match cli.command {
        None => debug::run(cli.debug),
        Some(Command::Dump(arguments)) => dump::run(&arguments),
        Some(Command::Asm(arguments)) => asm::run(&arguments),
        Some(Command::Check(arguments)) => check::run(&arguments),
        Some(Command::Run(arguments)) => run::run(&arguments),
        Some(Command::Diff(arguments)) => diff::run(&arguments),
        Some(Command::Record(arguments)) => record::run(&arguments),
        Some(Command::Explain(arguments)) => explain::run(&arguments),
        Some(Command::Target(command)) => target::run(command),
        Some(Command::Man { folder }) => man::run(&folder),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "dagdbg", &mut script);
            console::print_exactly(&script)?;
            Ok(Outcome::Success)
        }
    }
}

impl From<Outcome> for ExitCode {
    fn from(outcome: Outcome) -> Self {
        Self::from(outcome as u8)
    }
}

impl CompileArgs {
    /// Loads the program for a command that prints.
    fn load(&self, on_read: OnRead<'_>) -> Result<Arc<dyn Program>, Problem> {
        self.start_workers()?;
        let input = self.input()?.ok_or_else(|| {
            let examples = Example::all().map(|example| example.name);
            Problem::new("name a FILE, - for standard input, or an --example")
                .with_choices(examples)
        })?;
        let program = load(&self.request(input)?, on_read)?;
        if let Some(note) = &program.overview().note {
            console::note(note);
        }
        Ok(program)
    }

    /// Like [`load`](Self::load), for a command that is to write `output`.
    fn load_for_writing(&self, output: Option<&Path>) -> Result<Arc<dyn Program>, Problem> {
        // Whatever standard input was redirected from is an input too.
        let mut inputs = vec![PathBuf::from("/dev/stdin")];
        let program = self.load(&mut |path| inputs.push(path.to_owned()))?;
        let is_input =
            |path: &&Path| path.is_file() && inputs.iter().any(|input| files::is_same(input, path));
        if let Some(output) = output.filter(is_input) {
            let message = format!("{} is an input, so it is not overwritten", output.display());
            return Err(Problem::new(message));
        }
        Ok(program)
    }

    fn functions(&self, program: &dyn Program) -> Result<Vec<FunctionIndex>, Problem> {
        match &self.function {
            Some(name) => Ok(vec![program.overview().find(name)?]),
            None => Ok(program.overview().indices().collect()),
        }
    }

    fn start_workers(&self) -> Result<(), Problem> {
        // Without a number, they start when they are first needed, which may be never.
        self.jobs
            .map_or(Ok(()), |jobs| parallel::start(Some(jobs), || ()))
    }

    /// In the debugger they survey the file, which must not hold up a key or a save.
    fn start_background_workers(&self) -> Result<(), Problem> {
        parallel::start(self.jobs, parallel::lower_priority)
    }

    fn input(&self) -> Result<Option<Input>, Problem> {
        let Some(name) = &self.example else {
            return self.file.as_deref().map(file_input).transpose();
        };
        let known = Example::all().map(|example| example.name);
        let example = Example::named(name).ok_or_else(|| Problem::unknown("example", name, known));
        Ok(Some(Input::Example(example?)))
    }

    fn request(&self, input: Input) -> Result<Request, Problem> {
        let target = match (&self.target, self.march.as_ref().or(self.mtriple.as_ref())) {
            _ if self.llc.llc.is_some() => None,
            (Some(target), _) => Some(TargetChoice::parse(target)?),
            (None, Some(triple)) => Some(TargetChoice::for_triple(triple)?),
            (None, None) => None,
        };
        Ok(Request {
            input,
            target,
            features: self.mattr.join(","),
            optimize: self.level != Some(0),
            disabled_rules: self.disable_rule.iter().map(Into::into).collect(),
            llvm: self.llvm_request()?,
        })
    }
}

fn load(request: &Request, on_read: OnRead<'_>) -> Result<Arc<dyn Program>, Problem> {
    let _progress = Progress::waiting(&format!("reading {}", request.input.name()));
    producer::load(request, on_read)
}

/// A pipe can be read only once, so its text is kept.
fn file_input(path: &Path) -> Result<Input, Problem> {
    if path == "-" {
        Input::from_stream("<stdin>".to_owned(), io::stdin())
    } else if path.is_file() {
        Ok(Input::File(path.to_owned()))
    } else {
        Input::from_stream(path.display().to_string(), files::open(path)?)
    }
}
