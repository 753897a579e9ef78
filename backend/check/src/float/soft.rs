//! Operations on the IEEE formats of 16 and 128 bits, which the host lacks.
//!
//! Each is done in 128 bits. That holds every narrower float, and has enough to spare that rounding
//! twice does no harm.

use std::str::FromStr;

use dashu_int::IBig;
use rustc_apfloat::ieee::{Double, Half, Quad, Single};
use rustc_apfloat::{Float, FloatConvert, Round};

use super::FloatOperation;
use crate::word::{Word, ones};

pub(super) fn is_soft(width: u32) -> bool {
    matches!(width, 16 | 128)
}

/// `None` is poison.
pub(super) fn apply(
    operation: FloatOperation,
    width: u32,
    first: &Word,
    last: &Word,
) -> Option<Word> {
    let (a, b) = (read(first), read(last));
    let float = |number: Quad| write(width, number);
    Some(match operation {
        FloatOperation::Add => float((a + b).value),
        FloatOperation::Subtract => float((a - b).value),
        FloatOperation::Multiply => float((a * b).value),
        FloatOperation::Divide => float((a / b).value),
        FloatOperation::Remainder => float(a.c_fmod(b).value),
        FloatOperation::Convert => float(a),
        FloatOperation::FromInteger(sign) => {
            float(Quad::from_str(&first.number(sign).to_string()).ok()?)
        }
        FloatOperation::ToInteger(sign) => {
            let number = whole_part(a)?;
            Some(Word::wrapping(width, number.clone())).filter(|it| it.number(sign) == number)?
        }
        _ => operation.of_order(width, a.partial_cmp(&b))?,
    })
}

fn whole_part(number: Quad) -> Option<IBig> {
    number.is_finite().then_some(())?;
    // Scaled down to no more bits than it has digits, it converts exactly.
    let shift = (number.ilogb().max(0) - Quad::PRECISION as i32).max(0);
    let digits = number
        .scalbn(-shift)
        .to_i128_r(128, Round::TowardZero, &mut false)
        .value;
    Some(IBig::from(digits) << shift as usize)
}

fn read(word: &Word) -> Quad {
    let bits = u128::try_from(&word.bits).unwrap_or_default();
    match word.width {
        16 => Half::from_bits(bits).convert(&mut false).value,
        32 => Single::from_bits(bits).convert(&mut false).value,
        64 => Double::from_bits(bits).convert(&mut false).value,
        _ => Quad::from_bits(bits),
    }
}

fn write(width: u32, number: Quad) -> Word {
    fn narrowed<F: Float>(number: Quad) -> u128
    where
        Quad: FloatConvert<F>,
    {
        number.convert(&mut false).value.to_bits()
    }
    let bits = match width {
        16 => narrowed::<Half>(number),
        32 => narrowed::<Single>(number),
        64 => narrowed::<Double>(number),
        _ => number.to_bits(),
    };
    Word::new(width, bits).with_undefined(ones(if number.is_nan() { width } else { 0 }))
}
