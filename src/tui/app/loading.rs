//! Reloading, opening functions, and taking in what the workers report.

use std::sync::Arc;
use std::time::Duration;

use dagdbg_trace::Timeline;

use super::run::Opening;
use super::starting::Wishes;
use super::{App, Effect, Run};
use crate::examples::Example;
use crate::problem::Problem;
use crate::producer::{FunctionIndex, Input, Interest, Program};
use crate::tui::explorer::Explorer;
use crate::workspace::worker::{Generation, Job, News, Report, Task};

#[derive(Default)]
pub(in crate::tui) struct Loading {
    /// Of the last load that was started.
    generation: Generation,
    /// In that load, until it ends.
    pub(super) pending: Option<Interest>,
    /// What the last load took, until the time of its first trace is added.
    elapsed: Duration,
    pub(super) wishes: Wishes,
    /// True until the user has chosen something to look at.
    pub(super) may_open_failure: bool,
    /// True while the place in a growing trace is not one that the user has chosen.
    pub(super) may_go_to_fault: bool,
    pub(super) shown: Shown,
    /// What a slow compiler is doing, or what is being waited for.
    pub(in crate::tui) progress: Option<String>,
    /// Whether the user stopped the work that would have completed the screen.
    pub(in crate::tui) was_stopped: bool,
}

/// What the trace on the screen is.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Shown {
    #[default]
    Whole,
    Partial,
    /// From before a save that the compiler then refused.
    Outdated,
}

impl Loading {
    pub(super) fn new(wishes: Wishes) -> Self {
        Self {
            may_open_failure: wishes.function.is_none(),
            wishes,
            ..Self::default()
        }
    }
}

impl App {
    pub(in crate::tui) fn reload(&mut self) {
        let interest = Interest::default();
        self.loading
            .pending
            .replace(interest.clone())
            .inspect(Interest::withdraw);
        self.loading.generation = self.loading.generation.next();
        self.loading.progress = None;
        let earlier = self.run.as_ref().map(|run| run.program().clone());
        self.effects.push(Effect::Work(Job {
            generation: self.loading.generation,
            interest,
            task: Task::Reload(Box::new(self.request.clone()), earlier),
        }));
    }

    pub(in crate::tui) fn is_busy(&self) -> bool {
        self.loading.pending.is_some() || self.run.as_ref().is_some_and(Run::is_compiling)
    }

    /// Whether what is shown is older than a save that could not be read.
    pub(in crate::tui) fn is_stale(&self) -> bool {
        let is_old = |run: &Run| run.generation != self.loading.generation;
        let is_old = self.loading.shown == Shown::Outdated || self.run.as_ref().is_some_and(is_old);
        self.problem.is_some() && self.explorer.is_some() && is_old
    }

    pub(in crate::tui) fn handle_report(&mut self, report: Report) {
        let run = self
            .run
            .as_mut()
            .filter(|run| run.generation == report.generation);
        match (report.news, run) {
            (News::Loaded(loaded), _) if report.generation == self.loading.generation => {
                self.take_load(loaded, report.elapsed);
            }
            (News::Waiting, _) if report.generation == self.loading.generation => {
                self.loading.progress = Some("waiting for llc to be linked".to_owned());
            }
            (
                News::Partial {
                    function,
                    place,
                    timeline,
                    is_complete,
                },
                Some(run),
            ) if function == run.function && run.is_compiling() => {
                self.loading.progress = Some(place);
                self.take_partial_trace(timeline, is_complete);
            }
            (News::Evaluated(evaluated), _) => self.take_values(*evaluated),
            (News::Reproduced(written), _) => self.take_reproducer(written),
            (News::Traced(function, traced), Some(run)) => {
                run.receive(function, traced.as_ref().ok());
                if function == run.function {
                    self.elapsed = std::mem::take(&mut self.loading.elapsed) + report.elapsed;
                    match traced {
                        Ok(timeline) => self.take_trace(timeline),
                        Err(problem) => self.take_refusal(problem),
                    }
                    self.loading.may_go_to_fault = false;
                }
            }
            (News::Failing(functions), Some(run)) => {
                run.failing.extend(functions);
                let first = run.failing.first().copied();
                if let Some(first) =
                    first.filter(|first| self.loading.may_open_failure && *first != run.function)
                {
                    self.open_function(first);
                }
            }
            (News::Checked(function, checked), Some(run)) => run.checks.insert(function, checked),
            (News::ChecksEnded, Some(run)) => run.checks.is_under_way = false,
            (News::Compared(found), Some(_)) => self.take_comparison(found),
            (News::BadInput(problem), Some(_)) => drop(self.problem.get_or_insert(problem)),
            _ => {}
        }
        self.answer_check();
    }

