//! The list of keys, and what the signs mean.

use dagdbg_trace::EdgeKind;
use ratatui::layout::Rect;

use super::Canvas;
use crate::tui::keymap::{self, Binding};
use crate::tui::notation;
use crate::tui::phrase::Phrase;
use crate::tui::theme::Role;

const KEY_WIDTH: usize = 13;
const COLUMN_WIDTH: usize = 38;
/// How many groups of keys stand in the left column.
const LEFT_GROUPS: usize = 3;

pub(super) fn draw(canvas: &mut Canvas<'_, '_>, screen: Rect, top: &mut usize) {
    let mut groups: Vec<_> = keymap::GROUPS
        .iter()
        .map(|(title, keys)| group(title, keys))
        .collect();
    groups.push(legend());
    let column = |groups: &[Vec<Phrase>]| groups.join(&Phrase::default());
    let (lines, width) = if usize::from(screen.width) >= 2 * COLUMN_WIDTH + 4 {
        let (left, right) = groups.split_at(LEFT_GROUPS);
        (side_by_side(column(left), column(right)), 2 * COLUMN_WIDTH)
    } else {
        (column(&groups), COLUMN_WIDTH)
    };

    let inner = canvas.popup(screen, "Keys", width, lines.len());
    *top = lines.len().saturating_sub(inner.height.into()).min(*top);
    for (text, row) in lines.into_iter().skip(*top).zip(inner.rows()) {
        canvas.write(row, text);
    }
}

fn group(title: &str, bindings: &[Binding]) -> Vec<Phrase> {
    let line = |binding: &Binding| {
        Phrase::of(Role::Key, format_args!("{:KEY_WIDTH$}", binding.label()))
            .with(Role::Text, binding.help)
    };
    [Phrase::of(Role::Title, title)]
        .into_iter()
        .chain(bindings.iter().map(line))
        .collect()
}

fn legend() -> Vec<Phrase> {
    let mut edges = Phrase::default();
    for kind in [EdgeKind::Data, EdgeKind::Chain, EdgeKind::Glue] {
        edges = edges
            .then(notation::stroke(kind))
            .with(Role::Text, format_args!(" {kind}   "));
    }
    let marks = Phrase::of(Role::Added, '+')
        .with(Role::Text, " added  ")
        .with(Role::Changed, '~')
        .with(Role::Text, " changed  ")
        .with(Role::Removed, '−')
        .with(Role::Text, " removed");
    let origin = Phrase::of(Role::Dim, '◂').with(Role::Text, " what it was before this stage");
    vec![Phrase::of(Role::Title, "Signs"), edges, marks, origin]
}

fn side_by_side(mut left: Vec<Phrase>, mut right: Vec<Phrase>) -> Vec<Phrase> {
    let height = left.len().max(right.len());
    left.resize(height, Phrase::default());
    right.resize(height, Phrase::default());
    let pairs = left.into_iter().zip(right);
    pairs
        .map(|(left, right)| left.beside(Phrase::default(), COLUMN_WIDTH).then(right))
        .collect()
}
