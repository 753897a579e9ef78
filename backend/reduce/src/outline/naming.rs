//! Gives plain names to what has none, and writes the items out.

use dagdbg_ir::{FunctionId, Module, TokenKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::optional::Token;
use super::{is_empty_group, is_named_metadata, symbol};

const MAX_PLAIN_LENGTH: usize = 32;

/// The new spelling of each symbol that gets one. That of an empty group is empty.
pub(super) struct Names<'i>(FxHashMap<&'i str, String>);

impl<'i> Names<'i> {
    pub(super) fn new(items: &'i [Vec<Token<'_>>]) -> Self {
        let defined = Vec::from_iter(items.iter().filter_map(|it| Some((name_of(it)?, it))));
        let is_kept = |name: &&str| is_plain(name);
        let taken = FxHashSet::from_iter(defined.iter().map(|it| it.0).filter(is_kept));
        let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
        let mut names = FxHashMap::default();
        for (name, item) in defined.into_iter().filter(|it| !is_plain(it.0)) {
            let stem = match (&*item[0].text, item[0].kind) {
                _ if is_empty_group(item) => {
                    names.insert(name, String::new());
                    continue;
                }
                ("define", _) => "@f",
                ("declare", _) => "@callee",
                ("attributes", _) => "#",
                (_, TokenKind::Global) => "@g",
                (_, TokenKind::Local) => "%T",
                _ => "!",
            };
            let count = counts.entry(stem).or_default();
            let mut fresh = std::iter::repeat_with(|| {
                *count += 1;
                match *count - 1 {
                    0 if stem.len() > 1 => stem.to_owned(),
                    number => format!("{stem}{number}"),
                }
            });
            let free = fresh.find(|it| !taken.contains(it.as_str()));
            names.extend(free.map(|new| (name, new)));
        }
        Self(names)
    }

    /// The name, without its `@`, of the function that `item` defines.
    pub(super) fn of_function(&self, item: &str, module: &Module, id: FunctionId) -> String {
        let old = &module.function(id).name;
        match symbol(item).and_then(|it| self.0.get(it)) {
            Some(new) => new[1..].to_owned(),
            None => old.text().map_or_else(|| old.to_string(), str::to_owned),
        }
    }

    /// A blank line stands around each function, and between items of different kinds.
    pub(super) fn write(&self, items: &[Vec<Token<'_>>]) -> String {
        let mut text = String::new();
        let mut last_kind = None;
        for item in items.iter().filter(|it| !is_empty_group(it)) {
            let first = &item[0];
            let kind = (
                first.kind,
                first.text.chars().next(),
                first.text == "define",
            );
            if last_kind.replace(kind).is_some_and(|it| it != kind || it.2) {
                text.push('\n');
            }
            for token in item {
                match self.0.get(&*token.text) {
                    Some(new) if new.is_empty() => {}
                    Some(new) => text.extend([token.gap, new]),
                    None => text.extend([token.gap, &token.text]),
                }
            }
            text.push('\n');
        }
        text
    }
}

fn name_of<'i>(item: &'i [Token<'_>]) -> Option<&'i str> {
    let name = match &*item.first()?.text {
        "define" | "declare" => item.iter().find(|it| it.kind == TokenKind::Global)?,
        "attributes" => item.get(1)?,
        _ => item.first().filter(|it| it.kind != TokenKind::Word)?,
    };
    Some(&name.text)
}

/// A name may mean something to the compiler, as `memcpy` does, so a plain one stays.
fn is_plain(symbol: &str) -> bool {
    let (sigil, name) = symbol.split_at(1);
    let is_letter = |it: char| it.is_ascii_alphanumeric() || it == '_' || it == '.' && sigil == "%";
    let is_mangled = name.starts_with("_Z") || name.starts_with("_R");
    match sigil {
        "!" => is_named_metadata(symbol),
        "@" if name.starts_with("llvm.") => true,
        // A numbered type cannot be told from a numbered value.
        "%" if name.bytes().all(|it| it.is_ascii_digit()) => true,
        _ if name.starts_with(|it: char| it.is_ascii_digit()) => false,
        _ => name.len() <= MAX_PLAIN_LENGTH && name.chars().all(is_letter) && !is_mangled,
    }
}
