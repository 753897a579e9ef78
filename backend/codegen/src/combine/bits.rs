//! Rules for masks, shifts and changes of width.

use super::{Rule, rule};
use crate::dag::Opcode::{self, *};
use crate::dag::{Dag, Extension, Value, bits_of};
use crate::int::{Int, low_bits};

pub(super) const RULES: &[Rule] = &[
    rule!(
        "known-constant",
        "every bit of the result is known",
        [And, Or, Shl, Srl, Truncate],
        |dag, node| dag.known_bits(node).as_constant().map(|int| dag.int(int))
    ),
    rule!(
        "same-operands",
        "both operands are the same value",
        [And, Or, SMin, SMax, UMin, UMax],
        |dag, node| {
            let [left, right] = dag.operands(node.node);
            (left == right).then_some(left)
        }
    ),
    rule!(
        "redundant-and",
        "the bits that the mask clears are zero already",
        [And],
        |dag, node| {
            let (value, mask) = dag.matches_constant(node, And)?;
            (dag.known_bits(value).zeros | mask)
                .is_all_ones()
                .then_some(value)
        }
    ),
    rule!(
        "redundant-sext",
        "the upper bits are copies of the sign already",
        [SignExtendInReg],
        |dag, node| {
            let [value] = dag.operands(node.node);
            (dag.sign_bits(value) > dag.bits(value) - bits_of(dag.narrow_type(node.node)))
                .then_some(value)
        }
    ),
    rule!(
        "unused-high-bits",
        "nothing reads the upper bits that its operand takes care to fill",
        [And, SignExtendInReg, Truncate, Shl],
        |dag, node| {
            let mut operands = dag[node.node].operands.clone();
            operands[0] = with_only_low_bits(dag, operands[0], bits_read(dag, node)?, 0)?;
            Some(dag.op(dag.opcode(node), dag.ty(node), &operands))
        }
    ),
    rule!(
        "shift-of-shift",
        "two shifts in one direction add up",
        [Shl, Srl, Sra],
        |dag, node| {
            let opcode = dag.opcode(node);
            let (inner, second) = dag.matches_shift(node, opcode)?;
            let (value, first) = dag.matches_shift(inner, opcode)?;
            let last = dag.bits(node) - 1;
            Some(match first + second {
                count if count <= last || opcode == Sra => {
                    dag.shift(opcode, value, count.min(last))
                }
                _ => dag.constant(dag.ty(node), 0),
            })
        }
    ),
    rule!(
        "shifts-to-mask",
        "shifting out and back only clears bits",
        [Shl, Srl],
        |dag, node| {
            let (opcode, ones) = (dag.opcode(node), Int::from_signed(dag.bits(node), -1));
            let (inner, count) = dag.matches_shift(node, opcode)?;
            let (value, _) = dag
                .matches_shift(inner, if opcode == Shl { Srl } else { Shl })
                .filter(|(_, first)| *first == count)?;
            let mask = if opcode == Shl {
                ones.shift_left(count)
            } else {
                ones.shift_right(count)
            };
            dag.has_one_use(inner)
                .then(|| dag.with_constant(And, value, mask.signed()))
        }
    ),
    rule!(
        "shifts-to-sext",
        "shifting to the top and back with the sign is a sign extension",
        [Sra],
        |dag, node| {
            let (inner, count) = dag.matches_shift(node, Sra)?;
            let (value, _) = dag
                .matches_shift(inner, Shl)
                .filter(|(_, first)| *first == count)?;
            Some(dag.extend_in_register(Extension::Sign, value, dag.bits(node) - count))
        }
    ),
    rule!(
        "non-negative-sign",
        "the sign bit is zero, so there is none to copy",
        [Sra, SignExtend],
        |dag, node| {
            let operands = dag[node.node].operands.clone();
            let unsigned = if dag.opcode(node) == Sra {
                Srl
            } else {
                ZeroExtend
            };
            dag.known_bits(operands[0])
                .is_non_negative()
                .then(|| dag.op(unsigned, dag.ty(node), &operands))
        }
    ),
    rule!(
        "extend-truncate",
        "truncating and extending again refills the upper bits",
        [ZeroExtend, SignExtend, AnyExtend],
        |dag, node| {
            let (extension, [narrow]) = (dag.opcode(node).extension()?, dag.operands(node.node));
            let [value] = dag.matches(narrow, Truncate)?;
            let resized = dag.resize(Extension::Any, value, dag.ty(node));
            Some(dag.extend_in_register(extension, resized, dag.bits(narrow)))
        }
    ),
];

/// How many low bits of its first operand a node looks at.
fn bits_read(dag: &Dag<'_>, node: Value) -> Option<u32> {
    let bits = dag.bits(node);
    match dag.opcode(node) {
        And => Some(bits - dag.matches_constant(node, And)?.1.leading_zeros()),
        Shl => Some(bits - dag.matches_shift(node, Shl)?.1),
        SignExtendInReg => Some(bits_of(dag.narrow_type(node.node))),
        _ => Some(bits),
    }
}

/// A simpler value with the same low `bits` bits, if there is one.
pub(super) fn with_only_low_bits(
    dag: &mut Dag<'_>,
    value: Value,
    bits: u32,
    depth: u32,
) -> Option<Value> {
    const MAX_DEPTH: u32 = 3;
    let opcode = dag.opcode(value);
    match opcode {
        SignExtendInReg if bits_of(dag.narrow_type(value.node)) >= bits => {
            Some(dag[value.node].operands[0])
        }
        And if dag
            .matches_constant(value, And)
            .is_some_and(|(_, mask)| !mask.unsigned() & low_bits(bits) == 0) =>
        {
            Some(dag[value.node].operands[0])
        }
        // The low bits of these depend only on the low bits of their operands.
        Add | Sub | Mul | And | Or | Xor if depth < MAX_DEPTH && dag.has_one_use(value) => {
            let old = dag.operands::<2>(value.node);
            let new = old.map(|operand| {
                with_only_low_bits(dag, operand, bits, depth + 1).unwrap_or(operand)
            });
            (new != old).then(|| dag.op(opcode, dag.ty(value), &new))
        }
        _ => None,
    }
}
