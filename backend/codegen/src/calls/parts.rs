//! Cutting a value into register-sized parts, and putting it together again.

use dagdbg_trace::{PassedAs, ValueType};
use smallvec::{SmallVec, smallvec};

use super::Parameter;
use super::convention::Placed;
use crate::dag::{Dag, Value};
use crate::opcode::{Extension, Opcode};
use crate::types::{bits_of, element_of, length_of, with_element};

type Parts = SmallVec<[Value; 2]>;

/// The parts that registers hold: lowest first, and element by element.
pub(crate) fn split(dag: &mut Dag<'_>, value: Value, extension: Extension) -> Parts {
    match dag.context.target.register_parts(element_of(dag.ty(value))) {
        (ValueType::Float(_), _) => dag.lanes(value).into(),
        (_, count) => split_elements(dag, value, extension, count),
    }
}

/// What each slot of a call gets. The parts that only round a width up are left out.
pub(super) fn for_slots(
    dag: &mut Dag<'_>,
    value: Value,
    extension: Extension,
    placed: &Placed,
) -> Parts {
    let (ty, slots) = (dag.ty(value), &placed.slots);
    let value = match placed.form {
        PassedAs::Floats => {
            return dag
                .lanes(value)
                .into_iter()
                .zip(slots)
                .map(|(it, slot)| boxed(dag, it, slot.ty))
                .collect();
        }
        PassedAs::Packed => dag.bitcast(value, packed_type(ty)),
        PassedAs::UpperBits => {
            let wide = dag.resize(Extension::Any, value, slots[0].ty);
            dag.shift(Opcode::Shl, wide, bits_of(slots[0].ty) - bits_of(ty))
        }
        PassedAs::Integers => value,
    };
    let (_, count) = dag.context.target.passed_parts(element_of(dag.ty(value)));
    let parts = split_elements(dag, value, extension, count)
        .into_iter()
        .zip(slots);
    parts
        .map(|(part, slot)| dag.resize(extension, part, slot.ty))
        .collect()
}

/// The reverse.
pub(super) fn of_slots(
    dag: &mut Dag<'_>,
    parts: &[Value],
    declared: &Parameter,
    form: PassedAs,
) -> Value {
    match form {
        PassedAs::Packed => {
            let whole = join(dag, parts, packed_type(declared.ty), Extension::Any);
            dag.bitcast(whole, declared.ty)
        }
        PassedAs::UpperBits => {
            let low = dag.shift(
                Opcode::Srl,
                parts[0],
                dag.bits(parts[0]) - bits_of(declared.ty),
            );
            dag.truncate(low, declared.ty)
        }
        PassedAs::Integers | PassedAs::Floats => join(dag, parts, declared.ty, declared.extension),
    }
}

fn packed_type(vector: ValueType) -> ValueType {
    ValueType::Integer(bits_of(vector) * length_of(vector))
}

/// With ones above it, a float is a NaN of the wider type.
fn boxed(dag: &mut Dag<'_>, float: Value, ty: ValueType) -> Value {
    if dag.bits(float) == bits_of(ty) {
        return dag.bitcast(float, ty);
    }
    let (bits, wide) = (dag.as_integer(float), ValueType::Integer(bits_of(ty)));
    let (low, ones) = (
        dag.resize(Extension::Any, bits, wide),
        dag.mask(wide, dag.bits(float)..bits_of(ty)),
    );
    let whole = dag.binary(Opcode::Or, low, ones);
    dag.bitcast(whole, ty)
}

fn split_elements(dag: &mut Dag<'_>, value: Value, extension: Extension, count: u32) -> Parts {
    let mut parts = Parts::new();
    for index in 0..length_of(dag.ty(value)) {
        let element = dag.lane(value, index);
        parts.extend(
            split_scalar(dag, element, extension)
                .into_iter()
                .take(count as usize),
        );
    }
    parts
}

fn split_scalar(dag: &mut Dag<'_>, value: Value, extension: Extension) -> Parts {
    let (part, count) = dag.context.target.integer_parts(dag.ty(value));
    let bits = dag.as_integer(value);
    let whole = dag.resize(extension, bits, ValueType::Integer(bits_of(part) * count));
    let mut parts: Parts = smallvec![whole];
    while parts.len() < count as usize {
        parts = parts
            .into_iter()
            .flat_map(|value| dag.halves(value))
            .collect();
    }
    parts
}

/// The value of type `ty` in `parts`, whose spare bits are known to be filled by `extension`.
pub(crate) fn join(
    dag: &mut Dag<'_>,
    parts: &[Value],
    ty: ValueType,
    extension: Extension,
) -> Value {
    let elements = parts.chunks(parts.len() / length_of(ty) as usize);
    let join = |parts| join_scalar(dag, parts, element_of(ty), extension);
    let elements: Parts = elements.map(join).collect();
    dag.of_lanes(ty, &elements)
}

fn join_scalar(dag: &mut Dag<'_>, parts: &[Value], ty: ValueType, extension: Extension) -> Value {
    let whole = match *parts {
        [only] if dag.ty(only) == ty => return only,
        [only] if dag.ty(only).is_float() => dag.as_integer(only),
        [only] => dag.assert_extended(extension, only, bits_of(ty)),
        _ => {
            let mut parts = parts.to_vec();
            while !parts.len().is_power_of_two() {
                parts.push(dag.undef(dag.ty(parts[0])));
            }
            pair_up(dag, &parts)
        }
    };
    from_whole_parts(dag, whole, ty)
}

fn pair_up(dag: &mut Dag<'_>, parts: &[Value]) -> Value {
    if let [only] = *parts {
        return only;
    }
    let (low, high) = parts.split_at(parts.len() / 2);
    let halves = [pair_up(dag, low), pair_up(dag, high)];
    dag.build_pair(halves)
}

/// The integers that an argument is stored as when it is passed by its address. The callee may
/// load whole parts, and trust what `signext` or `zeroext` says of the last.
pub(super) fn whole_parts_type(dag: &Dag<'_>, ty: ValueType) -> ValueType {
    let (part, count) = dag.context.target.passed_parts(element_of(ty));
    with_element(ty, ValueType::Integer(bits_of(part) * count))
}

pub(super) fn in_whole_parts(dag: &mut Dag<'_>, value: Value, extension: Extension) -> Value {
    let bits = dag.as_integer(value);
    dag.resize(extension, bits, whole_parts_type(dag, dag.ty(value)))
}

pub(super) fn from_whole_parts(dag: &mut Dag<'_>, whole: Value, ty: ValueType) -> Value {
    let bits = dag.truncate(whole, with_element(ty, ValueType::Integer(bits_of(ty))));
    dag.bitcast(bits, ty)
}
