//! Changing text by words and lines. A change of bytes seldom gets past a parser.

use fastrand::Rng;
use libfuzzer_sys::fuzzer_mutate;

const EDGE_NUMBERS: &str = "0 1 2 3 7 8 9 15 16 17 31 32 33 63 64 65 127 128 255 256 1024 2047 \
    2048 4096 32768 65535 65536 2147483647 2147483648 4294967295 4294967296 9223372036854775807 \
    18446744073709551615";

/// A mutator for libFuzzer, whose own takes every other turn.
pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let mut random = Rng::with_seed(seed.into());
    let text = str::from_utf8(&data[..size]).ok();
    let changed = text.and_then(|text| match random.u8(..8) {
        0 => Some(move_line(text, &mut random)),
        1..4 => replace_word(text, &mut random),
        _ => None,
    });
    match changed.filter(|changed| changed.len() <= max_size) {
        Some(changed) => {
            data[..changed.len()].copy_from_slice(changed.as_bytes());
            changed.len()
        }
        None => fuzzer_mutate(data, size, max_size),
    }
}

/// Removes a line, copies it to another place, or does both.
fn move_line(text: &str, random: &mut Rng) -> String {
    let mut lines: Vec<_> = text.split('\n').collect();
    let position = random.usize(..lines.len());
    let line = lines[position];
    if random.bool() {
        lines.remove(position);
    }
    if random.bool() {
        lines.insert(random.usize(..=lines.len()), line);
    }
    lines.join("\n")
}

/// Replaces a word in one place or in all, which turns `i32` into `i7` and keeps the types right.
fn replace_word(text: &str, random: &mut Rng) -> Option<String> {
    let is_letter = |character: char| character.is_ascii_alphanumeric() || character == '_';
    let pieces = text.split_inclusive(|character| !is_letter(character));
    let pieces: Vec<_> = pieces
        .map(|piece| piece.split_at(piece.trim_end_matches(|it| !is_letter(it)).len()))
        .collect();
    let words = (0..pieces.len()).filter(|&position| !pieces[position].0.is_empty());
    let words: Vec<_> = words.collect();
    let chosen = *random.choice(&words)?;
    let old = pieces[chosen].0;
    let stem = old.trim_end_matches(|character: char| character.is_ascii_digit());
    let new = if stem != old && random.bool() {
        stem.to_owned() + random.choice(Vec::from_iter(EDGE_NUMBERS.split(' ')))?
    } else {
        pieces[*random.choice(&words)?].0.to_owned()
    };

    let is_everywhere = random.bool();
    let mut changed = String::new();
    for (position, &(word, separator)) in pieces.iter().enumerate() {
        let is_replaced = position == chosen || is_everywhere && word == old;
        changed.extend([if is_replaced { &new } else { word }, separator]);
    }
    Some(changed)
}
