//! A value on all trials at once.
//!
//! Equal columns are one column, and each function of given columns is worked out once. So a step
//! that computes the same value another way costs only its new nodes: their users see no change.

use std::collections::hash_map::Entry;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::arithmetic::Function;
use crate::operation::{Operation, Promises};
use crate::word::{Sign, Word};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Column(u32);

pub(crate) struct Columns {
    /// One for each trial.
    seeds: Vec<u64>,
    /// A column that is the same in every trial has one word.
    words: Vec<Rc<[Word]>>,
    by_content: FxHashMap<Rc<[Word]>, Column>,
    results: FxHashMap<(Function, SmallVec<[Column; 3]>), Column>,
}

impl Columns {
    pub(crate) fn new(seeds: Vec<u64>) -> Self {
        Self {
            seeds,
            words: Vec::new(),
            by_content: FxHashMap::default(),
            results: FxHashMap::default(),
        }
    }

    pub(crate) fn trials(&self) -> std::ops::Range<usize> {
        0..self.seeds.len()
    }

    pub(crate) fn word(&self, column: Column, trial: usize) -> &Word {
        let words = &self.words[column.0 as usize];
        words.get(trial).unwrap_or(&words[0])
    }

    pub(crate) fn width(&self, column: Column) -> u32 {
        self.word(column, 0).width
    }

    pub(crate) fn as_constant(&self, column: Column) -> Option<u64> {
        match &*self.words[column.0 as usize] {
            [word] => word.to_u128()?.try_into().ok(),
            _ => None,
        }
    }

    /// Whether it is the same in every trial.
    pub(crate) fn is_uniform(&self, column: Column) -> bool {
        self.words[column.0 as usize].len() == 1
    }

    /// The bits that the trials gave, with none left undefined.
    pub(crate) fn defined(&mut self, column: Column) -> Column {
        let words = self.trials().map(|trial| self.word(column, trial));
        let words = words.map(|word| Word::new(word.width, word.bits.clone()));
        self.insert(words.collect())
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
        let allows = |trial| self.word(column, trial).allows(self.word(other, trial));
        column == other || (self.width(column) == self.width(other) && self.trials().all(allows))
    }

    pub(crate) fn insert(&mut self, mut words: Vec<Word>) -> Column {
        if words.iter().all(|word| *word == words[0]) {
            words.truncate(1);
        }
        match self.by_content.entry(words.into()) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => {
                self.words.push(new.key().clone());
                *new.insert(Column(self.words.len() as u32 - 1))
            }
        }
    }

    pub(crate) fn constant(&mut self, width: u32, number: i128) -> Column {
        self.insert(vec![Word::wrapping(width, number)])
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
        let first = self.in_trial(function, operands, 0);
        let is_uniform = |column: &Column| self.is_uniform(*column);
        let end = match first.is_defined() && operands.iter().all(is_uniform) {
            true => 1,
            false => self.seeds.len(),
        };
        let others = (1..end).map(|trial| self.in_trial(function, operands, trial));
        let column = self.insert([first].into_iter().chain(others).collect());
        self.results.insert(key, column);
        column
    }

    fn in_trial(&self, function: Function, operands: &[Column], trial: usize) -> Word {
        let words = operands.iter().map(|operand| self.word(*operand, trial));
        let words: SmallVec<[_; 3]> = words.collect();
        // Two values that are extended alike must not seem equal in their free bits.
        let salt = words.first().map_or(0, |word| word.low_u64());
        function.apply(&words, self.seeds[trial].rotate_left(32) ^ salt)
    }
}
