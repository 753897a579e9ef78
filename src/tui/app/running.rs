//! What only a slow compiler needs: traces that grow, stopping it, and its command line.

use std::sync::Arc;

use dagdbg_trace::{State, Timeline};

use super::loading::Shown;
use super::{App, Effect, Popup, Run};
use crate::phrase::{Phrase, Role};
use crate::problem::{Problem, stage_named};
use crate::producer::{Interest, Reproducer, RunLines};
use crate::tui::action::Action;
use crate::tui::picker::{Entry, Picker};

impl App {
    /// Shows the start of a trace, as soon as it reaches the place that the user wants.
    pub(super) fn take_partial_trace(&mut self, timeline: Arc<Timeline>, is_complete: bool) {
        let trace = timeline.trace();
        let shown = self
            .explorer
            .as_ref()
            .map(|explorer| (explorer.timeline(), explorer.moment().stage));
        let is_same_function = shown.is_some_and(|(shown, _)| shown.trace().name == trace.name);
        // A whole trace from before a save is better than a part of the new one.
        let is_step_back = is_same_function && self.loading.shown != Shown::Partial && !is_complete;
        let is_only_ir = trace
            .stages
            .iter()
            .all(|stage| matches!(stage.state, State::Ir(_)));
        if is_step_back || is_only_ir {
            return;
        }
        let stage = match &self.loading.wishes.stage {
            Some(name) => stage_named(trace, name).ok(),
            None => shown.map(|(shown, stage)| shown.trace().stages[stage].name.clone()),
        };
        let has_stage = match stage {
            Some(stage) => trace.stage(&stage).is_some(),
            None => self.loading.wishes.stage.is_none(),
        };
        let block = self.loading.wishes.block.as_ref();
        if has_stage && block.is_none_or(|block| block.matches_any(trace)) {
            self.loading.may_go_to_fault |=
                !is_same_function && self.loading.wishes.stage.is_none();
            self.take_trace(timeline);
            self.loading.shown = Shown::Partial;
        }
    }

    pub(in crate::tui) fn stop_work(&mut self) {
        self.loading.pending.take().inspect(Interest::withdraw);
        self.run.iter_mut().for_each(Run::cancel);
        self.comparing.cancel();
    }

    pub(super) fn cancel(&mut self) {
        if !self.is_busy() {
            return self.say("nothing is running");
        }
        self.stop_work();
        self.loading.was_stopped = true;
        self.say(format!(
            "{} runs it again",
            self.keymap.mention(&Action::Reload)
        ));
    }

    pub(super) fn toggle_selection_dag(&mut self) {
        if !self.request.abilities().has_selectors {
            return self.say("only a run with --llc has other instruction selectors");
        }
        self.request.llvm.forces_selection_dag ^= true;
        self.reload();
    }

    pub(super) fn ask_for_reproducer(&mut self) {
        let job = self.run.as_ref().map(|run| run.reproduce());
        self.effects.extend(job.map(Effect::Work));
    }

    pub(super) fn take_reproducer(&mut self, written: Option<Result<Reproducer, Problem>>) {
        let notice = match written {
            Some(Ok(Reproducer { path, command })) => {
                let notice = format!("wrote {} and copied: {command}", path.display());
                self.effects.push(Effect::Copy(command));
                notice
            }
            Some(Err(problem)) => problem.summary().0.to_owned(),
            None => "only a run with --llc has a command to copy".to_owned(),
        };
        self.say(notice);
    }

    /// Offers the RUN lines in place of the targets. Says whether that is what applies.
    pub(super) fn offer_run_lines(&mut self) -> bool {
        match self.run.as_ref().and_then(|run| run.run_lines()) {
            Some(run_lines) if run_lines.all.is_empty() => {
                self.say("this run has its own target, and there is no RUN line to pick");
            }
            Some(run_lines) => self.popup = Some(Popup::Picker(run_line_picker(run_lines))),
            None => return !self.request.abilities().takes_builtin_targets,
        }
        true
    }
}

fn run_line_picker(RunLines { all, chosen }: &RunLines) -> Picker {
    let entries = all.iter().enumerate().map(|(position, run_line)| Entry {
        name: Some(run_line.to_string())
            .filter(|options| !options.is_empty())
            .unwrap_or_else(|| "no options".to_owned()),
        detail: Phrase::of(Role::Dim, format_args!("line {}", run_line.line)),
        action: Action::SwitchRunLine(position),
    });
    Picker::new(
        "RUN line",
        entries.collect(),
        chosen.map(Action::SwitchRunLine),
    )
}
