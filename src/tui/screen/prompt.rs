//! What is being typed, in place of the reason.

use ratatui::layout::{Margin, Rect};
use tui_input::Input;

use super::Canvas;
use super::canvas::line;
use crate::phrase::{Phrase, Role};
use crate::tui::search::Search;
use crate::tui::valuing::InputsPrompt;

pub(super) fn search(canvas: &mut Canvas<'_, '_>, area: Rect, search: &Search, count: usize) {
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
    let words = ["Search", "an opcode, id, type, register or IR name"];
    draw(canvas, area, words, &search.input, scope);
}

pub(super) fn inputs(canvas: &mut Canvas<'_, '_>, area: Rect, prompt: &InputsPrompt) {
    let help = "decimal, 0x… or <1, 2>; an input that is left out is generated";
    let remark = match &prompt.complaint {
        Some(complaint) => Phrase::of(Role::Error, complaint),
        None => Phrase::of(Role::Dim, help),
    };
    draw(canvas, area, ["Inputs", ""], &prompt.input, remark);
}

fn draw(canvas: &mut Canvas<'_, '_>, area: Rect, words: [&str; 2], input: &Input, remark: Phrase) {
    let (area, [name, placeholder]) = (area.inner(Margin::new(1, 0)), words);
    let label = Phrase::of(Role::Key, format_args!("{name} › "));
    let scroll = input.visual_scroll(usize::from(area.width).saturating_sub(label.width() + 1));
    let column = label.width() + input.visual_cursor().saturating_sub(scroll);
    let text = match input.value() {
        "" => Phrase::of(Role::Dim, placeholder),
        text => Phrase::of(Role::Text, String::from_iter(text.chars().skip(scroll))),
    };
    canvas.write(line(area, 0), label.then(text));
    canvas.write(line(area, 1), remark);
    canvas.caret(line(area, 0), column);
}
