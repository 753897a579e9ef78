//! Inputs as text, which reads back as it is printed.

use std::fmt;

use dashu_int::IBig;
use rustc_hash::FxHashMap;

use super::{Given, Input, Inputs, lane_name, lane_of};
use crate::word::Word;

/// Why a text does not give inputs.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum InputsError {
    /// A piece of it has no `=`.
    #[error("write `{0}` as NAME=NUMBER")]
    NoValue(String),
    /// A value is not a number.
    #[error("`{0}` is not a number, such as 12, -1 or 0xff")]
    NoNumber(String),
    /// The value of a float is not one.
    #[error("`{0}` is not a float, such as 0.5, -1e9, inf or NaN, nor its bits in hexadecimal")]
    NoFloat(String),
    /// A name is not among the inputs.
    #[error("there is no input `{0}`")]
    NoInput(String),
    /// A value needs more bits than its input has.
    #[error("`{0}` does not fit the {1} bits of that input")]
    TooWide(String, u32),
    /// A vector is not given as a list of as many values as it has lanes.
    #[error("write `{0}` as <A, B, ...>, with {1} values")]
    WrongLanes(String, usize),
}

type Known<'k> = FxHashMap<&'k str, &'k Input>;

impl Inputs {
    /// The same seed, with the values that `text` gives to some of `known`.
    pub fn with_text(&self, text: &str, known: &[Input]) -> Result<Self, InputsError> {
        let known = Known::from_iter(known.iter().map(|input| (&*input.name, input)));
        let text = text.split('=').map(str::trim).collect::<Vec<_>>().join("=");
        let mut inputs = Self::generated(self.seed);
        for piece in pieces(&text) {
            for given in assignment(piece, &known)? {
                inputs.given.retain(|earlier| earlier.name != given.name);
                inputs.given.push(given);
            }
        }
        Ok(inputs)
    }

    /// Each name with its value, as they are displayed. A vector's lanes make one entry.
    pub fn assignments(&self) -> Vec<(&str, String)> {
        let (mut rest, mut assignments) = (&self.given[..], Vec::new());
        while let Some(first) = rest.first() {
            let vector = lane_of(&first.name).map_or("", |(vector, _)| vector);
            let is_next = |(lane, it): &(usize, &Given)| lane_of(&it.name) == Some((vector, *lane));
            let lanes = rest.iter().enumerate().take_while(is_next);
            let lanes = Vec::from_iter(lanes.map(|(_, lane)| lane.value()));
            assignments.push(match lanes.len() {
                0 | 1 => (&*first.name, first.value()),
                _ => (vector, format!("<{}>", lanes.join(", "))),
            });
            rest = &rest[lanes.len().max(1)..];
        }
        assignments
    }
}

impl fmt::Display for Inputs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, (name, value)) in self.assignments().into_iter().enumerate() {
            let space = if position == 0 { "" } else { " " };
            write!(f, "{space}{name}={value}")?;
        }
        Ok(())
    }
}

impl Given {
    fn value(&self) -> String {
        let number = &self.number;
        let Some(width) = self.float_width else {
            return match *number < IBig::from(1000) {
                true => number.to_string(),
                false => format!("{number:#x}"),
            };
        };
        let word = Word::wrapping(width, number.clone());
        let text = match width {
            32 => format!("{:?}", f32::from_bits(word.low_u64() as u32)),
            _ => format!("{:?}", f64::from_bits(word.low_u64())),
        };
        // Only its bits tell one NaN from another.
        match float_bits(&text, width) == Some(word.low_u64()) {
            true => text,
            false => word.hexadecimal(),
        }
    }
}

/// Splits at the spaces and commas that are outside any vector.
fn pieces(text: &str) -> impl Iterator<Item = &str> {
    let mut is_in_vector = false;
    let pieces = text.split(move |letter: char| {
        is_in_vector = letter == '<' || (is_in_vector && letter != '>');
        is_separator(letter) && !is_in_vector
    });
    pieces.filter(|piece| !piece.is_empty())
}

