//! The bottom line: the keys that are of most use just now.

use dagdbg_trace::Direction::Forwards;
use dagdbg_trace::Item;
use ratatui::layout::Rect;

use super::Canvas;
use super::canvas::part;
use crate::phrase::{Phrase, Role};
use crate::problem::Problem;
use crate::questions::spill::{Spill, SpillSlots};
use crate::tui::action::{Action, Choice};
use crate::tui::app::App;
use crate::tui::explorer::Explorer;
use crate::tui::facts::Section;
use crate::tui::graph::{Mode, Pan};
use crate::tui::keymap::{self, Keymap};
use crate::tui::model::Run;
use crate::tui::panes::Pane;
use crate::tui::popup::Popup;
use crate::tui::scroll::Motion;
use crate::workspace::valuation::Unit;

/// With more removed rows than this, the user may want them out of the way.
const CROWD: usize = 3;
const DOWN: Action = Action::Move(Motion::Rows(1));

pub(super) fn draw(canvas: &mut Canvas<'_, '_>, area: Rect, app: &App) {
    // Where the user types, the keys are always the usual ones.
    let keymap = match app.popup {
        Some(Popup::Picker(_) | Popup::Search(..) | Popup::Inputs(_)) => &Keymap::default(),
        _ => &app.model.keymap,
    };
    let hint = |action| hint(keymap, action, app);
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

fn hint(keymap: &Keymap, action: Action, app: &App) -> Option<(Phrase, Action)> {
    let binding = keymap::binding(&action)?;
    let key = Phrase::of(Role::Key, format_args!(" {}", keymap.short_label(binding)?));
    Some((
        key.with(
            Role::Text,
            format_args!(" {} ", word(&action, app).unwrap_or(binding.hint)),
        ),
        action,
    ))
}

/// What a key does just now, where that can be said more exactly than its usual word does.
fn word(action: &Action, app: &App) -> Option<&'static str> {
    let explorer = app
        .model
        .explorer
        .as_ref()
        .filter(|_| app.popup.is_none())?;
    match (action, app.panes.focus) {
        (Action::Follow, Pane::Source) => Some("assembly"),
        (Action::MoveSideways(_), Pane::Source) => Some("inlining"),
        (Action::ToggleRanges, _) if !explorer.has_machine() => Some("spills"),
        (Action::Inspect(Section::Uses), _)
            if spill(explorer).is_some_and(|it| !it.is_reload()) =>
        {
            Some("reloads")
        }
        _ => None,
    }
}

fn spill(explorer: &Explorer) -> Option<Spill<'_>> {
    Spill::at(explorer.analysis(), explorer.spot()?)
}

/// Most useful first.
fn useful(app: &App) -> Vec<Action> {
    match (&app.popup, &app.model.explorer) {
        (Some(Popup::Picker(_)), _) => vec![DOWN, Action::Follow],
        (Some(Popup::Search(..) | Popup::Inputs(_)), _) => vec![Action::Follow],
        (Some(Popup::Why(..)), _) if has_rules(app) => vec![DOWN, Action::SwitchCurrentRule],
        (Some(Popup::Help(_) | Popup::Why(..)), _) => vec![DOWN],
        (None, None) if is_waiting(app) => vec![Action::Cancel],
        (None, None) if has_error(app) => vec![Action::Edit, Action::Reload],
        (None, None) => vec![Action::Reload, Action::Pick(Choice::Target)],
        (None, Some(explorer)) if app.panes.focus == Pane::Code => useful_in_code(app, explorer),
        (None, Some(_)) if app.panes.focus == Pane::Source => {
            let is_inlined = app
                .panes
                .source
                .position(&app.model)
                .is_some_and(|it| it.places.len() > 1);
            let mut actions = vec![DOWN, Action::Follow, Action::Edit];
            actions.extend(is_inlined.then_some(Action::MoveSideways(Forwards)));
            actions.extend([Action::NextStage(Forwards), Action::Escape]);
            actions
        }
        (None, Some(_)) => vec![
            DOWN,
            Action::Follow,
            Action::NextPane(Forwards),
            Action::Escape,
        ],
    }
}

fn is_waiting(app: &App) -> bool {
    app.model.request.abilities().is_slow && app.model.is_busy() || app.is_running_code()
}

fn has_rules(app: &App) -> bool {
    app.model.rules() != crate::producer::Rules::None
}

fn has_error(app: &App) -> bool {
    app.model.problem.as_ref().is_some_and(Problem::is_located)
}

