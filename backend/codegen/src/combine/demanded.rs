//! Demanded bits: a node that looks at only some bits of its operand can do with any value that has
//! those bits, and often there is a simpler one.

use super::{Rule, rule};
use crate::dag::{Dag, Value};
use crate::int::{Int, low_bits};
use crate::opcode::Opcode::{self, *};
use crate::types::{bits_of, is_plain_integer};

/// How many operands deep a simpler value is looked for.
const MAX_DEPTH: u32 = 4;

pub(super) const RULES: &[Rule] = &[
    rule!(
        "unused-high-bits",
        "nothing reads the upper bits that its operand takes care to fill",
        [And, SignExtendInReg, Truncate, Shl],
        |dag, node| with_simpler_operands(dag, node, Int::from_signed(dag.bits(node), -1), 0)
    ),
    rule!(
        "unused-low-bits",
        "the shift drops the low bits that its operand takes care of",
        [Srl, Sra],
        |dag, node| with_simpler_operands(dag, node, Int::from_signed(dag.bits(node), -1), 0)
    ),
];

/// A simpler value that agrees with `value` in the `demanded` bits, if there is one.
pub(super) fn simplified(dag: &mut Dag<'_>, value: Value, demanded: Int) -> Option<Value> {
    simplified_at(dag, value, demanded, 1)
}

fn simplified_at(dag: &mut Dag<'_>, value: Value, demanded: Int, depth: u32) -> Option<Value> {
    if let Some(operand) = bypassed(dag, value, demanded) {
        return Some(operand);
    }
    // Changing a node that others need as it is would do its work twice.
    if depth == MAX_DEPTH || !dag.has_one_use(value) {
        return None;
    }
    weakened(dag, value, demanded).or_else(|| with_simpler_operands(dag, value, demanded, depth))
}

/// The operand of a node that does nothing to the demanded bits.
fn bypassed(dag: &Dag<'_>, value: Value, demanded: Int) -> Option<Value> {
    let opcode = dag.opcode(value);
    let (operand, changed) = match opcode {
        SignExtendInReg => (dag[value.node].operands[0], !narrow_bits(dag, value)),
        And => dag
            .matches_constant(value, And)
            .map(|(operand, mask)| (operand, !mask))?,
        Or | Xor => {
            let [left, right] = dag.operands(value.node);
            let adds_nothing = |side: Value| (demanded & !dag.known_bits(side).zeros).is_zero();
            // Going round a node that stays would keep its operand alive as well.
            if !dag.has_one_use(value) && dag.as_constant(right).is_none() {
                return None;
            }
            let mut sides = [(left, right), (right, left)].into_iter();
            return sides.find_map(|(kept, other)| adds_nothing(other).then_some(kept));
        }
        _ => return None,
    };
    (demanded & changed).is_zero().then_some(operand)
}

/// An `any_extend` in place of an extension whose new bits nothing reads.
fn weakened(dag: &mut Dag<'_>, value: Value, demanded: Int) -> Option<Value> {
    let [narrow] = dag
        .matches(value, ZeroExtend)
        .or(dag.matches(value, SignExtend))?;
    let is_enough = demanded.shift_right(dag.bits(narrow)).is_zero();
    is_enough.then(|| dag.op(AnyExtend, dag.ty(value), &[narrow]))
}

fn with_simpler_operands(
    dag: &mut Dag<'_>,
    value: Value,
    demanded: Int,
    depth: u32,
) -> Option<Value> {
    let (positions, needed) = demands(dag, value, demanded)?;
    let mut operands = dag[value.node].operands.clone();
    let mut has_changed = false;
    for operand in &mut operands[positions] {
        if let Some(simpler) = simplified_at(dag, *operand, needed, depth + 1) {
            (*operand, has_changed) = (simpler, true);
        }
    }
    has_changed.then(|| dag.op(dag.opcode(value), dag.ty(value), &operands))
}

/// Which operands the demanded bits of a result come from, and which bits of those.
fn demands(dag: &Dag<'_>, value: Value, demanded: Int) -> Option<(std::ops::Range<usize>, Int)> {
    let (opcode, bits) = (dag.opcode(value), demanded.bits());
    let count = || dag.matches_shift(value, opcode).map(|(_, count)| count);
    Some(match opcode {
        And => match dag.matches_constant(value, And) {
            Some((_, mask)) => (0..1, demanded & mask),
            None => (0..2, demanded),
        },
        Or | Xor => (0..2, demanded),
        Select => (1..3, demanded),
        // A carry only moves upwards.
        Add | Sub | Mul => (
            0..2,
            demanded.with(low_bits(bits - demanded.leading_zeros())),
        ),
        Shl => (0..1, demanded.shift_right(count()?)),
        Srl => (0..1, demanded.shift_left(count()?)),
        Sra => (0..1, demanded.shift_left(count()?) | Int::signed_min(bits)),
        SignExtendInReg => (0..1, narrow_bits(dag, value)),
        Truncate => {
            let source =
                Some(dag.ty(dag[value.node].operands[0])).filter(|ty| is_plain_integer(*ty));
            (0..1, demanded.zero_extend(bits_of(source?)))
        }
        _ => return None,
    })
}

/// The bits that a `sign_extend_inreg` keeps.
fn narrow_bits(dag: &Dag<'_>, value: Value) -> Int {
    Int::new(
        dag.bits(value),
        low_bits(bits_of(dag.narrow_type(value.node))),
    )
}
