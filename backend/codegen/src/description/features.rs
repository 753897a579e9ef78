//! Features, and the predicates that ask for them.

use dagdbg_tablegen::Records;
use dagdbg_trace::Name;

use super::fields::{Def, Loaded};

/// The features that are switched on, one bit each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Features(u64);

/// What a list of predicates asks of the features.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Requirement {
    on: u64,
    off: u64,
}

pub(crate) struct FeatureTable {
    names: Vec<Name>,
    default: Features,
}

impl Requirement {
    pub(crate) fn holds(self, features: Features) -> bool {
        features.0 & self.on == self.on && features.0 & self.off == 0
    }

    /// Whether any features meet it.
    pub(super) fn is_possible(self) -> bool {
        self.on & self.off == 0
    }

    /// Whether it holds wherever `other` does.
    pub(super) fn follows_from(self, other: Self) -> bool {
        self.on & !other.on == 0 && self.off & !other.off == 0
    }

    pub(super) fn and(self, other: Self) -> Self {
        Self {
            on: self.on | other.on,
            off: self.off | other.off,
        }
    }
}

impl FeatureTable {
    pub(crate) fn all(&self) -> &[Name] {
        &self.names
    }

    pub(super) fn read(records: &Records, target: Def<'_>) -> Loaded<Self> {
        let mut table = Self {
            names: Vec::new(),
            default: Features::default(),
        };
        for def in Def::all(records, "SubtargetFeature") {
            if table.names.len() == u64::BITS as usize {
                return Err(def.error("a target can have 64 features at most"));
            }
            table.names.push(def.string("Name")?.into());
        }
        for def in target.defs("DefaultFeatures")? {
            table.default.0 |= table.bit(def.string("Name")?).unwrap_or_default();
        }
        Ok(table)
    }

    fn bit(&self, name: &str) -> Option<u64> {
        Some(1 << self.names.iter().position(|known| known == name)?)
    }

    /// What a record's `Predicates` ask for.
    pub(super) fn requirement(&self, def: Def<'_>) -> Loaded<Requirement> {
        let mut requirement = Requirement::default();
        for predicate in def.defs("Predicates")? {
            let condition = predicate.string("CondString")?;
            let (name, wanted) = match condition.strip_prefix('!') {
                Some(name) => (name, &mut requirement.off),
                None => (condition, &mut requirement.on),
            };
            let unknown = || predicate.error(format!("no `SubtargetFeature` is named {name:?}"));
            *wanted |= self.bit(name).ok_or_else(unknown)?;
        }
        Ok(requirement)
    }

    /// The defaults, changed by lists such as `+m,-c` in order. Unknown features are ignored.
    pub(crate) fn switched<'a>(&self, lists: impl IntoIterator<Item = &'a str>) -> Features {
        let mut features = self.default;
        for switch in lists
            .into_iter()
            .flat_map(|list| list.split(','))
            .map(str::trim)
        {
            let bit = self
                .bit(switch.trim_start_matches(['+', '-']))
                .unwrap_or_default();
            if switch.starts_with('-') {
                features.0 &= !bit;
            } else {
                features.0 |= bit;
            }
        }
        features
    }

    /// The switches that would make a requirement hold, as `-mattr` takes them.
    pub(crate) fn missing(&self, requirement: Requirement, features: Features) -> String {
        let signed = |sign, bits| {
            let names = self.names(Features(bits)).into_iter();
            names.map(move |name| format!("{sign}{name}"))
        };
        let on = signed('+', requirement.on & !features.0);
        let off = signed('-', requirement.off & features.0);
        on.chain(off).collect::<Vec<_>>().join(",")
    }

    /// The switches that each change one of the defaults.
    pub(super) fn single_switches(&self) -> impl Iterator<Item = String> {
        let defaults = self.names(self.default);
        self.names.iter().map(move |name| {
            let sign = if defaults.contains(name) { '-' } else { '+' };
            format!("{sign}{name}")
        })
    }

    pub(crate) fn names(&self, features: Features) -> Vec<Name> {
        let is_on = |name: &&Name| self.bit(name).is_some_and(|bit| features.0 & bit != 0);
        self.names.iter().filter(is_on).cloned().collect()
    }
}
