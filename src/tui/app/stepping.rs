//! The list of steps, and breakpoints.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use dagdbg_trace::{Direction, Name, Timeline};
use unicode_width::UnicodeWidthStr;

use super::App;
use crate::tui::action::{Action, Choice};
use crate::tui::breakpoint::{Breakpoint, TakenStep};
use crate::tui::explorer::Explorer;
use crate::tui::phrase::Phrase;
use crate::tui::picker::{Entry, Picker, Subset};
use crate::tui::theme::Role;

/// A longer name pushes its own row's next column aside, and not everyone's.
const MAX_COLUMN_WIDTH: usize = 16;

impl App {
    pub(super) fn step_picker(&self) -> Option<Picker> {
        let explorer = self.explorer.as_ref()?;
        let steps: Vec<_> = explorer.all_steps().collect();
        let stage_width = column_width(steps.iter().map(|&taken| stage_name(taken)));
        let rule_width = column_width(steps.iter().map(|&taken| rule_name(taken)));
        let entry = |&taken: &TakenStep<'_>| {
            let (stage, rule) = (stage_name(taken), rule_name(taken));
            let topic = taken.topic().map(|it| it.to_string()).unwrap_or_default();
            Entry {
                name: format!("{stage:stage_width$}  {rule:rule_width$}  {topic}"),
                detail: sign(self.stops_at(taken)).with(Role::Dim, &taken.step.reason),
                action: Action::GoToStep(taken.moment),
            }
        };
        let subset = |condition: Breakpoint| Subset {
            label: format!("{} {condition}", condition.kind()),
            entries: (0..steps.len())
                .filter(|&position| condition.stops_at(steps[position]))
                .collect(),
        };
        let conditions = [Breakpoint::on_node(explorer), Breakpoint::on_rule(explorer)];
        let current = match explorer.step() {
            Some(_) => Some(explorer.moment()),
            None => explorer.find_step(Direction::Forwards, |_| true),
        };
        let entries = steps.iter().map(entry).collect();
        let picker = Picker::new("Steps", entries, current.map(Action::GoToStep));
        Some(picker.in_order(conditions.into_iter().flatten().map(subset)))
    }

    /// Offers what is under the cursor, then what is set, then all else that a step would stop at.
    pub(super) fn breakpoint_picker(&self) -> Option<Picker> {
        let explorer = self.explorer.as_ref()?;
        let at_cursor = [
            Breakpoint::on_rule(explorer),
            Breakpoint::on_node(explorer),
            Breakpoint::on_opcode(explorer),
        ];
        let near = at_cursor.iter().flatten().chain(&self.breakpoints);
        let near = near.map(|breakpoint| {
            let stops = explorer.all_steps().filter(|&it| breakpoint.stops_at(it));
            (breakpoint.clone(), stops.count())
        });
        let mut entries: Vec<Entry> = Vec::new();
        for (breakpoint, stops) in near.chain(rules_and_opcodes(explorer)) {
            let entry = self.breakpoint_entry(breakpoint, stops);
            if entries.iter().all(|other| other.action != entry.action) {
                entries.push(entry);
            }
        }
        Some(Picker::new("Set or clear a breakpoint", entries, None))
    }

    fn breakpoint_entry(&self, breakpoint: Breakpoint, stops: usize) -> Entry {
        let plural = if stops == 1 { "" } else { "s" };
        Entry {
            name: format!("{:6} {breakpoint}", breakpoint.kind()),
            detail: sign(self.breakpoints.contains(&breakpoint))
                .with(Role::Dim, format_args!("{stops} step{plural}")),
            action: Action::ToggleBreakpoint(breakpoint),
        }
    }

    pub(super) fn toggle_breakpoint(&mut self, breakpoint: Breakpoint) {
        match self.breakpoints.iter().position(|it| *it == breakpoint) {
            Some(position) => drop(self.breakpoints.remove(position)),
            None => self.breakpoints.push(breakpoint),
        }
    }

    /// Makes the breakpoints on nodes mean the same nodes in a new trace.
    pub(super) fn carry_breakpoints(&mut self, timeline: &Arc<Timeline>) {
        for old in std::mem::take(&mut self.breakpoints) {
            match old.carried_to(timeline) {
                Some(new) => self.breakpoints.push(new),
                None => self.notice = Some(format!("{old} is gone, and its breakpoint with it")),
            }
        }
    }

    pub(super) fn go_to_breakpoint(&mut self, direction: Direction) {
        let explorer = self.explorer.as_ref();
        let stop = explorer.and_then(|it| it.find_step(direction, |taken| self.stops_at(taken)));
        match stop {
            Some(moment) => self.perform(Action::GoToStep(moment)),
            None if self.breakpoints.is_empty() => {
                let key = self.keymap.mention(&Action::Pick(Choice::Breakpoint));
                self.notice = Some(format!("there is no breakpoint; {key} sets one"));
            }
            None => self.notice = Some("no step that way has a breakpoint".to_owned()),
        }
    }

    fn stops_at(&self, taken: TakenStep<'_>) -> bool {
        self.breakpoints.iter().any(|it| it.stops_at(taken))
    }
}

/// Each with the number of steps that it stops at.
fn rules_and_opcodes(explorer: &Explorer) -> impl Iterator<Item = (Breakpoint, usize)> {
    let mut rules = BTreeMap::<Name, usize>::new();
    let mut opcodes = BTreeMap::<Name, usize>::new();
    for taken in explorer.all_steps() {
        if let Some(rule) = &taken.step.rule {
            *rules.entry(rule.clone()).or_default() += 1;
        }
        for opcode in BTreeSet::from_iter(taken.opcodes()) {
            *opcodes.entry(opcode).or_default() += 1;
        }
    }
    let rules = rules.into_iter();
    let opcodes = opcodes.into_iter();
    rules
        .map(|(rule, stops)| (Breakpoint::Rule(rule), stops))
        .chain(opcodes.map(|(opcode, stops)| (Breakpoint::Opcode(opcode), stops)))
}

fn stage_name(taken: TakenStep<'_>) -> &str {
    let stages = &taken.timeline.trace().stages;
    stages[taken.moment.stage].name.as_str()
}

fn rule_name(taken: TakenStep<'_>) -> &str {
    taken.step.rule.as_deref().unwrap_or_default()
}

fn column_width<'a>(names: impl Iterator<Item = &'a str>) -> usize {
    let widths = names.map(|name| name.width().min(MAX_COLUMN_WIDTH));
    widths.max().unwrap_or(0)
}

fn sign(is_set: bool) -> Phrase {
    Phrase::of(Role::Error, if is_set { "● " } else { "  " })
}