    pub(super) fn open_function_named(&mut self, name: &str) {
        let run = self.run.as_ref();
        if let Some(function) = run.and_then(|run| run.overview().find(name).ok()) {
            self.open_function(function);
        }
    }

    pub(super) fn open_function(&mut self, function: FunctionIndex) {
        self.loading.may_open_failure = false;
        self.request_trace(function);
        self.survey_again_if_needed();
    }

    pub(super) fn open_example(&mut self, name: &str) {
        if let Some(example) = Example::named(name) {
            self.request.input = Input::Example(example);
            (self.run, self.explorer) = (None, None);
            self.loading.may_open_failure = true;
            self.reload();
        }
    }

    fn request_trace(&mut self, function: FunctionIndex) {
        (self.loading.progress, self.loading.was_stopped) = (None, false);
        match self.run.as_mut().map(|run| run.open(function)) {
            Some(Opening::Ready(timeline)) => self.take_trace(timeline),
            Some(Opening::Needs(job)) => self.effects.push(Effect::Work(*job)),
            None => {}
        }
    }

    pub(super) fn take_load(
        &mut self,
        loaded: Result<Arc<dyn Program>, Problem>,
        elapsed: Duration,
    ) {
        self.loading.pending = None;
        self.loading.elapsed = elapsed;
        let mut run = match loaded {
            Ok(program) => Run::new(program, self.loading.generation),
            Err(problem) => {
                self.problem = Some(problem);
                return;
            }
        };
        let function = self.function_to_keep(&run);
        run.function = function;
        let survey = run.survey();
        let note = &run.overview().note;
        let old = self.run.as_ref();
        if old.is_none_or(|old| old.overview().note != *note) {
            self.notice.clone_from(note);
        }
        self.compare_with(&run);
        let checks = self
            .run
            .as_ref()
            .and_then(|old| run.check_others(Some(old)));
        self.run = Some(run);
        self.problem = None;
        self.request_trace(function);
        self.effects.push(Effect::Work(survey));
        self.survey_differences();
        self.effects.extend(checks.map(Effect::Work));
    }

    /// The function of the same name or, if it was renamed or removed, the one in its place.
    fn function_to_keep(&mut self, new: &Run) -> FunctionIndex {
        let old = self.run.as_ref();
        let wish = self.loading.wishes.function.take();
        let name = wish.or_else(|| old.map(|old| old.overview().name(old.function).to_string()));
        let namesake = name.and_then(|name| new.overview().find(&name).ok());
        let last = FunctionIndex(new.overview().functions.len() - 1);
        namesake
            .or(old.map(|old| old.function.min(last)))
            .unwrap_or(FunctionIndex(0))
    }

    /// What is on the screen stays there if it is the same function, so that the place is kept.
    fn take_refusal(&mut self, problem: Problem) {
        self.problem.get_or_insert(problem);
        self.loading.shown = Shown::Outdated;
        let wanted = self
            .run
            .as_ref()
            .map(|run| run.overview().name(run.function));
        self.explorer
            .take_if(|shown| Some(&shown.timeline().trace().name) != wanted);
    }

    pub(super) fn take_trace(&mut self, timeline: Arc<Timeline>) {
        let goes_to_fault = self.loading.may_go_to_fault && timeline.trace().failure.is_some();
        let valuation = self.explorer.as_mut().and_then(|old| {
            let is_same_function = old.timeline().trace().name == timeline.trace().name;
            Some(old.valuation.take()?.carried(is_same_function))
        });
        let bookmark = self.explorer.take().map(|explorer| explorer.bookmark());
        let bookmark = bookmark.filter(|_| !goes_to_fault);
        self.loading.shown = Shown::Whole;
        self.carry_breakpoints(&timeline);
        self.explorer = Explorer::new(timeline);
        if let (Some(explorer), Some(run)) = (&mut self.explorer, &self.run) {
            explorer.valuation = valuation;
            if let Some(bookmark) = bookmark {
                explorer.restore(bookmark);
            }
            let job = run.job(Interest::default(), Task::LayOut(explorer.stage_views()));
            self.effects.push(Effect::Work(job));
        }
        self.compare_function();
        self.refresh_popup();
        self.grant_wishes();
    }
}
