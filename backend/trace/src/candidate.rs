//! The patterns that selection weighed for one node.

use crate::{Location, Name};

/// One pattern, and how it fared.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Candidate {
    /// The instruction that it makes.
    pub name: Name,
    /// The tree that it matches, as written.
    pub pattern: Name,
    /// Its rank: the highest is tried first.
    pub complexity: i64,
    /// Where it is written.
    pub location: Option<Location>,
    /// What came of it.
    pub verdict: Verdict,
}

/// What came of a [`Candidate`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It was used.
    Chosen,
    /// It matches too, but ranks below the one that was used.
    Outranked,
    /// It does not apply. This is the first check that failed, in plain words.
    Failed(Name),
}

impl Candidate {
    /// A candidate whose place is not known.
    pub fn new(name: Name, pattern: Name, complexity: i64, verdict: Verdict) -> Self {
        Self {
            name,
            pattern,
            complexity,
            location: None,
            verdict,
        }
    }
}
