//! Makes plain UTF-8 lines of a file, however it was saved. Logs and all other files share this.

use std::io::{self, Cursor, Read};

use anstream::adapter::strip_str;
use encoding_rs_io::DecodeReaderBytesBuilder;
use memchr::memchr;

/// How a file was saved shows within this many bytes.
const START_SIZE: u64 = 16 << 10;

/// Whether [`decoded`] would leave the start of a file as it is, and so the rest.
pub(crate) fn needs_no_decoding(input: impl Read) -> io::Result<bool> {
    let (start, _) = split_start(input)?;
    Ok(split_start(decoded(&start[..])?)?.0 == start)
}

/// Follows a byte order mark, and ends lines in `\n` where they all end in `\r` alone. Other bytes
/// pass unchanged, even if they are not UTF-8.
pub fn decoded(input: impl Read) -> io::Result<impl Read> {
    let mut decoder = DecodeReaderBytesBuilder::new();
    let (start, rest) = split_start(decoder.utf8_passthru(true).strip_bom(true).build(input))?;
    Ok(LineEnds {
        are_cr: ends_lines_in_cr(&start),
        text: Cursor::new(start).chain(rest),
    })
}

/// A text without a terminal's colour codes, and with plain spaces for a web page's special ones.
pub fn undecorated(text: &str) -> impl Iterator<Item = char> {
    let characters = strip_str(text).flat_map(str::chars);
    characters.filter_map(|character| match character {
        '\u{200b}' | '\u{feff}' => None,
        _ if character.is_whitespace() && !character.is_ascii() => Some(' '),
        _ => Some(character),
    })
}

fn split_start<R: Read>(mut input: R) -> io::Result<(Vec<u8>, R)> {
    let mut start = Vec::new();
    input.by_ref().take(START_SIZE).read_to_end(&mut start)?;
    Ok((start, input))
}

/// A lone `\r` ends a line only where nothing else does.
fn ends_lines_in_cr(start: &[u8]) -> bool {
    let start = start.trim_ascii_end();
    memchr(b'\n', start).is_none() && memchr(b'\r', start).is_some()
}

struct LineEnds<R> {
    text: R,
    are_cr: bool,
}

impl<R: Read> Read for LineEnds<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.text.read(buffer)?;
        if self.are_cr {
            let ends = buffer[..length].iter_mut().filter(|byte| **byte == b'\r');
            ends.for_each(|byte| *byte = b'\n');
        }
        Ok(length)
    }
}
