//! Vectors, which no register holds. One of odd length is widened to a power of two, a longer one is
//! split in halves, and one of a single element is scalarized.

mod lanes;

use dagdbg_trace::{NodeId, TypeAction, ValueType};
use smallvec::smallvec;

use super::{action, commit};
use crate::dag::{Access, Dag, LoadParts, StoreParts, Value, replacing, result};
use crate::fault::Result;
use crate::journal::Why;
use crate::legalize::Results;
use crate::opcode::Opcode::*;
use crate::types::{bits_of, element_of, length_of, vector_of};

/// `ty` is the first vector type among the node's results and operands.
pub(super) fn legalize(dag: &mut Dag<'_>, node: NodeId, ty: ValueType) -> Result<()> {
    if let Some((values, why)) = whole_vector(dag, node, ty) {
        dag.commit(node, &replacing(node, &values), |_| why);
        return Ok(());
    }
    let (rule, values) = match (action(dag, ty), dag.as_load(node), dag.as_store(node)) {
        (TypeAction::Scalarize(_), Some(parts), _) => ("scalarize-vector", load_one(dag, parts)),
        (TypeAction::Scalarize(_), _, Some(parts)) => ("scalarize-vector", store_one(dag, parts)),
        (_, Some(parts), _) => ("split-vector", load_in_two(dag, parts)),
        (_, _, Some(parts)) => ("split-vector", store_in_two(dag, parts)),
        (TypeAction::Widen(wide), ..) => ("widen-vector", widen(dag, node, length_of(wide))),
        (TypeAction::Split(half), ..) => ("split-vector", split(dag, node, length_of(half))),
        _ => ("scalarize-vector", scalarize(dag, node)),
    };
    commit(dag, node, Some(values), rule, ty)
}

/// The nodes that do not treat each element by itself.
fn whole_vector(dag: &mut Dag<'_>, node: NodeId, ty: ValueType) -> Option<(Results, Why)> {
    if bits_of(ty).is_multiple_of(8) || dag[node].access().is_none() {
        return lanes::rewrite(dag, node).map(|(value, why)| (smallvec![value], why));
    }
    let bits = bits_of(ty) * length_of(ty);
    let values = if let Some(load) = dag.as_load(node) {
        let [packed, chain] = dag.load(load.chain, load.address, load.access.part(0, bits));
        smallvec![dag.bitcast(packed, ty), chain]
    } else {
        let store = dag.as_store(node)?;
        let packed = dag.bitcast(store.value, ValueType::Integer(bits));
        let access = store.access.part(0, bits);
        smallvec![dag.store(store.chain, packed, store.address, access)]
    };
    let reason = "elements that are not whole bytes lie in memory as one integer";
    Some((values, Why::new("pack-vector", reason)))
}

/// The same operation on the elements from `start` on.
fn on_slice(dag: &mut Dag<'_>, node: NodeId, start: u32, count: u32) -> NodeId {
    let mut operands = dag[node].operands.clone();
    for operand in &mut operands {
        if dag.ty(*operand).is_fixed_vector() {
            *operand = dag.slice(*operand, start, count);
        }
    }
    let types = dag[node]
        .types
        .iter()
        .map(|ty| vector_of(element_of(*ty), count));
    let part = dag.node_like(node, &Vec::from_iter(types), &operands);
    dag.link(node, part);
    part
}

