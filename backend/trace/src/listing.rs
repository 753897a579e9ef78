//! The two ends of the pipeline, which are text.

use crate::{BlockNumber, Name, Origin};

/// A function's IR, from `define` to the closing brace.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listing {
    /// The number of the first line in its file, from 1.
    pub first_line: u32,
    /// The lines, without their ends.
    pub lines: Vec<String>,
    /// If a later stage changes the IR, what each line is in the last one. Otherwise empty.
    pub counterparts: Vec<Option<IrLine>>,
}

/// A position in the lines of the last IR stage, the one that the DAGs were built from.
///
/// It counts from the function's first line, so it survives an edit further up in the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct IrLine(pub u32);

/// One line of a function's assembly.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AssemblyLine {
    /// The line as the assembler gets it, tabs included.
    pub text: Name,
    /// The block that it belongs to.
    pub block: Option<BlockNumber>,
    /// The IR instruction that it came from.
    pub origin: Option<Origin>,
}

impl Listing {
    /// The lines of `text`.
    pub fn new(first_line: u32, text: &str) -> Self {
        Self {
            first_line,
            lines: text.lines().map(str::to_owned).collect(),
            counterparts: Vec::new(),
        }
    }

    /// What the line at `position` is in the last IR stage.
    pub fn counterpart(&self, position: u32) -> Option<IrLine> {
        let known = self.counterparts.get(position as usize);
        known.copied().unwrap_or(Some(IrLine(position)))
    }
}

impl AssemblyLine {
    /// A line that belongs to no block.
    pub fn new(text: Name) -> Self {
        Self {
            text,
            block: None,
            origin: None,
        }
    }
}
