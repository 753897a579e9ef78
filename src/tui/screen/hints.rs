//! The bottom line: the keys that are of most use just now.

use dagdbg_trace::Direction::Forwards;
use dagdbg_trace::Item;
use ratatui::layout::Rect;

use super::Canvas;
use super::canvas::part;
use crate::tui::action::{Action, Choice};
use crate::tui::app::{App, Pane, Popup};
use crate::tui::facts::Section;
use crate::tui::keymap;
use crate::tui::phrase::Phrase;
use crate::tui::scroll::Motion;
use crate::tui::theme::Role;

/// With more removed rows than this, the user may want them out of the way.
const CROWD: usize = 3;

pub(super) fn draw(canvas: &mut Canvas<'_, '_>, area: Rect, app: &App) {
    let last = match app.popup {
        Some(_) => vec![Action::Escape],
        None => vec![Action::Help, Action::Quit],
    };
    let last: Vec<_> = last.into_iter().filter_map(hint).collect();
    let mut room =
        usize::from(area.width).saturating_sub(last.iter().map(|(text, _)| text.width()).sum());
    let fitting = useful(app)
        .into_iter()
        .filter_map(hint)
        .take_while(|(text, _)| {
            let fits = text.width() <= room;
            room = room.saturating_sub(text.width());
            fits
        });

    let mut bar = Phrase::default();
    for (text, action) in fitting.chain(last) {
        canvas.on_click(part(area, bar.width(), text.width()), [action]);
        bar.append(text);
    }
    canvas.tint(area, Role::Bar);
    canvas.write(area, bar);
}

fn hint(action: Action) -> Option<(Phrase, Action)> {
    let binding = keymap::binding(&action)?;
    let key = Phrase::of(Role::Key, format_args!(" {}", binding.short_label()));
    Some((
        key.with(Role::Text, format_args!(" {} ", binding.hint)),
        action,
    ))
}

/// Most useful first.
fn useful(app: &App) -> Vec<Action> {
    let down = Action::Move(Motion::Rows(1));
    let drives_llc = app.request.llvm.program.is_some();
    let is_slow = drives_llc && app.is_busy();
    let explorer = match (&app.popup, &app.explorer) {
        (Some(Popup::Picker(_)), _) => return vec![down, Action::Follow],
        (Some(Popup::Help(_)), _) => return vec![down],
        (None, None) if is_slow => return vec![Action::Cancel],
        (None, None) => return vec![Action::Reload, Action::Pick(Choice::Target)],
        (None, Some(_)) if app.focus != Pane::Code => {
            return vec![
                down,
                Action::Follow,
                Action::NextPane(Forwards),
                Action::Escape,
            ];
        }
        (None, Some(explorer)) => explorer,
    };
    let run = app.run.as_ref();
    let item = explorer.spot().map(|spot| spot.item);
    let has_edges = matches!(item, Some(Item::Node(..) | Item::Instruction(_)));
    let run_lines = run.and_then(|run| run.run_lines());
    let hints = [
        (is_slow, Action::Cancel),
        (true, Action::NextStage(Forwards)),
        (true, Action::NextStep(Forwards)),
        (explorer.step().is_some(), Action::Escape),
        (
            run.is_some_and(|run| !run.failing.is_empty()),
            Action::GoToFault,
        ),
        (explorer.can_go_back(), Action::Back),
        (has_edges, Action::Operand(0)),
        (has_edges, Action::Inspect(Section::Uses)),
        (explorer.view().tally.removed > CROWD, Action::ToggleRemoved),
        (app.offers_examples, Action::Pick(Choice::Example)),
        (
            run.is_some_and(|run| run.overview().functions.len() > 1),
            Action::Pick(Choice::Function),
        ),
        (
            explorer.timeline().trace().dags.len() > 1,
            Action::Pick(Choice::Block),
        ),
        (
            run_lines.is_none_or(|run_lines| run_lines.all.len() > 1),
            Action::Pick(Choice::Target),
        ),
        (drives_llc, Action::Reproduce),
        (true, Action::Inspect(Section::History)),
        (true, Action::Zoom),
        (true, Action::NextPane(Forwards)),
    ];
    hints
        .into_iter()
        .filter(|(applies, _)| *applies)
        .map(|(_, action)| action)
        .collect()
}
