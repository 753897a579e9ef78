//! The list of steps, and breakpoints.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use dagdbg_trace::{Direction, Name, Step};
use rustc_hash::FxHashMap;
use unicode_width::UnicodeWidthStr;

use super::action::{Action, Choice};
use super::breakpoint::Breakpoint;
use super::explorer::Explorer;
use super::model::{Message, Model};
use super::picker::{Entry, Picker, Subset};
use crate::phrase::{Phrase, Role};
use crate::questions::maker;
use crate::questions::step::TakenStep;
use crate::text::counted;

/// Enough for most stages, rules and functions. A longer name pushes its own row's next column aside,
/// and not everyone's.
const MAX_COLUMN_WIDTH: usize = 28;

/// How many of the functions that worked in a pass are named beside it.
const MAX_FUNCTIONS: usize = 3;

type Counts<'a> = FxHashMap<&'a Name, usize>;

#[derive(Default)]
pub(super) struct Breakpoints {
    pub(super) all: Vec<Breakpoint>,
}

impl Breakpoints {
    pub(super) fn step_picker(&self, explorer: &Explorer) -> Picker {
        let stage_width = column_width(explorer.all_steps().map(stage_name));
        let rule_width = column_width(explorer.all_steps().map(rule_name));
        let conditions = [Breakpoint::on_node(explorer), Breakpoint::on_rule(explorer)];
        let with_subset = |condition: Breakpoint| {
            let (label, entries) = (format!("{} {condition}", condition.kind()), Vec::new());
            (condition, Subset { label, entries })
        };
        let mut subsets: Vec<_> = conditions.into_iter().flatten().map(with_subset).collect();
        // Reading what a step changed is the slow part, so all is asked of it in one visit.
        let mut entries = Vec::new();
        for taken in explorer.all_steps() {
            for (condition, subset) in &mut subsets {
                subset
                    .entries
                    .extend(condition.stops_at(taken).then_some(entries.len()));
            }
            entries.push(Entry {
                name: step_name(taken, stage_width, rule_width),
                detail: sign(self.stops_at(taken)).with(Role::Dim, step_detail(taken.step)),
                action: Action::GoToStep(taken.moment),
            });
        }
        let current = match explorer.step() {
            Some(_) => Some(explorer.moment()),
            None => explorer.find_step(Direction::Forwards, |_| true),
        };
        let mut picker = Picker::new("Steps", entries, current.map(Action::GoToStep));
        let stacks = |taken: TakenStep<'_>| {
            Vec::from_iter(taken.step.makers.iter().map(|it| it.stack.clone()))
        };
        picker.stacks = explorer.all_steps().map(stacks).collect();
        picker.in_order(subsets.into_iter().map(|(_, subset)| subset))
    }

    /// Offers what is under the cursor, then what is set, then all else that a step would stop at.
    pub(super) fn picker(&self, explorer: &Explorer) -> Picker {
        let at_cursor = [
            Breakpoint::on_rule(explorer),
            Breakpoint::on_node(explorer),
            Breakpoint::on_opcode(explorer),
        ];
        let near = at_cursor.iter().flatten().chain(&self.all);
        let mut entries: Vec<Entry> = Vec::new();
        for (breakpoint, stops) in count_stops(explorer, near) {
            let entry = self.entry(breakpoint, stops);
            if entries.iter().all(|other| other.action != entry.action) {
                entries.push(entry);
            }
        }
        Picker::new("Set or clear a breakpoint", entries, None)
    }

    fn entry(&self, breakpoint: Breakpoint, stops: usize) -> Entry {
        Entry {
            name: format!("{:6} {breakpoint}", breakpoint.kind()),
            detail: sign(self.all.contains(&breakpoint)).with(Role::Dim, counted(stops, "step")),
            action: Action::ToggleBreakpoint(breakpoint),
        }
    }

    pub(super) fn toggle(&mut self, breakpoint: Breakpoint) {
        match self.all.iter().position(|it| *it == breakpoint) {
            Some(position) => drop(self.all.remove(position)),
            None => self.all.push(breakpoint),
        }
    }

    /// Makes the breakpoints on nodes mean the same nodes in a new trace.
    pub(super) fn carry(&mut self, model: &mut Model) {
        let Some(timeline) = model.explorer.as_ref().map(|it| it.timeline().clone()) else {
            return;
        };
        for old in std::mem::take(&mut self.all) {
            match old.carried_to(&timeline) {
                Some(new) => self.all.push(new),
                None => model.say(format!("{old} is gone, and its breakpoint with it")),
            }
        }
    }

    pub(super) fn go_to_next(&self, direction: Direction, model: &mut Model) {
        let stop = model.explore_for(|it| it.find_step(direction, |taken| self.stops_at(taken)));
        match stop.flatten() {
            Some(moment) => model.send(Message::Do(Action::GoToStep(moment))),
            None if self.all.is_empty() => {
                let key = model.keymap.mention(&Action::Pick(Choice::Breakpoint));
                model.say(format!("there is no breakpoint; {key} sets one"));
            }
            None => model.say("no step that way has a breakpoint"),
        }
    }

    fn stops_at(&self, taken: TakenStep<'_>) -> bool {
        self.all.iter().any(|it| it.stops_at(taken))
    }
}

