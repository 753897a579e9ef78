//! Rules for quotients and remainders.

use num_bigint::BigUint;

use super::{Rule, rule};
use crate::dag::{Dag, Flags, Value};
use crate::int::Int;
use crate::opcode::Extension;
use crate::opcode::Opcode::{self, *};
use crate::types::bits_of;

pub(super) const RULES: &[Rule] = &[
    rule!(
        "udiv-pow2",
        "dividing by a power of two is a right shift",
        [UDiv],
        |dag, node| {
            let (value, divisor) = dag.matches_constant(node, UDiv)?;
            Some(dag.shift(Srl, value, divisor.exact_log2()?))
        }
    ),
    rule!(
        "urem-pow2",
        "the remainder by a power of two is the low bits",
        [URem],
        |dag, node| {
            let (value, divisor) = dag.matches_constant(node, URem)?;
            divisor
                .exact_log2()
                .map(|_| dag.with_constant(And, value, (divisor - divisor.with(1)).signed()))
        }
    ),
    rule!(
        "non-negative-division",
        "neither operand is negative, so the sign needs no care",
        [SDiv, SRem],
        |dag, node| {
            let operands = dag.operands::<2>(node.node);
            let unsigned = if dag.opcode(node) == SDiv { UDiv } else { URem };
            let are_non_negative = operands
                .iter()
                .all(|operand| dag.known_bits(*operand).is_non_negative());
            are_non_negative.then(|| dag.op(unsigned, dag.ty(node), &operands))
        }
    ),
    rule!(
        "sdiv-pow2",
        "dividing by a power of two is a shift, once a negative value is rounded up",
        [SDiv],
        |dag, node| {
            let (value, count) = by_positive_power_of_two(dag, node)?;
            let is_exact = dag[node.node].flags.contains(Flags::EXACT);
            let rounded = if is_exact {
                value
            } else {
                round_towards_zero(dag, value, count)
            };
            Some(dag.shift(Sra, rounded, count))
        }
    ),
    rule!(
        "srem-pow2",
        "the remainder by a power of two is what rounding towards zero removes",
        [SRem],
        |dag, node| {
            let (value, count) = by_positive_power_of_two(dag, node)?;
            let rounded = round_towards_zero(dag, value, count);
            let multiple = dag.with_constant(And, rounded, -1 << count);
            Some(dag.binary(Sub, value, multiple))
        }
    ),
    rule!(
        "exact-division",
        "nothing is left over, so multiplying by the divisor's inverse undoes it",
        [SDiv, UDiv],
        |dag, node| {
            let (value, divisor) = by_awkward_constant(dag, node)?;
            dag[node.node].flags.contains(Flags::EXACT).then_some(())?;
            let zeros = divisor.trailing_zeros();
            let (shift, odd) = match dag.opcode(node) {
                SDiv => (Sra, divisor.shift_right_signed(zeros)),
                _ => (Srl, divisor.shift_right(zeros)),
            };
            let shifted = dag.shift(shift, value, zeros);
            Some(dag.with_constant(Mul, shifted, inverse(odd).signed()))
        }
    ),
    rule!(
        "udiv-by-reciprocal",
        "dividing by a constant is multiplying by its reciprocal, in fixed point",
        [UDiv],
        |dag, node| {
            let (value, divisor) = by_awkward_constant(dag, node)?;
            Some(unsigned_quotient(dag, value, divisor))
        }
    ),
    rule!(
        "sdiv-by-reciprocal",
        "dividing by a constant is multiplying by its reciprocal, and rounding towards zero",
        [SDiv],
        |dag, node| {
            let (value, divisor) = by_awkward_constant(dag, node)?;
            signed_quotient(dag, value, divisor)
        }
    ),
    rule!(
        "rem-by-quotient",
        "the quotient by a constant is cheap, and the remainder is what it leaves",
        [SRem, URem],
        |dag, node| {
            let (value, divisor) = by_awkward_constant(dag, node)?;
            let divide = if dag.opcode(node) == SRem { SDiv } else { UDiv };
            let quotient = dag.with_constant(divide, value, divisor.signed());
            let multiple = dag.with_constant(Mul, quotient, divisor.signed());
            Some(dag.binary(Sub, value, multiple))
        }
    ),
];

