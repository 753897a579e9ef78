//! Counting verdicts.

use std::collections::BTreeMap;
use std::fmt;

use dagdbg_trace::Name;

use crate::Verdict;

/// How many blocks had each verdict. It displays as one line.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// The blocks that passed.
    pub checked: usize,
    /// The blocks that were not checked, by the node that was not known.
    pub not_checked: BTreeMap<Name, usize>,
    /// The blocks that failed.
    pub failed: usize,
}

impl Tally {
    /// Counts one more block.
    pub fn add(&mut self, verdict: &Verdict) {
        match verdict {
            Verdict::Checked => self.checked += 1,
            Verdict::NotChecked(name) => *self.not_checked.entry(name.clone()).or_default() += 1,
            Verdict::Failed(_) => self.failed += 1,
        }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (checked, failed) = (self.checked, self.failed);
        let not_checked: usize = self.not_checked.values().sum();
        let blocks = checked + not_checked + failed;
        let plural = if blocks == 1 { "" } else { "s" };
        write!(f, "{blocks} block{plural}: ")?;
        write!(
            f,
            "{checked} checked, {not_checked} not checked, {failed} failed"
        )
    }
}