/// One for each result of `node`.
fn bridges(
    dag: &mut Dag<'_>,
    node: NodeId,
    mut bridge: impl FnMut(&mut Dag<'_>, ValueType, u32) -> Value,
) -> Results {
    let types = dag[node].types.clone();
    types
        .into_iter()
        .zip(0..)
        .map(|(ty, index)| bridge(dag, ty, index))
        .collect()
}

fn widen(dag: &mut Dag<'_>, node: NodeId, count: u32) -> Results {
    let (wide, start) = (on_slice(dag, node, 0, count), dag.lane_index(0));
    bridges(dag, node, |dag, ty, index| {
        dag.unfolded(ExtractSubvector, ty, &[result(wide, index), start])
    })
}

fn split(dag: &mut Dag<'_>, node: NodeId, half: u32) -> Results {
    let halves = [0, half].map(|start| on_slice(dag, node, start, half));
    bridges(dag, node, |dag, ty, index| {
        dag.unfolded(ConcatVectors, ty, &halves.map(|half| result(half, index)))
    })
}

fn scalarize(dag: &mut Dag<'_>, node: NodeId) -> Results {
    let mut operands = dag[node].operands.clone();
    operands
        .iter_mut()
        .for_each(|operand| *operand = dag.lane(*operand, 0));
    let types: Vec<_> = dag[node].types.iter().copied().map(element_of).collect();
    let scalars: Results = match (dag[node].opcode, &operands[..], &types[..]) {
        (VSelect, &[flag, if_true, if_false], _) => smallvec![dag.select(flag, if_true, if_false)],
        (opcode @ (Shl | Srl | Sra), &[value, count], _) => {
            smallvec![dag.shift_by(opcode, value, count)]
        }
        (opcode, _, &[ty]) => smallvec![dag.op_with_flags(opcode, ty, &operands, dag[node].flags)],
        _ => {
            let scalar = dag.node_like(node, &types, &operands);
            (0..types.len() as u32)
                .map(|index| result(scalar, index))
                .collect()
        }
    };
    dag.link(node, scalars[0].node);
    bridges(dag, node, |dag, ty, index| {
        dag.splat(ty, scalars[index as usize])
    })
}

fn load_one(dag: &mut Dag<'_>, load: LoadParts) -> Results {
    let access = load.access.part_as(0, element_of(load.access.ty));
    let [element, chain] = dag.load(load.chain, load.address, access);
    smallvec![dag.splat(load.access.ty, element), chain]
}

fn store_one(dag: &mut Dag<'_>, store: StoreParts) -> Results {
    let element = dag.lane(store.value, 0);
    let access = store.access.part_as(0, dag.ty(element));
    smallvec![dag.store(store.chain, element, store.address, access)]
}

/// A part of a vector in memory.
struct Piece {
    start: u32,
    address: Value,
    access: Access,
}

/// A vector of odd length is not widened here, since that would touch the memory after it.
fn pieces(dag: &mut Dag<'_>, address: Value, access: &Access) -> [Piece; 2] {
    let (element, length) = (element_of(access.ty), length_of(access.ty));
    let middle = length.next_power_of_two() / 2;
    [(0, middle), (middle, length - middle)].map(|(start, count)| {
        let offset = u64::from(start) * u64::from(bits_of(element) / 8);
        Piece {
            start,
            address: dag.address_within(address, offset),
            access: access.part_as(offset, vector_of(element, count)),
        }
    })
}

fn load_in_two(dag: &mut Dag<'_>, load: LoadParts) -> Results {
    let pieces = pieces(dag, load.address, &load.access);
    let [[low, first], [high, second]] =
        pieces.map(|it| dag.load(load.chain, it.address, it.access));
    let vector = if dag.ty(low) == dag.ty(high) {
        dag.unfolded(ConcatVectors, load.access.ty, &[low, high])
    } else {
        let lanes = [dag.lanes(low), dag.lanes(high)].concat();
        dag.of_lanes(load.access.ty, &lanes)
    };
    smallvec![vector, dag.token_factor(&[first, second])]
}

fn store_in_two(dag: &mut Dag<'_>, store: StoreParts) -> Results {
    let stores = pieces(dag, store.address, &store.access).map(|piece| {
        let part = dag.slice(store.value, piece.start, length_of(piece.access.ty));
        dag.store(store.chain, part, piece.address, piece.access)
    });
    smallvec![dag.token_factor(&stores)]
}
