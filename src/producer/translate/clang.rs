//! Compiling C to IR.

use std::collections::BTreeSet;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use dagdbg_llc::tool::{self, Output};

use super::diagnostic::{self, Diagnostic, Frontend};
use super::{Foreign, Ir, Language, Translator};
use crate::files;
use crate::problem::Problem;
use crate::producer::OnRead;

/// Holds further options for clang.
const VARIABLE: &str = "DAGDBG_CFLAGS";

/// `-H` lists each header as it is opened, even if the compile then fails.
const OPTIONS: [&str; 11] = [
    "-fomit-frame-pointer",
    "-fno-crash-diagnostics",
    "-S",
    "-emit-llvm",
    "-o",
    "-",
    "-H",
    "-w",
    "-fno-discard-value-names",
    "-fno-caret-diagnostics",
    "-fno-color-diagnostics",
];

/// Only this version of DWARF has a checksum of each file. It comes first, as it implies all of `-g`.
const LINE_TABLES: [&str; 2] = ["-gdwarf-5", "-gline-tables-only"];

/// Where distributions put the headers of a C library that suits any machine.
const BARE_METAL_HEADERS: [&str; 2] = [
    "/usr/lib/picolibc/riscv64-unknown-elf/include",
    "/usr/include/newlib",
];

/// What C is compiled for.
pub(in crate::producer) struct Machine {
    pub(in crate::producer) triple: String,
    pub(in crate::producer) options: &'static [&'static str],
    /// Whether the user asked for it. If not, the machine that we run on may take its place.
    pub(in crate::producer) is_chosen: bool,
}

impl Translator<'_> {
    pub(super) fn compile(
        &self,
        source: &Foreign,
        machine: &Machine,
        on_read: OnRead<'_>,
    ) -> Result<Ir, Problem> {
        let clang = &self.find_clang(&source.name())?;
        let mut output = self.run_clang(clang, source, Some(machine), on_read)?;
        let mut note = None;
        let missing = Diagnostic::first(&output).and_then(|error| error.missing_header());
        if let Some(header) = missing.filter(|_| !machine.is_chosen) {
            note = Some(format!("compiled for the host, to find {header}"));
            output = self.run_clang(clang, source, None, on_read)?;
        }
        match output.status.success() {
            true => Ir::translated(&source.name(), output.printed, note),
            false => Err(problem(source, &output)),
        }
    }

    pub(super) fn find_clang(&self, source: &str) -> Result<PathBuf, Problem> {
        let found = tool::find("clang", self.llc).into_iter().next();
        found.ok_or_else(|| {
            Problem::new(format!("{source} needs clang, which is not on the PATH"))
                .with_help("install it: `apt install clang`, or `xcode-select --install`")
        })
    }

    fn run_clang(
        &self,
        clang: &Path,
        source: &Foreign,
        machine: Option<&Machine>,
        on_read: OnRead<'_>,
    ) -> Result<Output, Problem> {
        let arguments = self.arguments(source, machine)?;
        let run = || self.run(clang, &arguments, source);
        watching_headers(run, Path::new(""), on_read)
    }

    fn arguments(
        &self,
        source: &Foreign,
        machine: Option<&Machine>,
    ) -> Result<Vec<OsString>, Problem> {
        let mut arguments = Vec::from(OPTIONS.map(OsString::from));
        arguments.push(if self.optimize { "-O2" } else { "-O0" }.into());
        arguments.extend(
            LINE_TABLES
                .map(OsString::from)
                .into_iter()
                .filter(|_| self.wants_lines),
        );
        let own = env::var(VARIABLE).unwrap_or_default();
        if let Some(machine) = machine {
            arguments.push(format!("--target={}", machine.triple).into());
            arguments.extend(machine.options.iter().map(Into::into));
        }
        let words = shlex::split(&own).ok_or_else(|| {
            Problem::new(format!("cannot read ${VARIABLE}: a quote is not closed"))
        })?;
        arguments.extend(words.into_iter().map(Into::into));
        if machine.is_some_and(Machine::is_bare_metal) && !own.contains("sysroot") {
            let library = BARE_METAL_HEADERS.iter().find(|it| Path::new(it).is_dir());
            arguments.extend(library.map(|folder| format!("-isystem{folder}").into()));
        }
        arguments.push(match source.language {
            Language::Cpp => "-xc++".into(),
            _ => "-xc".into(),
        });
        arguments.push(source.argument());
        Ok(arguments)
    }
}

impl Machine {
    fn is_bare_metal(&self) -> bool {
        let systems = ["apple", "bsd", "darwin", "linux", "wasi", "windows"];
        !systems.iter().any(|system| self.triple.contains(system))
    }
}

/// `run` has clang list its headers, in `folder`.
pub(super) fn watching_headers(
    mut run: impl FnMut() -> Result<Output, Problem>,
    folder: &Path,
    on_read: OnRead<'_>,
) -> Result<Output, Problem> {
    let mut run = || {
        let began = SystemTime::now();
        let output = run()?;
        let headers = Vec::from_iter(headers(&output).iter().map(|it| folder.join(it)));
        headers.iter().for_each(|header| on_read(header));
        let is_stale = headers
            .iter()
            .any(|header| has_changed_since(header, began));
        Ok((output, is_stale))
    };
    // A header is watched only after clang has read it, so a save in between would be missed.
    match run()? {
        (output, false) => Ok(output),
        (_, true) => run().map(|(output, _)| output),
    }
}

/// The headers that were opened, and the place where a missing one may yet be created.
fn headers(output: &Output) -> BTreeSet<PathBuf> {
    let opened = output.messages.lines().filter_map(|line| {
        let path = line.strip_prefix('.')?.trim_start_matches('.');
        Some(path.strip_prefix(' ')?.into())
    });
    let missing = Diagnostic::first(output)
        .and_then(|error| Some(Path::new(error.file).with_file_name(error.missing_header()?)));
    opened.chain(missing).collect()
}

fn has_changed_since(path: &Path, then: SystemTime) -> bool {
    let modified = path.metadata().and_then(|file| file.modified());
    modified.is_ok_and(|modified| (then..SystemTime::now()).contains(&modified))
}

fn problem(source: &Foreign, output: &Output) -> Problem {
    let Some(error) = Diagnostic::first(output) else {
        let problem = diagnostic::failure(Frontend::Clang, &source.name(), Path::new(""), output);
        return problem.with_help(format!(
            "options for clang, such as --target, go in ${VARIABLE}"
        ));
    };
    let file = match &source.piped {
        Some(bytes) if error.file == "<stdin>" => files::read_from(source.name(), &**bytes),
        _ => error.read(Path::new("")),
    };
    let problem = error.problem(Frontend::Clang, file.ok());
    match error.missing_header() {
        Some(_) => problem.with_help(format!(
            "name its folder with {VARIABLE}=-IFOLDER; picolibc has the C library's headers"
        )),
        None => problem,
    }
}
