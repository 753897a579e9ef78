//! Showing values, choosing the inputs that give them, and stepping through a run.

use crossterm::event::{Event, KeyCode, KeyEvent};
use dagdbg_check::Execution;
use dagdbg_trace::{Direction, State};
use tui_input::Input;
use tui_input::backend::crossterm::EventHandler;

use super::explorer::Explorer;
use super::model::{Message, Model};
use crate::producer::{Consent, Interest};
use crate::workspace::execution::{self, Executed, Subject};
use crate::workspace::valuation::{Evaluated, Unit};
use crate::workspace::worker::{Claim, Job, Task};

pub(super) const UNTRACED: &str = "This run could not be followed by single instructions";

#[derive(Default)]
pub(super) struct Valuing {
    /// Whether a worker is running a DAG.
    is_evaluating: bool,
    /// The machine code that a worker is running.
    executing: Option<(Subject, Claim)>,
}

/// Inputs while they are being typed.
pub(super) struct InputsPrompt {
    unit: Unit,
    pub(super) input: Input,
    /// Why the text was refused.
    pub(super) complaint: Option<String>,
}

impl Valuing {
    /// The job that gets the values which the last frame lacked. There is one at a time, so that a
    /// held key leaves no backlog.
    pub(super) fn job_for_dag(&mut self, model: &mut Model) -> Option<Job> {
        let work = model
            .explorer
            .as_mut()?
            .valuation
            .as_mut()?
            .take_missing()?;
        let run = model.run.as_ref().filter(|_| !self.is_evaluating)?;
        self.is_evaluating = true;
        Some(run.job(Interest::default(), Task::Evaluate(work)))
    }

    /// The job that runs the machine code on the screen. It cancels the one for any other code.
    pub(super) fn job_for_code(&mut self, model: &Model) -> Option<Job> {
        let explorer = model.explorer.as_ref().filter(|it| it.outcome().is_none());
        let wanted = explorer
            .filter(|_| model.shows_whole_trace())
            .and_then(Explorer::subject_to_run);
        if wanted.as_ref() == self.executing.as_ref().map(|(subject, _)| subject) {
            return None;
        }
        self.executing = wanted.map(|subject| (subject, Claim::default()));
        let ((subject, claim), run) = self.executing.as_ref().zip(model.run.as_ref())?;
        let work = execution::Work {
            program: run.program.clone(),
            function: run.function,
            subject: subject.clone(),
        };
        Some(run.job(claim.0.clone(), Task::Execute(work)))
    }

    pub(super) fn take_values(&mut self, evaluated: Evaluated, model: &mut Model) {
        self.is_evaluating = false;
        if let Some(explorer) = &mut model.explorer {
            explorer.receive_values(evaluated);
        }
    }

    pub(super) fn take_run(&mut self, executed: Executed, model: &mut Model) {
        self.executing
            .take_if(|(subject, _)| *subject == executed.subject);
        if let Some(explorer) = &mut model.explorer {
            explorer.receive_run(executed);
        }
    }

    /// Values are switched off, since the next frame would ask for them again.
    pub(super) fn cancel(&mut self, model: &mut Model) {
        if let Some((_, explorer)) = self.executing.take().zip(model.explorer.as_mut()) {
            explorer.valuation = None;
        }
    }
}

/// Whether the machine code on the screen is being run.
pub(super) fn awaits_run(model: &Model) -> bool {
    let lacks_run = |it: &Explorer| it.runs_code() && it.outcome().is_none();
    model.shows_whole_trace() && model.explorer.as_ref().is_some_and(lacks_run)
}

pub(super) fn toggle(model: &mut Model) {
    let was_on = model.explorer.as_mut().and_then(|it| it.valuation.take());
    if was_on.is_none() {
        show_values(model, has_values);
    }
}

pub(super) fn regenerate_inputs(model: &mut Model, direction: Direction) {
    let valuation = model.explorer.as_mut().and_then(|it| it.valuation.as_mut());
    match (valuation, direction) {
        (Some(valuation), Direction::Forwards) => valuation.regenerate(1),
        (Some(valuation), Direction::Backwards) => valuation.regenerate(-1),
        (None, _) => show_values(model, has_values),
    }
}

