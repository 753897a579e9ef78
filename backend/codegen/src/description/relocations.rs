//! The ways in which a symbol can be an operand.

use dagdbg_tablegen::{RecordId, Records};
use dagdbg_trace::{self as trace, AddressPart, Name};

use super::fields::{Def, Loaded};

const PLACEHOLDER: &str = "$symbol";

pub(crate) struct Relocations(Vec<Relocation>);

pub(crate) struct Relocation {
    /// A symbol's target flags, which are never zero.
    flags: u8,
    /// As machine code is dumped: `hi` for `MO_HI`. It is empty if it prints the symbol plainly.
    pub(crate) name: Name,
    /// What is printed before the symbol, and after it.
    pub(crate) syntax: [Name; 2],
    part: Option<AddressPart>,
    record: RecordId,
}

impl Relocations {
    pub(super) fn read(records: &Records) -> Loaded<Self> {
        let defs = Vec::from_iter(Def::all(records, "Relocation"));
        let stated = Vec::from_iter(defs.iter().filter_map(|def| def.int("Flags").ok()));
        let mut free = (1..).filter(|number| !stated.contains(number));
        let mut all: Vec<Relocation> = Vec::new();
        for def in defs {
            let number = def.int("Flags").ok().or_else(|| free.next());
            let flags = number.and_then(|number| u8::try_from(number).ok());
            let is_free = |flags: &u8| *flags > 0 && all.iter().all(|it| it.flags != *flags);
            let taken = || def.error("`Flags` must be from 1 to 255, and no other relocation's");
            all.push(Relocation::read(
                def,
                flags.filter(is_free).ok_or_else(taken)?,
            )?);
        }
        Ok(Self(all))
    }

    pub(super) fn flags_of(&self, def: Def<'_>) -> Option<u8> {
        let relocation = self.0.iter().find(|it| it.record == def.id)?;
        Some(relocation.flags)
    }

    pub(crate) fn get(&self, flags: u8) -> Option<&Relocation> {
        self.0.iter().find(|it| it.flags == flags)
    }

    /// Those that stand for only a part of an address, each with its name.
    pub(super) fn parts(&self) -> impl Iterator<Item = (&Name, trace::Relocation)> {
        self.0.iter().filter_map(|it| {
            let (target_flags, part) = (it.flags, it.part?);
            Some((&it.name, trace::Relocation { target_flags, part }))
        })
    }
}

impl Relocation {
    fn read(def: Def<'_>, flags: u8) -> Loaded<Self> {
        let syntax = def.string("Syntax")?;
        let lacking = || def.error(format!("{syntax:?} must have `{PLACEHOLDER}` in it"));
        let (before, after) = syntax.split_once(PLACEHOLDER).ok_or_else(lacking)?;
        let part = read_part(def)?;
        let name = match syntax == PLACEHOLDER && part.is_none() {
            true => String::new(),
            false => def.name().trim_start_matches("MO_").to_lowercase(),
        };
        Ok(Self {
            flags,
            name: name.into(),
            syntax: [before.into(), after.into()],
            part,
            record: def.id,
        })
    }
}

fn read_part(def: Def<'_>) -> Loaded<Option<AddressPart>> {
    let bits = |field, least| match def.count(field)? {
        bits if (least..64).contains(&bits) => Ok(bits as u8),
        _ => Err(def.error(format!("`{field}` must be from {least} to 63"))),
    };
    Ok(if def.is_a("SignedLowPart") {
        Some(AddressPart::Low(bits("LowBits", 1)?))
    } else if def.is_a("RoundedHighPart") {
        Some(AddressPart::High(bits("LowBits", 1)?))
    } else if def.is_a("AddressBits") {
        Some(AddressPart::Bits(bits("FirstBit", 0)?, bits("Bits", 1)?))
    } else {
        None
    })
}
