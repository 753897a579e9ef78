//! The prompt of a search, in place of the reason.

use ratatui::layout::{Margin, Rect};
use unicode_width::UnicodeWidthStr;

use super::Canvas;
use super::canvas::line;
use crate::phrase::{Phrase, Role};
use crate::tui::app::Prompt;

const PROMPT: &str = "Search › ";

pub(super) fn draw(canvas: &mut Canvas<'_, '_>, area: Rect, Prompt { search, count }: &Prompt) {
    let area = area.inner(Margin::new(1, 0));
    let words = match search.input.value() {
        "" => Phrase::of(Role::Dim, "an opcode, id, type, register or IR name"),
        words => Phrase::of(Role::Text, words),
    };
    canvas.write(line(area, 0), Phrase::of(Role::Key, PROMPT).then(words));

    let tally = match count {
        _ if search.query.is_empty() => Phrase::default(),
        0 => Phrase::of(Role::Warning, " · no match here"),
        1 => Phrase::of(Role::Text, " · 1 match here"),
        _ => Phrase::of(Role::Text, format_args!(" · {count} matches here")),
    };
    let scope = Phrase::of(Role::Heading, format_args!("in {}", search.scope.name()))
        .then(tally)
        .with(Role::Key, "   Tab ")
        .with(Role::Dim, search.scope.other().name());
    canvas.write(line(area, 1), scope);

    let column = PROMPT.width() + search.input.visual_cursor();
    canvas.caret(line(area, 0), column);
}
