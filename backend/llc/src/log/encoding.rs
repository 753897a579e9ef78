//! Makes UTF-8 lines of a log, however it was saved.

use std::io::{self, Cursor, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use memchr::memchr;

/// How a log was saved shows within this many bytes.
const START_SIZE: u64 = 16 << 10;

/// Whether [`decoded`] would leave the lines as they are.
pub(super) fn is_plain(input: impl Read) -> io::Result<bool> {
    let (start, _) = split_start(input)?;
    let has_mark = matches!(start[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..]);
    Ok(!has_mark && missing_mark(&start).is_empty() && !ends_lines_in_cr(&start))
}

/// UTF-16, as PowerShell writes it, becomes UTF-8, and lines that end in `\r` alone end in `\n`.
/// Anything else passes unchanged.
pub(super) fn decoded(input: impl Read) -> io::Result<impl Read> {
    let (start, rest) = split_start(input)?;
    let marked = missing_mark(&start).chain(Cursor::new(start)).chain(rest);
    let text = DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .build(marked);
    let (start, rest) = split_start(text)?;
    Ok(LineEnds {
        are_cr: ends_lines_in_cr(&start),
        text: Cursor::new(start).chain(rest),
    })
}

fn split_start<R: Read>(mut input: R) -> io::Result<(Vec<u8>, R)> {
    let mut start = Vec::new();
    input.by_ref().take(START_SIZE).read_to_end(&mut start)?;
    Ok((start, input))
}

/// Without a byte order mark, UTF-16 shows in the zero half of its first characters.
fn missing_mark(start: &[u8]) -> &'static [u8] {
    match start {
        [1..=0x7f, 0, 1..=0x7f, 0, ..] => &[0xff, 0xfe],
        [0, 1..=0x7f, 0, 1..=0x7f, ..] => &[0xfe, 0xff],
        _ => &[],
    }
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
