//! Rules for masks, shifts and changes of width.

use super::{Rule, rule};
use crate::int::Int;
use crate::opcode::Extension;
use crate::opcode::Opcode::{self, *};
use crate::types::bits_of;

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
        "redundant-or",
        "the bits that it sets are one already",
        [Or],
        |dag, node| {
            let (value, bits) = dag.matches_constant(node, Or)?;
            (dag.known_bits(value).ones & bits == bits).then_some(value)
        }
    ),
    rule!(
        "scale-constant",
        "a constant is added after the shift, where an address can take it",
        [Shl],
        |dag, node| {
            let (sum, count) = dag.matches_shift(node, Shl)?;
            let (value, addend) = dag
                .matches_constant(sum, Add)
                .filter(|_| dag.has_one_use(sum))?;
            let scaled =
                Some(addend.shift_left(count).signed()).filter(|it| i8::try_from(*it).is_ok())?;
            let shifted = dag.shift(Shl, value, count);
            Some(dag.with_constant(Add, shifted, scaled))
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
