//! What each picker offers.

use std::collections::HashSet;

use dagdbg_trace::BlockFilter;
use unicode_width::UnicodeWidthStr;

use super::action::{Action, Choice};
use super::copying;
use super::explorer::Explorer;
use super::keymap::{self, Binding, Command, Keymap};
use super::model::{Model, Run};
use super::picker::{Entry, Picker};
use super::popup::Popup;
use super::stepping::Breakpoints;
use crate::blocks;
use crate::examples::Example;
use crate::phrase::{Phrase, Role};
use crate::producer::{self, RunLines, TargetChoice};

/// What the command line adds to the choices.
pub(super) struct Choices {
    pub(super) offers_examples: bool,
    /// The description that it names, which stays among the targets to pick from.
    pub(super) own_target: Option<TargetChoice>,
}

impl Choices {
    pub(super) fn open(
        &self,
        choice: Choice,
        model: &mut Model,
        breakpoints: &Breakpoints,
    ) -> Option<Popup> {
        let (run, explorer) = (model.run.as_ref(), model.explorer.as_ref());
        let mut picker = match choice {
            Choice::Function => function_picker(run?),
            Choice::Block => block_picker(explorer?),
            Choice::Stage => stage_picker(explorer?),
            Choice::Step => breakpoints.step_picker(explorer?),
            Choice::Breakpoint => breakpoints.picker(explorer?),
            Choice::Clipping => copying::picker(explorer?),
            Choice::Command => command_picker(&model.keymap),
            Choice::Target => match run.and_then(|run| run.program.run_lines()) {
                Some(run_lines) if run_lines.all.is_empty() => {
                    model.say("this run has its own target, and there is no RUN line to pick");
                    return None;
                }
                Some(run_lines) => run_line_picker(run_lines),
                None if !model.request.abilities().takes_builtin_targets => return None,
                None => target_picker(model, self.own_target.as_ref()),
            },
            Choice::Example if self.offers_examples => example_picker(model),
            Choice::Example => {
                model.say("for the examples, run dagdbg without a file");
                return None;
            }
        };
        picker.choice = Some(choice);
        Some(Popup::Picker(picker))
    }
}

fn function_picker(run: &Run) -> Picker {
    let open = |function| Action::OpenFunction(run.overview().name(function).clone());
    let entries = run.overview().indices().map(|function| Entry {
        name: run.label(function).to_string(),
        detail: match run.failing.contains(&function) {
            true => Phrase::of(Role::Error, "✗ fails"),
            false if run.checks.is_wrong(function) => Phrase::of(Role::Error, "✗ wrong code"),
            false => Phrase::default(),
        },
        action: open(function),
    });
    Picker::new("Function", entries.collect(), Some(open(run.function)))
}

fn block_picker(explorer: &Explorer) -> Picker {
    let trace = explorer.timeline().trace();
    let mut entries = vec![Entry::new("all blocks", "", Action::Filter(None))];
    let mut seen = HashSet::new();
    for block in &trace.dags {
        let name = blocks::name(trace, block);
        let action = Action::Filter(Some(BlockFilter::new(&name)));
        if seen.insert(name.clone()) {
            entries.push(Entry::new(&name, block.number, action));
        }
    }
    let current = Action::Filter(explorer.filter().cloned());
    Picker::new("Block", entries, Some(current))
}

fn stage_picker(explorer: &Explorer) -> Picker {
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
        entries.push(Entry::new(stage.name.as_str(), detail, go.clone()));
        // A pass that runs twice is meant where it did something.
        let has_own_stage = |pass| timeline.trace().stages.iter().any(|it| it.name == pass);
        for pass in stage.folded.iter().filter(|&it| !has_own_stage(it.clone())) {
            let detail = format_args!("no change since {}", stage.name);
            entries.push(Entry::new(pass.as_str(), detail, go.clone()));
        }
    }
    let current = Action::GoToStage(explorer.moment().stage);
    Picker::new("Stage", entries, Some(current))
}

fn target_picker(model: &Model, own: Option<&TargetChoice>) -> Picker {
    let own = own.into_iter().map(|target| (target.clone(), "your own"));
    let builtin = producer::builtin_targets().iter();
    let builtin = builtin.map(|target| (TargetChoice::Builtin(target.name), target.summary));
    let entries = own.chain(builtin).map(|(target, summary)| {
        Entry::new(&target.to_string(), summary, Action::SwitchTarget(target))
    });
    let shown = || TargetChoice::parse(&model.run.as_ref()?.overview().target, &[]).ok();
    let current = model.request.target.clone().or_else(shown);
    let current = current.map(Action::SwitchTarget);
    Picker::new("Target", entries.collect(), current)
}

fn example_picker(model: &Model) -> Picker {
    let open = |example: Example| Action::OpenExample(example.name);
    let entries =
        Example::all().map(|example| Entry::new(example.name, example.title(), open(example)));
    let current = Example::named(&model.request.input.name());
    Picker::new("Example", entries.collect(), current.map(open))
}

fn run_line_picker(RunLines { all, chosen }: &RunLines) -> Picker {
    let entries = all.iter().enumerate().map(|(position, run_line)| Entry {
        name: Some(run_line.to_string())
            .filter(|options| !options.is_empty())
            .unwrap_or_else(|| "no options".to_owned()),
        detail: Phrase::of(Role::Dim, format_args!("line {}", run_line.line)),
        action: Action::SwitchRunLine(position),
    });
    let current = chosen.map(Action::SwitchRunLine);
    Picker::new("RUN line", entries.collect(), current)
}

fn command_picker(keymap: &Keymap) -> Picker {
    let keys = |command: &Command| {
        let keys = keymap.keys(&command.action);
        Vec::from_iter(keys.map(|key| key.to_string())).join(" ")
    };
    let widths = keymap::commands().map(|command| keys(command).width());
    let width = widths.max().unwrap_or(0) + 2;
    let entry = |binding: &Binding, command: &Command| Entry {
        name: command.name.to_owned(),
        detail: Phrase::of(Role::Key, keys(command))
            .in_column(width)
            .with(Role::Dim, binding.help),
        action: command.action.clone(),
    };
    let entries = keymap::bindings().flat_map(|binding| {
        let commands = binding.commands.iter();
        commands.map(move |command| entry(binding, command))
    });
    Picker::new("Command", entries.collect(), None)
}
