//! The focus, and what a key does in the pane that has it.

use dagdbg_trace::{Direction, Spot};

use super::{App, inspector};
use crate::tui::explorer::Explorer;
use crate::tui::facts::Section;
use crate::tui::scroll::Motion;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::tui) enum Pane {
    Code,
    Inspector,
    Outline,
    Source,
}

/// In the order of the Tab key.
const PANES: [Pane; 4] = [Pane::Code, Pane::Inspector, Pane::Outline, Pane::Source];

impl App {
    pub(super) fn move_in(&mut self, pane: Pane, motion: Motion) {
        match (pane, &mut self.explorer) {
            (Pane::Code, _) if self.comparing.shows_both => self.move_in_comparison(motion),
            (Pane::Outline, _) => self.outline.move_cursor(motion),
            (Pane::Inspector, Some(explorer)) => self.inspector.move_cursor(explorer, motion),
            (Pane::Source, Some(explorer)) => explorer.move_in_ir(motion),
            (Pane::Code, Some(explorer)) => {
                self.board.move_cursor(explorer, motion);
                self.note_own_move();
            }
            (_, None) => {}
        }
    }

    pub(super) fn move_sideways(&mut self, direction: Direction) {
        self.note_own_move();
        if let Some(explorer) = &mut self.explorer {
            self.board.move_sideways(explorer, direction);
        }
    }

    pub(super) fn fold(&mut self) {
        if self.focus == Pane::Outline {
            self.outline.toggle_fold();
        } else if self
            .explorer
            .as_ref()
            .is_some_and(|it| self.board.has_tree(it))
        {
            self.explore(Explorer::toggle_fold);
        }
    }

    pub(super) fn jump(&mut self, spot: Spot) {
        self.explore(|it| it.jump(spot));
        self.focus = Pane::Code;
    }

    pub(super) fn focus_next(&mut self, direction: Direction) {
        let position = PANES
            .iter()
            .position(|&pane| pane == self.focus)
            .unwrap_or(0);
        let stride = match direction {
            Direction::Forwards => 1,
            Direction::Backwards => PANES.len() - 1,
        };
        self.focus_on(PANES[(position + stride) % PANES.len()]);
    }

    fn focus_on(&mut self, pane: Pane) {
        self.focus = pane;
        self.is_zoomed &= pane == Pane::Code;
        self.comparing.shows_both &= pane == Pane::Code;
    }

    pub(super) fn inspect(&mut self, section: Section) {
        let explorer = self.explorer.as_ref();
        match explorer.is_some_and(|it| self.inspector.go_to_link(it, Some(section))) {
            true => self.focus_on(Pane::Inspector),
            false => self.say(format!("no {} to follow", section.title().to_lowercase())),
        }
    }

    pub(super) fn follow(&mut self) {
        match (self.focus, &self.explorer) {
            (Pane::Code, Some(explorer)) => {
                self.inspector.rewind();
                self.inspector.go_to_link(explorer, None);
                self.focus_on(Pane::Inspector);
            }
            (Pane::Inspector, Some(explorer)) => {
                if let Some(spot) = self.inspector.link(explorer) {
                    self.jump(spot);
                }
            }
            (Pane::Outline, _) => {
                if let Some(action) = self.outline.selected_action() {
                    self.perform(action);
                }
                self.focus = Pane::Code;
            }
            (Pane::Source, _) | (_, None) => self.focus = Pane::Code,
        }
    }

    pub(super) fn go_to_operand(&mut self, index: usize) {
        match self
            .explorer
            .as_ref()
            .map(|it| inspector::operand(it, index))
        {
            Some(Ok(spot)) => self.jump(spot),
            Some(Err(complaint)) => self.say(complaint),
            None => {}
        }
    }
}
