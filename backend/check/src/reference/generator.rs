//! The value that a seed gives to an input.

use std::hash::BuildHasher;

use dagdbg_ir::{Promises, Type};
use dashu_int::{IBig, UBig};
use fastrand::Rng;
use rustc_hash::FxBuildHasher;

use crate::float::is_supported;
use crate::interpreter::promise::is_in_range;
use crate::word::{Word, ones, random_bits};

const SMALL_NUMBERS: [u8; 8] = [3, 5, 2, 7, 4, 6, 1, 8];

/// What kind of numbers a seed gives.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Style {
    /// Small and distinct. Variables keep their initializers.
    Small,
    Zeros,
    Ones,
    /// Over 256 such seeds, each byte of each input takes every value.
    Sweep(u8),
    /// Many inputs are equal, to tell `<` from `<=`.
    Alike,
    Mixed,
}

impl Style {
    pub(super) fn of(seed: u64) -> Self {
        match (seed, seed % 8) {
            (0, _) => Self::Small,
            (1, _) => Self::Zeros,
            (2, _) => Self::Ones,
            (_, 3 | 7) => Self::Sweep((seed / 4) as u8),
            (_, 4) => Self::Alike,
            _ => Self::Mixed,
        }
    }
}

pub(super) fn random_for(key: impl std::hash::Hash) -> Rng {
    Rng::with_seed(FxBuildHasher.hash_one(key))
}

/// An integer or a float. It depends on its name, so that it stays when other inputs change, but
/// small numbers go by `position`, which makes them distinct.
pub(super) fn number(seed: u64, name: &str, position: usize, ty: &Type, width: u32) -> Word {
    let mut random = random_for((seed, name));
    let style = Style::of(seed);
    if style == Style::Alike && random.u8(..4) != 0 {
        random = random_for(seed);
    }
    let small = SMALL_NUMBERS
        .get(position)
        .map_or(position % 100 + 1, |it| usize::from(*it));
    match (style, ty.is_float() && is_supported(width)) {
        (Style::Zeros, _) => Word::new(width, 0u8),
        (Style::Small, false) => Word::new(width, small),
        (Style::Small, true) => Word::of_float(width, small as f64 + 0.5),
        (Style::Ones, false) => Word::new(width, ones(width)),
        (Style::Ones, true) => Word::of_float(width, -1.0),
        (Style::Sweep(step), false) => sweep(step, name, width),
        (_, false) => Word::wrapping(width, integer(width, &mut random)),
        (_, true) => float(width, &mut random),
    }
}

fn sweep(step: u8, name: &str, width: u32) -> Word {
    let mut random = random_for(name);
    let byte = |_| {
        let mixed = step
            .wrapping_mul(random.u8(..) | 1)
            .rotate_left(random.u32(..8));
        mixed.wrapping_add(random.u8(..))
    };
    Word::from_le_bytes(width, &Vec::from_iter((0..width.div_ceil(8)).map(byte)))
}

fn integer(width: u32, random: &mut Rng) -> IBig {
    let nudge = IBig::from([0, 0, 1, -1][random.usize(..4)]);
    let power = |exponent: u32| IBig::ONE << exponent as usize;
    match random.u8(..12) {
        0 => nudge,
        1 => power(width - 1) + nudge,
        2 => power(random.u32(..width)) + nudge,
        // The edges of the narrower types are where a promotion goes wrong.
        3 => {
            power((8 << random.u32(..4)) - random.u32(..2)) * (1 - 2 * random.i8(..2).rem_euclid(2))
                + nudge
        }
        4 | 5 => random.i8(-4..12).into(),
        6 => random.u32(..=width).into(),
        7 => random_bits(random.u32(1..=width), random).into(),
        _ => random_bits(width, random).into(),
    }
}

pub(crate) fn float(width: u32, random: &mut Rng) -> Word {
    let sign = if random.bool() { 1.0 } else { -1.0 };
    let (tiny, huge) = match width {
        32 => (f32::MIN_POSITIVE.into(), f32::MAX.into()),
        _ => (f64::MIN_POSITIVE, f64::MAX),
    };
    let number = match random.u8(..8) {
        0 => [0.0, 0.0, f64::INFINITY, f64::NAN, f64::NAN, tiny, huge][random.usize(..7)],
        1 | 2 => f64::from(random.u8(..20)) / 2.0,
        3 => {
            2f64.powi([7, 8, 15, 16, 23, 24, 31, 32, 52, 53, 63, 64][random.usize(..12)])
                - f64::from(random.u8(..2))
        }
        4 => random.f64() * 2f64.powi(random.i32(-100..100)),
        _ => random.f64() * 2f64.powi(random.i32(-4..36)),
    };
    Word::of_float(width, sign * number).settled()
}

/// Moves a number into a range that is promised of it, if it is in none.
pub(super) fn within(word: Word, promises: Option<&Promises>) -> Word {
    let ranges = promises.map_or(&[][..], |it| &it.ranges);
    let (Some(number), Some(&[start, end])) = (word.to_u128(), ranges.first()) else {
        return word;
    };
    let length = Word::new(word.width, end.wrapping_sub(start)).bits;
    match length.is_zero() || ranges.iter().any(|range| is_in_range(number, *range)) {
        true => word,
        false => Word::new(word.width, UBig::from(start) + word.bits % length),
    }
}
