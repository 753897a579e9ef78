//! Features, and the predicates that ask for them or about the IR.

use dagdbg_ir::Module;
use dagdbg_tablegen::{RecordId, Records};
use dagdbg_trace::Name;
use rustc_hash::FxHashMap;

use super::fields::{Def, Loaded};

/// The features that are switched on and the facts that hold, one bit each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Features(u128);

/// What a list of predicates asks of them.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Requirement {
    on: u128,
    off: u128,
}

pub(crate) struct FeatureTable {
    features: Vec<Feature>,
    /// Their bits follow those of the features.
    facts: Vec<Fact>,
    default: Features,
    predicates: FxHashMap<RecordId, Requirement>,
    switches: Vec<(Requirement, Name)>,
}

struct Feature {
    name: Name,
    /// What LLVM's `Subtarget` calls it.
    field: Name,
    /// Its own bit, and those of all that it implies.
    bits: u128,
}

/// Something that the IR may say.
#[derive(PartialEq)]
enum Fact {
    Flag(Name, Vec<Name>),
    ListsFeatures,
    AsksFor(Name),
}

/// Everything that has a say in a function's features.
pub(crate) struct Wishes<'a> {
    pub(crate) module: &'a Module,
    /// The function's `target-features`.
    pub(crate) own: Option<&'a str>,
    /// As for `-mattr`.
    pub(crate) overrides: &'a str,
}

const MAX_FEATURES: usize = 64;

/// It is never on. A predicate that is C++ asks for it.
const CPP: u128 = 1 << 127;

impl Requirement {
    pub(crate) fn holds(self, features: Features) -> bool {
        features.0 & self.on == self.on && features.0 & self.off == 0
    }

    /// Whether any features meet it.
    pub(super) fn is_possible(self) -> bool {
        self.on & self.off == 0
    }

    pub(super) fn needs_cpp(self) -> bool {
        self.on & CPP != 0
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

    fn of(bit: u128, is_negated: bool) -> Self {
        match is_negated && bit != CPP {
            true => Self { on: 0, off: bit },
            false => Self { on: bit, off: 0 },
        }
    }
}

impl Wishes<'_> {
    /// Each switch as a name and whether it is switched on, the one that counts last.
    pub(super) fn switches(&self) -> impl Iterator<Item = (&str, bool)> {
        switches(self.own.unwrap_or_default()).chain(switches(self.overrides))
    }
}

fn switches(list: &str) -> impl Iterator<Item = (&str, bool)> {
    let switches = list.split(',').map(str::trim);
    switches.map(|it| (it.trim_start_matches(['+', '-']), !it.starts_with('-')))
}

impl FeatureTable {
    pub(super) fn read(records: &Records, target: Def<'_>) -> Loaded<Self> {
        let mut table = Self {
            features: Vec::new(),
            facts: Vec::new(),
            default: Features::default(),
            predicates: FxHashMap::default(),
            switches: Vec::new(),
        };
        for def in Def::all(records, "SubtargetFeature") {
            table.add_feature(def)?;
        }
        let mut defaults = target.defs("DefaultFeatures")?;
        if let Some(processor) = Def::all(records, "Processor").find(|_| defaults.is_empty()) {
            defaults = processor.defs("Features")?;
        }
        table.default = Features(table.bits_of(&defaults)?);
        for def in Def::all(records, "Predicate") {
            let requirement = table.read_predicate(def)?;
            table.predicates.insert(def.id, requirement);
        }
        for def in Def::all(records, "SwitchFeatures") {
            let switches = def.string("Switches")?.into();
            table.switches.push((table.requirement(def)?, switches));
        }
        Ok(table)
    }

    fn add_feature(&mut self, def: Def<'_>) -> Loaded<()> {
        if self.features.len() == MAX_FEATURES {
            return Err(def.error(format!("a target can have {MAX_FEATURES} features at most")));
        }
        self.features.push(Feature {
            name: def.string("Name")?.into(),
            field: def.string("FieldName")?.into(),
            bits: 1 << self.features.len() | self.bits_of(&def.defs("Implies")?)?,
        });
        Ok(())
    }

