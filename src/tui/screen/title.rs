//! The top line: what is open, and how fresh it is.

use std::path::Path;

use ratatui::layout::Rect;

use super::{Canvas, comparison, marks};
use crate::phrase::{Phrase, Role};
use crate::text::counted;
use crate::tui::app::App;
use crate::tui::model::Model;
use crate::workspace::file_check::Verdict;

/// However little room there is, the file's name keeps this much.
const MIN_FILE_WIDTH: usize = 10;
/// The status line has had all of a note, which here must not crowd out the file.
const MAX_NOTE_WIDTH: usize = 64;
/// One at the left edge, and one between the two ends.
const SPACES: usize = 2;

/// Where the line is too short for all, what never changes gives way to what is unusual.
pub(super) fn draw(canvas: &mut Canvas<'_, '_>, area: Rect, app: &App) {
    let (width, model) = (usize::from(area.width), &app.model);
    let path = model.request.input.name();
    let file = Path::new(&*path).file_name().unwrap_or_default().display();
    let (file, target, remarks) = (Phrase::of(Role::Title, file), target(model), remarks(model));
    let (mut program, mut features) = (Phrase::of(Role::Heading, "dagdbg  "), features(model));
    let mut watching = Phrase::of(Role::Dim, if app.watches { "watching · " } else { "" });
    let findings = marks::breakpoints(app).then(findings(model));
    let (findings, freshness) = (findings.then(comparison::summary(app)), freshness(app));

    let kept = [&target, &remarks, &findings, &freshness].map(Phrase::width);
    let room = width.saturating_sub(kept.iter().sum::<usize>() + SPACES);
    let mut needed = file.width() + program.width() + features.width() + watching.width();
    for spare in [&mut program, &mut watching, &mut features] {
        if needed > room {
            needed -= std::mem::take(spare).width();
        }
    }
    let file = file.fitted(room.max(MIN_FILE_WIDTH));
    let left = [program, file, target, features, remarks].into_iter();
    let left = left.fold(Phrase::of(Role::Text, ' '), Phrase::then);
    canvas.tint(area, Role::Bar);
    canvas.write(
        area,
        left.beside(findings.then(watching).then(freshness), width),
    );
}

fn target(model: &Model) -> Phrase {
    let name = model.run.as_ref().map(|run| &run.overview().target);
    let name = name.map(|name| Phrase::of(Role::TargetOpcode, format_args!("  {name}")));
    name.unwrap_or_default()
}

fn features(model: &Model) -> Phrase {
    let mut features = Phrase::default();
    if let Some(explorer) = &model.explorer {
        for feature in &explorer.timeline().trace().target.features {
            features.push(Role::Dim, format_args!(" +{feature}"));
        }
    }
    features
}

/// How this run differs from a usual one.
fn remarks(model: &Model) -> Phrase {
    let level = if model.request.optimize { "" } else { " -O0" };
    let mut remarks = Phrase::of(Role::Dim, level);
    if !model.request.disabled_rules.is_empty() {
        let rules = model.request.disabled_rules.join(", ");
        remarks.push(Role::Warning, format_args!("  without {rules}"));
    }
    if let Some(run) = &model.run
        && let Some(note) = &run.overview().note
    {
        let note = Phrase::of(Role::Warning, format_args!("  {note}"));
        remarks = remarks.then(note.fitted(MAX_NOTE_WIDTH));
    }
    remarks
}

fn findings(model: &Model) -> Phrase {
    let run = model.run.as_ref();
    let mut state = match run.map_or(0, |run| run.failing.len()) {
        0 => Phrase::default(),
        1 => Phrase::of(Role::Error, "✗ 1 function fails  "),
        count => Phrase::of(Role::Error, format_args!("✗ {count} functions fail  ")),
    };
    match run.map_or(0, |run| run.checks.wrong().count()) {
        0 => {}
        1 => state.push(Role::Error, "✗ wrong code  "),
        count => state.push(
            Role::Error,
            format_args!("✗ wrong code in {count} functions  "),
        ),
    }
    match run.and_then(|run| run.verdict.as_ref()) {
        None => {}
        Some(Verdict::Passed) => state.push(Role::Added, "✓ CHECKs pass  "),
        Some(Verdict::NotRun(reason)) => state.push(Role::Dim, format_args!("{reason}  ")),
        Some(Verdict::Failed(failed)) => match failed.len() {
            1 => state.push(Role::Error, "✗ 1 CHECK fails  "),
            count => state.push(Role::Error, format_args!("✗ {count} CHECKs fail  ")),
        },
    }
    state
}

fn freshness(app: &App) -> Phrase {
    let model = &app.model;
    if let Some(tally) = app.reducing.tally {
        let size = counted(tally.instructions, "instruction");
        let text = match tally.instructions {
            0 => "reducing ".to_owned(),
            _ => format!("reducing: {size}, try {} ", tally.tries + 1),
        };
        return Phrase::of(Role::Warning, text);
    }
    match model.loading.elapsed.as_millis() {
        _ if model.is_stale() => Phrase::of(Role::Error, "stale "),
        _ if model.is_busy() => {
            let progress = model.loading.progress.as_deref().unwrap_or("compiling");
            Phrase::of(Role::Warning, format_args!("{progress} "))
        }
        _ if app.is_running_code() => Phrase::of(Role::Warning, "running the code "),
        _ if model.loading.was_stopped => Phrase::of(Role::Warning, "stopped "),
        _ if model.explorer.is_none() => Phrase::of(Role::Error, "error "),
        0 => Phrase::of(Role::Dim, "<1 ms "),
        millis => Phrase::of(Role::Dim, format_args!("{millis} ms ")),
    }
}
