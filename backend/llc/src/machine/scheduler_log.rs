//! Reads what `-debug-only=machine-scheduler` says about each instruction that it places.

use dagdbg_trace::{BlockNumber, Instruction, Move, Name, Step};
use rustc_hash::FxHashMap;

use super::alignment::exact_key;
use crate::syntax::instruction;
use crate::syntax::text::number_after;

/// The scheduler's words for the heuristic that settled a choice, each with what it means.
const REASONS: [(&str, &str); 17] = [
    ("ONLY1", "it was the only one that was ready"),
    ("FIRST", "it was the first that was ready"),
    ("PHYS-REG", "that keeps a physical register's range short"),
    (
        "REG-EXCESS",
        "that keeps the register pressure within its limit",
    ),
    (
        "REG-CRIT",
        "that spares the registers that are scarcest here",
    ),
    ("REG-MAX", "that keeps the highest register pressure down"),
    ("STALL", "the others would stall the pipeline"),
    ("CLUSTER", "it belongs beside the one before"),
    ("WEAK", "that may save a copy"),
    ("RES-REDUCE", "it spares the busiest unit"),
    ("RES-DEMAND", "it uses a unit that would be idle"),
    ("TOP-DEPTH", "its inputs are ready soonest"),
    ("TOP-PATH", "the longest path follows it"),
    ("BOT-HEIGHT", "its result is needed latest"),
    ("BOT-PATH", "the longest path leads to it"),
    ("DEF-USE", "that keeps it near its use"),
    ("ORDER", "nothing spoke against the original order"),
];

#[derive(Default)]
pub(super) struct SchedulerLog {
    block: Option<BlockNumber>,
    /// The timing of each unit of the region, and the unit whose lines are being read.
    timings: FxHashMap<u32, Timing>,
    described: Option<u32>,
    /// The line that says why the next unit is taken.
    choice: Option<Choice>,
    /// The opcode of the unit that was placed last, and why.
    previous: Option<(Name, Option<Choice>)>,
    picks: FxHashMap<(BlockNumber, u64), Pick>,
}

#[derive(Clone, Copy, Default)]
struct Timing {
    latency: u32,
    depth: u32,
    height: u32,
}

#[derive(Clone, Copy)]
struct Choice {
    is_from_top: bool,
    /// A position in [`REASONS`].
    reason: usize,
}

struct Pick {
    turn: usize,
    timing: Timing,
    choice: Option<Choice>,
    previous: Option<(Name, Option<Choice>)>,
}

impl SchedulerLog {
    pub(super) fn line(&mut self, line: &str) {
        let text = line.trim_start();
        if text.contains("* MI Scheduling *") {
            (self.block, self.previous) = (None, None);
            self.timings.clear();
        } else if let Some(rest) = text.strip_prefix("Pick ") {
            self.choice = Choice::parse(rest);
        } else if let Some(rest) = text.strip_prefix("Scheduling SU(") {
            self.place(rest);
        } else if text.starts_with("SU(") && text.contains("):  ") {
            self.described = number_after(text, "SU(");
        } else if let Some((name, value)) = text.split_once(" : ") {
            self.measure(name.trim_end(), value);
        } else if self.block.is_none() {
            self.block = number_after(text, ":%bb.").map(BlockNumber);
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.picks.is_empty()
    }

    fn measure(&mut self, name: &str, value: &str) {
        let (Some(unit), Ok(value)) = (self.described, value.trim().parse()) else {
            return;
        };
        let timing = self.timings.entry(unit).or_default();
        match name {
            "Latency" => timing.latency = value,
            "Depth" => timing.depth = value,
            "Height" => timing.height = value,
            _ => {}
        }
    }

    /// `text` is `8) %5:gr64 = ADD64rm …`.
    fn place(&mut self, text: &str) -> Option<()> {
        let (unit, text) = text.split_once(") ")?;
        let (instruction, choice) = (instruction::parse(text)?, self.choice.take());
        let pick = Pick {
            turn: self.picks.len(),
            timing: *self.timings.get(&unit.parse().ok()?)?,
            choice,
            previous: self.previous.replace((instruction.opcode.clone(), choice)),
        };
        self.picks
            .insert((self.block?, exact_key(&instruction)), pick);
        Some(())
    }

    /// The step that has moved an instruction, and its turn among the others.
    pub(super) fn step(
        &self,
        block: BlockNumber,
        instruction: &Instruction,
        movement: Move,
    ) -> Option<(usize, Step)> {
        let pick = self.picks.get(&(block, exact_key(instruction)))?;
        let Timing {
            latency,
            depth,
            height,
        } = pick.timing;
        let cause = pick
            .choice
            .map(|it| format!(": {}", it.describe()))
            .unwrap_or_default();
        let opcode = &instruction.opcode;
        let reason = format!(
            "{opcode} moved {movement}{cause}; latency {latency}, depth {depth}, height {height}"
        );
        let mut step = Step::new(Some(Name::new_static("schedule")), reason.into());
        // An instruction often moves only because another was taken in its place.
        if let Some((other, Some(choice))) = &pick.previous {
            let note = format!("Just before, {other} was {}", choice.describe());
            step.notes.push(note.into());
        }
        Some((pick.turn, step))
    }
}

impl Choice {
    fn parse(text: &str) -> Option<Self> {
        let mut words = text.split_whitespace();
        let (end, code) = (words.next()?, words.next()?);
        Some(Self {
            is_from_top: end == "Top",
            reason: REASONS.iter().position(|(known, _)| *known == code)?,
        })
    }

    fn describe(self) -> String {
        let end = if self.is_from_top { "top" } else { "bottom" };
        let (code, meaning) = REASONS[self.reason];
        format!("placed next from the {end}, as {meaning} ({code})")
    }
}
