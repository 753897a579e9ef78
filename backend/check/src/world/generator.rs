//! The value that a seed gives to an input of a block.

use dashu_int::IBig;
use fastrand::Rng;

use super::{Source, random_for};
use crate::float::is_supported;
use crate::reference::generator::float;
use crate::word::{Word, ones, random_bits};

/// What seed 0 gives, in turn.
const SMALL_NUMBERS: [u8; 8] = [12, 5, 3, 7, 42, 9, 100, 21];

/// A scalar, or a lane of a vector. `constants` are those of the block.
pub(super) fn number(source: &Source, lane: usize, seed: u64, constants: &[i128]) -> Word {
    let (width, is_vector) = (source.lane_width(), source.shape.lanes.is_some());
    let mut random = match is_vector {
        true => random_for((seed, source.id.0, lane)),
        false => random_for((seed, source.id.0)),
    };
    let small = usize::from(SMALL_NUMBERS[source.id.0 % SMALL_NUMBERS.len()]) + lane;
    // Inputs must often be equal, to tell `<` from `<=`.
    if seed % 8 == 4 || random.u8(..8) == 0 {
        random = match is_vector {
            true => random_for((seed, lane)),
            false => random_for(seed),
        };
    }
    let is_float = source.shape.is_float && is_supported(width);
    match seed {
        0 if is_float => Word::of_float(width, small as f64 + 0.5),
        0 => Word::new(width, small),
        1 => Word::new(width, 0u8),
        2 if is_float => Word::of_float(width, -1.0),
        2 => Word::new(width, ones(width)),
        // Edge cases are often equal, which would hide a lane that is in the wrong place.
        _ if is_vector && seed % 4 == 3 => Word::new(width, random_bits(width, &mut random)),
        // The register of a float may also carry other bits.
        _ if is_float && seed % 4 != 3 => float(width, &mut random),
        _ => Word::wrapping(width, telling(width, constants, &mut random)),
    }
}

fn telling(width: u32, constants: &[i128], random: &mut Rng) -> IBig {
    let nudge = [0, 0, 1, -1][random.usize(..4)];
    match (random.u8(..10), random.choice(constants)) {
        (0, _) => nudge.into(),
        (1, _) => (IBig::ONE << (width as usize - 1)) + nudge,
        (2, _) => (IBig::ONE << random.usize(..width as usize)) + nudge,
        (3, _) => random.i8(-8..70).into(),
        (4 | 5, Some(&constant)) => constant.saturating_add(nudge).into(),
        // A wide constant is compared with several registers.
        (6, Some(&constant)) => IBig::from(constant) >> (width as usize * random.usize(..4)),
        _ if width <= 64 => random.u64(..).into(),
        _ => random_bits(width, random).into(),
    }
}
