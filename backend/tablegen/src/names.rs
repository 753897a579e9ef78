//! Tables of names, in which a library and the files that use it do not get in each other's way.
//!
//! A file that says `#library` may gain definitions in a later release. A description that has
//! its own of the same name must keep working, so each side sees its own names first.

use std::borrow::Borrow;
use std::hash::Hash;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// Which kind of file a name is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    User,
    Library,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound(deserialize = "K: Deserialize<'de> + Hash + Eq, V: Deserialize<'de>"))]
pub(crate) struct Names<K, V>([FxHashMap<K, V>; 2]);

impl Side {
    pub(crate) fn other(self) -> Self {
        match self {
            Self::User => Self::Library,
            Self::Library => Self::User,
        }
    }
}

impl<K, V> Default for Names<K, V> {
    fn default() -> Self {
        Self(Default::default())
    }
}

impl<K: Borrow<str> + Hash + Eq, V> Names<K, V> {
    pub(crate) fn insert(&mut self, side: Side, name: K, value: V) {
        self.0[side as usize].insert(name, value);
    }

    /// What this side itself has defined.
    pub(crate) fn own(&self, side: Side, name: &str) -> Option<&V> {
        self.0[side as usize].get(name)
    }

    pub(crate) fn get(&self, side: Side, name: &str) -> Option<&V> {
        self.own(side, name)
            .or_else(|| self.own(side.other(), name))
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.get(Side::User, name).is_some()
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.iter().flat_map(FxHashMap::keys).map(K::borrow)
    }
}
