//! Rules for sums, products and quotients.

use super::{Rule, rule};
use crate::dag::Opcode::{self, *};
use crate::dag::{Dag, Extension, Flags, Value};

pub(super) const RULES: &[Rule] = &[
    rule!(
        "fold",
        "its operands have changed, and now it folds",
        [
            Add,
            Sub,
            Mul,
            MulHs,
            MulHu,
            SDiv,
            UDiv,
            SRem,
            URem,
            And,
            Or,
            Xor,
            Shl,
            Srl,
            Sra,
            SMin,
            SMax,
            UMin,
            UMax,
            Abs,
            Bswap,
            BitReverse,
            Ctpop,
            Ctlz,
            Cttz,
            SetCC,
            Select,
            Truncate,
            AnyExtend,
            SignExtend,
            ZeroExtend,
            SignExtendInReg,
            AssertSext,
            AssertZext,
            ExtractElement,
            Freeze
        ],
        |dag, node| {
            let operands = dag[node.node].operands.clone();
            dag.fold(dag.opcode(node), dag.ty(node), &operands)
        }
    ),
    rule!(
        "constant-right",
        "a constant goes on the right, so that rules and patterns need look only there",
        [Add, Mul, MulHs, MulHu, And, Or, Xor, SMin, SMax, UMin, UMax],
        |dag, node| {
            let [left, right] = dag.operands(node.node);
            let is_backwards = dag.are_backwards(left, right);
            is_backwards.then(|| {
                dag.op_with_flags(
                    dag.opcode(node),
                    dag.ty(node),
                    &[right, left],
                    dag[node.node].flags,
                )
            })
        }
    ),
    rule!(
        "reassociate",
        "two constants of one operation fold into one",
        [Add, Mul, And, Or, Xor],
        |dag, node| {
            let opcode = dag.opcode(node);
            let (inner, second) = dag.matches_constant(node, opcode)?;
            let (value, first) = dag.matches_constant(inner, opcode)?;
            let (first, second) = (dag.int(first), dag.int(second));
            let both = dag.binary(opcode, first, second);
            Some(dag.binary(opcode, value, both))
        }
    ),
    rule!(
        "constant-outwards",
        "a constant is added last, where an address can take it",
        [Add],
        |dag, node| {
            let [left, right] = dag.operands(node.node);
            let ((value, offset), other) =
                [(left, right), (right, left)]
                    .into_iter()
                    .find_map(|(inner, other)| {
                        let is_free = dag.has_one_use(inner) && dag.as_constant(other).is_none();
                        Some((dag.matches_constant(inner, Add).filter(|_| is_free)?, other))
                    })?;
            let sum = dag.binary(Add, value, other);
            Some(dag.with_constant(Add, sum, offset.signed()))
        }
    ),
    rule!(
        "global-offset",
        "the linker can add a constant to a symbol",
        [Add],
        |dag, node| {
            let (global, extra) = dag.matches_constant(node, Add)?;
            dag.offset_global(global, extra)
        }
    ),
    rule!(
        "add-negation",
        "adding a negation is a subtraction",
        [Add],
        |dag, node| {
            let [left, right] = dag.operands(node.node);
            let (value, negated) = dag
                .as_negation(right)
                .map(|it| (left, it))
                .or(dag.as_negation(left).map(|it| (right, it)))?;
            Some(dag.binary(Sub, value, negated))
        }
    ),
    rule!(
        "sub-constant",
        "subtracting a constant is adding its negation",
        [Sub],
        |dag, node| {
            let (value, constant) = dag.matches_constant(node, Sub)?;
            Some(dag.with_constant(Add, value, (-constant).signed()))
        }
    ),
    rule!(
        "cancel-self",
        "a value cancels itself",
        [Sub, Xor],
        |dag, node| {
            let [left, right] = dag.operands(node.node);
            (left == right).then(|| dag.constant(dag.ty(node), 0))
        }
    ),
    rule!(
        "mul-zero",
        "a product with zero is zero",
        [Mul, MulHu, MulHs],
        |dag, node| {
            let (_, factor) = dag.matches_constant(node, dag.opcode(node))?;
            factor.is_zero().then(|| dag.int(factor))
        }
    ),
    rule!(
        "mul-pow2",
        "multiplying by a power of two is a left shift",
        [Mul],
        |dag, node| {
            let (value, factor) = dag.matches_constant(node, Mul)?;
            Some(dag.shift(Shl, value, factor.exact_log2()?))
        }
    ),
    rule!(
        "mul-negative-pow2",
        "multiplying by minus a power of two is a shift and a negation",
        [Mul],
        |dag, node| {
            let (value, factor) = dag.matches_constant(node, Mul)?;
            let shifted = dag.shift(Shl, value, (-factor).exact_log2()?);
            Some(dag.negate(shifted))
        }
    ),
    rule!(
        "mul-shift-add",
        "two shifts and an addition are cheaper than calling a helper",
        [Mul],
        |dag, node| {
            let (value, factor) = dag.matches_constant(node, Mul)?;
            let (register, _) = dag.context.target.register_parts(dag.ty(node));
            let lowest = factor.with(1).shift_left(factor.trailing_zeros());
            let highest = (factor - lowest)
                .exact_log2()
                .filter(|_| !dag.context.is_legal(Mul, register))?;
            let [low, high] =
                [factor.trailing_zeros(), highest].map(|count| dag.shift(Shl, value, count));
            Some(dag.binary(Add, high, low))
        }
    ),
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
