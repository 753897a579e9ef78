//! Errors, and the places in the text that they point at.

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
