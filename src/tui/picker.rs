//! A list that narrows as the user types.

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Matcher, Utf32Str};
use tui_input::Input;
use tui_input::backend::crossterm::EventHandler;

use super::action::Action;
use super::phrase::Phrase;
use super::scroll::{Motion, Scroll};

pub(super) struct Picker {
    pub(super) title: &'static str,
    pub(super) entries: Vec<Entry>,
    pub(super) query: Input,
    /// The entries that match the query, best first.
    pub(super) matches: Vec<usize>,
    /// A position in `matches`.
    pub(super) cursor: usize,
    pub(super) scroll: Scroll,
}

pub(super) struct Entry {
    pub(super) name: String,
    pub(super) detail: Phrase,
    pub(super) action: Action,
}

impl Picker {
    /// A picker with its cursor on the entry that would change nothing.
    pub(super) fn new(title: &'static str, entries: Vec<Entry>, current: Option<Action>) -> Self {
        let is_current = |entry: &Entry| Some(&entry.action) == current.as_ref();
        Self {
            title,
            query: Input::default(),
            matches: (0..entries.len()).collect(),
            cursor: entries.iter().position(is_current).unwrap_or(0),
            scroll: Scroll::default(),
            entries,
        }
    }

    /// Edits the query or moves, and gives an action if the key ends the picking.
    pub(super) fn handle_key(&mut self, key: KeyEvent) -> Option<Action> {
        match (key.code, key.modifiers == KeyModifiers::CONTROL) {
            (KeyCode::Esc, _) => return Some(Action::Escape),
            (KeyCode::Enter, _) => {
                return Some(self.entries[*self.matches.get(self.cursor)?].action.clone());
            }
            (KeyCode::Up | KeyCode::BackTab, _) | (KeyCode::Char('p'), true) => {
                self.move_cursor(Motion::Rows(-1));
            }
            (KeyCode::Down | KeyCode::Tab, _) | (KeyCode::Char('n'), true) => {
                self.move_cursor(Motion::Rows(1));
            }
            (KeyCode::PageUp, _) => self.move_cursor(Motion::Pages(-1)),
            (KeyCode::PageDown, _) => self.move_cursor(Motion::Pages(1)),
            _ => {
                let change = self.query.handle_event(&Event::Key(key));
                if change.is_some_and(|change| change.value) {
                    self.narrow();
                }
            }
        }
        None
    }

    pub(super) fn move_cursor(&mut self, motion: Motion) {
        self.cursor = self.scroll.moved(self.cursor, motion, self.matches.len());
    }

    fn narrow(&mut self) {
        let query = self.query.value();
        let pattern = Pattern::new(
            query,
            CaseMatching::Smart,
            Normalization::Smart,
            AtomKind::Fuzzy,
        );
        let (mut matcher, mut buffer) = (Matcher::default(), Vec::new());
        let mut scored = Vec::new();
        for (index, entry) in self.entries.iter().enumerate() {
            let score = pattern.score(Utf32Str::new(&entry.name, &mut buffer), &mut matcher);
            scored
                .extend(score.map(|score| (entry.name != query, std::cmp::Reverse(score), index)));
        }
        scored.sort();
        self.matches = scored.into_iter().map(|(.., index)| index).collect();
        self.cursor = 0;
    }
}
