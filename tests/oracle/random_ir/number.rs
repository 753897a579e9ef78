//! The IR's integer operations, in the arithmetic of unbounded integers.

use std::fmt;

use num_bigint::{BigInt, Sign};

/// Each with its number of integer arguments.
pub(super) const INTRINSICS: [(&str, usize); 22] = [
    ("abs", 1),
    ("bswap", 1),
    ("bitreverse", 1),
    ("ctpop", 1),
    ("ctlz", 1),
    ("cttz", 1),
    ("smin", 2),
    ("smax", 2),
    ("umin", 2),
    ("umax", 2),
    ("fshl", 3),
    ("fshr", 3),
    ("sadd.sat", 2),
    ("uadd.sat", 2),
    ("ssub.sat", 2),
    ("usub.sat", 2),
    ("sadd.with.overflow", 2),
    ("uadd.with.overflow", 2),
    ("ssub.with.overflow", 2),
    ("usub.with.overflow", 2),
    ("smul.with.overflow", 2),
    ("umul.with.overflow", 2),
];

#[derive(Clone)]
pub(super) struct Number {
    pub bits: u32,
    pub unsigned: BigInt,
}

pub(super) fn power_of_two(exponent: u32) -> BigInt {
    BigInt::from(1) << exponent
}

impl Number {
    pub(super) fn new(bits: u32, value: impl Into<BigInt>) -> Self {
        Self {
            bits,
            unsigned: value.into() & (power_of_two(bits) - 1),
        }
    }

    pub(super) fn signed(&self) -> BigInt {
        if self.unsigned.bit((self.bits - 1).into()) {
            &self.unsigned - power_of_two(self.bits)
        } else {
            self.unsigned.clone()
        }
    }

    pub(super) fn is_zero(&self) -> bool {
        self.unsigned.sign() == Sign::NoSign
    }

    /// The value, as the operation of this name reads it.
    fn read_by(&self, name: &str) -> BigInt {
        if name.starts_with('s') || name == "ashr" {
            self.signed()
        } else {
            self.unsigned.clone()
        }
    }

    /// The least and the greatest value, as the operation of this name reads them.
    fn range_of(&self, name: &str) -> (BigInt, BigInt) {
        if name.starts_with('s') {
            (
                -power_of_two(self.bits - 1),
                power_of_two(self.bits - 1) - 1,
            )
        } else {
            (BigInt::ZERO, power_of_two(self.bits) - 1)
        }
    }

    fn modulo_width(&self) -> u32 {
        u32::try_from(&self.unsigned % self.bits).expect("it is below the width")
    }

    /// `None` if the result is undefined.
    pub(super) fn binary(&self, name: &str, other: &Self) -> Option<Self> {
        let (a, b) = (self.read_by(name), other.read_by(name));
        let value = match name {
            "add" => a + b,
            "sub" => a - b,
            "mul" => a * b,
            "and" => a & b,
            "or" => a | b,
            "xor" => a ^ b,
            "smin" | "umin" => a.min(b),
            "smax" | "umax" => a.max(b),
            "shl" => a << other.modulo_width(),
            "lshr" | "ashr" => a >> other.modulo_width(),
            _ if other.is_zero() || &a / &b > self.range_of(name).1 => return None,
            "udiv" | "sdiv" => a / b,
            _ => a % b,
        };
        Some(Self::new(self.bits, value))
    }

    pub(super) fn compare(&self, name: &str, other: &Self) -> Self {
        let order = self.read_by(name).cmp(&other.read_by(name));
        let holds = match name.trim_start_matches(['s', 'u']) {
            "eq" => order.is_eq(),
            "ne" => order.is_ne(),
            "lt" => order.is_lt(),
            "le" => order.is_le(),
            "gt" => order.is_gt(),
            _ => order.is_ge(),
        };
        Self::new(1, holds)
    }

    /// The result; of those with overflow, the flag. `None` if there is none for this width.
    pub(super) fn intrinsic(&self, name: &str, second: &Self, third: &Self) -> Option<Self> {
        let (bits, unsigned) = (self.bits, &self.unsigned);
        let joined = || unsigned << bits | &second.unsigned;
        let value = match name {
            "abs" => self.signed().max(-self.signed()),
            "bswap" => bits.is_multiple_of(16).then(|| self.reversed_by(8))?,
            "bitreverse" => self.reversed_by(1),
            "ctpop" => unsigned.magnitude().count_ones().into(),
            "ctlz" => (u64::from(bits) - unsigned.bits()).into(),
            "cttz" => unsigned.trailing_zeros().unwrap_or(bits.into()).into(),
            "smin" | "smax" | "umin" | "umax" => return self.binary(name, second),
            "fshl" => joined() >> (bits - third.modulo_width()),
            "fshr" => joined() >> third.modulo_width(),
            _ => return Some(self.bounded(name, second)),
        };
        Some(Self::new(bits, value))
    }

    /// The saturating operations, and those with overflow.
    fn bounded(&self, name: &str, other: &Self) -> Self {
        let (a, b) = (self.read_by(name), other.read_by(name));
        let exact = match &name[1..4] {
            "add" => a + b,
            "sub" => a - b,
            _ => a * b,
        };
        let (least, greatest) = self.range_of(name);
        if name.ends_with("sat") {
            Self::new(self.bits, exact.clamp(least, greatest))
        } else {
            Self::new(1, exact < least || exact > greatest)
        }
    }

    fn reversed_by(&self, bits: u32) -> BigInt {
        let mut pieces = self.split(bits);
        pieces.reverse();
        Self::join(&pieces).unsigned
    }

    /// Pieces of this many bits, the lowest first.
    pub(super) fn split(&self, bits: u32) -> Vec<Self> {
        let piece = |index| Self::new(bits, &self.unsigned >> (index * bits));
        (0..self.bits / bits).map(piece).collect()
    }

    pub(super) fn join(pieces: &[Self]) -> Self {
        pieces.iter().fold(Self::new(0, 0), |low, piece| {
            Self::new(
                low.bits + piece.bits,
                &piece.unsigned << low.bits | low.unsigned,
            )
        })
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.signed().fmt(f)
    }
}
