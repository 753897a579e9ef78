//! The promises and licences that a node carries.

use std::fmt;
use std::sync::Arc;

/// One of LLVM's `SDNodeFlags`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(
    missing_docs,
    reason = "each is the flag that a dump calls by its word"
)]
pub enum Flag {
    NoUnsignedWrap,
    NoSignedWrap,
    Exact,
    Disjoint,
    SameSign,
    NonNegative,
    NoNans,
    NoInfinities,
    NoSignedZeros,
    AllowReciprocal,
    AllowContraction,
    ApproximateFunctions,
    AllowReassociation,
}

/// In the order in which a dump prints them.
const WORDS: [(Flag, &str); 13] = [
    (Flag::NoUnsignedWrap, "nuw"),
    (Flag::NoSignedWrap, "nsw"),
    (Flag::Exact, "exact"),
    (Flag::Disjoint, "disjoint"),
    (Flag::SameSign, "samesign"),
    (Flag::NonNegative, "nneg"),
    (Flag::NoNans, "nnan"),
    (Flag::NoInfinities, "ninf"),
    (Flag::NoSignedZeros, "nsz"),
    (Flag::AllowReciprocal, "arcp"),
    (Flag::AllowContraction, "contract"),
    (Flag::ApproximateFunctions, "afn"),
    (Flag::AllowReassociation, "reassoc"),
];

/// A node's flags. They display as a dump has them, separated by spaces.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Flags {
    set: u16,
    /// All the words, if a log has one that is not a [`Flag`].
    as_printed: Option<Arc<String>>,
}

impl Flags {
    /// Reads the words of a dump.
    pub fn parse(text: &str) -> Self {
        let flag = |word| Some(WORDS.iter().find(|(_, known)| *known == word)?.0);
        let mut flags: Self = text.split_whitespace().filter_map(flag).collect();
        if !flags.words().eq(text.split_whitespace()) {
            flags.as_printed = Some(Arc::new(text.to_owned()));
        }
        flags
    }

    /// Whether it has this one.
    pub fn has(&self, flag: Flag) -> bool {
        self.set & (1 << flag as u16) != 0
    }

    /// Whether it has any of the licences of fast-math.
    pub fn has_fast_math(&self) -> bool {
        self.set >> Flag::NoNans as u16 != 0
    }

    /// Whether it has none at all.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// What a dump calls each.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        let known = WORDS.iter().filter(|(flag, _)| self.has(*flag));
        let known = known.filter(|_| self.as_printed.is_none());
        let printed = self.as_printed.iter().flat_map(|it| it.split_whitespace());
        known.map(|(_, word)| *word).chain(printed)
    }
}

impl FromIterator<Flag> for Flags {
    fn from_iter<I: IntoIterator<Item = Flag>>(flags: I) -> Self {
        Self {
            set: flags
                .into_iter()
                .fold(0, |set, flag| set | 1 << flag as u16),
            as_printed: None,
        }
    }
}

impl fmt::Display for Flags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, word) in self.words().enumerate() {
            write!(f, "{}{word}", if position == 0 { "" } else { " " })?;
        }
        Ok(())
    }
}
