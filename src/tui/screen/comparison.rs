//! The two runs, side by side, and the few words that sum up how they differ.

use ratatui::layout::Rect;

use super::Canvas;
use super::canvas::{gutter, line, part};
use crate::phrase::{Phrase, Role};
use crate::questions::comparison::{Line, Row, Side, Verdict};
use crate::questions::notation;
use crate::tui::action::Action;
use crate::tui::app::App;
use crate::workspace::baseline::{Baseline, Outcome};

/// Marks a function or a stage that differs.
pub(super) const MARK: char = '≠';

/// From this width, each run has a column. Below it, the old line stands above the new.
const TWO_COLUMNS: usize = 110;

/// What one line of the screen shows of a row: one side, or else both.
type Strip = (usize, Option<Side>);

/// For the top line.
pub(super) fn summary(app: &App) -> Phrase {
    let comparing = &app.comparing;
    match comparing.differing.len() + comparing.gone.unwrap_or(0) {
        0 if comparing.gone.is_some() => Phrase::of(Role::Dim, "no difference  "),
        0 => Phrase::default(),
        count if comparing.differing.is_empty() => {
            Phrase::of(Role::Changed, format_args!("{MARK} {count} removed  "))
        }
        1 => Phrase::of(Role::Changed, format_args!("{MARK} 1 differs  ")),
        count => Phrase::of(Role::Changed, format_args!("{MARK} {count} differ  ")),
    }
}

pub(super) fn draw(canvas: &mut Canvas<'_, '_>, area: Rect, app: &App) {
    let inner = canvas.pane(area, title(app), true);
    let Some(baseline) = app.comparing.baseline.clone() else {
        return;
    };
    let width = usize::from(inner.width);
    canvas.write(line(inner, 0), legend(&baseline, width));
    let body = Rect {
        y: inner.y + 1,
        height: inner.height.saturating_sub(1),
        ..inner
    };
    let rows = app.comparing.rows(&app.model);
    if rows.is_empty() {
        let text = Phrase::of(Role::Dim, why_empty(app));
        return canvas.write(part(line(body, 1), 3, width), text);
    }

    let cursor = app.comparing.cursor(&app.model);
    let strips = strips(rows, width);
    let position = strips.iter().rposition(|(row, _)| *row == cursor);
    let scroll = &mut canvas.windows.comparison;
    let window = scroll.window(position.unwrap_or(0), strips.len(), body.height.into());
    canvas.scrollbar(body, &window, strips.len());

    for (&(index, side), area) in strips[window].iter().zip(body.rows()) {
        let text = match side {
            Some(side) => half(&rows[index], side),
            None => columns(
                half(&rows[index], Side::Old),
                half(&rows[index], Side::New),
                width,
            ),
        };
        canvas.write(area, gutter(index == cursor).then(text));
        if index == cursor {
            canvas.tint(area, Role::Cursor);
        }
        canvas.on_click(area, [Action::SelectComparedRow(index)]);
    }
}

/// `times8 · 2 lines differ`.
fn title(app: &App) -> Phrase {
    let Some(explorer) = &app.model.explorer else {
        return Phrase::default();
    };
    let title = notation::function_title(explorer.timeline().trace());
    let stage = explorer.moment().stage;
    let detail = app.comparing.detail(&app.model);
    let Some(compared) = detail.and_then(|detail| detail.stage(stage)) else {
        return title;
    };
    let count = compared.rows().iter().filter(|row| row.differs).count();
    let (role, words) = match compared.verdict {
        Verdict::NotCompared => return title,
        Verdict::Same => (Role::Dim, "the same in this stage".to_owned()),
        Verdict::Differs if count == 1 => (Role::Changed, "1 line differs".to_owned()),
        Verdict::Differs => (Role::Changed, format!("{count} lines differ")),
    };
    title.with(Role::Dim, " · ").with(role, words)
}

fn legend(baseline: &Baseline, width: usize) -> Phrase {
    let old = Phrase::of(Role::Removed, "− ").with(Role::Heading, &baseline.old_label);
    let new = Phrase::of(Role::Added, "+ ").with(Role::Heading, &baseline.new_label);
    let both = match width {
        TWO_COLUMNS.. => columns(old, new, width),
        _ => old.fitted(width / 2).with(Role::Text, "   ").then(new),
    };
    Phrase::of(Role::Text, ' ').then(both)
}

fn why_empty(app: &App) -> String {
    let detail = app.comparing.detail(&app.model);
    match detail.map(|detail| &detail.outcome) {
        None if app.model.loading.was_stopped => "Stopped.".to_owned(),
        None => "Comparing…".to_owned(),
        Some(Outcome::New) => "The other run does not have this function.".to_owned(),
        Some(Outcome::Unknown(reason)) => format!("This function cannot be compared: {reason}."),
        Some(Outcome::Compared(..)) => {
            "Only DAGs, machine code and assembly that both runs have are compared.".to_owned()
        }
    }
}

fn strips(rows: &[Row], width: usize) -> Vec<Strip> {
    if width >= TWO_COLUMNS {
        return (0..rows.len()).map(|index| (index, None)).collect();
    }
    let mut strips = Vec::new();
    for (index, row) in rows.iter().enumerate() {
        if row.differs && row.old.is_some() {
            strips.push((index, Some(Side::Old)));
        }
        if row.new.is_some() {
            strips.push((index, Some(Side::New)));
        }
    }
    strips
}

/// Two phrases in columns of one width, which leave room for the cursor's bar.
fn columns(left: Phrase, right: Phrase, width: usize) -> Phrase {
    let column = width.saturating_sub(4) / 2;
    let left = left.in_column(column).with(Role::Border, " │ ");
    left.then(right.fitted(column))
}

fn half(row: &Row, side: Side) -> Phrase {
    let (line, role, sign) = match side {
        Side::Old => (&row.old, Role::Removed, '−'),
        Side::New => (&row.new, Role::Added, '+'),
    };
    match line {
        None => Phrase::default(),
        Some(Line { text, .. }) if row.differs => {
            Phrase::of(role, format_args!("{sign} ")).then(Phrase::of(role, text))
        }
        Some(Line { text, item, .. }) => {
            let role = if item.is_some() {
                Role::Text
            } else {
                Role::Dim
            };
            Phrase::of(role, "  ").then(Phrase::of(role, text))
        }
    }
}
