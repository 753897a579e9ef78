//! Operations spelled out in simpler ones of the same type.
//!
//! These hold at any width, so the type legalizer uses them too, and needs rules of its own only
//! for the simple operations.

use dagdbg_trace::{Location, NodeId};
use smallvec::{SmallVec, smallvec};

use super::{expand_bits, expand_control};
use crate::dag::{Dag, Value, replacing, result};
use crate::journal::Why;
use crate::opcode::Opcode::*;
use crate::opcode::{Condition, Extension, Opcode};
use crate::text::text;
use crate::types::bits_of;

/// The new value of each result, and how it is made.
pub(super) type Expansion = (SmallVec<[Value; 2]>, &'static str);

/// Replaces the node by its expansion, if it has one.
pub(crate) fn rewrite(dag: &mut Dag<'_>, node: NodeId, location: Option<&Location>) -> bool {
    let Some((values, how)) = expansion(dag, node) else {
        return false;
    };
    dag.commit(node, &replacing(node, &values), |dag| {
        let name = dag.opcode_name(node);
        Why::new(text!("expand-{name}"), text!("{name} is {how}")).at_any(location)
    });
    true
}

/// Whether marking the node `Expand` would rewrite it. Asking can weaken the flags of other nodes,
/// so it is for a run that has already failed.
pub(crate) fn exists(dag: &mut Dag<'_>, node: NodeId) -> bool {
    dag.aside(|dag| expansion(dag, node).is_some())
}

fn expansion(dag: &mut Dag<'_>, node: NodeId) -> Option<Expansion> {
    arithmetic(dag, node)
        .or_else(|| expand_control::expand(dag, node))
        .or_else(|| expand_bits::expand(dag, node))
}

pub(super) fn one(value: Value, how: &'static str) -> Option<Expansion> {
    Some((smallvec![value], how))
}

fn arithmetic(dag: &mut Dag<'_>, node: NodeId) -> Option<Expansion> {
    let opcode = dag[node].opcode;
    if opcode == Abs {
        let [value] = dag.operands(node);
        let sign = dag.sign_mask(value);
        return one(
            dag.with_sign(value, sign),
            "a negation that the sign bit switches on",
        );
    }
    if let AddCarry | SubCarry = opcode {
        return Some(with_carry(dag, node));
    }
    let &[a, b] = &dag[node].operands[..] else {
        return None;
    };
    if let Some((pair, index)) = opcode.with_two_results()
        && dag.context.is_legal(pair, dag.ty(a))
    {
        let both = dag.node(pair, &[dag.ty(a); 2], &[a, b]);
        return one(result(both, index), "one result of a node that has two");
    }
    match opcode {
        SMulLoHi => apart(dag, [Mul, MulHs], a, b),
        UMulLoHi => apart(dag, [Mul, MulHu], a, b),
        SDivRem => apart(dag, [SDiv, SRem], a, b),
        UDivRem => apart(dag, [UDiv, URem], a, b),
        SMin => choose(dag, Condition::Lt, a, b),
        SMax => choose(dag, Condition::Gt, a, b),
        UMin => choose(dag, Condition::Ult, a, b),
        UMax => choose(dag, Condition::Ugt, a, b),
        MulHu => one(
            unsigned_high_product(dag, a, b),
            "four products of half-width pieces",
        ),
        MulHs => one(
            signed_high_product(dag, a, b),
            "mulhu, corrected for each negative factor",
        ),
        SRem => remainder(dag, SDiv, a, b),
        URem => remainder(dag, UDiv, a, b),
        SAddO | UAddO | SSubO | USubO | SMulO | UMulO => {
            let [value, overflows] = with_overflow(dag, opcode, a, b);
            let overflows = dag.resize(Extension::Zero, overflows, dag[node].types[1]);
            Some((
                smallvec![value, overflows],
                "the plain operation, and a comparison that tells if it wrapped",
            ))
        }
        SAddSat | UAddSat | SSubSat | USubSat => one(
            saturating(dag, opcode, a, b),
            "the plain operation, or the limit if that wrapped",
        ),
        SShlSat | UShlSat => one(
            saturating_shift(dag, opcode, a, b),
            "the shift, or the limit if shifting back gives another value",
        ),
        SignExtendInReg => {
            let spare = dag.bits(a) - bits_of(dag.narrow_type(node));
            let at_the_top = dag.shift(Shl, a, spare);
            one(
                dag.shift(Sra, at_the_top, spare),
                "a shift to the top and an arithmetic shift back",
            )
        }
        _ => None,
    }
}

fn apart(dag: &mut Dag<'_>, opcodes: [Opcode; 2], a: Value, b: Value) -> Option<Expansion> {
    Some((
        opcodes.map(|it| dag.binary(it, a, b)).into(),
        "one node for each result",
    ))
}

fn choose(dag: &mut Dag<'_>, condition: Condition, a: Value, b: Value) -> Option<Expansion> {
    let prefers_a = dag.compare(condition, a, b);
    one(dag.select(prefers_a, a, b), "a comparison and a select")
}

fn remainder(dag: &mut Dag<'_>, divide: Opcode, a: Value, b: Value) -> Option<Expansion> {
    if !dag.context.is_legal(divide, dag.ty(a)) {
        return None;
    }
    let quotient = dag.binary(divide, a, b);
    let whole = dag.binary(Mul, quotient, b);
    one(
        dag.binary(Sub, a, whole),
        "what the quotient times the divisor leaves",
    )
}

/// Long multiplication with two digits, none of whose partial sums can overflow.
fn unsigned_high_product(dag: &mut Dag<'_>, a: Value, b: Value) -> Value {
    let half = dag.bits(a) / 2;
    let digits = |dag: &mut Dag<'_>, value| {
        [
            dag.extend_in_register(Extension::Zero, value, half),
            dag.shift(Srl, value, half),
        ]
    };
    let multiply_add = |dag: &mut Dag<'_>, a, b, carry| {
        let product = dag.binary(Mul, a, b);
        dag.binary(Add, product, carry)
    };
    let ([a0, a1], [b0, b1]) = (digits(dag, a), digits(dag, b));
    let lowest = dag.binary(Mul, a0, b0);
    let carry = dag.shift(Srl, lowest, half);
    let first = multiply_add(dag, a1, b0, carry);
    let [first_low, first_high] = digits(dag, first);
    let second = multiply_add(dag, a0, b1, first_low);
    let second_high = dag.shift(Srl, second, half);
    let highest = multiply_add(dag, a1, b1, first_high);
    dag.binary(Add, highest, second_high)
}

