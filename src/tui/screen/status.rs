//! The two lines under the panes, which say why things are as they are.

use dagdbg_trace::{Direction, Item, StageName, Step};

use crate::phrase::{Phrase, Role};
use crate::questions::{maker, notation};
use crate::tui::action::Action;
use crate::tui::explorer::Explorer;
use crate::tui::keymap::Keymap;
use crate::tui::model::Model;

/// A reason changes with each move, so it always has the same room. A notice may take more.
pub(super) const REASON_LINES: usize = 2;
const MAX_NOTICE_LINES: usize = 5;

pub(super) fn lines(model: &Model, width: u16) -> Vec<Phrase> {
    let (text, height) = match (&model.notice, &model.explorer) {
        (Some(notice), _) => (Phrase::of(Role::Warning, notice), MAX_NOTICE_LINES),
        (None, Some(explorer)) => (explanation(explorer, &model.keymap), REASON_LINES),
        (None, None) => (Phrase::default(), REASON_LINES),
    };
    text.wrapped(width.saturating_sub(2).into(), 0, height)
}

/// The step that is shown, or the one behind the cursor's item, or else what the stage is.
fn explanation(explorer: &Explorer, keymap: &Keymap) -> Phrase {
    let timeline = explorer.timeline();
    if let Some(step) = explorer.step().or_else(|| timeline.cause(explorer.spot()?)) {
        return reason(step, explorer.spot().map(|it| it.item));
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

fn reason(step: &Step, item: Option<Item>) -> Phrase {
    if maker::is_whole_pass(step) {
        let call = maker::in_step(step, item).and_then(|it| maker::summary(&it.stack));
        let call = call.map(|call| Phrase::of(Role::Dim, ", in ").then(call));
        return Phrase::of(Role::Text, &step.reason).then(call.unwrap_or_default());
    }
    let text = notation::reason(step, Role::Heading);
    match &step.location {
        Some(location) => text.with(Role::Dim, format_args!("  {location}")),
        None => text,
    }
}
