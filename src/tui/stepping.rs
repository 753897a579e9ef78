//! The list of steps, and breakpoints.

use std::sync::Arc;

use dagdbg_trace::{Direction, Name};

use super::action::{Action, Choice};
use super::breakpoint::Breakpoint;
use super::explorer::Explorer;
use super::model::{Message, Model};
use super::picker::{Entries, Entry, Picker, Subset};
use crate::phrase::{Phrase, Role};
use crate::questions::step::TakenStep;
use crate::questions::step_list::{self, StepList};
use crate::text::counted;

/// The entries of the list of steps. Only those on the screen are made.
struct Steps {
    list: Arc<StepList>,
    breakpoints: Breakpoints,
}

#[derive(Clone, Default)]
pub(super) struct Breakpoints {
    pub(super) all: Vec<Breakpoint>,
}

impl Breakpoints {
    pub(super) fn step_picker(&self, explorer: &Explorer) -> Picker {
        let list = explorer.step_list();
        let conditions = [Breakpoint::on_node(explorer), Breakpoint::on_rule(explorer)];
        let subset = |condition: Breakpoint| Subset {
            label: format!("{} {condition}", condition.kind()),
            entries: condition.stops_in(&list),
        };
        let subsets = Vec::from_iter(conditions.into_iter().flatten().map(subset));
        let cursor = list.position(explorer.moment()).unwrap_or(0);
        let breakpoints = self.clone();
        Picker::of("Steps", Steps { list, breakpoints }, cursor).in_order(subsets)
    }

    /// Offers what is under the cursor, then what is set, then all else that a step would stop at.
    pub(super) fn picker(&self, explorer: &Explorer) -> Picker {
        let at_cursor = [
            Breakpoint::on_rule(explorer),
            Breakpoint::on_node(explorer),
            Breakpoint::on_opcode(explorer),
        ];
        let steps = explorer.step_list();
        let near = at_cursor.iter().flatten().chain(&self.all);
        let mut offers = Vec::from_iter(near.map(|it| (it.clone(), it.stops_in(&steps).len())));
        for (index, kind) in [
            (&steps.by_rule, Breakpoint::Rule as fn(Name) -> Breakpoint),
            (&steps.by_opcode, Breakpoint::Opcode),
            (&steps.by_function, Breakpoint::Call),
        ] {
            let counts = index.counts().into_iter();
            offers.extend(counts.map(|(name, stops)| (kind(name.clone()), stops)));
        }
        let mut entries: Vec<Entry> = Vec::new();
        for (breakpoint, stops) in offers {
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

impl Entries for Steps {
    fn len(&self) -> usize {
        self.list.len()
    }

    fn name(&self, position: usize) -> &str {
        self.list.name(position)
    }

    fn entry(&self, position: usize) -> Entry {
        let taken = self.list.get(position);
        let sign = sign(self.breakpoints.stops_at(taken));
        Entry {
            name: self.name(position).to_owned(),
            detail: sign.with(Role::Dim, step_list::detail(taken.step)),
            action: Action::GoToStep(taken.moment),
        }
    }

    fn widths(&self) -> (usize, usize) {
        let (name, detail) = self.list.widths;
        (name, sign(false).width() + detail)
    }

    /// A step is also found by any C++ function on its stacks.
    fn has_alias(&self, position: usize, word: &str) -> bool {
        let makers = || self.list.get(position).step.makers.iter();
        !self.list.by_function.is_empty() && makers().any(|it| it.stack.has(word))
    }
}

fn sign(is_set: bool) -> Phrase {
    Phrase::of(Role::Error, if is_set { "● " } else { "  " })
}
