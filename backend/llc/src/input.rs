//! The file that llc is given. It is handled as text, so that IR of any version works.

mod declaration;
mod definitions;
mod run_line;

use std::ops::Range;

use dagdbg_trace::{Listing, Name};

pub use run_line::RunLine;

use crate::syntax::text::clean;
use definitions::Definition;

/// A file of IR or of machine IR, which can be cut down to one function.
#[derive(Debug)]
pub struct Module {
    text: String,
    definitions: Vec<Definition>,
    /// For machine IR, each function's name and YAML document.
    documents: Option<Vec<(Name, Range<usize>)>>,
}

/// A module with one function left to compile.
pub(crate) struct Cut {
    /// Each line has the number that it has in the whole module, so llc's errors point right.
    pub(crate) text: String,
    /// Whether other functions had to keep their bodies.
    pub(crate) has_others: bool,
}

impl Module {
    /// Finds the functions in `text`.
    pub fn new(text: String) -> Self {
        Self {
            definitions: definitions::find(&text),
            documents: Self::is_machine_ir(&text).then(|| documents(&text)),
            text,
        }
    }

    /// Whether `text` is a `.mir` file, which is YAML.
    pub fn is_machine_ir(text: &str) -> bool {
        let mut lines = text.lines().map(str::trim);
        let first = lines.find(|line| !line.is_empty() && !line.starts_with('#'));
        first.is_some_and(|line| line.starts_with("---") || line.starts_with("name:"))
    }

    /// The whole file.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The functions that have a body, in order.
    pub fn functions(&self) -> Vec<Name> {
        match &self.documents {
            Some(documents) => documents.iter().map(|(name, _)| name.clone()).collect(),
            None => self
                .definitions
                .iter()
                .map(|found| found.name.clone())
                .collect(),
        }
    }

    /// The lit `RUN:` lines that call llc.
    pub fn run_lines(&self) -> Vec<RunLine> {
        run_line::find(&self.text)
    }

    /// The module with only this function to compile, as a file to hand to someone else.
    pub fn reproducer(&self, function: &str) -> String {
        let mut text = String::new();
        for line in self.cut(function).text.lines() {
            if !line.is_empty() || !(text.is_empty() || text.ends_with("\n\n")) {
                text.extend([line, "\n"]);
            }
        }
        text
    }

    /// `ll` or `mir`, which is how llc tells them apart.
    pub fn extension(&self) -> &'static str {
        if self.documents.is_some() {
            "mir"
        } else {
            "ll"
        }
    }

    pub(crate) fn triple(&self) -> Option<&str> {
        let start = memchr::memmem::find(self.text.as_bytes(), b"target triple = \"")?;
        self.text[start..].split('"').nth(1)
    }

    /// The function's IR as it is written.
    pub(crate) fn source(&self, function: &str) -> Option<Listing> {
        let definition = self
            .definitions
            .iter()
            .find(|found| found.name == function)?;
        let first_line = line_ends(&self.text[..definition.range.start]) + 1;
        let mut listing = Listing::new(first_line as u32, &self.text[definition.range.clone()]);
        for line in &mut listing.lines {
            *line = clean(line.as_bytes()).into_owned();
        }
        Some(listing)
    }

    pub(crate) fn cut(&self, function: &str) -> Cut {
        let mut edits = declaration::edits(&self.text, &self.definitions, function);
        let mut has_others = edits.has_others;
        if let Some(documents) = &self.documents {
            // Without IR, a function that is called is only known by its own document.
            let own = documents.iter().find(|(name, _)| name == function);
            let may_call = own.is_some_and(|(_, range)| self.text[range.clone()].contains('@'));
            has_others |= self.definitions.is_empty() && may_call;
            let others = documents
                .iter()
                .filter(|(name, _)| name != function && !has_others);
            edits
                .replacements
                .extend(others.map(|(_, range)| (range.clone(), String::new())));
        }

        let mut text = String::new();
        let mut position = 0;
        edits.replacements.sort_by_key(|(range, _)| range.start);
        for (range, replacement) in edits.replacements {
            if range.start >= position {
                text.extend([&self.text[position..range.start], &replacement]);
                let lost_lines =
                    line_ends(&self.text[range.clone()]).saturating_sub(line_ends(&replacement));
                text.extend(std::iter::repeat_n('\n', lost_lines));
                position = range.end;
            }
        }
        text.push_str(&self.text[position..]);
        Cut { text, has_others }
    }
}

fn line_ends(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count()
}

/// A document runs from one `---` to the next, and is a function if it has a `name:`.
fn documents(text: &str) -> Vec<(Name, Range<usize>)> {
    let starts = text.match_indices("\n---").map(|(start, _)| start + 1);
    let bounds: Vec<_> = [0].into_iter().chain(starts).chain([text.len()]).collect();
    let functions = bounds.windows(2).filter_map(|bounds| {
        let range = bounds[0]..bounds[1];
        let name = text[range.clone()]
            .lines()
            .find_map(|line| line.strip_prefix("name:"))?;
        let name = clean(name.as_bytes());
        Some((name.trim().trim_matches(['\'', '"']).into(), range))
    });
    functions.collect()
}
