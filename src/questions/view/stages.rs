//! The view of each whole stage, made once.

use std::sync::{Arc, OnceLock, Weak};

use dagdbg_trace::{Moment, State, Timeline};

use super::{Options, View};
use crate::questions::analysis::Analysis;

/// A worker makes them all while the user reads the first, so that no key waits for one.
pub(crate) struct StageViews {
    pub(crate) analysis: Analysis,
    views: Vec<OnceLock<View>>,
}

impl StageViews {
    pub(crate) fn new(timeline: Arc<Timeline>) -> Self {
        let stages = timeline.trace().stages.iter();
        Self {
            views: stages.map(|_| OnceLock::new()).collect(),
            analysis: Analysis::new(timeline),
        }
    }

    /// Makes those that nobody has asked for yet. It stops if their trace is closed.
    pub(crate) fn prepare(views: &Weak<Self>) {
        let mut stage = 0;
        while let Some(views) = views.upgrade().filter(|it| stage < it.views.len()) {
            views.plain(stage);
            stage += 1;
        }
        if let Some(views) = views.upgrade() {
            views.analysis.allocation();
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
