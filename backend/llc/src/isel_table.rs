//! The matcher table of an LLVM build, which turns `Match failed at index N` into a sentence.
//!
//! `<Target>GenDAGISel.inc` holds the table as C++ source. Its comments give each entry's offset,
//! its indentation gives the tree of choices, and each leaf is followed by its pattern.

mod check;
mod explainer;

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::ops::Range;
use std::path::{Path, PathBuf};

use dagdbg_trace::Name;

pub(crate) use explainer::Explainer;

use crate::Error;
use crate::syntax::text::{clean, leading_number, read_line};

const FILE_SUFFIX: &str = "GenDAGISel.inc";

/// A `<Target>GenDAGISel.inc` with its comments.
#[derive(Debug)]
pub struct IselTable {
    file_name: String,
    /// In the order of their offsets.
    entries: Vec<Entry>,
    patterns: Vec<Pattern>,
}

#[derive(Debug)]
struct Entry {
    offset: u32,
    depth: u32,
    text: Name,
    /// The position of the first pattern after it.
    next_pattern: u32,
}

#[derive(Debug)]
struct Pattern {
    source: String,
    result: String,
}

impl IselTable {
    /// Reads the table at `path`.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let mut table = Self {
            file_name: path
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned(),
            entries: Vec::new(),
            patterns: Vec::new(),
        };
        File::open(path)
            .and_then(|file| table.read(BufReader::new(file)))
            .map_err(|source| Error::file(path, source))?;
        if table.entries.is_empty() {
            return Err(Error::NoOffsets(path.to_owned()));
        }
        Ok(table)
    }

    fn read(&mut self, mut input: impl BufRead) -> io::Result<()> {
        let mut line = Vec::new();
        while read_line(&mut input, &mut line)? {
            let line = clean(&line);
            let text = line.trim_start();
            if let Some(entry) = self.parse_entry(text) {
                self.entries.push(entry);
            } else if let Some(source) = text.strip_prefix("// Src: ") {
                let source = source
                    .rsplit_once(" - Complexity")
                    .map_or(source, |(source, _)| source);
                self.patterns.push(Pattern {
                    source: source.to_owned(),
                    result: String::new(),
                });
            } else if let (Some(result), Some(last)) =
                (text.strip_prefix("// Dst: "), self.patterns.last_mut())
            {
                result.clone_into(&mut last.result);
            }
        }
        Ok(())
    }

    /// `/*    27*/   OPC_CheckChild1Integer, 1,`
    fn parse_entry(&self, line: &str) -> Option<Entry> {
        let (offset, rest) = leading_number(line.strip_prefix("/*")?.trim_start())?;
        let rest = rest.strip_prefix("*/")?;
        let text = rest.trim_start();
        let is_in_order = self.entries.last().is_none_or(|last| last.offset < offset);
        is_in_order.then(|| Entry {
            offset,
            depth: (rest.len() - text.len()) as u32,
            text: text.into(),
            next_pattern: self.patterns.len() as u32,
        })
    }

    fn position(&self, offset: u32) -> Option<usize> {
        self.entries
            .binary_search_by_key(&offset, |entry| entry.offset)
            .ok()
    }

    /// The patterns that can only match if the entry at `position` lets them.
    fn patterns_under(&self, position: usize) -> Range<usize> {
        let entry = &self.entries[position];
        let end = self.entries[position..]
            .iter()
            .find(|later| later.depth < entry.depth);
        entry.next_pattern as usize
            ..end.map_or(self.patterns.len(), |end| end.next_pattern as usize)
    }

    /// The table for `architecture` in the build that holds `llc`, or in llc's own folder.
    pub(crate) fn find(llc: &Path, architecture: &str) -> Option<PathBuf> {
        let folder = llc.parent()?;
        let children = |folder: &Path| {
            let entries = folder.read_dir().into_iter().flatten().flatten();
            entries.map(|entry| entry.path()).collect::<Vec<_>>()
        };
        let targets = children(&folder.join("../lib/Target"));
        let files = targets
            .iter()
            .flat_map(|target| children(target))
            .chain(children(folder));
        let tables: Vec<_> = files
            .filter_map(|file| {
                let target = file
                    .file_name()?
                    .to_str()?
                    .strip_suffix(FILE_SUFFIX)?
                    .to_lowercase();
                Some((target, file))
            })
            .collect();

        let wanted = target_name(&architecture.to_lowercase());
        let named = tables
            .iter()
            .filter(|(target, _)| wanted.starts_with(target));
        let only = tables.first().filter(|_| tables.len() == 1);
        let (_, file) = named.max_by_key(|(target, _)| target.len()).or(only)?;
        Some(file.clone())
    }
}

/// Most targets are named as their triples begin. These are not.
fn target_name(architecture: &str) -> String {
    const OTHERS: [(&str, &str); 9] = [
        ("amdgcn", "amdgpu"),
        ("arm64", "aarch64"),
        ("i386", "x86"),
        ("i586", "x86"),
        ("i686", "x86"),
        ("powerpc", "ppc"),
        ("s390x", "systemz"),
        ("thumb", "arm"),
        ("wasm", "webassembly"),
    ];
    let other = OTHERS
        .iter()
        .find(|(prefix, _)| architecture.starts_with(prefix));
    other.map_or(architecture, |(_, target)| target).to_owned()
}
