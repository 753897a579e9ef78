//! The answer to `w`, in the middle of the screen.

use ratatui::layout::{Margin, Rect};

use super::Canvas;
use super::canvas::{framed_width, popup_room};
use crate::phrase::{Phrase, Role};
use crate::questions::why::{Answer, Paragraph};

const MIN_WIDTH: usize = 40;
const MAX_WIDTH: usize = 124;
/// Between a text and its place.
const GAP: usize = 2;
const MAX_LINES_PER_PARAGRAPH: usize = 8;

pub(super) fn draw(canvas: &mut Canvas<'_, '_>, screen: Rect, answer: &Answer) {
    let natural = |it: &Paragraph| it.indent + it.text.width() + GAP + it.place.width();
    let widest = answer.paragraphs.iter().map(natural).max().unwrap_or(0);
    let width = widest.clamp(MIN_WIDTH, MAX_WIDTH).min(framed_width(screen));
    let lines: Vec<_> = answer
        .paragraphs
        .iter()
        .flat_map(|it| lines(it, width))
        .collect();

    let height = lines.len().min(popup_room(screen));
    let inner = canvas.popup(screen, &format!("Why · {}", answer.subject), width, height);
    let window = canvas
        .windows
        .popup
        .unmoved_window(lines.len(), inner.height.into());
    canvas.scrollbar(inner.outer(Margin::new(1, 0)), &window, lines.len());
    for (text, row) in lines.into_iter().skip(window.start).zip(inner.rows()) {
        canvas.write(row, text);
    }
    let border = Rect::new(inner.x, inner.bottom(), inner.width, 1);
    canvas.write(border.intersection(screen), answer.offer.clone());
}

/// The place stands at the right edge, on a line of its own if the text leaves it no room.
fn lines(paragraph: &Paragraph, width: usize) -> Vec<Phrase> {
    let Paragraph {
        indent,
        text,
        place,
    } = paragraph;
    let text = Phrase::of(Role::Text, " ".repeat(width.min(*indent))).then(text.clone());
    let mut lines = text.wrapped(width, indent + 2, MAX_LINES_PER_PARAGRAPH);
    if place.width() > 0 {
        let last = lines.pop_if(|last| last.width() + GAP + place.width() <= width);
        lines.push(last.unwrap_or_default().beside(place.clone(), width));
    }
    lines
}
