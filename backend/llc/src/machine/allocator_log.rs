//! Reads what `-debug-only=regalloc` says about the greedy and the basic allocator.
//!
//! The allocator takes one interval at a time. Its turn begins with `selectOrSplit`, and the lines up
//! to the next tell what was done with it.

use std::collections::BTreeMap;
use std::ops::Range;

use dagdbg_trace::{Decision, Fate, Name, Rival, Step, Weight};
use rustc_hash::FxHashMap;

use crate::syntax::text::{leading_number, number_after};

/// No more new registers than this are named in a reason.
const MAX_NAMED: usize = 6;

#[derive(Default)]
pub(super) struct AllocatorLog {
    steps: Vec<Step>,
    intervals: FxHashMap<u32, Interval>,
    homes: FxHashMap<u32, Name>,
    calls: Vec<Slot>,
    turn: Option<Turn>,
}

/// A `SlotIndex`, as a number that keeps their order.
type Slot = u64;

struct Interval {
    ranges: Vec<Range<Slot>>,
    weight: Weight,
}

#[derive(Default)]
struct Turn {
    register: u32,
    hints: Vec<Name>,
    /// Whether the greedy allocator found no free register. It may split for a mere preference too.
    is_refused: bool,
    is_evicting: bool,
    is_assigned: bool,
    is_spilling: bool,
    slot: Option<i32>,
    offspring: Vec<u32>,
}

impl AllocatorLog {
    pub(super) fn line(&mut self, line: &str) {
        let (word, rest) = line.trim_start().split_once(' ').unwrap_or_default();
        match word {
            "RegMasks:" => self.calls = rest.split(' ').filter_map(slot).collect(),
            "selectOrSplit" => {
                self.end_turn();
                self.turn = self.learn(rest).map(|register| Turn {
                    register,
                    ..Turn::default()
                });
            }
            "assigning" => self.assign(rest),
            "unassigning" => self.unassign(rest),
            "queuing" => {
                let new = self.learn(rest);
                self.add_offspring(new);
            }
            "remat:" => self.add_offspring(number_after(rest, "%")),
            _ => self.turn.iter_mut().for_each(|turn| turn.note(word, rest)),
        }
    }

    pub(super) fn has_begun(&self) -> bool {
        self.turn.is_some()
    }

    /// A step for each decision so far. They have no subjects or changes yet.
    pub(super) fn take_steps(&mut self) -> Vec<Step> {
        self.end_turn();
        std::mem::take(self).steps
    }

    /// Takes in `%3 [112r,496r:0)[672B,1104B:0) 0@112r  weight:2.1e-03`, and gives its register.
    fn learn(&mut self, text: &str) -> Option<u32> {
        let (register, rest) = leading_number(text.split_once('%')?.1)?;
        let segments = rest.trim_start().split(' ').next()?.split('[');
        let range = |segment: &str| {
            let (start, end) = segment.split_once(',')?;
            Some(slot(start)?..slot(end)?)
        };
        let weight = rest.split_once("weight:")?.1.split(' ').next()?;
        let interval = Interval {
            ranges: segments.filter_map(range).collect(),
            weight: Weight(weight.parse().ok()?),
        };
        self.intervals.insert(register, interval);
        Some(register)
    }

    fn add_offspring(&mut self, new: Option<u32>) {
        if let Some(turn) = &mut self.turn {
            let is_new = |it: &u32| *it != turn.register && !turn.offspring.contains(it);
            turn.offspring.extend(new.filter(is_new));
        }
    }

    fn assign(&mut self, text: &str) {
        let Some((register, home, weight)) = self.subject(text) else {
            return;
        };
        let mut decision = Decision::new(register, weight, Fate::Assigned(home.clone()));
        let own = |it: &&mut Turn| it.register == register && !it.is_assigned;
        let cause = match self.turn.as_mut().filter(own) {
            None => ", to suit another value".to_owned(),
            Some(turn) => {
                turn.is_assigned = true;
                let is_evicting = std::mem::take(&mut turn.is_evicting);
                match turn.hints.first().cloned() {
                    _ if is_evicting => ", now that it is free".to_owned(),
                    _ if turn.hints.contains(&home) => ", which saves a copy".to_owned(),
                    Some(hint) => {
                        decision.rivals = self.rivals(register, |other| *other == hint);
                        format!(", and not its hint ${hint}")
                    }
                    None => String::new(),
                }
            }
        };
        let reason = format!("%{register} (weight {weight}) gets ${home}{cause}");
        self.homes.insert(register, home);
        self.decide("assign", reason, decision);
    }

