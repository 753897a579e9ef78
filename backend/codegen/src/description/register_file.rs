//! Which registers overlap and compete, in the form that a trace has.

use dagdbg_trace::{Bank, RegisterFile, RegisterPart};

use super::Description;
use super::fields::{Def, Loaded};

/// Reads a `RegisterFile` of `Architectures.td`.
pub(super) fn read(def: Def<'_>) -> Loaded<RegisterFile> {
    let bank = |def: Def<'_>| {
        Ok(Bank {
            name: def.string("Name")?.into(),
            registers: def.strings("Registers")?,
            classes: def.strings("Classes")?,
        })
    };
    let part = |def: Def<'_>| {
        Ok(RegisterPart {
            name: def.string("Name")?.into(),
            whole: def.string("Whole")?.into(),
            lanes: def.int("Lanes")?.cast_unsigned(),
        })
    };
    Ok(RegisterFile {
        banks: def
            .defs("Banks")?
            .into_iter()
            .map(bank)
            .collect::<Loaded<_>>()?,
        parts: def
            .defs("Parts")?
            .into_iter()
            .map(part)
            .collect::<Loaded<_>>()?,
        constants: def.strings("Constants")?,
        pieces: def.strings("Pieces")?,
    })
}

impl Description {
    /// The backend takes a write to a part for a write to the whole, so each part has all lanes.
    pub(super) fn register_file(&self) -> RegisterFile {
        let registers = &self.registers;
        let parts = registers.all().filter(|it| registers[*it].whole != *it);
        let parts = parts.map(|part| RegisterPart {
            name: registers[part].name.clone(),
            whole: registers[registers[part].whole].name.clone(),
            lanes: RegisterFile::ALL_LANES,
        });
        RegisterFile {
            banks: self.banks(),
            parts: parts.collect(),
            constants: self.zero_registers(),
            pieces: Vec::new(),
        }
    }

    /// A class joins the first bank that it shares a register with. The largest ones go first, and
    /// give the banks their names.
    fn banks(&self) -> Vec<Bank> {
        let registers = &self.registers;
        let mut classes = Vec::from_iter(registers.classes());
        classes.sort_by_key(|class| std::cmp::Reverse(class.members.len()));
        let mut banks: Vec<Bank> = Vec::new();
        for class in classes {
            let free = class
                .members
                .iter()
                .filter(|it| !registers.is_reserved(**it));
            let wholes =
                Vec::from_iter(free.map(|it| registers[registers[*it].whole].name.clone()));
            let shares = |bank: &&mut Bank| wholes.iter().any(|it| bank.registers.contains(it));
            match banks.iter_mut().find(shares) {
                Some(bank) => bank.classes.push(class.name.clone()),
                None => banks.push(Bank {
                    name: class.name.clone(),
                    registers: wholes,
                    classes: vec![class.name.clone()],
                }),
            }
        }
        banks
    }
}
