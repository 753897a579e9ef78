//! The pure functions that nodes are made of.

use dagdbg_trace::{Flag, Flags};

use crate::condition::Condition;
use crate::float::FloatOperation;
use crate::word::Sign::{self, Signed, Unsigned};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operation {
    Undef,
    Poison,
    Freeze,
    Wrapping(Exact),
    Saturating(Exact, Sign),
    /// One if the exact result does not fit the operands' width.
    Overflows(Exact, Sign),
    SaturatingShift(Sign),
    HighProduct(Sign),
    Divide(Sign),
    Remainder(Sign),
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight(Sign),
    FunnelLeft,
    FunnelRight,
    Minimum(Sign),
    Maximum(Sign),
    Absolute,
    Distance(Sign),
    AverageDown(Sign),
    AverageUp(Sign),
    SwapBytes,
    ReverseBits,
    CountOnes,
    Parity,
    LeadingZeros(OfZero),
    TrailingZeros(OfZero),
    Compare(Condition),
    /// -1, 0 or 1.
    Order(Sign),
    Select,
    /// Extends or truncates.
    Resize(Sign),
    AnyExtend,
    /// Promises that the value fits so many bits.
    Assert(Sign, u32),
    /// The bits from this one up.
    Slice(u32),
    /// The first operand with the second above it.
    Join,
    /// The first operand, or where that is poison, poison with the bits of the second.
    Otherwise,
    /// Extends with zeros, but leaves a value wholly undefined if it is so.
    Pad,
    Float(FloatOperation),
}

/// What is worked out on whole numbers before it is made to fit. A sum or a difference may have
/// a carry as its third operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Exact {
    Sum,
    Difference,
    Product,
}

/// What a count of zeros gives for zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum OfZero {
    Width,
    Poison,
}

/// A node's flags. A broken promise makes its result poison.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Promises {
    pub(crate) no_unsigned_wrap: bool,
    pub(crate) no_signed_wrap: bool,
    pub(crate) exact: bool,
    pub(crate) disjoint: bool,
    pub(crate) not_negative: bool,
    pub(crate) same_sign: bool,
    /// Any fast-math flag. They allow so much that no result is held against the compiler.
    pub(crate) fast_math: bool,
}

pub(crate) const ADD: Operation = Operation::Wrapping(Exact::Sum);
pub(crate) const SUBTRACT: Operation = Operation::Wrapping(Exact::Difference);
pub(crate) const MULTIPLY: Operation = Operation::Wrapping(Exact::Product);

impl Operation {
    /// The generic nodes that are one operation on their operands, with how many they take.
    pub(crate) fn named(opcode: &str) -> Option<(Self, usize)> {
        let unary = || Some((Self::unary(opcode)?, 1));
        let binary = || Some((Self::binary(opcode)?, 2));
        match opcode {
            "undef" => Some((Self::Undef, 0)),
            "poison" => Some((Self::Poison, 0)),
            "select" => Some((Self::Select, 3)),
            "fshl" => Some((Self::FunnelLeft, 3)),
            "fshr" => Some((Self::FunnelRight, 3)),
            _ => binary().or_else(unary),
        }
    }

    fn unary(opcode: &str) -> Option<Self> {
        Some(match opcode {
            "freeze" => Self::Freeze,
            "abs" => Self::Absolute,
            "bswap" => Self::SwapBytes,
            "bitreverse" => Self::ReverseBits,
            "ctpop" => Self::CountOnes,
            "parity" => Self::Parity,
            "ctlz" => Self::LeadingZeros(OfZero::Width),
            "cttz" => Self::TrailingZeros(OfZero::Width),
            "ctlz_zero_undef" => Self::LeadingZeros(OfZero::Poison),
            "cttz_zero_undef" => Self::TrailingZeros(OfZero::Poison),
            "sign_extend" => Self::Resize(Signed),
            "zero_extend" | "truncate" | "bitcast" => Self::Resize(Unsigned),
            "any_extend" => Self::AnyExtend,
            _ => return None,
        })
    }

    fn binary(opcode: &str) -> Option<Self> {
        Some(match opcode {
            "add" | "ptradd" => ADD,
            "sub" => SUBTRACT,
            "mul" => MULTIPLY,
            "mulhs" => Self::HighProduct(Signed),
            "mulhu" => Self::HighProduct(Unsigned),
            "sdiv" => Self::Divide(Signed),
            "udiv" => Self::Divide(Unsigned),
            "srem" => Self::Remainder(Signed),
            "urem" => Self::Remainder(Unsigned),
            "and" => Self::And,
            "or" => Self::Or,
            "xor" => Self::Xor,
            "shl" => Self::ShiftLeft,
            "sra" => Self::ShiftRight(Signed),
            "srl" => Self::ShiftRight(Unsigned),
            "smin" => Self::Minimum(Signed),
            "umin" => Self::Minimum(Unsigned),
            "smax" => Self::Maximum(Signed),
            "umax" => Self::Maximum(Unsigned),
            "abds" => Self::Distance(Signed),
            "abdu" => Self::Distance(Unsigned),
            "avgfloors" => Self::AverageDown(Signed),
            "avgflooru" => Self::AverageDown(Unsigned),
            "avgceils" => Self::AverageUp(Signed),
            "avgceilu" => Self::AverageUp(Unsigned),
            "saddsat" => Self::Saturating(Exact::Sum, Signed),
            "uaddsat" => Self::Saturating(Exact::Sum, Unsigned),
            "ssubsat" => Self::Saturating(Exact::Difference, Signed),
            "usubsat" => Self::Saturating(Exact::Difference, Unsigned),
            "sshlsat" => Self::SaturatingShift(Signed),
            "ushlsat" => Self::SaturatingShift(Unsigned),
            "scmp" => Self::Order(Signed),
            "ucmp" => Self::Order(Unsigned),
            "build_pair" => Self::Join,
            _ => return None,
        })
    }
}

impl Promises {
    pub(crate) fn of(flags: &Flags) -> Self {
        Self {
            no_unsigned_wrap: flags.has(Flag::NoUnsignedWrap),
            no_signed_wrap: flags.has(Flag::NoSignedWrap),
            exact: flags.has(Flag::Exact),
            disjoint: flags.has(Flag::Disjoint),
            not_negative: flags.has(Flag::NonNegative),
            same_sign: flags.has(Flag::SameSign),
            fast_math: flags.has_fast_math(),
        }
    }

    /// The readings under which the result must not wrap.
    pub(crate) fn without_wrap(self) -> impl Iterator<Item = Sign> {
        let signs = [
            self.no_unsigned_wrap.then_some(Unsigned),
            self.no_signed_wrap.then_some(Signed),
        ];
        signs.into_iter().flatten()
    }
}
