//! Searches that pass over most of the text without making tokens of it.

use memchr::{memchr, memchr_iter, memchr2, memmem, memrchr};

use super::{Kind, Lexer, Span, Token};

pub(crate) fn count_newlines(text: &str) -> u32 {
    memchr_iter(b'\n', text.as_bytes()).count() as u32
}

pub(crate) fn line_starts(text: &str) -> Vec<u32> {
    let later = memchr_iter(b'\n', text.as_bytes()).map(|newline| newline as u32 + 1);
    std::iter::once(0).chain(later).collect()
}

/// The offset just past the bracket that closes the `(`, `[` or `{` at `start`.
///
/// Only that kind of bracket is counted, so a stray `(` spoils one body and not the whole file.
pub(crate) fn group_end(text: &str, start: usize) -> Option<usize> {
    let bytes = text.as_bytes();
    let open = bytes[start];
    let close = match open {
        b'(' => b')',
        b'[' => b']',
        _ => b'}',
    };
    let mut depth = 0_usize;
    let mut offset = start;
    loop {
        offset += find_any(&bytes[offset..], [open, close, b'"', b';'])? + 1;
        match bytes[offset - 1] {
            b'"' => {
                offset += memchr2(b'"', b'\n', &bytes[offset..])? + 1;
                if bytes[offset - 1] == b'\n' {
                    offset += rest_of_string(&bytes[offset..]).unwrap_or(0);
                }
            }
            b';' => offset += memchr(b'\n', &bytes[offset..])? + 1,
            bracket if bracket == open => depth += 1,
            _ if depth == 1 => return Some(offset),
            _ => depth -= 1,
        }
    }
}

/// How many bytes are left of a string that has run past the end of its line.
///
/// LLVM allows that, but far more often a quote is missing, and the next one opens another string.
/// So the next quote counts as the end only if what follows it could follow a string.
pub(super) fn rest_of_string(bytes: &[u8]) -> Option<usize> {
    let length = memchr(b'"', bytes)? + 1;
    let next = bytes[length..].iter().find(|byte| !b" \t".contains(byte));
    next.is_none_or(|byte| b",()]};\r\n".contains(byte))
        .then_some(length)
}

/// `memchr` stops at three needles. Testing a chunk without branches lets the compiler vectorize.
fn find_any(bytes: &[u8], [a, b, c, d]: [u8; 4]) -> Option<usize> {
    const CHUNK: usize = 32;
    let is_needle = |&byte: &u8| (byte == a) | (byte == b) | (byte == c) | (byte == d);
    let is_clear =
        |chunk: &&[u8; CHUNK]| !chunk.iter().fold(false, |any, byte| any | is_needle(byte));
    let skipped = bytes.as_chunks().0.iter().take_while(is_clear).count() * CHUNK;
    Some(skipped + bytes[skipped..].iter().position(is_needle)?)
}

/// The tokens that start with `prefix` and whose text is `wanted`, in order.
///
/// Only the lines with a likely match are lexed, which rules out comments and strings.
pub(crate) fn find_tokens<'a>(
    text: &'a str,
    prefix: &'a str,
    wanted: impl Fn(&str) -> bool + Copy + 'a,
) -> impl Iterator<Item = Span> + 'a {
    let bytes = text.as_bytes();
    let is_match = move |token: &Token| {
        let spelling = &text[token.span.range()];
        spelling.starts_with(prefix) && wanted(spelling)
    };
    let mut line_end = 0;
    let lines = memmem::find_iter(bytes, prefix).filter_map(move |hit| {
        let is_in_word = bytes[..hit].last().is_some_and(is_name_byte);
        if hit < line_end || is_in_word || !is_match(&Lexer::new(text, hit, 0).next_token()) {
            return None;
        }
        let line_start = memrchr(b'\n', &bytes[..hit]).unwrap_or(0);
        line_end = memchr(b'\n', &bytes[hit..]).map_or(text.len(), |length| hit + length);
        Some(Lexer::new(&text[..line_end], line_start, 0))
    });
    lines
        .flat_map(|mut line| {
            std::iter::repeat_with(move || line.next_token())
                .take_while(|token| token.kind != Kind::End)
        })
        .filter(is_match)
        .map(|token| token.span)
}

fn is_name_byte(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-$._%@!".contains(byte)
}
