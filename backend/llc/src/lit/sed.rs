//! The part of `sed` that tests use: `s/old/new/g`, and `/pattern/d`.

use std::borrow::Cow;
use std::fmt;

use regex::Regex;

use super::Unsupported;

#[derive(Debug)]
pub(super) struct Sed {
    /// As written.
    script: String,
    edits: Vec<Edit>,
}

#[derive(Debug)]
struct Edit {
    /// Which lines it applies to, if not to all.
    address: Option<Regex>,
    action: Action,
}

#[derive(Debug)]
enum Action {
    Delete,
    Replace {
        pattern: Regex,
        replacement: String,
        is_global: bool,
    },
}

#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    Basic,
    Extended,
}

impl Sed {
    /// Also returns the files to edit.
    pub(super) fn parse(arguments: &[String]) -> Result<(Self, Vec<&String>), Unsupported> {
        let (mut scripts, mut operands) = (Vec::new(), Vec::new());
        let mut dialect = Dialect::Basic;
        let mut words = arguments.iter();
        while let Some(word) = words.next() {
            match word.as_str() {
                "-e" => scripts.extend(words.next().map(String::as_str)),
                "-E" | "-r" => dialect = Dialect::Extended,
                _ if word.starts_with("-e") => scripts.push(&word[2..]),
                _ if word == "-" || !word.starts_with('-') => operands.push(word),
                _ => return Err(Unsupported(format!("`sed {word}`"))),
            }
        }
        if scripts.is_empty() && !operands.is_empty() {
            scripts.push(operands.remove(0));
        }
        let script = scripts.join("; ");
        match edits(&script, dialect) {
            Some(edits) => Ok((Self { script, edits }, operands)),
            None => Err(Unsupported(format!("the sed script `{script}`"))),
        }
    }

    pub(super) fn keeps_lines(&self) -> bool {
        self.edits.iter().all(|edit| match &edit.action {
            Action::Delete => true,
            Action::Replace { replacement, .. } => !replacement.contains('\n'),
        })
    }

    /// A deleted line stays as an empty one, so that the others keep their numbers. Gives up if the
    /// text could grow past `limit` bytes.
    pub(super) fn apply(&self, text: &str, limit: usize) -> Option<String> {
        let mut edited = String::new();
        for line in text.lines() {
            let mut line = Cow::Borrowed(line);
            for edit in &self.edits {
                if let Some(new) = edit.apply(&line, limit.saturating_sub(edited.len()))? {
                    line = Cow::Owned(new);
                }
            }
            edited.extend([&line, "\n"]);
        }
        Some(edited)
    }
}

impl PartialEq for Sed {
    fn eq(&self, other: &Self) -> bool {
        self.script == other.script
    }
}

impl fmt::Display for Sed {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.script.fmt(formatter)
    }
}

impl Edit {
    /// The new line if it changes, within `None` if it could grow past `limit`.
    fn apply(&self, line: &str, limit: usize) -> Option<Option<String>> {
        let is_addressed = self.address.as_ref().is_none_or(|it| it.is_match(line));
        match &self.action {
            _ if !is_addressed => Some(None),
            Action::Delete => Some(Some(String::new())),
            Action::Replace { pattern, .. } if !pattern.is_match(line) => Some(None),
            Action::Replace {
                pattern,
                replacement,
                is_global,
            } => {
                let longest = (line.len() + 1).saturating_mul(replacement.len() + 1);
                let count = usize::from(!is_global);
                (longest <= limit).then(|| Some(pattern.replacen(line, count, replacement).into()))
            }
        }
    }
}

fn edits(script: &str, dialect: Dialect) -> Option<Vec<Edit>> {
    let mut edits = Vec::new();
    let mut rest = script;
    loop {
        rest = rest.trim_start_matches([' ', ';']);
        if rest.is_empty() {
            return Some(edits);
        }
        let mut address = None;
        if let Some(after) = rest.strip_prefix('/') {
            rest = after;
            address = Some(regex(&field(&mut rest, '/')?, dialect)?);
        }
        let action = action(&mut rest, dialect)?;
        edits.push(Edit { address, action });
        if !rest.is_empty() && !rest.trim_start().starts_with(';') {
            return None;
        }
    }
}

fn action(rest: &mut &str, dialect: Dialect) -> Option<Action> {
    if let Some(after) = rest.trim_start().strip_prefix('d') {
        *rest = after;
        return Some(Action::Delete);
    }
    let mut characters = rest.trim_start().strip_prefix('s')?.chars();
    let delimiter = characters.next()?;
    *rest = characters.as_str();
    let pattern = regex(&field(rest, delimiter)?, dialect)?;
    let replacement = replacement(&field(rest, delimiter)?);
    let is_global = rest.starts_with('g');
    *rest = &rest[usize::from(is_global)..];
    Some(Action::Replace {
        pattern,
        replacement,
        is_global,
    })
}

/// Reads up to a delimiter that has no backslash before it.
fn field(rest: &mut &str, delimiter: char) -> Option<String> {
    let mut field = String::new();
    let mut characters = rest.chars();
    loop {
        match characters.next()? {
            '\\' => match characters.next()? {
                escaped if escaped == delimiter => field.push(escaped),
                escaped => field.extend(['\\', escaped]),
            },
            character if character == delimiter => break,
            character => field.push(character),
        }
    }
    *rest = characters.as_str();
    Some(field)
}

/// In POSIX's basic dialect, these are operators only after a backslash.
const OPERATORS: &str = "(){}+?|";

fn regex(pattern: &str, dialect: Dialect) -> Option<Regex> {
    let is_swapped = |character| dialect == Dialect::Basic && OPERATORS.contains(character);
    let mut translated = String::new();
    let mut characters = pattern.chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' => match characters.next()? {
                escaped if is_swapped(escaped) => translated.push(escaped),
                escaped => translated.extend(['\\', escaped]),
            },
            '[' => translated.push_str(&bracket(&mut characters)?),
            _ if is_swapped(character) => translated.extend(['\\', character]),
            _ => translated.push(character),
        }
    }
    Regex::new(&translated).ok()
}

/// Reads a set such as `[^][:space:]]` after its first bracket. In POSIX nothing escapes within it.
fn bracket(characters: &mut std::str::Chars<'_>) -> Option<String> {
    let mut set = String::from("[");
    loop {
        let rest = characters.as_str();
        if rest.starts_with("[:") {
            let (class, after) = rest.split_at(rest.find(":]")? + 2);
            set.push_str(class);
            *characters = after.chars();
            continue;
        }
        match characters.next()? {
            ']' if set != "[" && set != "[^" => return Some(set + "]"),
            special @ ('[' | ']' | '\\' | '&' | '~') => set.extend(['\\', special]),
            character => set.push(character),
        }
    }
}

fn replacement(text: &str) -> String {
    let mut translated = String::new();
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        let escaped = (character == '\\').then(|| characters.next()).flatten();
        match (character, escaped) {
            ('&', _) => translated.push_str("${0}"),
            ('$', _) | (_, Some('$')) => translated.push_str("$$"),
            (_, Some(group @ '0'..='9')) => translated.extend(['$', '{', group, '}']),
            (_, Some('n')) => translated.push('\n'),
            (_, Some('t')) => translated.push('\t'),
            _ => translated.push(escaped.unwrap_or(character)),
        }
    }
    translated
}
