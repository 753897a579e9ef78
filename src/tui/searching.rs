//! Going from match to match.

use dagdbg_trace::{Direction, SourcePlace};

use super::action::Action;
use super::model::{Message, Model};
use super::popup::Popup;
use super::search::{Scope, Search};

#[derive(Default)]
pub(super) struct Searching {
    /// The last one that was accepted.
    search: Search,
    pub(super) is_lit: bool,
}

impl Searching {
    /// The search whose matches stand out on the screen.
    pub(super) fn lit<'a>(&'a self, popup: &'a Option<Popup>) -> Option<&'a Search> {
        match popup {
            Some(Popup::Search(search, _)) => Some(search),
            _ => self.is_lit.then_some(&self.search),
        }
    }

    /// The line of source that the lit search is for.
    pub(super) fn source_place(&self) -> Option<SourcePlace> {
        self.search.query.source_place().filter(|_| self.is_lit)
    }

    pub(super) fn prompt(&self) -> Popup {
        let search = Search {
            scope: self.search.scope,
            ..Search::default()
        };
        Popup::Search(search, 0)
    }

    /// Without new words, the last ones are looked for again.
    pub(super) fn accept(&mut self, search: Search) {
        self.search.scope = search.scope;
        if !search.query.is_empty() {
            self.search = search;
        }
    }

    pub(super) fn go_to_match(&mut self, direction: Direction, model: &mut Model) {
        let search = &self.search;
        if search.query.is_empty() {
            return model.send(Message::Do(Action::Search));
        }
        let Some(found) = model.explore_for(|it| it.go_to_match(search, direction)) else {
            return;
        };
        let words = search.input.value().trim();
        model.say(match (&found, search.scope) {
            (Some((number, count)), _) => {
                format!("`{words}`: match {number} of {count} in this stage")
            }
            (None, Scope::AllStages) => format!("`{words}` is in no stage"),
            (None, Scope::ThisStage) => {
                let search = model.keymap.mention(&Action::Search);
                format!("`{words}` is not in this stage; {search} Tab Enter looks in all")
            }
        });
        self.is_lit = found.is_some();
        model.send(Message::FocusCode);
    }
}