    fn bits_of(&self, features: &[Def<'_>]) -> Loaded<u128> {
        features.iter().try_fold(0, |bits, def| {
            let position = self.position(def.string("Name")?);
            Ok(bits | position.map_or(0, |it| self.features[it].bits))
        })
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.features.iter().position(|known| known.name == name)
    }

    fn read_predicate(&mut self, def: Def<'_>) -> Loaded<Requirement> {
        let fact = if def.is_a("FlagIs") {
            Fact::Flag(def.string("Flag")?.into(), def.strings("Values")?)
        } else if def.is_a("AsksFor") {
            Fact::AsksFor(def.string("Feature")?.into())
        } else if def.is_library("ListsFeatures") {
            Fact::ListsFeatures
        } else {
            let written = self.condition(def, def.string("CondString")?)?;
            let for_assembler = || {
                self.assembler_condition(def)
                    .filter(|_| written.needs_cpp())
            };
            return Ok(for_assembler().unwrap_or(written));
        };
        let known = self.facts.iter().position(|known| *known == fact);
        let position = MAX_FEATURES + known.unwrap_or(self.facts.len());
        self.facts.extend(known.is_none().then_some(fact));
        match position < CPP.ilog2() as usize {
            true => Ok(Requirement::of(1 << position, def.flag("IsNegated"))),
            false => Err(def.error("predicates can ask 63 things about the IR at most")),
        }
    }

    /// Reads `m && !c`, or `Subtarget->hasMul()`.
    pub(super) fn condition(&self, def: Def<'_>, text: &str) -> Loaded<Requirement> {
        text.split("&&")
            .try_fold(Requirement::default(), |all, term| {
                let name = term.trim().trim_start_matches('!');
                let position = match name.contains(['(', '|', '=', '>']) {
                    true => self.getter(name),
                    false => {
                        let unknown =
                            || def.error(format!("no `SubtargetFeature` is named {name:?}"));
                        Some(self.position(name).ok_or_else(unknown)?)
                    }
                };
                let is_negated = term.trim().starts_with('!');
                Ok(all.and(Requirement::of(
                    position.map_or(CPP, |it| 1 << it),
                    is_negated,
                )))
            })
    }

    /// The feature that a call of one of `Subtarget`'s getters asks for.
    fn getter(&self, call: &str) -> Option<usize> {
        let call = call
            .strip_suffix("()")
            .filter(|it| !it.contains(['|', '=']))?;
        let method = call.rsplit(['>', '.']).next()?;
        self.features
            .iter()
            .position(|it| it.field.eq_ignore_ascii_case(method))
    }

    /// Reads `(all_of FeatureA, (not FeatureB))`.
    fn assembler_condition(&self, def: Def<'_>) -> Option<Requirement> {
        let all = def.dag("AssemblerCondDag").ok()?;
        let is_conjunction = def.operator(all).ok()?.name() == "all_of" || all.arguments.len() == 1;
        let mut terms = all.arguments.iter().map(|argument| {
            let negation = super::fields::as_dag(&argument.value);
            let negation = negation.filter(|it| def.show_value(&it.operator) == "not");
            let feature = negation.map_or(Some(argument), |it| it.arguments.first())?;
            let position = self.position(def.as_def(&feature.value)?.string("Name").ok()?)?;
            Some(Requirement::of(1 << position, negation.is_some()))
        });
        let whole = terms.try_fold(Requirement::default(), |all, term| Some(all.and(term?)));
        whole.filter(|_| is_conjunction)
    }

    pub(super) fn of_predicate(&self, predicate: Def<'_>) -> Requirement {
        self.predicates
            .get(&predicate.id)
            .copied()
            .unwrap_or_default()
    }

    /// What a record's `Predicates` ask for.
    pub(super) fn requirement(&self, def: Def<'_>) -> Loaded<Requirement> {
        let each = def
            .defs("Predicates")?
            .into_iter()
            .map(|it| self.of_predicate(it));
        Ok(each.fold(Requirement::default(), Requirement::and))
    }

    /// The flags and features of another architecture's IR are no facts for this target.
    pub(super) fn of_function(&self, wishes: &Wishes<'_>, is_own_ir: bool) -> Features {
        let facts = self.facts.iter().zip(MAX_FEATURES..).filter(|_| is_own_ir);
        let facts = facts.filter(|(fact, _)| fact.holds(wishes));
        let first =
            Features(facts.fold(self.default.0, |bits, (_, position)| bits | 1 << position));
        let implied = self.switches.iter().filter(|(when, _)| when.holds(first));
        let implied = implied.flat_map(|(_, list)| switches(list));
        self.apply(first, implied.chain(wishes.switches()))
    }

    /// The defaults, changed by a list such as `+m,-c`.
    pub(super) fn switched(&self, list: &str) -> Features {
        self.apply(self.default, switches(list))
    }

    /// Unknown features are ignored. One that is switched off takes those that imply it along.
    fn apply<'s>(&self, first: Features, all: impl Iterator<Item = (&'s str, bool)>) -> Features {
        let known = all.filter_map(|(name, is_on)| Some((self.position(name)?, is_on)));
        Features(known.fold(first.0, |bits, (position, is_on)| {
            if is_on {
                return bits | self.features[position].bits;
            }
            let all = self.features.iter().enumerate();
            let implying = all.filter(|(_, it)| it.bits >> position & 1 == 1);
            implying.fold(bits, |bits, (position, _)| bits & !(1 << position))
        }))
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
        self.features.iter().zip(0..).map(|(feature, position)| {
            let sign = if self.default.0 >> position & 1 == 1 {
                '-'
            } else {
                '+'
            };
            format!("{sign}{}", feature.name)
        })
    }

    pub(crate) fn names(&self, features: Features) -> Vec<Name> {
        let all = self.features.iter().zip(0..);
        let on = all.filter(|(_, position)| features.0 >> position & 1 == 1);
        on.map(|(feature, _)| feature.name.clone()).collect()
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &Name> {
        self.features.iter().map(|feature| &feature.name)
    }
}

impl Fact {
    fn holds(&self, wishes: &Wishes<'_>) -> bool {
        match self {
            Self::Flag(name, values) => {
                let is_listed = |value| values.is_empty() || values.iter().any(|it| it == value);
                wishes.module.flag(name).is_some_and(is_listed)
            }
            Self::ListsFeatures => wishes.own.is_some(),
            Self::AsksFor(name) => {
                // Front ends list hundreds of features, nearly all of them switched off.
                let lists = [wishes.own.unwrap_or_default(), wishes.overrides];
                let is_likely =
                    lists[0].contains(&format!("+{name}")) || lists[1].contains(&**name);
                let last = || wishes.switches().filter(|(it, _)| it == name).last();
                is_likely && last().is_some_and(|(_, is_on)| is_on)
            }
        }
    }
}
