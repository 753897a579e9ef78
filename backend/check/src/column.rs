//! A value on all trials at once.
//!
//! Equal columns are one column, and each function of given columns is worked out once. So a step
//! that computes the same value another way costs only its new nodes: their users see no change.

mod words;

use std::collections::hash_map::Entry;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::arithmetic::Function;
use crate::operation::{Operation, Promises};
use crate::word::{Sign, Word};
use words::Words;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Column(u32);

/// A function and its operands.
pub(crate) type Call = (Function, SmallVec<[Column; 3]>);

pub(crate) struct Columns {
    /// One for each trial.
    seeds: Vec<u64>,
    words: Vec<Rc<Words>>,
    by_content: FxHashMap<Rc<Words>, Column>,
    results: FxHashMap<Call, Column>,
    /// Whether two columns that vary are kept apart even if they are equal.
    keeps_apart: bool,
}

impl Columns {
    pub(crate) fn new(seeds: Vec<u64>) -> Self {
        Self {
            seeds,
            words: Vec::new(),
            by_content: FxHashMap::default(),
            results: FxHashMap::default(),
            keeps_apart: false,
        }
    }

    /// Columns of which only constants are shared, so that each has one way of being computed.
    /// Only a constant is then uniform.
    pub(crate) fn kept_apart(seeds: Vec<u64>) -> Self {
        Self {
            keeps_apart: true,
            ..Self::new(seeds)
        }
    }

    /// Each call that was made, with its result.
    pub(crate) fn calls(&self) -> impl Iterator<Item = (Column, &Call)> {
        self.results.iter().map(|(call, result)| (*result, call))
    }

    pub(crate) fn trials(&self) -> std::ops::Range<usize> {
        0..self.seeds.len()
    }

    fn words(&self, column: Column) -> &Words {
        &self.words[column.0 as usize]
    }

    pub(crate) fn word(&self, column: Column, trial: usize) -> Word {
        self.words(column).word(trial)
    }

    /// A word's low 64 bits, and whether it is defined.
    #[inline]
    pub(crate) fn low_bits(&self, column: Column, trial: usize) -> (u64, bool) {
        match self.words(column).get(trial) {
            Ok(bits) => (bits, true),
            Err(word) => (word.low_u64(), word.is_defined()),
        }
    }

    pub(crate) fn width(&self, column: Column) -> u32 {
        self.words(column).width
    }

    pub(crate) fn as_constant(&self, column: Column) -> Option<u64> {
        let word = self.is_uniform(column).then(|| self.word(column, 0))?;
        word.to_u128()?.try_into().ok()
    }

    /// Whether it is the same in every trial.
    pub(crate) fn is_uniform(&self, column: Column) -> bool {
        self.words(column).is_uniform()
    }

    /// The bits that the trials gave, with none left undefined.
    pub(crate) fn defined(&mut self, column: Column) -> Column {
        let words = self.trials().map(|trial| self.word(column, trial));
        self.insert(Vec::from_iter(words.map(Word::settled)))
    }

    /// `whole`, with `part` in the place of its bits from `start` on.
    pub(crate) fn with_part(&mut self, whole: Column, start: u32, part: Column) -> Column {
        let (width, end) = (self.width(whole), start + self.width(part));
        let mut result = part;
        if start > 0 {
            let below = self.resize(Sign::Unsigned, whole, start);
            result = self.apply(Operation::Join, end, &[below, part]);
        }
        let above = self.apply(Operation::Slice(end), width, &[whole]);
        self.apply(Operation::Join, width, &[result, above])
    }

    /// Whether `other` may take the place of `column` in every trial.
    pub(crate) fn allows(&self, column: Column, other: Column) -> bool {
        let allows = |trial| self.allows_in(column, other, trial);
        column == other || (self.width(column) == self.width(other) && self.trials().all(allows))
    }

    pub(crate) fn allows_in(&self, column: Column, other: Column, trial: usize) -> bool {
        match [column, other].map(|it| self.words(it).get(trial)) {
            [Ok(own), Ok(other)] => own == other,
            _ => self.word(column, trial).allows(&self.word(other, trial)),
        }
    }

