//! The result of reading a description.

use std::ops::Index;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::names::{Names, Side};
use crate::{Location, Value};

/// Every record of a description.
#[derive(Clone, Debug, Default)]
pub struct Records {
    pub(crate) all: Vec<Record>,
    pub(crate) by_name: Names<Arc<str>, RecordId>,
    /// The records that inherit from each class, in order.
    pub(crate) by_class: FxHashMap<Arc<str>, Vec<RecordId>>,
}

/// Identifies a record in its [`Records`]. Ids are ordered as the records were defined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct RecordId(pub(crate) usize);

/// What a `def` makes, with every field evaluated.
#[derive(Clone, Debug)]
pub struct Record {
    pub(crate) name: Arc<str>,
    pub(crate) is_anonymous: bool,
    pub(crate) location: Location,
    pub(crate) classes: Vec<Arc<str>>,
    pub(crate) fields: Vec<(Arc<str>, Value)>,
}

impl Records {
    /// The record called `name`.
    pub fn get(&self, name: &str) -> Option<RecordId> {
        self.by_name.get(Side::User, name).copied()
    }

    /// The record that a `#library` file calls `name`, whatever other files mean by that.
    pub fn of_library(&self, name: &str) -> Option<RecordId> {
        self.by_name.own(Side::Library, name).copied()
    }

    /// The records that inherit from `class`, directly or not, in the order of their definition.
    pub fn derived_from(&self, class: &str) -> impl Iterator<Item = RecordId> {
        self.by_class.get(class).into_iter().flatten().copied()
    }
}

impl Index<RecordId> for Records {
    type Output = Record;

    fn index(&self, id: RecordId) -> &Record {
        &self.all[id.0]
    }
}

impl Record {
    /// Its name; `anonymous_N` if it was given none.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it came from `def : Class;`, or from `Class<...>` used as a value.
    pub fn is_anonymous(&self) -> bool {
        self.is_anonymous
    }

    /// Whether it inherits from `class`, directly or not.
    pub fn is_a(&self, class: &str) -> bool {
        self.classes.iter().any(|name| **name == *class)
    }

    /// The value of a field, if it has one of that name.
    pub fn field(&self, name: &str) -> Option<&Value> {
        let (_, value) = self.fields.iter().find(|(field, _)| **field == *name)?;
        Some(value)
    }

    /// Where its `def` is; for a `def` in a multiclass, the outermost `defm`.
    pub fn location(&self) -> &Location {
        &self.location
    }
}
