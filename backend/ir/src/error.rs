//! Errors, and the places in the text that they point at.

use crate::Module;
use crate::text::{Span, line_starts};

/// A message quotes types and names, which can be of any length.
const MESSAGE_CHARS: usize = 1000;
const EXCERPT_CHARS: usize = 60;

/// What is wrong with the input, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{line}:{column}: {message}")]
pub struct Error {
    /// The line, counted from 1.
    pub line: u32,
    /// The column in characters, counted from 1.
    pub column: u32,
    /// How many characters of that line are at fault; at least 1.
    pub length: u32,
    /// The cause, without a capital or a full stop.
    pub message: String,
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl Module {
    pub(crate) fn error(&self, span: Span, message: impl Into<String>) -> Error {
        // Every function of a large file may have an error, so the lines are counted only once.
        let line_starts = self.line_starts.get_or_init(|| line_starts(&self.text));
        let line = line_starts.partition_point(|&start| start <= span.start);
        let before = Span {
            start: line_starts[line - 1],
            end: span.start,
        };
        let culprit = self.text[span.range()].lines().next().unwrap_or_default();
        Error {
            line: line as u32,
            column: self.text[before.range()].chars().count() as u32 + 1,
            length: culprit.chars().count().max(1) as u32,
            message: shorten(message.into(), MESSAGE_CHARS),
        }
    }
}

/// Makes a piece of the input short and safe enough to quote in a message.
pub(crate) fn excerpt(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars().take(EXCERPT_CHARS + 1) {
        match character {
            '"' | '\'' | '\\' => escaped.push(character),
            _ => escaped.extend(character.escape_debug()),
        }
    }
    shorten(escaped, EXCERPT_CHARS)
}

fn shorten(mut text: String, max_chars: usize) -> String {
    if let Some((end, _)) = text.char_indices().nth(max_chars) {
        text.replace_range(end.., "…");
    }
    text
}

impl Error {
    /// An error about a whole line.
    pub fn on_line(line: u32, message: String) -> Self {
        Self {
            line,
            column: 1,
            length: 1,
            message,
        }
    }
}
