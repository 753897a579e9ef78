//! The file that llc is given. It is handled as text, so that IR of any version works.

mod declaration;
mod definitions;

#[cfg(test)]
mod tests;

use std::ops::Range;

use dagdbg_trace::{Listing, Name};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::syntax::text::{clean, ir_name};
use definitions::Definition;

/// A file of IR or of machine IR, which can be cut down to one function.
#[derive(Debug)]
pub struct Module {
    text: String,
    definitions: Vec<Definition>,
    /// For machine IR, each function's name and YAML document.
    documents: Option<Vec<(Name, Range<usize>)>>,
}

/// Which of the other functions keep their bodies while one is compiled.
#[derive(Clone, Debug)]
pub(crate) enum Extent {
    /// Only those that must.
    Alone,
    /// All but these.
    Without(Vec<Name>),
}

/// A module in which some functions have become declarations.
pub(crate) struct Cut {
    /// Each line has the number that it has in the whole module, so llc's errors point right.
    pub(crate) text: String,
    /// Whether other functions still have their bodies.
    pub(crate) has_others: bool,
}

impl Cut {
    /// The text without the runs of blank lines that stand for the bodies.
    pub(crate) fn without_gaps(&self) -> String {
        let mut text = String::new();
        for line in self.text.lines() {
            if !line.is_empty() || !(text.is_empty() || text.ends_with("\n\n")) {
                text.extend([line, "\n"]);
            }
        }
        text
    }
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
        let starts = ["---", "...", "name:", "%YAML"];
        first.is_some_and(|line| starts.iter().any(|start| line.starts_with(start)))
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

    /// What llc calls a function in its log and its comments, and how many before it are called the
    /// same. A numbered function has no name there.
    pub(crate) fn label<'a>(&self, function: &'a str) -> (&'a str, usize) {
        let is_numbered = |name: &str| name.parse::<u32>().is_ok();
        if !is_numbered(function) {
            return (function, 0);
        }
        let earlier = self.definitions.iter().take_while(|it| it.name != function);
        ("", earlier.filter(|it| is_numbered(&it.name)).count())
    }

    /// The functions that `function` names, those that they name, and so on.
    pub fn callees(&self, function: &str) -> FxHashSet<Name> {
        let definitions = self.definitions.iter().map(|it| (&it.name, &it.range));
        let documents = self
            .documents
            .iter()
            .flatten()
            .map(|(name, range)| (name, range));
        let mut unvisited: FxHashMap<&str, &Range<usize>> = definitions
            .chain(documents)
            .map(|(name, range)| (name.as_str(), range))
            .collect();
        let mut callees = FxHashSet::default();
        let mut bodies = Vec::from_iter(unvisited.remove(function));
        while let Some(body) = bodies.pop() {
            for (name, _) in self.text[body.clone()].split('@').filter_map(ir_name) {
                if let Some(body) = unvisited.remove(&*name) {
                    bodies.push(body);
                    callees.insert(Name::from(&*name));
                }
            }
        }
        callees
    }

    /// A function's document in a text of machine IR.
    pub(crate) fn document<'a>(text: &'a str, function: &str) -> Option<&'a str> {
        let (_, range) = documents(text).into_iter().find(|it| it.0 == function)?;
        Some(&text[range])
    }

    /// `ll` or `mir`, which is how llc tells them apart.
    pub fn extension(&self) -> &'static str {
        if self.documents.is_some() {
            "mir"
        } else {
            "ll"
        }
    }

    /// Its `target triple`.
    pub fn triple(&self) -> Option<&str> {
        let starts_line = |&start: &usize| {
            let before = self.text[..start].trim_end_matches([' ', '\t']);
            before.is_empty() || before.ends_with('\n')
        };
        let mut starts = memchr::memmem::find_iter(self.text.as_bytes(), b"target triple = \"");
        let start = starts.find(starts_line)?;
        self.text[start..].split('"').nth(1)
    }

    /// Whether a function sets any of these attributes to `"true"`, itself or in a group.
    pub(crate) fn has_any_attribute(&self, function: &str, keys: &[&str]) -> bool {
        let Some(definition) = self.definitions.iter().find(|it| it.name == function) else {
            return false;
        };
        let header = &self.text[definition.parameters_end..definition.body];
        let group = |word: &str| {
            let start = format!("attributes {word} ");
            let start = memchr::memmem::rfind(self.text.as_bytes(), start.as_bytes())?;
            self.text[start..].split('}').next()
        };
        let groups = header
            .split_whitespace()
            .filter(|word| word.starts_with('#'));
        let mut lists = [header].into_iter().chain(groups.filter_map(group));
        let sets = |list: &str, key| list.contains(&format!("\"{key}\"=\"true\""));
        lists.any(|list| keys.iter().any(|key| sets(list, key)))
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

    pub(crate) fn cut(&self, extent: &Extent, function: &str) -> Cut {
        let mut dropped: FxHashSet<Name> = match extent {
            Extent::Alone => self.functions().into_iter().collect(),
            Extent::Without(names) => names.iter().cloned().collect(),
        };
        dropped.remove(function);
        // Without IR, a function that is called is only known by its own document.
        if self.definitions.is_empty() {
            let callees = self.callees(function);
            dropped.retain(|name| !callees.contains(name));
        }
        let text = self.drop_bodies(&mut dropped);
        let has_others = dropped.len() + 1 < self.functions().len();
        Cut { text, has_others }
    }

    /// The text in which these functions have become declarations.
    pub fn without(&self, functions: &[Name]) -> String {
        self.drop_bodies(&mut functions.iter().cloned().collect())
    }

    /// Takes the functions whose bodies must stay out of `dropped`.
    fn drop_bodies(&self, dropped: &mut FxHashSet<Name>) -> String {
        let mut replacements = declaration::edits(&self.text, &self.definitions, dropped);
        let documents = self.documents.iter().flatten();
        let gone = documents.filter(|(name, _)| dropped.contains(name));
        replacements.extend(gone.map(|(_, range)| (range.clone(), String::new())));

        let mut text = String::new();
        let mut position = 0;
        replacements.sort_by_key(|(range, _)| range.start);
        for (range, replacement) in replacements {
            if range.start >= position {
                text.extend([&self.text[position..range.start], &replacement]);
                let lost_lines =
                    line_ends(&self.text[range.clone()]).saturating_sub(line_ends(&replacement));
                text.extend(std::iter::repeat_n('\n', lost_lines));
                position = range.end;
            }
        }
        text.push_str(&self.text[position..]);
        text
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
