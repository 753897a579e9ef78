//! What only an outside compiler needs: its selectors, and its command line.

use super::model::{Effect, Model};
use crate::problem::Problem;
use crate::producer::{Reproducer, RunChoice};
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

pub(super) fn ask_for_reproducer(model: &mut Model) {
    if let Some(run) = &model.run {
        let task = Task::Reproduce(run.program.clone(), run.function);
        model
            .effects
            .push(Effect::Work(run.job(Default::default(), task)));
    }
}

pub(super) fn take_reproducer(model: &mut Model, written: Option<Result<Reproducer, Problem>>) {
    let notice = match written {
        Some(Ok(Reproducer { path, command })) => {
            let notice = format!("wrote {} and copied: {command}", path.display());
            model.effects.push(Effect::Copy(command));
            notice
        }
        Some(Err(problem)) => problem.summary().0.to_owned(),
        None => "only a run with --llc has a command to copy".to_owned(),
    };
    model.say(notice);
}
