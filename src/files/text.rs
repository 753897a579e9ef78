//! Making plain text of a file, however it was saved. Each line keeps its number.

use std::borrow::Cow;
use std::io::Read;

use dagdbg_llc::{decoded, undecorated};
use memchr::memchr;

use super::cannot_read;
use crate::problem::{Position, Problem};
use crate::text::TextFile;

const ESCAPE: u8 = 0x1b;

/// Those of IR, of TableGen, and of TOML and machine IR.
const COMMENT_STARTS: [&str; 4] = [";", "//", "/*", "#"];

pub(super) fn read(name: String, saved: &[u8]) -> Result<TextFile, Problem> {
    let mut bytes = Vec::with_capacity(saved.len());
    let read = decoded(saved).and_then(|mut text| text.read_to_end(&mut bytes));
    read.map_err(|error| cannot_read(&name, &error))?;
    let text = String::from_utf8(bytes);
    let mut text = text.or_else(|error| with_legacy_comments(&name, error.as_bytes()))?;
    if memchr(b'\r', text.as_bytes()).is_some() {
        text = text.replace("\r\n", "\n");
    }
    if !is_plain(&text) {
        text = text.split_inclusive('\n').map(plain).collect();
    }
    remove_fences(&mut text);
    let text = text.into();
    Ok(TextFile { name, text })
}

/// An older encoding cannot be told from the others, but in a comment it makes no difference.
fn with_legacy_comments(name: &str, bytes: &[u8]) -> Result<String, Problem> {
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
    let (code, end) = line.split_at(line.trim_end_matches('\n').len());
    let parts = code.split('"').zip([false, true].into_iter().cycle());
    let parts = parts.map(|(part, is_quoted)| match is_quoted {
        true => part.to_owned(),
        false => undecorated(part).collect(),
    });
    Cow::Owned(Vec::from_iter(parts).join("\"") + end)
}

fn is_plain(text: &str) -> bool {
    text.is_ascii() && memchr(ESCAPE, text.as_bytes()).is_none()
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
