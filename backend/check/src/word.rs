//! A value of any width, parts of which may be undefined.

use std::fmt;

use dashu_int::ops::BitTest;
use dashu_int::{IBig, UBig};
use fastrand::Rng;

/// The value of one result on one input. It displays in hexadecimal and in decimal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Word {
    pub(crate) width: u32,
    /// What one lawful run gives, undefined bits included.
    pub(crate) bits: UBig,
    /// The bits in which another run may differ.
    pub(crate) undefined: UBig,
    /// Whether it may be poison, which leaves no bit of it, or of what uses it, defined.
    pub(crate) is_poison: bool,
}

/// How to read a word's top bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Sign {
    Signed,
    Unsigned,
}

pub(crate) fn ones(width: u32) -> UBig {
    UBig::ones(width as usize)
}

#[inline]
pub(crate) fn low_bits(mut bits: UBig, width: u32) -> UBig {
    // Nearly every number fits a machine's word, for which the general way is slow.
    if let Ok(small) = u64::try_from(&bits) {
        return (small & !u64::MAX.unbounded_shl(width)).into();
    }
    bits.clear_high_bits(width as usize);
    bits
}

pub(crate) fn random_bits(width: u32, random: &mut Rng) -> UBig {
    let words = (0..width.div_ceil(64)).map(|_| UBig::from(random.u64(..)));
    let bits = words.fold(UBig::ZERO, |high, low| (high << 64) | low);
    low_bits(bits, width)
}

/// Copies bit `from - 1` into the bits up to `to`.
pub(crate) fn spread_top_bit(bits: &UBig, from: u32, to: u32) -> UBig {
    match from < to && bits.bit(from as usize - 1) {
        true => bits | (ones(to) ^ ones(from)),
        false => low_bits(bits.clone(), to),
    }
}

impl Word {
    /// Keeps the low bits.
    #[inline]
    pub(crate) fn new(width: u32, bits: impl Into<UBig>) -> Self {
        Self {
            width,
            bits: low_bits(bits.into(), width),
            undefined: UBig::ZERO,
            is_poison: false,
        }
    }

    /// Wraps a number around, as two's complement does.
    pub(crate) fn wrapping(width: u32, number: impl Into<IBig>) -> Self {
        let number = number.into();
        match i128::try_from(&number) {
            Ok(small) if width <= 64 => Self::new(width, small as u64),
            _ => Self::new(width, (number & IBig::from(ones(width))).into_parts().1),
        }
    }

    pub(crate) fn undef(width: u32, noise: u64) -> Self {
        let bits = random_bits(width, &mut Rng::with_seed(noise));
        Self::new(width, bits).with_undefined(ones(width))
    }

    pub(crate) fn poison(width: u32, noise: u64) -> Self {
        Self::undef(width, noise).poisoned_if(true)
    }

    #[inline]
    pub(crate) fn with_undefined(mut self, undefined: UBig) -> Self {
        self.undefined = low_bits(undefined, self.width);
        self
    }

    pub(crate) fn poisoned_if(mut self, is_poison: bool) -> Self {
        self.is_poison |= is_poison;
        self
    }

    /// The low `width` bits of a number that is given from its least significant byte on.
    pub fn from_le_bytes(width: u32, bytes: &[u8]) -> Self {
        Self::new(width, UBig::from_le_bytes(bytes))
    }

    /// Reads a number such as `-1` or `0xff`, if it fits as a signed or as an unsigned one.
    pub(crate) fn parse(width: u32, text: &str) -> Option<Self> {
        let (number, _) = IBig::from_str_with_radix_prefix(text).ok()?;
        let limit = IBig::ONE << width as usize;
        (-(&limit >> 1)..limit)
            .contains(&number)
            .then(|| Self::wrapping(width, number))
    }

    /// The bits of one lawful run, from the least significant byte on.
    pub fn to_le_bytes(&self) -> Vec<u8> {
        let mut bytes = self.bits.to_le_bytes().into_vec();
        bytes.resize(self.width.div_ceil(8) as usize, 0);
        bytes
    }

    /// How many bits it has.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// Whether every run gives the same bits.
    pub fn is_defined(&self) -> bool {
        !self.is_poison && self.undefined.is_zero()
    }

    /// Its bits, if they are all defined and no more than 64.
    #[inline]
    pub(crate) fn as_narrow(&self) -> Option<u64> {
        let is_narrow = self.width <= 64 && self.is_defined();
        u64::try_from(&self.bits).ok().filter(|_| is_narrow)
    }

