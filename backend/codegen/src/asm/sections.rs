//! Which section a global goes in. An assembler refuses one that is declared in two ways.

use dagdbg_ir::{Global, GlobalKind, Module};
use rustc_hash::FxHashMap;

use super::data::is_blank;
use super::symbols::quote;
use crate::description::Description;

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
    fn of(target: &Description, global: &Global) -> Self {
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

/// What each section that the IR names holds, each kind once.
pub(super) struct Sections<'m>(FxHashMap<&'m str, Vec<Content>>);

impl<'m> Sections<'m> {
    /// As far as these globals tell.
    pub(super) fn of(target: &Description, globals: impl Iterator<Item = &'m Global>) -> Self {
        let mut sections = FxHashMap::<_, Vec<_>>::default();
        for global in globals {
            if let Some(name) = global.section.as_deref() {
                let contents = sections.entry(name).or_default();
                let content = Content::of(target, global);
                if !contents.contains(&content) {
                    contents.push(content);
                }
            }
        }
        Self(sections)
    }

    /// The directive that switches to the section of one of those globals.
    pub(super) fn directive(&self, target: &Description, global: &Global) -> String {
        let name = global.section.as_deref();
        let name = name.unwrap_or(Content::of(target, global).section());
        match DEFAULTS.into_iter().find(|it| it.section() == name) {
            Some(Content::Code | Content::Data) => format!("\t{name}"),
            Some(content) => directive(name, &[content]),
            None => directive(name, &self.0[name]),
        }
    }
}

/// Other functions in its section hold the same as it does, so only the variables are looked at.
pub(super) fn function_directive(
    module: &Module,
    target: &Description,
    function: &Global,
) -> String {
    let variables = function
        .section
        .iter()
        .flat_map(|name| module.variables_in_section(name));
    let globals = variables.map(|id| module.global(*id)).chain([function]);
    Sections::of(target, globals).directive(target, function)
}

fn directive(name: &str, contents: &[Content]) -> String {
    let is_needed = |flag: &char| contents.iter().any(|it| it.flags().contains(*flag));
    let flags: String = "awxT".chars().filter(is_needed).collect();
    format!(
        "\t.section\t{},\"{flags}\",@{}",
        quote(name),
        kind(name, contents)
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
