//! What each picker offers.

use std::collections::HashSet;

use dagdbg_trace::BlockFilter;

use super::{App, Popup};
use crate::blocks;
use crate::examples::Example;
use crate::phrase::{Phrase, Role};
use crate::producer::{self, TargetChoice};
use crate::tui::action::{Action, Choice};
use crate::tui::picker::{Entry, Picker};

impl App {
    pub(super) fn open_picker(&mut self, choice: Choice) {
        let picker = match choice {
            Choice::Function => self.function_picker(),
            Choice::Block => self.block_picker(),
            Choice::Stage => self.stage_picker(),
            Choice::Step => self.step_picker(),
            Choice::Breakpoint => self.breakpoint_picker(),
            Choice::Clipping => self.clipping_picker(),
            Choice::Command => Some(self.command_picker()),
            Choice::Target => Some(self.target_picker()),
            Choice::Example if self.offers_examples => Some(self.example_picker()),
            Choice::Example => {
                return self.say("for the examples, run dagdbg without a file");
            }
        };
        self.popup = picker.map(|picker| Popup::Picker(picker.offering(choice)));
    }

    /// A popup that speaks of the trace must not outlive it.
    pub(super) fn refresh_popup(&mut self) {
        match self.popup.take() {
            Some(Popup::Why(_, old)) => {
                self.ask_why();
                if let Some(Popup::Why(_, scroll)) = &mut self.popup {
                    *scroll = old;
                }
            }
            Some(Popup::Picker(
                old @ Picker {
                    choice: Some(choice),
                    ..
                },
            )) => {
                self.open_picker(choice);
                if let Some(Popup::Picker(picker)) = &mut self.popup {
                    picker.continue_from(old);
                }
            }
            popup => self.popup = popup,
        }
    }

    fn function_picker(&self) -> Option<Picker> {
        let run = self.run.as_ref()?;
        let open = |function| Action::OpenFunction(run.overview().name(function).clone());
        let entries = run.overview().indices().map(|function| Entry {
            name: run.label(function).to_string(),
            detail: Phrase::of(
                Role::Error,
                if run.failing.contains(&function) {
                    "✗ fails"
                } else {
                    ""
                },
            ),
            action: open(function),
        });
        Some(Picker::new(
            "Function",
            entries.collect(),
            Some(open(run.function)),
        ))
    }

    fn block_picker(&self) -> Option<Picker> {
        let explorer = self.explorer.as_ref()?;
        let trace = explorer.timeline().trace();
        let mut entries = vec![entry("all blocks", "", Action::Filter(None))];
        let mut seen = HashSet::new();
        for block in &trace.dags {
            let name = blocks::name(trace, block);
            let action = Action::Filter(Some(BlockFilter::new(&name)));
            if seen.insert(name.clone()) {
                entries.push(entry(&name, block.number, action));
            }
        }
        Some(Picker::new(
            "Block",
            entries,
            Some(Action::Filter(explorer.filter().cloned())),
        ))
    }

    fn stage_picker(&self) -> Option<Picker> {
        let explorer = self.explorer.as_ref()?;
        let timeline = explorer.timeline();
        let mut entries = Vec::new();
        for (position, stage) in timeline.trace().stages.iter().enumerate() {
            let detail = match stage.steps.len() {
                _ if !timeline.has_changed(position) => "no change".to_owned(),
                0 => String::new(),
                1 => "1 step".to_owned(),
                count => format!("{count} steps"),
            };
            let go = Action::GoToStage(position);
            entries.push(entry(stage.name.as_str(), detail, go.clone()));
            for pass in &stage.folded {
                let detail = format_args!("no change since {}", stage.name);
                entries.push(entry(pass.as_str(), detail, go.clone()));
            }
        }
        let current = Action::GoToStage(explorer.moment().stage);
        Some(Picker::new("Stage", entries, Some(current)))
    }

    fn target_picker(&self) -> Picker {
        let own = self
            .own_target
            .iter()
            .map(|target| (target.clone(), "your own"));
        let builtin = producer::builtin_targets().iter();
        let builtin = builtin.map(|target| (TargetChoice::Builtin(target.name), target.summary));
        let entries = own.chain(builtin).map(|(target, summary)| {
            entry(&target.to_string(), summary, Action::SwitchTarget(target))
        });
        let shown = || TargetChoice::parse(&self.run.as_ref()?.overview().target).ok();
        let current = self.request.target.clone().or_else(shown);
        Picker::new(
            "Target",
            entries.collect(),
            current.map(Action::SwitchTarget),
        )
    }

    fn example_picker(&self) -> Picker {
        let open = |example: Example| Action::OpenExample(example.name);
        let entries =
            Example::all().map(|example| entry(example.name, example.title(), open(example)));
        let current = Example::named(&self.request.input.name());
        Picker::new("Example", entries.collect(), current.map(open))
    }
}

fn entry(name: &str, detail: impl std::fmt::Display, action: Action) -> Entry {
    Entry {
        name: name.to_owned(),
        detail: Phrase::of(Role::Dim, detail),
        action,
    }
}