    /// The bits of this run, as a machine has them, which knows nothing of what is undefined.
    pub(crate) fn settled(self) -> Self {
        Self::new(self.width, self.bits)
    }

    pub(crate) fn order(&self, other: &Self, sign: Sign) -> std::cmp::Ordering {
        let is_below = |word: &Self| sign == Sign::Signed && word.is_negative();
        (is_below(other).cmp(&is_below(self))).then_with(|| self.bits.cmp(&other.bits))
    }

    /// Its unsigned value, if it is defined and fits.
    pub fn to_u128(&self) -> Option<u128> {
        u128::try_from(&self.bits)
            .ok()
            .filter(|_| self.is_defined())
    }

    /// Its lower and its upper half.
    pub fn halves(&self) -> [Self; 2] {
        let half = self.width.div_ceil(2);
        [self.slice(0, half), self.slice(half, half)]
    }

    /// Its elements from the lowest bits up, if it is a vector of so many.
    pub fn elements(&self, count: u32) -> impl Iterator<Item = Self> {
        let width = (self.width / count.max(1)).max(1);
        (0..count).map(move |index| self.slice(index * width, width))
    }

    /// `0x00ff`, with `?` for each digit that is not wholly defined.
    pub fn hexadecimal(&self) -> String {
        let digit = |position: u32| {
            let part = self.slice(4 * position, 4);
            let digit = char::from_digit(part.low_u64() as u32, 16);
            digit.filter(|_| part.is_defined()).unwrap_or('?')
        };
        let digits = (0..self.width.div_ceil(4)).rev().map(digit);
        "0x".chars().chain(digits).collect()
    }

    /// Its signed value, if it is defined. A single bit is 0 or 1.
    pub fn decimal(&self) -> Option<String> {
        let sign = match self.width {
            1 => Sign::Unsigned,
            _ => Sign::Signed,
        };
        self.is_defined().then(|| self.number(sign).to_string())
    }

    /// Its unsigned value, if it is defined.
    pub fn unsigned_decimal(&self) -> Option<String> {
        self.is_defined().then(|| self.bits.to_string())
    }

    /// `poison` or `undef`, if no bit of it is defined.
    pub fn absence(&self) -> Option<&'static str> {
        match self.is_poison {
            true => Some("poison"),
            false => (self.undefined == ones(self.width)).then_some("undef"),
        }
    }

    pub(crate) fn number(&self, sign: Sign) -> IBig {
        let number = IBig::from(self.bits.clone());
        match sign == Sign::Signed && self.is_negative() {
            true => number - (IBig::ONE << self.width as usize),
            false => number,
        }
    }

    pub(crate) fn is_negative(&self) -> bool {
        self.bits.bit(self.width as usize - 1)
    }

    pub(crate) fn low_u64(&self) -> u64 {
        let low = u64::try_from(&self.bits).or_else(|_| low_bits(self.bits.clone(), 64).try_into());
        low.unwrap_or_default()
    }

    /// The bits that are one in some run.
    pub(crate) fn possible_ones(&self) -> UBig {
        &self.bits | &self.undefined
    }

    /// The bits that are one in every run.
    pub(crate) fn certain_ones(&self) -> UBig {
        self.possible_ones() ^ &self.undefined
    }

    /// Whether it is zero in every run, or in none.
    pub(crate) fn is_decisive(&self) -> bool {
        !self.is_poison && (self.undefined.is_zero() || !self.certain_ones().is_zero())
    }

    pub(crate) fn slice(&self, start: u32, width: u32) -> Self {
        if let Some(bits) = self.as_narrow() {
            return Self::new(width, bits.unbounded_shr(start));
        }
        Self::new(width, &self.bits >> start as usize)
            .with_undefined(&self.undefined >> start as usize)
            .poisoned_if(self.is_poison)
    }

    /// The word with `high` above it.
    pub(crate) fn joined(&self, high: &Self) -> Self {
        let shift = self.width as usize;
        Self::new(self.width + high.width, (&high.bits << shift) | &self.bits)
            .with_undefined((&high.undefined << shift) | &self.undefined)
            .poisoned_if(self.is_poison || high.is_poison)
    }

    /// Whether `other` has the same bits wherever this one is defined.
    pub fn allows(&self, other: &Self) -> bool {
        self.is_poison || self.possible_ones() == (&other.bits | &self.undefined)
    }
}

impl fmt::Display for Word {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.absence(), self.decimal()) {
            (Some(absence), _) => f.write_str(absence),
            (None, Some(decimal)) => write!(f, "{} ({decimal})", self.hexadecimal()),
            (None, None) => f.write_str(&self.hexadecimal()),
        }
    }
}
