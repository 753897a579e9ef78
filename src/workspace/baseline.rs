//! The run that the open one is compared with, and the slow work of comparing.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use dagdbg_trace::Timeline;
use rayon::prelude::*;

use crate::problem::Problem;
use crate::producer::{FunctionIndex, Interest, Program};
use crate::questions::comparison::{self, Comparison, Conclusion, Row, Strictness, Verdict};
use crate::workspace::SURVEY_BATCH;

pub(crate) struct Baseline {
    program: Arc<dyn Program>,
    /// The traces that were made while it was the open run.
    traces: HashMap<FunctionIndex, Arc<Timeline>>,
    /// Whether the user named it. Then it stays, and does not give way at the next reload.
    pub(crate) is_given: bool,
    /// Whether an llc made it, and not the one that makes the open run.
    pub(crate) is_other_build: bool,
    pub(crate) old_label: String,
    pub(crate) new_label: String,
}

pub(crate) struct Work {
    pub(crate) baseline: Arc<Baseline>,
    pub(crate) program: Arc<dyn Program>,
    /// One function to compare line by line, or else all are surveyed.
    pub(crate) function: Option<(FunctionIndex, Arc<Timeline>)>,
    /// A survey leaves this one out, since a second trace of it would double the memory.
    pub(crate) open: FunctionIndex,
    /// Whether its lines are on the screen, so that no key should have to wait for them.
    pub(crate) wants_rows: bool,
}

pub(crate) enum Found {
    Function(FunctionIndex, Arc<Detail>),
    Differing(Vec<FunctionIndex>),
    /// Every function has been compared, and this many of the baseline's are gone.
    Surveyed {
        gone: usize,
    },
}

/// One function against the baseline.
pub(crate) struct Detail {
    pub(crate) timeline: Arc<Timeline>,
    pub(crate) outcome: Outcome,
}

pub(crate) enum Outcome {
    /// For each stage of the open run.
    Compared(Vec<ComparedStage>, Option<Conclusion>),
    /// The baseline has no such function.
    New,
    /// The baseline's trace cannot be had, for this reason.
    Unknown(String),
}

pub(crate) struct ComparedStage {
    pub(crate) verdict: Verdict,
    /// They take more memory than the traces, so they are made only when they are shown.
    rows: LazyLock<Vec<Row>, Box<dyn FnOnce() -> Vec<Row> + Send>>,
}

impl Baseline {
    pub(crate) fn given(program: Arc<dyn Program>, old_label: String, new_label: String) -> Self {
        Self {
            program,
            traces: HashMap::new(),
            is_given: true,
            is_other_build: false,
            old_label,
            new_label,
        }
    }

    /// The run before a reload.
    pub(crate) fn earlier(
        program: Arc<dyn Program>,
        traces: HashMap<FunctionIndex, Arc<Timeline>>,
        new_target: &str,
    ) -> Self {
        let (old_label, new_label) = match program.overview().target.as_str() {
            target if target == new_target => ("the run before", "this run"),
            target => (target, new_target),
        };
        Self {
            old_label: old_label.to_owned(),
            new_label: new_label.to_owned(),
            program,
            traces,
            is_given: false,
            is_other_build: false,
        }
    }

    /// Its program, if the user named it.
    pub(crate) fn given_program(&self) -> Option<Arc<dyn Program>> {
        self.is_given.then(|| self.program.clone())
    }

    /// An llc that was rebuilt, or a log that was overwritten, would now tell of the new run.
    fn can_trace(&self) -> bool {
        self.is_given || self.program.is_self_contained()
    }

    fn timeline(
        &self,
        index: FunctionIndex,
        interest: &Interest,
    ) -> Result<Arc<Timeline>, Problem> {
        match self.traces.get(&index) {
            Some(timeline) => Ok(timeline.clone()),
            None if self.can_trace() => {
                let trace = self.program.trace(index, interest)?;
                Ok(Arc::new(Timeline::new(trace)))
            }
            None => Err(Problem::new("it was not opened in the run before")),
        }
    }
}

impl Work {
    pub(crate) fn run(&self, interest: &Interest, report: &mut dyn FnMut(Found)) {
        let old = self.baseline.program.overview();
        let counterparts = comparison::counterparts(old, self.program.overview());
        match &self.function {
            Some((index, timeline)) => {
                let outcome = self.outcome(counterparts[index.0], timeline, interest);
                let timeline = timeline.clone();
                report(Found::Function(
                    *index,
                    Arc::new(Detail { timeline, outcome }),
                ));
            }
            None if self.baseline.can_trace() => {
                self.survey(&counterparts, interest, report);
                let gone = old.functions.len() - counterparts.iter().flatten().count();
                report(Found::Surveyed { gone });
            }
            None => {}
        }
    }

