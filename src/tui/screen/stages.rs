//! The bar of stages. It scrolls to keep the current one in the middle.

use std::ops::Range;

use ratatui::layout::Rect;

use super::Canvas;
use super::canvas::part;
use super::comparison::MARK;
use crate::phrase::{Phrase, Role};
use crate::tui::action::Action;
use crate::tui::app::App;
use crate::tui::explorer::Explorer;

pub(super) fn draw(canvas: &mut Canvas<'_, '_>, area: Rect, app: &App) {
    let Some(explorer) = &app.model.explorer else {
        return;
    };
    let count = explorer.timeline().trace().stages.len();
    let tabs: Vec<_> = (0..count).map(|stage| tab(app, explorer, stage)).collect();
    let width = usize::from(area.width);
    let shown = around(&tabs, explorer.moment().stage, width.saturating_sub(2));

    let mut bar = Phrase::of(Role::Key, if shown.start > 0 { '‹' } else { ' ' });
    for stage in shown.clone() {
        let tab = tabs[stage].clone();
        canvas.on_click(
            part(area, bar.width(), tab.width()),
            [Action::GoToStage(stage)],
        );
        bar.append(tab);
    }
    canvas.write(area, bar);
    if shown.start > 0 {
        canvas.on_click(part(area, 0, 1), [Action::GoToStage(shown.start - 1)]);
    }
    if shown.end < count {
        let edge = part(area, width.saturating_sub(1), 1);
        canvas.write(edge, Phrase::of(Role::Key, '›'));
        canvas.on_click(edge, [Action::GoToStage(shown.end)]);
    }
}

fn tab(app: &App, explorer: &Explorer, stage: usize) -> Phrase {
    let timeline = explorer.timeline();
    let trace = timeline.trace();
    let faults = app.model.faults();
    let is_wrong = faults.iter().any(|it| it.moment().stage == stage);
    let has_failed = is_wrong || (trace.failure.is_some() && stage + 1 == trace.stages.len());
    let name = format!(
        "{}{}{}",
        trace.stages[stage].name,
        superscript(trace.stages[stage].folded.len()),
        if has_failed { " ✗" } else { "" }
    );
    let mark = match app.comparing.stage_differs(&app.model, stage) {
        true => Phrase::of(Role::Changed, MARK),
        false => Phrase::default(),
    };
    let role = match timeline.has_changed(stage) {
        _ if stage == explorer.moment().stage => {
            return Phrase::of(Role::CurrentStage, format_args!("[{name}]")).then(mark);
        }
        _ if has_failed => Role::Error,
        true => Role::Title,
        false => Role::Dim,
    };
    Phrase::of(role, format_args!(" {name}"))
        .then(mark)
        .with(role, ' ')
}

/// How many passes are folded into a stage, if any are.
fn superscript(count: usize) -> String {
    const DIGITS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    if count == 0 {
        return String::new();
    }
    let digits = count.to_string().into_bytes().into_iter();
    std::iter::once('⁺')
        .chain(digits.map(|digit| DIGITS[usize::from(digit - b'0')]))
        .collect()
}

/// As many tabs on each side of one as fit.
fn around(tabs: &[Phrase], middle: usize, width: usize) -> Range<usize> {
    let fits = |range: &Range<usize>| {
        let tabs = tabs.get(range.clone());
        tabs.is_some_and(|tabs| tabs.iter().map(Phrase::width).sum::<usize>() <= width)
    };
    let mut shown = middle..middle + 1;
    loop {
        let right = Some(shown.start..shown.end + 1);
        let left = shown.start.checked_sub(1).map(|start| start..shown.end);
        let leans_left = middle - shown.start >= shown.end - middle - 1;
        let wider = if leans_left {
            [right, left]
        } else {
            [left, right]
        };
        match wider.into_iter().flatten().find(fits) {
            Some(wider) => shown = wider,
            None => return shown,
        }
    }
}
