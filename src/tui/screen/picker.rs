//! A picker, in the middle of the screen.

use ratatui::layout::{Margin, Rect};
use unicode_width::UnicodeWidthStr;

use super::Canvas;
use super::canvas::{line, popup_room};
use crate::phrase::{Phrase, Role};
use crate::tui::picker::Picker;

const PROMPT: &str = "› ";
const MIN_WIDTH: usize = 36;
const MAX_WIDTH: usize = 120;
const MAX_NAME_WIDTH: usize = 64;
const MAX_ROWS: usize = 20;

pub(super) fn draw(canvas: &mut Canvas<'_, '_>, screen: Rect, picker: &Picker) {
    let (names, details) = picker.widths;
    let name_width = names.min(MAX_NAME_WIDTH) + 2;
    let tabs = tabs(picker);
    let header = 1 + usize::from(tabs.is_some());
    let width = (name_width + details).clamp(MIN_WIDTH, MAX_WIDTH);
    let height = (picker.entries.len().min(MAX_ROWS) + header).min(popup_room(screen));
    let inner = canvas.popup(screen, picker.title, width, height);
    draw_query(canvas, line(inner, 0), picker);
    if let Some(tabs) = tabs {
        canvas.write(line(inner, 1), tabs);
    }

    let height = usize::from(inner.height).saturating_sub(header);
    let window = canvas
        .windows
        .popup
        .window(picker.cursor, picker.matches.len(), height);
    for (position, row) in window.zip(inner.rows().skip(header)) {
        let entry = picker.entries.entry(picker.matches[position]);
        let name = Phrase::of(Role::Text, &entry.name).in_column(name_width);
        let text = name.then(entry.detail);
        if position == picker.cursor {
            canvas.write(row, text.undimmed());
            canvas.tint(row.outer(Margin::new(1, 0)), Role::Cursor);
        } else {
            canvas.write(row, text);
        }
        canvas.on_click(row, [entry.action]);
    }
}

/// The subsets, with the current one in brackets.
fn tabs(picker: &Picker) -> Option<Phrase> {
    let mut tabs = Phrase::of(Role::Key, "Tab ");
    for (position, subset) in picker.subsets.iter().enumerate() {
        match position == picker.subset {
            true => tabs.push(Role::Heading, format_args!("[{}]", subset.label)),
            false => tabs.push(Role::Dim, format_args!(" {} ", subset.label)),
        }
    }
    (picker.subsets.len() > 1).then_some(tabs)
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
    canvas.caret(row, PROMPT.width() + picker.query.visual_cursor());
}
