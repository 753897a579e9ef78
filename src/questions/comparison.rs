//! Comparing two runs by structure.
//!
//! Each stage is written out as [`Line`]s, in an order that does not depend on any numbering. Two
//! stages are the same if their lines have the same shapes, and one renaming turns the nodes,
//! virtual registers, blocks and labels of the first into those of the second.

mod alignment;
mod culprit;
mod lasting;
mod line;
mod listing;
mod noise;
mod order;

use std::collections::{HashMap, VecDeque};
use std::ops::Range;

use dagdbg_trace::{FunctionTrace, Stage, StageName, State, Timeline};

pub(crate) use alignment::Row;
pub(crate) use lasting::{Conclusion, Side};
pub(crate) use line::Line;

use crate::producer::{FunctionIndex, Overview};

/// How one stage of the new run compares with the old run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Same,
    Differs,
    /// The old run does not have it, or it is IR, which is the input and not a result.
    NotCompared,
}

/// Two traces of one function. A stage is named by its position in the new one.
pub(crate) struct Comparison<'a> {
    old: &'a Timeline,
    new: &'a Timeline,
    strictness: Strictness,
    is_of_builds: bool,
}

/// What counts as a difference.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Strictness {
    Everything,
    /// What each version of LLVM numbers, lists or annotates in its own way does not.
    CodeOnly,
    /// Of assembly, no comment does either.
    Instructions,
}

impl Strictness {
    /// Two builds of one version are compared strictly, since their author may have changed those.
    pub(crate) fn between(old: &Overview, new: &Overview) -> Self {
        match old.target == new.target {
            true => Self::Everything,
            false => Self::CodeOnly,
        }
    }
}

impl<'a> Comparison<'a> {
    pub(crate) fn new(old: &'a Timeline, new: &'a Timeline, strictness: Strictness) -> Self {
        Self {
            old,
            new,
            strictness,
            is_of_builds: false,
        }
    }

    /// For two builds of llc, only the instructions of the assembly decide whether a function differs.
    pub(crate) fn of_builds(self, is_of_builds: bool) -> Self {
        Self {
            is_of_builds,
            ..self
        }
    }

    /// The assembly, if it alone decides.
    fn deciding_stage(&self) -> Option<usize> {
        let has_assembly = |timeline: &Timeline| {
            let trace = timeline.trace();
            let last = trace.stages.last().filter(|_| trace.failure.is_none());
            last.is_some_and(|it| matches!(it.state, State::Assembly(_)))
        };
        let decides = self.is_of_builds && has_assembly(self.old) && has_assembly(self.new);
        self.stages().last().filter(|_| decides)
    }

    /// The old one and the new.
    pub(crate) fn traces(&self) -> (&'a FunctionTrace, &'a FunctionTrace) {
        (self.old.trace(), self.new.trace())
    }

    pub(crate) fn stages(&self) -> Range<usize> {
        0..self.new.trace().stages.len()
    }

    pub(crate) fn verdict(&self, stage: usize) -> Verdict {
        match self.sides(stage) {
            None => Verdict::NotCompared,
            Some((old, new)) if alignment::are_same(&old, &new) => Verdict::Same,
            Some(_) => Verdict::Differs,
        }
    }

    pub(crate) fn differs(&self) -> bool {
        let differs = |stage| self.verdict(stage) == Verdict::Differs;
        match self.deciding_stage() {
            Some(stage) => differs(stage),
            None => self.is_disjoint() || self.stages().any(differs),
        }
    }

    /// Whether there are results, but none of a stage that both runs have. Logs can be like that.
    pub(crate) fn is_disjoint(&self) -> bool {
        let (old, new) = (self.old.trace(), self.new.trace());
        let has_own = !own_stages(old, new).is_empty() || !own_stages(new, old).is_empty();
        has_own && self.stages().all(|stage| self.sides(stage).is_none())
    }

    /// A stage's two sides, line by line. There are none if it is not compared.
    pub(crate) fn rows(&self, stage: usize) -> Vec<Row> {
        let sides = self.sides(stage);
        sides.map_or_else(Vec::new, |(old, new)| alignment::align(old, new))
    }

    fn sides(&self, stage: usize) -> Option<(Vec<Line>, Vec<Line>)> {
        let strictness = match self.deciding_stage() == Some(stage) {
            true => Strictness::Instructions,
            false => self.strictness,
        };
        let (mut old, mut new) = match self.counterpart(stage) {
            Some(other) => (
                listing::stage(self.old, other, strictness),
                listing::stage(self.new, stage, strictness),
            ),
            None => Default::default(),
        };
        let (old_trace, new_trace) = (self.old.trace(), self.new.trace());
        if stage == self.stage_of_old_failure() {
            old.extend(listing::failure(old_trace));
        }
        if stage + 1 == new_trace.stages.len() {
            new.extend(listing::failure(new_trace));
        }
        (!old.is_empty() || !new.is_empty()).then_some((old, new))
    }

    /// The old stage of the same name and turn. A pass that changed nothing counts as the stage
    /// that it is folded into.
    fn counterpart(&self, stage: usize) -> Option<usize> {
        let stages = &self.new.trace().stages;
        let name = &stages[stage].name;
        let turn = passes(&stages[..stage]).filter(|(_, other)| *other == name);
        let mut namesakes = passes(&self.old.trace().stages).filter(|(_, other)| *other == name);
        namesakes.nth(turn.count()).map(|(position, _)| position)
    }

    /// Where the old run's failure is shown: in the stage that failed, or else in the last.
    fn stage_of_old_failure(&self) -> usize {
        let stages = &self.new.trace().stages;
        let failure = self.old.trace().failure.as_ref();
        let namesake =
            failure.and_then(|it| stages.iter().rposition(|stage| stage.name == it.stage));
        namesake.unwrap_or(stages.len() - 1)
    }
}

/// Every pass that ran, with the position of the stage that has the state after it.
fn passes(stages: &[Stage]) -> impl Iterator<Item = (usize, &StageName)> {
    stages.iter().enumerate().flat_map(|(position, stage)| {
        let names = std::iter::once(&stage.name).chain(&stage.folded);
        names.map(move |name| (position, name))
    })
}

/// The stages of one trace that the other has no pass for.
pub(crate) fn own_stages<'a>(trace: &'a FunctionTrace, other: &FunctionTrace) -> Vec<&'a str> {
    let is_own = |stage: &&Stage| passes(&other.stages).all(|(_, name)| *name != stage.name);
    let is_result = |stage: &&Stage| !matches!(stage.state, State::Ir(_));
    let own = trace.stages.iter().filter(is_result).filter(is_own);
    own.map(|stage| stage.name.as_str()).collect()
}

/// For each function of the new program, the old one of its name. A log can repeat a name.
pub(crate) fn counterparts(old: &Overview, new: &Overview) -> Vec<Option<FunctionIndex>> {
    let mut namesakes: HashMap<_, VecDeque<_>> = HashMap::new();
    for index in old.indices() {
        namesakes
            .entry(old.name(index))
            .or_default()
            .push_back(index);
    }
    let take = |name| namesakes.get_mut(name)?.pop_front();
    new.functions.iter().map(take).collect()
}

#[cfg(test)]
#[path = "../../tests/comparison/mod.rs"]
mod tests;
