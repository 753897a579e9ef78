//! Promotion: a value lives in the low bits of a wider type, and the other bits are whatever they
//! happen to be. An operation that can see those bits has to fill them first.

use dagdbg_trace::{NodeId, ValueType};
use smallvec::smallvec;

use super::{Results, with_operands};
use crate::dag::{Dag, Value, result as result_of};
use crate::opcode::Opcode::*;
use crate::opcode::{Condition, Extension, Opcode};
use crate::types::{bits_of, is_plain_integer};

/// `value` in the type `wide`, with its spare bits filled by `extension`.
fn widen(dag: &mut Dag<'_>, extension: Extension, value: Value, wide: ValueType) -> Value {
    let bits = dag.bits(value);
    // A small negative number is more likely to fit an immediate than a large positive one.
    let is_number = dag.as_constant(value).is_some() && bits > 1;
    let first = match is_number {
        true => Extension::Sign,
        false => Extension::Any,
    };
    let resized = dag.resize(first, value, wide);
    dag.extend_in_register(extension, resized, bits)
}

/// The results of a node whose first one is promoted, which is bridged by a `truncate`.
pub(crate) fn results(dag: &mut Dag<'_>, node: NodeId, wide: ValueType) -> Option<Results> {
    let mut results: Results = match dag.as_load(node) {
        Some(load) => {
            let extension = load.access.extension().unwrap_or(Extension::Any);
            dag.load_as((extension, wide), load.chain, load.address, load.access)
                .into()
        }
        None => smallvec![result(dag, node, wide)?],
    };
    dag.link(node, results[0].node);
    results[0] = dag.unfolded(Truncate, dag[node].types[0], &results[..1]);
    Some(results)
}

/// A value of type `wide` whose low bits are the node's result.
pub(crate) fn result(dag: &mut Dag<'_>, node: NodeId, wide: ValueType) -> Option<Value> {
    let (opcode, operands) = (dag[node].opcode, dag[node].operands.clone());
    let bits = dag.bits(result_of(node, 0));
    let spare = bits_of(wide) - bits;
    let widen = |dag: &mut Dag<'_>, value| widen(dag, needed_extension(opcode), value, wide);
    Some(match (opcode, &operands[..]) {
        (
            Add | Sub | Mul | And | Or | Xor | SDiv | SRem | UDiv | URem | SMin | SMax | UMin
            | UMax,
            &[a, b],
        ) => {
            let (a, b) = (widen(dag, a), widen(dag, b));
            dag.binary(opcode, a, b)
        }
        (Shl | Srl | Sra | SignExtendInReg, &[value, other]) => {
            let value = widen(dag, value);
            dag.binary(opcode, value, other)
        }
        (Abs | Ctpop | Freeze, &[value]) => {
            let value = widen(dag, value);
            dag.unary(opcode, value)
        }
        (MulHs | MulHu, &[a, b]) => {
            let (a, b) = (widen(dag, a), widen(dag, b));
            high_product(dag, opcode, [a, b], bits)
        }
        (Bswap | BitReverse, &[value]) => {
            let value = widen(dag, value);
            let reversed = dag.unary(opcode, value);
            dag.shift(Srl, reversed, spare)
        }
        (Ctlz, &[value]) => {
            let value = widen(dag, value);
            let count = dag.unary(Ctlz, value);
            dag.with_constant(Sub, count, spare.into())
        }
        (Cttz, &[value]) => {
            let value = widen(dag, value);
            // A one just above the value stops the count at the narrow width.
            let stop = dag.mask(wide, bits..bits + 1);
            let stopped = dag.binary(Or, value, stop);
            dag.unary(Cttz, stopped)
        }
        (Select, &[flag, a, b]) => {
            let (a, b) = (widen(dag, a), widen(dag, b));
            dag.select(flag, a, b)
        }
        (SetCC, &[left, right, code]) => {
            let flag = dag.compare_by(code, left, right);
            dag.resize(Extension::Zero, flag, wide)
        }
        (FpToSint | FpToUint, &[value]) => dag.unfolded(opcode, wide, &[value]),
        (AssertSext | AssertZext, &[value, _]) => widen(dag, value),
        (Truncate | AnyExtend | SignExtend | ZeroExtend, &[value]) => {
            dag.resize(opcode.extension().unwrap_or(Extension::Any), value, wide)
        }
        _ => return None,
    })
}

/// What an operation needs in the spare bits of its operands.
fn needed_extension(opcode: Opcode) -> Extension {
    match opcode {
        SDiv | SRem | SMin | SMax | Sra | Abs | MulHs => Extension::Sign,
        UDiv | URem | UMin | UMax | Srl | Ctpop | Ctlz | MulHu => Extension::Zero,
        _ => Extension::Any,
    }
}

/// The bits from `bits` up of the product of two extended factors.
fn high_product(dag: &mut Dag<'_>, opcode: Opcode, [a, b]: [Value; 2], bits: u32) -> Value {
    let wide = dag.bits(a);
    if wide >= 2 * bits {
        let product = dag.binary(Mul, a, b);
        return dag.shift(Srl, product, bits);
    }
    let at_the_top = dag.shift(Shl, a, wide - bits);
    dag.binary(opcode, at_the_top, b)
}

/// Rewrites a node that uses a value which is promoted to `wide`.
pub(crate) fn operand(dag: &mut Dag<'_>, node: NodeId, wide: ValueType) -> Option<Value> {
    let (opcode, ty) = (dag[node].opcode, dag[node].types[0]);
    let mut operands = dag[node].operands.clone();
    match opcode {
        Truncate | AnyExtend | SignExtend | ZeroExtend => {
            let extension = opcode.extension().unwrap_or(Extension::Any);
            let value = widen(dag, extension, operands[0], wide);
            return Some(dag.resize(extension, value, ty));
        }
        Store => {
            let store = dag.as_store(node)?;
            let value = widen(dag, Extension::Any, store.value, wide);
            return Some(dag.store(store.chain, value, store.address, store.access));
        }
        SetCC => {
            let sides = [operands[0], operands[1]];
            let extension = comparison_extension(dag, dag.condition(operands[2]), sides, wide);
            for side in &mut operands[..2] {
                *side = widen(dag, extension, *side, wide);
            }
        }
        SintToFp => operands[0] = widen(dag, Extension::Sign, operands[0], wide),
        UintToFp => operands[0] = widen(dag, Extension::Zero, operands[0], wide),
        Select => operands[0] = widen(dag, Extension::Zero, operands[0], wide),
        BrCond => operands[1] = widen(dag, Extension::Zero, operands[1], wide),
        _ => return None,
    }
    Some(with_operands(dag, node, &operands))
}

/// Copying the sign keeps the unsigned order too. That is the better way if the signs are there
/// already, or if the target has an instruction for it that it lacks for zeros.
fn comparison_extension(
    dag: &mut Dag<'_>,
    condition: Condition,
    sides: [Value; 2],
    wide: ValueType,
) -> Extension {
    let narrow = dag.ty(sides[0]);
    let mut has_sign_already = |side: Value| {
        let widened = widen(dag, Extension::Any, side, wide);
        is_plain_integer(wide) && dag.sign_bits(widened) > bits_of(wide) - dag.bits(side)
    };
    let has_signs = sides.into_iter().all(&mut has_sign_already);
    if has_signs
        || dag
            .context
            .target
            .options
            .sign_extended_types
            .contains(&narrow)
    {
        Extension::Sign
    } else {
        condition.extension()
    }
}
