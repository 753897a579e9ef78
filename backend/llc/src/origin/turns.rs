//! The lines of the instructions that FastISel or GlobalISel translates, one after the other.

use std::collections::VecDeque;

use dagdbg_trace::{IrLine, Listing};
use rustc_hash::FxHashMap;

use super::IrBlocks;

pub(crate) struct Turns {
    /// Lines can read the same, so those of one text are in the order of their turns.
    waiting: FxHashMap<String, VecDeque<IrLine>>,
    lines: Vec<Option<IrLine>>,
}

impl Turns {
    /// FastISel goes through each block backwards.
    pub(crate) fn new(listing: &Listing, blocks: &IrBlocks, is_backwards: bool) -> Self {
        let mut waiting: FxHashMap<_, VecDeque<_>> = FxHashMap::default();
        for &position in &blocks.order {
            let range = &blocks.blocks[position].lines;
            let mut lines = Vec::from_iter(range.start.0..range.end.0);
            if is_backwards {
                lines.reverse();
            }
            for line in lines {
                let key = key(&listing.lines[line as usize]).to_owned();
                waiting.entry(key).or_default().push_back(IrLine(line));
            }
        }
        let lines = Vec::new();
        Self { waiting, lines }
    }

    /// The instruction that LLVM prints as `text` has its turn.
    pub(crate) fn take(&mut self, text: &str) {
        let alike = self.waiting.get_mut(key(text));
        self.lines.push(alike.and_then(VecDeque::pop_front));
    }

    pub(crate) fn line(&self, turn: usize) -> Option<IrLine> {
        *self.lines.get(turn)?
    }
}

/// Metadata and attribute groups are numbered anew each time that they are printed.
fn key(instruction: &str) -> &str {
    let end = instruction.find(['\n', '!', '#']);
    instruction[..end.unwrap_or(instruction.len())].trim()
}
