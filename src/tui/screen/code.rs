//! The main pane: the function at the current stage or step.

mod graph;
mod lanes;
mod picture;
mod wires;

use dagdbg_trace::Mark;
use ratatui::layout::Constraint::{Fill, Percentage};
use ratatui::layout::{Layout, Rect};

use super::canvas::{gutter, part};
use super::{Canvas, marks, row};
use crate::blocks;
use crate::phrase::{Phrase, Role};
use crate::questions::notation::{self, Length};
use crate::questions::view::Tally;
use crate::tui::action::Action;
use crate::tui::app::App;
use crate::tui::explorer::Explorer;
use crate::tui::graph::Mode;
use crate::tui::panes::Pane;

pub(super) fn draw(canvas: &mut Canvas<'_, '_>, area: Rect, app: &App) {
    let title = app.model.explorer.as_ref().map(title).unwrap_or_default();
    match app.mode() {
        Mode::Tree => draw_tree(canvas, area, title, app),
        Mode::SideBySide => {
            let [left, right] = Layout::horizontal([Percentage(40), Fill(1)]).areas(area);
            draw_tree(canvas, left, title, app);
            graph::draw(canvas, right, Phrase::default(), app);
        }
        Mode::Graph | Mode::Chain => {
            if graph::draw(canvas, area, title.clone(), app).is_none() {
                draw_tree(canvas, area, title, app);
            }
        }
    }
}

fn draw_tree(canvas: &mut Canvas<'_, '_>, area: Rect, title: Phrase, app: &App) {
    let has_focus = app.panes.focus == Pane::Code;
    let inner = canvas.pane(area, title, has_focus);
    let is_stale = app.model.is_stale();
    let Some(explorer) = &app.model.explorer else {
        return;
    };
    let length = explorer.view().unfolded().len();
    let position = explorer.view().position(explorer.cursor());
    let scroll = &mut canvas.windows.code;
    let height = inner.height.saturating_sub(explorer.shows_ranges().into());
    let window = scroll.window(position, length, height.into());
    canvas.scrollbar(inner, &window, length);

    let view = explorer.view();
    let rows = view.unfolded()[window].to_vec();
    let full_width = inner.width;
    let beside_lanes = explorer
        .shows_ranges()
        .then(|| lanes::draw(canvas, inner, explorer, &rows));
    let inner = beside_lanes.flatten().unwrap_or(inner);
    let source_line = app
        .panes
        .source
        .line(&app.model)
        .filter(|_| app.panes.focus == Pane::Source);
    for (&index, line) in rows.iter().zip(inner.rows()) {
        let is_cursor = index == explorer.cursor();
        let text = row::text(explorer, index, inner.width.saturating_sub(2).into());
        let text = if is_stale {
            text.recast(Role::Dim)
        } else {
            text
        };
        canvas.write(line, gutter(is_cursor).then(text));
        let item = view.rows[index].item();
        if is_cursor
            || item
                .zip(source_line.as_ref())
                .is_some_and(|(item, line)| explorer.is_from(item, line))
        {
            canvas.highlight(
                Rect {
                    width: full_width,
                    ..line
                },
                has_focus,
            );
        }
        canvas.on_click(line, [Action::SelectRow(index)]);
        if view.has_children(index) {
            let marker = part(line, 1 + row::margin(explorer, index).width(), 2);
            canvas.on_click(marker, [Action::SelectRow(index), Action::Fold]);
        }
    }
    marks::draw(canvas, inner, app, &rows);
}

/// `shl16 › entry · step 1/3 · +1 −1`.
fn title(explorer: &Explorer) -> Phrase {
    let trace = explorer.timeline().trace();
    let mut title = notation::function_title(trace);
    if let Some(block) = explorer.row().and_then(|row| row.block) {
        title = title.with(Role::Dim, " › ").with(
            Role::Label,
            blocks::shown(&row::block_name(explorer, block)),
        );
    }
    if let Some(filter) = explorer.filter() {
        title = title
            .with(Role::Dim, " · ")
            .with(Role::Warning, format_args!("only {filter}"));
    }
    if let Some(round) = explorer.playback().and_then(|it| it.round()) {
        title = title.with(Role::Dim, " · ").with(Role::Heading, round);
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
        .then(folded(explorer))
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

fn folded(explorer: &Explorer) -> Phrase {
    match (explorer.view().tally.minor, explorer.length()) {
        (0, _) | (_, Length::Full) => Phrase::default(),
        (count, Length::Brief) => Phrase::of(Role::Dim, format_args!(" · {count} folded")),
    }
}

fn tally(tally: Tally) -> Phrase {
    let counts = [
        (Mark::Added, tally.added),
        (Mark::Changed, tally.changed),
        (Mark::Moved, tally.moved),
        (Mark::Removed, tally.removed),
    ];
    let mut phrase = Phrase::default();
    for (mark, count) in counts.into_iter().filter(|(_, count)| *count > 0) {
        let (role, sign) = notation::mark_style(mark);
        phrase.push(Role::Dim, if phrase.width() == 0 { " · " } else { " " });
        phrase.push(role, format_args!("{sign}{count}"));
    }
    phrase
}
