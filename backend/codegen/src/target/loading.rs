//! Reads a description, with the rules that its `Hooks` borrow from a built-in target.

use dagdbg_tablegen::{Error, Location, Records, SourceFile, Value};

use crate::description::{Description, builtin_file};

type Include<'i> = &'i mut dyn FnMut(&str, &str) -> Result<SourceFile, String>;

/// Each name, with the file that has its rules.
const HOOKS: [(&str, &str); 4] = [
    ("riscv32", "hooks/riscv32.td"),
    ("riscv64", "hooks/riscv64.td"),
    ("myriscvx", "hooks/riscv32.td"),
    ("msp430", "hooks/msp430.td"),
];

pub(super) fn load(mut file: SourceFile, include: Include<'_>) -> Result<Description, Error> {
    let start = start_of(&file);
    let records = read(file.clone(), include)?;
    let Some((hooks, place)) = borrowed_hooks(&records) else {
        return Description::of(&records, start);
    };
    let Some((_, rules)) = HOOKS.iter().find(|(name, _)| *name == hooks) else {
        let known = HOOKS.map(|(name, _)| name).join(", ");
        return Err(Error::new(
            place,
            format!("there are no hooks {hooks:?}; there are {known}"),
        ));
    };
    file.text = format!("{}\ninclude {rules:?}\n", file.text).into();
    let description = read(file, include).and_then(|records| Description::of(&records, start));
    description.map_err(|error| match has_borrowed_rules(&error.location.file) {
        true => Error::new(
            place,
            format!("the hooks {hooks:?} do not fit this description: {error}"),
        ),
        false => error,
    })
}

pub(super) fn start_of(file: &SourceFile) -> Location {
    Location {
        file: file.name.clone(),
        line: 1,
        column: 1,
    }
}

/// A user's file is preferred, but not by a built-in one, which has no folder.
fn read(file: SourceFile, include: Include<'_>) -> Result<Records, Error> {
    dagdbg_tablegen::read(file, &mut |path, from| {
        let is_internal = path.starts_with("dagdbg/") || has_borrowed_rules(from);
        match builtin_file(path) {
            Some(builtin) if is_internal => Ok(builtin),
            builtin => include(path, from).or_else(|error| builtin.ok_or(error)),
        }
    })
}

fn has_borrowed_rules(file: &str) -> bool {
    builtin_file(file).is_some() && (file.starts_with("hooks/") || file.ends_with("Rules.td"))
}

/// The `Hooks` of the target, and where that is defined.
fn borrowed_hooks(records: &Records) -> Option<(String, Location)> {
    let target = &records[records.derived_from("Target").next()?];
    match target.field("Hooks")? {
        Value::String(name) => Some((name.to_string(), target.location().clone())),
        _ => None,
    }
}
