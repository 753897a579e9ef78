//! The operations that move or mix a vector's elements. When their turn comes, each element of their
//! operands is a value of its own, so they only have to pick among those.

use dagdbg_trace::{NodeId, ValueType};

use crate::dag::{Dag, Payload, Value};
use crate::journal::Why;
use crate::opcode::Opcode::*;
use crate::opcode::{Condition, Extension, Opcode};
use crate::types::{bits_of, element_of, length_of};

pub(super) fn rewrite(dag: &mut Dag<'_>, node: NodeId) -> Option<(Value, Why)> {
    let (ty, operands) = (dag[node].types[0], dag[node].operands.clone());
    let (value, rule, reason) = match (dag[node].opcode, &operands[..], dag[node].payload.clone()) {
        (ExtractVectorElt, &[vector, index], _) => (
            extract(dag, vector, index),
            "extract-element",
            "each element is a value of its own, so this picks one",
        ),
        (InsertVectorElt, &[vector, element, index], _) => (
            insert(dag, vector, element, index),
            "insert-element",
            "each element is a value of its own, so this replaces one",
        ),
        (VectorShuffle, &[left, right], Payload::Mask(mask)) => (
            shuffle(dag, ty, [left, right], &mask),
            "unroll-shuffle",
            "each element is a value of its own, so none has to move",
        ),
        (Bitcast, &[source], _) => (
            regroup(dag, source, ty),
            "regroup-bits",
            "each new element takes its bits from the old ones",
        ),
        (opcode, ..) => (
            reduce(dag, opcode.reduction()?, &operands)?,
            "unroll-reduction",
            "the elements are combined one after another",
        ),
    };
    Some((value, Why::new(rule, reason)))
}

/// Whether `index` is `position`. A narrow index cannot name the later elements at all.
fn is_at(dag: &mut Dag<'_>, index: Value, position: u32) -> Value {
    let index = dag.resize(Extension::Zero, index, dag.context.target.pointer_type);
    dag.compare_with(Condition::Eq, index, position.into())
}

fn extract(dag: &mut Dag<'_>, vector: Value, index: Value) -> Value {
    let ty = dag.ty(vector);
    if dag.as_constant(index).is_some() {
        return dag.op(ExtractVectorElt, element_of(ty), &[vector, index]);
    }
    let first = dag.lane(vector, 0);
    (1..length_of(ty)).fold(first, |earlier, position| {
        let (is_wanted, element) = (is_at(dag, index, position), dag.lane(vector, position));
        dag.select(is_wanted, element, earlier)
    })
}

fn insert(dag: &mut Dag<'_>, vector: Value, element: Value, index: Value) -> Value {
    let mut lanes = dag.lanes(vector);
    let known = dag.as_constant(index);
    for (lane, position) in lanes.iter_mut().zip(0..) {
        if known.is_none_or(|known| known.unsigned() == position.into()) {
            let is_wanted = is_at(dag, index, position);
            *lane = dag.select(is_wanted, element, *lane);
        }
    }
    dag.of_lanes(dag.ty(vector), &lanes)
}

fn shuffle(dag: &mut Dag<'_>, ty: ValueType, sources: [Value; 2], mask: &[Option<u32>]) -> Value {
    let length = length_of(dag.ty(sources[0]));
    let pick = |source: &Option<u32>| match *source {
        Some(index) if index < length => dag.lane(sources[0], index),
        Some(index) => dag.lane(sources[1], index - length),
        None => dag.undef(element_of(ty)),
    };
    let lanes: Vec<_> = mask.iter().map(pick).collect();
    dag.of_lanes(ty, &lanes)
}

/// The first element has the lowest bits, or on a big-endian target the highest.
fn regroup(dag: &mut Dag<'_>, source: Value, ty: ValueType) -> Value {
    let (from, to) = (dag.bits(source), bits_of(ty));
    let (is_big_endian, old_length) = (
        dag.context.target.is_big_endian(),
        length_of(dag.ty(source)),
    );
    let in_order = |index: u32, length: u32| {
        if is_big_endian {
            length - 1 - index
        } else {
            index
        }
    };
    let element = |index: u32| {
        let start = in_order(index, length_of(ty)) * to;
        let mut bits = dag.constant(ValueType::Integer(to), 0);
        for old in start / from..(start + to).div_ceil(from) {
            let piece = dag.lane(source, in_order(old, old_length));
            let piece = dag.as_integer(piece);
            let piece = dag.shift(Srl, piece, start.saturating_sub(old * from));
            let piece = dag.resize(Extension::Zero, piece, dag.ty(bits));
            let piece = dag.shift(Shl, piece, (old * from).saturating_sub(start));
            bits = dag.binary(Or, piece, bits);
        }
        dag.bitcast(bits, element_of(ty))
    };
    let lanes: Vec<_> = (0..length_of(ty)).map(element).collect();
    dag.of_lanes(ty, &lanes)
}

/// Floats must be taken in order, after the value to start with.
fn reduce(dag: &mut Dag<'_>, opcode: Opcode, operands: &[Value]) -> Option<Value> {
    let lanes: Vec<_> = operands.iter().flat_map(|it| dag.lanes(*it)).collect();
    lanes
        .into_iter()
        .reduce(|total, lane| dag.binary(opcode, total, lane))
}
