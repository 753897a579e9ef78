//! Moving in a list, and the window on it.

use std::ops::Range;

/// How many rows stay visible beyond the cursor.
const MARGIN: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Motion {
    Rows(isize),
    Pages(isize),
    First,
    Last,
}

/// Which rows of a list are on the screen. Only drawing knows the height, so it settles this.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Scroll {
    top: usize,
    height: usize,
}

impl Scroll {
    /// Where a motion leads in a list of `length` rows.
    pub(super) fn moved(self, position: usize, motion: Motion, length: usize) -> usize {
        let page = self.height.saturating_sub(1).max(1) as isize;
        let position = match motion {
            Motion::Rows(count) => position.saturating_add_signed(count),
            Motion::Pages(count) => position.saturating_add_signed(count * page),
            Motion::First => 0,
            Motion::Last => length,
        };
        position.min(length.saturating_sub(1))
    }

    /// The rows to draw, after scrolling as little as it takes to show the cursor.
    pub(super) fn window(&mut self, cursor: usize, length: usize, height: usize) -> Range<usize> {
        let margin = MARGIN.min(height.saturating_sub(1) / 2);
        let lowest = (cursor + margin + 1).saturating_sub(height);
        self.top = self.top.max(lowest).min(cursor.saturating_sub(margin));
        self.unmoved_window(length, height)
    }

    /// The rows to draw when there is no cursor to show.
    pub(super) fn unmoved_window(&mut self, length: usize, height: usize) -> Range<usize> {
        self.height = height;
        self.top = self.top.min(length.saturating_sub(height));
        self.top..length.min(self.top + height)
    }

    /// Moves the window of a list that has no cursor. Drawing keeps it within the list.
    pub(super) fn slide(&mut self, motion: Motion) {
        self.top = self.moved(self.top, motion, usize::MAX);
    }

    /// How far down the screen a row is.
    pub(super) fn offset_of(self, position: usize) -> usize {
        position.saturating_sub(self.top)
    }

    /// Scrolls so that a row is this far down the screen, if there are enough rows above it.
    pub(super) fn pin(&mut self, position: usize, offset: usize) {
        self.top = position.saturating_sub(offset);
    }
}
