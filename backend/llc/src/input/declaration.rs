//! Turns the functions that are not in view into declarations.

use std::ops::Range;

use dagdbg_trace::Name;
use rustc_hash::FxHashSet;

use super::definitions::Definition;
use crate::syntax::text::{ir_name, pieces, split_outside};

/// Linkages that promise a body. The first two also imply `dso_local`, which shapes calls.
const LINKAGES: [&str; 7] = [
    "internal",
    "private",
    "available_externally",
    "linkonce",
    "linkonce_odr",
    "weak",
    "weak_odr",
];

/// The words from which on a header says only what a declaration cannot or need not.
const BODY_WORDS: [&str; 7] = [
    "section",
    "partition",
    "comdat",
    "gc",
    "prefix",
    "prologue",
    "personality",
];

/// The replacements that drop the bodies of `dropped`. Those that must stay are taken out of it.
pub(super) fn edits(
    text: &str,
    definitions: &[Definition],
    dropped: &mut FxHashSet<Name>,
) -> Vec<(Range<usize>, String)> {
    let mut declared = Vec::from_iter(definitions.iter().filter(|it| dropped.contains(&it.name)));
    for needed in address_taken(text, &declared) {
        dropped.remove(needed.as_str());
    }
    declared.retain(|it| dropped.contains(&it.name));
    if declared.is_empty() {
        return Vec::new();
    }

    let mut replacements: Vec<_> = (declared.iter())
        .map(|other| (other.range.clone(), declare(text, other)))
        .collect();
    let kept = definitions.iter().map(|it| it.name.as_str());
    let kept = kept.filter(|name| !dropped.contains(*name)).collect();
    for keyword in [" alias ", " ifunc ", "uselistorder"] {
        for (start, _) in text.match_indices(keyword) {
            let line = line_around(text, start);
            let replacement = match text[line.clone()].starts_with("uselistorder") {
                true => Some(String::new()),
                false => declare_alias(&text[line.clone()], keyword, &kept),
            };
            replacements.extend(replacement.map(|replacement| (line, replacement)));
        }
    }
    replacements
}

/// The functions whose blocks are named from outside the bodies that go.
fn address_taken(text: &str, others: &[&Definition]) -> FxHashSet<String> {
    let is_dropped = |offset| {
        let after = others.partition_point(|other| other.range.end <= offset);
        others
            .get(after)
            .is_some_and(|other| other.range.contains(&offset))
    };
    let uses = text
        .match_indices("blockaddress(@")
        .filter(|(start, _)| !is_dropped(*start));
    uses.filter_map(|(start, found)| Some(ir_name(&text[start + found.len()..])?.0.into_owned()))
        .collect()
}

fn declare(text: &str, definition: &Definition) -> String {
    let signature = &text[definition.range.start + "define".len()..definition.parameters_end];
    let attributes = text[definition.parameters_end..definition.body]
        .lines()
        .next()
        .unwrap_or_default();
    let is_attribute = |word: &&str| {
        let keyword = word.split('(').next().unwrap_or(word);
        !BODY_WORDS.contains(&keyword) && !word.starts_with(['!', ';'])
    };
    let attributes = pieces(attributes, " ")
        .map(|(_, word)| word)
        .take_while(is_attribute);
    let attributes = Vec::from_iter(attributes.filter(|word| !word.is_empty())).join(" ");
    format!("declare {} {attributes}", without_linkage(signature))
        .trim_end()
        .to_owned()
}

fn without_linkage(text: &str) -> String {
    let text = text.trim_start();
    match text.split_once(' ') {
        Some(("internal" | "private", rest)) if !rest.starts_with("dso_local") => {
            format!("dso_local {rest}")
        }
        Some((linkage, rest)) if LINKAGES.contains(&linkage) => rest.to_owned(),
        _ => text.to_owned(),
    }
}

/// An alias must lead to a body, so `@a = alias void (i8), ptr @f` becomes `declare void @a(i8)`.
fn declare_alias(line: &str, keyword: &str, kept: &FxHashSet<&str>) -> Option<String> {
    let line = line.trim_start();
    let (_, rest) = ir_name(line.strip_prefix('@')?)?;
    let name = &line[..line.len() - rest.len()];
    let (modifiers, rest) = split_outside(rest.strip_prefix(" =")?, keyword)?;
    let (ty, target) = split_outside(rest, ", ")?;
    let (start, parameters) = pieces(ty, " ")
        .last()
        .filter(|(_, last)| last.starts_with('('))?;
    if kept.contains(&*ir_name(target.rsplit_once('@')?.1)?.0) {
        return None;
    }
    let modifiers = without_linkage(&format!("{modifiers} "))
        .replace("local_unnamed_addr ", "")
        .replace("unnamed_addr ", "");
    Some(format!(
        "declare {modifiers}{}{name}{parameters}",
        &ty[..start]
    ))
}

fn line_around(text: &str, offset: usize) -> Range<usize> {
    let start = text[..offset].rfind('\n').map_or(0, |end| end + 1);
    let length = text[offset..].find('\n');
    start..length.map_or(text.len(), |length| offset + length)
}
