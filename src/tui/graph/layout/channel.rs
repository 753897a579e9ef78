//! The gap between two layers, in which wires run sideways.
//!
//! A wire that is not straight gets a stretch of one row, its *track*. Two wires may cross, but
//! never run along each other.

use crate::tui::graph::geometry::Segment;

pub(super) struct Channel {
    runs: Vec<Run>,
}

/// One wire's way through the gap.
pub(super) struct Run {
    wire: usize,
    /// The columns in which it meets the layer above.
    pub(super) above: Vec<i32>,
    /// The columns in which it meets the layer below.
    pub(super) below: Vec<i32>,
    /// If the wire has two runs, the column that joins them.
    joint: Option<i32>,
    track: Option<i32>,
}

impl Channel {
    pub(super) fn new(mut runs: Vec<Run>) -> Self {
        runs.retain(|run| run.columns().next().is_some());
        runs.sort_by_key(Run::precedence);
        let mut channel = Self { runs };
        let mut track = 0;
        while channel.runs.iter().any(Run::is_waiting) {
            if channel.fill(track) {
                track += 1;
            } else {
                channel.split_a_run();
            }
        }
        channel
    }

    pub(super) fn track_count(&self) -> i32 {
        let tracks = self.runs.iter().filter_map(|run| run.track);
        tracks.max().map_or(0, |last| last + 1)
    }

    /// Each wire's lines, from the row above the gap to the row below it.
    pub(super) fn segments(&self, top: i32, height: i32) -> Vec<(usize, Segment)> {
        let mut segments = Vec::new();
        for run in &self.runs {
            let y = top + run.track.unwrap_or(0);
            let (left, right) = run.span();
            let level = (left < right).then(|| Segment::level(y, left, right));
            let up = run.above.iter().map(|&x| Segment::upright(x, top - 1, y));
            let down = run.below.iter();
            let down = down.map(|&x| Segment::upright(x, y, top + height));
            let joint = run.joint.and_then(|x| {
                let first = self.runs.iter().find(|other| other.wire == run.wire)?;
                Some(Segment::upright(x, top + first.track?, y))
            });
            let all = up.chain(down).chain(level).chain(joint);
            segments.extend(all.map(|segment| (run.wire, segment)));
        }
        segments
    }

    /// Puts as many runs on a track as fit, and says whether there were any.
    fn fill(&mut self, track: i32) -> bool {
        let is_ready = |&index: &usize| self.is_ready(&self.runs[index]);
        let ready: Vec<_> = (0..self.runs.len()).filter(is_ready).collect();
        let mut taken: Vec<(i32, i32)> = Vec::new();
        for index in ready {
            let (left, right) = self.runs[index].span();
            let is_clear = |&(start, end): &(i32, i32)| right < start || end < left;
            if taken.iter().all(is_clear) {
                taken.push((left, right));
                self.runs[index].track = Some(track);
            }
        }
        !taken.is_empty()
    }

    /// A run can go down a column only after the wire that comes down it has turned away.
    fn is_ready(&self, run: &Run) -> bool {
        let is_in_the_way = |other: &Run| {
            other.wire != run.wire
                && other.track.is_none()
                && other.above.iter().any(|x| run.below.contains(x))
        };
        run.is_waiting() && !self.runs.iter().any(is_in_the_way)
    }

    /// Where runs wait for each other, as when two wires swap columns, one steps aside first.
    fn split_a_run(&mut self) {
        let passes = |run: &Run| run.is_waiting() && !run.above.is_empty() && !run.below.is_empty();
        let Some(index) = self.runs.iter().position(passes) else {
            unreachable!("a run in a circle of waiting meets both layers");
        };
        let (mut joint, _) = self.runs[index].span();
        while self.runs.iter().flat_map(Run::columns).any(|x| x == joint) {
            joint += 1;
        }
        let upper = &mut self.runs[index];
        upper.joint = Some(joint);
        let lower = Run {
            below: std::mem::take(&mut upper.below),
            joint: upper.joint,
            ..Run::new(upper.wire)
        };
        self.runs.push(lower);
    }
}

impl Run {
    pub(super) fn new(wire: usize) -> Self {
        Self {
            wire,
            above: Vec::new(),
            below: Vec::new(),
            joint: None,
            track: None,
        }
    }

    fn columns(&self) -> impl Iterator<Item = i32> {
        let ends = self.above.iter().chain(&self.below);
        ends.chain(&self.joint).copied()
    }

    fn span(&self) -> (i32, i32) {
        let (left, right) = (self.columns().min(), self.columns().max());
        (left.unwrap_or(0), right.unwrap_or(0))
    }

    fn is_waiting(&self) -> bool {
        let (left, right) = self.span();
        self.track.is_none() && left < right
    }

    /// Of the wires that go the same way, the one in front turns first, so that they don't cross.
    fn precedence(&self) -> (bool, i32) {
        match (self.above.first(), self.below.first()) {
            (Some(from), Some(to)) if from < to => (true, -from),
            (from, _) => (false, from.copied().unwrap_or(i32::MAX)),
        }
    }
}
