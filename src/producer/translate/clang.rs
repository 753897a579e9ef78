//! Compiling C to IR.

use std::collections::BTreeSet;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use dagdbg_llc::tool::{self, Output};

use super::{Foreign, Ir, Language, Translator};
use crate::files;
use crate::problem::{Position, Problem};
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

/// The first error that clang found in a file.
struct Diagnostic<'a> {
    file: &'a str,
    line: usize,
    /// In bytes.
    column: usize,
    message: &'a str,
}

impl Translator<'_> {
    pub(super) fn compile(
        &self,
        source: &Foreign,
        machine: &Machine,
        on_read: OnRead<'_>,
    ) -> Result<Ir, Problem> {
        let programs = tool::find("clang", self.llc);
        let clang = programs.first().ok_or_else(|| {
            Problem::new(format!(
                "{} needs clang, which is not on the PATH",
                source.name()
            ))
            .with_help("install it: `apt install clang`, or `xcode-select --install`")
        })?;
        let mut output = self.run_clang(clang, source, Some(machine), on_read)?;
        let mut note = None;
        let missing = Diagnostic::first(&output).and_then(|error| error.missing_header());
        if let Some(header) = missing.filter(|_| !machine.is_chosen) {
            note = Some(format!("compiled for the host, to find {header}"));
            output = self.run_clang(clang, source, None, on_read)?;
        }
        match output.status.success() {
            true => source.ir(output, note),
            false => Err(problem(source, &output)),
        }
    }

    fn run_clang(
        &self,
        clang: &Path,
        source: &Foreign,
        machine: Option<&Machine>,
        on_read: OnRead<'_>,
    ) -> Result<Output, Problem> {
        let arguments = self.arguments(source, machine)?;
        let mut run = || {
            let began = SystemTime::now();
            let output = self.run(clang, &arguments, source)?;
            let headers = headers(&output);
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

    fn arguments(
        &self,
        source: &Foreign,
        machine: Option<&Machine>,
    ) -> Result<Vec<OsString>, Problem> {
        let mut arguments = Vec::from(OPTIONS.map(OsString::from));
        arguments.push(if self.optimize { "-O2" } else { "-O0" }.into());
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
        return Problem::new(format!(
            "clang failed on {}: {}",
            source.name(),
            output.complaint()
        ))
        .with_help(format!(
            "options for clang, such as --target, go in ${VARIABLE}"
        ));
    };
    let file = match &source.piped {
        Some(bytes) if error.file == "<stdin>" => files::read_from(source.name(), &**bytes),
        _ => files::read(Path::new(error.file)),
    };
    let (name, line, message) = (error.file, error.line, error.message);
    let problem = match file {
        Ok(file) => {
            let text = file.text.lines().nth(line.saturating_sub(1));
            let start = error.column.saturating_sub(1);
            let position = Position::of(text.unwrap_or_default(), start..start + 1);
            Problem::new(format!("clang: {message}")).at(&file, Position { line, ..position })
        }
        Err(_) => Problem::new(format!("clang: {name}:{line}: {message}")),
    };
    match error.missing_header() {
        Some(_) => problem.with_help(format!(
            "name its folder with {VARIABLE}=-IFOLDER; picolibc has the C library's headers"
        )),
        None => problem,
    }
}

impl<'a> Diagnostic<'a> {
    fn first(output: &'a Output) -> Option<Self> {
        output.messages.lines().find_map(Self::parse)
    }

    /// Reads `a.c:3:9: error: expected expression`.
    fn parse(text: &'a str) -> Option<Self> {
        let split = |severity| text.split_once(severity);
        let (place, message) = split(": error: ").or(split(": fatal error: "))?;
        let mut parts = place.rsplitn(3, ':');
        Some(Self {
            column: parts.next()?.parse().ok()?,
            line: parts.next()?.parse().ok()?,
            file: parts.next()?,
            message,
        })
    }

    fn missing_header(&self) -> Option<&'a str> {
        self.message
            .strip_prefix('\'')?
            .strip_suffix("' file not found")
    }
}
