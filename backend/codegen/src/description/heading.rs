//! What every kind of rule has.

use std::fmt;

use dagdbg_trace::{Location, Name};

use super::Lookup;
use super::features::Requirement;
use super::fields::{Def, Loaded};
use crate::journal::Why;
use crate::text::text;

#[derive(Clone)]
pub(crate) struct Heading {
    pub(crate) name: Name,
    pub(crate) reason: Name,
    pub(crate) location: Location,
    pub(crate) requirement: Requirement,
    /// Of the rules that match, the one with the greatest wins.
    pub(super) complexity: i64,
}

impl Heading {
    /// `complexity` is that of what it matches. Without a reason of its own, it is quoted.
    pub(super) fn read(lookup: &Lookup<'_>, def: Def<'_>, complexity: i64) -> Loaded<Self> {
        let reason = match def.string("Reason")? {
            "" => text!("it matches {}", def.show(def.dag("Match")?)),
            reason => reason.replace(char::is_control, " ").into(),
        };
        let has_condition = !def.string("Condition")?.trim().is_empty();
        let complexity = complexity + i64::from(has_condition);
        Ok(Self {
            name: def.string("Name")?.replace(char::is_control, " ").into(),
            reason,
            location: def.location(),
            requirement: lookup.features.requirement(def)?,
            complexity: complexity.saturating_add(def.int("AddedComplexity")?),
        })
    }

    pub(crate) fn why(&self) -> Why {
        Why::new(self.name.clone(), self.reason.clone()).at(&self.location)
    }
}

impl fmt::Display for Heading {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "the rule {} at {}", self.name, self.location)
    }
}
