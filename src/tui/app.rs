//! The debugger's components, and the routing of each action, report and message to its owner.

mod input;
mod windows;

use std::sync::Arc;
use std::time::Duration;

pub(super) use input::Hotspots;
pub(super) use windows::Windows;

use super::action::{Action, Choice};
use super::checking::{self, Checking};
use super::choices::Choices;
use super::comparing::Comparing;
use super::explorer::Explorer;
use super::graph::Mode;
use super::model::{Effect, Message, Model, Wishes};
use super::panes::{Pane, Panes};
use super::popup::Popup;
use super::reducing::Reducing;
use super::scroll::{Motion, Scroll};
use super::searching::Searching;
use super::stepping::Breakpoints;
use super::testing::Testing;
use super::valuing::{self, Valuing};
use super::{Start, compiler, copying, editing, rules};
use crate::problem::Problem;
use crate::producer::{Program, TargetChoice};
use crate::workspace::worker::{Job, News, Report};

pub(super) struct App {
    pub(super) model: Model,
    pub(super) panes: Panes,
    pub(super) popup: Option<Popup>,
    pub(super) comparing: Comparing,
    pub(super) breakpoints: Breakpoints,
    pub(super) searching: Searching,
    pub(super) choices: Choices,
    pub(super) reducing: Reducing,
    checking: Checking,
    testing: Testing,
    valuing: Valuing,
    pub(super) hotspots: Hotspots,
    pub(super) watches: bool,
}

impl App {
    /// Starts on the first load. A fault in a file's text is shown and waited out, if files are
    /// watched. Any other problem is the command line's.
    pub(super) fn new(
        start: Start,
        loaded: Result<Arc<dyn Program>, Problem>,
        elapsed: Duration,
    ) -> Result<Self, Problem> {
        match &loaded {
            Ok(program) => {
                program.overview().require_functions()?;
                let function = start.function.as_ref();
                function
                    .map(|name| program.overview().find(name))
                    .transpose()?;
            }
            Err(problem) if start.watches && problem.is_located() => {}
            Err(problem) => return Err(problem.clone()),
        }
        let own_target = start.request.target.clone();
        let mut comparing = Comparing::new(start.baseline, start.function.is_some());
        if start.stage.is_some() {
            comparing.forget_wish();
        }
        let wishes = Wishes {
            function: start.function,
            stage: start.stage,
            block: start.block,
        };
        let mut app = Self {
            model: Model::new(start.request, start.keymap, wishes),
            panes: Panes::default(),
            popup: None,
            comparing,
            breakpoints: Breakpoints::default(),
            searching: Searching::default(),
            choices: Choices {
                offers_examples: start.offers_examples,
                own_target: own_target.filter(|target| matches!(target, TargetChoice::File(_))),
            },
            reducing: Reducing::default(),
            checking: Checking::default(),
            testing: Testing::default(),
            valuing: Valuing::default(),
            hotspots: Hotspots::default(),
            watches: start.watches,
        };
        app.model.take_load(loaded, elapsed);
        if start.offers_examples {
            app.route(Action::Pick(Choice::Example));
        }
        app.deliver_messages();
        Ok(app)
    }

    /// Does what the user asks for, which counts for more than any answer that is still awaited.
    fn perform(&mut self, action: Action) {
        self.model.notice = None;
        self.checking.is_awaited = false;
        self.reducing.is_awaited = false;
        self.comparing.forget_wish();
        self.testing.forget_wish();
        self.comparing.shows_both &= !needs_panes(&action);
        self.route(action);
    }

