//! Source files, places in them, and errors.

use std::fmt;
use std::sync::Arc;

use crate::names::Side;

/// The text of one `.td` file.
#[derive(Clone, Debug)]
pub struct SourceFile {
    /// Identifies the file, and names it in every [`Location`].
    pub name: Arc<str>,
    /// Its contents.
    pub text: Arc<str>,
}

/// A place in a file. It prints as `file:line:column`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// The [`SourceFile::name`] of the file.
    pub file: Arc<str>,
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1, in characters.
    pub column: u32,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// A fault in a description.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{location}: {message}")]
pub struct Error {
    /// Where the fault is.
    pub location: Location,
    /// What is wrong there.
    pub message: String,
}

impl Error {
    /// An error at `location`.
    pub fn new(location: Location, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { location, message }
    }
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// A [`Location`] in a form that is cheap to copy.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Position {
    /// An index into [`Sources`].
    pub file: u32,
    pub line: u32,
    pub column: u32,
}

/// Every file read so far.
#[derive(Default)]
pub(crate) struct Sources {
    pub files: Vec<SourceFile>,
    /// The indices of those that say `#library`.
    pub libraries: Vec<u32>,
    /// The prefix and the model of each `#implicit`.
    pub implicit_names: Vec<(String, String)>,
}

impl Sources {
    pub(crate) fn file(&self, position: Position) -> &SourceFile {
        &self.files[position.file as usize]
    }

    pub(crate) fn side(&self, position: Position) -> Side {
        match self.libraries.contains(&position.file) {
            true => Side::Library,
            false => Side::User,
        }
    }

    pub(crate) fn locate(&self, position: Position) -> Location {
        Location {
            file: self.file(position).name.clone(),
            line: position.line,
            column: position.column,
        }
    }

    pub(crate) fn error(&self, position: Position, message: impl Into<String>) -> Error {
        Error::new(self.locate(position), message)
    }
}

impl Position {
    pub(crate) fn start_of(file: u32) -> Self {
        Self {
            file,
            line: 1,
            column: 1,
        }
    }

    /// The position just past `text`, which starts here.
    pub(crate) fn after(mut self, text: &str) -> Self {
        for character in text.chars() {
            match character {
                '\n' => (self.line, self.column) = (self.line + 1, 1),
                '\u{feff}' => {}
                _ => self.column += 1,
            }
        }
        self
    }
}
