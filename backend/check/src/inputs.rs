//! What a block or a function is run on.

mod text;

use dagdbg_trace::Name;
use dashu_int::IBig;

use crate::float;
use crate::word::{Sign, Word};
pub use text::InputsError;

/// The inputs of one run: some are given by name, and a seed generates the others.
///
/// A register is named as in a dump, `%0`. What a load finds is named after its address, `[%p+4]`,
/// and what a call returns after its callee, `f().x10`. Each lane of a vector is an input of its
/// own, `%1[0]`. They display as `%0=5 [%p]=0x10000 %1=<1, 2> %2=0.5`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Inputs {
    pub(crate) seed: u64,
    given: Vec<Given>,
}

/// One input that a run has used, with its value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Input {
    /// What [`Inputs`] calls it.
    pub name: Name,
    /// Its bits.
    pub word: Word,
    /// Whether those are a float's.
    pub is_float: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Given {
    name: Name,
    number: IBig,
    /// The width of the float that it is written as, if it is one.
    float_width: Option<u32>,
}

impl Input {
    /// An integer or a pointer.
    pub fn new(name: impl Into<Name>, word: Word) -> Self {
        Self {
            name: name.into(),
            word,
            is_float: false,
        }
    }

    fn given(&self, number: IBig) -> Given {
        let width = self.word.width;
        Given {
            name: self.name.clone(),
            number,
            float_width: (self.is_float && float::is_supported(width)).then_some(width),
        }
    }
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

    /// Exactly these values.
    pub fn with_values(&self, values: &[Input]) -> Self {
        let given = values.iter().map(|input| input.given(short(&input.word)));
        Self {
            seed: self.seed,
            given: given.collect(),
        }
    }

    /// The values that are given, in order.
    pub(crate) fn given(&self) -> impl Iterator<Item = (&Name, &IBig)> {
        self.given.iter().map(|it| (&it.name, &it.number))
    }

    pub(crate) fn get(&self, name: &str) -> Option<&IBig> {
        let (_, number) = self.given().find(|(known, _)| *known == name)?;
        Some(number)
    }

    pub(crate) fn set(&mut self, name: Name, number: IBig) {
        match self.given.iter_mut().find(|it| it.name == name) {
            Some(old) => old.number = number,
            None => self.given.push(Given {
                name,
                number,
                float_width: None,
            }),
        }
    }
}

/// The name of one lane of a vector.
pub(crate) fn lane_name(vector: &str, lane: usize) -> Name {
    format!("{vector}[{lane}]").into()
}

/// The vector and the lane that a name stands for, if it is that of a lane.
pub(crate) fn lane_of(name: &str) -> Option<(&str, usize)> {
    let (vector, lane) = name.strip_suffix(']')?.rsplit_once('[')?;
    Some((vector, lane.parse().ok()?)).filter(|_| !vector.is_empty())
}

/// A word that is a little below zero reads better with a sign.
fn short(word: &Word) -> IBig {
    let signed = word.number(Sign::Signed);
    match word.width > 1 && signed >= IBig::from(-128) {
        true => signed,
        false => word.bits.clone().into(),
    }
}