/// Some breakpoints, and then one for each rule, opcode and C++ function, with the number of steps
/// that each stops at.
fn count_stops<'a>(
    explorer: &Explorer,
    first: impl Iterator<Item = &'a Breakpoint>,
) -> Vec<(Breakpoint, usize)> {
    let mut first: Vec<_> = first.map(|breakpoint| (breakpoint.clone(), 0)).collect();
    let [mut rules, mut opcodes, mut functions]: [Counts<'_>; 3] = Default::default();
    for taken in explorer.all_steps() {
        for (breakpoint, stops) in &mut first {
            *stops += usize::from(breakpoint.stops_at(taken));
        }
        if let Some(rule) = &taken.step.rule {
            *rules.entry(rule).or_default() += 1;
        }
        count_once(&mut opcodes, taken.opcodes());
        let makers = taken.step.makers.iter();
        count_once(
            &mut functions,
            makers.flat_map(|it| maker::functions(&it.stack)),
        );
    }
    let by_name = |counts: Counts<'_>, kind: fn(Name) -> Breakpoint| {
        let sorted = BTreeMap::from_iter(counts).into_iter();
        Vec::from_iter(sorted.map(|(name, stops)| (kind(name.clone()), stops)))
    };
    first.extend(by_name(rules, Breakpoint::Rule));
    first.extend(by_name(opcodes, Breakpoint::Opcode));
    first.extend(by_name(functions, Breakpoint::Call));
    first
}

fn count_once<'a>(counts: &mut Counts<'a>, names: impl Iterator<Item = &'a Name>) {
    let mut names = Vec::from_iter(names);
    names.sort_unstable();
    names.dedup();
    for name in names {
        *counts.entry(name).or_default() += 1;
    }
}

/// A whole pass is told with the functions that worked in it.
fn step_detail(step: &Step) -> String {
    let makers = step.makers.iter().filter(|_| maker::is_whole_pass(step));
    let mut names: Vec<&str> = Vec::new();
    for name in makers.filter_map(|it| maker::functions(&it.stack).next()) {
        if names.len() < MAX_FUNCTIONS && !names.contains(&name.as_str()) {
            names.push(name);
        }
    }
    match names.as_slice() {
        [] => step.reason.to_string(),
        names => format!("{}: {}", names.join(", "), step.reason),
    }
}

/// `isel  ADDI  t4 add`, in columns.
fn step_name(taken: TakenStep<'_>, stage_width: usize, rule_width: usize) -> String {
    let (stage, rule) = (stage_name(taken), rule_name(taken));
    let topic = fmt::from_fn(|f| taken.topic().map_or(Ok(()), |topic| topic.fmt(f)));
    format!("{stage:stage_width$}  {rule:rule_width$}  {topic}")
}

fn stage_name(taken: TakenStep<'_>) -> &str {
    let stages = &taken.timeline.trace().stages;
    stages[taken.moment.stage].name.as_str()
}

fn rule_name(taken: TakenStep<'_>) -> &str {
    let rule = taken.step.rule.as_deref();
    rule.filter(|_| !maker::is_whole_pass(taken.step))
        .unwrap_or_default()
}

fn column_width<'a>(names: impl Iterator<Item = &'a str>) -> usize {
    let widths = names.map(|name| name.width().min(MAX_COLUMN_WIDTH));
    widths.max().unwrap_or(0)
}

fn sign(is_set: bool) -> Phrase {
    Phrase::of(Role::Error, if is_set { "● " } else { "  " })
}
