//! The lines that say what a trace lacks and how to get it, and what is odd about the target.

use crate::phrase::{Phrase, Role};
use crate::tui::model::Model;

const MAX_LINES_PER_NOTE: usize = 3;

pub(super) fn lines(model: &Model, width: u16) -> Vec<Phrase> {
    let width = usize::from(width.saturating_sub(2));
    let traces = model.explorer.iter().map(|it| it.timeline().trace());
    let notes = traces.flat_map(|trace| &trace.notes);
    notes
        .cloned()
        .chain(warning(model))
        .flat_map(|note| Phrase::of(Role::Warning, note).wrapped(width, 0, MAX_LINES_PER_NOTE))
        .collect()
}

/// The first warning is enough to act on, and the rest must not crowd out the code.
fn warning(model: &Model) -> Option<String> {
    Some(match model.run.as_ref()?.warnings.as_slice() {
        [] => return None,
        [only] => only.clone(),
        [first, rest @ ..] => format!("{first} (`dagdbg target check` lists {} more)", rest.len()),
    })
}
