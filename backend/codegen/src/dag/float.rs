//! Floating-point constants and comparisons, and how the bits of a float are laid out.

use dagdbg_ir::FloatPredicate;
use dagdbg_trace::{FloatType, ValueType};

use super::{Dag, Payload, Value};
use crate::int::{Int, low_bits};
use crate::opcode::{FLOAT_CONDITIONS, Opcode};
use crate::types::{bits_of, element_of, with_element};

/// From the top, a float is a sign, a biased exponent and a significand.
#[derive(Clone, Copy)]
pub(crate) struct Format {
    pub(crate) exponent_bits: u32,
    pub(crate) significand_bits: u32,
    /// The significand's leading one, if it is stored, as only the x87 does.
    leading_one: u128,
    /// What the names of the runtime's helpers call it: the `df` of `__adddf3`.
    pub(crate) mode: &'static str,
}

impl Format {
    /// That of a float type, or of a vector's elements.
    pub(crate) fn of(ty: ValueType) -> Self {
        let (exponent_bits, mode, leading_one) = match element_of(ty) {
            ValueType::Float(FloatType::F16) => (5, "hf", 0),
            ValueType::Float(FloatType::Bf16) => (8, "bf", 0),
            ValueType::Float(FloatType::F32) => (8, "sf", 0),
            ValueType::Float(FloatType::F64) => (11, "df", 0),
            ValueType::Float(FloatType::F80) => (15, "xf", 1 << 63),
            _ => (15, "tf", 0),
        };
        Self {
            exponent_bits,
            significand_bits: bits_of(ty) - exponent_bits - 1,
            leading_one,
            mode,
        }
    }

    /// What ends the name of a C function for this type: the `f` of `sinf`.
    pub(crate) fn c_suffix(ty: ValueType) -> &'static str {
        match bits_of(ty) {
            ..=32 => "f",
            64 => "",
            _ => "l",
        }
    }

    pub(crate) fn bias(self) -> u32 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    /// The bits of two to this power, which may be infinity.
    pub(crate) fn power_of_two(self, exponent: u32) -> u128 {
        let biased = u128::from(exponent) + u128::from(self.bias());
        biased.min(low_bits(self.exponent_bits)) << self.significand_bits | self.leading_one
    }

    pub(crate) fn least_normal(self) -> u128 {
        1 << self.significand_bits | self.leading_one
    }

    pub(crate) fn infinity(self) -> u128 {
        self.power_of_two(u32::MAX)
    }

    /// The least NaN that is quiet.
    pub(crate) fn quiet_nan(self) -> u128 {
        self.infinity() | (self.infinity() & self.infinity().wrapping_neg()) >> 1
    }

    pub(crate) fn sign(self) -> u128 {
        1 << (self.exponent_bits + self.significand_bits)
    }
}

impl Dag<'_> {
    /// The float with these bits, or a vector with it in every element.
    pub(crate) fn float(&mut self, ty: ValueType, bits: u128) -> Value {
        let payload = Payload::Constant(Int::new(bits_of(ty), bits));
        let element = self.leaf(Opcode::ConstantFP, element_of(ty), payload);
        self.splat(ty, element)
    }

    /// The value of any type whose bits are all zero.
    pub(crate) fn zero(&mut self, ty: ValueType) -> Value {
        match ty.is_float() {
            true => self.float(ty, 0),
            false => self.constant(ty, 0),
        }
    }

    pub(crate) fn compare_floats(
        &mut self,
        predicate: FloatPredicate,
        left: Value,
        right: Value,
    ) -> Value {
        let ty = with_element(self.ty(left), self.flag_type());
        if let FloatPredicate::False | FloatPredicate::True = predicate {
            return self.constant(ty, (predicate == FloatPredicate::True).into());
        }
        let code = Payload::FloatCondition(predicate);
        let code = self.leaf(Opcode::CondCode, ValueType::Chain, code);
        self.unfolded(Opcode::SetCC, ty, &[left, right, code])
    }

    /// Extends or rounds, whichever reaches `ty`.
    pub(crate) fn resize_float(&mut self, value: Value, ty: ValueType) -> Value {
        if self.ty(value) == ty {
            return value;
        }
        if bits_of(ty) > self.bits(value) {
            return self.unfolded(Opcode::FpExtend, ty, &[value]);
        }
        // A one here would promise that the value fits exactly.
        let is_exact = self.target_constant(self.context.target.pointer_type, 0);
        self.unfolded(Opcode::FpRound, ty, &[value, is_exact])
    }
}

pub(super) fn condition_name(predicate: FloatPredicate) -> &'static str {
    let named = FLOAT_CONDITIONS
        .iter()
        .find(|(known, _)| *known == predicate);
    named
        .expect("a comparison that is always true or false has no node")
        .1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn special_values_are_those_of_the_hardware() {
        let double = Format::of(ValueType::Float(FloatType::F64));
        assert_eq!(double.power_of_two(10), 1024f64.to_bits().into());
        assert_eq!(double.power_of_two(1024), f64::INFINITY.to_bits().into());
        assert_eq!(double.least_normal(), f64::MIN_POSITIVE.to_bits().into());
        assert_eq!(double.quiet_nan(), 0x7ff8 << 48);
        assert_eq!(double.sign(), (-0f64).to_bits().into());
        let x87 = Format::of(ValueType::Float(FloatType::F80));
        assert_eq!(x87.quiet_nan(), 0x7fffc << 60);
    }
}