fn by_positive_power_of_two(dag: &Dag<'_>, node: Value) -> Option<(Value, u32)> {
    let (value, divisor) = dag.matches_constant(node, dag.opcode(node))?;
    Some((
        value,
        divisor.exact_log2().filter(|_| !divisor.is_negative())?,
    ))
}

/// Adds `2^count - 1` to a negative value, so that dropping the low bits rounds it towards zero.
fn round_towards_zero(dag: &mut Dag<'_>, value: Value, count: u32) -> Value {
    let sign = dag.sign_mask(value);
    let bias = dag.extend_in_register(Extension::Zero, sign, count);
    dag.binary(Add, value, bias)
}

/// The operands of a division by a constant other than -1, 0 and 1, if multiplying is cheap.
fn by_awkward_constant(dag: &Dag<'_>, node: Value) -> Option<(Value, Int)> {
    let (value, divisor) = dag.matches_constant(node, dag.opcode(node))?;
    let (register, count) = dag.context.target.register_parts(dag.ty(node));
    let multiplies = [Mul, MulHu, MulHs]
        .iter()
        .all(|it| dag.context.has_instruction_for(*it, register));
    let fits = count == 1 && bits_of(register) <= 64 && !(-1..=1).contains(&divisor.signed());
    (multiplies && fits).then_some((value, divisor))
}

/// Each turn of Newton's method doubles the number of bits that are right.
fn inverse(odd: Int) -> Int {
    (0..6).fold(odd, |guess, _| guess * (odd.with(2) - odd * guess))
}

/// `2^exponent / divisor`, made a little too large, and by how much its product with `divisor` is.
fn reciprocal(exponent: u32, divisor: u128) -> (u128, u128) {
    let one = BigUint::from(1u8) << exponent;
    let narrow = |number: BigUint| u128::try_from(number).unwrap_or_default();
    (narrow(&one / divisor) + 1, divisor - narrow(one % divisor))
}

/// The excess does no harm as long as it adds less than one to the greatest dividend.
fn unsigned_quotient(dag: &mut Dag<'_>, value: Value, divisor: Int) -> Value {
    let (bits, divisor) = (divisor.bits(), divisor.unsigned());
    let spare = dag.known_bits(value).leading_zeros();
    let log = (divisor - 1).ilog2() + 1;
    let is_precise = |shift: &u32| reciprocal(bits + shift, divisor).1 <= 1 << (shift + spare);
    let shift = (0..log).find(is_precise);
    let (factor, _) = reciprocal(bits + shift.unwrap_or(log), divisor);
    let high = dag.with_constant(MulHu, value, factor.cast_signed());
    if let Some(shift) = shift {
        return dag.shift(Srl, high, shift);
    }
    // The factor needed one more bit. That adds the dividend, by an average that cannot overflow.
    let gap = dag.binary(Sub, value, high);
    let half = dag.shift(Srl, gap, 1);
    let average = dag.binary(Add, half, high);
    dag.shift(Srl, average, log - 1)
}

fn signed_quotient(dag: &mut Dag<'_>, value: Value, divisor: Int) -> Option<Value> {
    let (bits, magnitude) = (divisor.bits(), divisor.signed().unsigned_abs());
    let is_precise = |shift: &u32| reciprocal(bits + shift, magnitude).1 <= 2 << shift;
    let shift = (0..bits).find(is_precise)?;
    let factor = divisor.with(reciprocal(bits + shift, magnitude).0);
    let mut high = dag.with_constant(MulHs, value, factor.signed());
    // Read as signed, such a factor is too small by one whole.
    if factor.is_negative() {
        high = dag.binary(Add, high, value);
    }
    let (floor, is_negative) = (dag.shift(Sra, high, shift), dag.shift(Srl, value, bits - 1));
    let quotient = dag.binary(Add, floor, is_negative);
    Some(if divisor.is_negative() {
        dag.negate(quotient)
    } else {
        quotient
    })
}
