//! What the compiler said about an item, beyond what it did.

use dagdbg_trace::{Spot, StageName};

use super::{Fact, Section};
use crate::phrase::{Phrase, Role};
use crate::tui::explorer::Explorer;

pub(super) fn facts(explorer: &Explorer, spot: Spot) -> Vec<Fact<'static>> {
    let timeline = explorer.timeline();
    let step = explorer.step().or_else(|| timeline.cause(spot));
    let notes = step
        .filter(|step| step.subject == Some(spot.item))
        .map_or(&[][..], |step| &step.notes);
    let section = if timeline.trace().stages[spot.stage].name == StageName::ISEL {
        Section::Attempts
    } else {
        Section::Report
    };
    let mut facts: Vec<_> = notes
        .iter()
        .map(|note| section.fact(remark(note)))
        .collect();

    // A failure that blames no item is told beside all of its stage.
    let trace = timeline.trace();
    let failure = trace.failure.as_ref().filter(|failure| {
        spot.stage + 1 == trace.stages.len() && failure.item.is_none_or(|item| item == spot.item)
    });
    let details = failure.into_iter().flat_map(|failure| &failure.details);
    let details = details.filter(|line| notes.iter().all(|note| note != *line));
    facts.extend(details.map(|line| Section::Report.fact(remark(line))));
    facts
}

/// A report that comes without any code, such as an assertion with its stack.
pub(super) fn of_bare_failure(explorer: &Explorer) -> Vec<Fact<'static>> {
    let details = explorer.failure().into_iter().flat_map(|it| &it.details);
    Vec::from_iter(details.map(|line| Section::Report.fact(remark(line))))
}

/// An indented line only adds to the one above it.
fn remark(line: &str) -> Phrase {
    let role = if line.starts_with(' ') {
        Role::Dim
    } else {
        Role::Text
    };
    Phrase::of(role, line.replace('\t', " "))
}
