//! Changing a saved run inside its packing, whose checksums would refuse any change of bytes.

use dagdbg_trace::{pack_json, unpack_json};
use fastrand::Rng;
use libfuzzer_sys::fuzzer_mutate;
use serde_json::Value;

/// A mutator for libFuzzer, whose own takes one turn in eight.
pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let mut random = Rng::with_seed(seed.into());
    let parts = unpack(&data[..size]).filter(|_| random.u8(..8) > 0);
    let changed = parts.and_then(|mut parts| {
        let part = random.choice(&mut parts)?;
        change(part, &mut random);
        Some(pack(&parts))
    });
    match changed.filter(|changed| changed.len() <= max_size) {
        Some(changed) => {
            data[..changed.len()].copy_from_slice(&changed);
            changed.len()
        }
        None => fuzzer_mutate(data, size, max_size),
    }
}

fn unpack(file: &[u8]) -> Option<Vec<Value>> {
    let parts = unpack_json(file.to_vec()).ok()?;
    parts
        .iter()
        .map(|json| serde_json::from_slice(json).ok())
        .collect()
}

fn pack(parts: &[Value]) -> Vec<u8> {
    let parts = parts.iter().map(|part| part.to_string().into_bytes());
    pack_json(&Vec::from_iter(parts)).unwrap()
}

/// Walks down at random, and changes what it stops at.
fn change(value: &mut Value, random: &mut Rng) {
    match value {
        Value::Object(fields) => {
            if let Some(field) = random.choice(fields.values_mut()) {
                change(field, random);
            }
        }
        Value::Array(items) if !items.is_empty() => {
            let (first, second) = (random.usize(..items.len()), random.usize(..items.len()));
            match random.u8(..16) {
                0 => drop(items.remove(first)),
                1 => items.insert(second, items[first].clone()),
                2 => items.swap(first, second),
                3 => items.truncate(first),
                _ => change(&mut items[first], random),
            }
        }
        Value::Number(_) | Value::Null => {
            let numbers = [random.u32(..4), random.u32(..64), 1 << 16, u32::MAX];
            *value = random.choice(numbers).into();
        }
        Value::String(_) => *value = random.choice(["", "é\"\\\n\u{1b}", "ir", "asm"]).into(),
        Value::Bool(flag) => *flag = !*flag,
        Value::Array(_) => {}
    }
}
