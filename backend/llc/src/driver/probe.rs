//! Finding out what an llc is and what it can tell.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::process::Process;
use super::{Cancel, Catalog, Launch, binary, tool};
use crate::syntax::text::leading_number;
use crate::tracer::Binaries;
use crate::{Error, IselTable};

/// A debug build on a cold disk takes a while just to load.
const LIMIT: Duration = Duration::from_secs(30);

/// An llc, as it was when it was probed. Probe again after it is rebuilt.
#[derive(Debug)]
pub struct Llc {
    /// As the user gave it. A program may go by the name that it is called with.
    pub(super) program: PathBuf,
    pub(super) file: PathBuf,
    version: String,
    default_triple: String,
    pub(super) has_assertions: bool,
    libraries: Vec<PathBuf>,
    pub(super) binaries: Arc<Binaries>,
    catalog: OnceLock<Catalog>,
}

impl Llc {
    /// Asks `program`, a path or a name on the `PATH`, for its version.
    pub fn probe(program: &Path, cancel: &Cancel) -> Result<Self, Error> {
        let not_found = || io::Error::new(io::ErrorKind::NotFound, "no such program on the PATH");
        let file = tool::locate(program).ok_or_else(|| Error::file(program, not_found()))?;
        check_finished(&file)?;
        let libraries = libraries(&file, cancel)?;
        libraries
            .iter()
            .try_for_each(|library| check_finished(library))?;

        let (status, lines) = Process::run(asking(&file, "--version"), LIMIT, cancel)?;
        let field = |name| {
            lines
                .iter()
                .find_map(|line| Some(line.split_once(name)?.1.trim().to_owned()))
        };
        let Some(version) = field("LLVM version") else {
            let reason = match (status, lines.first()) {
                (None, _) => "it does not answer --version".to_owned(),
                (_, Some(line)) => format!("to --version it says \"{line}\""),
                (Some(status), None) => format!("--version printed nothing ({status})"),
            };
            let path = program.to_owned();
            return Err(Error::NotLlc { path, reason });
        };
        Ok(Self {
            program: program.to_owned(),
            version,
            default_triple: field("Default target:").unwrap_or_default(),
            has_assertions: lines
                .iter()
                .any(|line| line.contains("with assertions") || line.contains("+assertions")),
            binaries: Arc::default(),
            catalog: OnceLock::new(),
            libraries,
            file,
        })
    }

    /// What the user calls it.
    pub fn program(&self) -> &Path {
        &self.program
    }

    /// `22.1.8`.
    pub fn version(&self) -> &str {
        &self.version
    }

    /// What it compiles for when nothing names a target.
    pub fn default_triple(&self) -> &str {
        &self.default_triple
    }

    /// Its options. An llc that does not list them has an empty catalog, which trusts least.
    pub(crate) fn catalog(&self, cancel: &Cancel) -> &Catalog {
        self.catalog.get_or_init(|| {
            let listing = Process::run(asking(&self.file, "--help-list-hidden"), LIMIT, cancel);
            let (_, lines) = listing.unwrap_or_default();
            Catalog::parse(lines.iter().map(String::as_str))
        })
    }

    /// `22`.
    pub fn major_version(&self) -> u32 {
        leading_number(&self.version).map_or(0, |(major, _)| major)
    }

    /// The files that a rebuild changes: the program, and the LLVM libraries that it loads.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        std::iter::once(&self.file)
            .chain(&self.libraries)
            .map(PathBuf::as_path)
    }

    /// Where this build keeps the [`IselTable`] for a target, if it is still there.
    pub fn isel_table(&self, triple: &str) -> Option<PathBuf> {
        // Only a build with assertions logs the indexes that the table explains.
        let file = self
            .file
            .canonicalize()
            .ok()
            .filter(|_| self.has_assertions)?;
        IselTable::find(&file, triple)
    }
}

fn check_finished(file: &Path) -> Result<(), Error> {
    match binary::is_unfinished(file) {
        true => Err(Error::Unfinished(file.to_owned())),
        false => Ok(()),
    }
}

fn asking(file: &Path, option: &str) -> Launch {
    let mut launch = Launch::new(file);
    launch.arguments([option]);
    launch
}

/// With this variable set, the GNU loader lists the libraries and stops. Others ignore it.
fn libraries(file: &Path, cancel: &Cancel) -> Result<Vec<PathBuf>, Error> {
    let mut launch = asking(file, "--version");
    launch.command.env("LD_TRACE_LOADED_OBJECTS", "1");
    let (status, lines) = Process::run(launch, LIMIT, cancel)?;
    // The loader itself dies on a library that is cut short, before it has named any.
    let has_died = status.is_some_and(|status| status.code().is_none());
    let is_complaint = |line: &String| {
        line.contains("error while loading shared libraries") || line.ends_with("=> not found")
    };
    if has_died || lines.iter().any(is_complaint) {
        return Err(Error::Unfinished(file.to_owned()));
    }
    Ok(lines
        .iter()
        .filter_map(|line| binary::llvm_library(line))
        .collect())
}
