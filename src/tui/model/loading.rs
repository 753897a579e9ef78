//! Reloading, opening functions, and taking in what the workers report.

use std::sync::Arc;
use std::time::Duration;

use dagdbg_trace::{Stage, State, Timeline};

use super::{Effect, Message, Model, Run, Wishes};
use crate::examples::Example;
use crate::problem::{Problem, stage_named};
use crate::producer::{FunctionIndex, Input, Interest, Program};
use crate::tui::explorer::Explorer;
use crate::workspace::file_check::Verdict;
use crate::workspace::worker::{Claim, Generation, Job, News, PartialTrace, Report, Task};

#[derive(Default)]
pub(in crate::tui) struct Loading {
    /// Of the last load that was started.
    generation: Generation,
    /// In that load, until it ends.
    pending: Option<Claim>,
    /// What the last load took, until the time of its first trace is added.
    load_time: Duration,
    /// How long it took to get what is shown.
    pub(in crate::tui) elapsed: Duration,
    wishes: Wishes,
    /// True until the user has chosen something to look at.
    pub(in crate::tui) may_open_failure: bool,
    /// True while the place in a growing trace is not one that the user has chosen.
    pub(super) may_go_to_fault: bool,
    shown: Shown,
    /// What a slow compiler is doing, or what is being waited for.
    pub(in crate::tui) progress: Option<String>,
    /// Whether the user stopped the work that would have completed the screen.
    pub(in crate::tui) was_stopped: bool,
}

/// What the trace on the screen is.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Shown {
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

