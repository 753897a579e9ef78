//! Cutting a value into register-sized parts, and putting it together again.

use dagdbg_trace::ValueType;
use smallvec::{SmallVec, smallvec};

use crate::dag::{Dag, Extension, Value, bits_of};

/// The parts that registers hold, lowest first.
pub(crate) fn split(dag: &mut Dag<'_>, value: Value, extension: Extension) -> SmallVec<[Value; 2]> {
    let (part, count) = dag.context.target.register_parts(dag.ty(value));
    let whole = dag.resize(extension, value, ValueType::Integer(bits_of(part) * count));
    let mut parts: SmallVec<_> = smallvec![whole];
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
    let whole = match *parts {
        [only] => dag.assert_extended(extension, only, bits_of(ty)),
        _ => {
            // A call leaves out the parts that only round the width up.
            let mut parts = parts.to_vec();
            while !parts.len().is_power_of_two() {
                parts.push(dag.undef(dag.ty(parts[0])));
            }
            pair_up(dag, &parts)
        }
    };
    dag.truncate(whole, ty)
}

fn pair_up(dag: &mut Dag<'_>, parts: &[Value]) -> Value {
    if let [only] = *parts {
        return only;
    }
    let (low, high) = parts.split_at(parts.len() / 2);
    let halves = [pair_up(dag, low), pair_up(dag, high)];
    dag.build_pair(halves)
}
