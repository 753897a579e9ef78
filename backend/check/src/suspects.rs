//! A closer look at two DAGs that differ: on how small an input they do.

use dagdbg_trace::Graph;
use dashu_int::IBig;

use crate::behaviour::{self, Difference};
use crate::dialect::Dialect;
use crate::evaluator::{Evaluator, Run};
use crate::float;
use crate::inputs::{Input, Inputs};
use crate::live_graph::LiveGraph;
use crate::memory::Access;
use crate::word::{Word, ones};

/// How many nodes may be worked out to shrink one input.
const BUDGET: usize = 50_000;
/// A load or a store below this, as at address 0, would only raise doubts about the input.
const LOWEST_ADDRESS: u64 = 0x1000;
/// Beside the input itself. They tell the accesses that always meet from those that happen to.
const OTHER_SEEDS: [u64; 2] = [101, 102];

/// The DAGs on both sides of a step that changes what a block does.
pub(crate) struct Suspects<'a, 't> {
    pub(crate) dialect: &'a Dialect<'a>,
    pub(crate) first: &'a Graph,
    pub(crate) before: &'a LiveGraph<'t>,
    pub(crate) after: &'a LiveGraph<'t>,
}

impl Suspects<'_, '_> {
    /// Makes each of the inputs `used` small, while they still show a difference.
    pub(crate) fn shrink(
        &self,
        mut best: (Inputs, Difference),
        used: &[Input],
    ) -> (Inputs, Difference) {
        let mut attempts = BUDGET / self.first.nodes().len().max(1);
        for input in used {
            let mut is_enough = |word: &Word| {
                let Some(left) = attempts.checked_sub(1) else {
                    return false;
                };
                attempts = left;
                let mut inputs = best.0.clone();
                inputs.set(input.name.clone(), word.bits.clone().into());
                self.difference(inputs).map(|found| best = found).is_some()
            };
            let mut simpler = simple_words(input).into_iter();
            if simpler.any(|it| it == input.word || is_enough(&it)) || input.is_float {
                continue;
            }
            // What is left once each digit that can be zero is so shows which bits matter.
            let mut word = input.word.clone();
            for start in (0..word.width as usize).step_by(4).rev() {
                let digit = &word.bits & (ones(4) << start);
                let cleared = Word::new(word.width, &word.bits ^ digit);
                if cleared != word && is_enough(&cleared) {
                    word = cleared;
                }
            }
        }
        best
    }

    /// What differs on some inputs. The outer `None` says that a DAG cannot be run.
    pub(crate) fn outcome(&self, inputs: &Inputs) -> Option<Option<Difference>> {
        let (mut evaluator, [before, after]) = self.run(inputs)?;
        let found = behaviour::compare(&mut evaluator, &before, &after);
        Some(found.map(|(_, difference)| difference))
    }

    /// Runs both DAGs. Only the first trial counts.
    fn run(&self, inputs: &Inputs) -> Option<(Evaluator<'_>, [Run; 2])> {
        let others = OTHER_SEEDS.map(Inputs::generated);
        let trials = [inputs.clone()].into_iter().chain(others).collect();
        let mut evaluator = Evaluator::new(self.dialect, self.first, trials);
        let before = evaluator.run(self.before).ok()?;
        let after = evaluator.run(self.after).ok()?;
        evaluator.void_trials[1..].fill(true);
        Some((evaluator, [before, after]))
    }

    /// What differs on some inputs, with all of them spelled out.
    fn difference(&self, inputs: Inputs) -> Option<(Inputs, Difference)> {
        let (mut evaluator, [before, after]) = self.run(&inputs)?;
        let is_near_null = |(access, _): &(Access, _)| {
            access.range(&evaluator.columns, 0).start < LOWEST_ADDRESS
                || !access.is_valid(&evaluator.columns, 0)
        };
        if before.accesses.iter().any(is_near_null) {
            return None;
        }
        let (_, difference) = behaviour::compare(&mut evaluator, &before, &after)?;
        Some((evaluator.world.inputs(0), difference))
    }
}

/// Simple values to try in the place of an input's, the simplest first.
fn simple_words(Input { word, is_float, .. }: &Input) -> Vec<Word> {
    let width = word.width;
    if *is_float && float::is_supported(width) {
        return [0.0, 1.0, 2.0, -1.0, 0.5]
            .map(|it| Word::of_float(width, it))
            .into();
    }
    let small = [0, 1, 2, -1, 3, 4, 8].map(IBig::from);
    let single_bits = [7, 8, 15, 16, 31].map(|bit| IBig::ONE << bit);
    let numbers = small.into_iter().chain(single_bits);
    numbers.map(|it| Word::wrapping(width, it)).collect()
}
