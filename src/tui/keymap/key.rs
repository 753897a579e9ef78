//! A key, as a terminal reports it, as the screen shows it and as a settings file spells it.

use std::fmt;
use std::str::FromStr;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use crate::problem::Problem;
use crate::text::is_unprintable;

/// Each with the name that is shown, and one that is easy to type. Both are read.
const NAMED: [(KeyCode, &str, &str); 15] = [
    (KeyCode::Left, "←", "left"),
    (KeyCode::Right, "→", "right"),
    (KeyCode::Up, "↑", "up"),
    (KeyCode::Down, "↓", "down"),
    (KeyCode::PageUp, "PgUp", "pageup"),
    (KeyCode::PageDown, "PgDn", "pagedown"),
    (KeyCode::Home, "Home", "home"),
    (KeyCode::End, "End", "end"),
    (KeyCode::Char(' '), "Space", "space"),
    (KeyCode::Enter, "Enter", "enter"),
    (KeyCode::Tab, "Tab", "tab"),
    (KeyCode::Backspace, "Backspace", "backspace"),
    (KeyCode::Delete, "Delete", "delete"),
    (KeyCode::Insert, "Insert", "insert"),
    (KeyCode::Esc, "Esc", "esc"),
];

const PREFIXES: [(KeyModifiers, &str, &str); 3] = [
    (KeyModifiers::CONTROL, "Ctrl-", "ctrl-"),
    (KeyModifiers::ALT, "Alt-", "alt-"),
    (KeyModifiers::SHIFT, "⇧", "shift-"),
];

const FUNCTION_KEYS: u8 = 12;

/// A character never has Shift: it is already the character that Shift made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::tui) struct Key {
    code: KeyCode,
    modifiers: KeyModifiers,
}

impl From<KeyEvent> for Key {
    fn from(event: KeyEvent) -> Self {
        let (code, modifiers) = match event.code {
            KeyCode::BackTab => (KeyCode::Tab, event.modifiers | KeyModifiers::SHIFT),
            KeyCode::Char(_) => (event.code, event.modifiers - KeyModifiers::SHIFT),
            code => (code, event.modifiers),
        };
        Self { code, modifiers }
    }
}

impl FromStr for Key {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        let mut modifiers = KeyModifiers::NONE;
        let mut name = text;
        while let Some((modifier, rest)) = split_prefix(name) {
            modifiers |= modifier;
            name = rest;
        }
        let code = code(name).ok_or_else(|| {
            Problem::new(format!("`{text}` is not a key")).with_help(
                "write one character, or a name such as left, space, f5 or ctrl-n; \
                 put several keys in a list",
            )
        })?;
        Self::as_sent(code, modifiers).ok_or_else(|| {
            Problem::new(format!("a terminal cannot tell `{text}` from another key"))
        })
    }
}

impl Key {
    /// What a terminal sends for a combination, if it has a code of its own.
    fn as_sent(code: KeyCode, modifiers: KeyModifiers) -> Option<Self> {
        let has_control = modifiers.contains(KeyModifiers::CONTROL);
        let has_shift = modifiers.contains(KeyModifiers::SHIFT);
        let code = match (code, has_control, has_shift) {
            (_, false, false) | (KeyCode::Tab, false, true) => code,
            (KeyCode::Char(' '), true, false) => code,
            // These are Tab and Enter.
            (KeyCode::Char('i' | 'I' | 'm' | 'M'), true, _) => return None,
            (KeyCode::Char(letter), true, false) if letter.is_ascii_alphabetic() => {
                KeyCode::Char(letter.to_ascii_lowercase())
            }
            (KeyCode::Char(letter), false, true) if letter.is_ascii_alphabetic() => {
                KeyCode::Char(letter.to_ascii_uppercase())
            }
            (KeyCode::Char(_) | KeyCode::Tab | KeyCode::Enter, ..) => return None,
            (KeyCode::Backspace | KeyCode::Esc, ..) => return None,
            _ => code,
        };
        Some(KeyEvent::new(code, modifiers).into())
    }
}

fn split_prefix(text: &str) -> Option<(KeyModifiers, &str)> {
    PREFIXES.into_iter().find_map(|(modifier, shown, typed)| {
        let rest = [shown, typed].into_iter().find_map(|prefix| {
            let (start, rest) = text.split_at_checked(prefix.len())?;
            start.eq_ignore_ascii_case(prefix).then_some(rest)
        })?;
        Some((modifier, rest))
    })
}

fn code(name: &str) -> Option<KeyCode> {
    let is_meant = |known: &str| known.eq_ignore_ascii_case(name);
    let named = NAMED
        .into_iter()
        .find(|(_, shown, typed)| is_meant(shown) || is_meant(typed));
    let function = || (1..=FUNCTION_KEYS).find(|number| is_meant(&format!("f{number}")));
    let character = || name.parse().ok().filter(|&it| !is_unprintable(it));
    named
        .map(|(code, ..)| code)
        .or_else(|| character().map(KeyCode::Char))
        .or_else(|| function().map(KeyCode::F))
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (modifier, shown, _) in PREFIXES {
            if self.modifiers.contains(modifier) {
                f.write_str(shown)?;
            }
        }
        match NAMED.iter().find(|(code, ..)| *code == self.code) {
            Some((_, shown, _)) => f.write_str(shown),
            None => self.code.fmt(f),
        }
    }
}
