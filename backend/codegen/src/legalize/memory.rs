//! Loads and stores that no instruction can do as they are.

use dagdbg_trace::{Location, NodeId, ValueType};
use smallvec::{SmallVec, smallvec};

use crate::dag::{Access, Dag, LoadParts, StoreParts, Value, replacing};
use crate::journal::Why;
use crate::opcode::{Extension, Opcode};
use crate::types::bits_of;

#[derive(Clone, Copy)]
pub(super) enum Problem {
    PartOfAByte,
    OddSize,
    Misaligned,
    NoSuchExtension,
}

pub(super) fn problem(dag: &Dag<'_>, node: NodeId) -> Option<Problem> {
    let access = dag[node].access()?;
    if !bits_of(access.ty).is_multiple_of(8) {
        Some(Problem::PartOfAByte)
    } else if !access.bytes().is_power_of_two() {
        Some(Problem::OddSize)
    } else if access.place.align() < access.bytes() {
        Some(Problem::Misaligned)
    } else {
        let lacks = |extension| !dag.context.has_extending_load(extension, access.ty);
        access
            .extension()
            .is_some_and(lacks)
            .then_some(Problem::NoSuchExtension)
    }
}

pub(super) fn rewrite(dag: &mut Dag<'_>, node: NodeId, problem: Problem) {
    let values: SmallVec<[_; 2]> = match (dag.as_load(node), dag.as_store(node)) {
        (Some(load), _) => rewrite_load(dag, load, dag[node].types[0], problem).into(),
        (_, Some(store)) => smallvec![rewrite_store(dag, store, problem)],
        _ => return,
    };
    dag.commit(node, &replacing(node, &values), |dag| match problem {
        Problem::PartOfAByte => {
            Why::new("whole-bytes", "memory is read and written in whole bytes")
        }
        Problem::OddSize => Why::new(
            "split-access",
            "the size is no power of two, so it takes two accesses",
        ),
        Problem::Misaligned => Why::new(
            "split-access",
            "the address may be misaligned, so it takes two narrower accesses",
        ),
        Problem::NoSuchExtension => Why::new(
            "expand-load",
            "the target has no such load, so the extension is done apart",
        )
        .at_any(load_action(dag, node)),
    });
}

/// The line of the description that says what to do with an extending load.
fn load_action<'a>(dag: &Dag<'a>, load: NodeId) -> Option<&'a Location> {
    let (access, context) = (dag[load].access()?, dag.context);
    let key = (access.conversion?, access.ty);
    let setting = context
        .target
        .actions
        .extending_load(key, context.target.features);
    Some(&setting?.location)
}

/// The lower and the upper part of an access, with their addresses. The first in memory is a power
/// of two of bytes.
fn split(dag: &mut Dag<'_>, address: Value, access: &Access) -> [(Value, Access); 2] {
    let bits = bits_of(access.ty);
    let first = bits.next_power_of_two() / 2;
    let low = if dag.context.target.is_big_endian() {
        bits - first
    } else {
        first
    };
    [0..low, low..bits].map(|part| dag.bits_in_memory(address, access, part))
}

fn whole_bytes(access: &Access) -> Access {
    access.part(0, bits_of(access.ty).next_multiple_of(8))
}

fn rewrite_load(dag: &mut Dag<'_>, load: LoadParts, ty: ValueType, problem: Problem) -> [Value; 2] {
    let LoadParts {
        chain,
        address,
        access,
    } = load;
    let extension = access.extension().unwrap_or(Extension::Any);
    if let Problem::OddSize | Problem::Misaligned = problem {
        let [(lower_address, lower), (upper_address, upper)] = split(dag, address, &access);
        let low_bits = bits_of(lower.ty);
        let [low, low_chain] = dag.load_as((Extension::Zero, ty), chain, lower_address, lower);
        let [high, high_chain] = dag.load_as((extension, ty), chain, upper_address, upper);
        let high = dag.shift(Opcode::Shl, high, low_bits);
        return [
            dag.binary(Opcode::Or, high, low),
            dag.token_factor(&[low_chain, high_chain]),
        ];
    }
    let bytes = whole_bytes(&access);
    let [value, chain] = match problem {
        // With no extending load at all, a register of the narrow type takes the value first.
        Problem::NoSuchExtension if extension == Extension::Any => {
            let other = [Extension::Zero, Extension::Sign]
                .into_iter()
                .find(|other| dag.context.has_extending_load(*other, access.ty));
            let loaded = other.map_or((extension, bytes.ty), |other| (other, ty));
            dag.load_as(loaded, chain, address, bytes)
        }
        _ => dag.load_as((Extension::Any, ty), chain, address, bytes),
    };
    let value = dag.resize(Extension::Any, value, ty);
    [
        dag.extend_in_register(extension, value, bits_of(access.ty)),
        chain,
    ]
}

fn rewrite_store(dag: &mut Dag<'_>, store: StoreParts, problem: Problem) -> Value {
    let StoreParts {
        chain,
        value,
        address,
        access,
    } = store;
    if let Problem::PartOfAByte = problem {
        let clean = dag.extend_in_register(Extension::Zero, value, bits_of(access.ty));
        return dag.store(chain, clean, address, whole_bytes(&access));
    }
    let [(lower_address, lower), (upper_address, upper)] = split(dag, address, &access);
    let high = dag.shift(Opcode::Srl, value, bits_of(lower.ty));
    let stores = [
        dag.store(chain, value, lower_address, lower),
        dag.store(chain, high, upper_address, upper),
    ];
    dag.token_factor(&stores)
}
