//! What the operation legalizer does with each opcode and type.

use dagdbg_trace::{Conversion, Location, ValueType};
use rustc_hash::FxHashMap;

use super::features::{FeatureTable, Requirement};
use super::fields::{Def, Loaded};
use super::pattern::conversion_of;
use super::{Features, Lookup};
use crate::opcode::{ByOpcode, Opcode};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    Legal,
    Promote,
    Expand,
    LibCall,
    Custom,
}

/// An action, and the line that sets it.
pub(crate) struct Setting {
    pub(crate) action: Action,
    pub(crate) location: Location,
    requirement: Requirement,
}

/// The settings of each key are in the order of definition.
pub(crate) struct Actions {
    operations: ByOpcode<(ValueType, Setting)>,
    extending_loads: FxHashMap<(Conversion, ValueType), Vec<Setting>>,
}

impl Actions {
    pub(super) fn read(lookup: &Lookup<'_>) -> Loaded<Self> {
        let features = lookup.features;
        let mut operations = Vec::new();
        for def in lookup.all("OperationAction") {
            for node in def.defs("Nodes")? {
                let opcode = lookup.nodes.opcode(node)?;
                for ty in def.value_types("Types")? {
                    operations.push((opcode, (ty, Setting::read(def, features)?)));
                }
            }
        }
        let mut actions = Self {
            operations: operations.into_iter().collect(),
            extending_loads: FxHashMap::default(),
        };
        for def in lookup.all("LoadExtAction") {
            for load in def.defs("Loads")? {
                let (Some(conversion), Some(ty)) =
                    (conversion_of(load), load.optional_def("MemoryVT"))
                else {
                    return Err(def.error(format!("`{}` is not an extending load", load.name())));
                };
                let settings = actions
                    .extending_loads
                    .entry((conversion, ty.value_type()?));
                settings.or_default().push(Setting::read(def, features)?);
            }
        }
        Ok(actions)
    }

    /// What was last said of an operation. If nothing was, it is legal.
    pub(crate) fn operation(&self, key: (Opcode, ValueType), on: Features) -> Option<&Setting> {
        self.latest_first(key)
            .find(|setting| setting.requirement.holds(on))
    }

    fn latest_first(&self, (opcode, ty): (Opcode, ValueType)) -> impl Iterator<Item = &Setting> {
        let settings = self.operations.get(opcode).iter().rev();
        settings
            .filter(move |(other, _)| *other == ty)
            .map(|(_, setting)| setting)
    }

    /// The setting that takes an operation from the selector whenever `given` holds, if one does.
    pub(super) fn always_removing(
        &self,
        key: (Opcode, ValueType),
        given: Requirement,
    ) -> Option<&Setting> {
        self.latest_first(key)
            .filter(|setting| setting.requirement.and(given).is_possible())
            .take_while(|setting| !matches!(setting.action, Action::Legal | Action::Custom))
            .find(|setting| setting.requirement.follows_from(given))
    }

    /// Whether anything makes it `Custom`, for some type and features.
    pub(super) fn is_ever_custom(&self, opcode: Opcode) -> bool {
        self.operations
            .get(opcode)
            .iter()
            .any(|(_, it)| it.action == Action::Custom)
    }

    /// What was last said of a load that extends from a type.
    pub(crate) fn extending_load(
        &self,
        key: (Conversion, ValueType),
        on: Features,
    ) -> Option<&Setting> {
        let mut latest_first = self.extending_loads.get(&key)?.iter().rev();
        latest_first.find(|setting| setting.requirement.holds(on))
    }
}

impl Setting {
    fn read(def: Def<'_>, features: &FeatureTable) -> Loaded<Self> {
        let action = match def.def("Action")?.name() {
            "Legal" => Action::Legal,
            "Promote" => Action::Promote,
            "Expand" => Action::Expand,
            "LibCall" => Action::LibCall,
            "Custom" => Action::Custom,
            other => return Err(def.error(format!("the legalizer has no action `{other}`"))),
        };
        Ok(Self {
            action,
            location: def.location(),
            requirement: features.requirement(def)?,
        })
    }
}
