//! Errors, and the places in the text that they point at.

use crate::text::{Span, count_newlines};

/// What is wrong with the input, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{line}:{column}: {message}")]
#[non_exhaustive]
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

impl Error {
    pub(crate) fn at(text: &str, span: Span, message: impl Into<String>) -> Error {
        let before = &text[..span.range().start];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        let culprit = text[span.range()].lines().next().unwrap_or_default();
        Error {
            line: count_newlines(before) + 1,
            column: before[line_start..].chars().count() as u32 + 1,
            length: culprit.chars().count().max(1) as u32,
            message: message.into(),
        }
    }
}

/// Makes a piece of the input short and safe enough to quote in a message.
pub(crate) fn excerpt(text: &str) -> String {
    const MAX_CHARS: usize = 60;
    let mut excerpt = String::new();
    for character in text.chars().take(MAX_CHARS) {
        match character {
            '"' | '\'' | '\\' => excerpt.push(character),
            _ => excerpt.extend(character.escape_debug()),
        }
    }
    if text.chars().nth(MAX_CHARS).is_some() {
        excerpt.push('…');
    }
    excerpt
}
