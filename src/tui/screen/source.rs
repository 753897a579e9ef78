//! The pane of C, C++ or Rust, with the cursor's line lit.

use dagdbg_trace::SourcePlace;
use ratatui::layout::Rect;

use super::Canvas;
use super::canvas::{gutter, line, part};
use crate::phrase::{Phrase, Role};
use crate::questions::source::SourceLine;
use crate::questions::{notation, syntax};
use crate::tui::action::Action;
use crate::tui::app::App;
use crate::tui::panes::Pane;
use crate::workspace::sources::SourceText;

/// The lit line is shown whole, up to this many rows.
const MAX_LIT_ROWS: usize = 3;
/// A tab takes little room, since the pane is narrow.
const TAB: &str = "  ";

pub(super) fn draw(canvas: &mut Canvas<'_, '_>, area: Rect, app: &App) {
    let (model, has_focus) = (&app.model, app.panes.focus == Pane::Source);
    let position = app.panes.source.position(model);
    let last = app.panes.source.line(model);
    let text = last
        .and_then(|it| model.sources.get(&it.file))
        .or(model.sources.first());
    let mut inner = canvas.pane(area, text.map(title).unwrap_or_default(), has_focus);
    let Some(text) = text else {
        return;
    };
    if let Some(caller) = position
        .as_ref()
        .and_then(|it| it.places.get(it.depth + 1))
        .filter(|_| inner.height > 2)
    {
        inner.height -= 1;
        let foot = Rect {
            y: inner.bottom(),
            height: 1,
            ..inner
        };
        canvas.write(
            part(foot, 1, foot.width.into()),
            notation::source_place(caller, 1),
        );
    }

    let lit = position.as_ref().map(|it| it.place());
    let lit_index = lit
        .map(|it| it.line as usize - 1)
        .filter(|it| *it < text.lines.len());
    let digits = text.lines.len().to_string().len();
    let rows = |index: usize| {
        let own = lit.filter(|_| Some(index) == lit_index);
        let number = Phrase::of(Role::Dim, format_args!("{:>digits$} ", index + 1));
        let height = if own.is_some() { MAX_LIT_ROWS } else { 1 };
        let width = usize::from(inner.width.saturating_sub(1));
        number
            .then(code(&text.lines[index], own))
            .wrapped(width, digits + 3, height)
    };
    let extra = lit_index.map_or(0, |it| rows(it).len() - 1);
    let (length, height) = (
        text.lines.len(),
        usize::from(inner.height).saturating_sub(extra).max(1),
    );
    let window = match lit_index {
        Some(index) => canvas.windows.source.window(index, length, height),
        None => canvas.windows.source.unmoved_window(length, height),
    };
    canvas.scrollbar(inner, &window, length);
    let texts = window.flat_map(|index| rows(index).into_iter().map(move |it| (index, it)));
    for (offset, (index, row)) in texts.enumerate() {
        let (area, is_lit) = (line(inner, offset), Some(index) == lit_index);
        canvas.write(area, gutter(is_lit).then(row));
        if is_lit {
            canvas.highlight(area, has_focus);
        }
        let line = SourceLine {
            file: text.name.clone(),
            line: index as u32 + 1,
        };
        canvas.on_click(area, [Action::SelectSourceLine(line)]);
    }
}

fn title(text: &SourceText) -> Phrase {
    let title = Phrase::of(Role::Title, notation::file_name(&text.name));
    match text.has_changed {
        true => title.with(Role::Warning, " (changed since)"),
        false => title,
    }
}

/// The token at the place's column stands out.
fn code(line: &str, place: Option<&SourcePlace>) -> Phrase {
    let plain = |text: &str| syntax::source(&text.replace('\t', TAB));
    let column = place.and_then(|it| it.column.checked_sub(1));
    let Some((before, rest)) = column.and_then(|it| line.split_at_checked(it as usize)) else {
        return plain(line);
    };
    let (token, after) = syntax::first_token(rest);
    plain(before).with(Role::Heading, token).then(plain(after))
}
