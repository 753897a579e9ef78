//! What the compiler can tell about a value's bits.

use dagdbg_trace::{DagState, KnownBits, Node, ResultType, ValueType};

use super::{Fact, Section};
use crate::phrase::{Phrase, Role};

/// A longer run of like bits is written with its length.
const MAX_RUN: usize = 8;

pub(super) fn facts(state: &DagState, node: &Node) -> Vec<Fact<'static>> {
    let all = &state.known_bits;
    let first = all.partition_point(|(value, _)| value.node < node.id);
    let mut facts = Vec::new();
    for (value, known) in all[first..]
        .iter()
        .take_while(|(value, _)| value.node == node.id)
    {
        let Some(&ResultType::Known(ValueType::Integer(width))) =
            node.types.get(value.result as usize)
        else {
            continue;
        };
        if known.zeros | known.ones != 0 {
            let text = Phrase::of(Role::Dim, "bits ").with(Role::Constant, spelled(*known, width));
            facts.push(Section::Results.fact(text));
        }
        if known.sign_bits > 1 {
            let text = Phrase::of(Role::Dim, format_args!("{} sign bits", known.sign_bits));
            facts.push(Section::Results.fact(text));
        }
    }
    facts
}

/// From the top: `0×24 ????1000`.
fn spelled(known: KnownBits, width: u32) -> String {
    let digit = |bit: u32| match (known.zeros >> bit & 1, known.ones >> bit & 1) {
        (1, _) => '0',
        (_, 1) => '1',
        _ => '?',
    };
    let digits: Vec<_> = (0..width.min(u128::BITS)).rev().map(digit).collect();
    let runs = digits.chunk_by(|a, b| a == b).map(|run| match run.len() {
        length if length > MAX_RUN => format!(" {}×{length} ", run[0]),
        _ => String::from_iter(run),
    });
    let text: String = runs.collect();
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
