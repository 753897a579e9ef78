//! The user's place in a run of the machine code.
//!
//! The cursor says which instruction that is, and the playhead which of its turns. A row below the
//! cursor stands for its next turn and a row above for its last, so the body of a loop reads as one
//! turn of it, and moving the cursor leads to just the value that a row showed.

use dagdbg_trace::{Direction, Item};

use super::Explorer;
use crate::questions::replay::{Replay, Time};
use crate::questions::syntax;
use crate::questions::view::{Row, View};
use crate::workspace::execution::{Executed, Outcome, Subject};
use crate::workspace::valuation::Unit;

/// A run of the code in view, as of one time.
#[derive(Clone, Copy)]
pub(in crate::tui) struct Playback<'a> {
    pub(in crate::tui) replay: &'a Replay,
    pub(in crate::tui) now: Time,
    view: &'a View,
}

/// Where a row is on the path that the run takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::tui) enum Progress {
    Passed,
    Ahead,
    Never,
    /// The run was cut short before it came here, if it ever does.
    Unknown,
}

impl Explorer {
    /// What is to be run, if values are on and machine code is shown.
    pub(in crate::tui) fn subject_to_run(&self) -> Option<Subject> {
        Some(Subject {
            timeline: self.timeline.clone(),
            moment: self.moment(),
            inputs: self
                .valuation
                .as_ref()
                .filter(|_| self.runs_code())?
                .inputs(Unit::Function),
        })
    }

    pub(in crate::tui) fn runs_code(&self) -> bool {
        self.valuation.is_some() && self.unit() == Some(Unit::Function)
    }

    /// What came of that, once it has come.
    pub(in crate::tui) fn outcome(&self) -> Option<&Outcome> {
        self.valuation.as_ref()?.run(self.moment())
    }

    /// Keeps a run, unless the user has gone on to other code or other inputs.
    pub(in crate::tui) fn receive_run(&mut self, Executed { subject, outcome }: Executed) {
        let is_wanted = self.subject_to_run().as_ref() == Some(&subject);
        if let Some(valuation) = self.valuation.as_mut().filter(|_| is_wanted) {
            valuation.keep_run(subject.moment, outcome);
        }
    }

    pub(in crate::tui) fn playback(&self) -> Option<Playback<'_>> {
        let replay = self.outcome()?.as_deref().ok()?;
        // Some emulators tell only how a run ends.
        replay.execution.turns.first()?;
        let item = self.row().and_then(Row::item);
        // Another stage may lack the playhead's instruction. The cursor is then on what it became.
        let last = self.valuation.as_ref()?.playhead.and_then(|(own, round)| {
            let mut all = [Some(own), item]
                .into_iter()
                .flatten()
                .map(|it| replay.times(it));
            let times = all.find(|times| !times.is_empty())?;
            times.get(round).or(times.last()).copied()
        });
        let mut playback = Playback {
            replay,
            now: last.unwrap_or_default(),
            view: &self.view,
        };
        playback.now = playback.time_of(self.cursor).unwrap_or(playback.now);
        Some(playback)
    }

    /// Brings the playhead to the cursor, so that the next move starts from there.
    pub(in crate::tui) fn settle_playhead(&mut self) {
        if let Some(now) = self.playback().map(|it| it.now) {
            self.set_playhead(now);
        }
    }

    /// Goes to the instruction that runs next, or that ran before. Says whether there is one.
    pub(in crate::tui) fn go_to_next_turn(&mut self, direction: Direction) -> bool {
        let time = self.playback().and_then(|playback| match direction {
            _ if playback.time_of(self.cursor).is_none() => Some(playback.now),
            Direction::Forwards => Some(Time(playback.now.0 + 1)),
            Direction::Backwards => playback.now.0.checked_sub(1).map(Time),
        });
        let item = time.and_then(|time| self.set_playhead(time));
        let row = item.and_then(|item| self.view.row_of(item));
        row.inspect(|&row| self.select_row(row)).is_some()
    }

    /// Gives the instruction that runs then.
    fn set_playhead(&mut self, time: Time) -> Option<Item> {
        let replay = self.outcome()?.as_ref().ok()?;
        let (item, round) = (replay.turn(time)?.item, replay.round(time));
        self.valuation.as_mut()?.playhead = Some((item, round));
        Some(item)
    }
}

impl Playback<'_> {
    /// The turn that a row stands for, if it runs at all.
    pub(in crate::tui) fn time_of(&self, row: usize) -> Option<Time> {
        let own_row = self.view.row_of(self.replay.turn(self.now)?.item);
        let direction = match Some(row) < own_row {
            true => Direction::Backwards,
            false => Direction::Forwards,
        };
        let item = self.view.rows.get(row)?.item()?;
        self.replay.nearest(item, self.now, direction)
    }

    /// A heading or a label does not run, and so goes with the instruction that follows it.
    pub(in crate::tui) fn progress(&self, row: usize) -> Progress {
        let block = self.view.rows[row].block;
        let rest = self.view.rows[row..]
            .iter()
            .take_while(|it| it.block == block);
        let first = rest
            .filter_map(Row::item)
            .find(|&item| self.is_instruction(item));
        match first.and_then(|item| self.replay.times(item).first()) {
            Some(&time) if time <= self.now => Progress::Passed,
            Some(_) => Progress::Ahead,
            None if self.replay.execution.is_cut_short => Progress::Unknown,
            None => Progress::Never,
        }
    }

    /// `turn 2 of 5`, if the current instruction runs more than once.
    pub(in crate::tui) fn round(&self) -> Option<String> {
        let count = self.replay.times(self.replay.turn(self.now)?.item).len();
        let more = if self.replay.execution.is_cut_short {
            " or more"
        } else {
            ""
        };
        (count > 1).then(|| format!("turn {} of {count}{more}", self.replay.round(self.now) + 1))
    }

    fn is_instruction(&self, item: Item) -> bool {
        let snapshot = self.view.frame.after();
        match item {
            _ if !self.replay.times(item).is_empty() => true,
            Item::AssemblyLine(_) => snapshot.name(item).is_some_and(syntax::is_instruction),
            _ => snapshot.contains(item),
        }
    }
}
