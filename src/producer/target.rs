//! Choosing a target for the built-in backend, and reading its description.

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};

use dagdbg_codegen::{BuiltinTarget, SourceFile, Target, TargetError};
use dagdbg_ir::Module;

use super::OnRead;
use super::width::Width;
use crate::files;
use crate::problem::{Position, Problem};
use crate::text::TextFile;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum TargetChoice {
    Builtin(&'static str),
    File(TargetFile),
}

/// A user's description.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct TargetFile {
    pub(crate) path: PathBuf,
    /// An included file is looked for beside the one that names it, and then in these.
    pub(crate) folders: Vec<PathBuf>,
}

/// The files that a description was read from, by name. A built-in one is not among them.
pub(super) type Sources = HashMap<String, TextFile>;

/// Finds an included file, given its path as written and the name of the file that includes it.
type Include<'a> = &'a mut dyn FnMut(&str, &str) -> Result<SourceFile, String>;

pub(crate) fn builtin_targets() -> &'static [BuiltinTarget] {
    BuiltinTarget::all()
}

pub(crate) fn builtin_target(name: &str) -> Result<&'static BuiltinTarget, Problem> {
    BuiltinTarget::named(name).ok_or_else(|| Problem::unknown("target", name, builtin_names()))
}

fn builtin_names() -> impl Iterator<Item = &'static str> {
    builtin_targets().iter().map(|target| target.name)
}

impl TargetChoice {
    /// Reads the value of `--target`.
    pub(crate) fn parse(text: &str, folders: &[PathBuf]) -> Result<Self, Problem> {
        if let Some(target) = BuiltinTarget::named(text) {
            Ok(Self::Builtin(target.name))
        } else if text.ends_with(".td") || Path::new(text).is_file() {
            Ok(Self::File(TargetFile {
                path: text.into(),
                folders: folders.to_vec(),
            }))
        } else {
            let known = builtin_names().chain(["or a .td file"]);
            Err(Problem::unknown("target", text, known))
        }
    }

    /// Reads the value of `-mtriple` or `-march`.
    pub(crate) fn for_triple(triple: &str) -> Result<Self, Problem> {
        BuiltinTarget::for_triple(triple)
            .map(|target| Self::Builtin(target.name))
            .ok_or_else(|| Problem::unknown("target for", triple, builtin_names()))
    }

    /// The target for a module, and a note if it is not the triple's own.
    pub(super) fn default_for(module: &Module) -> (Self, Option<String>) {
        let Some(triple) = module.triple().filter(|triple| !triple.is_empty()) else {
            return (Self::Builtin(builtin_targets()[0].name), None);
        };
        if let Some(own) = BuiltinTarget::for_triple(triple) {
            return (Self::Builtin(own.name), None);
        }
        // Sizes and offsets are already worked out in the IR, so they must stay right.
        let name = Width::of_triple(triple, module.data_layout()).target();
        let note = format!(
            "there is no built-in target for {triple}; using {name}. For its own, add --llc llc"
        );
        (Self::Builtin(name), Some(note))
    }

    pub(super) fn load(&self, on_read: OnRead<'_>) -> Result<(Target, Sources), Problem> {
        match self {
            Self::Builtin(name) => {
                let sources = Sources::new();
                let target = builtin_target(name)?.load();
                Ok((target.map_err(|error| problem(&error, &sources))?, sources))
            }
            Self::File(file) => read_description(file, on_read, Target::load),
        }
    }
}

impl fmt::Display for TargetChoice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Builtin(name) => name.fmt(f),
            Self::File(file) => file.path.display().fmt(f),
        }
    }
}

impl TargetFile {
    pub(crate) fn load(&self) -> Result<Target, Problem> {
        read_description(self, &mut |_| {}, Target::load).map(|(target, _)| target)
    }

    pub(super) fn may_include(&self, path: &Path) -> bool {
        let mut folders = self
            .folders
            .iter()
            .map(PathBuf::as_path)
            .chain(self.path.parent());
        folders.any(|folder| path.starts_with(folder))
    }

    /// Where an included file is, or else where it should be.
    fn find(&self, included: &str, includer: &str) -> PathBuf {
        let beside = Path::new(includer).with_file_name(included);
        // LLVM's own has thousands of lines that only its tools can use.
        let folders = self
            .folders
            .iter()
            .filter(|_| !included.starts_with("llvm/Target/"));
        let mut elsewhere = folders.map(|folder| folder.join(included));
        match beside.exists() {
            true => beside,
            false => elsewhere.find(|path| path.exists()).unwrap_or(beside),
        }
    }
}

pub(super) fn read_description<T>(
    file: &TargetFile,
    on_read: OnRead<'_>,
    interpret: impl FnOnce(SourceFile, Include<'_>) -> Result<T, TargetError>,
) -> Result<(T, Sources), Problem> {
    let mut sources = Sources::new();
    let mut read = |path: &Path| {
        on_read(path);
        let file = files::read(path)?;
        sources.insert(file.name.clone(), file.clone());
        Ok(SourceFile {
            name: file.name.into(),
            text: file.text,
        })
    };
    let top = read(&file.path)?;
    // The built-in files are the fallback, which must not hide one that is there but unfit.
    let mut unreadable = None;
    let meaning = interpret(top, &mut |included, includer| {
        let path = file.find(included, includer);
        read(&path).or_else(|problem: Problem| {
            if path.exists() {
                unreadable = Some(problem);
            }
            let builtin = dagdbg_codegen::builtin_file(included);
            builtin.ok_or_else(|| format!("there is no file {}", path.display()))
        })
    });
    match unreadable {
        Some(problem) => Err(problem),
        None => Ok((meaning.map_err(|error| problem(&error, &sources))?, sources)),
    }
}

fn problem(error: &TargetError, sources: &Sources) -> Problem {
    let name = error.location.file.to_string();
    let file = sources.get(&name).cloned().or_else(|| {
        let text = dagdbg_codegen::builtin_file(&name)?.text;
        Some(TextFile { name, text })
    });
    let position = Position {
        line: error.location.line as usize,
        column: error.location.column as usize,
        length: 1,
    };
    match file {
        Some(file) => Problem::new(error.message.clone()).at(&file, position),
        None => Problem::new(error.to_string()),
    }
}
