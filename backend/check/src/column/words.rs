//! The words of one column. Most are defined and fit 64 bits, and are kept as bare numbers.

use crate::word::Word;

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Words {
    pub(super) width: u32,
    /// One for each trial, or just one if the word is the same in all. Zero for one of `others`.
    bits: Vec<u64>,
    /// The words that are wider or not wholly defined, by rising trial.
    others: Vec<(usize, Word)>,
}

impl Words {
    pub(super) fn new(width: u32, trials: usize) -> Self {
        Self {
            width,
            bits: Vec::with_capacity(trials),
            others: Vec::new(),
        }
    }

    pub(super) fn push_narrow(&mut self, bits: u64) {
        self.bits.push(bits);
    }

    pub(super) fn push(&mut self, word: Word) {
        let bits = word.as_narrow();
        if bits.is_none() {
            self.others.push((self.bits.len(), word));
        }
        self.bits.push(bits.unwrap_or(0));
    }

    /// Keeps one word if all are the same.
    pub(super) fn compact(&mut self) {
        let is_uniform = match &self.others[..] {
            [] => self.bits.iter().all(|bits| *bits == self.bits[0]),
            all @ [(_, first), ..] => {
                all.len() == self.bits.len() && all.iter().all(|(_, word)| word == first)
            }
        };
        if is_uniform && !self.is_uniform() {
            self.bits = vec![self.bits[0]];
            self.others = self.others.drain(..).take(1).collect();
        }
    }

    pub(super) fn is_uniform(&self) -> bool {
        self.bits.len() == 1
    }

    /// The bits of a narrow and defined word, or else the word.
    #[inline]
    pub(super) fn get(&self, trial: usize) -> Result<u64, &Word> {
        let trial = if self.is_uniform() { 0 } else { trial };
        match self.bits[trial] {
            0 if self.others.len() == self.bits.len() => Err(&self.others[trial].1),
            0 => match self.others.binary_search_by_key(&trial, |(at, _)| *at) {
                Ok(position) => Err(&self.others[position].1),
                Err(_) => Ok(0),
            },
            bits => Ok(bits),
        }
    }

    pub(super) fn word(&self, trial: usize) -> Word {
        match self.get(trial) {
            Ok(bits) => Word::new(self.width, bits),
            Err(word) => word.clone(),
        }
    }
}
