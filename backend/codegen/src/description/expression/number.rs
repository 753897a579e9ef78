//! C's integers, on a machine where `int` has 32 bits and `long` has 64.

use std::cmp::Ordering;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Number {
    /// Always within the range of its kind.
    value: i128,
    kind: Kind,
}

/// When two kinds meet in an operation, both operands are converted to the later one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Int,
    Unsigned,
    Long,
    UnsignedLong,
}

impl Number {
    pub(super) fn new(value: i128, kind: Kind) -> Self {
        let value = match kind {
            Kind::Int => (value as i32).into(),
            Kind::Unsigned => (value as u32).into(),
            Kind::Long => (value as i64).into(),
            Kind::UnsignedLong => (value as u64).into(),
        };
        Self { value, kind }
    }

    /// A literal has the first kind that holds its value and that its suffix allows.
    pub(super) fn parse(literal: &str) -> Option<Self> {
        let literal = literal.to_lowercase();
        let (digits, suffix) = literal.split_at(literal.trim_end_matches(['u', 'l']).len());
        let (digits, radix) = match digits.split_at_checked(2) {
            Some(("0x", rest)) => (rest, 16),
            Some(("0b", rest)) => (rest, 2),
            _ if digits.starts_with('0') => (digits, 8),
            _ => (digits, 10),
        };
        let kinds: &[Kind] = match (suffix, radix) {
            ("", 10) => &[Kind::Int, Kind::Long, Kind::UnsignedLong],
            ("", _) => &[Kind::Int, Kind::Unsigned, Kind::Long, Kind::UnsignedLong],
            ("u", _) => &[Kind::Unsigned, Kind::UnsignedLong],
            ("l" | "ll", _) => &[Kind::Long, Kind::UnsignedLong],
            ("ul" | "ull" | "lu" | "llu", _) => &[Kind::UnsignedLong],
            _ => return None,
        };
        let value = u64::from_str_radix(digits, radix).ok()?.into();
        let mut candidates = kinds.iter().map(|kind| Self::new(value, *kind));
        candidates.find(|number| number.value == value)
    }

    /// A `uint64_t` with these bits.
    pub(super) fn unsigned(bits: i64) -> Self {
        Self::new(bits.into(), Kind::UnsignedLong)
    }

    pub(super) fn width(self) -> u32 {
        if self.kind < Kind::Long { 32 } else { 64 }
    }

    /// Its bits, with none above its width.
    pub(super) fn as_unsigned(self) -> u64 {
        self.bits().cast_unsigned() & (u64::MAX >> (64 - self.width()))
    }

    /// The value, converted to `int64_t`.
    pub(super) fn bits(self) -> i64 {
        self.value as i64
    }

    pub(super) fn is_true(self) -> bool {
        self.value != 0
    }

    pub(super) fn map(self, operation: impl FnOnce(i128) -> i128) -> Self {
        Self::new(operation(self.value), self.kind)
    }

    pub(super) fn combine(self, other: Self, operation: fn(i128, i128) -> i128) -> Self {
        let [left, right] = self.with_common_kind(other);
        left.map(|left| operation(left, right.value))
    }

    pub(super) fn compare(self, other: Self) -> Ordering {
        let [left, right] = self.with_common_kind(other);
        left.value.cmp(&right.value)
    }

    fn with_common_kind(self, other: Self) -> [Self; 2] {
        [self, other].map(|number| Self::new(number.value, self.kind.max(other.kind)))
    }
}

impl From<bool> for Number {
    fn from(value: bool) -> Self {
        Self::new(value.into(), Kind::Int)
    }
}

impl From<i64> for Number {
    fn from(value: i64) -> Self {
        Self::new(value.into(), Kind::Long)
    }
}
