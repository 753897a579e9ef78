//! Lines as people save them, and splitting text that holds brackets and quotes.

use std::borrow::Cow;
use std::io::{self, BufRead, Read};

use smallvec::SmallVec;

use crate::encoding::undecorated;

/// A longer line is read in pieces, so that a file without line ends cannot fill the memory.
const MAX_LINE: u64 = 16 << 20;

/// Reads the next line, with its end, into `line`. Returns whether there was one.
pub(crate) fn read_line(input: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<bool> {
    line.clear();
    Ok(input.take(MAX_LINE).read_until(b'\n', line)? > 0)
}

/// A line without its end, colour codes or anything else that could steer a terminal.
pub(crate) fn clean(line: &[u8]) -> Cow<'_, str> {
    let line = line.trim_ascii_end();
    // No early exit: this form compiles to vector instructions, and nearly every line is plain.
    let is_plain = line.iter().fold(true, |plain, byte| {
        plain & matches!(byte, b'\t' | b' '..=b'~')
    });
    if is_plain && let Ok(text) = str::from_utf8(line) {
        return Cow::Borrowed(text);
    }

    let text = String::from_utf8_lossy(line);
    let shown = |character: char| match character.is_control() && character != '\t' {
        true => char::REPLACEMENT_CHARACTER,
        false => character,
    };
    let characters = undecorated(&text).filter(|character| *character != '\r');
    let mut cleaned: String = characters.map(shown).collect();
    cleaned.truncate(cleaned.trim_end().len());
    Cow::Owned(cleaned)
}

/// Splits at the first `separator` that is outside all brackets and quotes.
pub(crate) fn split_outside<'a>(text: &'a str, separator: &str) -> Option<(&'a str, &'a str)> {
    let bytes = text.as_bytes();
    let mut closers = SmallVec::<[u8; 16]>::new();
    for (position, &byte) in bytes.iter().enumerate() {
        match (closers.last(), byte) {
            (None, _) if bytes[position..].starts_with(separator.as_bytes()) => {
                return Some((&text[..position], &text[position + separator.len()..]));
            }
            (Some(&closer), _) if closer == byte => drop(closers.pop()),
            (Some(b'"' | b'\''), _) => {}
            (_, b'"' | b'`') | (None, b'\'') => closers.push(byte),
            (_, b'(') => closers.push(b')'),
            (_, b'[') => closers.push(b']'),
            (_, b'{') => closers.push(b'}'),
            (_, b'<') => closers.push(b'>'),
            _ => {}
        }
    }
    None
}

/// The pieces between the separators that are outside all brackets and quotes, each with its
/// offset in `text`.
pub(crate) fn pieces<'a>(
    text: &'a str,
    separator: &'a str,
) -> impl Iterator<Item = (usize, &'a str)> {
    let mut rest = (!text.is_empty()).then_some(text);
    std::iter::from_fn(move || {
        let current = rest?;
        let split = split_outside(current, separator);
        rest = split.map(|(_, rest)| rest);
        let piece = split.map_or(current, |(piece, _)| piece);
        Some((text.len() - current.len(), piece))
    })
}

/// The number that `text` starts with, and what follows it.
pub(crate) fn leading_number(text: &str) -> Option<(u32, &str)> {
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    Some((text[..digits].parse().ok()?, &text[digits..]))
}

/// The number that follows the first `marker`.
pub(crate) fn number_after(text: &str, marker: &str) -> Option<u32> {
    let (_, rest) = text.split_once(marker)?;
    Some(leading_number(rest)?.0)
}

/// The IR name that `text` starts with, after its sigil, and what follows it. Quotes and escapes
/// are resolved.
pub(crate) fn ir_name(text: &str) -> Option<(Cow<'_, str>, &str)> {
    if let Some(quoted) = text.strip_prefix('"') {
        let (name, rest) = quoted.split_once('"')?;
        return Some((unescape(name).into(), rest));
    }
    let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || b"-$._".contains(byte);
    let (name, rest) = text.split_at(text.bytes().take_while(is_part).count());
    (!name.is_empty()).then_some((name.into(), rest))
}

/// A log prints names unescaped, so the result is cleaned as a line of the log is.
fn unescape(name: &str) -> String {
    let mut bytes = Vec::new();
    let mut position = 0;
    while let Some(&byte) = name.as_bytes().get(position) {
        let digits = name.get(position + 1..position + 3);
        let escaped = digits.and_then(|digits| u8::from_str_radix(digits, 16).ok());
        let (byte, length) = match escaped {
            Some(escaped) if byte == b'\\' => (escaped, 3),
            _ => (byte, 1),
        };
        bytes.push(byte);
        position += length;
    }
    clean(&bytes).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cleaning_removes_what_a_terminal_would_obey() {
        assert_eq!(clean(b"\x1b[1;31mt0\x1b[0m: ch\r\n"), "t0: ch");
        assert_eq!(clean(b"a\x1b]0;title\x07"), "a");
        assert_eq!(clean("a\u{9b}b".as_bytes()), "a\u{fffd}b");
        assert_eq!(clean("\u{feff}a\u{a0}b".as_bytes()), "a b");
    }

    #[test]
    fn separators_inside_brackets_and_quotes_do_not_split() {
        let text = r#"a<(x, y) %ir."p, >">, 'b, c', [n>0], `i32 (i8, i8)`"#;
        let found: Vec<_> = pieces(text, ", ").map(|(_, piece)| piece).collect();
        let expected = [
            r#"a<(x, y) %ir."p, >">"#,
            "'b, c'",
            "[n>0]",
            "`i32 (i8, i8)`",
        ];
        assert_eq!(found, expected);
    }

    #[test]
    fn quoted_names_are_unescaped() {
        assert_eq!(ir_name(r#""a\20b"(i32)"#), Some(("a b".into(), "(i32)")));
    }
}
