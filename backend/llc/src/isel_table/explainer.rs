//! The notes of a selection step.

use dagdbg_trace::Name;

use super::{IselTable, check};
use crate::dag::Attempt;

/// More patterns under one check are counted, not listed.
const MAX_LISTED: usize = 3;

/// Explains one function's selection attempts, with the table if that fits them all.
pub(crate) struct Explainer<'a> {
    table: Option<&'a IselTable>,
    /// The first offset that shows the table to be from another build.
    misfit: Option<u32>,
}

impl<'a> Explainer<'a> {
    pub(crate) fn new<'b>(
        table: Option<&'a IselTable>,
        attempts: impl Iterator<Item = &'b [Attempt]>,
    ) -> Self {
        let misfit = table.and_then(|table| {
            attempts
                .flatten()
                .find_map(|attempt| misfit(table, *attempt))
        });
        Self { table, misfit }
    }

    pub(crate) fn complaint(&self) -> Option<String> {
        let (name, offset) = (&self.table?.file_name, self.misfit?);
        Some(format!(
            "{name} does not fit this log at index {offset}, so it is not used: \
             it is from another build or target"
        ))
    }

    pub(crate) fn notes(&self, attempts: &[Attempt]) -> Vec<Name> {
        let table = self.table.filter(|_| self.misfit.is_none());
        let mut notes = Vec::new();
        for attempt in attempts {
            let (Attempt::Failed(offset) | Attempt::Skipped(offset)) = *attempt else {
                continue;
            };
            match table {
                _ if offset == 0 => notes.push("No pattern starts with this opcode".into()),
                Some(table) => notes.extend(explain(table, offset).into_iter().flatten()),
                None => notes.push(format!("Match failed at index {offset}").into()),
            }
        }
        if self.table.is_none() && notes.iter().any(|note: &Name| note.starts_with("Match")) {
            notes.push("--isel-table explains these indexes".into());
        }
        notes
    }
}

/// The attempt's offset, unless the table has the kind of entry there that the matcher met.
fn misfit(table: &IselTable, attempt: Attempt) -> Option<u32> {
    let text = |offset, back| {
        let position = table.position(offset)?.checked_sub(back)?;
        Some(table.entries[position].text.as_str())
    };
    let (offset, fits) = match attempt {
        Attempt::Started(0) | Attempt::Failed(0) => return None,
        // The matcher starts just past the case for the node's opcode.
        Attempt::Started(at) => (
            at,
            text(at, 1).is_some_and(|it| it.contains("SwitchOpcode")),
        ),
        Attempt::Continued(at) => (at, text(at, 0).is_some_and(|it| it.contains("Scope"))),
        Attempt::Failed(at) | Attempt::Skipped(at) => {
            (at, text(at, 0).is_some_and(check::can_fail))
        }
    };
    (!fits).then_some(offset)
}

/// The failed check, then the patterns that it ruled out, indented.
fn explain(table: &IselTable, offset: u32) -> Option<Vec<Name>> {
    let position = table.position(offset)?;
    // A scope fails when all its choices have, and each of those has its own note.
    if table.entries[position].text.starts_with("OPC_Scope") {
        return None;
    }
    let reason = check::failure(&table.entries, position);
    let mut notes = vec![format!("At index {offset}, {reason}. That rules out:").into()];
    let patterns = &table.patterns[table.patterns_under(position)];
    for pattern in patterns.iter().take(MAX_LISTED) {
        let source = without_types(&pattern.source);
        let result = without_types(&pattern.result);
        notes.push(format!("  {source} → {result}").into());
    }
    if patterns.len() > MAX_LISTED {
        notes.push(format!("  and {} more", patterns.len() - MAX_LISTED).into());
    }
    Some(notes)
}

/// TableGen puts a set of types such as `:{ *:[i32] }` after every name. Only the first is kept.
fn without_types(pattern: &str) -> String {
    let mut text = String::new();
    let mut rest = pattern;
    while let Some((before, after)) = rest.split_once(":{ ")
        && let Some((types, after)) = after.split_once(" }")
    {
        let is_first = text.is_empty();
        text.push_str(before);
        if let Some(ty) = types
            .strip_prefix("*:[")
            .and_then(|ty| ty.strip_suffix(']'))
            .filter(|_| is_first)
        {
            text.extend([":", ty]);
        }
        rest = after;
    }
    (text + rest).replace("<<P:Predicate_", "<<")
}
