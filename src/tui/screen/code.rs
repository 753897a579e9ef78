//! The main pane: the function at the current stage or step.

use ratatui::layout::Rect;

use super::canvas::part;
use super::{Canvas, marks, row};
use crate::tui::action::Action;
use crate::tui::app::{App, Pane};
use crate::tui::demangle::demangled;
use crate::tui::explorer::Explorer;
use crate::tui::phrase::Phrase;
use crate::tui::theme::Role;
use crate::tui::view::Tally;

pub(super) fn draw(canvas: &mut Canvas<'_, '_>, area: Rect, app: &mut App) {
    let has_focus = app.focus == Pane::Code;
    let title = app.explorer.as_ref().map(title).unwrap_or_default();
    let inner = canvas.pane(area, title, has_focus);
    let is_stale = app.is_stale();
    let Some(explorer) = &mut app.explorer else {
        return;
    };
    let length = explorer.view().unfolded().len();
    let position = explorer.view().position(explorer.cursor());
    let window = explorer
        .scroll
        .window(position, length, inner.height.into());
    canvas.scrollbar(inner, &window, length);

    let view = explorer.view();
    let rows = view.unfolded()[window].to_vec();
    for (&index, line) in rows.iter().zip(inner.rows()) {
        let is_cursor = index == explorer.cursor();
        let text = row::text(explorer, index, inner.width.saturating_sub(2).into());
        let gutter = Phrase::of(Role::Focus, if is_cursor { '▌' } else { ' ' });
        canvas.write(
            line,
            gutter.then(if is_stale {
                text.recast(Role::Dim)
            } else {
                text
            }),
        );
        if is_cursor {
            canvas.tint(line, if has_focus { Role::Cursor } else { Role::Lit });
        }
        canvas.on_click(line, [Action::SelectRow(index)]);
        if view.has_children(index) {
            let marker = part(line, 1 + row::margin(view, index).width(), 2);
            canvas.on_click(marker, [Action::SelectRow(index), Action::Fold]);
        }
    }
    marks::draw(canvas, inner, app, &rows);
}

/// `shl16 › entry · step 1/3 · +1 −1`.
fn title(explorer: &Explorer) -> Phrase {
    let trace = explorer.timeline().trace();
    let mut title = Phrase::of(Role::Title, demangled(&trace.name)).fitted(32);
    if let Some(block) = explorer.row().and_then(|row| row.block) {
        title = title
            .with(Role::Dim, " › ")
            .with(Role::Label, row::block_name(explorer, block));
    }
    if let Some(filter) = explorer.filter() {
        title = title
            .with(Role::Dim, " · ")
            .with(Role::Warning, format_args!("only {filter}"));
    }
    let moment = explorer.moment();
    let count = explorer.steps(moment.stage).count();
    match moment.step {
        Some(step) => {
            let number = explorer
                .steps(moment.stage)
                .filter(|&other| other <= step)
                .count();
            title = title
                .with(Role::Dim, " · ")
                .with(Role::Heading, format_args!("step {number}/{count}"));
        }
        None if count == 1 => title.push(Role::Dim, " · 1 step"),
        None if count > 1 => title.push(Role::Dim, format_args!(" · {count} steps")),
        None => {}
    }
    title
        .then(place_in_cycle(explorer).unwrap_or_default())
        .then(tally(explorer.view().tally))
}

/// ` · cycle 1/2`, on a step of a loop's turn.
fn place_in_cycle(explorer: &Explorer) -> Option<Phrase> {
    let (trace, moment) = (explorer.timeline().trace(), explorer.moment());
    let cycle = trace.failure.as_ref()?.cycle.clone();
    let mut cycle = cycle.filter(|_| moment.stage + 1 == trace.stages.len())?;
    let length = cycle.len();
    let position = cycle.position(|step| Some(step as usize) == moment.step)?;
    let place = format_args!("cycle {}/{length}", position + 1);
    Some(Phrase::of(Role::Dim, " · ").with(Role::Error, place))
}

fn tally(tally: Tally) -> Phrase {
    let counts = [
        (Role::Added, '+', tally.added),
        (Role::Changed, '~', tally.changed),
        (Role::Removed, '−', tally.removed),
    ];
    let mut phrase = Phrase::default();
    for (role, sign, count) in counts.into_iter().filter(|(.., count)| *count > 0) {
        phrase.push(Role::Dim, if phrase.width() == 0 { " · " } else { " " });
        phrase.push(role, format_args!("{sign}{count}"));
    }
    phrase
}
