//! The operations on floats that are simple enough to be done on their bits.

use dagdbg_trace::{NodeId, ValueType};

use crate::dag::{Dag, Format, Payload, Value};
use crate::int::Int;
use crate::journal::Why;
use crate::opcode::Opcode::*;
use crate::opcode::{Condition, Extension, Opcode};

/// A float, as an integer.
#[derive(Clone, Copy)]
struct Bits {
    value: Value,
    format: Format,
}

pub(super) fn rewrite(dag: &mut Dag<'_>, node: NodeId) -> Option<(Value, Why)> {
    let opcode = dag[node].opcode;
    let ty = dag[node].types[0];
    let operands = dag[node].operands.clone();
    let reason = match opcode {
        FNeg | FAbs | FCopySign => "only the sign bit changes",
        FMinimum | FMaximum | FMinimumNum | FMaximumNum => "the bits of floats tell their order",
        IsFpClass => "each class of floats is a range of bit patterns",
        _ => return None,
    };
    let first = Bits::of(dag, operands[0]);
    let value = match opcode {
        FNeg => first.with(dag, Xor, first.format.sign()),
        FAbs => first.magnitude(dag),
        IsFpClass => first.is_in_classes(dag, operands[1], ty)?,
        _ => {
            let second = Bits::of(dag, operands[1]);
            match opcode {
                FCopySign => first.with_sign_of(dag, second),
                _ => extreme(dag, opcode, [first, second]),
            }
        }
    };
    dag.link(node, value.node);
    Some((dag.bitcast(value, ty), Why::new("soften-bits", reason)))
}

impl Bits {
    fn of(dag: &mut Dag<'_>, float: Value) -> Self {
        Self {
            format: Format::of(dag.ty(float)),
            value: dag.as_integer(float),
        }
    }

    fn constant(self, dag: &mut Dag<'_>, bits: u128) -> Value {
        dag.int(Int::new(dag.bits(self.value), bits))
    }

    fn with(self, dag: &mut Dag<'_>, opcode: Opcode, bits: u128) -> Value {
        dag.with_constant(opcode, self.value, bits.cast_signed())
    }

    fn magnitude(self, dag: &mut Dag<'_>) -> Value {
        self.with(dag, And, !self.format.sign())
    }

    fn with_sign_of(self, dag: &mut Dag<'_>, other: Self) -> Value {
        let magnitude = self.magnitude(dag);
        let sign = other.with(dag, And, other.format.sign());
        dag.binary(Or, magnitude, sign)
    }

    fn is_nan(self, dag: &mut Dag<'_>) -> Value {
        let magnitude = self.magnitude(dag);
        dag.compare_with(
            Condition::Ugt,
            magnitude,
            self.format.infinity().cast_signed(),
        )
    }

    /// A signed integer that is in the same order, with -0 below +0.
    fn rank(self, dag: &mut Dag<'_>) -> Value {
        let sign = dag.sign_mask(self.value);
        let flips = dag.shift(Srl, sign, 1);
        dag.binary(Xor, self.value, flips)
    }

    /// `classes` has a bit for each of: signalling and quiet NaN; then infinite, normal, subnormal
    /// and zero below zero; then the same the other way round above it.
    fn is_in_classes(self, dag: &mut Dag<'_>, classes: Value, ty: ValueType) -> Option<Value> {
        let Payload::Constant(classes) = dag[classes.node].payload else {
            return None;
        };
        let format = self.format;
        let normal = format.least_normal();
        let infinity = format.infinity();
        let quiet = format.quiet_nan();
        let positive = [0..1, 1..normal, normal..infinity, infinity..infinity + 1];
        let magnitude = self.magnitude(dag);
        let nans = [infinity + 1..quiet, quiet..format.sign()].map(|range| (magnitude, 0, range));
        let below = positive
            .clone()
            .map(|range| (self.value, format.sign(), range));
        let above = positive.map(|range| (self.value, 0, range));
        let ranges = nans.into_iter().chain(below.into_iter().rev()).chain(above);
        let mut holds = dag.constant(dag.flag_type(), 0);
        for (class, (value, sign, range)) in ranges.enumerate() {
            if classes.unsigned() >> class & 1 == 1 {
                let distance = dag.with_constant(Sub, value, (sign | range.start).cast_signed());
                let length = self.constant(dag, range.end - range.start);
                let is_inside = dag.compare(Condition::Ult, distance, length);
                holds = dag.binary(Or, holds, is_inside);
            }
        }
        Some(dag.resize(Extension::Zero, holds, ty))
    }
}

fn extreme(dag: &mut Dag<'_>, opcode: Opcode, [a, b]: [Bits; 2]) -> Value {
    let better = match opcode {
        FMinimum | FMinimumNum => Condition::Lt,
        _ => Condition::Gt,
    };
    let (first, second) = (a.rank(dag), b.rank(dag));
    let prefers_a = dag.compare(better, first, second);
    let chosen = dag.select(prefers_a, a.value, b.value);
    let (a_is_nan, b_is_nan) = (a.is_nan(dag), b.is_nan(dag));
    if let FMinimumNum | FMaximumNum = opcode {
        let chosen = dag.select(b_is_nan, a.value, chosen);
        return dag.select(a_is_nan, b.value, chosen);
    }
    let any_nan = dag.binary(Or, a_is_nan, b_is_nan);
    let nan = a.constant(dag, a.format.quiet_nan());
    dag.select(any_nan, nan, chosen)
}
