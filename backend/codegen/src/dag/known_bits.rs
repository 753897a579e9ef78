//! What can be told about a value's bits without running the code.

use super::{Dag, Value};
use crate::int::{Int, low_bits};
use crate::opcode::Extension;
use crate::opcode::Opcode::*;
use crate::types::is_plain_integer;

/// How many operands deep a question goes, as in LLVM.
pub(super) const MAX_DEPTH: u32 = 6;

/// The bits that are certainly zero, and those that are certainly one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct KnownBits {
    pub(crate) zeros: Int,
    pub(crate) ones: Int,
}

impl KnownBits {
    pub(crate) fn unknown(bits: u32) -> Self {
        Self::with_zeros(Int::new(bits, 0))
    }

    pub(crate) fn of(int: Int) -> Self {
        Self {
            zeros: !int,
            ones: int,
        }
    }

    fn with_zeros(zeros: Int) -> Self {
        Self {
            zeros,
            ones: zeros.with(0),
        }
    }

    /// A value that fits in the low `used` of its `bits` bits.
    fn fitting(bits: u32, used: u32) -> Self {
        Self::with_zeros(!Int::new(bits, low_bits(used)))
    }

    /// What is known of a value that may be either.
    pub(crate) fn meet(self, other: Self) -> Self {
        Self {
            zeros: self.zeros & other.zeros,
            ones: self.ones & other.ones,
        }
    }

    fn map(self, change: impl Fn(Int) -> Int) -> Self {
        Self {
            zeros: change(self.zeros),
            ones: change(self.ones),
        }
    }

    fn also_zero(self, zeros: Int) -> Self {
        Self {
            zeros: self.zeros | zeros,
            ones: self.ones & !zeros,
        }
    }

    pub(crate) fn as_constant(self) -> Option<Int> {
        (self.zeros | self.ones).is_all_ones().then_some(self.ones)
    }

    pub(crate) fn leading_zeros(self) -> u32 {
        (!self.zeros).leading_zeros()
    }

    /// How many low bits it takes to hold the value.
    pub(crate) fn used_bits(self) -> u32 {
        self.zeros.bits() - self.leading_zeros()
    }

    fn trailing_zeros(self) -> u32 {
        (!self.zeros).trailing_zeros()
    }

    pub(crate) fn is_non_negative(self) -> bool {
        self.zeros.is_negative()
    }

    pub(crate) fn sign_bits(self) -> u32 {
        self.leading_zeros()
            .max((!self.ones).leading_zeros())
            .max(1)
    }

    /// What is known once all but the low `from` bits are refilled and the width is `to`.
    fn extend(self, extension: Extension, from: u32, to: u32) -> Self {
        let low = self.map(|mask| mask.zero_extend(from));
        let wide = low.map(|mask| mask.zero_extend(to));
        match extension {
            Extension::Any => wide,
            Extension::Zero => wide.also_zero(Self::fitting(to, from).zeros),
            Extension::Sign => low.map(|mask| mask.sign_extend(to)),
        }
    }
}

