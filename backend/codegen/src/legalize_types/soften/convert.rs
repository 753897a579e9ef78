//! Conversions between floats, and to and from integers.

use dagdbg_ir::FloatPredicate;
use dagdbg_trace::{FloatType, NodeId, ValueType};

use super::{FLOAT, Softener, is_half};
use crate::dag::{Dag, Format, Value};
use crate::fault::Result;
use crate::journal::Why;
use crate::opcode::Opcode::*;
use crate::opcode::{Condition, Extension, Opcode};
use crate::types::bits_of;

const BRAIN_FLOAT: ValueType = ValueType::Float(FloatType::Bf16);
const X87: ValueType = ValueType::Float(FloatType::F80);
const QUAD: ValueType = ValueType::Float(FloatType::F128);

/// The conversions for which the runtime has no helper.
pub(super) fn rewrite(dag: &mut Dag<'_>, node: NodeId) -> Option<(Value, Why)> {
    let (opcode, ty, value) = (dag[node].opcode, dag[node].types[0], dag[node].operands[0]);
    let from = dag.ty(value);
    let is_too_wide = |ty| helper_width(dag, ty).is_none();
    let by_hand = || Why::new("expand-conversion", "no helper takes so wide an integer");
    Some(match opcode {
        FpToSintSat | FpToUintSat => {
            let reason = "the plain conversion, or the limit where that would be poison";
            (
                saturating(dag, opcode, value, ty),
                Why::new("expand-saturation", reason),
            )
        }
        FpToSint | FpToUint if is_too_wide(ty) => (shift_significand(dag, value, ty), by_hand()),
        SintToFp | UintToFp if is_too_wide(from) => (normalize(dag, opcode, value, ty), by_hand()),
        FpExtend if is_half(from) && ty != FLOAT => {
            let single = dag.resize_float(value, FLOAT);
            let why = Why::new("promote-half", "a 16-bit float is extended by way of f32");
            (dag.resize_float(single, ty), why)
        }
        FpExtend if from == BRAIN_FLOAT => {
            let bits = dag.as_integer(value);
            let bits = dag.resize(Extension::Any, bits, ValueType::Integer(32));
            let bits = dag.shift(Shl, bits, 16);
            (
                dag.bitcast(bits, ty),
                Why::new("soften-bits", "a bf16 is the top half of an f32"),
            )
        }
        _ => return None,
    })
}

/// The width that a helper has for this integer type, and what its name calls that.
fn helper_width(dag: &Dag<'_>, integer: ValueType) -> Option<(ValueType, &'static str)> {
    let widest = (2 * bits_of(dag.context.target.pointer_type)).max(64);
    let mut widths = [(32, "si"), (64, "di"), (128, "ti")].into_iter();
    let (bits, mode) = widths.find(|(bits, _)| (bits_of(integer)..=widest).contains(bits))?;
    Some((ValueType::Integer(bits), mode))
}

impl Softener<'_, '_> {
    pub(super) fn resize(&mut self, value: Value, ty: ValueType) -> Result<Value> {
        let verb = if bits_of(ty) > self.dag.bits(value) {
            "extend"
        } else {
            "trunc"
        };
        let [from, to] = [self.dag.ty(value), ty].map(|ty| Format::of(ty).mode);
        self.call(&format!("__{verb}{from}{to}2"), &[value], ty)
    }

    pub(super) fn float_to_integer(
        &mut self,
        opcode: Opcode,
        value: Value,
        ty: ValueType,
    ) -> Result<Value> {
        let (wide, to) = helper_width(self.dag, ty).unwrap_or((ty, ""));
        let unsigned = if opcode == FpToUint { "uns" } else { "" };
        let from = Format::of(self.dag.ty(value)).mode;
        let integer = self.call(&format!("__fix{unsigned}{from}{to}"), &[value], wide)?;
        Ok(self.dag.truncate(integer, ty))
    }

    pub(super) fn integer_to_float(
        &mut self,
        opcode: Opcode,
        value: Value,
        ty: ValueType,
    ) -> Result<Value> {
        let own = self.dag.ty(value);
        let (wide, from) = helper_width(self.dag, own).unwrap_or((own, ""));
        let (unsigned, extension) = match opcode {
            UintToFp => ("un", Extension::Zero),
            _ => ("", Extension::Sign),
        };
        let value = self.dag.resize(extension, value, wide);
        let to = Format::of(ty).mode;
        self.call(&format!("__float{unsigned}{from}{to}"), &[value], ty)
    }
}

fn saturating(dag: &mut Dag<'_>, opcode: Opcode, value: Value, ty: ValueType) -> Value {
    let (float, format) = (dag.ty(value), Format::of(dag.ty(value)));
    let is_signed = opcode == FpToSintSat;
    let magnitude_bits = bits_of(ty) - u32::from(is_signed);
    let (limit, zero) = (format.power_of_two(magnitude_bits), dag.constant(ty, 0));
    let mut cases = vec![(FloatPredicate::Oge, limit, dag.mask(ty, 0..magnitude_bits))];
    if is_signed {
        cases.push((FloatPredicate::Ole, format.sign() | limit, dag.sign_bit(ty)));
        cases.push((FloatPredicate::Uno, 0, zero));
    } else {
        cases.push((FloatPredicate::Ult, 0, zero));
    }
    let plain = dag.unfolded(if is_signed { FpToSint } else { FpToUint }, ty, &[value]);
    cases
        .into_iter()
        .fold(plain, |otherwise, (predicate, bound, answer)| {
            let bound = dag.float(float, bound);
            let is_outside = dag.compare_floats(predicate, value, bound);
            dag.select(is_outside, answer, otherwise)
        })
}