    fn route(&mut self, action: Action) {
        let (model, panes) = (&mut self.model, &mut self.panes);
        match action {
            Action::Quit => model.effects.push(Effect::Quit),
            Action::Suspend => model.effects.push(Effect::Suspend),
            Action::Escape => self.escape(),
            Action::Cancel => self.cancel(),

            Action::Help => self.popup = Some(Popup::Help(Scroll::default())),
            Action::Pick(choice) => {
                self.popup = self.choices.open(choice, model, &self.breakpoints)
            }
            Action::Why => self.popup = rules::why(model),
            Action::PickRule => self.popup = rules::picker(model),
            Action::Search => self.popup = Some(self.searching.prompt()),
            Action::GiveInputs => self.popup = valuing::ask_for_inputs(model).map(Popup::Inputs),

            Action::Move(motion) => self.move_in(self.panes.focus, motion),
            Action::NextPane(direction) => panes.focus_next(direction, model),
            Action::Zoom => panes.toggle_zoom(),
            Action::NextView => model.notice = panes.board.next_mode(model.explorer.as_ref()),
            Action::Pan(pan) => panes.board.pan(pan),
            Action::MoveSideways(side) => panes.move_sideways(side, model),
            Action::Fold => panes.fold(model),
            Action::Follow => panes.follow(model),
            Action::Inspect(section) => panes.inspect(section, model),
            Action::Operand(index) => panes.go_to_operand(index, model),
            Action::Jump(lead) => panes.jump(lead, model),
            Action::ToggleSource => panes.toggle_source(model),
            Action::SelectSourceLine(line) => panes.source.select(line, model),

            Action::NextStage(way) => model.explore(|it| it.go_to_next_stage(way, false)),
            Action::NextChange(way) => model.explore(|it| it.go_to_next_stage(way, true)),
            Action::NextStep(direction) => model.go_to_next_step(direction),
            Action::GoToStage(stage) => model.explore(|it| it.go_to_stage(stage)),
            Action::GoToStep(moment) => model.explore(|it| it.go_to_step(moment)),
            Action::GoToFault => {
                if !self.testing.go_to_failed_check(model) {
                    model.go_to_fault();
                }
            }
            Action::SelectRow(row) => model.explore(|it| it.select_row(row)),
            Action::SelectIrLine(line) => model.explore(|it| it.select_ir_line(line)),
            Action::SelectBlock(block) => model.explore(|it| it.select_block(block)),
            Action::Back => model.explore(Explorer::go_back),
            Action::Filter(filter) => model.explore(|it| it.set_filter(filter)),
            Action::ToggleRemoved => model.explore(Explorer::toggle_removed),
            Action::ToggleFullText => model.explore(Explorer::toggle_full_text),
            Action::ToggleRanges => model.toggle_ranges(),

            Action::NextMatch(direction) => {
                self.searching.go_to_match(direction, model);
                if let Some(place) = self.searching.source_place() {
                    panes.source.show(&place, model);
                }
            }
            Action::ToggleBreakpoint(breakpoint) => self.breakpoints.toggle(breakpoint),
            Action::Continue(direction) => self.breakpoints.go_to_next(direction, model),
            Action::ToggleBothRuns => self.comparing.toggle_both_runs(model),
            Action::GoToDifference => self.comparing.go_to_difference(model),
            Action::SelectComparedRow(row) => self.comparing.choose_row(model, row),
            Action::Check => self.checking.check(model),
            Action::NextTurn(direction) => valuing::go_to_next_turn(model, direction),
            Action::ToggleValues => valuing::toggle(model),
            Action::OtherInputs(direction) => valuing::regenerate_inputs(model, direction),

            Action::Reload => model.reload(),
            Action::OpenFunction(name) => model.open_function_named(&name),
            Action::OpenExample(name) => model.open_example(name),
            Action::SwitchCurrentRule => rules::switch_current_rule(model),
            Action::SwitchRule(rule) => rules::switch_rule(model, &rule),
            Action::SwitchTarget(target) => rules::switch_target(model, target),
            Action::SwitchRunLine(position) => compiler::switch_run_line(model, position),
            Action::ToggleSelectionDag => compiler::toggle_selection_dag(model),
            Action::Reproduce => self
                .reducing
                .start(model, self.comparing.baseline.as_deref()),
            Action::Debug => compiler::debug(model),
            Action::CopyDebugger => compiler::ask_for_debugger_command(model),
            Action::Edit => {
                let wants_source =
                    panes.focus == Pane::Source || self.searching.source_place().is_some();
                let line = panes.source.destination(model);
                self.popup = editing::edit(model, line, wants_source);
            }
            Action::EditDefinition(location) => editing::edit_definition(model, &location),
            Action::Copy(clipping) => copying::copy(model, clipping),
        }
    }

    pub(super) fn handle_report(&mut self, report: Report) {
        let model = &mut self.model;
        if !model.is_current(&report) {
            return;
        }
        match report.news {
            News::Loaded(loaded) => model.take_load(loaded, report.elapsed),
            News::Waiting => model.loading.progress = Some("waiting for llc to be linked".into()),
            News::Partial(partial) => model.take_partial_trace(partial),
            News::Traced(function, traced) => model.take_trace(function, traced, report.elapsed),
            News::Sources(texts) => model.sources = texts,
            News::Failing(functions) => model.take_failing(functions),
            News::BadInput(problem) => drop(model.problem.get_or_insert(problem)),
            News::Checked(found) => checking::take(model, found),
            News::Compared(found) => self.comparing.take(model, found),
            News::Evaluated(evaluated) => self.valuing.take_values(*evaluated, model),
            News::Executed(executed) => self.valuing.take_run(executed, model),
            News::Tested(verdict) => model.take_verdict(verdict),
            News::LostFailure(note) => model.say(note),
            News::Reducing(tally) => self.reducing.take_tally(tally),
            News::Reduced(written) => self.reducing.finish(model, written),
            News::DebuggerCommand(written) => compiler::take_debugger_command(model, written),
        }
        self.deliver_messages();
        self.checking.answer(&mut self.model);
        if self.reducing.is_awaited {
            self.route(Action::Reproduce);
        }
        self.deliver_messages();
    }

