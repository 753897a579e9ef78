//! The common operations on values of up to 64 bits, all of which are defined.
//!
//! This is only a faster way to what `arithmetic.rs` works out, and a test holds the two together.

use std::cmp::Ordering;

use crate::operation::{Exact, Operation};
use crate::word::Sign::{self, Signed, Unsigned};

pub(crate) fn mask(width: u32) -> u64 {
    u64::MAX >> (64 - width)
}

pub(crate) fn signed(bits: u64, width: u32) -> i64 {
    (bits << (64 - width)).cast_signed() >> (64 - width)
}

fn number(bits: u64, width: u32, sign: Sign) -> i128 {
    match sign {
        Signed => signed(bits, width).into(),
        Unsigned => bits.into(),
    }
}

pub(crate) fn order(a: u64, b: u64, width: u32, sign: Sign) -> Ordering {
    number(a, width, sign).cmp(&number(b, width, sign))
}

/// Whether the result of an operation on whole numbers fits the width of its operands.
pub(crate) fn fits(exact: Exact, sign: Sign, [a, b, carry]: [u64; 3], width: u32) -> bool {
    let (a, b, carry) = (number(a, width, sign), number(b, width, sign), carry & 1);
    let result = match exact {
        Exact::Sum => Some(a + b + i128::from(carry)),
        Exact::Difference => Some(a - b - i128::from(carry)),
        Exact::Product => a.checked_mul(b),
    };
    result.is_some_and(|it| number(it as u64 & mask(width), width, sign) == it)
}

impl Operation {
    /// The result for operands whose first has `from` bits, and of which any that it does not take
    /// are zero. `None` if it is poison, or if the operation is not among the common ones.
    #[inline]
    pub(crate) fn on_narrow(self, [a, b, c]: [u64; 3], from: u32, width: u32) -> Option<u64> {
        let count = || u32::try_from(b).ok().filter(|count| *count < from);
        let result = match self {
            Self::Wrapping(Exact::Sum) => a.wrapping_add(b).wrapping_add(c & 1),
            Self::Wrapping(Exact::Difference) => a.wrapping_sub(b).wrapping_sub(c & 1),
            Self::Wrapping(Exact::Product) => a.wrapping_mul(b),
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::ShiftLeft => a << count()?,
            Self::ShiftRight(sign) => (number(a, from, sign) >> count()?) as u64,
            Self::Compare(test) => test.holds(order(a, b, from, test.sign())).into(),
            Self::Select if a == 0 => c,
            Self::Select => b,
            Self::Resize(sign) => number(a, from, sign) as u64,
            Self::HighProduct(sign) => {
                (number(a, from, sign).wrapping_mul(number(b, from, sign)) >> from) as u64
            }
            Self::Divide(sign) => quotient(a, b, from, sign)?,
            Self::Remainder(sign) => a.wrapping_sub(quotient(a, b, from, sign)?.wrapping_mul(b)),
            _ => return None,
        };
        Some(result & mask(width))
    }
}

fn quotient(a: u64, b: u64, width: u32, sign: Sign) -> Option<u64> {
    if sign == Unsigned {
        return a.checked_div(b);
    }
    let result = signed(a, width).checked_div(signed(b, width))?;
    let bits = result.cast_unsigned();
    (signed(bits, width) == result).then_some(bits)
}
