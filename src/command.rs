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
mod reduce;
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
use crate::producer::{
    self, Build, FunctionIndex, Input, Interest, OnRead, Program, Request, TargetChoice,
};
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
        Some(Command::Reduce(arguments)) => reduce::run(&arguments),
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
        self.load_request(&self.request(self.required_input()?)?, on_read)
    }

    fn required_input(&self) -> Result<Input, Problem> {
        self.input()?.ok_or_else(|| {
            let examples = Example::all().map(|example| example.name);
            Problem::new("name a FILE, - for standard input, or an --example")
                .with_choices(examples)
        })
    }

    fn load_request(
        &self,
        request: &Request,
        on_read: OnRead<'_>,
    ) -> Result<Arc<dyn Program>, Problem> {
        self.start_workers()?;
        let program = load(request, on_read)?;
        let progress = Progress::waiting("compiling the whole file");
        let compiler = program.compiler();
        let lost_failure = compiler.and_then(|it| it.lost_failure(&Interest::default()));
        drop(progress);
        for note in program.overview().note.iter().chain(&lost_failure) {
            console::note(note);
        }
        Ok(program)
    }

    /// Like [`load`](Self::load), for a command that is to write `output`.
    fn load_for_writing(
        &self,
        output: Option<&Path>,
        wants_lines: bool,
    ) -> Result<Arc<dyn Program>, Problem> {
        let mut inputs = Vec::new();
        let request = Request {
            wants_lines,
            ..self.request(self.required_input()?)?
        };
        let program = self.load_request(&request, &mut |path| inputs.push(path.to_owned()))?;
        refuse_overwriting(output, inputs).map(|()| program)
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
        if let Some(from) = &self.from {
            return Build::parse(from, self.file.as_deref()).map(|it| Some(Input::Build(it)));
        }
        let Some(name) = &self.example else {
            return self.file.as_deref().map(file_input).transpose();
        };
        let known = Example::all().map(|example| example.name);
        let example = Example::named(name).ok_or_else(|| Problem::unknown("example", name, known));
        Ok(Some(Input::Example(example?)))
    }

    fn request(&self, input: Input) -> Result<Request, Problem> {
        let llvm = self.llvm_request(&input)?;
        let target = match (&self.target, self.march.as_ref().or(self.mtriple.as_ref())) {
            _ if llvm.program.is_some() => None,
            (Some(target), _) => Some(TargetChoice::parse(target, &self.include)?),
            (None, Some(triple)) => Some(TargetChoice::for_triple(triple)?),
            (None, None) => None,
        };
        Ok(Request {
            input,
            target,
            features: self.mattr.join(","),
            optimize: self.level != Some(0),
            disabled_rules: self.disable_rule.iter().map(Into::into).collect(),
            llvm,
            wants_lines: false,
        })
    }
}

fn load(request: &Request, on_read: OnRead<'_>) -> Result<Arc<dyn Program>, Problem> {
    let _progress = Progress::waiting(&format!("reading {}", request.input.name()));
    producer::load(request, on_read)
}

fn refuse_overwriting(output: Option<&Path>, mut inputs: Vec<PathBuf>) -> Result<(), Problem> {
    // Whatever standard input was redirected from is an input too.
    inputs.push(PathBuf::from("/dev/stdin"));
    let is_input =
        |path: &&Path| path.is_file() && inputs.iter().any(|input| files::is_same(input, path));
    if let Some(output) = output.filter(is_input) {
        let message = format!("{} is an input, so it is not overwritten", output.display());
        return Err(Problem::new(message));
    }
    Ok(())
}

/// A pipe can be read only once, so its text is kept.
fn file_input(path: &Path) -> Result<Input, Problem> {
    if path == "-" {
        Input::from_stream("<stdin>".to_owned(), io::stdin())
    } else if Build::is_script(path) {
        Ok(Input::Build(Build::Script(path.to_owned())))
    } else if path.is_file() {
        Ok(Input::File(path.to_owned()))
    } else {
        Input::from_stream(path.display().to_string(), files::open(path)?)
    }
}
