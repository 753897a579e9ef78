//! What differs from the run before, or from the one that `dagdbg diff` names.

mod travel;

use std::collections::BTreeSet;
use std::sync::Arc;

use dagdbg_trace::{Moment, Spot, Timeline};

use super::{App, Effect, Run};
use crate::producer::{FunctionIndex, Interest};
use crate::questions::comparison::Verdict;
use crate::tui::scroll::Scroll;
use crate::workspace::baseline::{Baseline, Detail, Found, Work};
use crate::workspace::worker::Task;

#[derive(Default)]
pub(in crate::tui) struct Comparing {
    pub(in crate::tui) baseline: Option<Arc<Baseline>>,
    pub(in crate::tui) differing: BTreeSet<FunctionIndex>,
    /// How many functions only the baseline has, once all have been compared.
    pub(in crate::tui) gone: Option<usize>,
    /// Whether both runs are shown, in place of the panes.
    pub(in crate::tui) shows_both: bool,
    pub(in crate::tui) scroll: Scroll,
    /// The row that the user chose, for as long as the explorer stays in that place. A line that
    /// only the baseline has is no place for the explorer.
    chosen: Option<(Place, usize)>,
    detail: Option<Arc<Detail>>,
    /// What to go to as soon as it is known.
    wish: Option<Wish>,
    surveying: Interest,
    detailing: Interest,
}

type Place = (Moment, Option<Spot>);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Wish {
    ThisFunction,
    AnyFunction,
}

impl Comparing {
    /// With a baseline, it starts on the first difference.
    pub(super) fn new(baseline: Option<Baseline>, has_function: bool) -> Self {
        let wish = match has_function {
            true => Wish::ThisFunction,
            false => Wish::AnyFunction,
        };
        let mut comparing = Self::default();
        comparing.shows_both = baseline.is_some();
        comparing.wish = baseline.is_some().then_some(wish);
        comparing.baseline = baseline.map(Arc::new);
        comparing
    }

    pub(super) fn cancel(&self) {
        self.surveying.withdraw();
        self.detailing.withdraw();
    }
}

impl Drop for Comparing {
    fn drop(&mut self) {
        self.cancel();
    }
}

impl App {
    /// The comparison of the trace on the screen, once it is ready.
    pub(in crate::tui) fn comparison(&self) -> Option<&Arc<Detail>> {
        let shown = self.explorer.as_ref()?.timeline();
        let detail = self.comparing.detail.as_ref();
        detail.filter(|detail| Arc::ptr_eq(&detail.timeline, shown))
    }

    pub(in crate::tui) fn stage_differs(&self, stage: usize) -> bool {
        let compared = self.comparison().and_then(|detail| detail.stage(stage));
        compared.is_some_and(|compared| compared.verdict == Verdict::Differs)
    }

    /// Makes the open run the baseline of the one that is about to replace it.
    pub(super) fn compare_with(&mut self, new: &Run) {
        let mut fresh = Comparing::default();
        // A run that was replaced before it showed anything is not what the user compares with.
        let was_shown = self.run.as_ref().is_some_and(Run::has_traces);
        let given = self.comparing.baseline.take();
        let given = given.filter(|it| it.is_given || !was_shown);
        let earlier = || Some(Arc::new(self.run.as_ref()?.as_baseline(new)));
        fresh.baseline = given.or_else(earlier);
        fresh.shows_both = self.comparing.shows_both && fresh.baseline.is_some();
        fresh.wish = self.comparing.wish;
        self.comparing = fresh;
    }

    /// The survey leaves the open function to its own comparison. So if the user leaves that before
    /// it has one, the survey starts again.
    pub(super) fn survey_again_if_needed(&mut self) {
        if self.comparing.detail.is_none() {
            std::mem::take(&mut self.comparing.surveying).withdraw();
            self.survey_differences();
        }
    }

    pub(super) fn survey_differences(&mut self) {
        self.start_comparing(self.comparing.surveying.clone(), None);
    }

    /// Starts on the trace on the screen, unless that is only the start of one.
    pub(super) fn compare_function(&mut self) {
        let function = self.run.as_ref().filter(|run| !run.is_compiling());
        let function = function.map(|run| run.function);
        let timeline = self.explorer.as_ref().map(|it| it.timeline().clone());
        std::mem::take(&mut self.comparing.detailing).withdraw();
        self.comparing.chosen = None;
        if let Some(function) = function.zip(timeline) {
            self.start_comparing(self.comparing.detailing.clone(), Some(function));
        }
    }

    fn start_comparing(
        &mut self,
        interest: Interest,
        function: Option<(FunctionIndex, Arc<Timeline>)>,
    ) {
        let (Some(run), Some(baseline)) = (&self.run, self.comparing.baseline.clone()) else {
            return;
        };
        let work = Work {
            baseline,
            program: run.program().clone(),
            function,
            open: run.function,
            wants_rows: self.comparing.shows_both,
        };
        let job = run.job(interest, Task::Compare(work));
        self.effects.push(Effect::Work(job));
    }

    pub(super) fn take_comparison(&mut self, found: Found) {
        let comparing = &mut self.comparing;
        match found {
            Found::Differing(functions) => comparing.differing.extend(functions),
            Found::Surveyed { gone } => comparing.gone = Some(gone),
            Found::Function(function, detail) => {
                comparing
                    .differing
                    .extend(detail.differs().then_some(function));
                if self.run.as_ref().is_some_and(|it| it.function == function) {
                    comparing.detail = Some(detail);
                }
            }
        }
        self.grant_wish_for_difference();
    }
}