    fn unassign(&mut self, text: &str) {
        let Some((victim, home, weight)) = self.subject(text) else {
            return;
        };
        self.homes.remove(&victim);
        if let Some(turn) = self.turn.as_ref().filter(|it| it.is_evicting) {
            let (by, other) = (turn.register, self.intervals[&turn.register].weight);
            let reason =
                format!("%{victim} (weight {weight}) leaves ${home} to %{by} (weight {other})");
            let fate = Fate::Evicted { home, by };
            self.decide("evict", reason, Decision::new(victim, weight, fate));
        }
    }

    /// The registers of `%27 to $rbx: BH …`, with the weight of the first.
    fn subject(&self, text: &str) -> Option<(u32, Name, Weight)> {
        let register = number_after(text, "%")?;
        let home = text.split_once('$')?.1.split(':').next()?;
        Some((register, home.into(), self.intervals.get(&register)?.weight))
    }

    /// A turn that only puts its interval back into the queue decides nothing.
    fn end_turn(&mut self) {
        let Some(turn) = self.turn.take().filter(|it| !it.is_assigned) else {
            return;
        };
        let (rule, fate, outcome) = match turn.slot {
            Some(slot) => (
                "spill",
                Fate::Spilled(slot),
                format!("it lives in %stack.{slot}"),
            ),
            None if turn.is_spilling => (
                "rematerialize",
                Fate::Rematerialized,
                "each use computes it".to_owned(),
            ),
            None if turn.offspring.is_empty() => return,
            None => (
                "split",
                Fate::Split,
                format!("it is split into {}", list(&turn.offspring)),
            ),
        };
        let (register, interval) = (turn.register, &self.intervals[&turn.register]);
        let is_within = |call: &Slot| {
            interval
                .ranges
                .iter()
                .any(|it| it.start < *call && *call < it.end)
        };
        let crossing = match self.calls.iter().any(is_within) {
            true => ", which is live across a call",
            false => "",
        };
        let weight = interval.weight;
        let cause = match turn.is_refused || turn.is_spilling {
            true => "no register is free all through",
            false => "neither its hint nor a register that is already saved is free for",
        };
        let reason = format!("{cause} %{register} (weight {weight}){crossing}, so {outcome}");
        let decision = Decision {
            rivals: self.rivals(register, |_| true),
            offspring: turn.offspring,
            ..Decision::new(register, weight, fate)
        };
        self.decide(rule, reason, decision);
    }

    /// The heaviest value that each of some physical registers has while `register` is live.
    fn rivals(&self, register: u32, is_meant: impl Fn(&Name) -> bool) -> Vec<Rival> {
        let own = &self.intervals[&register];
        let mut heaviest: BTreeMap<&Name, (Weight, u32)> = BTreeMap::new();
        for (other, home) in self.homes.iter().filter(|(_, home)| is_meant(home)) {
            let interval = &self.intervals[other];
            if interval.overlaps(own) {
                let candidate = (interval.weight, *other);
                let best = heaviest.entry(home).or_insert(candidate);
                if candidate > *best {
                    *best = candidate;
                }
            }
        }
        let rival = |(home, (weight, register)): (&Name, _)| Rival {
            register,
            home: home.clone(),
            weight,
        };
        heaviest.into_iter().map(rival).collect()
    }

    fn decide(&mut self, rule: &'static str, reason: String, decision: Decision) {
        let mut step = Step::new(Some(Name::new_static(rule)), reason.into());
        step.decision = Some(Box::new(decision));
        self.steps.push(step);
    }
}

impl Turn {
    fn note(&mut self, word: &str, rest: &str) {
        match word {
            "hints:" => {
                let names = rest.split(' ').filter_map(|it| it.strip_prefix('$'));
                self.hints = names.map(Name::from).collect();
            }
            // The second is the basic allocator's word for it.
            "evicting" | "spilling" => self.is_evicting = true,
            _ if word.starts_with("RS_") => self.is_refused = true,
            "Inline" => self.is_spilling |= number_after(rest, "%") == Some(self.register),
            "Merged" if self.is_spilling => {
                self.slot = number_after(rest, "SS#").map(u32::cast_signed);
            }
            _ => {}
        }
    }
}

impl Interval {
    fn overlaps(&self, other: &Self) -> bool {
        self.ranges.iter().any(|range| {
            let next = other.ranges.partition_point(|it| it.end <= range.start);
            other
                .ranges
                .get(next)
                .is_some_and(|it| it.start < range.end)
        })
    }
}

/// Reads the start of `112r`. Its letter says which moment of the instruction is meant.
fn slot(text: &str) -> Option<Slot> {
    let (index, rest) = leading_number(text)?;
    let moment = "Berd".find(rest.chars().next()?)?;
    Some(Slot::from(index) * 4 + moment as Slot)
}

fn list(registers: &[u32]) -> String {
    let named = Vec::from_iter(registers.iter().take(MAX_NAMED).map(|it| format!("%{it}")));
    match registers.len().saturating_sub(MAX_NAMED) {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}
