//! Rules for comparisons, and for the selects and branches that act on them.

use dagdbg_trace::ValueType;

use super::{Rule, rule};
use crate::dag::{Dag, Phase, Value};
use crate::description::Action;
use crate::int::Int;
use crate::opcode::Opcode::{self, *};
use crate::opcode::{Condition, Extension};
use crate::types::bits_of;

pub(super) const RULES: &[Rule] = &[
    rule!(
        "compare-constant-right",
        "a constant goes on the right of a comparison",
        [SetCC],
        |dag, node| {
            let (condition, left, right) = dag.as_comparison(node)?;
            let is_backwards = dag.as_constant(left).is_some() && dag.as_constant(right).is_none();
            is_backwards.then(|| dag.compare_as(dag.ty(node), condition.swapped(), right, left))
        }
    ),
    rule!(
        "compare-settled",
        "no value of the left operand changes the answer",
        [SetCC],
        |dag, node| {
            let (condition, left, right) = dag.as_comparison(node)?;
            let bits = dag.bits(left);
            let limit = dag
                .as_constant(right)
                .filter(|_| !condition.is_equality())?;
            let extremes = match condition.extension() {
                Extension::Sign => [Int::signed_min(bits), Int::signed_max(bits)],
                _ => [limit.with(0), !dag.known_bits(left).zeros],
            };
            let [at_least, at_greatest] = extremes.map(|extreme| condition.holds(extreme, limit));
            (at_least == at_greatest).then(|| dag.constant(dag.ty(node), at_least.into()))
        }
    ),
    rule!(
        "compare-with-zero",
        "zero is the cheapest thing to compare with",
        [SetCC],
        |dag, node| {
            let (condition, left, right) = dag.as_comparison(node)?;
            let condition = match (condition, dag.as_constant(right)?.signed()) {
                (Condition::Gt, -1) => Condition::Ge,
                (Condition::Le, -1) => Condition::Lt,
                (Condition::Lt, 1) => Condition::Le,
                (Condition::Ge, 1) => Condition::Gt,
                (Condition::Ult, 1) | (Condition::Ule, 0) => Condition::Eq,
                (Condition::Uge, 1) | (Condition::Ugt, 0) => Condition::Ne,
                _ => return None,
            };
            let zero = dag.constant(dag.ty(left), 0);
            Some(dag.compare_as(dag.ty(node), condition, left, zero))
        }
    ),
    rule!(
        "compare-narrow",
        "both sides are extensions, so their narrow forms can be compared",
        [SetCC],
        |dag, node| {
            let (condition, left, right) = dag.as_comparison(node)?;
            let extension = dag
                .opcode(left)
                .extension()
                .filter(|it| *it != Extension::Any)?;
            let [narrow] = dag.operands(left.node);
            let other = narrow_form(dag, right, extension, dag.ty(narrow))?;
            let condition = if extension == Extension::Zero {
                condition.unsigned()
            } else {
                condition
            };
            Some(dag.compare_as(dag.ty(node), condition, narrow, other))
        }
    ),
    rule!(
        "compare-flag-with-one",
        "a value that is zero or one is one unless it is zero",
        [SetCC],
        |dag, node| {
            let (condition, left, right) = dag.as_comparison(node)?;
            let is_test = condition.is_equality() && dag.as_constant(right)?.is_one();
            if !is_test || dag.known_bits(left).used_bits() > 1 {
                return None;
            }
            let zero = dag.constant(dag.ty(left), 0);
            Some(dag.compare_as(dag.ty(node), condition.inverse(), left, zero))
        }
    ),
    rule!(
        "compare-flag",
        "a value that is zero or one is its own test",
        [SetCC],
        |dag, node| {
            let (condition, flag) = test_of_zero(dag, node)?;
            let is_flag = dag.ty(flag) == dag.ty(node) && dag.known_bits(flag).used_bits() <= 1;
            (is_flag && condition == Condition::Ne).then_some(flag)
        }
    ),
    rule!(
        "compare-difference",
        "a difference is zero when its operands are equal",
        [SetCC],
        |dag, node| {
            let (condition, difference) = test_of_zero(dag, node)?;
            let [left, right] = dag
                .matches(difference, Xor)
                .or(dag.matches(difference, Sub))?;
            dag.has_one_use(difference)
                .then(|| dag.compare_as(dag.ty(node), condition, left, right))
        }
    ),
    rule!(
        "compare-comparison",
        "testing the result of a comparison is that comparison, or its opposite",
        [SetCC],
        |dag, node| {
            let (outer, flag) = test_of_zero(dag, node)?;
            let flag = dag
                .matches(flag, ZeroExtend)
                .map_or(flag, |[narrow]| narrow);
            let (inner, left, right) = dag.as_comparison(flag)?;
            let condition = if outer == Condition::Ne {
                inner
            } else {
                inner.inverse()
            };
            Some(dag.compare_as(dag.ty(node), condition, left, right))
        }
    ),
    rule!(
        "invert-comparison",
        "flipping the result of a comparison is the opposite comparison",
        [Xor],
        |dag, node| {
            let flag = flipped(dag, node)?;
            let (condition, left, right) = dag.as_comparison(flag)?;
            Some(dag.compare_as(dag.ty(node), condition.inverse(), left, right))
        }
    ),
    rule!(
        "select-of-bits",
        "choosing between one and zero is the condition itself",
        [Select],
        |dag, node| {
            let [flag, if_true, if_false] = dag.operands(node.node);
            let is_flag =
                dag.as_constant(if_true)?.is_one() && dag.as_constant(if_false)?.is_zero();
            is_flag.then(|| dag.resize(Extension::Zero, flag, dag.ty(node)))
        }
    ),
    rule!(
        "select-of-neighbours",
        "choosing between constants that differ by one is adding the condition",
        [Select],
        |dag, node| {
            let [flag, if_true, if_false] = dag.operands(node.node);
            let opcode = match (dag.as_constant(if_true)? - dag.as_constant(if_false)?).signed() {
                1 => Add,
                -1 => Sub,
                _ => return None,
            };
            // Where a comparison itself takes a branch, the select is no worse.
            let word = dag.context.target.pointer_type;
            dag.context.is_legal(SetCC, word).then(|| {
                let step = dag.resize(Extension::Zero, flag, dag.ty(node));
                dag.binary(opcode, if_false, step)
            })
        }
    ),
    rule!(
        "select-of-flags",
        "a select between conditions is logic",
        [Select],
        |dag, node| {
            let [flag, if_true, if_false] = dag.operands(node.node);
            let (opcode, other) = match (dag.as_constant(if_true), dag.as_constant(if_false)) {
                _ if dag.ty(node) != ValueType::Integer(1) => return None,
                (Some(one), _) if one.is_one() => (Or, if_false),
                (_, Some(zero)) if zero.is_zero() => (And, if_true),
                _ => return None,
            };
            // The select hid poison in the operand that it did not choose.
            let other = dag.unary(Freeze, other);
            Some(dag.binary(opcode, flag, other))
        }
    ),
    rule!(
        "branch-never-taken",
        "the condition is false",
        [BrCond],
        |dag, node| {
            let [chain, flag] = dag.operands(node.node);
            dag.as_constant(flag)?.is_zero().then_some(chain)
        }
    ),
    rule!(
        "branch-on-flipped",
        "a branch can test for zero as well as for one",
        [BrCond],
        |dag, node| {
            let [chain, flag, target] = dag.operands(node.node);
            let flag = flipped(dag, flag).filter(|_| dag.phase > Phase::Initial)?;
            let is_zero = dag.compare_with(Condition::Eq, flag, 0);
            Some(dag.unfolded(BrCond, ValueType::Chain, &[chain, is_zero, target]))
        }
    ),
    rule!(
        "branch-on-comparison",
        "the target branches on a comparison, not on its result",
        [BrCond],
        |dag, node| {
            let [chain, flag, target] = dag.operands(node.node);
            let [left, right, code] = fusable(dag, flag, BrCC)?;
            Some(dag.unfolded(BrCC, ValueType::Chain, &[chain, code, left, right, target]))
        }
    ),
    rule!(
        "select-on-comparison",
        "the target selects on a comparison, not on its result",
        [Select],
        |dag, node| {
            let [flag, if_true, if_false] = dag.operands(node.node);
            let [left, right, code] = fusable(dag, flag, SelectCC)?;
            Some(dag.unfolded(
                SelectCC,
                dag.ty(node),
                &[left, right, if_true, if_false, code],
            ))
        }
    ),
];

