//! Expansions of the operations that move or count bits.
//!
//! Funnel shifts work at any width. The others need a power of two, from 8 up.

use dagdbg_trace::{NodeId, ValueType};

use super::expand::{Expansion, one};
use crate::dag::{Dag, Value};
use crate::int::low_bits;
use crate::opcode::Opcode::*;
use crate::opcode::{Extension, Opcode};
use crate::types::bits_of;

pub(super) fn expand(dag: &mut Dag<'_>, node: NodeId) -> Option<Expansion> {
    let operands = dag[node].operands.clone();
    match (dag[node].opcode, &operands[..]) {
        (Fshl, &[high, low, count]) => funnel_shift(dag, [Shl, Srl], high, low, count),
        (Fshr, &[high, low, count]) => funnel_shift(dag, [Srl, Shl], low, high, count),
        (Rotl, &[value, count]) => funnel_shift(dag, [Shl, Srl], value, value, count),
        (Rotr, &[value, count]) => funnel_shift(dag, [Srl, Shl], value, value, count),
        (Bswap, &[value]) => {
            let groups = powers_of_two(8, dag.bits(value));
            one(
                groups.fold(value, |value, size| swap_groups(dag, value, size)),
                "swaps of ever larger groups of bytes",
            )
        }
        (BitReverse, &[value]) => {
            let bytes = if dag.bits(value) > 8 {
                dag.unary(Bswap, value)
            } else {
                value
            };
            one(
                powers_of_two(1, 8).fold(bytes, |value, size| swap_groups(dag, value, size)),
                "a bswap, and swaps within each byte",
            )
        }
        (Ctpop, &[value]) => one(count_ones(dag, value), "sums of ever larger groups of bits"),
        (CtlzZeroUndef, &[value]) => one(
            dag.unary(Ctlz, value),
            "a ctlz whose answer for zero nobody needs",
        ),
        (CttzZeroUndef, &[value]) => one(
            dag.unary(Cttz, value),
            "a cttz whose answer for zero nobody needs",
        ),
        (Ctlz, &[value]) => {
            let smeared = powers_of_two(1, dag.bits(value)).fold(value, |value, count| {
                let shifted = dag.shift(Srl, value, count);
                dag.binary(Or, value, shifted)
            });
            let zeros = dag.not(smeared);
            one(
                dag.unary(Ctpop, zeros),
                "a count of the zeros left when the top one is copied downwards",
            )
        }
        (Cttz, &[value]) => {
            let (zeros, borrowed) = (dag.not(value), dag.with_constant(Add, value, -1));
            let trailing = dag.binary(And, zeros, borrowed);
            one(
                dag.unary(Ctpop, trailing),
                "a count of the zeros that subtracting one turns on",
            )
        }
        _ => None,
    }
}

fn powers_of_two(from: u32, below: u32) -> impl Iterator<Item = u32> {
    (from.ilog2()..below.ilog2()).map(|log| 1 << log)
}

/// Shifts `main` one way, and fills what it leaves from `filler`, shifted the other way.
fn funnel_shift(
    dag: &mut Dag<'_>,
    [forth, back]: [Opcode; 2],
    main: Value,
    filler: Value,
    count: Value,
) -> Option<Expansion> {
    const HOW: &str = "two shifts in opposite directions, joined";
    let bits = dag.bits(main);
    let amount_type = dag.count_type(dag.ty(main));
    let count = modulo_width(dag, count);
    let count = dag.resize(Extension::Zero, count, amount_type);
    let filling = match dag.as_constant(count).map(|count| count.unsigned() as u32) {
        Some(0) => return one(main, "its first operand when the count is zero"),
        Some(count) => dag.shift(back, filler, bits - count),
        // In two shifts, since one by the whole width would be poison.
        None => {
            let once = dag.shift(back, filler, 1);
            let most = dag.constant(amount_type, (bits - 1).into());
            let rest = dag.binary(Sub, most, count);
            dag.binary(back, once, rest)
        }
    };
    let shifted = dag.binary(forth, main, count);
    one(dag.binary(Or, shifted, filling), HOW)
}

/// What is left of `count` when it is divided by its own width.
fn modulo_width(dag: &mut Dag<'_>, count: Value) -> Value {
    const WORD: ValueType = ValueType::Integer(32);
    let bits = dag.bits(count);
    if bits.is_power_of_two() {
        let low = dag.resize(Extension::Zero, count, dag.count_type(dag.ty(count)));
        return dag.with_constant(And, low, (bits - 1).into());
    }
    if let Some(number) = dag.as_number(count, false) {
        return dag.big_constant(bits_of(WORD), &(number % bits));
    }
    if bits <= 64 {
        return dag.with_constant(URem, count, bits.into());
    }
    // No helper divides so wide a number, so this is long division by 16-bit digits.
    let zero = dag.constant(WORD, 0);
    (0..bits.div_ceil(16)).rev().fold(zero, |left, position| {
        let digits = dag.shift(Srl, count, 16 * position);
        let digits = dag.truncate(digits, WORD);
        let digit = dag.extend_in_register(Extension::Zero, digits, 16);
        let carried = dag.shift(Shl, left, 16);
        let both = dag.binary(Or, carried, digit);
        dag.with_constant(URem, both, bits.into())
    })
}

/// The lower of each two groups of `size` bits: `0x55…`, `0x33…`, `0x0f…` and so on.
fn lower_groups(size: u32) -> i128 {
    (u128::MAX / low_bits(2 * size) * low_bits(size)).cast_signed()
}

fn swap_groups(dag: &mut Dag<'_>, value: Value, size: u32) -> Value {
    // When there are only two groups, the shifts push the other one out by themselves.
    let mask = if 2 * size == dag.bits(value) {
        -1
    } else {
        lower_groups(size)
    };
    let lower = dag.with_constant(And, value, mask);
    let shifted = dag.shift(Srl, value, size);
    let up = dag.shift(Shl, lower, size);
    let down = dag.with_constant(And, shifted, mask);
    dag.binary(Or, up, down)
}

fn count_ones(dag: &mut Dag<'_>, value: Value) -> Value {
    let bits = dag.bits(value);
    let per_byte = powers_of_two(1, 8).fold(value, |sums, size| {
        let shifted = dag.shift(Srl, sums, size);
        let [lower, upper] =
            [sums, shifted].map(|groups| dag.with_constant(And, groups, lower_groups(size)));
        dag.binary(Add, lower, upper)
    });
    // The total fits a byte, so these sums need no masks.
    let total = powers_of_two(8, bits).fold(per_byte, |sums, size| {
        let shifted = dag.shift(Srl, sums, size);
        dag.binary(Add, sums, shifted)
    });
    dag.with_constant(And, total, 0xff)
}
