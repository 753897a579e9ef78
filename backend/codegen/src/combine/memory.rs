//! Rules for chains, loads and stores. None of them adds, removes or resizes a volatile access.

use dagdbg_trace::ValueType;
use smallvec::smallvec;

use super::demanded::simplified;
use super::{Rule, rule};
use crate::dag::{Dag, ENTRY, LoadParts, Replacements, Value, replacing, result};
use crate::int::{Int, low_bits};
use crate::opcode::Extension;
use crate::opcode::Opcode::{self, *};
use crate::types::bits_of;

pub(super) const RULES: &[Rule] = &[
    rule!(
        "token-factor",
        "some of its chains are there twice, or wait for nothing",
        [TokenFactor],
        |dag, node| {
            let mut chains = Vec::new();
            for &chain in &dag[node.node].operands {
                if chain != ENTRY && !chains.contains(&chain) {
                    chains.push(chain);
                }
            }
            (chains.len() < dag[node.node].operands.len()).then(|| dag.token_factor(&chains))
        }
    ),
    rule!(
        "dead-load",
        "nothing uses the loaded value",
        [Load],
        |dag, node| {
            let load = plain_load(dag, node).filter(|_| !dag.is_used(node))?;
            Some(Replacements::from_elem((chain_of(node), load.chain), 1))
        }
    ),
    rule!(
        "forward-store",
        "the load reads what the store just before it wrote",
        [Load],
        |dag, node| {
            let load = plain_load(dag, node)?;
            let store = dag.as_store(load.chain.node)?;
            if store.address != load.address
                || store.access.ty != load.access.ty
                || store.access.is_volatile
            {
                return None;
            }
            let stored = dag.resize(Extension::Any, store.value, dag.ty(node));
            let extension = load.access.extension().unwrap_or(Extension::Any);
            let value = dag.extend_in_register(extension, stored, bits_of(load.access.ty));
            Some(replacing(node.node, &[value, load.chain]))
        }
    ),
    rule!(
        "extending-load",
        "the load can extend its value itself",
        [ZeroExtend, SignExtend, AnyExtend],
        |dag, node| {
            let (extension, [loaded]) = (dag.opcode(node).extension()?, dag.operands(node.node));
            let load = dag
                .as_load(loaded.node)
                .filter(|load| load.access.conversion.is_none())?;
            reload(dag, node, loaded, load, extension)
        }
    ),
    rule!(
        "extending-load-in-place",
        "the load can fill the upper bits itself",
        [And, SignExtendInReg],
        |dag, node| {
            let [loaded] = dag.operands(node.node);
            let load = dag.as_load(loaded.node)?;
            let (extension, bits) = match dag.matches_constant(node, And) {
                Some((_, mask)) => (
                    Extension::Zero,
                    Some(mask.unsigned().count_ones())
                        .filter(|ones| mask.unsigned() == low_bits(*ones))?,
                ),
                None => dag.extension_of(node)?,
            };
            let load = narrowed(dag, load, bits)?;
            reload(dag, node, loaded, load, extension)
        }
    ),
    rule!(
        "narrow-load",
        "only the low part of the loaded value is used",
        [Truncate],
        |dag, node| {
            let [loaded] = dag.operands(node.node);
            let load = narrowed(dag, dag.as_load(loaded.node)?, dag.bits(node))?;
            reload(dag, node, loaded, load, Extension::Any)
        }
    ),
    rule!(
        "narrow-shifted-load",
        "only the upper bytes of the loaded value are used",
        [Srl, Sra],
        |dag, node| {
            let (loaded, count) = dag.matches_shift(node, dag.opcode(node))?;
            let mut load = plain_load(dag, loaded).filter(|it| it.access.conversion.is_none())?;
            let bits = dag.bits(node) - count;
            let is_whole =
                count.is_multiple_of(8) && bits >= 8 && ValueType::Integer(bits).is_simple();
            if !is_whole || !dag.has_one_use(loaded) {
                return None;
            }
            (load.address, load.access) =
                dag.bits_in_memory(load.address, &load.access, count..count + bits);
            if load.access.place.align() < load.access.bytes() {
                return None;
            }
            let extension = if dag.opcode(node) == Sra {
                Extension::Sign
            } else {
                Extension::Zero
            };
            reload(dag, node, loaded, load, extension)
        }
    ),
    rule!(
        "store-undef",
        "whatever is in memory will do for an undefined value",
        [Store],
        |dag, node| {
            let store = dag.as_store(node.node)?;
            (dag.is_undef(store.value) && !store.access.is_volatile).then_some(store.chain)
        }
    ),
    rule!(
        "dead-store",
        "the store before it is overwritten before anything can read it",
        [Store],
        |dag, node| {
            let store = dag.as_store(node.node)?;
            let earlier = dag
                .as_store(store.chain.node)
                .filter(|earlier| !earlier.access.is_volatile)?;
            let is_covered =
                earlier.address == store.address && earlier.access.bytes() <= store.access.bytes();
            (is_covered && dag.has_one_use(store.chain))
                .then(|| Replacements::from_elem((store.chain, earlier.chain), 1))
        }
    ),
    rule!(
        "store-low-bits",
        "the store drops the upper bits that its operand takes care to fill",
        [Store],
        |dag, node| {
            let store = dag.as_store(node.node)?;
            let stored = Int::new(dag.bits(store.value), low_bits(bits_of(store.access.ty)));
            let value = simplified(dag, store.value, stored)?;
            Some(dag.store(store.chain, value, store.address, store.access))
        }
    ),
];

fn chain_of(load: Value) -> Value {
    result(load.node, 1)
}

fn plain_load(dag: &Dag<'_>, value: Value) -> Option<LoadParts> {
    dag.as_load(value.node)
        .filter(|load| !load.access.is_volatile)
}

/// The same load, of only its low `bits` bits.
fn narrowed(dag: &mut Dag<'_>, load: LoadParts, bits: u32) -> Option<LoadParts> {
    let is_same = bits == bits_of(load.access.ty);
    let is_possible = bits < bits_of(load.access.ty) && !load.access.is_volatile;
    let is_worthwhile = bits >= 8 && ValueType::Integer(bits).is_simple();
    ((is_same || is_possible) && is_worthwhile).then(|| {
        let (address, access) = dag.bits_in_memory(load.address, &load.access, 0..bits);
        LoadParts {
            address,
            access,
            ..load
        }
    })
}

/// Replaces `user` and the load `loaded`, which only it uses, by one load.
fn reload(
    dag: &mut Dag<'_>,
    user: Value,
    loaded: Value,
    load: LoadParts,
    extension: Extension,
) -> Option<Replacements> {
    let ty = dag.ty(user);
    // Other users of a load that leaves its upper bits open are content with any.
    let serves_all = dag.ty(loaded) == ty
        && dag[loaded.node]
            .access()
            .is_some_and(|old| (old.ty, old.extension()) == (load.access.ty, Some(Extension::Any)));
    let exists = ty == load.access.ty || dag.context.has_extending_load(extension, load.access.ty);
    if !exists || !(serves_all || dag.has_one_use(loaded)) {
        return None;
    }
    let [value, chain] = dag.load_as((extension, ty), load.chain, load.address, load.access);
    dag.link(loaded.node, value.node);
    let mut replacements: Replacements = smallvec![(user, value), (chain_of(loaded), chain)];
    replacements.extend(serves_all.then_some((loaded, value)));
    Some(replacements)
}
