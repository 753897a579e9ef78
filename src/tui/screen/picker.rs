//! A picker, in the middle of the screen.

use ratatui::layout::{Margin, Rect};
use unicode_width::UnicodeWidthStr;

use super::Canvas;
use super::canvas::{line, part};
use crate::tui::phrase::Phrase;
use crate::tui::picker::Picker;
use crate::tui::theme::Role;

const PROMPT: &str = "› ";
const MIN_WIDTH: usize = 36;
const MAX_NAME_WIDTH: usize = 64;
const MAX_ROWS: usize = 20;

pub(super) fn draw(canvas: &mut Canvas<'_, '_>, screen: Rect, picker: &mut Picker) {
    let entries = picker.entries.iter();
    let names = entries
        .clone()
        .map(|entry| entry.name.width())
        .max()
        .unwrap_or(0);
    let name_width = names.min(MAX_NAME_WIDTH) + 2;
    let detail_width = entries.map(|entry| entry.detail.width()).max().unwrap_or(0);
    let width = MIN_WIDTH.max(name_width + detail_width);
    let inner = canvas.popup(
        screen,
        picker.title,
        width,
        picker.entries.len().min(MAX_ROWS) + 1,
    );
    draw_query(canvas, line(inner, 0), picker);

    let height = usize::from(inner.height.saturating_sub(1));
    let window = picker
        .scroll
        .window(picker.cursor, picker.matches.len(), height);
    for (position, row) in window.zip(inner.rows().skip(1)) {
        let entry = &picker.entries[picker.matches[position]];
        let name = Phrase::of(Role::Text, &entry.name).beside(Phrase::default(), name_width);
        canvas.write(row, name.then(entry.detail.clone()));
        if position == picker.cursor {
            canvas.tint(row.outer(Margin::new(1, 0)), Role::Cursor);
        }
        canvas.on_click(row, [entry.action.clone()]);
    }
}

fn draw_query(canvas: &mut Canvas<'_, '_>, row: Rect, picker: &Picker) {
    let query = match picker.query.value() {
        "" => Phrase::of(Role::Dim, "type to narrow"),
        query => Phrase::of(Role::Text, query),
    };
    let count = format!("{}/{}", picker.matches.len(), picker.entries.len());
    let prompt = Phrase::of(Role::Key, PROMPT).then(query);
    canvas.write(
        row,
        prompt.beside(Phrase::of(Role::Dim, count), row.width.into()),
    );
    let caret = part(row, PROMPT.width() + picker.query.visual_cursor(), 1);
    if !caret.is_empty() {
        canvas.frame.set_cursor_position(caret.as_position());
    }
}
