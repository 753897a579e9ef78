//! What is laid over the code: breakpoints, the matches of a search, and culprits.

use ratatui::layout::Rect;
use ratatui::style::Style;

use super::Canvas;
use super::canvas::part;
use crate::phrase::{Phrase, Role};
use crate::questions::search::{Query, Searched};
use crate::tui::app::App;
use crate::workspace::checks::Fault;

const MAX_TITLE_WIDTH: usize = 28;

/// Marks the rows that have been drawn in an area, given by their positions in the view.
pub(super) fn draw(canvas: &mut Canvas<'_, '_>, area: Rect, app: &App, rows: &[usize]) {
    let Some(explorer) = &app.model.explorer else {
        return;
    };
    let view = explorer.view();
    let (stage, breakpoints) = (explorer.moment().stage, &app.breakpoints.all);
    let faults = app
        .model
        .faults()
        .iter()
        .filter(|it| it.moment().stage == stage);
    let wrong = Vec::from_iter(faults.filter_map(Fault::culprit));
    for (&row, line) in rows.iter().zip(area.rows()) {
        let Some(item) = view.rows[row].item() else {
            continue;
        };
        let edge = part(line, line.width.saturating_sub(1).into(), 1);
        if let Some(search) = app.searching.lit(&app.popup)
            && let Some(text) = Searched::of(explorer.timeline(), &view.frame, item)
            && search.query.matcher(explorer.timeline(), &view.frame)(&text)
        {
            underline(canvas, line, &search.query);
            canvas.write(edge, Phrase::of(Role::Warning, '•'));
        }
        if breakpoints.iter().any(|it| it.is_on(explorer, item)) {
            canvas.write(edge, Phrase::of(Role::Error, '●'));
        }
        if wrong.contains(&item) {
            canvas.write(edge, Phrase::of(Role::Error, '✗'));
        }
    }
}

/// The breakpoints, for the top line.
pub(super) fn breakpoints(app: &App) -> Phrase {
    let mut list = Phrase::default();
    for breakpoint in &app.breakpoints.all {
        list.push(Role::Error, "● ");
        list.push(Role::Text, format_args!("{breakpoint}  "));
    }
    match app.breakpoints.all.len() {
        count @ 2.. if list.width() > MAX_TITLE_WIDTH => {
            Phrase::of(Role::Error, "● ").with(Role::Text, format_args!("{count} breakpoints  "))
        }
        _ => list,
    }
}

fn underline(canvas: &mut Canvas<'_, '_>, line: Rect, query: &Query) {
    let style = canvas.theme.style(Role::Warning);
    let style = style.patch(Style::new().bold().underlined());
    let buffer = canvas.frame.buffer_mut();
    let mut text = String::new();
    let mut cells = Vec::new();
    for position in line.positions() {
        cells.push((text.len(), position));
        text.push_str(buffer[position].symbol());
    }
    let places = query.places(&text);
    for (offset, position) in cells {
        if places.iter().any(|place| place.contains(&offset)) {
            buffer[position].set_style(style);
        }
    }
}
