//! The focus, and what a key does in the pane that has it.

use dagdbg_trace::Direction;

use super::App;
use crate::tui::action::Action;
use crate::tui::facts::{self, Section};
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
            (Pane::Inspector, Some(explorer)) => {
                let count = facts::gather(explorer).len();
                self.fact = self.fact_scroll.moved(self.fact, motion, count);
            }
            (Pane::Source, Some(explorer)) => explorer.move_in_ir(motion),
            _ => self.explore(Action::Move(motion)),
        }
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

    fn facts(&self) -> Vec<facts::Fact<'_>> {
        self.explorer
            .as_ref()
            .map(facts::gather)
            .unwrap_or_default()
    }

    pub(super) fn inspect(&mut self, section: Section) {
        let is_first = |fact: &facts::Fact<'_>| fact.section == section && fact.link.is_some();
        let first = self.facts().iter().position(is_first);
        match first {
            Some(position) => {
                self.fact = position;
                self.focus_on(Pane::Inspector);
            }
            None => self.say(format!("no {} to follow", section.title().to_lowercase())),
        }
    }

    pub(super) fn follow(&mut self) {
        match self.focus {
            Pane::Code => {
                let first_link = self.facts().iter().position(|fact| fact.link.is_some());
                self.fact = first_link.unwrap_or(0);
                self.focus_on(Pane::Inspector);
            }
            Pane::Inspector => {
                let link = self.facts().get(self.fact).and_then(|fact| fact.link);
                if let Some(spot) = link {
                    self.explore(Action::Jump(spot));
                }
            }
            Pane::Outline => {
                if let Some(action) = self.outline.selected_action() {
                    self.perform(action);
                }
                self.focus = Pane::Code;
            }
            Pane::Source => self.focus = Pane::Code,
        }
    }

    pub(super) fn go_to_operand(&mut self, index: usize) {
        let facts = self.facts().into_iter();
        let operands = facts.filter(|fact| fact.section == Section::Operands);
        let link = operands.map(|operand| operand.link).nth(index);
        match link {
            Some(Some(spot)) => self.explore(Action::Jump(spot)),
            Some(None) => self.say(format!("operand {index} leads nowhere")),
            None => self.say(format!("there is no operand {index}")),
        }
    }
}
