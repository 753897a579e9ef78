//! The view of each whole stage and the list of steps, made once.

use std::sync::{Arc, OnceLock, Weak};

use dagdbg_trace::{BlockFilter, Moment, State, Timeline};

use super::{Options, View};
use crate::questions::analysis::Analysis;
use crate::questions::step_list::StepList;

/// A worker makes them all while the user reads the first, so that no key waits for one.
pub(crate) struct StageViews {
    pub(crate) analysis: Analysis,
    views: Vec<OnceLock<View>>,
    steps: OnceLock<Arc<StepList>>,
}

impl StageViews {
    pub(crate) fn new(timeline: Arc<Timeline>) -> Self {
        let stages = timeline.trace().stages.iter();
        Self {
            views: stages.map(|_| OnceLock::new()).collect(),
            steps: OnceLock::new(),
            analysis: Analysis::new(timeline),
        }
    }

    /// Makes those that nobody has asked for yet. It stops if their trace is closed.
    pub(crate) fn prepare(views: &Weak<Self>) {
        let count = views.upgrade().map_or(0, |it| it.views.len());
        let stages = || (0..count).map_while(|stage| Some((views.upgrade()?, stage)));
        for (views, stage) in stages() {
            views.plain(stage);
        }
        if let Some(views) = views.upgrade() {
            views.analysis.allocation();
            views.step_list(None);
        }
        for (views, stage) in stages() {
            views.plain(stage).searched(&views.analysis.timeline);
            views.analysis.flow(stage);
        }
    }

    pub(crate) fn step_list(&self, filter: Option<&BlockFilter>) -> Arc<StepList> {
        let make = || Arc::new(StepList::new(&self.analysis.timeline, filter));
        match filter {
            Some(_) => make(),
            None => self.steps.get_or_init(make).clone(),
        }
    }

    pub(crate) fn get(&self, stage: usize, options: &Options) -> View {
        let has_dags = matches!(
            self.analysis.timeline.snapshot(stage).state(),
            State::Dags(_)
        );
        if has_dags && options.filter.is_some() {
            return self.make(stage, options);
        }
        self.plain(stage).clone().without_hidden(options)
    }

    fn plain(&self, stage: usize) -> &View {
        self.views[stage].get_or_init(|| self.make(stage, &Options::default()))
    }

    fn make(&self, stage: usize, options: &Options) -> View {
        let frame = self.analysis.timeline.frame(Moment::after(stage), None);
        View::new(&self.analysis.timeline, frame, options)
    }
}
