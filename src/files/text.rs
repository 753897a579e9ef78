//! Making plain text of a file, however it was saved. Each line keeps its number.

use std::borrow::Cow;

use memchr::memchr;

use super::TextFile;
use crate::problem::{Position, Problem};

const ESCAPE: char = '\u{1b}';

/// Those of IR, of TableGen, and of TOML and machine IR.
const COMMENT_STARTS: [&str; 4] = [";", "//", "/*", "#"];

pub(super) fn read(name: String, bytes: Vec<u8>) -> Result<TextFile, Problem> {
    let mut text = decode(&name, bytes)?;
    if memchr(b'\r', text.as_bytes()).is_some() {
        // A lone `\r` ends a line only where nothing else does.
        let line_end = if text.contains('\n') { "\r\n" } else { "\r" };
        text = text.replace(line_end, "\n");
    }
    if !is_plain(&text) {
        text = text.split_inclusive('\n').map(plain).collect();
    }
    remove_fences(&mut text);
    let text = text.into();
    Ok(TextFile { name, text })
}

fn decode(name: &str, mut bytes: Vec<u8>) -> Result<String, Problem> {
    match bytes.as_slice() {
        [0xff, 0xfe, rest @ ..] => return decode_utf16(name, rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => return decode_utf16(name, rest, u16::from_be_bytes),
        // Without a mark, UTF-16 shows in the zero half of its first characters.
        all @ [1..=0xff, 0, 1..=0xff, 0, ..] => return decode_utf16(name, all, u16::from_le_bytes),
        all @ [0, 1..=0xff, 0, 1..=0xff, ..] => return decode_utf16(name, all, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, ..] => drop(bytes.drain(..3)),
        _ => {}
    }
    String::from_utf8(bytes).or_else(|error| decode_legacy(name, error.as_bytes()))
}

fn decode_utf16(name: &str, bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, Problem> {
    let (pairs, rest) = bytes.as_chunks();
    let text: Result<String, _> = char::decode_utf16(pairs.iter().copied().map(unit)).collect();
    text.ok()
        .filter(|_| rest.is_empty())
        .ok_or_else(|| Problem::new(format!("{name} starts as UTF-16 text, but is damaged")))
}

/// An older encoding cannot be told from the others, but in a comment it makes no difference.
fn decode_legacy(name: &str, bytes: &[u8]) -> Result<String, Problem> {
    let text = String::from_utf8_lossy(bytes).into_owned();
    let lines = bytes.split(|&byte| byte == b'\n').zip(1..);
    let mut faults = lines.filter_map(|(line, number)| {
        let chunk = line.utf8_chunks().next()?;
        (!chunk.invalid().is_empty() && !ends_in_comment(chunk.valid())).then(|| Position {
            line: number,
            column: chunk.valid().chars().count() + 1,
            length: 1,
        })
    });
    let Some(position) = faults.next() else {
        return Ok(text);
    };
    let (name, text) = (name.to_owned(), text.into());
    Err(Problem::new("this is not UTF-8 text")
        .at(&TextFile { name, text }, position)
        .with_help("save the file as UTF-8 or UTF-16"))
}

/// Inside quotes the answer depends on the language, so it is no unless the whole line is one.
fn ends_in_comment(start_of_line: &str) -> bool {
    let is_quoted = start_of_line.matches('"').count() % 2 == 1;
    COMMENT_STARTS.iter().any(|start| {
        start_of_line.trim_start().starts_with(start) || !is_quoted && start_of_line.contains(start)
    })
}

/// A web page's special spaces become plain ones, and a terminal's colour codes go. In quotes,
/// both are data.
fn plain(line: &str) -> Cow<'_, str> {
    if is_plain(line) {
        return Cow::Borrowed(line);
    }
    let mut plain = String::new();
    let mut is_quoted = false;
    let mut characters = line.chars();
    while let Some(character) = characters.next() {
        is_quoted ^= character == '"';
        match character {
            _ if is_quoted => plain.push(character),
            ESCAPE => match after_colour_code(characters.as_str()) {
                Some(rest) => characters = rest.chars(),
                None => plain.push(character),
            },
            '\u{200b}' | '\u{feff}' => {}
            _ if character.is_whitespace() && !character.is_ascii() => plain.push(' '),
            _ => plain.push(character),
        }
    }
    Cow::Owned(plain)
}

fn is_plain(text: &str) -> bool {
    text.is_ascii() && memchr(ESCAPE as u8, text.as_bytes()).is_none()
}

/// `grep` follows each colour with a `K`, which clears the rest of the line.
fn after_colour_code(after_escape: &str) -> Option<&str> {
    let numbers = after_escape.strip_prefix('[')?;
    let last = numbers.trim_start_matches(|it: char| it.is_ascii_digit() || it == ';');
    last.strip_prefix(['m', 'K'])
}

/// Empties the first and the last line, each if it is a fence of Markdown.
fn remove_fences(text: &mut String) {
    let is_fence = |line: &str| line.starts_with("```") || line.starts_with("~~~");
    let trimmed = text.trim_end();
    let last = trimmed.rsplit('\n').next().unwrap_or_default();
    if is_fence(last.trim_start()) {
        text.truncate(trimmed.len() - last.len());
    }
    let start = text.len() - text.trim_start().len();
    if is_fence(&text[start..]) {
        let length = text[start..].lines().next().map_or(0, str::len);
        text.drain(start..start + length);
    }
}
