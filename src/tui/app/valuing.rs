//! Showing values, and choosing the inputs that give them.

use crossterm::event::{Event, KeyCode, KeyEvent};
use dagdbg_trace::{DagId, Direction, State};
use tui_input::Input;
use tui_input::backend::crossterm::EventHandler;

use super::{App, Popup};
use crate::producer::Interest;
use crate::tui::explorer::Explorer;
use crate::workspace::valuation::Evaluated;
use crate::workspace::worker::{Job, Task};

/// A block's inputs while they are being typed.
pub(in crate::tui) struct InputsPrompt {
    dag: DagId,
    pub(in crate::tui) input: Input,
    /// Why the text was refused.
    pub(in crate::tui) complaint: Option<String>,
}

/// Why a large block's inputs cannot be typed yet.
const STILL_RUNNING: &str = "this block is still being run";

impl App {
    /// The job that gets the values which the last frame lacked. There is one at a time, so that a
    /// held key leaves no backlog.
    pub(in crate::tui) fn job_for_missing_values(&mut self) -> Option<Job> {
        let work = self.explorer.as_mut()?.valuation.as_mut()?.take_missing()?;
        let run = self.run.as_ref().filter(|_| !self.is_evaluating)?;
        self.is_evaluating = true;
        Some(run.job(Interest::default(), Task::Evaluate(work)))
    }

    pub(super) fn take_values(&mut self, evaluated: Evaluated) {
        self.is_evaluating = false;
        if let Some(explorer) = &mut self.explorer {
            explorer.receive_values(evaluated);
        }
    }

    pub(super) fn toggle_values(&mut self) {
        let was_on = self.explorer.as_mut().and_then(|it| it.valuation.take());
        if was_on.is_none() {
            self.show_values();
        }
    }

    pub(super) fn regenerate_inputs(&mut self, direction: Direction) {
        let valuation = self.explorer.as_mut().and_then(|it| it.valuation.as_mut());
        match (valuation, direction) {
            (Some(valuation), Direction::Forwards) => valuation.regenerate(1),
            (Some(valuation), Direction::Backwards) => valuation.regenerate(-1),
            (None, _) => self.show_values(),
        }
    }

    /// Switches values on, in the nearest stage that can have any.
    fn show_values(&mut self) {
        let Some(explorer) = &mut self.explorer else {
            return;
        };
        let (timeline, here) = (explorer.timeline().clone(), explorer.moment().stage);
        let stages = timeline.trace().stages.iter().enumerate();
        let with_dags = stages.filter(|(_, stage)| matches!(stage.state, State::Dags(_)));
        let Some((nearest, _)) = with_dags.min_by_key(|(stage, _)| stage.abs_diff(here)) else {
            return self.say("only a DAG has values, and this run has none");
        };
        if nearest != here {
            explorer.go_to_stage(nearest);
        }
        explorer.valuation.get_or_insert_default();
    }

    pub(super) fn ask_for_inputs(&mut self) {
        self.show_values();
        let Some(explorer) = &self.explorer else {
            return;
        };
        let (Some(dag), Some(valuation)) = (explorer.dag(), &explorer.valuation) else {
            return;
        };
        match explorer.values(dag) {
            None => self.say(STILL_RUNNING),
            Some(values) if values.inputs().is_empty() => {
                self.say("this block has no inputs");
            }
            Some(values) => {
                let inputs = valuation.inputs(dag).with_values(values.inputs());
                self.popup = Some(Popup::Inputs(InputsPrompt {
                    dag,
                    input: Input::new(inputs.to_string()),
                    complaint: None,
                }));
            }
        }
    }

    pub(super) fn type_in_inputs(&mut self, key: KeyEvent) {
        let (Some(Popup::Inputs(prompt)), Some(explorer)) = (&mut self.popup, &mut self.explorer)
        else {
            self.popup = None;
            return;
        };
        prompt.complaint = None;
        match key.code {
            KeyCode::Esc => self.popup = None,
            KeyCode::Enter => match prompt.accept(explorer) {
                Ok(()) => self.popup = None,
                Err(complaint) => prompt.complaint = Some(complaint),
            },
            _ => drop(prompt.input.handle_event(&Event::Key(key))),
        }
    }
}

impl InputsPrompt {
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
