//! Asking what to search for, and going from match to match.

use crossterm::event::{KeyCode, KeyEvent};
use dagdbg_trace::Direction;

use super::{App, Pane, Popup};
use crate::tui::action::Action;
use crate::tui::explorer::Found;
use crate::tui::search::{Scope, Search};

/// A search that is being typed.
pub(in crate::tui) struct Prompt {
    pub(in crate::tui) search: Search,
    /// How many rows of this stage it matches.
    pub(in crate::tui) count: usize,
}

impl App {
    /// The search whose matches stand out on the screen.
    pub(in crate::tui) fn lit_search(&self) -> Option<&Search> {
        match &self.popup {
            Some(Popup::Search(prompt)) => Some(&prompt.search),
            _ => self.is_search_lit.then_some(&self.search),
        }
    }

    pub(super) fn open_search(&mut self) {
        let search = Search {
            scope: self.search.scope,
            ..Search::default()
        };
        self.popup = Some(Popup::Search(Prompt { search, count: 0 }));
    }

    pub(super) fn type_in_search(&mut self, key: KeyEvent) {
        let Some(Popup::Search(prompt)) = &mut self.popup else {
            return;
        };
        match key.code {
            KeyCode::Enter => self.accept_search(),
            KeyCode::Esc => self.popup = None,
            _ => {
                prompt.search.edit(key);
                let explorer = self.explorer.as_ref();
                prompt.count = explorer.map_or(0, |it| it.count_matches(&prompt.search));
            }
        }
    }

    /// Without new words, the last ones are looked for again.
    fn accept_search(&mut self) {
        if let Some(Popup::Search(Prompt { search, .. })) = self.popup.take() {
            self.search.scope = search.scope;
            if !search.query.is_empty() {
                self.search = search;
            }
            self.perform(Action::NextMatch(Direction::Forwards));
        }
    }

    pub(super) fn go_to_match(&mut self, direction: Direction) {
        self.note_own_move();
        let (Some(explorer), search) = (&mut self.explorer, &self.search) else {
            return;
        };
        if search.query.is_empty() {
            return self.open_search();
        }
        let found = explorer.go_to_match(search, direction);
        let words = search.input.value().trim();
        self.say(match (&found, search.scope) {
            (Some(Found { number, count }), _) => {
                format!("`{words}`: match {number} of {count} in this stage")
            }
            (None, Scope::AllStages) => format!("`{words}` is in no stage"),
            (None, Scope::ThisStage) => {
                let search = self.keymap.mention(&Action::Search);
                format!("`{words}` is not in this stage; {search} Tab Enter looks in all")
            }
        });
        self.is_search_lit = found.is_some();
        self.focus = Pane::Code;
    }
}
