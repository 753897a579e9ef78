//! Showing values, and choosing the inputs that give them.

use crossterm::event::{Event, KeyCode, KeyEvent};
use dagdbg_trace::{DagId, Direction, State};
use tui_input::Input;
use tui_input::backend::crossterm::EventHandler;

use super::explorer::Explorer;
use super::model::Model;
use crate::producer::Interest;
use crate::workspace::valuation::Evaluated;
use crate::workspace::worker::{Job, Task};

/// A block's inputs while they are being typed.
pub(super) struct InputsPrompt {
    dag: DagId,
    pub(super) input: Input,
    /// Why the text was refused.
    pub(super) complaint: Option<String>,
}

/// Why a large block's inputs cannot be typed yet.
const STILL_RUNNING: &str = "this block is still being run";

#[derive(Default)]
pub(super) struct Valuing {
    /// Whether a worker is running a DAG.
    is_evaluating: bool,
}

impl Valuing {
    /// The job that gets the values which the last frame lacked. There is one at a time, so that a
    /// held key leaves no backlog.
    pub(super) fn job_for_missing_values(&mut self, model: &mut Model) -> Option<Job> {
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

    pub(super) fn take_values(&mut self, evaluated: Evaluated, model: &mut Model) {
        self.is_evaluating = false;
        if let Some(explorer) = &mut model.explorer {
            explorer.receive_values(evaluated);
        }
    }
}

pub(super) fn toggle(model: &mut Model) {
    let was_on = model.explorer.as_mut().and_then(|it| it.valuation.take());
    if was_on.is_none() {
        show_values(model);
    }
}

pub(super) fn regenerate_inputs(model: &mut Model, direction: Direction) {
    let valuation = model.explorer.as_mut().and_then(|it| it.valuation.as_mut());
    match (valuation, direction) {
        (Some(valuation), Direction::Forwards) => valuation.regenerate(1),
        (Some(valuation), Direction::Backwards) => valuation.regenerate(-1),
        (None, _) => show_values(model),
    }
}

/// Switches values on, in the nearest stage that can have any.
fn show_values(model: &mut Model) {
    let Some(explorer) = &mut model.explorer else {
        return;
    };
    let (timeline, here) = (explorer.timeline().clone(), explorer.moment().stage);
    let stages = timeline.trace().stages.iter().enumerate();
    let with_dags = stages.filter(|(_, stage)| matches!(stage.state, State::Dags(_)));
    let Some((nearest, _)) = with_dags.min_by_key(|(stage, _)| stage.abs_diff(here)) else {
        return model.say("only a DAG has values, and this run has none");
    };
    if nearest != here {
        explorer.go_to_stage(nearest);
    }
    explorer.valuation.get_or_insert_default();
}

pub(super) fn ask_for_inputs(model: &mut Model) -> Option<InputsPrompt> {
    show_values(model);
    let explorer = model.explorer.as_ref()?;
    let (dag, valuation) = (explorer.dag()?, explorer.valuation.as_ref()?);
    match explorer.values(dag) {
        None => model.say(STILL_RUNNING),
        Some(values) if values.inputs().is_empty() => model.say("this block has no inputs"),
        Some(values) => {
            let inputs = valuation.inputs(dag).with_values(values.inputs());
            return Some(InputsPrompt {
                dag,
                input: Input::new(inputs.to_string()),
                complaint: None,
            });
        }
    }
    None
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
        // A save may have taken the block away while its inputs were typed.
        let frame = &explorer.view().frame;
        frame.after().dag(self.dag).ok_or("this block is gone")?;
        let shown = explorer.values(self.dag).zip(explorer.valuation.as_mut());
        let (values, valuation) = shown.ok_or(STILL_RUNNING)?;
        let inputs = valuation.inputs(self.dag);
        let inputs = inputs.with_text(self.input.value(), values.inputs());
        valuation.give(self.dag, inputs.map_err(|error| error.to_string())?);
        Ok(())
    }
}
