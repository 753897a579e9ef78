//! Constants of any width. Those of over 128 bits are only ever resized and cut in halves, so the
//! folder and the combiner keep to [`Int`], which needs no allocation.

use std::ops::Range;
use std::sync::Arc;

use dagdbg_trace::ValueType;
use num_bigint::{BigInt, BigUint};

use super::{Dag, Payload, Value};
use crate::int::{Int, MAX_BITS, low_bits};
use crate::opcode::Opcode;
use crate::types::{bits_of, is_plain_integer};

fn power_of_two(exponent: u32) -> BigInt {
    BigInt::from(1) << exponent
}

impl Dag<'_> {
    /// The low `bits` bits of `number`.
    pub(crate) fn big_constant(&mut self, bits: u32, number: &BigInt) -> Value {
        let (_, low): (_, BigUint) = (number & (power_of_two(bits) - 1u8)).into_parts();
        match u128::try_from(&low) {
            Ok(low) if bits <= MAX_BITS => self.int(Int::new(bits, low)),
            _ => {
                let payload = Payload::WideConstant(Arc::new(low));
                self.leaf(Opcode::Constant, ValueType::Integer(bits), payload)
            }
        }
    }

    /// The constant in which exactly these bits are set.
    pub(crate) fn mask(&mut self, ty: ValueType, ones: Range<u32>) -> Value {
        if is_plain_integer(ty) {
            return self.int(Int::new(
                bits_of(ty),
                low_bits(ones.end) ^ low_bits(ones.start),
            ));
        }
        let number = power_of_two(ones.end) - power_of_two(ones.start);
        let element = self.big_constant(bits_of(ty), &number);
        self.splat(ty, element)
    }

    /// The constant in which only the top bit is set.
    pub(crate) fn sign_bit(&mut self, ty: ValueType) -> Value {
        self.mask(ty, bits_of(ty) - 1..bits_of(ty))
    }

    /// The value of an integer constant of any width.
    pub(crate) fn as_number(&self, value: Value, is_signed: bool) -> Option<BigInt> {
        let number = match &self[value.node].payload {
            Payload::WideConstant(number) => BigInt::from((**number).clone()),
            _ => self.as_constant(value)?.unsigned().into(),
        };
        let bits = self.bits(value);
        let is_negative = is_signed && number.bit((bits - 1).into());
        Some(if is_negative {
            number - power_of_two(bits)
        } else {
            number
        })
    }

    pub(crate) fn is_zero(&self, value: Value) -> bool {
        match &self[value.node].payload {
            Payload::WideConstant(number) => number.bits() == 0,
            _ => self.as_constant(value).is_some_and(Int::is_zero),
        }
    }

    pub(crate) fn is_all_ones(&self, value: Value) -> bool {
        match &self[value.node].payload {
            Payload::WideConstant(number) => number.count_ones() == u64::from(self.bits(value)),
            _ => self.as_constant(value).is_some_and(Int::is_all_ones),
        }
    }
}
