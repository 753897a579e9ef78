//! Makes the numbers of a failing input small, so that a person can work through it.

use dagdbg_ir::FunctionId;
use dashu_int::IBig;
use dashu_int::ops::BitTest;

use super::Reference;
use super::recorder::{Drawn, Kind, record};
use crate::inputs::Inputs;
use crate::trial::Trial;
use crate::word::Sign::Signed;

/// Each may start an emulator.
const MAX_ROUNDS: usize = 16;
const MAX_BATCH: usize = 256;
/// How many steps the candidates of one round may take together.
const MAX_BATCH_STEPS: u64 = 500_000;

impl Reference {
    /// `first_wrong` runs some trials, and gives the position of the first that is still wrong.
    pub fn shrink(
        &self,
        function: FunctionId,
        mut trial: Trial,
        first_wrong: &mut dyn FnMut(&[Trial]) -> Option<usize>,
    ) -> Trial {
        for _ in 0..MAX_ROUNDS {
            let fuel = 2 * trial.steps + 100;
            let run = |inputs: &Inputs| record(&self.image, function, inputs, fuel);
            let drawn = run(&trial.inputs).drawn;
            let limit = MAX_BATCH.min((MAX_BATCH_STEPS / fuel) as usize);
            let candidates = smaller(&trial.inputs, &drawn).into_iter().take(limit);
            let mut batch = Vec::from_iter(candidates.filter_map(|it| run(&it).trial.ok()));
            match (!batch.is_empty()).then(|| first_wrong(&batch)).flatten() {
                Some(position) => trial = batch.swap_remove(position),
                None => break,
            }
        }
        trial
    }
}

/// Changes to try, the boldest first.
fn smaller(inputs: &Inputs, drawn: &[Drawn]) -> Vec<Inputs> {
    let is_number = |it: &&Drawn| it.kind != Kind::Pointer && !it.word.bits.is_zero();
    let numbers = Vec::from_iter(drawn.iter().filter(is_number));
    let with = |changed: &[&Drawn], number: &IBig| {
        let mut inputs = inputs.clone();
        changed
            .iter()
            .for_each(|it| inputs.set(it.name.clone(), number.clone()));
        inputs
    };
    let sizes = std::iter::successors(Some(numbers.len()), |size| {
        (*size > 1).then(|| size.div_ceil(2))
    });
    let groups = sizes.flat_map(|size| numbers.chunks(size.max(1)));
    let mut candidates = Vec::from_iter(groups.map(|group| with(group, &IBig::ZERO)));
    for input in numbers.iter().filter(|it| it.kind == Kind::Integer) {
        candidates.extend(simpler(input).iter().map(|number| with(&[input], number)));
    }
    candidates
}

/// Numbers that are shorter to write, or as long with fewer bits set.
fn simpler(input: &Drawn) -> Vec<IBig> {
    let word = &input.word;
    let cost = |number: &IBig| {
        let word = crate::word::Word::wrapping(word.width, number.clone());
        match word.number(Signed) == IBig::NEG_ONE && word.width > 1 {
            true => (1, 2),
            false => (word.bits.bit_len(), word.bits.count_ones()),
        }
    };
    let length = word.bits.bit_len();
    let low_parts = (0..length.ilog2()).map(|power| word.slice(0, 2 << power).bits);
    let top_bit = dashu_int::UBig::ONE << (length - 1);
    let others = [
        top_bit.clone(),
        &word.bits >> (length / 2),
        &word.bits >> 1,
        &word.bits ^ top_bit,
    ];
    let derived = low_parts.chain(others).map(IBig::from);
    let numbers = [1, -1, 2].into_iter().map(IBig::from).chain(derived);
    let now = cost(&word.bits.clone().into());
    numbers.filter(|number| cost(number) < now).collect()
}
