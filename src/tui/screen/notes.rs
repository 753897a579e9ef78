//! The lines that say what a trace lacks, and how to get it.

use ratatui::layout::{Margin, Rect};

use super::Canvas;
use crate::tui::app::App;
use crate::tui::phrase::Phrase;
use crate::tui::theme::Role;

const MAX_LINES_PER_NOTE: usize = 3;

pub(super) fn lines(app: &App, width: u16) -> Vec<Phrase> {
    let width = usize::from(width.saturating_sub(2));
    let notes = app
        .explorer
        .iter()
        .flat_map(|explorer| &explorer.timeline().trace().notes);
    notes
        .flat_map(|note| Phrase::of(Role::Warning, note).wrapped(width, 0, MAX_LINES_PER_NOTE))
        .collect()
}

pub(super) fn draw(canvas: &mut Canvas<'_, '_>, area: Rect, lines: Vec<Phrase>) {
    for (text, row) in lines.into_iter().zip(area.inner(Margin::new(1, 0)).rows()) {
        canvas.write(row, text);
    }
}
