//! Finding the row for the cursor when the view changes under it.

use dagdbg_trace::{Item, Moment};

use super::Explorer;
use crate::questions::view::{Row, View};

impl Explorer {
    /// Shows another moment, with the cursor on what became of the anchor.
    pub(super) fn show(&mut self, moment: Moment) {
        let offset = self.screen_offset();
        let mut view = match moment.step {
            None => self.stage_views.get(moment.stage, &self.options),
            Some(_) => {
                let frame = self.timeline.frame(moment, Some(&self.view.frame));
                View::new(&self.timeline, frame, &self.options)
            }
        };
        view.inherit_folds(&self.view);
        self.view = view;
        self.follow_anchor();
        self.scroll.pin(self.view.position(self.cursor), offset);
    }

    pub(super) fn screen_offset(&self) -> usize {
        self.scroll.offset_of(self.view.position(self.cursor))
    }

    pub(super) fn follow_anchor(&mut self) {
        let stage = self.moment().stage;
        let own = self.anchor.filter(|anchor| anchor.stage == stage);
        let is_placed = own.is_some_and(|anchor| self.place_cursor(anchor.item)) || {
            let followed = self
                .anchor
                .and_then(|anchor| self.timeline.follow(anchor, stage));
            followed.is_some_and(|item| self.place_cursor(item) || self.place_on_user(item))
        };
        if !is_placed {
            self.cursor = self.first_row_of_interest();
            self.item = self.row().and_then(Row::item);
            self.view.reveal(self.cursor);
        }
    }

    /// Puts the cursor on an item, if this view has it.
    pub(super) fn place_cursor(&mut self, item: Item) -> bool {
        let is_placed = match self.view.row_of(item) {
            Some(row) => {
                self.cursor = row;
                self.view.reveal(row);
                true
            }
            None => self.view.frame.holding(item).is_leaf(item) && self.place_on_user(item),
        };
        if is_placed {
            self.item = Some(item);
        }
        is_placed
    }

    /// Puts the cursor on a user of a node, and prefers the one that it is on.
    fn place_on_user(&mut self, item: Item) -> bool {
        let mut users = self.view.frame.holding(item).users(item);
        users.retain(|&user| self.view.row_of(user).is_some());
        let current = self
            .row()
            .and_then(Row::item)
            .filter(|item| users.contains(item));
        current
            .or(users.first().copied())
            .is_some_and(|user| self.place_cursor(user))
    }

    /// The first row that the next stage says something about, which skips `define` and labels.
    pub(super) fn first_row_of_interest(&self) -> usize {
        let has_future = |item| {
            let is_line = matches!(item, Item::IrLine(_));
            is_line && self.timeline.history(self.spot_of(item)).len() > 1
        };
        let first = |test: &dyn Fn(&Row) -> bool| {
            self.view
                .rows
                .iter()
                .position(|it| !it.is_minor && test(it))
        };
        first(&|row| row.block.is_some() && row.item().is_some_and(has_future))
            .or_else(|| first(&|row| row.item().is_some()))
            .unwrap_or(0)
    }
}
