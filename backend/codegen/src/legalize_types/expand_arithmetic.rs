//! Arithmetic on values that are in two halves.

use dagdbg_trace::{NodeId, ValueType};

use super::expand::Halves;
use crate::dag::{Dag, Value, result};
use crate::opcode::Opcode::*;
use crate::opcode::{Condition, Extension, Opcode};

/// Also returns the carry out, if the node has one.
pub(super) fn add_or_subtract(dag: &mut Dag<'_>, node: NodeId) -> (Halves, Option<Value>) {
    let opcode = dag[node].opcode;
    let [plain, first, next, carrying] = if matches!(opcode, Add | AddC | AddE | AddCarry) {
        [Add, AddC, AddE, AddCarry]
    } else {
        [Sub, SubC, SubE, SubCarry]
    };
    let [a, b] = dag.operands(node).map(|operand| dag.halves(operand));
    let carry_in = dag[node].operands.get(2).copied();
    let (register, count) = dag.context.target.register_parts(dag[node].types[0]);
    if [first, next].contains(&opcode) || dag.context.is_legal(first, register) {
        let opcodes = [if carry_in.is_some() { next } else { first }, next];
        ripple(dag, opcodes, [a, b], carry_in, ValueType::Glue)
    } else if opcode == carrying || count > 2 {
        let flag = dag.flag_type();
        let carry_in = carry_in.unwrap_or_else(|| dag.constant(flag, 0));
        ripple(dag, [carrying; 2], [a, b], Some(carry_in), flag)
    } else {
        (with_compared_carry(dag, plain, a, b), None)
    }
}

/// Two nodes, the first of which hands its carry to the second.
fn ripple(
    dag: &mut Dag<'_>,
    opcodes: [Opcode; 2],
    [a, b]: [Halves; 2],
    mut carry: Option<Value>,
    carry_type: ValueType,
) -> (Halves, Option<Value>) {
    let halves = [0, 1].map(|side| {
        let operands: Vec<_> = [a[side], b[side]].into_iter().chain(carry).collect();
        let node = dag.node(opcodes[side], &[dag.ty(a[side]), carry_type], &operands);
        carry = Some(result(node, 1));
        result(node, 0)
    });
    (halves, carry)
}

fn with_compared_carry(
    dag: &mut Dag<'_>,
    opcode: Opcode,
    [a_low, a_high]: Halves,
    [b_low, b_high]: Halves,
) -> Halves {
    let low = dag.binary(opcode, a_low, b_low);
    let carry = match opcode {
        Add => dag.compare(Condition::Ult, low, a_low),
        _ => dag.compare(Condition::Ult, a_low, b_low),
    };
    let carry = dag.resize(Extension::Zero, carry, dag.ty(low));
    let high = dag.binary(opcode, a_high, b_high);
    [low, dag.binary(opcode, high, carry)]
}

pub(super) fn multiply(dag: &mut Dag<'_>, a: Value, b: Value) -> Halves {
    let ([a_low, a_high], [b_low, b_high]) = (dag.halves(a), dag.halves(b));
    let low = dag.binary(Mul, a_low, b_low);
    let mut high = dag.binary(MulHu, a_low, b_low);
    for (a, b) in [(a_low, b_high), (a_high, b_low)] {
        // No combiner runs between the levels of a very wide product, which has many such zeros.
        if !dag.is_zero(a) && !dag.is_zero(b) {
            let product = dag.binary(Mul, a, b);
            high = dag.binary(Add, high, product);
        }
    }
    [low, high]
}

/// Bits move from the `source` half to the `sink` half, whichever way the shift goes.
struct Shift {
    /// What is done to the source.
    opcode: Opcode,
    /// What is done to the sink, which never copies a sign.
    forth: Opcode,
    back: Opcode,
    source: Value,
    sink: Value,
}

pub(super) fn shift(dag: &mut Dag<'_>, opcode: Opcode, value: Value, count: Value) -> Halves {
    let [low, high] = dag.halves(value);
    let shift = match opcode {
        Shl => Shift {
            opcode,
            forth: Shl,
            back: Srl,
            source: low,
            sink: high,
        },
        _ => Shift {
            opcode,
            forth: Srl,
            back: Shl,
            source: high,
            sink: low,
        },
    };
    let constant = dag.as_constant(count);
    let [source, sink] = match constant.and_then(|count| count.as_shift_of(dag.bits(value))) {
        Some(count) => shift.by_constant(dag, count),
        None => shift.by_variable(dag, count),
    };
    if opcode == Shl {
        [source, sink]
    } else {
        [sink, source]
    }
}

impl Shift {
    /// What is left in the source when all its bits have moved out.
    fn emptied(&self, dag: &mut Dag<'_>) -> Value {
        if self.opcode == Sra {
            dag.sign_mask(self.source)
        } else {
            dag.constant(dag.ty(self.source), 0)
        }
    }

    /// Each of these returns the new source and the new sink.
    fn by_constant(&self, dag: &mut Dag<'_>, count: u32) -> [Value; 2] {
        let bits = dag.bits(self.source);
        if count == 0 {
            return [self.source, self.sink];
        }
        if count >= bits {
            return [
                self.emptied(dag),
                dag.shift(self.opcode, self.source, count - bits),
            ];
        }
        let kept = dag.shift(self.forth, self.sink, count);
        let moved = dag.shift(self.back, self.source, bits - count);
        [
            dag.shift(self.opcode, self.source, count),
            dag.binary(Or, kept, moved),
        ]
    }

    /// No shift here is by the width of a half or more, which would be poison.
    fn by_variable(&self, dag: &mut Dag<'_>, count: Value) -> [Value; 2] {
        let bits = i128::from(dag.bits(self.source));
        let within = dag.with_constant(And, count, bits - 1);
        let source = dag.shift_by(self.opcode, self.source, within);
        let once = dag.shift(self.back, self.source, 1);
        let rest = dag.with_constant(Xor, within, bits - 1);
        let kept = dag.shift_by(self.forth, self.sink, within);
        let moved = dag.shift_by(self.back, once, rest);
        let sink = dag.binary(Or, kept, moved);
        let is_short = dag.compare_with(Condition::Ult, count, bits);
        let emptied = self.emptied(dag);
        [
            dag.select(is_short, source, emptied),
            dag.select(is_short, sink, source),
        ]
    }
}

/// The low half of a `ctpop`, `ctlz` or `cttz`. The high half is zero.
pub(super) fn count_bits(dag: &mut Dag<'_>, opcode: Opcode, value: Value) -> Value {
    let [low, high] = dag.halves(value);
    let [first, second] = if opcode == Ctlz {
        [high, low]
    } else {
        [low, high]
    };
    let (in_first, in_second) = (dag.unary(opcode, first), dag.unary(opcode, second));
    if opcode == Ctpop {
        return dag.binary(Add, in_first, in_second);
    }
    let stops_in_first = dag.compare_with(Condition::Ne, first, 0);
    let past_first = dag.with_constant(Add, in_second, dag.bits(first).into());
    dag.select(stops_in_first, in_first, past_first)
}
