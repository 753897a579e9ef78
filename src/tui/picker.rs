//! A list that narrows as the user types.

use std::cmp::Reverse;
use std::fmt::Display;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};

use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Matcher, Utf32Str};
use tui_input::Input;
use tui_input::backend::crossterm::EventHandler;
use unicode_width::UnicodeWidthStr;

use super::action::{Action, Choice};
use super::scroll::{Motion, Scroll};
use crate::phrase::{Phrase, Role};
use crate::questions::search::Query;

pub(super) struct Picker {
    pub(super) title: &'static str,
    /// What to ask for to make it afresh.
    pub(super) choice: Option<Choice>,
    pub(super) entries: Box<dyn Entries>,
    pub(super) query: Input,
    /// The entries that match the query, best first.
    pub(super) matches: Vec<usize>,
    /// A position in `matches`.
    pub(super) cursor: usize,
    pub(super) scroll: Scroll,
    /// Of the widest name and the widest detail. They are kept because a list can be long.
    pub(super) widths: (usize, usize),
    /// Only a list whose order means something has these, and its first has every entry.
    pub(super) subsets: Vec<Subset>,
    /// A position in `subsets`.
    pub(super) subset: usize,
}

/// What a picker lists, by position.
pub(super) trait Entries {
    fn len(&self) -> usize;
    fn name(&self, position: usize) -> &str;
    fn entry(&self, position: usize) -> Entry;
    /// Of the widest name and the widest detail.
    fn widths(&self) -> (usize, usize);

    /// Whether a word finds an entry although it is not in its name.
    fn has_alias(&self, _position: usize, _word: &str) -> bool {
        false
    }
}

/// A part of the list that Tab switches to.
pub(super) struct Subset {
    pub(super) label: String,
    pub(super) entries: Vec<usize>,
}

#[derive(Clone)]
pub(super) struct Entry {
    pub(super) name: String,
    pub(super) detail: Phrase,
    pub(super) action: Action,
}

impl Entry {
    pub(super) fn new(name: &str, detail: impl Display, action: Action) -> Self {
        Self {
            name: name.to_owned(),
            detail: Phrase::of(Role::Dim, detail),
            action,
        }
    }
}

impl Entries for Vec<Entry> {
    fn len(&self) -> usize {
        self.as_slice().len()
    }

    fn name(&self, position: usize) -> &str {
        &self[position].name
    }

    fn entry(&self, position: usize) -> Entry {
        self[position].clone()
    }

    fn widths(&self) -> (usize, usize) {
        let widest = |width: fn(&Entry) -> usize| self.iter().map(width).max().unwrap_or(0);
        (widest(|it| it.name.width()), widest(|it| it.detail.width()))
    }
}

impl Picker {
    /// A picker with its cursor on the entry that would change nothing.
    pub(super) fn new(title: &'static str, entries: Vec<Entry>, current: Option<Action>) -> Self {
        let is_current = |entry: &Entry| Some(&entry.action) == current.as_ref();
        let cursor = entries.iter().position(is_current).unwrap_or(0);
        Self::of(title, entries, cursor)
    }

    pub(super) fn of(title: &'static str, entries: impl Entries + 'static, cursor: usize) -> Self {
        Self {
            title,
            choice: None,
            widths: entries.widths(),
            subsets: Vec::new(),
            subset: 0,
            query: Input::default(),
            matches: (0..entries.len()).collect(),
            cursor,
            scroll: Scroll::default(),
            entries: Box::new(entries),
        }
    }

    /// Makes it keep its order and match whole words, and gives it subsets.
    pub(super) fn in_order(mut self, subsets: impl IntoIterator<Item = Subset>) -> Self {
        self.subsets.push(Subset {
            label: "all".to_owned(),
            entries: self.matches.clone(),
        });
        self.subsets.extend(subsets);
        self
    }

    /// Takes over what the user had typed and where they were in an earlier form of this list.
    pub(super) fn continue_from(&mut self, old: Self) {
        let chosen = old.matches.get(old.cursor).map(|&it| old.entries.name(it));
        self.query = old.query.clone();
        self.subset = old.subset.min(self.subsets.len().saturating_sub(1));
        self.narrow();
        let is_chosen = |&entry: &usize| Some(self.entries.name(entry)) == chosen;
        let nearest = old.cursor.min(self.matches.len().saturating_sub(1));
        self.cursor = self.matches.iter().position(is_chosen).unwrap_or(nearest);
        self.scroll = old.scroll;
    }

    /// Edits the query or moves, and gives an action if the key ends the picking.
    pub(super) fn handle_key(&mut self, key: KeyEvent) -> Option<Action> {
        match (key.code, key.modifiers == KeyModifiers::CONTROL) {
            (KeyCode::Esc, _) => return Some(Action::Escape),
            (KeyCode::Enter, _) => {
                return Some(self.entries.entry(*self.matches.get(self.cursor)?).action);
            }
            (KeyCode::Tab, _) if self.subsets.len() > 1 => self.skip_subsets(1),
            (KeyCode::BackTab, _) if self.subsets.len() > 1 => {
                self.skip_subsets(self.subsets.len() - 1);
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

    fn skip_subsets(&mut self, count: usize) {
        self.subset = (self.subset + count) % self.subsets.len();
        self.narrow();
    }

    fn narrow(&mut self) {
        let query = self.query.value();
        self.matches = match self.subsets.get(self.subset) {
            Some(subset) => {
                let query = Query::new(query);
                let matches = |&entry: &usize| {
                    let is_alias = |word: &str| self.entries.has_alias(entry, word);
                    query.matches_or(self.entries.name(entry), is_alias)
                };
                subset.entries.iter().copied().filter(matches).collect()
            }
            None => self.by_name_then_detail(query),
        };
        self.cursor = 0;
    }

    /// A command is also found by the words that describe it.
    fn by_name_then_detail(&self, query: &str) -> Vec<usize> {
        let positions = 0..self.entries.len();
        let mut matches = ranked(query, positions.clone().map(|it| self.entries.name(it)));
        if self.choice == Some(Choice::Command) {
            let words = Query::new(query);
            for position in positions {
                let detail = self.entries.entry(position).detail.to_string();
                if words.matches(&detail) && !matches.contains(&position) {
                    matches.push(position);
                }
            }
        }
        matches
    }
}

/// The positions of the names that have the letters of a query, best first.
pub(super) fn ranked<'a>(query: &str, names: impl Iterator<Item = &'a str>) -> Vec<usize> {
    let pattern = Pattern::new(
        query,
        CaseMatching::Smart,
        Normalization::Smart,
        AtomKind::Fuzzy,
    );
    let (mut matcher, mut buffer) = (Matcher::default(), Vec::new());
    let mut scored = Vec::new();
    for (index, name) in names.enumerate() {
        let score = pattern.score(Utf32Str::new(name, &mut buffer), &mut matcher);
        scored.extend(score.map(|score| (name != query, Reverse(score), index)));
    }
    scored.sort();
    scored.into_iter().map(|(.., index)| index).collect()
}
