//! The values of integer and floating-point literals.

use crate::{ConstantKind, FloatKind};

/// The value of an integer token, wrapped to `bits` as LLVM does.
pub(crate) fn integer_value(literal: &str, bits: u32) -> ConstantKind {
    if bits <= u128::BITS
        && let Ok(value) = literal.parse::<i128>()
    {
        return ConstantKind::Int(value.cast_unsigned() & (u128::MAX >> (u128::BITS - bits)));
    }
    let mut words = vec![0; bits.div_ceil(64) as usize];
    if let Some(digits) = literal.strip_prefix('-') {
        accumulate(&mut words, digits, 10);
        negate(&mut words);
    } else if let Some(digits) = literal.strip_prefix("u0x") {
        accumulate(&mut words, digits, 16);
    } else if let Some(digits) = literal.strip_prefix("s0x") {
        accumulate(&mut words, digits, 16);
        extend_highest_set_bit(&mut words, digits);
    } else {
        accumulate(&mut words, literal, 10);
    }
    if let Some(top) = words.last_mut() {
        *top &= u64::MAX >> (bits.next_multiple_of(64) - bits);
    }
    if words.iter().skip(2).any(|&word| word != 0) {
        return ConstantKind::WideInt(words.into());
    }
    let high = words.get(1).copied().unwrap_or(0);
    ConstantKind::Int(u128::from(high) << 64 | u128::from(words[0]))
}

fn accumulate(words: &mut [u64], digits: &str, radix: u32) {
    /// So many hexadecimal digits, and the factor that makes room for them, fit a word.
    const AT_ONCE: usize = 15;
    for chunk in digits.as_bytes().chunks(AT_ONCE) {
        let values = chunk
            .iter()
            .filter_map(|&digit| char::from(digit).to_digit(radix));
        let value = values.fold(0, |high, low| high * u64::from(radix) + u64::from(low));
        multiply_add(words, u64::from(radix).pow(chunk.len() as u32), value);
    }
}

fn multiply_add(words: &mut [u64], factor: u64, mut carry: u64) {
    for word in words {
        (*word, carry) = word.carrying_mul(factor, carry);
    }
}

fn negate(words: &mut [u64]) {
    words.iter_mut().for_each(|word| *word = !*word);
    multiply_add(words, 1, 1);
}

/// In an `s0x` literal the highest set bit is the sign, however many zeros precede it.
fn extend_highest_set_bit(words: &mut [u64], digits: &str) {
    let digits = digits.trim_start_matches('0');
    let Some(first) = digits.chars().next().and_then(|digit| digit.to_digit(16)) else {
        return;
    };
    let sign = (digits.len() - 1) * 4 + first.ilog2() as usize;
    for (index, word) in words.iter_mut().enumerate().skip(sign / 64) {
        *word |= u64::MAX << sign.saturating_sub(index * 64);
    }
}

/// The bits of a floating-point token in the format `kind`, if that holds it exactly.
pub(crate) fn float_bits(literal: &str, kind: FloatKind) -> Option<u128> {
    let Some(hex) = literal.strip_prefix("0x") else {
        return from_double(literal.parse::<f64>().ok()?.to_bits(), kind);
    };
    let (format, digits) = hex.split_at(1);
    let raw = || u128::from_str_radix(digits, 16).ok();
    match (format, kind) {
        ("H", FloatKind::Half) | ("R", FloatKind::BFloat) => raw().filter(|bits| bits >> 16 == 0),
        ("K", FloatKind::X86Fp80) if digits.len() == 20 => raw(),
        // These two are written with the low word first.
        // Fewer digits than a word has are the high one.
        ("L", FloatKind::Fp128) | ("M", FloatKind::PpcFp128)
            if matches!(digits.len(), ..16 | 32) =>
        {
            Some(raw()?.rotate_left(64))
        }
        _ => from_double(u64::from_str_radix(hex, 16).ok()?, kind),
    }
}

fn from_double(double: u64, kind: FloatKind) -> Option<u128> {
    let bits = match kind {
        FloatKind::Double => double,
        FloatKind::Float => narrow(double, 8, 23)?,
        FloatKind::Half => narrow(double, 5, 10)?,
        FloatKind::BFloat => narrow(double, 8, 7)?,
        FloatKind::X86Fp80 | FloatKind::Fp128 | FloatKind::PpcFp128 => return None,
    };
    Some(bits.into())
}

/// Moves a double's fields into a smaller format. A real conversion would quiet a signalling NaN.
fn narrow(double: u64, exponent_bits: u32, fraction_bits: u32) -> Option<u64> {
    let fraction = double & ((1 << 52) - 1);
    let special = (1 << exponent_bits) - 1;
    let dropped = 52 - fraction_bits;
    let (exponent, significand, shift) = match (double >> 52 & 0x7ff) as i32 {
        0 if fraction == 0 => (0, 0, 0),
        0x7ff => (special, fraction, dropped),
        biased => match biased - 1023 + special / 2 {
            exponent if exponent >= special => return None,
            exponent @ 1.. => (exponent, fraction, dropped),
            subnormal => (
                0,
                fraction | 1 << 52,
                dropped + 1 + subnormal.unsigned_abs(),
            ),
        },
    };
    if significand.trailing_zeros() < shift {
        return None;
    }
    let sign_and_exponent = (double >> 63) << exponent_bits | exponent as u64;
    Some(sign_and_exponent << fraction_bits | significand >> shift)
}
