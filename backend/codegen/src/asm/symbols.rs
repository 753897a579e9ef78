//! The names and directives of globals.

use std::fmt::Write;

use dagdbg_ir::{Global, GlobalId, Linkage, Name, Visibility};

pub(super) fn name(global: &Global) -> String {
    let prefix = if global.linkage == Linkage::Private {
        ".L"
    } else {
        ""
    };
    match &global.name {
        Name::Number(number) => format!("{prefix}__unnamed_{number}"),
        // A leading \01 asks for the name exactly as it is.
        Name::Text(text) => match text.strip_prefix('\x01') {
            Some(exact) => quote(exact),
            None if global.linkage == Linkage::Private && is_like_own_label(text) => {
                quote(&format!("{prefix}{text}."))
            }
            None => quote(&format!("{prefix}{text}")),
        },
    }
}

/// Blocks, tables and pooled constants are private symbols too, called `BB0_1` and the like.
fn is_like_own_label(name: &str) -> bool {
    let mut rests = ["BB", "BA", "JTI", "CPI", "EH"]
        .iter()
        .filter_map(|stem| name.strip_prefix(stem));
    rests.any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

/// The label of a block whose address is taken. Data and other functions need it too, and do not
/// know the block's number.
pub(super) fn taken_label(function: GlobalId, label: &Name) -> String {
    match label {
        Name::Number(number) => format!(".LBA{}.{number}", function.index()),
        Name::Text(text) => quote(&format!(".LBA{}_{text}", function.index())),
    }
}

pub(super) fn address(global: &Global, offset: i64) -> String {
    match offset {
        0 => name(global),
        _ => format!("{}{offset:+}", name(global)),
    }
}

/// A name as the assembler must see it to read one symbol and nothing else.
pub(super) fn quote(name: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '$');
    let starts_well = name.starts_with(|c: char| !c.is_ascii_digit() && c != '$') && name != ".";
    if starts_well && name.chars().all(is_plain) {
        return name.to_owned();
    }
    let mut quoted = String::from('"');
    for c in name.chars() {
        // Assemblers disagree about escapes in names, so these are spelled without any.
        if c.is_control() || matches!(c, '"' | '\\') {
            let _ = write!(quoted, "${:02X}$", u32::from(c));
        } else {
            quoted.push(c);
        }
    }
    quoted + "\""
}

/// The directives that say who else sees the global.
pub(super) fn linkage(global: &Global) -> Vec<String> {
    let binding = match global.linkage {
        Linkage::Private | Linkage::Internal => None,
        Linkage::External => Some("globl"),
        _ => Some("weak"),
    };
    let visibility = match global.visibility {
        Visibility::Hidden => Some("hidden"),
        Visibility::Protected => Some("protected"),
        _ => None,
    };
    let directives = binding.into_iter().chain(visibility);
    directives
        .map(|directive| format!("\t.{directive}\t{}", name(global)))
        .collect()
}