impl Model {
    pub(in crate::tui) fn reload(&mut self) {
        let interest = self.loading.pending.insert(Claim::default()).0.clone();
        self.loading.generation = self.loading.generation.next();
        self.loading.progress = None;
        let earlier = self.run.as_ref().map(|run| run.program.clone());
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

    /// Whether the trace on the screen is all of the open function's, from the latest run.
    pub(in crate::tui) fn shows_whole_trace(&self) -> bool {
        let is_compiled = self.run.as_ref().is_some_and(|run| !run.is_compiling());
        is_compiled && !self.loading.was_stopped && self.loading.shown == Shown::Whole
    }

    /// Whether a report is about the latest load or the open run, and not one that was replaced.
    pub(in crate::tui) fn is_current(&self, report: &Report) -> bool {
        match report.news {
            News::Loaded(_) | News::Waiting => report.generation == self.loading.generation,
            News::Evaluated(_) | News::Executed(_) | News::DebuggerCommand(_) => true,
            News::Reducing(_) | News::Reduced(_) => true,
            _ => self.run.as_ref().map(|run| run.generation) == Some(report.generation),
        }
    }

    pub(in crate::tui) fn stop_work(&mut self) {
        self.loading.pending = None;
        self.run.iter_mut().for_each(Run::cancel);
    }

    pub(in crate::tui) fn open_function_named(&mut self, name: &str) {
        let run = self.run.as_ref();
        if let Some(function) = run.and_then(|run| run.overview().find(name).ok()) {
            self.open_function(function);
        }
    }

    pub(in crate::tui) fn open_function(&mut self, function: FunctionIndex) {
        self.loading.may_open_failure = false;
        self.request_trace(function);
        self.send(Message::FunctionOpened);
    }

    pub(in crate::tui) fn open_example(&mut self, name: &str) {
        if let Some(example) = Example::named(name) {
            self.request.input = Input::Example(example);
            (self.run, self.explorer) = (None, None);
            self.loading.may_open_failure = true;
            self.reload();
        }
    }

    fn request_trace(&mut self, function: FunctionIndex) {
        (self.loading.progress, self.loading.was_stopped) = (None, false);
        let Some(run) = &mut self.run else {
            return;
        };
        (run.function, run.tracing) = (function, None);
        match run.timeline().cloned() {
            Some(timeline) => self.show(timeline),
            None => self.effects.push(Effect::Work(run.trace())),
        }
    }

    pub(in crate::tui) fn take_load(
        &mut self,
        loaded: Result<Arc<dyn Program>, Problem>,
        elapsed: Duration,
    ) {
        self.loading.pending = None;
        self.loading.load_time = elapsed;
        let run = match loaded {
            Ok(program) => Run::new(program, self.loading.generation),
            Err(problem) => {
                self.problem = Some(problem);
                return;
            }
        };
        let function = self.function_to_keep(&run);
        let survey = run.survey();
        let note = &run.overview().note;
        let old = self.run.as_ref();
        if old.is_none_or(|old| old.overview().note != *note) {
            self.notice.clone_from(note);
        }
        let earlier = self.run.replace(run);
        self.problem = None;
        self.request_trace(function);
        self.effects.push(Effect::Work(survey));
        self.send(Message::Loaded(earlier.map(Box::new)));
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

    pub(in crate::tui) fn take_failing(&mut self, functions: Vec<FunctionIndex>) {
        let Some(run) = &mut self.run else {
            return;
        };
        run.failing.extend(functions);
        let first = run.failing.first().filter(|first| **first != run.function);
        if let Some(&first) = first.filter(|_| self.loading.may_open_failure) {
            self.open_function(first);
        }
    }

    pub(in crate::tui) fn take_verdict(&mut self, verdict: Verdict) {
        if let Some(run) = &mut self.run {
            run.verdict = Some(verdict);
        }
    }

    pub(in crate::tui) fn take_trace(
        &mut self,
        function: FunctionIndex,
        traced: Result<Arc<Timeline>, Problem>,
        elapsed: Duration,
    ) {
        let Some(run) = &mut self.run else {
            return;
        };
        run.receive(function, traced.as_ref().ok());
        if function == run.function {
            self.loading.elapsed = std::mem::take(&mut self.loading.load_time) + elapsed;
            match traced {
                Ok(timeline) => self.show(timeline),
                Err(problem) => self.take_refusal(problem),
            }
            self.loading.may_go_to_fault = false;
        }
    }

    /// Shows the start of a trace, as soon as it reaches the place that the user wants.
    pub(in crate::tui) fn take_partial_trace(&mut self, partial: PartialTrace) {
        let PartialTrace {
            timeline,
            is_complete,
            ..
        } = partial;
        let awaited = self.run.as_ref().filter(|run| run.is_compiling());
        if awaited.map(|run| run.function) != Some(partial.function) {
            return;
        }
        self.loading.progress = Some(partial.place);
        let (trace, shown) = (timeline.trace(), self.explorer.as_ref());
        let shown = shown.map(|explorer| (explorer.timeline(), explorer.moment().stage));
        let is_same_function = shown.is_some_and(|(shown, _)| shown.trace().name == trace.name);
        // A whole trace from before a save is better than a part of the new one.
        let is_step_back = is_same_function && self.loading.shown != Shown::Partial && !is_complete;
        let is_ir = |stage: &Stage| matches!(stage.state, State::Ir(_));
        if is_step_back || trace.stages.iter().all(is_ir) {
            return;
        }
        let stage = match &self.loading.wishes.stage {
            Some(name) => stage_named(trace, name).ok(),
            None => shown.map(|(shown, stage)| shown.trace().stages[stage].name.clone()),
        };
        let has_stage = match stage {
            Some(stage) => trace.stage(&stage).is_some(),
            None => self.loading.wishes.stage.is_none(),
        };
        let block = self.loading.wishes.block.as_ref();
        if has_stage && block.is_none_or(|block| block.matches_any(trace)) {
            self.loading.may_go_to_fault |=
                !is_same_function && self.loading.wishes.stage.is_none();
            self.show(timeline);
            self.loading.shown = Shown::Partial;
        }
    }

    /// What is on the screen stays there if it is the same function, so that the place is kept.
    fn take_refusal(&mut self, problem: Problem) {
        self.problem.get_or_insert(problem);
        self.loading.shown = Shown::Outdated;
        let run = self.run.as_ref();
        let wanted = run.map(|run| run.overview().name(run.function));
        let is_other = |shown: &mut Explorer| Some(&shown.timeline().trace().name) != wanted;
        self.explorer.take_if(is_other);
    }

    fn show(&mut self, timeline: Arc<Timeline>) {
        let goes_to_fault = self.loading.may_go_to_fault && timeline.trace().failure.is_some();
        let valuation = self.explorer.as_mut().and_then(|old| {
            let is_same_function = old.timeline().trace().name == timeline.trace().name;
            Some(old.valuation.take()?.carried(is_same_function))
        });
        let bookmark = self.explorer.take().map(|explorer| explorer.bookmark());
        let bookmark = bookmark.filter(|_| !goes_to_fault);
        self.loading.shown = Shown::Whole;
        self.explorer = Explorer::new(timeline);
        if let (Some(explorer), Some(run)) = (&mut self.explorer, &self.run) {
            explorer.valuation = valuation;
            if let Some(bookmark) = bookmark {
                explorer.restore(bookmark);
            }
            let input = self.request.input.name().into_owned().into();
            let tasks = [
                Task::ReadSources(explorer.timeline().clone(), input),
                Task::LayOut(explorer.stage_views()),
            ];
            self.effects
                .extend(tasks.map(|it| Effect::Work(run.job(Interest::default(), it))));
            if let Err(problem) = self.loading.wishes.grant(explorer) {
                match problem.summary() {
                    (message, Some(help)) => self.say(format!("{message}; {help}")),
                    (message, None) => self.say(message),
                }
            }
        }
        self.send(Message::TraceShown);
    }
}