    fn deliver_messages(&mut self) {
        while let Some(message) = self.model.messages.pop_front() {
            let model = &mut self.model;
            match message {
                Message::Do(action) => self.route(action),
                Message::Loaded(earlier) => {
                    self.comparing.start_over(model, earlier.as_deref());
                    if let Some(earlier) = earlier {
                        checking::check_others(model, Some(&earlier));
                    }
                }
                Message::FunctionOpened => self.comparing.survey(model),
                Message::TraceShown => {
                    self.breakpoints.carry(model);
                    self.comparing.compare_function(model);
                    self.testing.grant_wish(model);
                    self.refresh_popup();
                }
                Message::CursorMoved => self.panes.inspector.rewind(),
                Message::FocusCode => self.panes.focus = Pane::Code,
            }
        }
        self.panes.leave_hidden_pane(&self.model);
        // Both runs take the place of all the panes.
        self.comparing.shows_both &= self.panes.focus == Pane::Code;
    }

    /// How the code pane shows the code.
    pub(super) fn mode(&self) -> Mode {
        self.panes.board.mode(self.model.explorer.as_ref())
    }

    /// The work that the last frame showed to be needed. It starts only then, so that it cannot
    /// hold that frame up.
    pub(super) fn jobs_after_frame(&mut self) -> Vec<Job> {
        let jobs = [
            self.valuing.job_for_dag(&mut self.model),
            self.valuing.job_for_code(&self.model),
            self.checking.job_for_open_function(&self.model),
        ];
        jobs.into_iter().flatten().collect()
    }

    /// The job that runs the machine code on the screen, if that is worth holding a frame back for.
    pub(super) fn job_for_small_code(&mut self) -> Option<Job> {
        const MOST_LINES: usize = 200;
        let ir = self.model.explorer.as_ref()?.timeline().trace().ir()?;
        (ir.lines.len() <= MOST_LINES).then(|| self.valuing.job_for_code(&self.model))?
    }

    /// Whether code is being run that the user has asked for, and may have to wait for.
    pub(super) fn is_running_code(&self) -> bool {
        let is_slow = self.model.request.abilities().is_slow;
        checking::is_running(&self.model) || is_slow && valuing::awaits_run(&self.model)
    }

    pub(super) fn stop_work(&mut self) {
        self.model.stop_work();
        self.comparing.cancel();
        self.stop_running_code();
    }

    fn stop_running_code(&mut self) {
        self.checking.cancel(&mut self.model);
        self.valuing.cancel(&mut self.model);
    }

    fn cancel(&mut self) {
        if self.reducing.stop() {
            return;
        }
        let again = if self.model.is_busy() {
            self.stop_work();
            self.model.loading.was_stopped = true;
            Action::Reload
        } else if self.is_running_code() {
            let awaits_run = valuing::awaits_run(&self.model);
            self.stop_running_code();
            if awaits_run {
                Action::ToggleValues
            } else {
                Action::Check
            }
        } else {
            return self.model.say("nothing is running");
        };
        let key = self.model.keymap.mention(&again);
        self.model.say(format!("{key} runs it again"));
    }

    /// Leaves whatever was entered last.
    fn escape(&mut self) {
        let explorer = self.model.explorer.as_ref();
        if self.popup.is_some() {
            self.popup = None;
        } else if self.panes.focus != Pane::Code {
            self.panes.focus = Pane::Code;
        } else if self.searching.is_lit {
            self.searching.is_lit = false;
        } else if self.comparing.shows_both {
            self.comparing.shows_both = false;
        } else if explorer.is_some_and(|it| it.step().is_some()) {
            self.model.explore(|it| it.go_to_stage(it.moment().stage));
        }
    }

    fn move_in(&mut self, pane: Pane, motion: Motion) {
        match self.comparing.shows_both {
            true => self.comparing.move_cursor(&mut self.model, motion),
            false => self.panes.move_in(pane, motion, &mut self.model),
        }
    }

    fn refresh_popup(&mut self) {
        if let Some(action) = self.popup.as_ref().and_then(Popup::maker) {
            let old = self.popup.take();
            self.route(action);
            if let Some((new, old)) = self.popup.as_mut().zip(old) {
                new.continue_from(old);
            }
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
            | Action::ToggleRanges
            | Action::ToggleSource
            | Action::Check
            | Action::ToggleValues
            | Action::GiveInputs
            | Action::OtherInputs(_)
            | Action::NextTurn(_)
    )
}
