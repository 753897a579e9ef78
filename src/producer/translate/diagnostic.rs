//! The errors of clang and rustc, as problems with a place.

use std::path::Path;

use dagdbg_llc::tool::Output;

use crate::problem::{Position, Problem};
use crate::text::TextFile;

/// An error that a compiler found in a file.
pub(super) struct Diagnostic<'a> {
    pub(super) file: &'a str,
    line: usize,
    column: usize,
    message: &'a str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Frontend {
    Clang,
    Rustc,
}

impl Frontend {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Clang => "clang",
            Self::Rustc => "rustc",
        }
    }
}

impl<'a> Diagnostic<'a> {
    pub(super) fn first(output: &'a Output) -> Option<Self> {
        output.messages.lines().find_map(Self::parse)
    }

    /// Reads `a.c:3:9: error: expected expression`, or `a.rs:3:9: error[E0425]: cannot find it`.
    fn parse(text: &'a str) -> Option<Self> {
        let split = |severity| text.split_once(severity);
        let (place, rest) = split(": error").or(split(": fatal error"))?;
        let mut parts = place.rsplitn(3, ':');
        Some(Self {
            column: parts.next()?.parse().ok()?,
            line: parts.next()?.parse().ok()?,
            file: parts.next()?,
            message: rest.split_once(": ")?.1,
        })
    }

    pub(super) fn missing_header(&self) -> Option<&'a str> {
        self.message
            .strip_prefix('\'')?
            .strip_suffix("' file not found")
    }

    /// `folder` is where the compiler ran.
    pub(super) fn read(&self, folder: &Path) -> Result<TextFile, Problem> {
        crate::files::read(&folder.join(self.file))
    }

    pub(super) fn problem(&self, frontend: Frontend, file: Option<TextFile>) -> Problem {
        let (tool, line, message) = (frontend.name(), self.line, self.message);
        let Some(file) = file else {
            return Problem::new(format!("{tool}: {}:{line}: {message}", self.file));
        };
        let text = file.text.lines().nth(line.saturating_sub(1));
        let column = match frontend {
            // clang counts bytes.
            Frontend::Clang => {
                let start = self.column.saturating_sub(1);
                Position::of(text.unwrap_or_default(), start..start + 1).column
            }
            Frontend::Rustc => self.column,
        };
        let position = Position {
            line,
            column,
            length: 1,
        };
        Problem::new(format!("{tool}: {message}")).at(&file, position)
    }
}

/// Why a compiler that ran in `folder` made no IR of `source`.
pub(super) fn failure(frontend: Frontend, source: &str, folder: &Path, output: &Output) -> Problem {
    if let Some(error) = Diagnostic::first(output) {
        return error.problem(frontend, error.read(folder).ok());
    }
    let (tool, complaint) = (frontend.name(), output.complaint());
    let problem = Problem::new(format!("{tool} failed on {source}: {complaint}"));
    match output.messages.contains("Stack dump:") {
        true => problem.with_help("it crashed before its backend, so llc cannot reproduce that"),
        false => problem,
    }
}
