//! The seam between whatever compiles and whatever shows.
//!
//! [`load`] turns a [`Request`] into a [`Program`], which compiles its functions on demand.
//! Nothing outside this module knows who makes the traces.

mod builtin;
mod target;

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use dagdbg_trace::{FunctionTrace, Name};
use rayon::prelude::*;

pub(crate) use target::{TargetChoice, builtin_target, builtin_targets, load_target_file};

use crate::examples::Example;
use crate::files::{self, TextFile};
use crate::problem::Problem;

/// What to compile, and how.
#[derive(Clone, Debug)]
pub(crate) struct Request {
    pub(crate) input: Input,
    /// `None` leaves the choice to the IR's triple.
    pub(crate) target: Option<TargetChoice>,
    /// As llc's `-mattr` takes them.
    pub(crate) features: String,
    pub(crate) optimize: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Input {
    /// Read anew at each load.
    File(PathBuf),
    /// What came through a pipe.
    Text(TextFile),
    Example(Example),
}

/// Is told of each file just before it is read, so that no later change to it can be missed.
pub(crate) type OnRead<'a> = &'a mut dyn FnMut(&Path);

/// A position in [`Overview::functions`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct FunctionIndex(pub(crate) usize);

/// What is known about a program before anything is compiled.
pub(crate) struct Overview {
    pub(crate) file: String,
    pub(crate) target: String,
    pub(crate) functions: Vec<Name>,
    /// Something that the user may not expect, in a line.
    pub(crate) note: Option<String>,
}

/// One reading of the user's files. Any method may be slow, and may be called from any thread.
///
/// `Err` is always bad input. A backend that fails still gives a trace.
pub(crate) trait Program: Send + Sync {
    fn overview(&self) -> &Overview;

    /// Looks for bad input in a function, without compiling it.
    fn check(&self, function: FunctionIndex) -> Result<(), Problem>;

    /// Whether the backend is known to fail on a function. A slow producer need not find out.
    fn fails(&self, function: FunctionIndex) -> Result<bool, Problem>;

    /// Compiles a function and records it. Once `interest` is gone, any trace will do.
    fn trace(&self, function: FunctionIndex, interest: &Interest)
    -> Result<FunctionTrace, Problem>;

    /// A function's assembly, or `None` if the backend fails on it.
    fn assembly(&self, function: FunctionIndex) -> Result<Option<String>, Problem>;

    /// The assembly of all that is not a function.
    fn data(&self) -> Result<String, Problem>;
}

/// Tells slow work whether anyone still waits for it.
#[derive(Clone, Default)]
pub(crate) struct Interest {
    is_gone: Arc<AtomicBool>,
}

pub(crate) fn load(request: &Request, on_read: OnRead<'_>) -> Result<Arc<dyn Program>, Problem> {
    let file = request.input.read(on_read)?;
    Ok(Arc::new(builtin::Builtin::load(file, request, on_read)?))
}

/// The first bad input in any function.
pub(crate) fn check_all(program: &dyn Program) -> Result<(), Problem> {
    let functions = program.overview().indices().collect::<Vec<_>>();
    let problems = functions.into_par_iter().map(|index| program.check(index));
    problems.find_first(Result::is_err).unwrap_or(Ok(()))
}

impl Input {
    pub(crate) fn name(&self) -> Cow<'_, str> {
        match self {
            Self::File(path) => path.to_string_lossy(),
            Self::Text(file) => Cow::Borrowed(&file.name),
            Self::Example(example) => example.file_name().into(),
        }
    }

    fn read(&self, on_read: OnRead<'_>) -> Result<TextFile, Problem> {
        match self {
            Self::File(path) => {
                on_read(path);
                files::read(path)
            }
            Self::Text(file) => Ok(file.clone()),
            Self::Example(example) => Ok(example.file()),
        }
    }
}

impl Overview {
    pub(crate) fn indices(&self) -> impl Iterator<Item = FunctionIndex> + use<> {
        (0..self.functions.len()).map(FunctionIndex)
    }

    pub(crate) fn name(&self, function: FunctionIndex) -> &Name {
        &self.functions[function.0]
    }

    /// The function of this name, with or without its `@`.
    pub(crate) fn find(&self, name: &str) -> Result<FunctionIndex, Problem> {
        let position = |name: &str| self.functions.iter().position(|other| other == name);
        position(name)
            .or_else(|| position(name.strip_prefix('@')?))
            .map(FunctionIndex)
            .ok_or_else(|| Problem::unknown("function", name, &self.functions))
    }

    /// Fails if there is nothing to show.
    pub(crate) fn require_functions(&self) -> Result<(), Problem> {
        if self.functions.is_empty() {
            return Err(Problem::new(format!("{} defines no function", self.file)));
        }
        Ok(())
    }
}

impl Interest {
    pub(crate) fn withdraw(&self) {
        self.is_gone.store(true, Ordering::Relaxed);
    }

    pub(crate) fn is_gone(&self) -> bool {
        self.is_gone.load(Ordering::Relaxed)
    }
}