/// A value that does not fit is poison, so signed and unsigned are the same here.
fn shift_significand(dag: &mut Dag<'_>, mut float: Value, ty: ValueType) -> Value {
    const WORD: ValueType = ValueType::Integer(32);
    if dag.ty(float) == X87 {
        float = dag.resize_float(float, QUAD);
    }
    let format = Format::of(dag.ty(float));
    let point = format.significand_bits;
    let wide = ValueType::Integer(bits_of(ty).max(dag.bits(float)));
    let bits = dag.as_integer(float);
    let exponent = dag.shift(Srl, bits, point);
    let exponent = dag.resize(Extension::Zero, exponent, WORD);
    let exponent = dag.extend_in_register(Extension::Zero, exponent, format.exponent_bits);
    let fraction = dag.extend_in_register(Extension::Zero, bits, point);
    let significand = dag.with_constant(Or, fraction, 1 << point);
    let significand = dag.resize(Extension::Zero, significand, wide);

    let up = dag.with_constant(Sub, exponent, (format.bias() + point).into());
    let down = dag.negate(up);
    let large = dag.shift_by(Shl, significand, up);
    let small = dag.shift_by(Srl, significand, down);
    let is_small = dag.compare_with(Condition::Lt, up, 0);
    let magnitude = dag.select(is_small, small, large);
    let is_below_one = dag.compare_with(Condition::Ult, exponent, format.bias().into());
    let zero = dag.constant(wide, 0);
    let magnitude = dag.select(is_below_one, zero, magnitude);

    let sign = dag.sign_mask(bits);
    let sign = dag.resize(Extension::Sign, sign, wide);
    let integer = dag.with_sign(magnitude, sign);
    dag.truncate(integer, ty)
}

fn normalize(dag: &mut Dag<'_>, opcode: Opcode, integer: Value, ty: ValueType) -> Value {
    if ty == X87 {
        let quad = dag.unfolded(opcode, QUAD, &[integer]);
        return dag.resize_float(quad, ty);
    }
    let magnitude = if opcode == SintToFp {
        dag.unary(Abs, integer)
    } else {
        integer
    };
    let mut bits = rounded_magnitude(dag, magnitude, ty);
    if opcode == SintToFp {
        let sign = dag.sign_mask(integer);
        let sign = dag.resize(Extension::Sign, sign, dag.ty(bits));
        let sign = dag.with_constant(And, sign, Format::of(ty).sign().cast_signed());
        bits = dag.binary(Or, bits, sign);
    }
    dag.bitcast(bits, ty)
}

/// The bits of the float that is nearest to an unsigned integer; at a tie, the even one.
fn rounded_magnitude(dag: &mut Dag<'_>, magnitude: Value, float: ValueType) -> Value {
    let (format, ty) = (Format::of(float), ValueType::Integer(bits_of(float)));
    let wide = ValueType::Integer(dag.bits(magnitude).max(bits_of(float)));
    let magnitude = dag.resize(Extension::Zero, magnitude, wide);
    let zeros = dag.unary(Ctlz, magnitude);
    let at_the_top = dag.shift_by(Shl, magnitude, zeros);
    let kept_bits = format.significand_bits + 1;
    let kept = dag.shift(Srl, at_the_top, bits_of(wide) - kept_bits);
    let dropped = dag.shift(Shl, at_the_top, kept_bits);
    // With the lowest kept bit added, a tie is more than half exactly when that bit is set.
    let odd = dag.with_constant(And, kept, 1);
    let (dropped, half) = (dag.binary(Or, dropped, odd), dag.sign_bit(wide));
    let rounds_up = dag.compare(Condition::Ugt, dropped, half);

    let top = dag.constant(wide, (bits_of(wide) - 1).into());
    let exponent = dag.binary(Sub, top, zeros);
    let overflows = dag.compare_with(Condition::Ugt, exponent, format.bias().into());
    let [exponent, kept, carry] =
        [exponent, kept, rounds_up].map(|it| dag.resize(Extension::Zero, it, ty));
    // The significand's leading one adds the last one to the exponent, and so may rounding.
    let biased = dag.with_constant(Add, exponent, (format.bias() - 1).into());
    let field = dag.shift(Shl, biased, format.significand_bits);
    let bits = [kept, carry]
        .into_iter()
        .fold(field, |sum, part| dag.binary(Add, sum, part));
    let infinity = dag.constant(ty, format.infinity().cast_signed());
    let zero = dag.constant(ty, 0);
    let bits = dag.select(overflows, infinity, bits);
    let is_zero = dag.compare_with(Condition::Eq, magnitude, 0);
    dag.select(is_zero, zero, bits)
}