/// The value of type `narrow` that `value` is this extension of.
fn narrow_form(
    dag: &mut Dag<'_>,
    value: Value,
    extension: Extension,
    narrow: ValueType,
) -> Option<Value> {
    if let Some([source]) = dag.matches(value, extension.opcode()) {
        return (dag.ty(source) == narrow).then_some(source);
    }
    let constant = dag.as_constant(value)?;
    let low = constant.zero_extend(bits_of(narrow));
    let restored = match extension {
        Extension::Sign => low.sign_extend(constant.bits()),
        _ => low.zero_extend(constant.bits()),
    };
    (restored == constant).then(|| dag.int(low))
}

/// The condition and the operand of `x == 0` or `x != 0`.
fn test_of_zero(dag: &Dag<'_>, value: Value) -> Option<(Condition, Value)> {
    let (condition, left, right) = dag.as_comparison(value)?;
    (condition.is_equality() && dag.as_constant(right)?.is_zero()).then_some((condition, left))
}

/// `x`, if `value` is `x ^ 1` and `x` is zero or one.
fn flipped(dag: &Dag<'_>, value: Value) -> Option<Value> {
    let (flag, one) = dag.matches_constant(value, Xor)?;
    (one.is_one() && dag.known_bits(flag).used_bits() <= 1).then_some(flag)
}

/// The operands of a comparison that the target wants inside a `br_cc` or a `select_cc`. The type
/// legalizer does not know those nodes, so they are only made after it.
fn fusable(dag: &Dag<'_>, flag: Value, fused: Opcode) -> Option<[Value; 3]> {
    let operands: [_; 3] = dag
        .matches(flag, SetCC)
        .filter(|_| dag.phase > Phase::Initial)?;
    matches!(
        dag.context.action(fused, dag.ty(operands[0])),
        Action::Legal | Action::Custom
    )
    .then_some(operands)
}
