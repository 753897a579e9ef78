//! The panes: which has the focus, and what a key does in it.

mod frame;
mod inspector;
mod outline;
mod source;

use dagdbg_trace::Direction;

pub(super) use frame::FramePane;
pub(super) use outline::{Entry as OutlineEntry, Outline};

use super::explorer::{Explorer, Lead};
use super::facts::Section;
use super::graph::Board;
use super::model::{Message, Model};
use super::scroll::{Motion, Scroll};
use inspector::Inspector;
use source::Source;

#[derive(Default)]
pub(super) struct Panes {
    pub(super) focus: Pane,
    pub(super) is_zoomed: bool,
    pub(super) board: Board,
    pub(super) inspector: Inspector,
    pub(super) outline: Outline,
    pub(super) frame: FramePane,
    pub(super) source: Source,
    pub(super) ir: Scroll,
    pub(super) registers: Scroll,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Pane {
    #[default]
    Code,
    /// What the registers and the memory hold, while machine code is run.
    Registers,
    Inspector,
    /// The slots of the frame, while live ranges are drawn.
    Frame,
    Outline,
    /// The C, C++ or Rust, if there is any to be read.
    Source,
    Ir,
}

/// In the order of the Tab key.
const PANES: [Pane; 7] = [
    Pane::Code,
    Pane::Registers,
    Pane::Inspector,
    Pane::Frame,
    Pane::Outline,
    Pane::Source,
    Pane::Ir,
];

impl Pane {
    /// The registers keep their place even where there is no run, so that the screen does not jump
    /// from step to step.
    pub(super) fn exists(self, model: &Model) -> bool {
        let explorer = model.explorer.as_ref();
        match self {
            Self::Registers => explorer.is_some_and(Explorer::runs_code),
            Self::Frame => explorer.is_some_and(Explorer::shows_ranges),
            Self::Source => explorer.is_some() && model.sources.first().is_some(),
            Self::Code | Self::Inspector | Self::Outline | Self::Ir => true,
        }
    }
}

impl Panes {
    pub(super) fn move_in(&mut self, pane: Pane, motion: Motion, model: &mut Model) {
        match (pane, &mut model.explorer) {
            (Pane::Outline, _) => self.outline.move_cursor(motion),
            (Pane::Registers, _) => self.registers.slide(motion),
            (Pane::Inspector, Some(explorer)) => self.inspector.move_cursor(explorer, motion),
            (Pane::Frame, Some(explorer)) => self.frame.move_cursor(explorer, motion),
            (Pane::Source, _) => drop(self.source.move_cursor(motion, model)),
            (Pane::Ir, Some(explorer)) => explorer.move_in_ir(motion),
            (Pane::Code, _) => model.explore(|it| self.board.move_cursor(it, motion)),
            (_, None) => {}
        }
    }

    pub(super) fn fold(&mut self, model: &mut Model) {
        if self.focus == Pane::Outline {
            self.outline.toggle_fold();
        } else if model.explorer.iter().any(|it| self.board.has_tree(it)) {
            model.explore(Explorer::toggle_fold);
        }
    }

    pub(super) fn move_sideways(&mut self, direction: Direction, model: &mut Model) {
        match self.focus {
            Pane::Source => self.source.move_through_inlining(direction, model),
            _ => model.explore(|it| self.board.move_sideways(it, direction)),
        }
    }

    pub(super) fn jump(&mut self, lead: Lead, model: &mut Model) {
        model.explore(|it| it.follow(lead));
        self.focus = Pane::Code;
    }

    /// Goes to the source pane, or back to the code.
    pub(super) fn toggle_source(&mut self, model: &mut Model) {
        match self.focus {
            Pane::Source => self.focus = Pane::Code,
            _ if Pane::Source.exists(model) => self.focus_on(Pane::Source),
            _ => model.say("there is no source to show: the IR needs debug information, and its files must be there"),
        }
    }

    pub(super) fn toggle_zoom(&mut self) {
        (self.is_zoomed, self.focus) = (!self.is_zoomed, Pane::Code);
    }

    pub(super) fn focus_next(&mut self, direction: Direction, model: &Model) {
        let mut panes = Vec::from_iter(PANES.into_iter().filter(|pane| pane.exists(model)));
        if direction == Direction::Backwards {
            panes.reverse();
        }
        let position = panes.iter().position(|&pane| pane == self.focus);
        self.focus_on(panes[position.map_or(0, |it| it + 1) % panes.len()]);
    }

    pub(super) fn leave_hidden_pane(&mut self, model: &Model) {
        if !self.focus.exists(model) {
            self.focus = Pane::Code;
        }
    }

    fn focus_on(&mut self, pane: Pane) {
        self.focus = pane;
        self.is_zoomed &= pane == Pane::Code;
    }

    pub(super) fn inspect(&mut self, section: Section, model: &mut Model) {
        let explorer = model.explorer.as_ref();
        match explorer.is_some_and(|it| self.inspector.go_to_link(it, Some(section))) {
            true => self.focus_on(Pane::Inspector),
            false => model.say(format!("no {} to follow", section.title().to_lowercase())),
        }
    }

    pub(super) fn follow(&mut self, model: &mut Model) {
        match (self.focus, &model.explorer) {
            (Pane::Code, Some(explorer)) => {
                self.inspector.rewind();
                self.inspector.go_to_link(explorer, None);
                self.focus_on(Pane::Inspector);
            }
            (Pane::Inspector, Some(explorer)) => {
                if let Some(lead) = self.inspector.link(explorer) {
                    self.jump(lead, model);
                }
            }
            (Pane::Frame, Some(explorer)) => match self.frame.link_under_cursor(explorer) {
                Some(spot) => self.jump(spot.into(), model),
                None => model.say("no instruction names this slot"),
            },
            (Pane::Source, _) => {
                self.source.go_to_assembly(model);
                self.focus = Pane::Code;
            }
            (Pane::Outline, _) => {
                let action = self.outline.selected_action();
                model.messages.extend(action.map(Message::Do));
                self.focus = Pane::Code;
            }
            (Pane::Ir | Pane::Registers, _) | (_, None) => self.focus = Pane::Code,
        }
    }

    pub(super) fn go_to_operand(&mut self, index: usize, model: &mut Model) {
        let explorer = model.explorer.as_ref();
        match explorer.map(|it| inspector::operand(it, index)) {
            Some(Ok(lead)) => self.jump(lead, model),
            Some(Err(complaint)) => model.say(complaint),
            None => {}
        }
    }
}
