//! What only an outside compiler needs: its selectors, its RUN lines, and a debugger.

use std::sync::Arc;

use dagdbg_trace::Maker;

use super::action::Action;
use super::model::{Effect, Model};
use crate::problem::Problem;
use crate::producer::{NO_DEBUGGER, Reproducer, RunChoice};
use crate::workspace::worker::Task;

pub(super) fn switch_run_line(model: &mut Model, position: usize) {
    model.request.llvm.run_line = RunChoice::At(position);
    model.reload();
}

pub(super) fn toggle_selection_dag(model: &mut Model) {
    if !model.request.abilities().has_selectors {
        return model.say("only a run with --llc has other instruction selectors");
    }
    model.request.llvm.forces_selection_dag ^= true;
    model.reload();
}

pub(super) fn debug(model: &mut Model) {
    match (call_to_stop_in(model), &model.run) {
        (Ok(call), Some(run)) => {
            let effect = Effect::Debug(run.program.clone(), run.function, call);
            model.effects.push(effect);
        }
        (refusal, _) => model.notice = refusal.err(),
    }
}

pub(super) fn ask_for_debugger_command(model: &mut Model) {
    match (call_to_stop_in(model), &model.run) {
        (Ok(call), Some(run)) => {
            let task = Task::WriteDebuggerCommand(run.program.clone(), run.function, call);
            let job = run.job(Default::default(), task);
            model.effects.push(Effect::Work(job));
        }
        (refusal, _) => model.notice = refusal.err(),
    }
}

/// A route holds only in the run that it was recorded from.
fn call_to_stop_in(model: &Model) -> Result<Maker, String> {
    if !model.request.abilities().has_debugger {
        return Err(NO_DEBUGGER.to_owned());
    }
    let recorded = model.run.as_ref().and_then(|run| run.timeline());
    let explorer = model
        .explorer
        .as_ref()
        .filter(|explorer| recorded.is_some_and(|it| Arc::ptr_eq(it, explorer.timeline())));
    match explorer {
        _ if model.is_busy() => Err("llc is still running; try again when it is done".to_owned()),
        Some(explorer) => explorer
            .call()
            .ok_or_else(|| "no call of llc's is on record for this row".to_owned()),
        None => {
            let key = model.keymap.mention(&Action::Reload);
            Err(format!("this is not a finished run; {key} runs llc again"))
        }
    }
}

pub(super) fn take_debugger_command(model: &mut Model, written: Result<Reproducer, Problem>) {
    let notice = match written {
        Ok(Reproducer { path, command }) => {
            let notice = format!("wrote {} and copied: {command}", path.display());
            model.effects.push(Effect::Copy(command));
            notice
        }
        Err(problem) => problem.summary().0.to_owned(),
    };
    model.say(notice);
}