/// Where there is no run to step through, it leads to one.
pub(super) fn go_to_next_turn(model: &mut Model, direction: Direction) {
    let Some(explorer) = &model.explorer else {
        return;
    };
    let (here, last) = (
        explorer.moment(),
        explorer.timeline().trace().stages.len() - 1,
    );
    match explorer.outcome() {
        None => show_values(model, is_machine_code),
        Some(Err(_)) if here.step.is_some() => model.explore(|it| it.go_to_stage(here.stage)),
        Some(Err(_)) if here.stage < last => model.explore(|it| it.go_to_stage(last)),
        Some(Err(reason)) => model.say(format!("this code was not run: {reason}")),
        Some(Ok(replay)) => {
            let end = end_of(&replay.execution, direction);
            if model.explore_for(|it| it.go_to_next_turn(direction)) == Some(false) {
                model.say(end);
            }
        }
    }
    model.send(Message::FocusCode);
}

fn end_of(execution: &Execution, direction: Direction) -> String {
    let (count, ending) = (execution.turns.len(), &execution.ending);
    match direction {
        _ if count == 0 => UNTRACED.to_owned(),
        Direction::Backwards => "the run starts here".to_owned(),
        Direction::Forwards if execution.is_cut_short => {
            format!("only the first {count} instructions are kept; in the end it {ending}")
        }
        Direction::Forwards => format!("the run ends here: {ending}"),
    }
}

fn has_values(state: &State) -> bool {
    !matches!(state, State::Ir(_))
}

fn is_machine_code(state: &State) -> bool {
    matches!(state, State::Machine(_) | State::Assembly(_))
}

/// Switches values on, in the nearest stage of a kind.
fn show_values(model: &mut Model, is_wanted: fn(&State) -> bool) {
    let Some(explorer) = &mut model.explorer else {
        return;
    };
    let here = explorer.moment().stage;
    let stages = explorer.timeline().trace().stages.iter().enumerate();
    let wanted = stages.filter(|(_, stage)| is_wanted(&stage.state));
    let Some((nearest, _)) = wanted.min_by_key(|(stage, _)| stage.abs_diff(here)) else {
        return model.say("this run stops before there is such code to run");
    };
    if nearest != here {
        explorer.go_to_stage(nearest);
    }
    explorer.valuation.get_or_insert_default();
    model.consent = Consent::Emulate;
}

pub(super) fn ask_for_inputs(model: &mut Model) -> Option<InputsPrompt> {
    show_values(model, has_values);
    let explorer = model.explorer.as_ref()?;
    let (unit, valuation) = (explorer.unit()?, explorer.valuation.as_ref()?);
    let inputs = valuation.inputs(unit);
    let text = match (known_inputs(explorer, unit), explorer.outcome()) {
        (Ok(_), Some(Err(_))) if valuation.seed_of(unit).is_none() => inputs.to_string(),
        (Ok(known), _) => inputs.with_values(&known).to_string(),
        (Err(complaint), _) => {
            model.say(complaint);
            return None;
        }
    };
    Some(InputsPrompt {
        unit,
        input: Input::new(text),
        complaint: None,
    })
}

/// The inputs that can be typed, or why there are none.
fn known_inputs(explorer: &Explorer, unit: Unit) -> Result<Vec<dagdbg_check::Input>, String> {
    let (known, complaint) = match unit {
        Unit::Block(dag) => {
            // A save may have taken the block away while its inputs were typed.
            let frame = &explorer.view().frame;
            frame.after().dag(dag).ok_or("this block is gone")?;
            let values = explorer
                .values(dag)
                .ok_or("this block is still being run")?;
            (values.inputs().to_vec(), "this block has no inputs")
        }
        Unit::Function => {
            let known = explorer.valuation.iter().flat_map(|it| &it.function_inputs);
            let complaint = match explorer.outcome() {
                None => "the inputs can be typed once the code has run",
                Some(Err(_)) => "this code was not run, so its inputs are not known",
                Some(Ok(_)) => "this function has no inputs",
            };
            (known.cloned().collect(), complaint)
        }
    };
    match known.is_empty() {
        true => Err(complaint.to_owned()),
        false => Ok(known),
    }
}

impl InputsPrompt {
    /// Says whether the key ends the typing.
    pub(super) fn edit(&mut self, key: KeyEvent, model: &mut Model) -> bool {
        self.complaint = None;
        if key.code != KeyCode::Enter {
            self.input.handle_event(&Event::Key(key));
            return false;
        }
        self.complaint = model.explorer.as_mut().and_then(|it| self.accept(it).err());
        self.complaint.is_none()
    }

    fn accept(&self, explorer: &mut Explorer) -> Result<(), String> {
        let known = known_inputs(explorer, self.unit)?;
        let valuation = explorer.valuation.get_or_insert_default();
        let inputs = valuation
            .inputs(self.unit)
            .with_text(self.input.value(), &known);
        valuation.give(self.unit, inputs.map_err(|error| error.to_string())?);
        Ok(())
    }
}
