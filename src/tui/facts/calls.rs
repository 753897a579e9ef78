//! The C++ that made the item.

use dagdbg_trace::{Location, Spot, StackFrame};

use super::{Fact, Section};
use crate::phrase::{Phrase, Role};
use crate::questions::maker;
use crate::tui::explorer::Explorer;

/// `w` has the rest of the stack.
const MAX_FRAMES: usize = 4;

pub(super) fn facts(explorer: &Explorer, spot: Spot) -> Vec<Fact<'static>> {
    let maker = maker::of_item(explorer.timeline(), spot.item, explorer.moment());
    let frames = maker.into_iter().flat_map(|it| &it.stack.frames);
    Vec::from_iter(
        frames
            .take(MAX_FRAMES)
            .map(|it| Section::Calls.fact(frame(it))),
    )
}

fn frame(frame: &StackFrame) -> Phrase {
    let text = match &frame.function {
        Some(function) => Phrase::of(Role::Text, function),
        None => Phrase::of(Role::Dim, "no symbol"),
    };
    match &frame.location {
        // The pane is too narrow for the file's folder.
        Some(Location { file, line }) => {
            let name = file.rsplit('/').next().unwrap_or_default();
            text.with(Role::Dim, format_args!("  {name}:{line}"))
        }
        None => text,
    }
}
