//! What `printf` makes of its arguments. Their types are known, so no size needs to be known but
//! that of an `int`.

use super::text;
use crate::program::{Ram, Stop};
use crate::word::Sign::{Signed, Unsigned};
use crate::word::Word;

/// A wider field could only use up memory.
const MAX_WIDTH: usize = 1 << 16;

/// What stands between a `%` and its letter.
#[derive(Default)]
struct Field {
    flags: Vec<u8>,
    width: usize,
    precision: Option<usize>,
    /// How many bits of an integer count, if not all do.
    bits: Option<u32>,
}

struct Printer<'p> {
    rest: &'p [u8],
    arguments: std::slice::Iter<'p, &'p Word>,
    /// The width of an `int`.
    int_bits: u32,
}

pub(super) fn format(
    ram: &mut Ram<'_>,
    template: &[u8],
    arguments: &[&Word],
    int_bits: u32,
) -> Result<Vec<u8>, Stop> {
    let mut printer = Printer {
        rest: template,
        arguments: arguments.iter(),
        int_bits,
    };
    let mut output = Vec::new();
    while let Some(&byte) = printer.rest.split_off_first() {
        match byte {
            b'%' => output.extend(printer.conversion(ram)?),
            _ => output.push(byte),
        }
    }
    Ok(output)
}

impl<'p> Printer<'p> {
    fn take(&mut self, set: &[u8]) -> &'p [u8] {
        let length = self.rest.iter().take_while(|it| set.contains(it)).count();
        self.rest.split_off(..length).unwrap_or_default()
    }

    fn argument(&mut self) -> Result<&'p Word, Stop> {
        let next = self.arguments.next().copied();
        next.ok_or(Stop::Undefined("gives printf too few arguments"))
    }

    fn number(&mut self) -> Result<i64, Stop> {
        if !self.take(b"*").is_empty() {
            return Ok(self
                .argument()?
                .number(Signed)
                .try_into()
                .unwrap_or_default());
        }
        let add =
            |sum: i64, digit: &u8| sum.saturating_mul(10).saturating_add((digit - b'0').into());
        Ok(self.take(b"0123456789").iter().fold(0, add))
    }

    fn field(&mut self) -> Result<Field, Stop> {
        let mut field = Field {
            flags: self.take(b"-+ #0").to_vec(),
            ..Field::default()
        };
        let width = self.number()?;
        field.flags.extend((width < 0).then_some(b'-'));
        field.width = (width.unsigned_abs() as usize).min(MAX_WIDTH);
        if !self.take(b".").is_empty() {
            field.precision = usize::try_from(self.number()?)
                .ok()
                .map(|it| it.min(MAX_WIDTH - 1));
        }
        field.bits = match self.take(b"hlzjt") {
            b"" if !self.rest.starts_with(b"p") => Some(self.int_bits),
            b"h" => Some(16),
            b"hh" => Some(8),
            _ => None,
        };
        Ok(field)
    }

    fn conversion(&mut self, ram: &mut Ram<'_>) -> Result<Vec<u8>, Stop> {
        let field = self.field()?;
        let letter = self.rest.split_off_first().copied().unwrap_or_default();
        Ok(match letter {
            b'%' => vec![b'%'],
            b'c' => field.padded("", vec![self.argument()?.low_u64() as u8], false),
            b's' => {
                let limit = field.precision.unwrap_or(usize::MAX);
                field.padded("", text(ram, self.argument()?.low_u64(), limit)?, false)
            }
            b'd' | b'i' | b'u' | b'x' | b'X' | b'o' | b'p' => {
                field.integer(letter, self.argument()?)
            }
            b'f' => field.float(self.argument()?.to_float().unwrap_or(f64::NAN)),
            _ => {
                let letter = char::from(letter).escape_default();
                return Err(Stop::unknown(format_args!(
                    "a `%{letter}`, which the simulator's printf lacks"
                )));
            }
        })
    }
}

impl Field {
    fn has(&self, flag: u8) -> bool {
        self.flags.contains(&flag)
    }

    fn sign(&self, is_negative: bool) -> &'static str {
        match is_negative {
            true => "-",
            false if self.has(b'+') => "+",
            false if self.has(b' ') => " ",
            false => "",
        }
    }

    fn integer(&self, letter: u8, word: &Word) -> Vec<u8> {
        let word = word.slice(0, self.bits.unwrap_or(word.width).min(word.width));
        let is_signed = matches!(letter, b'd' | b'i');
        let (_, size) = word
            .number(if is_signed { Signed } else { Unsigned })
            .into_parts();
        let is_marked = self.has(b'#') && !size.is_zero();
        let (prefix, digits) = match letter {
            b'p' => ("0x", format!("{size:x}")),
            b'x' => (if is_marked { "0x" } else { "" }, format!("{size:x}")),
            b'X' => (if is_marked { "0X" } else { "" }, format!("{size:X}")),
            b'o' => ("", format!("{}{size:o}", if is_marked { "0" } else { "" })),
            b'u' => ("", size.to_string()),
            _ => (self.sign(word.is_negative()), size.to_string()),
        };
        let digits = match self.precision {
            Some(0) if size.is_zero() => String::new(),
            Some(least) => format!("{digits:0>least$}"),
            None => digits,
        };
        self.padded(prefix, digits.into_bytes(), self.precision.is_none())
    }

    fn float(&self, number: f64) -> Vec<u8> {
        let digits = format!("{:.*}", self.precision.unwrap_or(6), number.abs());
        let sign = self.sign(number.is_sign_negative());
        self.padded(sign, digits.to_lowercase().into_bytes(), number.is_finite())
    }

    fn padded(&self, prefix: &str, text: Vec<u8>, takes_zeros: bool) -> Vec<u8> {
        let (prefix, room) = (
            prefix.as_bytes(),
            self.width.saturating_sub(prefix.len() + text.len()),
        );
        match (self.has(b'-'), self.has(b'0') && takes_zeros) {
            (true, _) => [prefix, &text, &vec![b' '; room]].concat(),
            (false, true) => [prefix, &vec![b'0'; room], &text].concat(),
            (false, false) => [&vec![b' '; room], prefix, &text].concat(),
        }
    }
}
