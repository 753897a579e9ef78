//! The lines of C, C++ or Rust that the IR was made from.

use std::fmt;

use crate::Name;

/// What a function's debug information says. It names the source files, and holds none of their text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sources {
    /// Every file that a place names.
    pub files: Vec<SourceFile>,
    /// For each [`IrLine`](crate::IrLine), its place and then each call that it was inlined into.
    pub places: Vec<Vec<SourcePlace>>,
}

/// A file that was compiled.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceFile {
    /// As the compiler was given it.
    pub name: Name,
    /// The folder that a relative name starts from.
    pub folder: Name,
    /// The MD5 of its bytes at that time, in hexadecimal. It may be empty.
    pub checksum: Name,
}

/// A place in a source file. It displays as `sum.c:6:5`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourcePlace {
    /// The name of its [`SourceFile`].
    pub file: Name,
    /// From 1.
    pub line: u32,
    /// From 1, or 0 if it is not known.
    pub column: u32,
    /// The function that it is in, which may be empty.
    pub function: Name,
}

impl SourcePlace {
    /// Reads `sum.c:6:5` or `sum.c:6`. LLVM gives line 0 to code that no line stands behind.
    pub fn parse(text: &str) -> Option<Self> {
        let number_after = |text| {
            let (start, digits) = str::rsplit_once(text, ':')?;
            Some((start, digits.parse::<u32>().ok()?))
        };
        let (start, last) = number_after(text)?;
        let (file, line, column) = match number_after(start) {
            Some((file, line)) => (file, line, last),
            None => (start, last, 0),
        };
        (line > 0 && !file.is_empty()).then(|| Self {
            file: file.into(),
            line,
            column,
            function: Name::default(),
        })
    }
}

impl fmt::Display for SourcePlace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.column {
            0 => write!(f, "{}:{}", self.file, self.line),
            column => write!(f, "{}:{}:{column}", self.file, self.line),
        }
    }
}
