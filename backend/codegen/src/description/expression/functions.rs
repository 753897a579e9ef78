//! C's operators, and the functions of LLVM's that descriptions call.

use super::number::{Kind, Number};
use super::{Fact, Operation};

/// From the loosest binding to the tightest. `||` and `&&` bind more loosely still.
pub(super) const BINARY: [&[(&str, Operation)]; 8] = [
    &[("|", |a, b| a.combine(b, |a, b| a | b))],
    &[("^", |a, b| a.combine(b, |a, b| a ^ b))],
    &[("&", |a, b| a.combine(b, |a, b| a & b))],
    &[
        ("==", |a, b| a.compare(b).is_eq().into()),
        ("!=", |a, b| a.compare(b).is_ne().into()),
    ],
    &[
        ("<", |a, b| a.compare(b).is_lt().into()),
        ("<=", |a, b| a.compare(b).is_le().into()),
        (">", |a, b| a.compare(b).is_gt().into()),
        (">=", |a, b| a.compare(b).is_ge().into()),
    ],
    &[
        ("<<", |a, b| a.map(|a| a.wrapping_shl(b.bits() as u32))),
        (">>", |a, b| a.map(|a| a.wrapping_shr(b.bits() as u32))),
    ],
    &[
        ("+", |a, b| a.combine(b, i128::wrapping_add)),
        ("-", |a, b| a.combine(b, i128::wrapping_sub)),
    ],
    &[
        ("*", |a, b| a.combine(b, i128::wrapping_mul)),
        ("/", |a, b| {
            a.combine(b, |a, b| a.checked_div(b).unwrap_or(0))
        }),
        ("%", |a, b| {
            a.combine(b, |a, b| a.checked_rem(b).unwrap_or(0))
        }),
    ],
];

pub(super) const TRUTH: Operation = |a, _| a.is_true().into();

pub(super) const UNARY: [(&str, Operation); 11] = [
    ("-", |a, _| a.map(|a| -a)),
    ("~", |a, _| a.map(|a| !a)),
    ("!", |a, _| (!a.is_true()).into()),
    ("isPowerOf2_64", |a, _| (a.bits().count_ones() == 1).into()),
    ("isPowerOf2_32", |a, _| low_word(a).is_power_of_two().into()),
    ("isMask_64", |a, _| is_mask(a.bits().cast_unsigned())),
    ("isMask_32", |a, _| is_mask(low_word(a).into())),
    ("Log2_64", |a, _| {
        unsigned(63 - i128::from(a.bits().leading_zeros()))
    }),
    ("Log2_32", |a, _| {
        unsigned(31 - i128::from(low_word(a).leading_zeros()))
    }),
    ("countr_zero", |a, _| {
        i64::from(a.as_unsigned().trailing_zeros().min(a.width())).into()
    }),
    ("popcount", |a, _| {
        i64::from(a.as_unsigned().count_ones()).into()
    }),
];

/// The second operand is the width in `<N>`.
pub(super) const WITH_WIDTH: [(&str, Operation); 4] = [
    ("isInt", |a, width| {
        (sign_extend(a, width).bits() == a.bits()).into()
    }),
    ("isUInt", |a, width| {
        (a.bits().cast_unsigned().unbounded_shr(width.bits() as u32) == 0).into()
    }),
    ("SignExtend64", sign_extend),
    ("SignExtend32", sign_extend),
];

/// Whether the first is a multiple of two to the power of the second.
pub(super) const IS_ALIGNED: Operation =
    |a, shift| (i64::from(a.bits().trailing_zeros()) >= shift.bits()).into();

/// What a rule can ask about one of its `$names`.
pub(super) const FACTS: [(&str, Fact); 7] = [
    ("widthOf", Fact::Width),
    ("offsetOf", Fact::Offset),
    ("sizeOf", Fact::Size),
    ("isLocal", Fact::IsLocal),
    ("isConstant", Fact::IsConstant),
    ("isFrameIndex", Fact::IsFrameIndex),
    ("hasOneUse", Fact::HasOneUse),
];

/// The same as methods of `N`. A type counts as its width.
pub(super) const METHODS: [(&str, Fact); 4] = [
    ("getSExtValue", Fact::Signed),
    ("getZExtValue", Fact::Unsigned),
    ("getValueType", Fact::Width),
    ("hasOneUse", Fact::HasOneUse),
];

/// Conversions, by the words of their types.
pub(super) const TYPES: [(&str, Operation); 16] = [
    ("auto", |a, _| a),
    ("bool", TRUTH),
    ("int8_t", |a, _| int((a.bits() as i8).into())),
    ("uint8_t", |a, _| int((a.bits() as u8).into())),
    ("unsigned char", |a, _| int((a.bits() as u8).into())),
    ("short", |a, _| int((a.bits() as i16).into())),
    ("int16_t", |a, _| int((a.bits() as i16).into())),
    ("unsigned short", |a, _| int((a.bits() as u16).into())),
    ("uint16_t", |a, _| int((a.bits() as u16).into())),
    ("int", |a, _| int(a.bits().into())),
    ("int32_t", |a, _| int(a.bits().into())),
    ("unsigned", |a, _| unsigned(a.bits().into())),
    ("unsigned int", |a, _| unsigned(a.bits().into())),
    ("uint32_t", |a, _| unsigned(a.bits().into())),
    ("int64_t", |a, _| a.bits().into()),
    ("uint64_t", |a, _| Number::unsigned(a.bits())),
];

pub(super) fn find<T: Copy>(table: &[(&str, T)], token: &str) -> Option<T> {
    let (_, found) = table.iter().find(|(name, _)| *name == token)?;
    Some(*found)
}

fn int(value: i128) -> Number {
    Number::new(value, Kind::Int)
}

fn unsigned(value: i128) -> Number {
    Number::new(value, Kind::Unsigned)
}

fn low_word(number: Number) -> u32 {
    number.bits() as u32
}

fn is_mask(bits: u64) -> Number {
    (bits != 0 && bits & bits.wrapping_add(1) == 0).into()
}

fn sign_extend(value: Number, width: Number) -> Number {
    let unused = 64 - width.bits();
    (value.bits() << unused >> unused).into()
}
