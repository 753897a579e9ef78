//! Rules for sums and products.

use smallvec::SmallVec;

use super::{Rule, rule};
use crate::opcode::Opcode::{self, *};
use crate::types::bits_of;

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
            let operands = SmallVec::<[_; 4]>::from_slice(&dag[node.node].operands);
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
            let (opcode, flags) = (dag.opcode(node), dag[node.node].flags);
            is_backwards.then(|| dag.op_with_flags(opcode, dag.ty(node), &[right, left], flags))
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
            let split = |(inner, other)| {
                let is_free = dag.has_one_use(inner) && dag.as_constant(other).is_none();
                Some((dag.matches_constant(inner, Add).filter(|_| is_free)?, other))
            };
            let mut orders = [(left, right), (right, left)].into_iter();
            let ((value, offset), other) = orders.find_map(split)?;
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
        "a factor with two ones, or one run of them, takes only shifts and one addition",
        [Mul],
        |dag, node| {
            let (value, factor) = dag.matches_constant(node, Mul)?;
            let zeros = factor.trailing_zeros();
            let lowest = factor.with(1).shift_left(zeros);
            let (opcode, highest) = [(Add, factor - lowest), (Sub, factor + lowest)]
                .into_iter()
                .find_map(|(opcode, rest)| Some((opcode, rest.exact_log2()?)))?;
            // A real multiplication needs two instructions as well.
            let (register, _) = dag.context.target.register_parts(dag.ty(node));
            if dag.context.is_legal(Mul, register)
                && (zeros > 0 || dag.bits(node) > bits_of(register))
            {
                return None;
            }
            let [low, high] = [zeros, highest].map(|count| dag.shift(Shl, value, count));
            Some(dag.binary(opcode, high, low))
        }
    ),
    rule!(
        "narrow-product",
        "the low half of a product needs only the low halves of its factors",
        [Truncate],
        |dag, node| {
            let ([product], ty) = (dag.operands(node.node), dag.ty(node));
            let factors = dag
                .matches::<2>(product, Mul)
                .filter(|_| dag.has_one_use(product))?;
            if dag.context.target.register_parts(dag.ty(product)).1 == 1 {
                return None;
            }
            let [left, right] = factors.map(|factor| dag.truncate(factor, ty));
            Some(dag.binary(Mul, left, right))
        }
    ),
    rule!(
        "cancel-addend",
        "subtracting what was added leaves the other addend",
        [Sub],
        |dag, node| {
            let [sum, taken] = dag.operands(node.node);
            let [left, right] = dag.matches(sum, Add)?;
            let mut pairs = [(left, right), (right, left)].into_iter();
            pairs.find_map(|(addend, other)| (addend == taken).then_some(other))
        }
    ),
];
