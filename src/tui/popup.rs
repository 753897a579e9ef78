//! What lies over the panes and takes the keys: the help, an answer, a picker or a prompt.

use crossterm::event::{KeyCode, KeyEvent};

use super::action::Action;
use super::model::Model;
use super::picker::Picker;
use super::scroll::{Motion, Scroll};
use super::search::Search;
use super::valuing::InputsPrompt;
use crate::questions::why::Answer;

pub(super) enum Popup {
    Help(Scroll),
    /// What is being typed, and how many rows of this stage it matches.
    Search(Search, usize),
    Inputs(InputsPrompt),
    Why(Answer, Scroll),
    Picker(Picker),
}

/// How a key ends a popup.
pub(super) enum Ending {
    Closed,
    Chosen(Action),
    Searched(Search),
}

impl Popup {
    pub(super) fn handle_key(&mut self, key: KeyEvent, model: &mut Model) -> Option<Ending> {
        match (&mut *self, key.code, model.keymap.action(key)) {
            (Self::Picker(picker), ..) => return picker.handle_key(key).map(Ending::Chosen),
            (Self::Search(..) | Self::Inputs(_), KeyCode::Esc, _) => return Some(Ending::Closed),
            (Self::Search(search, _), KeyCode::Enter, _) => {
                return Some(Ending::Searched(search.clone()));
            }
            (Self::Search(search, count), ..) => {
                search.edit(key);
                let explorer = model.explorer.as_ref();
                *count = explorer.map_or(0, |it| it.count_matches(search));
            }
            (Self::Inputs(prompt), ..) => return prompt.edit(key, model).then_some(Ending::Closed),
            (Self::Why(..), _, Some(action @ Action::SwitchCurrentRule)) => {
                return Some(Ending::Chosen(action));
            }
            (Self::Help(_) | Self::Why(..), _, Some(Action::Move(motion))) => self.slide(motion),
            (Self::Help(_) | Self::Why(..), ..) => return Some(Ending::Closed),
        }
        None
    }

    pub(super) fn slide(&mut self, motion: Motion) {
        match self {
            Self::Picker(picker) => picker.move_cursor(motion),
            Self::Help(scroll) | Self::Why(_, scroll) => scroll.slide(motion),
            Self::Search(..) | Self::Inputs(_) => {}
        }
    }

    pub(super) fn scroll(&mut self) -> Option<&mut Scroll> {
        match self {
            Self::Help(scroll) | Self::Why(_, scroll) => Some(scroll),
            Self::Picker(picker) => Some(&mut picker.scroll),
            Self::Search(..) | Self::Inputs(_) => None,
        }
    }

    /// The action that makes it afresh, if it speaks of the trace and so must not outlive it.
    pub(super) fn maker(&self) -> Option<Action> {
        match self {
            Self::Why(..) => Some(Action::Why),
            Self::Picker(picker) => picker.choice.map(Action::Pick),
            Self::Help(_) | Self::Search(..) | Self::Inputs(_) => None,
        }
    }

    /// Takes over where the user was in an earlier form of it.
    pub(super) fn continue_from(&mut self, old: Self) {
        match (self, old) {
            (Self::Why(_, scroll), Self::Why(_, old)) => *scroll = old,
            (Self::Picker(picker), Self::Picker(old)) => picker.continue_from(old),
            _ => {}
        }
    }
}
