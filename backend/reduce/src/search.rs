//! Asks the judge, and keeps the best case so far.

use rustc_hash::FxHashMap;

use crate::outline::Printed;
use crate::{Case, Found, Judge, Setting, measure};

/// The verdict on a longer text is not remembered, since the text would have to be kept.
const MAX_REMEMBERED_SIZE: usize = 64 << 10;

pub(crate) struct Search<'a, J: Judge> {
    pub(crate) setting: &'a Setting,
    judge: &'a mut J,
    best: Found<J::Evidence>,
    /// Names are given in order, so different edits often lead to the same text.
    verdicts: FxHashMap<Case, Option<J::Evidence>>,
}

impl<'a, J: Judge> Search<'a, J> {
    pub(crate) fn new(
        case: Case,
        evidence: J::Evidence,
        setting: &'a Setting,
        judge: &'a mut J,
    ) -> Self {
        let best = Found {
            instructions: measure::instructions(&case.text),
            case,
            evidence,
        };
        judge.keep(&best);
        Self {
            setting,
            judge,
            best,
            verdicts: FxHashMap::default(),
        }
    }

    pub(crate) fn best(&self) -> &Found<J::Evidence> {
        &self.best
    }

    pub(crate) fn into_best(self) -> Found<J::Evidence> {
        self.best
    }

    pub(crate) fn is_stopped(&self) -> bool {
        self.setting.cancel.is_cancelled()
    }

    /// Whether a case shows the symptom. If so, and it is no larger, it is the new best.
    pub(crate) fn attempt(&mut self, case: Case) -> bool {
        if case == self.best.case {
            return true;
        }
        let Some(evidence) = self.verdict(&case) else {
            return false;
        };
        let instructions = measure::instructions(&case.text);
        if instructions <= self.best.instructions {
            self.best = Found {
                case,
                evidence,
                instructions,
            };
            self.judge.keep(&self.best);
        }
        true
    }

    /// The same, for a module with the options of the best.
    pub(crate) fn attempt_module(&mut self, Printed { text, function }: Printed) -> bool {
        let options = self.best.case.options.clone();
        self.attempt(Case {
            text,
            function,
            options,
        })
    }

    pub(crate) fn verdict(&mut self, case: &Case) -> Option<J::Evidence> {
        if self.is_stopped() {
            return None;
        }
        if let Some(known) = self.verdicts.get(case) {
            return known.clone();
        }
        // A compile that is cancelled fails, and that must not pass for the symptom.
        let verdict = self.judge.test(case).filter(|_| !self.is_stopped());
        if case.text.len() <= MAX_REMEMBERED_SIZE {
            self.verdicts.insert(case.clone(), verdict.clone());
        }
        verdict
    }

    /// Offers `remove` all the units, then halves, quarters and so on down to single ones. It says
    /// whether it could do without them. Later units go first, since they use the earlier.
    pub(crate) fn bisect<U>(
        &mut self,
        mut units: Vec<U>,
        mut remove: impl FnMut(&mut Self, &[U]) -> bool,
    ) {
        let mut size = units.len();
        while size > 0 {
            let mut end = units.len();
            while end > 0 && !self.is_stopped() {
                let start = end.saturating_sub(size);
                if remove(self, &units[start..end]) {
                    units.drain(start..end);
                }
                end = start;
            }
            size = match size {
                1 => 0,
                _ => size.min(units.len()).div_ceil(2),
            };
        }
    }
}
