//! Finds function definitions by their brackets alone.

use std::ops::Range;

use dagdbg_trace::Name;

use crate::syntax::text::ir_name;

/// Offsets are in the module's text.
#[derive(Debug)]
pub(super) struct Definition {
    pub(super) name: Name,
    /// From `define` to the closing brace.
    pub(super) range: Range<usize>,
    /// Just past the parenthesis that closes the parameters.
    pub(super) parameters_end: usize,
    /// The brace that opens the body.
    pub(super) body: usize,
}

pub(super) fn find(text: &str) -> Vec<Definition> {
    let mut definitions: Vec<Definition> = Vec::new();
    for start in memchr::memmem::find_iter(text.as_bytes(), b"define") {
        let before = text[..start].trim_end_matches([' ', '\t', '\u{feff}']);
        let starts_line = before.is_empty() || before.ends_with('\n');
        let is_word = text[start + "define".len()..].starts_with(char::is_whitespace);
        let is_outside = definitions
            .last()
            .is_none_or(|last| last.range.end <= start);
        if starts_line && is_word && is_outside {
            match read(text, start) {
                Some(definition) => definitions.push(definition),
                // llc will say what is wrong with the rest.
                None => break,
            }
        }
    }
    definitions
}

fn read(text: &str, start: usize) -> Option<Definition> {
    let mut marks = Marks {
        bytes: text.as_bytes(),
        position: start,
    };
    let sigil = marks.next_of(b'@')?;
    let (name, _) = ir_name(&text[sigil + 1..])?;
    marks.next_of(b'(')?;
    let parameters_end = marks.close(b'(', b')')?;
    let mut body = marks.next_of(b'{')?;
    let mut end = marks.close(b'{', b'}');

    // `prefix` and `prologue` data may have braces of their own, on the header's line.
    let has_data = ["prefix", "prologue"]
        .iter()
        .any(|word| text[parameters_end..body].contains(word));
    while has_data && end.is_some_and(|end| opens_again(&text[body..], end - body)) {
        body = marks.next_of(b'{')?;
        end = marks.close(b'{', b'}');
    }
    Some(Definition {
        name: name.into(),
        range: start..end.unwrap_or(text.len()),
        parameters_end,
        body,
    })
}

/// Whether the braces that take up `length` bytes are followed by more on the same line.
fn opens_again(text: &str, length: usize) -> bool {
    let line = text.lines().next().unwrap_or_default();
    line.get(length..).is_some_and(|rest| rest.contains('{'))
}

/// The bytes that are outside strings and comments.
struct Marks<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl Marks<'_> {
    fn next(&mut self) -> Option<u8> {
        loop {
            let byte = *self.bytes.get(self.position)?;
            self.position += 1;
            let end = match byte {
                b'"' => b'"',
                b';' => b'\n',
                _ => return Some(byte),
            };
            self.position += memchr::memchr(end, &self.bytes[self.position..])? + 1;
        }
    }

    /// The offset of the next `wanted`.
    fn next_of(&mut self, wanted: u8) -> Option<usize> {
        while self.next()? != wanted {}
        Some(self.position - 1)
    }

    /// The offset just past the bracket that closes the one last read.
    fn close(&mut self, opening: u8, closing: u8) -> Option<usize> {
        let mut depth = 1usize;
        while depth > 0 {
            let byte = self.next()?;
            depth = depth + usize::from(byte == opening) - usize::from(byte == closing);
        }
        Some(self.position)
    }
}
