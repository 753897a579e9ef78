//! What is searched for, and the prompt that asks for it.

use crossterm::event::{Event, KeyCode, KeyEvent};
use tui_input::Input;
use tui_input::backend::crossterm::EventHandler;

use crate::questions::search::Query;

#[derive(Clone, Default)]
pub(super) struct Search {
    pub(super) input: Input,
    pub(super) scope: Scope,
    pub(super) query: Query,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Scope {
    #[default]
    ThisStage,
    AllStages,
}

impl Search {
    pub(super) fn edit(&mut self, key: KeyEvent) {
        if matches!(key.code, KeyCode::Tab | KeyCode::BackTab) {
            self.scope = self.scope.other();
        } else {
            self.input.handle_event(&Event::Key(key));
            self.query = Query::new(self.input.value());
        }
    }
}

impl Scope {
    pub(super) fn other(self) -> Self {
        match self {
            Self::ThisStage => Self::AllStages,
            Self::AllStages => Self::ThisStage,
        }
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::ThisStage => "this stage",
            Self::AllStages => "all stages",
        }
    }
}