    fn strictness(&self) -> Strictness {
        Strictness::between(self.baseline.program.overview(), self.program.overview())
    }

    fn is_of_builds(&self) -> bool {
        self.baseline.is_other_build && self.program.overview().llc_version().is_some()
    }

    fn outcome(
        &self,
        old: Option<FunctionIndex>,
        new: &Arc<Timeline>,
        interest: &Interest,
    ) -> Outcome {
        let old = match old.map(|index| self.baseline.timeline(index, interest)) {
            None => return Outcome::New,
            Some(Err(problem)) => return Outcome::Unknown(problem.summary().0.to_owned()),
            Some(Ok(old)) => old,
        };
        let comparison =
            Comparison::new(&old, new, self.strictness()).of_builds(self.is_of_builds());
        if comparison.is_disjoint() {
            return Outcome::Unknown("its runs have no stage in common".to_owned());
        }
        let wanted = comparison.stages().take_while(|_| !interest.is_gone());
        let stages = wanted.map(|stage| {
            let (old, new, strictness) = (old.clone(), new.clone(), self.strictness());
            let is_of_builds = self.is_of_builds();
            let rows = move || {
                Comparison::new(&old, &new, strictness)
                    .of_builds(is_of_builds)
                    .rows(stage)
            };
            let compared = ComparedStage {
                verdict: comparison.verdict(stage),
                rows: LazyLock::new(Box::new(rows)),
            };
            if self.wants_rows {
                compared.rows();
            }
            compared
        });
        Outcome::Compared(stages.collect(), comparison.conclusion())
    }

    fn survey(
        &self,
        counterparts: &[Option<FunctionIndex>],
        interest: &Interest,
        report: &mut dyn FnMut(Found),
    ) {
        let unchanged = self.program.unchanged_since(&*self.baseline.program);
        let indices = self.program.overview().indices();
        let functions: Vec<_> = indices
            .filter(|it| !unchanged.contains(it) && *it != self.open)
            .collect();
        for batch in functions.chunks(SURVEY_BATCH) {
            let wanted = batch.par_iter().copied().filter(|_| !interest.is_gone());
            let differs = |&new: &FunctionIndex| self.differs(counterparts[new.0], new, interest);
            let differing: Vec<_> = wanted.filter(differs).collect();
            if !differing.is_empty() {
                report(Found::Differing(differing));
            }
        }
    }

    /// A function that cannot be compared is not known to be the same. Opening it tells why.
    fn differs(&self, old: Option<FunctionIndex>, new: FunctionIndex, interest: &Interest) -> bool {
        let compare = || {
            let old = self.baseline.timeline(old?, interest).ok()?;
            let new = Timeline::new(self.program.trace(new, interest).ok()?);
            let comparison = Comparison::new(&old, &new, self.strictness());
            Some(comparison.of_builds(self.is_of_builds()).differs())
        };
        compare().unwrap_or(true)
    }
}

impl ComparedStage {
    pub(crate) fn rows(&self) -> &[Row] {
        &self.rows
    }
}

impl Detail {
    pub(crate) fn stage(&self, stage: usize) -> Option<&ComparedStage> {
        match &self.outcome {
            Outcome::Compared(stages, _) => stages.get(stage),
            Outcome::New | Outcome::Unknown(_) => None,
        }
    }

    fn first_differing_stage(&self) -> Option<usize> {
        match &self.outcome {
            Outcome::Compared(stages, None) => {
                stages.iter().position(|it| it.verdict == Verdict::Differs)
            }
            Outcome::Compared(_, Some(Conclusion::Lasting { stage, .. })) => Some(*stage),
            _ => None,
        }
    }

    /// The stage and the row of the first difference that counts.
    pub(crate) fn first_difference(&self) -> Option<(usize, usize)> {
        if let Outcome::Compared(_, Some(Conclusion::Lasting { stage, row })) = self.outcome {
            return Some((stage, row));
        }
        let stage = self.first_differing_stage()?;
        let rows = self.stage(stage)?.rows();
        Some((stage, rows.iter().position(|row| row.differs)?))
    }

    pub(crate) fn differs(&self) -> bool {
        matches!(self.outcome, Outcome::New) || self.first_differing_stage().is_some()
    }
}
