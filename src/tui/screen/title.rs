//! The top line: what is open, and how fresh it is.

use std::path::Path;

use ratatui::layout::Rect;

use super::{Canvas, marks};
use crate::tui::app::App;
use crate::tui::phrase::Phrase;
use crate::tui::theme::Role;

pub(super) fn draw(canvas: &mut Canvas<'_, '_>, area: Rect, app: &App) {
    let path = app.request.input.name();
    let file = Path::new(&*path).file_name().unwrap_or_default().display();
    let mut left = Phrase::of(Role::Heading, " dagdbg  ").with(Role::Title, file);
    if let Some(run) = &app.run {
        left.push(
            Role::TargetOpcode,
            format_args!("  {}", run.overview().target),
        );
    }
    let features = app
        .explorer
        .iter()
        .flat_map(|explorer| &explorer.timeline().trace().target.features);
    for feature in features {
        left.push(Role::Dim, format_args!(" +{feature}"));
    }
    if !app.request.optimize {
        left.push(Role::Dim, " -O0");
    }
    if !app.request.disabled_rules.is_empty() {
        let rules = app.request.disabled_rules.join(", ");
        left.push(Role::Warning, format_args!("  without {rules}"));
    }
    if let Some(note) = app
        .run
        .as_ref()
        .and_then(|run| run.overview().note.as_ref())
    {
        left.push(Role::Warning, format_args!("  {note}"));
    }
    canvas.tint(area, Role::Bar);
    let right = marks::breakpoints(app).then(state(app));
    canvas.write(area, left.beside(right, area.width.into()));
}

fn state(app: &App) -> Phrase {
    let mut state = match app.run.as_ref().map_or(0, |run| run.failing.len()) {
        0 => Phrase::default(),
        1 => Phrase::of(Role::Error, "✗ 1 function fails  "),
        count => Phrase::of(Role::Error, format_args!("✗ {count} functions fail  ")),
    };
    match app.run.as_ref().map_or(0, |run| run.checks.wrong().count()) {
        0 => {}
        1 => state.push(Role::Error, "✗ wrong code  "),
        count => state.push(
            Role::Error,
            format_args!("✗ wrong code in {count} functions  "),
        ),
    }
    state.append(super::comparison::summary(app));
    if app.watches {
        state.push(Role::Dim, "watching · ");
    }
    match app.elapsed.as_millis() {
        _ if app.is_stale() => state.with(Role::Error, "stale "),
        _ if app.is_busy() => {
            let progress = app.loading.progress.as_deref().unwrap_or("compiling");
            state.with(Role::Warning, format_args!("{progress} "))
        }
        _ if app.loading.was_stopped => state.with(Role::Warning, "stopped "),
        _ if app.explorer.is_none() => state.with(Role::Error, "error "),
        0 => state.with(Role::Dim, "<1 ms "),
        millis => state.with(Role::Dim, format_args!("{millis} ms ")),
    }
}
