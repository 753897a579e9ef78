//! The debugger's state, and what each action does to it.

mod checking;
mod choices;
mod comparing;
mod copying;
mod editing;
mod input;
mod inspector;
mod loading;
mod outline;
mod palette;
mod panes;
mod rules;
mod run;
mod running;
mod searching;
mod starting;
mod stepping;
mod valuing;
mod windows;

use std::time::Duration;

use dagdbg_trace::Direction;

pub(super) use input::Hotspots;
pub(super) use outline::{Entry as OutlineEntry, Outline};
pub(super) use panes::Pane;
pub(super) use run::Run;
pub(super) use searching::Prompt;
pub(super) use valuing::InputsPrompt;
pub(super) use windows::Windows;

use super::action::{Action, Choice};
use super::breakpoint::Breakpoint;
use super::editor::Destination;
use super::explorer::Explorer;
use super::graph::Board;
use super::keymap::Keymap;
use super::picker::Picker;
use super::scroll::Scroll;
use super::search::Search;
use crate::problem::Problem;
use crate::producer::{Request, RunChoice, TargetChoice};
use crate::questions::why::Answer;
use crate::workspace::worker::Job;
use comparing::Comparing;
use inspector::Inspector;
use loading::Loading;

pub(super) struct App {
    pub(super) request: Request,
    /// The last good reading of the files.
    pub(super) run: Option<Run>,
    /// The last trace that was shown. It stays until the next is ready, so nothing flickers.
    pub(super) explorer: Option<Explorer>,
    pub(super) problem: Option<Problem>,
    /// A remark that stays until the next action.
    pub(super) notice: Option<String>,
    pub(super) loading: Loading,
    pub(super) comparing: Comparing,
    /// How long it took to get what is shown.
    pub(super) elapsed: Duration,
    pub(super) watches: bool,
    pub(super) offers_examples: bool,
    pub(super) keymap: Keymap,
    pub(super) breakpoints: Vec<Breakpoint>,
    /// The last one that was accepted.
    search: Search,
    is_search_lit: bool,
    /// Whether the last action was to ask for a check, which has no answer yet.
    awaits_check: bool,
    /// Whether a worker is running a DAG.
    is_evaluating: bool,

    pub(super) focus: Pane,
    pub(super) is_zoomed: bool,
    pub(super) board: Board,
    pub(super) popup: Option<Popup>,
    outline: Outline,
    source_scroll: Scroll,
    pub(super) inspector: Inspector,
    pub(super) hotspots: Hotspots,

    /// The description named on the command line, which stays among the targets to pick from.
    own_target: Option<TargetChoice>,
    effects: Vec<Effect>,
}

pub(super) enum Popup {
    Help(Scroll),
    Search(Prompt),
    Inputs(InputsPrompt),
    Why(Answer, Scroll),
    Picker(Picker),
}

/// What the app wants done in the world outside it.
pub(super) enum Effect {
    Work(Job),
    /// Puts text on the clipboard.
    Copy(String),
    Edit(Destination),
    Suspend,
    Quit,
}

