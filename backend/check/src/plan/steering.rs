//! Steering inputs to the edge of each comparison, and so to both sides of each branch.
//!
//! The value that is wanted of an operand is passed backwards through the operations that made it,
//! with all other operands as a scout found them, until it comes to an input. That may miss, as
//! where an input has two uses, and the trial is then just one more.

use dashu_int::IBig;
use fastrand::Rng;
use rustc_hash::FxHashSet;

use super::{Derivations, SCOUTS};
use crate::arithmetic::{Function, limits};
use crate::column::{Call, Column};
use crate::float::FloatOperation;
use crate::inputs::Inputs;
use crate::operation::{Exact, Operation};
use crate::word::Sign::{Signed, Unsigned};
use crate::word::{Word, ones};
use crate::world::{Source, random_for};

/// How far from an edge its trials are.
const NUDGES: [i8; 3] = [0, -1, 1];
/// Each edge is tried alone, and together with others, which gets past a conjunction.
const TRIALS_PER_EDGE: usize = 2 * NUDGES.len();
const MAX_TRIALS: usize = 48;
/// How many operations may lie between an edge and its input.
const MAX_DEPTH: usize = 24;

pub(super) fn trials(derivations: &Derivations<'_>) -> Vec<Inputs> {
    let calls = derivations.calls.iter().map(|(_, call)| *call);
    let edges = Vec::from_iter(calls.filter(|(function, _)| has_edge(function.operation)));
    let count = MAX_TRIALS.min(TRIALS_PER_EDGE * edges.len());
    let trial = |number: usize| {
        let mut steering = Steering {
            derivations,
            scout: number % SCOUTS.len(),
            random: random_for(number),
        };
        let (own, nudge) = (number / TRIALS_PER_EDGE, NUDGES[number % NUDGES.len()]);
        let is_alone = number % TRIALS_PER_EDGE < NUDGES.len() && count < MAX_TRIALS;
        let mut aims = Vec::new();
        if !is_alone {
            let nudges = [0, 0, 0, 0, -1, 1];
            let random = &mut steering.random;
            aims.extend(
                edges
                    .iter()
                    .map(|edge| (*edge, nudges[random.usize(..nudges.len())])),
            );
            random.shuffle(&mut aims);
        }
        aims.insert(0, (edges[own], nudge));
        steering.inputs(&aims)
    };
    (0..count).map(trial).collect()
}

/// Whether an operation changes its course where its operands come to some edge.
fn has_edge(operation: Operation) -> bool {
    use Operation::*;
    matches!(
        operation,
        Compare(_)
            | Order(_)
            | Minimum(_)
            | Maximum(_)
            | Distance(_)
            | Overflows(..)
            | Saturating(..)
            | Divide(_)
            | Remainder(_)
            | Float(FloatOperation::Compare(_))
    )
}

/// The making of one trial.
struct Steering<'d, 'e> {
    derivations: &'d Derivations<'e>,
    scout: usize,
    random: Rng,
}

