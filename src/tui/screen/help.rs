//! The list of keys, and what the signs mean.

use dagdbg_trace::{EdgeKind, Mark};
use ratatui::layout::{Margin, Rect};

use super::Canvas;
use super::canvas::{framed_width, popup_room};
use crate::phrase::{Phrase, Role};
use crate::questions::notation;
use crate::tui::keymap::{self, Binding, Keymap};

const KEY_WIDTH: usize = 13;
const COLUMN_WIDTH: usize = 38;
/// Between columns, where there is room.
const MAX_GAP: usize = 2;
const MAX_COLUMNS: usize = 3;

pub(super) fn draw(canvas: &mut Canvas<'_, '_>, screen: Rect, keys: &Keymap) {
    let mut groups: Vec<_> = keymap::GROUPS
        .iter()
        .map(|(title, bindings)| group(title, bindings, keys))
        .collect();
    groups.push(legend());
    let room = framed_width(screen);
    let columns = columns(&groups, (room / COLUMN_WIDTH).clamp(1, MAX_COLUMNS));
    let gap = MAX_GAP.min(room.saturating_sub(columns.len() * COLUMN_WIDTH) / columns.len());
    let width = COLUMN_WIDTH + gap;
    let length = columns.iter().map(Vec::len).max().unwrap_or(0);

    let window = canvas
        .windows
        .popup
        .unmoved_window(length, length.min(popup_room(screen)));
    let title = match length - window.end {
        0 => "Keys".to_owned(),
        rest => format!("Keys · {rest} more below"),
    };
    let inner = canvas.popup(screen, &title, columns.len() * width - gap, window.len());
    canvas.scrollbar(inner.outer(Margin::new(1, 0)), &window, length);
    for (position, row) in window.zip(inner.rows()) {
        let mut text = Phrase::default();
        for (number, column) in columns.iter().enumerate() {
            let cell = column.get(position).cloned().unwrap_or_default();
            text = padded(text, number * width).then(cell.fitted(COLUMN_WIDTH));
        }
        canvas.write(row, text);
    }
}

/// Deals whole groups, in order, into the lowest columns that hold them all.
fn columns(groups: &[Vec<Phrase>], count: usize) -> Vec<Vec<Phrase>> {
    let mut layouts = (1..).map(|height| columns_of_height(groups, height));
    let fitting = layouts.find(|columns| columns.len() <= count);
    fitting.unwrap_or_default()
}

fn columns_of_height(groups: &[Vec<Phrase>], height: usize) -> Vec<Vec<Phrase>> {
    let mut columns: Vec<Vec<Phrase>> = Vec::new();
    for group in groups {
        match columns.last_mut() {
            Some(column) if column.len() + group.len() < height => {
                column.push(Phrase::default());
                column.extend_from_slice(group);
            }
            _ => columns.push(group.clone()),
        }
    }
    columns
}

/// Keys that are too many for their column get a line of their own.
fn group(title: &str, bindings: &[Binding], keys: &Keymap) -> Vec<Phrase> {
    let mut lines = vec![Phrase::of(Role::Title, title)];
    for binding in bindings {
        let mut label = match keys.label(binding).as_str() {
            "" => Phrase::of(Role::Dim, "no key"),
            label => Phrase::of(Role::Key, label),
        };
        if label.width() >= KEY_WIDTH {
            lines.push(std::mem::take(&mut label));
        }
        lines.push(padded(label, KEY_WIDTH).with(Role::Text, binding.help));
    }
    lines
}

fn padded(text: Phrase, width: usize) -> Phrase {
    let gap = width.saturating_sub(text.width());
    text.with(Role::Text, " ".repeat(gap))
}

fn legend() -> Vec<Phrase> {
    let mut edges = Phrase::default();
    for kind in [EdgeKind::Data, EdgeKind::Chain, EdgeKind::Glue] {
        edges = edges
            .then(notation::stroke(kind))
            .with(Role::Text, format_args!(" {kind}   "));
    }
    let marks = notation::sign(Mark::Added)
        .with(Role::Text, " added ")
        .then(notation::sign(Mark::Changed))
        .with(Role::Text, " changed ")
        .then(notation::sign(Mark::Moved))
        .with(Role::Text, " moved ")
        .then(notation::sign(Mark::Removed))
        .with(Role::Text, " removed");
    let origin = Phrase::of(Role::Dim, '◂').with(Role::Text, " what it was before this stage");
    let own = Phrase::of(Role::Error, '●')
        .with(Role::Text, " breakpoint  ")
        .with(Role::Warning, '•')
        .with(Role::Text, " match  ")
        .with(Role::Warning, notation::DIVERGENT)
        .with(Role::Text, " divergent");
    vec![Phrase::of(Role::Title, "Signs"), edges, marks, origin, own]
}
