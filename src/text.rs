//! A user's text, and how it is shown so that it stays text.

use std::borrow::Cow;
use std::sync::Arc;

/// A file's text, with `\n` for line ends, plain spaces and no byte order mark.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TextFile {
    pub(crate) name: String,
    pub(crate) text: Arc<str>,
}

/// Whether a terminal would obey a character, or reorder text for it, and not show it.
pub(crate) fn is_unprintable(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Spells out unprintable characters, but for tabs and line ends. The spelling is JSON's, so that
/// JSON keeps its meaning.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    let must_spell = |character| is_unprintable(character) && !matches!(character, '\n' | '\t');
    // No early exit: this form compiles to vector instructions, and nearly all text is plain.
    let is_plain = text.bytes().fold(true, |plain, byte| {
        plain & matches!(byte, b'\t' | b'\n' | b' '..=b'~')
    });
    if is_plain || !text.contains(must_spell) {
        return Cow::Borrowed(text);
    }
    let mut spelled = String::new();
    for character in text.chars() {
        if must_spell(character) {
            spelled += &format!("\\u{:04x}", u32::from(character));
        } else {
            spelled.push(character);
        }
    }
    Cow::Owned(spelled)
}

/// `1 instruction`, `2 instructions`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    let ending = if count == 1 { "" } else { "s" };
    format!("{count} {noun}{ending}")
}
