//! Changing a saved run inside its packing, whose checksums would refuse any change of bytes.

use dagdbg_trace::{pack_json, unpack_json};
use fastrand::Rng;
use libfuzzer_sys::fuzzer_mutate;
use serde_json::Value;

const FIRST_LINE: &[u8] = b"dagdbg run 2\n";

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
    let mut rest = file.strip_prefix(FIRST_LINE)?;
    let mut parts = Vec::new();
    while let Some((length, after)) = rest.split_first_chunk() {
        let (part, after) = after.split_at_checked(u64::from_le_bytes(*length) as usize)?;
        parts.push(serde_json::from_slice(&unpack_json(part).ok()?).ok()?);
        rest = after;
    }
    Some(parts)
}

fn pack(parts: &[Value]) -> Vec<u8> {
    let mut file = FIRST_LINE.to_vec();
    for part in parts {
        let packed = pack_json(part.to_string().as_bytes()).unwrap();
        file.extend((packed.len() as u64).to_le_bytes());
        file.extend(packed);
    }
    file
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
