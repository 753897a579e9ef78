//! What IR may ask of a target besides its features: registers of its own, or an ABI that the
//! description does not implement. Such code fails, since it would not link rightly.

use dagdbg_trace::{Name, ValueType};

use super::features::Requirement;
use super::fields::{Def, Loaded};
use super::{Features, Lookup, PhysReg, Registers, Wishes};
use crate::fault::Fault;
use crate::text::text;

pub(crate) struct Demands {
    refusals: Vec<(Requirement, Refusal)>,
    numberings: Vec<Numbering>,
}

#[derive(Clone)]
pub(crate) struct Refusal {
    pub(crate) scope: Scope,
    /// A noun phrase.
    what: Name,
    remedy: Name,
}

/// The functions that are refused.
#[derive(Clone, PartialEq)]
pub(crate) enum Scope {
    All,
    WithFloats(Vec<ValueType>),
    PassingVectors,
}

/// A `NumberedRegisters`.
struct Numbering {
    prefix: Name,
    names: Vec<Name>,
    reserve_prefix: Option<Name>,
    needed: Vec<i64>,
}

impl Demands {
    pub(super) fn read(lookup: &Lookup<'_>) -> Loaded<Self> {
        let refusal = |def| Ok((lookup.features.requirement(def)?, Refusal::read(def)?));
        let numbering = |def: Def<'_>| {
            Ok(Numbering {
                prefix: def.string("Prefix")?.into(),
                names: def.strings("Names")?,
                reserve_prefix: def.string("ReservePrefix").ok().map(Name::from),
                needed: def.ints("Needed")?,
            })
        };
        Ok(Self {
            refusals: lookup
                .all("Unsupported")
                .map(refusal)
                .collect::<Loaded<_>>()?,
            numberings: lookup
                .all("NumberedRegisters")
                .map(numbering)
                .collect::<Loaded<_>>()?,
        })
    }

    pub(super) fn refusals(&self, features: Features) -> impl Iterator<Item = Refusal> {
        let holding = self
            .refusals
            .iter()
            .filter(move |(when, _)| when.holds(features));
        holding.map(|(_, refusal)| refusal.clone())
    }

    /// The name in assembly of a register that a constraint gives by its number.
    pub(super) fn numbered(&self, name: &str) -> Option<&str> {
        self.numberings.iter().find_map(|numbering| {
            let number: usize = name.strip_prefix(&*numbering.prefix)?.parse().ok()?;
            numbering.names.get(number).map(Name::as_str)
        })
    }

    /// The registers that features such as `reserve-x5` keep from the allocator.
    pub(super) fn reserved(
        &self,
        wishes: &Wishes<'_>,
        registers: &Registers,
        refusals: &mut Vec<Refusal>,
    ) -> Vec<PhysReg> {
        let mut reserved = Vec::new();
        for numbering in &self.numberings {
            for number in numbering.reserved_numbers(wishes) {
                match numbering.names.get(number) {
                    Some(name) if !numbering.needed.contains(&(number as i64)) => {
                        reserved.extend(registers.named(name));
                    }
                    _ => refusals.push(Refusal {
                        scope: Scope::All,
                        what: text!(
                            "reserving {}{number}, which it needs itself",
                            numbering.prefix
                        ),
                        remedy: Name::default(),
                    }),
                }
            }
        }
        reserved
    }
}

impl Numbering {
    fn reserved_numbers(&self, wishes: &Wishes<'_>) -> Vec<usize> {
        let lists = [wishes.own.unwrap_or_default(), wishes.overrides];
        let is_mentioned = |prefix: &&Name| lists.iter().any(|list| list.contains(&***prefix));
        let Some(prefix) = self.reserve_prefix.as_ref().filter(is_mentioned) else {
            return Vec::new();
        };
        let mut numbers = Vec::new();
        for (name, is_on) in wishes.switches() {
            if let Some(Ok(number)) = name.strip_prefix(&**prefix).map(str::parse::<usize>) {
                numbers.retain(|other| *other != number);
                numbers.extend(is_on.then_some(number));
            }
        }
        numbers
    }
}

impl Refusal {
    fn read(def: Def<'_>) -> Loaded<Self> {
        let scope = if def.is_a("UnsupportedFloats") {
            Scope::WithFloats(def.value_types("Types")?)
        } else if def.is_a("UnsupportedVectors") {
            Scope::PassingVectors
        } else {
            Scope::All
        };
        Ok(Self {
            scope,
            what: def.string("What")?.into(),
            remedy: def.string("Remedy")?.into(),
        })
    }

    pub(crate) fn fault(&self) -> Fault {
        let remedy = (!self.remedy.is_empty()).then(|| self.remedy.to_string());
        Fault::unsupported(&self.what).with_details(remedy.into_iter().collect())
    }
}