impl Dag<'_> {
    pub(crate) fn known_bits(&self, value: Value) -> KnownBits {
        self.known_bits_at(value, 0)
    }

    fn known_bits_at(&self, value: Value, depth: u32) -> KnownBits {
        match self.as_constant(value) {
            Some(int) => KnownBits::of(int),
            None if depth == MAX_DEPTH => KnownBits::unknown(self.bits(value)),
            None => self.known_bits_given(value, |operand| self.known_bits_at(operand, depth + 1)),
        }
    }

    /// For a value that is no constant. `deeper` answers for an operand.
    pub(super) fn known_bits_given(
        &self,
        value: Value,
        deeper: impl Fn(Value) -> KnownBits,
    ) -> KnownBits {
        let bits = self.bits(value);
        let node = &self[value.node];
        let operand = |index: usize| deeper(node.operands[index]);
        match node.opcode {
            And | Or | Xor | Add | Mul => combine(node.opcode, operand(0), operand(1)),
            Shl | Srl | Sra => {
                let count = self
                    .matches_shift(value, node.opcode)
                    .map(|(_, count)| count);
                shift(node.opcode, operand(0), count)
            }
            UDiv => KnownBits::fitting(bits, operand(0).used_bits()),
            URem | UMin => {
                KnownBits::fitting(bits, operand(0).used_bits().min(operand(1).used_bits()))
            }
            Ctpop | Ctlz | Cttz => KnownBits::fitting(bits, bits.ilog2() + 1),
            SetCC => KnownBits::fitting(bits, 1),
            Select => operand(1).meet(operand(2)),
            SelectCC => operand(2).meet(operand(3)),
            Bswap => operand(0).map(Int::swap_bytes),
            Truncate if self.has_plain_source(value) => {
                operand(0).map(|mask| mask.zero_extend(bits))
            }
            opcode => match self.extension_of(value) {
                Some((extension, from)) if opcode == Load => {
                    KnownBits::unknown(bits).extend(extension, from, bits)
                }
                Some((extension, from)) => operand(0).extend(extension, from, bits),
                None => KnownBits::unknown(bits),
            },
        }
    }

    fn has_plain_source(&self, value: Value) -> bool {
        is_plain_integer(self.ty(self[value.node].operands[0]))
    }

    /// How many of the top bits are certainly equal; at least one.
    pub(crate) fn sign_bits(&self, value: Value) -> u32 {
        self.sign_bits_at(value, 0)
            .max(self.known_bits(value).sign_bits())
    }

    fn sign_bits_at(&self, value: Value, depth: u32) -> u32 {
        match self.as_constant(value) {
            Some(int) => KnownBits::of(int).sign_bits(),
            None if depth == MAX_DEPTH => 1,
            None => self.sign_bits_given(value, |operand| self.sign_bits_at(operand, depth + 1)),
        }
    }

    /// For a value that is no constant. `deeper` answers for an operand.
    pub(super) fn sign_bits_given(&self, value: Value, deeper: impl Fn(Value) -> u32) -> u32 {
        let (node, bits) = (&self[value.node], self.bits(value));
        let operand = |index: usize| deeper(node.operands[index]);
        let count = || {
            self.matches_shift(value, node.opcode)
                .map(|(_, count)| count)
        };
        let sign_bits = match node.opcode {
            And | Or | Xor | SMin | SMax => operand(0).min(operand(1)),
            Add | Sub => operand(0).min(operand(1)) - 1,
            Select => operand(1).min(operand(2)),
            SelectCC => operand(2).min(operand(3)),
            SetCC => bits - 1,
            Sra => operand(0) + count().unwrap_or(0),
            Shl => operand(0).saturating_sub(count().unwrap_or(bits)),
            Truncate if self.has_plain_source(value) => {
                operand(0).saturating_sub(self.bits(node.operands[0]) - bits)
            }
            _ => match self.extension_of(value) {
                Some((Extension::Sign, from)) => bits - from + 1,
                Some((Extension::Zero, from)) => bits - from,
                _ => 1,
            },
        };
        sign_bits.clamp(1, bits)
    }
}

fn combine(opcode: super::Opcode, a: KnownBits, b: KnownBits) -> KnownBits {
    let bits = a.zeros.bits();
    let sized = |used: u32, trailing: u32| {
        KnownBits::fitting(bits, used).also_zero(a.zeros.with(low_bits(trailing)))
    };
    match opcode {
        And => KnownBits {
            zeros: a.zeros | b.zeros,
            ones: a.ones & b.ones,
        },
        Or => KnownBits {
            zeros: a.zeros & b.zeros,
            ones: a.ones | b.ones,
        },
        Xor => KnownBits {
            zeros: (a.zeros & b.zeros) | (a.ones & b.ones),
            ones: (a.zeros & b.ones) | (a.ones & b.zeros),
        },
        Add => sized(
            a.used_bits().max(b.used_bits()) + 1,
            a.trailing_zeros().min(b.trailing_zeros()),
        ),
        _ => sized(
            a.used_bits() + b.used_bits(),
            a.trailing_zeros() + b.trailing_zeros(),
        ),
    }
}

fn shift(opcode: super::Opcode, known: KnownBits, count: Option<u32>) -> KnownBits {
    let bits = known.zeros.bits();
    match (opcode, count) {
        (Shl, Some(count)) => known
            .map(|mask| mask.shift_left(count))
            .also_zero(Int::new(bits, low_bits(count))),
        (Srl, Some(count)) => {
            let emptied = KnownBits::fitting(bits, bits - count).zeros;
            known.map(|mask| mask.shift_right(count)).also_zero(emptied)
        }
        (Sra, Some(count)) => known.map(|mask| mask.shift_right_signed(count)),
        (Srl, None) => KnownBits::fitting(bits, known.used_bits()),
        _ => KnownBits::unknown(bits),
    }
}