fn is_separator(letter: char) -> bool {
    letter == ',' || letter.is_whitespace()
}

fn assignment(piece: &str, known: &Known<'_>) -> Result<Vec<Given>, InputsError> {
    let sides = piece.split_once('=');
    let (name, text) = sides.ok_or_else(|| InputsError::NoValue(piece.to_owned()))?;
    if let Some(input) = known.get(name) {
        return Ok(vec![scalar(text, input)?]);
    }
    let lanes = Vec::from_iter((0..).map_while(|lane| known.get(&*lane_name(name, lane))));
    if lanes.is_empty() {
        return Err(InputsError::NoInput(name.to_owned()));
    }
    let list = text.strip_prefix('<').and_then(|it| it.strip_suffix('>'));
    let values = list.unwrap_or_default().split(is_separator);
    let values = Vec::from_iter(values.filter(|value| !value.is_empty()));
    if values.len() != lanes.len() {
        return Err(InputsError::WrongLanes(name.to_owned(), lanes.len()));
    }
    let pairs = values.into_iter().zip(lanes);
    pairs.map(|(text, lane)| scalar(text, lane)).collect()
}

fn scalar(text: &str, input: &Input) -> Result<Given, InputsError> {
    let (mut given, width) = (input.given(IBig::ZERO), input.word.width);
    given.number = if given.float_width.is_some() && !text.starts_with("0x") {
        let bits = float_bits(text, width).ok_or_else(|| InputsError::NoFloat(text.to_owned()))?;
        bits.into()
    } else {
        let number = IBig::from_str_with_radix_prefix(text);
        let (number, _) = number.map_err(|_| InputsError::NoNumber(text.to_owned()))?;
        number
    };
    let limit = IBig::ONE << width as usize;
    match (-(&limit >> 1)..limit).contains(&given.number) {
        true => Ok(given),
        false => Err(InputsError::TooWide(text.to_owned(), width)),
    }
}

fn float_bits(text: &str, width: u32) -> Option<u64> {
    match width {
        32 => Some(text.parse::<f32>().ok()?.to_bits().into()),
        _ => Some(text.parse::<f64>().ok()?.to_bits()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn known() -> Vec<Input> {
        let input = |(name, width, is_float): (&str, u32, bool)| Input {
            is_float,
            ..Input::new(name, Word::new(width, 0u8))
        };
        let scalars = [("%0", 8, false), ("%f", 32, true), ("%d", 64, true)];
        let lanes = [
            ("%v[0]", 16, false),
            ("%v[1]", 16, false),
            ("[%p][0]", 32, true),
            ("[%p][1]", 32, true),
        ];
        scalars.into_iter().chain(lanes).map(input).collect()
    }

    fn read(text: &str) -> Result<Inputs, InputsError> {
        Inputs::default().with_text(text, &known())
    }

    #[test]
    fn inputs_are_typed_as_they_are_printed() {
        for text in [
            "%0=-1 %v=<1, 0x8000> %f=0.1 %d=-0.0",
            "[%p]=<inf, NaN> %d=1e300 %f=0x7f800001",
            "%v[1]=7",
        ] {
            assert_eq!(read(text).unwrap().to_string(), text);
        }
    }

    #[test]
    fn a_lane_is_an_input_and_a_float_is_its_bits() {
        let inputs = read("%v = <3,4>, %f=1").unwrap();
        assert_eq!(inputs.get("%v[1]"), Some(&4.into()));
        assert_eq!(inputs.get("%f"), Some(&0x3f80_0000.into()));
    }

    #[test]
    fn a_wrong_value_is_explained() {
        let lanes = InputsError::WrongLanes("%v".into(), 2);
        for text in ["%v=5", "%v=<1, 2, 3>", "%v=<1, 2"] {
            assert_eq!(read(text), Err(lanes.clone()));
        }
        assert_eq!(read("%f=one"), Err(InputsError::NoFloat("one".into())));
        assert_eq!(
            read("%v=<1, 65536>"),
            Err(InputsError::TooWide("65536".into(), 16))
        );
    }
}
