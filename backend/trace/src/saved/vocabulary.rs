//! The phrases of all parts of a file, each stored once.
//!
//! Most of a function's [phrases](super::columns) are in other functions too, where zlib cannot
//! see them. So a part has only their positions in this list.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::columns::{Column, END_OF_PHRASE};

/// A vocabulary that is being written.
#[derive(Default)]
pub(super) struct Gathering<'a> {
    pub(super) text: Vec<u8>,
    positions: FxHashMap<&'a [u8], i64>,
}

/// A vocabulary that has been read.
#[derive(Debug, Default)]
pub(super) struct Vocabulary {
    text: Vec<u8>,
    /// Where each phrase starts, and where the last one ends.
    bounds: Vec<u32>,
}

impl<'a> Gathering<'a> {
    /// Adds those phrases that are new, and returns the positions of all, as a column.
    pub(super) fn add(&mut self, phrases: &'a [u8]) -> Vec<u8> {
        let mut column = Column::<Vec<u8>>::default();
        for phrase in each_phrase(phrases) {
            let next = self.positions.len() as i64;
            column.push(*self.positions.entry(phrase).or_insert_with(|| {
                self.text.extend(phrase);
                next
            }));
        }
        column.bytes
    }
}

impl Vocabulary {
    /// The text is one part, so its length fits in a `u32`.
    pub(super) fn new(text: Vec<u8>) -> Self {
        let mut bounds = vec![0];
        for phrase in each_phrase(&text) {
            bounds.push(bounds[bounds.len() - 1] + phrase.len() as u32);
        }
        Self { text, bounds }
    }

    /// The phrases that a column names. They end early at a position that does not exist.
    pub(super) fn phrases<'a>(&'a self, positions: &'a [u8]) -> impl Iterator<Item = &'a [u8]> {
        Column::reading(positions)
            .map_while(|position| self.text[self.range(position)?].strip_suffix(&[END_OF_PHRASE]))
    }

    fn range(&self, position: i64) -> Option<Range<usize>> {
        let bounds = self.bounds.get(usize::try_from(position).ok()?..)?;
        let [start, end] = *bounds.first_chunk()?;
        Some(start as usize..end as usize)
    }
}

fn each_phrase(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split_inclusive(|&byte| byte == END_OF_PHRASE)
}
