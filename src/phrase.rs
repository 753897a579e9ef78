//! Text with roles. All that is drawn is a phrase first, and a phrase holds nothing unprintable.

use std::fmt::Display;

use serde::Deserialize;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::text::is_unprintable;

const TAB_WIDTH: usize = 8;

/// What a piece of text is. These are the keys of a theme's `[styles]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Role {
    Text,
    Dim,
    Bar,
    Border,
    Focus,
    Title,
    Heading,
    Key,
    Cursor,
    Lit,
    CurrentStage,
    Added,
    Changed,
    Removed,
    Error,
    Warning,
    Chain,
    Glue,
    Id,
    Opcode,
    TargetOpcode,
    MachineOpcode,
    Type,
    Register,
    PhysicalRegister,
    Constant,
    Value,
    Symbol,
    Label,
    Keyword,
    Comment,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Phrase {
    pieces: Vec<(Role, String)>,
}

impl Display for Phrase {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.pieces
            .iter()
            .try_for_each(|(_, text)| f.write_str(text))
    }
}

impl Phrase {
    pub(crate) fn of(role: Role, text: impl Display) -> Self {
        Self::default().with(role, text)
    }

    pub(crate) fn with(mut self, role: Role, text: impl Display) -> Self {
        self.push(role, text);
        self
    }

    pub(crate) fn then(mut self, other: Self) -> Self {
        self.append(other);
        self
    }

    pub(crate) fn push(&mut self, role: Role, text: impl Display) {
        let mut text = text.to_string();
        if text.contains(is_unprintable) {
            text = self.cleaned(&text);
        }
        if !text.is_empty() {
            self.pieces.push((role, text));
        }
    }

    pub(crate) fn append(&mut self, other: Self) {
        self.pieces.extend(other.pieces);
    }

    fn cleaned(&self, text: &str) -> String {
        let mut clean = String::new();
        let mut column = self.width();
        for character in text.chars() {
            let (shown, count) = match character {
                '\t' => (' ', TAB_WIDTH - column % TAB_WIDTH),
                '\n' => (' ', 1),
                _ if is_unprintable(character) => ('\u{fffd}', 1),
                _ => (character, 1),
            };
            clean.extend(std::iter::repeat_n(shown, count));
            column += count * shown.width().unwrap_or(0);
        }
        clean
    }

    pub(crate) fn width(&self) -> usize {
        self.pieces.iter().map(|(_, text)| text.width()).sum()
    }

    /// The same text, all in one role.
    pub(crate) fn recast(mut self, role: Role) -> Self {
        self.pieces.iter_mut().for_each(|piece| piece.0 = role);
        self
    }

    /// With what was dim in plain text, which can be read on any background.
    pub(crate) fn undimmed(mut self) -> Self {
        for (role, _) in self
            .pieces
            .iter_mut()
            .filter(|(role, _)| *role == Role::Dim)
        {
            *role = Role::Text;
        }
        self
    }

    /// Cut to a width, with an ellipsis if anything was lost.
    pub(crate) fn fitted(self, width: usize) -> Self {
        match width {
            _ if self.width() <= width => self,
            0 => Self::default(),
            _ => self.split(width - 1).0.with(Role::Dim, '…'),
        }
    }

    /// Exactly `width` wide, with `right` at its end. This phrase is the one that gives way.
    pub(crate) fn beside(self, right: Self, width: usize) -> Self {
        let right = right.fitted(width);
        let room = width - right.width();
        let left = self.fitted(room.saturating_sub(usize::from(right.width() > 0)));
        let gap = " ".repeat(room.saturating_sub(left.width()));
        left.with(Role::Text, gap).then(right)
    }

    /// Exactly `width` wide: cut, or filled up with spaces.
    pub(crate) fn in_column(self, width: usize) -> Self {
        self.beside(Self::default(), width)
    }

    /// Broken at spaces into at most `height` lines. All but the first are indented.
    pub(crate) fn wrapped(self, width: usize, indent: usize, height: usize) -> Vec<Self> {
        let indent = indent.min(width / 2);
        let mut lines = Vec::new();
        let mut rest = self;
        while rest.width() > width && lines.len() + 1 < height {
            let is_worthwhile = |end: &usize| *end > indent.max(width / 3);
            let end = rest.last_column_of(' ', width).filter(is_worthwhile);
            // A long name of C++ is best broken after its class.
            let colon = rest
                .last_column_of(':', width.saturating_sub(1))
                .map(|it| it + 1);
            let (line, after) = rest.split(end.or(colon.filter(is_worthwhile)).unwrap_or(width));
            let after = if end.is_some() {
                after.split(1).1
            } else {
                after
            };
            lines.push(line);
            rest = Self::of(Role::Text, " ".repeat(indent)).then(after);
        }
        lines.push(rest.fitted(width));
        lines
    }

    /// The last column that has a character and is at most `limit` in.
    fn last_column_of(&self, wanted: char, limit: usize) -> Option<usize> {
        let mut column = 0;
        let mut found = None;
        for character in self.pieces.iter().flat_map(|(_, text)| text.chars()) {
            if column > limit {
                break;
            }
            if character == wanted {
                found = Some(column);
            }
            column += character.width().unwrap_or(0);
        }
        found
    }

    fn split(self, width: usize) -> (Self, Self) {
        let (mut head, mut tail) = (Self::default(), Self::default());
        let mut column = 0;
        for (role, text) in self.pieces {
            let overflow = text.char_indices().find(|(_, character)| {
                column += character.width().unwrap_or(0);
                column > width
            });
            let (inside, outside) = text.split_at(overflow.map_or(text.len(), |(at, _)| at));
            head.push(role, inside);
            tail.push(role, outside);
        }
        (head, tail)
    }

    pub(crate) fn into_pieces(self) -> impl Iterator<Item = (Role, String)> {
        self.pieces.into_iter()
    }
}
