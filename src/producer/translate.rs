//! Making IR of C, Rust and bitcode, with the tools that the user has.

mod build;
mod clang;
mod diagnostic;
mod language;
mod rustc;

use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;

use dagdbg_llc::tool::{self, Output};
use dagdbg_llc::{Launch, Llc};

pub(crate) use build::Build;
pub(super) use build::{Command, Original};
pub(super) use clang::Machine;
pub(super) use language::Language;

use super::input::Code;
use super::{Interest, OnRead, llvm};
use crate::files;
use crate::problem::Problem;
use crate::text::TextFile;

/// A program that is not IR as text.
#[derive(Clone, Debug)]
pub(crate) struct Foreign {
    language: Language,
    /// The file, or only a name if it came through a pipe.
    path: PathBuf,
    piped: Option<Arc<[u8]>>,
}

/// What a backend compiles.
pub(super) struct Ir {
    pub(super) file: TextFile,
    /// The same with line tables, if they were wanted and could be had.
    pub(super) twin: Option<Arc<str>>,
    /// Whether it is what the user wrote, and not a translation.
    pub(super) is_source: bool,
    /// Something about the translation that the user may not expect.
    pub(super) note: Option<String>,
    /// What llc needs, to compile it as the compiler that made it would.
    pub(super) options: Vec<String>,
    /// The command that it was taken from.
    pub(super) original: Option<Original>,
}

/// The circumstances of a translation.
#[derive(Clone, Copy)]
pub(super) struct Translator<'a> {
    /// The llc that is to read the IR, if one is.
    pub(super) llc: Option<&'a Llc>,
    pub(super) optimize: bool,
    pub(super) wants_lines: bool,
    pub(super) interest: &'a Interest,
}

impl Foreign {
    pub(super) fn file(language: Language, path: &Path) -> Self {
        Self {
            language,
            path: path.to_owned(),
            piped: None,
        }
    }

    pub(super) fn piped(language: Language, name: String, bytes: Vec<u8>) -> Self {
        Self {
            language,
            path: name.into(),
            piped: Some(bytes.into()),
        }
    }

    pub(super) fn is_c(&self) -> bool {
        matches!(self.language, Language::C | Language::Cpp)
    }

    pub(super) fn name(&self) -> String {
        self.path.display().to_string()
    }

    /// What to call it on a tool's command line, where `-o.c` and `@a.c` would be options.
    fn argument(&self) -> OsString {
        match self.piped {
            Some(_) => "-".into(),
            None if self.name().starts_with(['-', '@']) => Path::new(".").join(&self.path).into(),
            None => self.path.clone().into(),
        }
    }
}

impl Ir {
    fn written(file: TextFile) -> Self {
        Self {
            file,
            twin: None,
            is_source: true,
            note: None,
            options: Vec::new(),
            original: None,
        }
    }

    /// Its lines are not those of the user's file, so it must not go by that name alone.
    fn translated(source: &str, text: File, note: Option<String>) -> Result<Self, Problem> {
        Ok(Self {
            is_source: false,
            note,
            ..Self::written(files::read_from(format!("{source} (IR)"), text)?)
        })
    }
}

impl Translator<'_> {
    /// `machine` is asked only for a file of C or Rust.
    pub(super) fn ir(
        &self,
        code: Code,
        machine: impl FnOnce(OnRead<'_>) -> Result<Machine, Problem>,
        on_read: OnRead<'_>,
    ) -> Result<Ir, Problem> {
        match code {
            Code::Ir(file) => Ok(Ir::written(file)),
            Code::Command(it) if it.is_rustc() => self.follow_rustc(&it, &it.name(), on_read),
            Code::Command(command) => self.follow_clang(&command, on_read),
            Code::Foreign(foreign) => match foreign.language {
                Language::Bitcode => self.disassemble(&foreign),
                _ => self.compile_twice(&foreign, &machine(on_read)?, on_read),
            },
        }
    }

    /// The compile with line tables runs beside the plain one, so it takes no more time.
    fn compile_twice(
        &self,
        source: &Foreign,
        machine: &Machine,
        on_read: OnRead<'_>,
    ) -> Result<Ir, Problem> {
        let compile = |wants_lines, on_read: OnRead<'_>| {
            let translator = Self {
                wants_lines,
                ..*self
            };
            match source.language {
                Language::Rust => translator.compile_rust(source, machine, on_read),
                _ => translator.compile(source, machine, on_read),
            }
        };
        thread::scope(|scope| {
            let twin = self
                .wants_lines
                .then(|| scope.spawn(|| compile(true, &mut |_| {})));
            let plain = compile(false, on_read)?;
            let twin = twin.and_then(|it| Some(it.join().ok()?.ok()?.file.text));
            Ok(Ir { twin, ..plain })
        })
    }

    fn run(&self, program: &Path, arguments: &[OsString], on: &Foreign) -> Result<Output, Problem> {
        let run = || {
            let mut launch = Launch::new(program);
            launch.arguments(arguments);
            if let Some(bytes) = &on.piped {
                launch.input(bytes)?;
            }
            tool::run(launch, &self.interest.cancel)
        };
        run().map_err(|error| llvm::problem(error, None))
    }

    /// An llvm-dis cannot read what a later LLVM wrote, so each one gets a try.
    fn disassemble(&self, bitcode: &Foreign) -> Result<Ir, Problem> {
        let name = bitcode.name();
        let mut problem = Problem::new(format!(
            "{name} is bitcode, and llvm-dis is not on the PATH"
        ))
        .with_help("install LLVM's tools: `apt install llvm`, or `brew install llvm`");
        for program in tool::find("llvm-dis", self.llc) {
            let arguments = [bitcode.argument(), "-o".into(), "-".into()];
            let output = self.run(&program, &arguments, bitcode)?;
            if output.status.success() {
                return Ir::translated(&name, output.printed, None);
            }
            let (program, complaint) = (program.display(), output.complaint());
            problem = Problem::new(format!("{program} cannot read {name}: {complaint}"))
                .with_help("the file is damaged, or needs the llvm-dis of a later LLVM");
        }
        Err(problem)
    }
}
