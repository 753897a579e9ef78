//! Trials made of the values on which a whole function is known to go wrong.
//!
//! A DAG does not say which value of the IR a register holds. So each input takes the hint of its
//! name if there is one, and otherwise is tried with all of them.

use crate::inputs::{Input, Inputs, lane_of};
use crate::survey::Role;
use crate::word::Word;
use crate::world::{Source, random_for};

const MAX_TRIALS: usize = 256;
/// Further hints count only by their names.
const MAX_UNNAMED: usize = 64;
/// It gives each pointer a place.
const SEED: u64 = 0;

/// A value that an input may have, and where it stands among the hints.
#[derive(Clone)]
struct Choice {
    /// The position of the hint, and that of the part.
    rank: (usize, usize),
    word: Word,
}

pub(super) fn trials(mut sources: Vec<&Source>, hints: &[Input]) -> Vec<Inputs> {
    // Arguments get their virtual registers in order.
    let register = |source: &Source| source.name.strip_prefix('%')?.parse::<u32>().ok();
    sources.sort_by_key(|source| register(source).unwrap_or(u32::MAX));
    let values = values(hints);
    let choices = sources.into_iter().map(|it| (it, choices(it, &values)));
    let choices = Vec::from_iter(choices.filter(|(_, choices)| !choices.is_empty()));
    if choices.is_empty() {
        return Vec::new();
    }
    let is_free = |source: &Source| source.shape.role != Role::Pointer;
    let mut counts = choices
        .iter()
        .filter(|it| is_free(it.0))
        .map(|it| it.1.len());
    let all = counts.try_fold(1, |all: usize, count| {
        Some(all * count).filter(|it| *it <= MAX_TRIALS)
    });
    let trial = |number: usize| {
        let mut picker = match all {
            Some(_) => Picker::Counting(number),
            None if number.is_multiple_of(2) => Picker::InOrder { number, last: None },
            None => Picker::AtRandom(number),
        };
        let mut inputs = Vec::new();
        for (source, choices) in &choices {
            if is_free(source) || matches!(picker, Picker::InOrder { .. }) {
                let word = &picker.pick(source, choices).word;
                inputs.extend(source.inputs(word).filter(|_| is_free(source)));
            }
        }
        Inputs::generated(SEED).with_values(&inputs)
    };
    (0..all.unwrap_or(MAX_TRIALS)).map(trial).collect()
}

/// How one trial gives out the hints.
enum Picker {
    /// The digits of a number, so that each combination has its turn.
    Counting(usize),
    /// Each input takes a later hint than the last. Trial 0 leaves none out.
    InOrder {
        number: usize,
        last: Option<(usize, usize)>,
    },
    AtRandom(usize),
}

impl Picker {
    fn pick<'c>(&mut self, source: &Source, choices: &'c [Choice]) -> &'c Choice {
        let count = choices.len();
        match self {
            Self::Counting(rest) => &choices[std::mem::replace(rest, *rest / count) % count],
            Self::AtRandom(number) => &choices[random_for((*number, source.id)).usize(..count)],
            Self::InOrder { number, last } => {
                let next = choices.partition_point(|choice| Some(choice.rank) <= *last);
                let skipped = match number {
                    0 => 0,
                    _ => [0, 0, 0, 1, 1, 2][random_for((*number, source.id)).usize(..6)],
                };
                let choice = &choices[(next + skipped) % count];
                *last = Some(choice.rank);
                choice
            }
        }
    }
}

/// The hints by name, with the lanes of a vector together.
fn values(hints: &[Input]) -> Vec<(&str, Vec<Word>)> {
    let mut values: Vec<(&str, Vec<Word>)> = Vec::new();
    for hint in hints {
        let (name, lane) = lane_of(&hint.name).unwrap_or((&hint.name, 0));
        let word = hint.word.clone().settled();
        match values.last_mut().filter(|last| lane > 0 && last.0 == name) {
            Some((_, lanes)) => lanes.push(word),
            None => values.push((name, vec![word])),
        }
    }
    values
}

fn choices(source: &Source, values: &[(&str, Vec<Word>)]) -> Vec<Choice> {
    // `%0` is a register here, and a value of the IR there.
    let named = values
        .iter()
        .position(|(name, _)| *name == source.name && name.starts_with('['));
    let positions = named.map_or(0..values.len().min(MAX_UNNAMED), |it| it..it + 1);
    let of_value = |position: usize| {
        let words = registers(source, &values[position].1)
            .into_iter()
            .enumerate();
        words.map(move |(part, word)| Choice {
            rank: (position, part),
            word,
        })
    };
    positions.flat_map(of_value).collect()
}

/// A value as it would be held in inputs like `source`: extended, split, or both.
fn registers(source: &Source, lanes: &[Word]) -> Vec<Word> {
    let width = source.lane_width();
    let parts = lanes.iter().flat_map(|lane| {
        let starts = (0..lane.width).step_by(width as usize);
        starts.map(|start| source.fitted(lane.slice(start, width)))
    });
    let parts = Vec::from_iter(parts.take(MAX_UNNAMED * source.lane_count()));
    let register = |lanes: &[Word]| {
        let padded = lanes
            .iter()
            .cloned()
            .chain(std::iter::repeat(Word::new(width, 0u8)));
        source.joined(padded.take(source.lane_count()))
    };
    parts.chunks(source.lane_count()).map(register).collect()
}