impl App {
    pub(super) fn take_effects(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.effects)
    }

    /// Shows a remark until the next action.
    fn say(&mut self, notice: impl Into<String>) {
        self.notice = Some(notice.into());
    }

    fn perform(&mut self, action: Action) {
        self.notice = None;
        self.awaits_check = false;
        self.forget_wish_for_difference();
        self.comparing.shows_both &= !needs_panes(&action);
        match action {
            Action::Quit => self.effects.push(Effect::Quit),
            Action::Suspend => self.effects.push(Effect::Suspend),
            Action::Help => self.popup = Some(Popup::Help(Scroll::default())),
            Action::Escape => self.escape(),
            Action::ToggleBothRuns => self.toggle_both_runs(),
            Action::GoToDifference => self.go_to_difference(),
            Action::SelectComparedRow(row) => self.choose_compared_row(row),
            Action::NextPane(direction) => self.focus_next(direction),
            Action::Zoom => (self.is_zoomed, self.focus) = (!self.is_zoomed, Pane::Code),
            Action::NextView => self.notice = self.board.next_mode(self.explorer.as_ref()),
            Action::Pan(pan) => self.board.pan(pan),
            Action::Pick(Choice::Target) if self.offer_run_lines() => {}
            Action::Pick(choice) => self.open_picker(choice),
            Action::Check => self.check(),
            Action::ToggleValues => self.toggle_values(),
            Action::GiveInputs => self.ask_for_inputs(),
            Action::OtherInputs(direction) => self.regenerate_inputs(direction),
            Action::Why => self.ask_why(),
            Action::SwitchCurrentRule => self.switch_current_rule(),
            Action::SwitchRule(rule) => self.switch_rule(&rule),
            Action::PickRule => self.pick_rule(),
            Action::Reload => self.reload(),
            Action::OpenFunction(name) => self.open_function_named(&name),
            Action::OpenExample(name) => self.open_example(name),
            Action::SwitchTarget(target) => self.switch_target(target),
            Action::SwitchRunLine(position) => {
                self.request.llvm.run_line = RunChoice::At(position);
                self.reload();
            }
            Action::ToggleSelectionDag => self.toggle_selection_dag(),
            Action::Cancel => self.cancel(),
            Action::Reproduce => self.ask_for_reproducer(),
            Action::Edit => self.edit(),
            Action::Copy(clipping) => self.copy(clipping),
            Action::Search => self.open_search(),
            Action::ToggleBreakpoint(breakpoint) => self.toggle_breakpoint(breakpoint),
            Action::Move(motion) => self.move_in(self.focus, motion),
            Action::Fold => self.fold(),
            Action::Follow => self.follow(),
            Action::Inspect(section) => self.inspect(section),
            Action::Operand(index) => self.go_to_operand(index),
            Action::NextStage(direction) => self.explore(|it| it.go_to_next_stage(direction)),
            Action::NextChange(direction) => self.explore(|it| it.go_to_next_change(direction)),
            Action::NextStep(direction) => self.go_to_next_step(direction),
            Action::GoToStage(stage) => self.explore(|it| it.go_to_stage(stage)),
            Action::GoToStep(moment) => self.explore(|it| it.go_to_step(moment)),
            Action::Continue(direction) => self.go_to_breakpoint(direction),
            Action::NextMatch(direction) => self.go_to_match(direction),
            Action::GoToFault => self.go_to_fault(),
            Action::MoveSideways(direction) => self.move_sideways(direction),
            Action::SelectRow(row) => self.explore(|it| it.select_row(row)),
            Action::SelectIrLine(line) => self.explore(|it| it.select_ir_line(line)),
            Action::SelectBlock(block) => self.explore(|it| it.select_block(block)),
            Action::Jump(spot) => self.jump(spot),
            Action::Back => self.explore(Explorer::go_back),
            Action::Filter(filter) => self.explore(|it| it.set_filter(filter)),
            Action::ToggleRemoved => self.explore(Explorer::toggle_removed),
        }
    }

    /// Leaves whatever was entered last.
    fn escape(&mut self) {
        if self.popup.is_some() {
            self.popup = None;
        } else if self.focus != Pane::Code {
            self.focus = Pane::Code;
        } else if self.is_search_lit {
            self.is_search_lit = false;
        } else if self.comparing.shows_both {
            self.toggle_both_runs();
        } else if self.explorer.as_ref().is_some_and(|it| it.step().is_some()) {
            self.explore(|it| it.go_to_stage(it.moment().stage));
        }
    }

    /// Moves in the trace, if there is one.
    fn explore(&mut self, travel: impl FnOnce(&mut Explorer)) {
        self.note_own_move();
        if let Some(explorer) = &mut self.explorer {
            travel(explorer);
        }
    }

    /// Once the user has moved, a failure that is found later no longer takes the cursor away.
    fn note_own_move(&mut self) {
        if self.explorer.is_some() {
            self.loading.may_open_failure = false;
            self.loading.may_go_to_fault = false;
            self.inspector.rewind();
        }
    }

    fn go_to_next_step(&mut self, direction: Direction) {
        let mut is_stuck = false;
        self.explore(|it| is_stuck = !it.go_to_next_step(direction));
        if is_stuck {
            self.say("there is no further step that way");
        }
    }

    /// Goes to the fault in this function, or else to the next function that has one.
    fn go_to_fault(&mut self) {
        self.note_own_move();
        if self.explorer.as_mut().is_some_and(Explorer::go_to_fault) {
            return;
        }
        let run = self.run.as_ref();
        match run.and_then(Run::next_failing) {
            Some(function) => self.open_function(function),
            None if run.is_some_and(Run::has_wrong_code) => self.check(),
            None => self.say("nothing has failed"),
        }
    }
}

/// Whether its effect could not be seen while both runs take the place of the panes.
fn needs_panes(action: &Action) -> bool {
    matches!(
        action,
        Action::NextView
            | Action::NextStep(_)
            | Action::GoToStep(_)
            | Action::Continue(_)
            | Action::Zoom
            | Action::Check
            | Action::ToggleValues
            | Action::GiveInputs
            | Action::OtherInputs(_)
    )
}
