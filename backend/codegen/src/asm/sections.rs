//! Which section a global goes in. An assembler refuses one that is declared in two ways.

use dagdbg_ir::{Global, GlobalKind, Module};

use super::data::is_blank;
use super::symbols::quote;
use crate::target::Target;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Content {
    Code,
    Constants,
    Data,
    Zeros,
    ThreadData,
}

const DEFAULTS: [Content; 5] = [
    Content::Code,
    Content::Constants,
    Content::Data,
    Content::Zeros,
    Content::ThreadData,
];

impl Content {
    fn of(target: &Target, global: &Global) -> Self {
        match &global.kind {
            GlobalKind::Variable(_) if global.thread_local.is_some() && target.has_threads() => {
                Self::ThreadData
            }
            GlobalKind::Variable(variable) if variable.constant => Self::Constants,
            GlobalKind::Variable(variable) => match &variable.initializer {
                Some(value) if !is_blank(value) => Self::Data,
                _ => Self::Zeros,
            },
            _ => Self::Code,
        }
    }

    fn section(self) -> &'static str {
        match self {
            Self::Code => ".text",
            Self::Constants => ".rodata",
            Self::Data => ".data",
            Self::Zeros => ".bss",
            Self::ThreadData => ".tdata",
        }
    }

    fn flags(self) -> &'static str {
        match self {
            Self::Code => "ax",
            Self::Constants => "a",
            Self::Data | Self::Zeros => "aw",
            Self::ThreadData => "awT",
        }
    }
}

/// The directive that switches to a global's section.
pub(super) fn directive(module: &Module, target: &Target, global: &Global) -> String {
    let name = global
        .section
        .as_deref()
        .unwrap_or(Content::of(target, global).section());
    let contents = match DEFAULTS.into_iter().find(|it| it.section() == name) {
        Some(Content::Code | Content::Data) => return format!("\t{name}"),
        Some(content) => vec![content],
        None => {
            let members = module
                .globals()
                .filter(|(_, other)| other.section == global.section);
            members
                .map(|(_, member)| Content::of(target, member))
                .collect()
        }
    };
    let is_needed = |flag: &char| contents.iter().any(|it| it.flags().contains(*flag));
    let flags: String = "awxT".chars().filter(is_needed).collect();
    format!(
        "\t.section\t{},\"{flags}\",@{}",
        quote(name),
        kind(name, &contents)
    )
}

/// Linkers know some sections by their name, with or without a suffix.
fn kind(name: &str, contents: &[Content]) -> &'static str {
    let stem = name
        .strip_prefix('.')
        .and_then(|name| name.split('.').next());
    match stem {
        Some("bss" | "sbss") if contents.iter().all(|&it| it == Content::Zeros) => "nobits",
        Some("init_array") => "init_array",
        Some("fini_array") => "fini_array",
        _ => "progbits",
    }
}
