//! Showing values, and choosing the inputs that give them.

use crossterm::event::{Event, KeyCode, KeyEvent};
use dagdbg_trace::{DagId, Direction, State};
use tui_input::Input;
use tui_input::backend::crossterm::EventHandler;

use super::{App, Popup};
use crate::tui::explorer::Explorer;

/// A block's inputs while they are being typed.
pub(in crate::tui) struct InputsPrompt {
    dag: DagId,
    pub(in crate::tui) input: Input,
    /// Why the text was refused.
    pub(in crate::tui) complaint: Option<String>,
}

impl App {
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
            (None, _) => drop(self.show_values()),
        }
    }

    /// Switches values on, in the nearest stage that can have any.
    fn show_values(&mut self) -> Option<&mut Explorer> {
        let explorer = self.explorer.as_mut()?;
        let (timeline, here) = (explorer.timeline().clone(), explorer.moment().stage);
        let stages = timeline.trace().stages.iter().enumerate();
        let with_dags = stages.filter(|(_, stage)| matches!(stage.state, State::Dags(_)));
        let Some((nearest, _)) = with_dags.min_by_key(|(stage, _)| stage.abs_diff(here)) else {
            self.notice = Some("only a DAG has values, and this run has none".to_owned());
            return None;
        };
        if nearest != here {
            explorer.go_to_stage(nearest);
        }
        explorer.valuation.get_or_insert_default();
        Some(explorer)
    }

    pub(super) fn ask_for_inputs(&mut self) {
        let shown = self.show_values().and_then(|explorer| {
            let dag = explorer.dag()?;
            let inputs = explorer.valuation.as_ref()?.inputs(dag);
            Some((dag, inputs.with_values(explorer.values(dag)?.inputs())))
        });
        match shown.map(|(dag, inputs)| (dag, inputs.to_string())) {
            Some((_, text)) if text.is_empty() => {
                self.notice = Some("this block has no inputs".to_owned());
            }
            Some((dag, text)) => {
                self.popup = Some(Popup::Inputs(InputsPrompt {
                    dag,
                    input: Input::new(text),
                    complaint: None,
                }));
            }
            None => {}
        }
    }

    pub(super) fn type_in_inputs(&mut self, key: KeyEvent) {
        let (Some(Popup::Inputs(prompt)), Some(explorer)) = (&mut self.popup, &mut self.explorer)
        else {
            return self.popup = None;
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
        let shown = explorer.values(self.dag).zip(explorer.valuation.as_mut());
        let (values, valuation) = shown.ok_or("this block is gone")?;
        let inputs = valuation.inputs(self.dag);
        let inputs = inputs.with_text(self.input.value(), values.inputs());
        valuation.give(self.dag, inputs.map_err(|error| error.to_string())?);
        Ok(())
    }
}
