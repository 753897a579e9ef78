//! Expansion: a value lives in two halves, which may have to be expanded in turn.

use dagdbg_trace::{NodeId, ValueType};
use smallvec::smallvec;

use super::expand_arithmetic as arithmetic;
use crate::dag::{Dag, LoadParts, StoreParts, Value};
use crate::legalize::Results;
use crate::opcode::Opcode::*;
use crate::opcode::{Condition, Extension};
use crate::types::bits_of;

/// The low and the high half.
pub(super) type Halves = [Value; 2];

/// The results of a node whose first one is expanded, which is bridged by a `build_pair`.
pub(super) fn results(dag: &mut Dag<'_>, node: NodeId) -> Option<Results> {
    let half = ValueType::Integer(bits_of(dag[node].types[0]) / 2);
    let (halves, other) = match dag[node].opcode {
        Load => load(dag, dag.as_load(node)?, half),
        Add | Sub | AddC | AddE | SubC | SubE | AddCarry | SubCarry => {
            arithmetic::add_or_subtract(dag, node)
        }
        _ => (halves(dag, node, half)?, None),
    };
    halves.iter().for_each(|half| dag.link(node, half.node));
    let mut results: Results = smallvec![dag.build_pair(halves)];
    results.extend(other.filter(|_| dag[node].types.len() > 1));
    Some(results)
}

fn halves(dag: &mut Dag<'_>, node: NodeId, half: ValueType) -> Option<Halves> {
    let (opcode, operands) = (dag[node].opcode, dag[node].operands.clone());
    Some(match (opcode, &operands[..]) {
        (And | Or | Xor, &[a, b]) => {
            let (a, b) = (dag.halves(a), dag.halves(b));
            [0, 1].map(|side| dag.binary(opcode, a[side], b[side]))
        }
        (Select, &[flag, a, b]) => {
            let (a, b) = (dag.halves(a), dag.halves(b));
            [0, 1].map(|side| dag.select(flag, a[side], b[side]))
        }
        (Mul, &[a, b]) => arithmetic::multiply(dag, a, b),
        (Shl | Srl | Sra, &[value, count]) => arithmetic::shift(dag, opcode, value, count),
        (Ctpop | Ctlz | Cttz, &[value]) => [
            arithmetic::count_bits(dag, opcode, value),
            dag.constant(half, 0),
        ],
        (Freeze, &[value]) => dag.halves(value).map(|half| dag.unary(Freeze, half)),
        (Bswap | BitReverse, &[value]) => {
            let [low, high] = dag.halves(value);
            [high, low].map(|half| dag.unary(opcode, half))
        }
        (AssertSext | AssertZext, &[value, _]) => dag.halves(value),
        (ExtractElement, &[whole, index]) => {
            let part = dag.op(ExtractElement, dag[node].types[0], &[whole, index]);
            dag.halves(part)
        }
        (AnyExtend | SignExtend | ZeroExtend, &[value]) => {
            let extension = opcode.extension()?;
            let low = dag.resize(extension, value, half);
            [low, filling(dag, extension, low)]
        }
        (SignExtendInReg, &[value, _]) => {
            let [low, high] = dag.halves(value);
            let bits = bits_of(dag.narrow_type(node));
            match bits.checked_sub(bits_of(half) + 1) {
                Some(above) => [
                    low,
                    dag.extend_in_register(Extension::Sign, high, above + 1),
                ],
                None => {
                    let low = dag.extend_in_register(Extension::Sign, low, bits);
                    [low, dag.sign_mask(low)]
                }
            }
        }
        _ => return None,
    })
}

/// The high half of a value that is an extension of `low`.
fn filling(dag: &mut Dag<'_>, extension: Extension, low: Value) -> Value {
    match extension {
        Extension::Any => dag.undef(dag.ty(low)),
        Extension::Zero => dag.constant(dag.ty(low), 0),
        Extension::Sign => dag.sign_mask(low),
    }
}

/// Also returns the chain.
fn load(dag: &mut Dag<'_>, load: LoadParts, half: ValueType) -> (Halves, Option<Value>) {
    let LoadParts {
        chain,
        address,
        access,
    } = load;
    let (extension, bits) = (access.extension().unwrap_or(Extension::Any), bits_of(half));
    if bits_of(access.ty) <= bits {
        let [low, chain] = dag.load_as((extension, half), chain, address, access);
        return ([low, filling(dag, extension, low)], Some(chain));
    }
    let (lower_address, lower) = dag.bits_in_memory(address, &access, 0..bits);
    let [low, low_chain] = dag.load(chain, lower_address, lower);
    let (upper_address, upper) = dag.bits_in_memory(address, &access, bits..bits_of(access.ty));
    let [high, high_chain] = dag.load_as((extension, half), chain, upper_address, upper);
    (
        [low, high],
        Some(dag.token_factor(&[low_chain, high_chain])),
    )
}

/// Rewrites a node that uses an expanded value.
pub(super) fn operand(dag: &mut Dag<'_>, node: NodeId) -> Option<Value> {
    let (ty, operands) = (dag[node].types[0], dag[node].operands.clone());
    Some(match (dag[node].opcode, &operands[..]) {
        (Truncate, &[value]) => {
            let [low, _] = dag.halves(value);
            dag.truncate(low, ty)
        }
        (ExtractElement, _) => dag.op(ExtractElement, ty, &operands),
        (Store, _) => store(dag, dag.as_store(node)?),
        (SetCC, &[left, right, code]) => compare(dag, ty, dag.condition(code), left, right),
        _ => return None,
    })
}

fn store(dag: &mut Dag<'_>, store: StoreParts) -> Value {
    let StoreParts {
        chain,
        value,
        address,
        access,
    } = store;
    let [low, high] = dag.halves(value);
    let bits = dag.bits(low);
    if bits_of(access.ty) <= bits {
        return dag.store(chain, low, address, access);
    }
    let stores = [(low, 0..bits), (high, bits..bits_of(access.ty))].map(|(half, part)| {
        let (address, access) = dag.bits_in_memory(address, &access, part);
        dag.store(chain, half, address, access)
    });
    dag.token_factor(&stores)
}

fn compare(
    dag: &mut Dag<'_>,
    ty: ValueType,
    condition: Condition,
    left: Value,
    right: Value,
) -> Value {
    let ([a_low, a_high], [b_low, b_high]) = (dag.halves(left), dag.halves(right));
    if condition.is_equality() {
        let low = dag.binary(Xor, a_low, b_low);
        let high = dag.binary(Xor, a_high, b_high);
        let (difference, zero) = (dag.binary(Or, low, high), dag.constant(dag.ty(low), 0));
        return dag.compare_as(ty, condition, difference, zero);
    }
    let by_high = dag.compare_as(ty, condition, a_high, b_high);
    // Nothing is below the least low half or above the greatest, so those cannot change the answer.
    let is_settled = match condition.is_reversed() {
        true => dag.is_all_ones(b_low),
        false => dag.is_zero(b_low),
    };
    if is_settled {
        return by_high;
    }
    let by_low = dag.compare_as(ty, condition.unsigned(), a_low, b_low);
    let is_tie = dag.compare(Condition::Eq, a_high, b_high);
    dag.select(is_tie, by_low, by_high)
}
