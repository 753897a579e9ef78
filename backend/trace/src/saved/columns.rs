//! Rearranges JSON, without loss, into a form that zlib makes a third as large.
//!
//! A trace's JSON is a few phrases, such as `},{"node":`, between numbers that count upwards. zlib
//! finds the phrases, but the numbers break every match. So the text is cut at its numbers, and
//! sorted into:
//!
//! 1. Each different phrase, ended by a zero byte. These go to the file's vocabulary.
//! 2. Which phrase comes next: 0 for a new one, or else its position among those, from 1.
//! 3. A column of numbers for each different ending of a phrase, which is usually a key. A number
//!    is stored as its difference from the one before it in its column.
//!
//! The second and each column start with their length. Lengths and numbers are in LEB128,
//! differences in zigzag.

use std::io::Write;

use rustc_hash::FxHashMap;

/// JSON has no such byte.
pub(super) const END_OF_PHRASE: u8 = 0;
/// How many of a phrase's last bytes choose the column of the number after it.
const ENDING_BYTES: usize = 10;
/// A longer run of digits is cut, so that the difference of two numbers fits in an `i64`.
const MAX_DIGITS: usize = 18;

/// Gives each different ending of a phrase the next column.
#[derive(Default)]
struct Endings<'a>(FxHashMap<&'a [u8], usize>);

#[derive(Default)]
pub(super) struct Column<Bytes> {
    pub(super) bytes: Bytes,
    last: i64,
}

/// The phrases, and the streams of their order and of the numbers.
pub(super) fn split(mut json: &[u8]) -> (Vec<u8>, [Vec<u8>; 2]) {
    let (mut phrases, mut order) = (Vec::new(), Vec::new());
    let mut columns: Vec<Column<Vec<u8>>> = Vec::new();
    let mut known = FxHashMap::<&[u8], (u64, usize)>::default();
    let mut endings = Endings::default();
    loop {
        let length = json.iter().position(u8::is_ascii_digit);
        let (phrase, rest) = json.split_at(length.unwrap_or(json.len()));
        let (code, column) = known.get(phrase).copied().unwrap_or_else(|| {
            let column = endings.column(phrase);
            known.insert(phrase, (known.len() as u64 + 1, column));
            phrases.extend(phrase.iter().chain(&[END_OF_PHRASE]));
            columns.resize_with(endings.0.len(), Column::default);
            (0, column)
        });
        write_number(&mut order, code);
        if rest.is_empty() {
            break;
        }
        let (number, digits) = leading_number(rest);
        columns[column].push(number);
        json = &rest[digits..];
    }
    let mut numbers = Vec::new();
    for column in &columns {
        numbers.extend(with_length(&column.bytes));
    }
    (phrases, [with_length(&order), numbers])
}

/// The JSON again. It is `None` if the streams do not fit together, and it stops growing once it
/// is longer than `limit`.
pub(super) fn join<'a>(
    mut phrases: impl Iterator<Item = &'a [u8]>,
    mut streams: &[u8],
    limit: usize,
) -> Option<Vec<u8>> {
    let mut order = read_stream(&mut streams)?;
    let (mut known, mut columns) = (Vec::new(), Vec::new());
    let mut endings = Endings::default();
    let mut json = Vec::new();
    while json.len() <= limit {
        let (phrase, column) = match read_number(&mut order)?.checked_sub(1) {
            Some(position) => *known.get(usize::try_from(position).ok()?)?,
            None => {
                let phrase = phrases.next()?;
                let column = endings.column(phrase);
                if column == columns.len() {
                    columns.push(Column::reading(read_stream(&mut streams)?));
                }
                known.push((phrase, column));
                (phrase, column)
            }
        };
        json.extend(phrase);
        if order.is_empty() {
            break;
        }
        write!(json, "{}", columns[column].next()?).ok()?;
    }
    Some(json)
}

impl<'a> Endings<'a> {
    fn column(&mut self, phrase: &'a [u8]) -> usize {
        let ending = &phrase[phrase.len().saturating_sub(ENDING_BYTES)..];
        let next = self.0.len();
        *self.0.entry(ending).or_insert(next)
    }
}

impl Column<Vec<u8>> {
    pub(super) fn push(&mut self, number: i64) {
        let difference = number - self.last;
        let zigzag = (difference << 1) ^ (difference >> 63);
        write_number(&mut self.bytes, zigzag.cast_unsigned());
        self.last = number;
    }
}

impl<'a> Column<&'a [u8]> {
    pub(super) fn reading(bytes: &'a [u8]) -> Self {
        Self { bytes, last: 0 }
    }
}

impl Iterator for Column<&[u8]> {
    type Item = i64;
    fn next(&mut self) -> Option<i64> {
        let zigzag = read_number(&mut self.bytes)?;
        let difference = (zigzag >> 1).cast_signed() ^ -(zigzag & 1).cast_signed();
        self.last = self.last.checked_add(difference)?;
        Some(self.last)
    }
}

/// With how many digits it has. A leading zero is a number by itself, or it would be lost.
fn leading_number(text: &[u8]) -> (i64, usize) {
    let most = if text[0] == b'0' { 1 } else { MAX_DIGITS };
    let digits = text.iter().take(most).take_while(|it| it.is_ascii_digit());
    digits.fold((0, 0), |(number, count), digit| {
        (number * 10 + i64::from(digit - b'0'), count + 1)
    })
}

fn with_length(bytes: &[u8]) -> Vec<u8> {
    let mut stream = Vec::new();
    write_number(&mut stream, bytes.len() as u64);
    stream.extend(bytes);
    stream
}

fn read_stream<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = usize::try_from(read_number(bytes)?).ok()?;
    bytes.split_off(..length)
}

fn write_number(bytes: &mut Vec<u8>, number: u64) {
    leb128::write::unsigned(bytes, number).expect("memory takes any bytes");
}

fn read_number(bytes: &mut &[u8]) -> Option<u64> {
    leb128::read::unsigned(bytes).ok()
}

#[cfg(test)]
mod tests {
    use super::{END_OF_PHRASE, split};

    fn join(phrases: &[u8], streams: &[u8], limit: usize) -> Option<Vec<u8>> {
        super::join(phrases.split(|&byte| byte == END_OF_PHRASE), streams, limit)
    }

    #[test]
    fn any_text_comes_back_as_it_was() {
        for text in [
            "",
            "7",
            r#"{"a":[3,1,2],"b":"x007 -0 1.50e-9","a":4}"#,
            "340282366920938463463374607431768211455,1000000000000000000000,0,999999999999999999",
        ] {
            let (phrases, streams) = split(text.as_bytes());
            assert_eq!(
                join(&phrases, &streams.concat(), 1000).unwrap(),
                text.as_bytes()
            );
        }
    }

    #[test]
    fn cut_streams_are_refused_and_the_limit_holds() {
        let (phrases, streams) = split("abc1".repeat(100).as_bytes());
        let streams = streams.concat();
        for length in 0..streams.len() {
            assert_eq!(join(&phrases, &streams[..length], 1000), None);
        }
        assert_eq!(join(&phrases, &streams, 10).unwrap().len(), 12);
    }
}
