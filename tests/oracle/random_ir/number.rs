//! The IR's integer operations, in Rust's own arithmetic.

use std::fmt;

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

#[derive(Clone, Copy)]
pub(super) struct Number {
    pub bits: u32,
    pub unsigned: u128,
}

impl Number {
    pub(super) fn new(bits: u32, value: u128) -> Self {
        Self {
            bits,
            unsigned: value & (u128::MAX >> (128 - bits)),
        }
    }

    pub(super) fn signed(self) -> i128 {
        self.at_the_top().cast_signed() >> (128 - self.bits)
    }

    /// Here Rust's 128-bit operations overflow exactly when the narrow ones do.
    fn at_the_top(self) -> u128 {
        self.unsigned << (128 - self.bits)
    }

    /// `None` if the result is undefined, or needs a helper that the runtimes lack.
    pub(super) fn binary(self, name: &str, other: Self) -> Option<Self> {
        let (a, b) = (self.unsigned, other.unsigned);
        let overflows = self.at_the_top() == 1 << 127 && other.signed() == -1;
        let value = match name {
            "add" => a.wrapping_add(b),
            "sub" => a.wrapping_sub(b),
            "mul" => a.wrapping_mul(b),
            "and" => a & b,
            "or" => a | b,
            "xor" => a ^ b,
            _ if b == 0 || overflows || self.bits > 64 => return None,
            "udiv" => a / b,
            "urem" => a % b,
            "sdiv" => (self.signed() / other.signed()).cast_unsigned(),
            _ => (self.signed() % other.signed()).cast_unsigned(),
        };
        Some(Self::new(self.bits, value))
    }

    pub(super) fn shift(self, name: &str, count: u32) -> Self {
        let value = match name {
            "shl" => self.unsigned << count,
            "lshr" => self.unsigned >> count,
            _ => (self.signed() >> count).cast_unsigned(),
        };
        Self::new(self.bits, value)
    }

    pub(super) fn compare(self, name: &str, other: Self) -> Self {
        let order = if name.starts_with('s') {
            self.signed().cmp(&other.signed())
        } else {
            self.unsigned.cmp(&other.unsigned)
        };
        let holds = match name.trim_start_matches(['s', 'u']) {
            "eq" => order.is_eq(),
            "ne" => order.is_ne(),
            "lt" => order.is_lt(),
            "le" => order.is_le(),
            "gt" => order.is_gt(),
            _ => order.is_ge(),
        };
        Self::new(1, holds.into())
    }

    /// The result; of those with overflow, the flag. `None` if there is none for this width.
    pub(super) fn intrinsic(self, name: &str, second: Self, third: Self) -> Option<Self> {
        let Self { bits, unsigned } = self;
        let (a, b) = (self.at_the_top(), second.at_the_top());
        let (signed_a, signed_b) = (a.cast_signed(), b.cast_signed());
        let count = (third.unsigned % u128::from(bits)) as u32;
        let flag = |overflows: bool| Some(Self::new(1, overflows.into()));
        let lowered = |value: u128| value >> (128 - bits);
        let value = match name {
            "abs" => self.signed().unsigned_abs(),
            "bswap" => bits.is_multiple_of(16).then(|| a.swap_bytes())?,
            "bitreverse" => a.reverse_bits(),
            "ctpop" => a.count_ones().into(),
            "ctlz" => a.leading_zeros().min(bits).into(),
            "cttz" => unsigned.trailing_zeros().min(bits).into(),
            "smin" => self.signed().min(second.signed()).cast_unsigned(),
            "smax" => self.signed().max(second.signed()).cast_unsigned(),
            "umin" => unsigned.min(second.unsigned),
            "umax" => unsigned.max(second.unsigned),
            // The count is reduced by a division of the same width.
            "fshl" | "fshr" if bits > 64 && !bits.is_power_of_two() => return None,
            "fshl" => unsigned << count | second.unsigned.unbounded_shr(bits - count),
            "fshr" => unsigned.unbounded_shl(bits - count) | second.unsigned >> count,
            "sadd.sat" => lowered(signed_a.saturating_add(signed_b).cast_unsigned()),
            "ssub.sat" => lowered(signed_a.saturating_sub(signed_b).cast_unsigned()),
            "uadd.sat" => lowered(a.saturating_add(b)),
            "usub.sat" => lowered(a.saturating_sub(b)),
            "sadd.with.overflow" => return flag(signed_a.checked_add(signed_b).is_none()),
            "ssub.with.overflow" => return flag(signed_a.checked_sub(signed_b).is_none()),
            "smul.with.overflow" => return flag(signed_a.checked_mul(second.signed()).is_none()),
            "uadd.with.overflow" => return flag(a.checked_add(b).is_none()),
            "usub.with.overflow" => return flag(a < b),
            _ => return flag(a.checked_mul(second.unsigned).is_none()),
        };
        Some(Self::new(bits, value))
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.signed().fmt(f)
    }
}
