//! Integers of a given width, as constants in a DAG have.

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Neg, Not, Sub};

/// The widest [`Int`].
pub(crate) const MAX_BITS: u32 = u128::BITS;

/// A two's complement integer of 1 to [`MAX_BITS`] bits. Arithmetic wraps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
// The alignment of a `u128` would make every node larger.
#[repr(Rust, packed(8))]
pub(crate) struct Int {
    bits: u32,
    /// Zero above `bits`.
    value: u128,
}

/// A mask of the low `bits` bits.
pub(crate) fn low_bits(bits: u32) -> u128 {
    !u128::MAX.unbounded_shl(bits)
}

impl Int {
    /// The low `bits` bits of `value`.
    pub(crate) fn new(bits: u32, value: u128) -> Self {
        Self {
            bits,
            value: value & low_bits(bits),
        }
    }

    pub(crate) fn from_signed(bits: u32, value: i128) -> Self {
        Self::new(bits, value.cast_unsigned())
    }

    pub(crate) fn signed_min(bits: u32) -> Self {
        Self::new(bits, 1 << (bits - 1))
    }

    pub(crate) fn signed_max(bits: u32) -> Self {
        !Self::signed_min(bits)
    }

    /// Another value of the same width.
    pub(crate) fn with(self, value: u128) -> Self {
        Self::new(self.bits, value)
    }

    pub(crate) fn bits(self) -> u32 {
        self.bits
    }

    pub(crate) fn unsigned(self) -> u128 {
        self.value
    }

    pub(crate) fn signed(self) -> i128 {
        let unused = MAX_BITS - self.bits;
        (self.value << unused).cast_signed() >> unused
    }

    pub(crate) fn is_zero(self) -> bool {
        self.value == 0
    }

    pub(crate) fn is_one(self) -> bool {
        self.value == 1
    }

    pub(crate) fn is_all_ones(self) -> bool {
        (!self).is_zero()
    }

    pub(crate) fn is_negative(self) -> bool {
        self.signed() < 0
    }

    pub(crate) fn exact_log2(self) -> Option<u32> {
        self.value.is_power_of_two().then(|| self.value.ilog2())
    }

    /// The value as the count of a shift of `bits` bits, unless that shift would be poison.
    pub(crate) fn as_shift_of(self, bits: u32) -> Option<u32> {
        u32::try_from(self.value).ok().filter(|count| *count < bits)
    }

    pub(crate) fn leading_zeros(self) -> u32 {
        self.value.leading_zeros() - (MAX_BITS - self.bits)
    }

    pub(crate) fn trailing_zeros(self) -> u32 {
        self.value.trailing_zeros().min(self.bits)
    }

    pub(crate) fn zero_extend(self, bits: u32) -> Self {
        Self::new(bits, self.value)
    }

    pub(crate) fn sign_extend(self, bits: u32) -> Self {
        Self::from_signed(bits, self.signed())
    }

    pub(crate) fn swap_bytes(self) -> Self {
        self.with(self.value.swap_bytes() >> (MAX_BITS - self.bits))
    }

    pub(crate) fn shift_left(self, count: u32) -> Self {
        self.with(self.value.unbounded_shl(count))
    }

    pub(crate) fn shift_right(self, count: u32) -> Self {
        self.with(self.value.unbounded_shr(count))
    }

    pub(crate) fn shift_right_signed(self, count: u32) -> Self {
        Self::from_signed(self.bits, self.signed().unbounded_shr(count))
    }
}

macro_rules! wrapping_operators {
    ($($trait:ident $method:ident $wrapping:ident),*) => {$(
        impl $trait for Int {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.with(self.value.$wrapping(other.value))
            }
        }
    )*};
}

wrapping_operators! {
    Add add wrapping_add,
    Sub sub wrapping_sub,
    Mul mul wrapping_mul,
    BitAnd bitand bitand,
    BitOr bitor bitor,
    BitXor bitxor bitxor
}

impl Not for Int {
    type Output = Self;

    fn not(self) -> Self {
        self.with(!self.value)
    }
}

impl Neg for Int {
    type Output = Self;

    fn neg(self) -> Self {
        self.with(self.value.wrapping_neg())
    }
}
