//! The text as bytes and tokens, below any grammar.

mod lexer;
mod number;
mod scan;

use std::ops::Range;

pub use lexer::Kind;
pub(crate) use lexer::{Lexer, Token, unescape};
pub(crate) use number::{float_bits, integer_value};
pub(crate) use scan::{count_newlines, find_tokens, group_end, line_starts};

/// A range of bytes of the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Span {
    pub(crate) start: u32,
    pub(crate) end: u32,
}

impl Span {
    pub(crate) fn new(range: Range<usize>) -> Span {
        Span {
            start: range.start as u32,
            end: range.end as u32,
        }
    }

    pub(crate) fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// From the start of this span to the end of `last`.
    pub(crate) fn to(self, last: Span) -> Span {
        Span {
            start: self.start,
            end: last.end.max(self.start),
        }
    }
}