    /// The column of one word for each trial, or of one for all.
    pub(crate) fn insert(&mut self, all: impl IntoIterator<Item = Word>) -> Column {
        let all = all.into_iter();
        let mut words = Words::new(0, all.size_hint().0);
        for word in all {
            words.width = word.width;
            words.push(word);
        }
        self.intern(words)
    }

    fn intern(&mut self, mut words: Words) -> Column {
        let next = Column(self.words.len() as u32);
        if self.keeps_apart && !words.is_uniform() {
            self.words.push(Rc::new(words));
            return next;
        }
        words.compact();
        match self.by_content.entry(Rc::new(words)) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => {
                self.words.push(new.key().clone());
                *new.insert(next)
            }
        }
    }

    pub(crate) fn constant(&mut self, width: u32, number: i128) -> Column {
        self.insert([Word::wrapping(width, number)])
    }

    /// An operation that promises nothing.
    pub(crate) fn apply(&mut self, operation: Operation, width: u32, of: &[Column]) -> Column {
        let function = Function {
            operation,
            promises: Promises::default(),
            width,
        };
        self.call(function, of)
    }

    /// An operation whose result is as wide as its first operand.
    pub(crate) fn binary(&mut self, operation: Operation, a: Column, b: Column) -> Column {
        self.apply(operation, self.width(a), &[a, b])
    }

    pub(crate) fn with_constant(&mut self, operation: Operation, a: Column, b: i128) -> Column {
        let b = self.constant(self.width(a), b);
        self.binary(operation, a, b)
    }

    pub(crate) fn resize(&mut self, sign: Sign, column: Column, width: u32) -> Column {
        match self.width(column) == width {
            true => column,
            false => self.apply(Operation::Resize(sign), width, &[column]),
        }
    }

    /// Keeps the low `kept` bits, and extends them to `width`.
    pub(crate) fn extend_from(&mut self, sign: Sign, of: Column, kept: u32, width: u32) -> Column {
        let low = self.resize(sign, of, kept);
        self.resize(sign, low, width)
    }

    pub(crate) fn call(&mut self, function: Function, operands: &[Column]) -> Column {
        let key = (function, SmallVec::from_slice(operands));
        if let Some(&known) = self.results.get(&key) {
            return known;
        }
        let column = self.intern(self.work_out(function, operands));
        self.results.insert(key, column);
        column
    }

    fn work_out(&self, function: Function, operands: &[Column]) -> Words {
        let operands = SmallVec::<[_; 3]>::from_iter(operands.iter().map(|it| self.words(*it)));
        let is_uniform = operands.iter().all(|operand| operand.is_uniform());
        let trials = if is_uniform { 1 } else { self.seeds.len() };
        let mut words = Words::new(function.width, trials);
        for (trial, seed) in self.seeds.iter().enumerate() {
            match on_narrow(function, &operands, trial) {
                Some(bits) => words.push_narrow(bits),
                None => words.push(on_any(function, &operands, trial, *seed)),
            }
            // What is undefined gets other noise in each trial.
            if is_uniform && trial == 0 && words.word(0).is_defined() {
                break;
            }
        }
        words
    }
}

#[inline]
fn on_narrow(function: Function, operands: &[&Words], trial: usize) -> Option<u64> {
    let mut bits = [0; 3];
    for (bits, operand) in bits.iter_mut().zip(operands) {
        *bits = operand.get(trial).ok()?;
    }
    function.on_bits(bits, operands.first()?.width)
}

fn on_any(function: Function, operands: &[&Words], trial: usize, seed: u64) -> Word {
    let words = SmallVec::<[_; 3]>::from_iter(operands.iter().map(|it| it.word(trial)));
    // Two values that are extended alike must not seem equal in their free bits.
    let salt = words.first().map_or(0, |word| word.low_u64());
    let words = SmallVec::<[_; 3]>::from_iter(&words);
    function.apply(&words, seed.rotate_left(32) ^ salt)
}
