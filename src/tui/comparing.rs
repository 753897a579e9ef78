//! What differs from the run before, or from the one that `dagdbg diff` names.

mod travel;

use std::collections::BTreeSet;
use std::sync::Arc;

use dagdbg_trace::{Moment, Spot, Timeline};

use super::model::{Effect, Model, Run};
use super::scroll::Scroll;
use crate::producer::FunctionIndex;
use crate::questions::comparison::Verdict;
use crate::workspace::baseline::{Baseline, Detail, Found, Work};
use crate::workspace::worker::{Claim, Task};

#[derive(Default)]
pub(super) struct Comparing {
    pub(super) baseline: Option<Arc<Baseline>>,
    pub(super) differing: BTreeSet<FunctionIndex>,
    /// How many functions only the baseline has, once all have been compared.
    pub(super) gone: Option<usize>,
    /// Whether both runs are shown, in place of the panes.
    pub(super) shows_both: bool,
    pub(super) scroll: Scroll,
    /// The row that the user chose, for as long as the explorer stays in that place. A line that
    /// only the baseline has is no place for the explorer.
    chosen: Option<(Place, usize)>,
    detail: Option<Arc<Detail>>,
    /// What to go to as soon as it is known.
    wish: Option<Wish>,
    /// Whether the open run does without some rules.
    lacks_rules: bool,
    surveying: Claim,
    detailing: Claim,
}

type Traced = (FunctionIndex, Arc<Timeline>);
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
        Self {
            shows_both: baseline.is_some(),
            wish: baseline.is_some().then_some(wish),
            baseline: baseline.map(Arc::new),
            ..Self::default()
        }
    }

    pub(super) fn cancel(&mut self) {
        (self.surveying, self.detailing) = Default::default();
    }

    /// The comparison of the trace on the screen, once it is ready.
    pub(super) fn detail(&self, model: &Model) -> Option<&Arc<Detail>> {
        let shown = model.explorer.as_ref()?.timeline();
        let detail = self.detail.as_ref();
        detail.filter(|detail| Arc::ptr_eq(&detail.timeline, shown))
    }

    pub(super) fn stage_differs(&self, model: &Model, stage: usize) -> bool {
        let compared = self.detail(model).and_then(|detail| detail.stage(stage));
        compared.is_some_and(|compared| compared.verdict == Verdict::Differs)
    }

    /// Makes the run that was replaced the baseline of the new one.
    pub(super) fn start_over(&mut self, model: &mut Model, earlier: Option<&Run>) {
        // A run that was replaced before it showed anything is not what the user compares with.
        let was_shown = earlier.is_some_and(Run::has_traces);
        let given = self.baseline.take().filter(|it| it.is_given || !was_shown);
        // With every rule on again, what the user has tried is over, and nothing is news.
        let lacks_rules = !model.request.disabled_rules.is_empty();
        let earlier = earlier.filter(|_| lacks_rules || !self.lacks_rules);
        let made = || Some(Arc::new(earlier?.as_baseline(model.run.as_ref()?)));
        let baseline = given.or_else(made);
        *self = Self {
            shows_both: self.shows_both && baseline.is_some(),
            wish: self.wish,
            lacks_rules,
            baseline,
            ..Self::default()
        };
        self.survey(model);
    }

    /// The survey leaves the open function to its own comparison. So if the user leaves that before
    /// it has one, the survey starts again.
    pub(super) fn survey(&mut self, model: &mut Model) {
        if self.detail.is_none() {
            self.surveying = Claim::default();
            self.start(model, &self.surveying, None);
        }
    }

    /// Starts on the trace on the screen, unless that is only the start of one.
    pub(super) fn compare_function(&mut self, model: &mut Model) {
        let function = model.run.as_ref().filter(|run| !run.is_compiling());
        let function = function.map(|run| run.function);
        let timeline = model.explorer.as_ref().map(|it| it.timeline().clone());
        (self.detailing, self.chosen) = Default::default();
        if let Some(function) = function.zip(timeline) {
            self.start(model, &self.detailing, Some(function));
        }
    }

    fn start(&self, model: &mut Model, claim: &Claim, function: Option<Traced>) {
        let (Some(run), Some(baseline)) = (&model.run, self.baseline.clone()) else {
            return;
        };
        let work = Work {
            baseline,
            program: run.program.clone(),
            function,
            open: run.function,
            wants_rows: self.shows_both,
        };
        let job = run.job(claim.0.clone(), Task::Compare(work));
        model.effects.push(Effect::Work(job));
    }

    pub(super) fn take(&mut self, model: &mut Model, found: Found) {
        match found {
            Found::Differing(functions) => self.differing.extend(functions),
            Found::Surveyed { gone } => self.gone = Some(gone),
            Found::Function(function, detail) => {
                self.differing.extend(detail.differs().then_some(function));
                if model.run.as_ref().is_some_and(|it| it.function == function) {
                    self.detail = Some(detail);
                }
            }
        }
        self.grant_wish(model);
    }
}