impl<'e> Steering<'_, 'e> {
    /// Where two aims need the same input, the earlier has it.
    fn inputs(&mut self, aims: &[(&Call, i8)]) -> Inputs {
        let (mut taken, mut inputs) = (FxHashSet::default(), Vec::new());
        for (edge, nudge) in aims {
            let found = self
                .edge(edge, *nudge)
                .and_then(|(operand, word)| self.solve(operand, word));
            if let Some((source, word)) = found.filter(|(source, _)| taken.insert(source.id)) {
                inputs.extend(source.inputs(&source.fitted(word)));
            }
        }
        Inputs::generated(SCOUTS[self.scout]).with_values(&inputs)
    }

    fn word(&self, column: Column) -> Word {
        self.derivations.columns.word(column, self.scout).settled()
    }

    /// The position of one of the first two operands that is no constant.
    fn pick(&mut self, operands: &[Column]) -> Option<usize> {
        let start = self.random.usize(..2);
        let varies = |it: &Column| !self.derivations.columns.is_uniform(*it);
        [start, 1 - start]
            .into_iter()
            .find(|it| operands.get(*it).is_some_and(varies))
    }

    /// An operand, and the value that puts it so far from the edge.
    fn edge(&mut self, (function, operands): &Call, nudge: i8) -> Option<(Column, Word)> {
        let position = self.pick(operands)?;
        let [own, other] = [position, 1 - position].map(|it| self.word(operands[it]));
        let edge = match function.operation {
            Operation::Overflows(exact, sign) | Operation::Saturating(exact, sign) => {
                let [least, greatest] = limits(sign, own.width);
                let limit = if self.random.bool() { least } else { greatest };
                undo(exact, position, limit, other.number(sign))?
            }
            // A division by a magic number is first wrong beside a large multiple of its divisor.
            Operation::Divide(sign) | Operation::Remainder(sign) if position == 0 => {
                let [_, greatest] = limits(sign, own.width);
                let near = if self.random.bool() {
                    greatest
                } else {
                    own.number(sign)
                };
                undo(Exact::Product, 0, near, other.number(sign))? * other.number(sign)
            }
            _ => other.number(Unsigned),
        };
        Some((operands[position], Word::wrapping(own.width, edge + nudge)))
    }

    /// An input, and the value with which it is likely to make `column` what is `wanted`.
    fn solve(&mut self, mut column: Column, mut wanted: Word) -> Option<(&'e Source, Word)> {
        for _ in 0..MAX_DEPTH {
            if let Some(source) = self.derivations.sources.get(&column) {
                return Some((source, wanted));
            }
            let (function, operands) = self.derivations.call(column)?;
            let position = match function.operation {
                Operation::Select => 1 + usize::from(self.word(operands[0]).bits.is_zero()),
                Operation::ShiftLeft | Operation::ShiftRight(_) => 0,
                _ => self.pick(operands)?,
            };
            let other = *operands
                .get(usize::from(position == 0))
                .unwrap_or(&operands[0]);
            column = operands[position];
            wanted = operand_for(
                *function,
                position,
                [self.word(column), self.word(other)],
                wanted,
            )?;
        }
        None
    }
}

/// The operand at `position` with which an operation gives `result`, or comes nearest to that.
fn undo(exact: Exact, position: usize, result: IBig, other: IBig) -> Option<IBig> {
    match (exact, position) {
        (Exact::Sum, _) => Some(result - other),
        (Exact::Difference, 0) => Some(result + other),
        (Exact::Difference, _) => Some(other - result),
        (Exact::Product, _) => (!other.is_zero()).then(|| result / other),
    }
}

/// What the operand `own` has to become for a function to give `wanted`. It keeps the bits that
/// have no part in the result.
fn operand_for(
    function: Function,
    position: usize,
    [own, other]: [Word; 2],
    wanted: Word,
) -> Option<Word> {
    use Operation::*;
    let width = own.width;
    let with_bits = |mask, bits| Word::new(width, &own.bits ^ ((&own.bits ^ bits) & mask));
    let count = || {
        usize::try_from(&other.bits)
            .ok()
            .filter(|it| *it < width as usize)
    };
    let [wanted_number, other_number] = [&wanted, &other].map(|it| it.number(Signed));
    Some(match (function.operation, position) {
        (Wrapping(exact), _) => {
            Word::wrapping(width, undo(exact, position, wanted_number, other_number)?)
        }
        (Divide(_), 0) => Word::wrapping(width, wanted_number * other_number),
        (Xor, _) => Word::new(width, wanted.bits ^ &other.bits),
        (And, _) => with_bits(&other.bits | &wanted.bits, wanted.bits),
        (ShiftLeft, _) => with_bits(ones(width) >> count()?, wanted.bits >> count()?),
        (ShiftRight(_), _) => with_bits(ones(width) << count()?, wanted.bits << count()?),
        (Slice(start), _) => with_bits(
            ones(wanted.width) << start as usize,
            wanted.bits << start as usize,
        ),
        (Join, 1) => wanted.slice(other.width, width),
        (SwapBytes | ReverseBits, _) => function.apply(&[&wanted], 0),
        _ => with_bits(ones(wanted.width), wanted.bits),
    })
}
