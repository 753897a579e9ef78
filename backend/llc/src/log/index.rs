//! Finds which parts of a log are about which function.

use std::ops::Range;

use dagdbg_trace::Name;
use rustc_hash::FxHashMap;

use super::margin;
use crate::syntax::heading::Heading;
use crate::syntax::text::clean;

#[derive(Debug, Default)]
pub(super) struct Entry {
    pub(super) name: Name,
    /// Offsets in the file. A pass over the whole module cuts a function's log into several parts.
    pub(super) ranges: Vec<Range<u64>>,
    /// A function that only ever shows as IR was inlined or removed before the backend ran.
    reached_backend: bool,
}

#[derive(Default)]
pub(super) struct Index {
    /// How many bytes have been seen.
    offset: u64,
    last_heading: u64,
    entries: Vec<Entry>,
    positions: FxHashMap<Name, usize>,
    current: Option<usize>,
    /// Where the current function's part began.
    start: u64,
    /// The offset of a heading whose function is named further down.
    unnamed: Option<u64>,
}

impl Index {
    /// Takes the next line, with its end.
    pub(super) fn line(&mut self, line: &[u8]) {
        // Nearly all of a log is nodes and instructions, which start in ways that no heading does.
        let text = margin::strip(line);
        let may_be_heading = match text.trim_ascii_start() {
            [b'0'..=b'9', b'.', ..] | [b'r', b'u', ..] => true,
            [] | [b't' | b'%' | b'$' | b'r' | b'0'..=b'9', ..] => false,
            _ => true,
        };
        if may_be_heading && let Some(heading) = Heading::parse(&clean(text)) {
            self.last_heading = self.offset;
            self.add(&heading, self.offset);
        }
        self.offset += line.len() as u64;
    }

    /// From the last heading to the last line.
    pub(super) fn last_part(&self) -> Range<u64> {
        self.last_heading..self.offset
    }

    fn add(&mut self, heading: &Heading<'_>, offset: u64) {
        let Some(function) = heading.function() else {
            self.unnamed = Some(offset);
            return;
        };
        let start = self.unnamed.take().unwrap_or(offset);
        let is_current = |current: &usize| self.entries[*current].name == function;
        let position = self
            .current
            .filter(is_current)
            .unwrap_or_else(|| self.switch_to(function, start));

        let entry = &mut self.entries[position];
        entry.reached_backend |= !matches!(heading, Heading::Ir(_) | Heading::Pass(_));
    }

    fn switch_to(&mut self, function: &str, offset: u64) -> usize {
        // What comes before the first name belongs to the first function.
        if let Some(current) = self.current {
            self.entries[current].ranges.push(self.start..offset);
            self.start = offset;
        }
        let position = *self.positions.entry(function.into()).or_insert_with(|| {
            self.entries.push(Entry {
                name: function.into(),
                ..Entry::default()
            });
            self.entries.len() - 1
        });
        self.current = Some(position);
        position
    }

    pub(super) fn finish(mut self) -> Vec<Entry> {
        let last = self
            .current
            .unwrap_or_else(|| self.switch_to("<unnamed>", 0));
        let entry = &mut self.entries[last];
        entry.ranges.push(self.start..self.offset);
        // A crash in a pass over the IR leaves no other sign of its function.
        entry.reached_backend = true;
        self.entries.retain(|entry| entry.reached_backend);
        self.entries
    }
}
