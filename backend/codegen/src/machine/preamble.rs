//! Records changes to the frame's objects and to the jump tables.
//!
//! A dump lists the objects by rising index under one heading, and then the tables under another.

use dagdbg_trace::{BlockNumber, Change, Declaration, Name};

use super::Frame;
use crate::journal::Journal;

/// The declarations as the trace last saw them.
#[derive(Default)]
pub(super) struct Preamble {
    pub(super) lines: Vec<Declaration>,
    arguments: i32,
    locals: i32,
    tables: usize,
}

impl Preamble {
    /// Adds what has changed since the last call to the open step.
    pub(super) fn update(
        &mut self,
        frame: &mut Frame,
        tables: &[Vec<BlockNumber>],
        journal: &mut Journal,
    ) {
        let indices = frame.indices();
        if self.arguments + self.locals == 0 && !indices.is_empty() {
            self.insert(0, heading("Frame Objects:"), journal);
        }
        while -self.arguments > indices.start {
            self.arguments += 1;
            self.insert(1, frame.declaration(-self.arguments), journal);
        }
        while self.locals < indices.end {
            self.insert(
                self.position(self.locals),
                frame.declaration(self.locals),
                journal,
            );
            self.locals += 1;
        }
        for index in frame.take_edited() {
            let (position, after) = (self.position(index), frame.declaration(index));
            let before = std::mem::replace(&mut self.lines[position], after.clone());
            if before != after {
                journal.change(Change::declaration(position, Some(before), Some(after)));
            }
        }
        while let Some(blocks) = tables.get(self.tables) {
            if self.tables == 0 {
                self.insert(self.lines.len(), heading("Jump Tables:"), journal);
            }
            let table = Declaration::JumpTable(self.tables as u32, blocks.clone());
            self.insert(self.lines.len(), table, journal);
            self.tables += 1;
        }
    }

    fn position(&self, index: i32) -> usize {
        (1 + self.arguments + index) as usize
    }

    fn insert(&mut self, position: usize, line: Declaration, journal: &mut Journal) {
        self.lines.insert(position, line.clone());
        journal.change(Change::declaration(position, None, Some(line)));
    }
}

fn heading(text: &'static str) -> Declaration {
    Declaration::Verbatim(Name::new_static(text))
}
