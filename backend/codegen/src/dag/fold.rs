//! The simplifications that need no rule, because they happen as a node is asked for.

use dagdbg_trace::ValueType;

use super::{Dag, Payload, Value};
use crate::int::Int;
use crate::opcode::Opcode::*;
use crate::opcode::{Extension, Opcode};
use crate::types::{bits_of, is_plain_integer};

impl Dag<'_> {
    /// A simpler value for this operation, if it has one. A commutative operation has its
    /// constant on the right.
    pub(crate) fn fold(
        &mut self,
        opcode: Opcode,
        ty: ValueType,
        operands: &[Value],
    ) -> Option<Value> {
        match (opcode, operands) {
            (Bitcast, &[value]) => self.fold_bitcast(ty, value),
            (ExtractVectorElt, &[vector, index]) => self.fold_lane(vector, index),
            (Truncate | AnyExtend | SignExtend | ZeroExtend, &[value]) if self.ty(value) == ty => {
                Some(value)
            }
            (Select, &[condition, if_true, if_false]) => match self.as_constant(condition) {
                Some(known) => Some(if known.is_zero() { if_false } else { if_true }),
                None if self.is_undef(condition) || if_true == if_false => Some(if_false),
                None => None,
            },
            (Freeze, &[value]) if self.is_undef(value) => Some(self.zero(ty)),
            _ if !ty.is_scalar_integer() => None,
            (Truncate | AnyExtend | SignExtend | ZeroExtend, &[value]) => {
                self.fold_resize(opcode, ty, value)
            }

            (_, &[value]) => Some(self.int(fold_unary(opcode, self.as_constant(value)?)?)),
            (ExtractElement, &[whole, index]) => self.fold_extract(ty, whole, index),
            (SignExtendInReg, &[value, narrow]) => self.fold_sign_extension(value, narrow),
            (AssertSext | AssertZext, &[value, _]) => self.as_constant(value).map(|_| value),
            (_, &[left, right]) if self.ty(left) == ty => self.fold_binary(opcode, left, right),
            (SetCC, &[left, right, code]) => {
                let (left, right) = (self.as_constant(left)?, self.as_constant(right)?);
                Some(self.constant(ty, self.condition(code).holds(left, right).into()))
            }
            _ => None,
        }
    }

    pub(crate) fn is_undef(&self, value: Value) -> bool {
        self.opcode(value) == Undef
    }

    fn fold_bitcast(&mut self, ty: ValueType, value: Value) -> Option<Value> {
        match (self.opcode(value), &self[value.node].payload) {
            _ if self.ty(value) == ty => Some(value),
            (Undef, _) => Some(self.undef(ty)),
            (Bitcast, _) => Some(self.bitcast(self[value.node].operands[0], ty)),
            (_, &Payload::Constant(bits)) if ty.is_scalar_integer() => Some(self.int(bits)),
            (_, &Payload::Constant(bits)) if !ty.is_fixed_vector() => {
                Some(self.float(ty, bits.unsigned()))
            }
            _ => None,
        }
    }

    fn fold_resize(&mut self, opcode: Opcode, ty: ValueType, value: Value) -> Option<Value> {
        if let Some(int) = self.as_constant(value).filter(|_| is_plain_integer(ty)) {
            let resize = if opcode == SignExtend {
                Int::sign_extend
            } else {
                Int::zero_extend
            };
            return Some(self.int(resize(int, bits_of(ty))));
        }
        if let Some(number) = self.as_number(value, opcode == SignExtend) {
            return Some(self.big_constant(bits_of(ty), &number));
        }
        let inner = self[value.node].operands.first().copied();
        match (opcode, self.opcode(value)) {
            (Truncate | AnyExtend, Undef) => Some(self.undef(ty)),
            // The new bits must agree with the old, whatever those are taken to be.
            (_, Undef) => Some(self.constant(ty, 0)),
            (Truncate, Truncate) => Some(self.truncate(inner?, ty)),
            (AnyExtend, Truncate) => inner.filter(|inner| self.ty(*inner) == ty),
            (Truncate | AnyExtend, first)
            | (_, first @ ZeroExtend)
            | (SignExtend, first @ SignExtend) => Some(self.resize(first.extension()?, inner?, ty)),
            _ => None,
        }
    }

    fn fold_extract(&mut self, ty: ValueType, whole: Value, index: Value) -> Option<Value> {
        let index = self.as_constant(index)?.unsigned() as u32;
        if self.is_undef(whole) {
            return Some(self.undef(ty));
        }
        if let Some(halves) = self.matches::<2>(whole, BuildPair) {
            return Some(halves[index as usize]);
        }
        let number = self.as_number(whole, false)? >> (index * bits_of(ty));
        Some(self.big_constant(bits_of(ty), &number))
    }

    fn fold_sign_extension(&mut self, value: Value, narrow: Value) -> Option<Value> {
        let Payload::Type(narrow) = self[narrow.node].payload else {
            return None;
        };
        if self.is_undef(value) {
            return Some(self.constant(self.ty(value), 0));
        }
        let int = self.as_constant(value)?;
        Some(self.int(int.zero_extend(bits_of(narrow)).sign_extend(int.bits())))
    }

    fn fold_binary(&mut self, opcode: Opcode, left: Value, right: Value) -> Option<Value> {
        let ty = self.ty(left);
        if self.is_undef(left) || self.is_undef(right) {
            return self.fold_undef(opcode, left, right);
        }
        let (is_zero, constant) = (self.is_zero(right), self.as_constant(right));
        let is_too_far = || constant.is_some_and(|count| count.as_shift_of(bits_of(ty)).is_none());
        match opcode {
            Shl | Srl | Sra if self.is_zero(left) => Some(left),
            Shl | Srl | Sra if is_too_far() => Some(self.undef(ty)),
            SDiv | UDiv | SRem | URem if is_zero => Some(self.undef(ty)),
            Add | Sub | Or | Xor | Shl | Srl | Sra if is_zero => Some(left),
            Add if self.local_symbol(left).is_some() => self.offset_global(left, constant?),
            Sub if self.local_symbol(left).is_some() => self.offset_global(left, -constant?),
            And if is_zero => Some(right),
            And if self.is_all_ones(right) => Some(left),
            _ => Some(self.int(fold_constants(opcode, self.as_constant(left)?, constant?)?)),
        }
    }

    /// The result is `undef` only if the operation could give every value.
    fn fold_undef(&mut self, opcode: Opcode, left: Value, right: Value) -> Option<Value> {
        let ty = self.ty(left);
        match opcode {
            Xor if left == right => Some(self.constant(ty, 0)),
            Add | Sub | Xor => Some(self.undef(ty)),
            Or => Some(self.constant(ty, -1)),
            SMin | SMax | UMin | UMax => Some(if self.is_undef(left) { right } else { left }),
            And | Mul | Shl | Srl | Sra | SDiv | UDiv | SRem | URem => Some(self.constant(ty, 0)),
            _ => None,
        }
    }

    /// The extension that a load or an extending node applies, and the width that it starts from.
    pub(crate) fn extension_of(&self, value: Value) -> Option<(Extension, u32)> {
        let node = &self[value.node];
        match node.opcode {
            Load => node
                .access()
                .and_then(|access| Some((access.extension()?, bits_of(access.ty)))),
            AssertZext => Some((Extension::Zero, bits_of(self.narrow_type(value.node)))),
            AssertSext | SignExtendInReg => {
                Some((Extension::Sign, bits_of(self.narrow_type(value.node))))
            }
            opcode => Some((opcode.extension()?, self.bits(node.operands[0]))),
        }
    }
}

