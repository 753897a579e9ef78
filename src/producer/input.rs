//! What the user gave us, and which kind of thing it is.

use std::borrow::Cow;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use dagdbg_llc::Log;
use dagdbg_trace::SavedRun;

use super::translate::{Build, Command, Foreign, Language};
use super::{OnRead, saved};
use crate::examples::Example;
use crate::files::{self, cannot_read};
use crate::problem::Problem;
use crate::text::TextFile;

/// Anything but a log shows what it is within this many bytes.
const START_SIZE: u64 = 16 << 10;

#[derive(Clone, Debug)]
pub(crate) enum Input {
    /// Read anew at each load.
    File(PathBuf),
    Example(Example),
    /// What a compiler's command compiles.
    Build(Build),
    /// IR that came through a pipe.
    Text(TextFile),
    /// C or bitcode that came through a pipe.
    Foreign(Foreign),
    /// A log that came through a pipe, with its name.
    Log(String, Arc<Log>),
    /// A saved run that came through a pipe, with its name.
    Saved(String, Arc<SavedRun>),
}

pub(super) enum Content {
    Code(Code),
    Log(Arc<Log>),
    Saved(Arc<SavedRun>),
}

/// Something to compile.
pub(super) enum Code {
    Ir(TextFile),
    Foreign(Foreign),
    Command(Command),
}

impl Input {
    /// Reads a pipe to its end, since that can be done only once. A log may be far larger than
    /// the memory, so it is told from a program before that.
    pub(crate) fn from_stream(name: String, mut stream: impl Read) -> Result<Self, Problem> {
        let (is_log, start) =
            Log::recognize(&mut stream).map_err(|error| cannot_read(&name, &error))?;
        let whole = start.as_slice().chain(stream);
        if SavedRun::is_saved_run(&start) {
            return saved::read(&name, whole).map(|run| Self::Saved(name, run));
        }
        if is_log {
            let log = Log::read(whole).map_err(|error| cannot_read(&name, &error))?;
            return Ok(Self::Log(name, Arc::new(log)));
        }
        match Language::of(Path::new(&name), &start) {
            Some(language) => {
                let bytes = files::read_bytes(&name, whole)?;
                Ok(Self::Foreign(Foreign::piped(language, name, bytes)))
            }
            None => files::read_from(name, whole).map(Self::Text),
        }
    }

    pub(crate) fn name(&self) -> Cow<'_, str> {
        match self {
            Self::File(path) => path.to_string_lossy(),
            Self::Example(example) => example.file_name().into(),
            Self::Build(build) => build.name().into(),
            Self::Foreign(foreign) => foreign.name().into(),
            Self::Text(TextFile { name, .. }) | Self::Log(name, _) | Self::Saved(name, _) => {
                Cow::Borrowed(name)
            }
        }
    }

    pub(super) fn read(&self, on_read: OnRead<'_>) -> Result<Content, Problem> {
        Ok(match self {
            Self::File(path) => {
                on_read(path);
                read_file(path)?
            }
            Self::Example(example) => Content::Code(Code::Ir(example.file())),
            Self::Build(build) => Content::Code(Code::Command(build.read(on_read)?)),
            Self::Text(file) => Content::Code(Code::Ir(file.clone())),
            Self::Foreign(foreign) => Content::Code(Code::Foreign(foreign.clone())),
            Self::Log(_, log) => Content::Log(log.clone()),
            Self::Saved(_, run) => Content::Saved(run.clone()),
        })
    }
}

fn read_file(path: &Path) -> Result<Content, Problem> {
    let name = path.display().to_string();
    let unreadable = |error| cannot_read(&name, &error);
    let file = files::open(path)?;
    let start = files::read_bytes(&name, (&file).take(START_SIZE))?;
    if SavedRun::is_saved_run(&start) {
        return saved::read(&name, start.as_slice().chain(file)).map(Content::Saved);
    }
    let (is_log, _) = Log::recognize(start.as_slice().chain(file)).map_err(unreadable)?;
    match Language::of(path, &start) {
        // A label in C can look like a node in a log, so the name has the last word.
        Some(language) if !is_log || Language::named_by(path).is_some() => {
            Ok(Content::Code(Code::Foreign(Foreign::file(language, path))))
        }
        _ if is_log => Ok(Content::Log(Arc::new(Log::open(path).map_err(unreadable)?))),
        _ => Ok(Content::Code(Code::Ir(files::read(path)?))),
    }
}
