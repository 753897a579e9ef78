//! Condition codes.

use std::cmp::Ordering;

use crate::word::Sign;

/// The outcomes of a comparison for which a condition holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Condition {
    less: bool,
    equal: bool,
    greater: bool,
    /// For floats. `None` leaves it open.
    unordered: Option<bool>,
}

impl Condition {
    /// Reads `setult`, `setoeq` and the like.
    pub(crate) fn named(name: &str) -> Option<Self> {
        let name = name.strip_prefix("set")?;
        let (unordered, relation) = match name.split_at_checked(1)? {
            ("o", relation) => (Some(false), relation),
            ("u", relation) => (Some(true), relation),
            _ => (None, name),
        };
        let [less, equal, greater] = match (relation, unordered) {
            ("eq", _) => [false, true, false],
            ("ne", _) => [true, false, true],
            ("lt", _) => [true, false, false],
            ("le", _) => [true, true, false],
            ("gt", _) => [false, false, true],
            ("ge", _) => [false, true, true],
            ("", Some(false)) => [true; 3],
            ("o", Some(true)) => [false; 3],
            _ => return None,
        };
        Some(Self {
            less,
            equal,
            greater,
            unordered,
        })
    }

    /// For integers, the `u` of a name means unsigned.
    pub(crate) fn sign(self) -> Sign {
        match self.unordered {
            Some(true) => Sign::Unsigned,
            _ => Sign::Signed,
        }
    }

    pub(crate) fn holds(self, ordering: Ordering) -> bool {
        match ordering {
            Ordering::Less => self.less,
            Ordering::Equal => self.equal,
            Ordering::Greater => self.greater,
        }
    }

    pub(crate) fn holds_if_unordered(self) -> Option<bool> {
        self.unordered
    }
}