/// Read as unsigned, a negative factor is too large by 2^bits, which adds the other factor once.
fn signed_high_product(dag: &mut Dag<'_>, a: Value, b: Value) -> Value {
    let unsigned = dag.binary(MulHu, a, b);
    [(a, b), (b, a)]
        .into_iter()
        .fold(unsigned, |high, (factor, other)| {
            let sign = dag.sign_mask(factor);
            let excess = dag.binary(And, sign, other);
            dag.binary(Sub, high, excess)
        })
}

/// Returns the wrapped result, and whether it wrapped.
fn with_overflow(dag: &mut Dag<'_>, opcode: Opcode, a: Value, b: Value) -> [Value; 2] {
    let plain = match opcode {
        SAddO | UAddO => Add,
        SSubO | USubO => Sub,
        _ => Mul,
    };
    let value = dag.binary(plain, a, b);
    let wrapped = match opcode {
        UAddO => dag.compare(Condition::Ult, value, a),
        USubO => dag.compare(Condition::Ult, a, b),
        // The result must be below `a` exactly when `b` pulls downwards.
        SAddO | SSubO => {
            let downwards = match opcode {
                SAddO => Condition::Lt,
                _ => Condition::Gt,
            };
            let pulls_down = dag.compare_with(downwards, b, 0);
            let went_down = dag.compare(Condition::Lt, value, a);
            dag.binary(Xor, pulls_down, went_down)
        }
        UMulO => {
            let high = dag.binary(MulHu, a, b);
            dag.compare_with(Condition::Ne, high, 0)
        }
        _ => {
            let (high, sign) = (dag.binary(MulHs, a, b), dag.sign_mask(value));
            dag.compare(Condition::Ne, high, sign)
        }
    };
    [value, wrapped]
}

fn saturating(dag: &mut Dag<'_>, opcode: Opcode, a: Value, b: Value) -> Value {
    let checked = match opcode {
        SAddSat => SAddO,
        UAddSat => UAddO,
        SSubSat => SSubO,
        _ => USubO,
    };
    let [value, wrapped] = with_overflow(dag, checked, a, b);
    let limit = match opcode {
        UAddSat => dag.constant(dag.ty(a), -1),
        USubSat => dag.constant(dag.ty(a), 0),
        // A result that wrapped has the wrong sign.
        _ => {
            let (sign, least) = (dag.sign_mask(value), dag.sign_bit(dag.ty(a)));
            dag.binary(Xor, sign, least)
        }
    };
    dag.select(wrapped, limit, value)
}

fn saturating_shift(dag: &mut Dag<'_>, opcode: Opcode, value: Value, count: Value) -> Value {
    let ty = dag.ty(value);
    let (back, limit) = if opcode == UShlSat {
        (Srl, dag.constant(ty, -1))
    } else {
        let (sign, greatest) = (dag.sign_mask(value), dag.mask(ty, 0..bits_of(ty) - 1));
        (Sra, dag.binary(Xor, sign, greatest))
    };
    let shifted = dag.shift_by(Shl, value, count);
    let restored = dag.shift_by(back, shifted, count);
    let is_whole = dag.compare(Condition::Eq, restored, value);
    dag.select(is_whole, shifted, limit)
}

fn with_carry(dag: &mut Dag<'_>, node: NodeId) -> Expansion {
    let checked = if dag[node].opcode == AddCarry {
        UAddO
    } else {
        USubO
    };
    let [a, b, carry] = dag.operands(node);
    let [mut value, mut wrapped] = with_overflow(dag, checked, a, b);
    if !dag.is_zero(carry) {
        let carry = dag.resize(Extension::Zero, carry, dag.ty(a));
        let [last, wrapped_again] = with_overflow(dag, checked, value, carry);
        (value, wrapped) = (last, dag.binary(Or, wrapped, wrapped_again));
    }
    (
        smallvec![value, wrapped],
        "two plain operations, either of which may wrap",
    )
}
