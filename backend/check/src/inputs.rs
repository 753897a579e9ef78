//! What a block is run on.

use std::fmt;

use dagdbg_trace::Name;
use dashu_int::IBig;

use crate::word::{Sign, Word};

/// The inputs of one run: some are given by name, and a seed generates the others.
///
/// A register is named as in a dump, `%0`. What a load finds is named after its address, `[%p+4]`,
/// and what a call returns after its callee, `f().x10`. They display as `%0=5 [%p]=0x10000`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Inputs {
    pub(crate) seed: u64,
    pub(crate) given: Vec<(Name, IBig)>,
}

/// Why a text does not give inputs.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum InputsError {
    /// A piece of it has no `=`.
    #[error("write `{0}` as NAME=NUMBER")]
    NoValue(String),
    /// A value is not a number.
    #[error("`{0}` is not a number, such as 12, -1 or 0xff")]
    NoNumber(String),
    /// A name is not among the block's inputs.
    #[error("this block has no input `{0}`")]
    NoInput(String),
    /// A value needs more bits than its input has.
    #[error("`{0}` does not fit the {1} bits of that input")]
    TooWide(String, u32),
}

impl Inputs {
    /// Generated inputs. Seed 0 gives small numbers, and the next few give edge cases.
    pub fn generated(seed: u64) -> Self {
        Self {
            seed,
            given: Vec::new(),
        }
    }

    /// What generates the inputs that are not given.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The same seed, with the values that `text` gives to some of `known`.
    pub fn with_text(&self, text: &str, known: &[(Name, Word)]) -> Result<Self, InputsError> {
        let text = text.split('=').map(str::trim).collect::<Vec<_>>().join("=");
        let pieces = text.split([' ', ',']).filter(|piece| !piece.is_empty());
        let mut inputs = Self::generated(self.seed);
        for piece in pieces {
            let (name, number) = assignment(piece, known)?;
            inputs.set(name, number);
        }
        Ok(inputs)
    }

    /// Exactly these values.
    pub fn with_values(&self, values: &[(Name, Word)]) -> Self {
        let given = values
            .iter()
            .map(|(name, word)| (name.clone(), short(word)));
        Self {
            seed: self.seed,
            given: given.collect(),
        }
    }

    pub(crate) fn get(&self, name: &str) -> Option<&IBig> {
        let (_, number) = self.given.iter().find(|(known, _)| known == name)?;
        Some(number)
    }

    pub(crate) fn set(&mut self, name: Name, number: IBig) {
        match self.given.iter_mut().find(|(known, _)| *known == name) {
            Some((_, old)) => *old = number,
            None => self.given.push((name, number)),
        }
    }
}

/// A word that is a little below zero reads better with a sign.
fn short(word: &Word) -> IBig {
    let signed = word.number(Sign::Signed);
    match word.width > 1 && signed >= IBig::from(-128) {
        true => signed,
        false => word.bits.clone().into(),
    }
}

fn assignment(piece: &str, known: &[(Name, Word)]) -> Result<(Name, IBig), InputsError> {
    let sides = piece.split_once('=');
    let (name, text) = sides.ok_or_else(|| InputsError::NoValue(piece.to_owned()))?;
    let input = known.iter().find(|(known, _)| known == name);
    let (name, word) = input.ok_or_else(|| InputsError::NoInput(name.to_owned()))?;
    let number = IBig::from_str_with_radix_prefix(text);
    let (number, _) = number.map_err(|_| InputsError::NoNumber(text.to_owned()))?;
    let limit = IBig::ONE << word.width as usize;
    match (-(&limit >> 1)..limit).contains(&number) {
        true => Ok((name.clone(), number)),
        false => Err(InputsError::TooWide(text.to_owned(), word.width)),
    }
}

impl fmt::Display for Inputs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, (name, number)) in self.given.iter().enumerate() {
            let space = if position == 0 { "" } else { " " };
            match *number < IBig::from(1000) {
                true => write!(f, "{space}{name}={number}")?,
                false => write!(f, "{space}{name}={number:#x}")?,
            }
        }
        Ok(())
    }
}
