//! The files behind the names that a trace gives.

use std::path::{Path, PathBuf};

use super::{Input, Request, TargetChoice};
use crate::text::TextFile;

#[derive(Clone, Debug)]
pub(crate) enum Source {
    File(PathBuf),
    /// IR that is in no file.
    Text(TextFile),
    BuiltinDescription(TextFile),
}

impl Request {
    /// The description that a location names. A file that only shares a built-in one's name was
    /// not read, unless it lies with the user's target.
    pub(crate) fn description(&self, name: &str) -> Source {
        let path = Path::new(name);
        let is_own = match &self.target {
            Some(TargetChoice::File(own)) => own.may_include(path) && path.exists(),
            _ => false,
        };
        match dagdbg_codegen::builtin_file(name).filter(|_| !is_own) {
            Some(file) => Source::BuiltinDescription(TextFile {
                name: name.to_owned(),
                text: file.text,
            }),
            None => Source::File(path.to_owned()),
        }
    }
}

impl Input {
    pub(crate) fn source(&self) -> Option<Source> {
        match self {
            Self::File(path) => Some(Source::File(path.clone())),
            Self::Text(file) => Some(Source::Text(file.clone())),
            Self::Example(example) => Some(Source::Text(example.file())),
            Self::Build(_) | Self::Foreign(_) | Self::Log(..) | Self::Saved(..) => None,
        }
    }
}