fn fold_unary(opcode: Opcode, int: Int) -> Option<Int> {
    let unused = u128::BITS - int.bits();
    Some(int.with(match opcode {
        Freeze => int.unsigned(),
        Abs => int.signed().unsigned_abs(),
        Bswap => int.swap_bytes().unsigned(),
        BitReverse => int.unsigned().reverse_bits() >> unused,
        Ctpop => int.unsigned().count_ones().into(),
        Ctlz | CtlzZeroUndef => int.leading_zeros().into(),
        Cttz | CttzZeroUndef => int.trailing_zeros().into(),
        _ => return None,
    }))
}

/// The caller has ruled out division by zero and shifts by too much.
fn fold_constants(opcode: Opcode, a: Int, b: Int) -> Option<Int> {
    let signed = |value: i128| Int::from_signed(a.bits(), value);
    Some(match opcode {
        Add => a + b,
        Sub => a - b,
        Mul => a * b,
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        Shl => a.shift_left(b.unsigned() as u32),
        Srl => a.shift_right(b.unsigned() as u32),
        Sra => a.shift_right_signed(b.unsigned() as u32),
        UDiv => a.with(a.unsigned() / b.unsigned()),
        URem => a.with(a.unsigned() % b.unsigned()),
        SDiv => signed(a.signed().wrapping_div(b.signed())),
        SRem => signed(a.signed().wrapping_rem(b.signed())),
        UMin => a.with(a.unsigned().min(b.unsigned())),
        UMax => a.with(a.unsigned().max(b.unsigned())),
        SMin => signed(a.signed().min(b.signed())),
        SMax => signed(a.signed().max(b.signed())),
        MulHu => a.with(
            a.unsigned()
                .checked_mul(b.unsigned())?
                .checked_shr(a.bits())?,
        ),
        MulHs => signed(a.signed().checked_mul(b.signed())?.checked_shr(a.bits())?),
        _ => return None,
    })
}
