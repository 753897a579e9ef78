//! The answer to `w`, in the middle of the screen.

use ratatui::layout::{Margin, Rect};

use super::Canvas;
use crate::tui::facts::{Answer, Paragraph};
use crate::tui::phrase::Phrase;
use crate::tui::scroll::Scroll;
use crate::tui::theme::Role;

const MIN_WIDTH: usize = 40;
const MAX_WIDTH: usize = 124;
/// The border and the margin on both sides.
const FRAME_WIDTH: u16 = 4;
/// Between a text and its place.
const GAP: usize = 2;
const MAX_LINES_PER_PARAGRAPH: usize = 8;

pub(super) fn draw(
    canvas: &mut Canvas<'_, '_>,
    screen: Rect,
    answer: &Answer,
    scroll: &mut Scroll,
) {
    let natural = |it: &Paragraph| it.indent + it.text.width() + GAP + it.place.width();
    let widest = answer.paragraphs.iter().map(natural).max().unwrap_or(0);
    let room = usize::from(screen.width.saturating_sub(FRAME_WIDTH));
    let width = widest.clamp(MIN_WIDTH, MAX_WIDTH).min(room);
    let lines: Vec<_> = answer
        .paragraphs
        .iter()
        .flat_map(|it| lines(it, width))
        .collect();

    // The title bar and the hints stay in sight.
    let height = lines
        .len()
        .min(usize::from(screen.height.saturating_sub(4)).max(1));
    let inner = canvas.popup(screen, &format!("Why · {}", answer.subject), width, height);
    let window = scroll.unmoved_window(lines.len(), inner.height.into());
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
