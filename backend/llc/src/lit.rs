//! The calls of llc in a lit test, and what each of them compiles.
//!
//! People open tests from strangers, so a script is never run. It is read into a description of
//! llc's options and input, from which only the text edits and LLVM's own tools are carried out.
//!
//! ```text
//! test ─ directives ─► scripts ─ shell ─► commands ─ plan ─► calls ─ workshop ─► Compilation
//! ```

mod condition;
mod directives;
mod file_check;
mod plan;
mod sed;
mod shell;
mod source;
mod split_file;
mod vetting;
mod workshop;

#[cfg(test)]
mod tests;

use std::fmt;

pub use file_check::{FileCheck, Mismatch};
pub use vetting::Vetted;
pub(crate) use vetting::{is_known_to_take_value, needs_confining};
pub use workshop::Test;

use crate::driver::Catalog;
use crate::{Cancel, Llc};
use plan::Plan;
use source::{Call, Check};

/// One call of llc in a `RUN:` line.
#[derive(Clone, Debug, PartialEq)]
pub struct RunLine {
    /// The line of the file on which it starts, from 1.
    pub line: u32,
    call: Result<Call, Unsupported>,
    /// The calls of FileCheck that get its output, from this line and from those that repeat it.
    checks: Vec<Check>,
}

/// What keeps a line from being followed, as a phrase that names it.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Unsupported(String);

impl RunLine {
    /// The calls of llc in `test`, without those that repeat an earlier one.
    pub fn find_all(test: &str, llc: &Llc, cancel: &Cancel) -> Vec<Self> {
        match memchr::memmem::find(test.as_bytes(), b"RUN:") {
            Some(_) => Self::read(test, llc.catalog(cancel), llc.default_triple()),
            None => Vec::new(),
        }
    }

    /// Whether any RUN line of `test` is meant for an llc.
    pub fn is_any_in(test: &str) -> bool {
        !Self::read(test, &Catalog::default(), "").is_empty()
    }

    fn read(test: &str, catalog: &Catalog, host_triple: &str) -> Vec<Self> {
        let mut plan = Plan::new(catalog);
        let mut found: Vec<Self> = Vec::new();
        for script in directives::scripts(test, host_triple) {
            for call in plan.follow(&script) {
                if found.iter().all(|other| other.call != call) {
                    let (line, checks) = (script.line, Vec::new());
                    found.push(Self { line, call, checks });
                }
            }
        }
        for (call, check) in plan.checks {
            let mut lines = found.iter_mut();
            let line = lines.find(|it| it.call.as_ref() == Ok(&call));
            if let Some(line) = line.filter(|it| !it.checks.contains(&check)) {
                line.checks.push(check);
            }
        }
        found
    }
}

/// The options and the input, for someone who chooses among the lines.
impl fmt::Display for RunLine {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.call {
            Ok(call) => call.fmt(formatter),
            Err(Unsupported(what)) => write!(formatter, "(needs {what})"),
        }
    }
}
