//! Looks for inputs on which a function is defined, and that take each comparison every way.

use std::collections::VecDeque;
use std::hash::BuildHasher;

use dagdbg_ir::FunctionId;
use dashu_int::IBig;
use dashu_int::ops::BitTest;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::MAX_STEPS;
use super::recorder::{Comparison, Drawn, Kind, Recording, may_alias, record};
use crate::inputs::Inputs;
use crate::interpreter::Site;
use crate::program::{Image, Stop};
use crate::trial::Trial;
use crate::word::Sign::Signed;
use crate::word::Word;

/// Enough that a quarter of them go through every value of a byte.
const SEEDS: u64 = 1024;
/// What making and comparing one trial costs, in steps, and what each of its inputs adds.
const TRIAL_COST: u64 = 12;
const INPUT_COST: u64 = 3;
/// How often inputs are steered to one comparison.
const MAX_ATTEMPTS: u8 = 3;
/// The outcomes that steering aims at: equal, and one more or less.
const AIMS: [(u16, i8); 3] = [(1 << 1, 0), (1 << 6, 1), (1 << 7, -1)];

pub(crate) struct Found {
    pub(crate) trials: Vec<Trial>,
    /// How many at their start each took some comparison a new way.
    pub(crate) telling: usize,
}

#[derive(Default)]
struct Coverage {
    outcomes: u16,
    attempts: u8,
}

#[derive(Default)]
struct Search {
    may_alias: bool,
    telling: Vec<Trial>,
    others: Vec<Trial>,
    /// The most useful reason why an input was dropped.
    stop: Option<Stop>,
    seen: FxHashSet<u64>,
    coverage: FxHashMap<Site, Coverage>,
    steered: VecDeque<Inputs>,
}

pub(super) fn search(
    image: &Image,
    function: FunctionId,
    is_cancelled: &dyn Fn() -> bool,
) -> Result<Found, Stop> {
    let blocks = image.body(function)?.blocks();
    let size: u64 = blocks
        .map(|(_, block)| block.instructions.len() as u64)
        .sum();
    // Starting an emulator takes longer than all of this, so it may as well get more to run.
    let mut budget = (30_000 + 30 * size) * if image.is_linked { 10 } else { 1 };
    let fuel = budget / 10;
    let mut search = Search {
        may_alias: may_alias(image, function),
        ..Search::default()
    };
    let mut seeds = (0..SEEDS).map(Inputs::generated);
    for round in 0u32.. {
        let steered = search.steered.pop_front_if(|_| round > 8 && round % 2 == 1);
        let next = steered
            .or_else(|| seeds.next())
            .or_else(|| search.steered.pop_front());
        let Some(inputs) = next.filter(|_| budget > 0 && !is_cancelled()) else {
            break;
        };
        let recording = record(image, function, &inputs, fuel);
        let cost = recording.steps + TRIAL_COST + INPUT_COST * recording.drawn.len() as u64;
        budget = budget.saturating_sub(cost);
        search.take(&inputs, recording);
    }
    if search.telling.is_empty() && search.stop == Some(Stop::Endless) && !is_cancelled() {
        let inputs = Inputs::default();
        search.take(&inputs, record(image, function, &inputs, MAX_STEPS));
    }
    match (search.telling.len(), search.stop) {
        (0, stop) => Err(stop.unwrap_or(Stop::Endless)),
        (telling, _) => Ok(Found {
            trials: search.telling.into_iter().chain(search.others).collect(),
            telling,
        }),
    }
}

impl Search {
    fn take(&mut self, inputs: &Inputs, recording: Recording) {
        let Recording {
            trial,
            drawn,
            comparisons,
            steps,
        } = recording;
        let words = Vec::from_iter(drawn.iter().map(|it| &it.word));
        if !self.seen.insert(FxBuildHasher.hash_one((words, steps))) {
            return;
        }
        let mut is_telling = self.telling.is_empty();
        for comparison in &comparisons {
            let coverage = self.coverage.entry(comparison.site).or_default();
            if trial.is_ok() {
                is_telling |= comparison.outcomes & !coverage.outcomes & 0b111 != 0;
                coverage.outcomes |= comparison.outcomes;
            }
            self.steer(inputs, &drawn, comparison);
        }
        match trial {
            Ok(trial) if is_telling => self.telling.push(trial),
            Ok(trial) => self.others.push(trial),
            Err(stop) => self.stop = self.stop.take().into_iter().chain([stop]).min(),
        }
    }

    /// Queues changes to one input that may bring the two sides of a comparison together.
    fn steer(&mut self, inputs: &Inputs, drawn: &[Drawn], comparison: &Comparison) {
        let coverage = self.coverage.entry(comparison.site).or_default();
        let known = coverage.outcomes;
        let [left, right] = &comparison.sides;
        let mut sides = [(left, right, 1), (right, left, -1)].into_iter();
        let side = sides.find_map(|(ours, theirs, sign)| Some((ours.1?, &ours.0, &theirs.0, sign)));
        let Some((origin, ours, theirs, sign)) = side.filter(|_| coverage.attempts < MAX_ATTEMPTS)
        else {
            return;
        };
        coverage.attempts += 1;
        let input = &drawn[usize::from(origin)];
        // The cases of a `switch` are many, and only matter where they are met.
        let aims = &AIMS[..if comparison.site.case > 0 { 1 } else { 3 }];
        for (_, step) in aims.iter().filter(|(outcome, _)| known & outcome == 0) {
            let aim = Word::wrapping(ours.width, theirs.number(Signed) + step * sign);
            let numbers = match input.kind {
                Kind::Integer => solutions(&input.word, ours, &aim),
                Kind::Pointer
                    if *step == 0
                        && input.word == *ours
                        && (self.may_alias || aim.bits.is_zero()) =>
                {
                    vec![aim.bits.into()]
                }
                Kind::Pointer | Kind::Float => Vec::new(),
            };
            for number in numbers {
                let mut steered = inputs.clone();
                steered.set(input.name.clone(), number);
                self.steered.push_back(steered);
            }
        }
    }
}

/// Values of `input` that may turn `found` into `aim`, if the one is the other plus something, or
/// something less it, or a field of it, or it with some bits flipped.
fn solutions(input: &Word, found: &Word, aim: &Word) -> Vec<IBig> {
    let (number, distance) = (
        input.number(Signed),
        aim.number(Signed) - found.number(Signed),
    );
    if number == found.number(Signed) || input.bits == found.bits {
        return vec![number + distance];
    }
    let flips = &found.bits ^ &aim.bits;
    let significant = (&found.bits | &aim.bits).bit_len().max(1) as u32;
    let is_field = |start: &u32| input.slice(*start, significant).bits == found.bits;
    let mut starts = Vec::from_iter((1..input.width.min(128)).filter(is_field));
    // Where the input has little to tell by, a field is likeliest to start at a byte.
    starts.sort_by_key(|start| start % 8 != 0);
    let starts = starts.into_iter().take(4).chain([0]);
    let flipped = starts.map(|start| IBig::from(&input.bits ^ (&flips << start as usize)));
    [&number + &distance, &number - &distance]
        .into_iter()
        .chain(flipped)
        .collect()
}
