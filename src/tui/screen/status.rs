//! The two lines under the panes, which say why things are as they are.

use dagdbg_trace::{Direction, StageName, Step};
use ratatui::layout::{Margin, Rect};

use super::Canvas;
use super::canvas::line;
use crate::phrase::{Phrase, Role};
use crate::questions::notation;
use crate::tui::action::Action;
use crate::tui::explorer::Explorer;
use crate::tui::keymap::Keymap;
use crate::tui::model::Model;

pub(super) fn draw(canvas: &mut Canvas<'_, '_>, area: Rect, model: &Model) {
    let text = match (&model.notice, &model.explorer) {
        (Some(notice), _) => Phrase::of(Role::Warning, notice),
        (None, Some(explorer)) => explanation(explorer, &model.keymap),
        (None, None) => Phrase::default(),
    };
    let area = area.inner(Margin::new(1, 0));
    let lines = text.wrapped(area.width.into(), 0, area.height.into());
    for (offset, text) in lines.into_iter().enumerate() {
        canvas.write(line(area, offset), text);
    }
}

/// The step that is shown, or the one behind the cursor's item, or else what the stage is.
fn explanation(explorer: &Explorer, keymap: &Keymap) -> Phrase {
    let timeline = explorer.timeline();
    if let Some(step) = explorer.step().or_else(|| timeline.cause(explorer.spot()?)) {
        return reason(step);
    }
    let stage = explorer.moment().stage;
    if stage == 0 && timeline.trace().stages.len() > 1 {
        let key = keymap.mention(&Action::NextStage(Direction::Forwards));
        return Phrase::of(
            Role::Dim,
            format_args!("Pick a row, and follow it through the stages with {key}"),
        );
    }
    let record = &timeline.trace().stages[stage];
    let title = Some(record.title()).filter(|title| *title != record.name.as_str());
    let remark = match explorer.failure() {
        Some(_) => Some("shown as far as this stage got"),
        None => (!timeline.has_changed(stage)).then_some("this stage changed nothing"),
    };
    let parts: Vec<_> = [title, remark].into_iter().flatten().collect();
    let text = Phrase::of(Role::Dim, parts.join(": "));
    match Vec::from_iter(record.folded.iter().map(StageName::as_str)).as_slice() {
        [] => text,
        passes => text.with(
            Role::Dim,
            format_args!(". Then, without a change: {}", passes.join(", ")),
        ),
    }
}

fn reason(step: &Step) -> Phrase {
    let text = notation::reason(step, Role::Heading);
    match &step.location {
        Some(location) => text.with(Role::Dim, format_args!("  {location}")),
        None => text,
    }
}