/// An action that applies in several places stands in the first.
fn useful_in_code(app: &App, explorer: &Explorer) -> Vec<Action> {
    let run = app.model.run.as_ref();
    let is_stepping = explorer.step().is_some();
    let is_any_failing = run.is_some_and(|run| !run.failing.is_empty());
    let has_functions = run.is_some_and(|run| run.overview().functions.len() > 1);
    let has_blocks = explorer.timeline().trace().dags.len() > 1;
    let item = explorer.spot().map(|spot| spot.item);
    let is_instruction = item.is_some_and(|it| explorer.instruction_of(it).is_some());
    let has_edges = is_instruction || matches!(item, Some(Item::Node(..)));
    let is_spill = spill(explorer).is_some();
    let has_spills = SpillSlots::of(explorer.timeline()).is_some();
    let has_failed = explorer.failure().is_some();
    let lacks_rules = !app.model.request.disabled_rules.is_empty();
    let run_lines = run.and_then(|run| run.program.run_lines());
    let has_targets = run_lines.is_none_or(|run_lines| run_lines.all.len() > 1);
    let differs = !app.comparing.differing.is_empty();
    let has_picture = app.mode() != Mode::Tree;
    let is_wrong = run.is_some_and(Run::has_wrong_code);
    let can_run = explorer.unit().is_some();
    let is_machine_code = explorer.unit() == Some(Unit::Function);
    let runs_code = explorer.runs_code();
    let is_at_fault = app.model.fault_here().is_some();
    let abilities = app.model.request.abilities();
    let lacks_dags = explorer.timeline().trace().dags.is_empty() && !app.model.is_busy();
    let wants_dags = abilities.has_selectors && lacks_dags;
    let forces_dags = app.model.request.llvm.forces_selection_dag;
    let has_values = can_run && explorer.valuation.is_some();
    let can_debug = abilities.has_debugger && explorer.call().is_some();
    let can_reduce = run.is_some_and(|run| run.program.compiler().is_some());
    let fails_check = run.is_some_and(|run| !run.failed_checks().is_empty());
    let hints = [
        (
            is_waiting(app) || app.reducing.tally.is_some(),
            Action::Cancel,
        ),
        (has_error(app), Action::Edit),
        (has_failed && item.is_some(), Action::Why),
        (has_failed && lacks_rules, Action::PickRule),
        (wants_dags || forces_dags, Action::ToggleSelectionDag),
        (is_wrong, Action::Check),
        (is_at_fault, Action::Edit),
        (fails_check, Action::GoToFault),
        (can_reduce && (has_failed || is_at_fault), Action::Reproduce),
        (runs_code, Action::NextTurn(Forwards)),
        (is_spill, Action::Why),
        (is_spill, Action::Inspect(Section::Uses)),
        (true, Action::NextStage(Forwards)),
        (runs_code, Action::GiveInputs),
        (runs_code, Action::OtherInputs(Forwards)),
        (runs_code, Action::ToggleValues),
        (differs, Action::GoToDifference),
        (differs || app.comparing.shows_both, Action::ToggleBothRuns),
        (app.comparing.shows_both, DOWN),
        (!app.comparing.shows_both, Action::NextStep(Forwards)),
        (app.searching.is_lit, Action::NextMatch(Forwards)),
        (!app.breakpoints.all.is_empty(), Action::Continue(Forwards)),
        (has_values, Action::GiveInputs),
        (has_values, Action::OtherInputs(Forwards)),
        (has_values, Action::ToggleValues),
        (item.is_some(), Action::Why),
        (has_spills || explorer.shows_ranges(), Action::ToggleRanges),
        (Pane::Source.exists(&app.model), Action::ToggleSource),
        (is_instruction && !is_stepping, Action::Operand(0)),
        (is_instruction && explorer.can_go_back(), Action::Back),
        (can_debug, Action::Debug),
        (is_machine_code, Action::ToggleValues),
        (lacks_rules, Action::PickRule),
        (is_stepping, Action::Escape),
        (is_stepping, Action::Pick(Choice::Step)),
        (is_stepping, Action::Pick(Choice::Breakpoint)),
        (is_stepping, Action::Edit),
        (is_stepping && has_rules(app), Action::SwitchCurrentRule),
        (is_any_failing, Action::GoToFault),
        (explorer.can_go_back(), Action::Back),
        (has_edges || has_picture, Action::NextView),
        (has_picture, Action::MoveSideways(Forwards)),
        (has_picture, Action::Pan(Pan::Right)),
        (has_edges, Action::Operand(0)),
        (has_edges, Action::Inspect(Section::Uses)),
        (is_instruction, Action::Inspect(Section::History)),
        (explorer.has_machine(), Action::ToggleRanges),
        (true, Action::Search),
        (explorer.has_machine(), Action::ToggleFullText),
        (can_run, Action::ToggleValues),
        (can_run, Action::Check),
        (explorer.view().tally.removed > CROWD, Action::ToggleRemoved),
        (app.choices.offers_examples, Action::Pick(Choice::Example)),
        (has_functions, Action::Pick(Choice::Function)),
        (has_blocks, Action::Pick(Choice::Block)),
        (has_targets, Action::Pick(Choice::Target)),
        (abilities.is_slow, Action::Reproduce),
        (true, Action::Pick(Choice::Step)),
        (true, Action::Pick(Choice::Command)),
        (true, Action::Edit),
        (true, Action::Inspect(Section::History)),
        (true, Action::Zoom),
        (true, Action::NextPane(Forwards)),
    ];
    let mut useful = Vec::new();
    for (applies, action) in hints {
        if applies && !useful.contains(&action) {
            useful.push(action);
        }
    }
    useful
}
