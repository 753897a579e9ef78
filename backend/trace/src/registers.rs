//! Which of a machine's registers overlap, and which compete for the same values.

use smallvec::SmallVec;
use smol_str::format_smolstr;

use crate::Name;

/// A machine's registers, named as dumps print them. In a name, `#` stands for any number.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RegisterFile {
    /// The sets of whole registers that an allocator chooses from.
    pub banks: Vec<Bank>,
    /// The names that mean a part of a whole register, or several of them.
    pub parts: Vec<RegisterPart>,
    /// The registers that no write changes.
    pub constants: Vec<Name>,
    /// How the sub-register indices start that cut a register into numbered pieces: `qsub`.
    pub pieces: Vec<Name>,
}

/// Whole registers that can take each other's values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bank {
    /// What a person calls it: `general`.
    pub name: Name,
    /// Its registers.
    pub registers: Vec<Name>,
    /// How the names of its register classes begin.
    pub classes: Vec<Name>,
}

/// Says that a name means some of a whole register. A name that spans several has an entry for each.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RegisterPart {
    /// `ax`.
    pub name: Name,
    /// `rax`.
    pub whole: Name,
    /// One bit for each piece of the whole that it covers.
    pub lanes: u64,
}

/// The whole registers that a name touches, each with the lanes that it covers.
pub type Footprint = SmallVec<[(Name, u64); 2]>;

impl RegisterFile {
    /// The lanes of a whole register whose parts are not listed.
    pub const ALL_LANES: u64 = u64::MAX;

    /// What a register overlaps. TableGen names a tuple by its members, as in `d0_d1`.
    pub fn footprint(&self, register: &str) -> Footprint {
        let listed = self.listed(register);
        let members = || register.split('_');
        let is_register = |it: &str| self.bank_of(it).is_some() || !self.listed(it).is_empty();
        if !listed.is_empty() {
            listed
        } else if register.contains('_') && members().all(is_register) {
            members().flat_map(|it| self.footprint(it)).collect()
        } else {
            Footprint::from_iter([(register.into(), Self::ALL_LANES)])
        }
    }

    /// An entry for the very name is an exception to those with a `#`.
    fn listed(&self, register: &str) -> Footprint {
        let entries = |is_exact: bool| -> Footprint {
            let parts = self.parts.iter();
            parts
                .filter(|part| (part.name == register) == is_exact)
                .filter_map(|part| {
                    let number = number_in(&part.name, register)?;
                    let whole = match part.whole.split_once('#') {
                        Some((start, end)) => format_smolstr!("{start}{number}{end}"),
                        None => part.whole.clone(),
                    };
                    Some((whole, part.lanes))
                })
                .collect()
        };
        Some(entries(true))
            .filter(|it| !it.is_empty())
            .unwrap_or_else(|| entries(false))
    }

    /// How a sub-register index cuts its register, and a lane for each piece that it covers. TableGen
    /// names an index of several by its members, as in `sub2_sub3`.
    pub fn pieces_in(&self, index: &str) -> Option<(&Name, u64)> {
        self.pieces.iter().find_map(|start| {
            let mut numbers = index.strip_prefix(start.as_str())?.split(start.as_str());
            let lanes = numbers.try_fold(0, |lanes, number| {
                Some(lanes | 1u64.checked_shl(number.trim_end_matches('_').parse().ok()?)?)
            });
            Some((start, lanes?))
        })
    }

    /// The bank that has a whole register.
    pub fn bank_of(&self, whole: &str) -> Option<&Bank> {
        let is_it = |pattern: &Name| number_in(pattern, whole).is_some();
        self.banks.iter().find(|it| it.registers.iter().any(is_it))
    }

    /// The bank that a class takes its registers from. The longest start of its name counts.
    pub fn bank_of_class(&self, class: &str) -> Option<&Bank> {
        let starts = self.banks.iter().flat_map(|bank| {
            let fitting = bank.classes.iter().filter(|it| class.starts_with(&***it));
            fitting.map(move |start| (start.len(), bank))
        });
        starts.max_by_key(|(length, _)| *length).map(|(_, it)| it)
    }
}

/// What the `#` of a pattern stands for in a name that fits it. Without a `#`, that is empty.
fn number_in<'n>(pattern: &str, name: &'n str) -> Option<&'n str> {
    let Some((start, end)) = pattern.split_once('#') else {
        return (pattern == name).then_some("");
    };
    let number = name.strip_prefix(start)?.strip_suffix(end)?;
    (!number.is_empty() && number.bytes().all(|it| it.is_ascii_digit())).then_some(number)
}
