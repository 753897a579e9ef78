//! What is open, and the user's place in it: the state that every component works on.

mod loading;
mod run;
mod wishes;

use std::collections::VecDeque;
use std::sync::Arc;

use dagdbg_trace::{Direction, Maker};

pub(super) use run::Run;
pub(super) use wishes::Wishes;

use super::action::Action;
use super::editor::Destination;
use super::explorer::Explorer;
use super::keymap::Keymap;
use crate::problem::Problem;
use crate::producer::{Consent, FunctionIndex, Program, Request, Rules};
use crate::workspace::checks::Fault;
use crate::workspace::sources::SourceTexts;
use crate::workspace::worker::Job;
use loading::Loading;

pub(super) struct Model {
    pub(super) request: Request,
    /// The last good reading of the files.
    pub(super) run: Option<Run>,
    /// The last trace that was shown. It stays until the next is ready, so nothing flickers.
    pub(super) explorer: Option<Explorer>,
    /// The source files of that trace or, until they have been read, of the one before.
    pub(super) sources: SourceTexts,
    pub(super) problem: Option<Problem>,
    pub(super) loading: Loading,
    /// Raised when the user asks for a check or for values.
    pub(super) consent: Consent,
    pub(super) keymap: Keymap,
    /// A remark that stays until the next action.
    pub(super) notice: Option<String>,
    pub(super) effects: Vec<Effect>,
    pub(super) messages: VecDeque<Message>,
}

/// What is to be done in the world outside the app.
pub(super) enum Effect {
    Work(Job),
    /// Puts text on the clipboard.
    Copy(String),
    Edit(Destination),
    /// Lends the terminal to a debugger, which stops the compiler in this call.
    Debug(Arc<dyn Program>, FunctionIndex, Maker),
    Suspend,
    Quit,
}

/// What one component has to tell the others. The app delivers it before the next event.
pub(super) enum Message {
    Do(Action),
    /// The files were read, and this is the run that they gave before.
    Loaded(Option<Box<Run>>),
    FunctionOpened,
    TraceShown,
    CursorMoved,
    FocusCode,
}

impl Model {
    pub(super) fn new(request: Request, keymap: Keymap, wishes: Wishes) -> Self {
        Self {
            request,
            run: None,
            explorer: None,
            sources: SourceTexts::default(),
            problem: None,
            loading: Loading::new(wishes),
            consent: Consent::Simulate,
            keymap,
            notice: None,
            effects: Vec::new(),
            messages: VecDeque::new(),
        }
    }

    /// The rules that this run's compiler can do without.
    pub(super) fn rules(&self) -> Rules<'_> {
        self.run
            .as_ref()
            .map_or(Rules::None, |run| run.program.rules())
    }

    /// The wrong code in the trace that is shown.
    pub(super) fn faults(&self) -> &[Fault] {
        let run = self.run.as_ref().filter(|_| self.shows_whole_trace());
        run.map_or(&[], |run| run.checks.faults(run.function))
    }

    /// The one that the user is looking at.
    pub(super) fn fault_here(&self) -> Option<&Fault> {
        let explorer = self.explorer.as_ref()?;
        self.faults().iter().find(|fault| match fault {
            _ if fault.moment() != explorer.moment() => false,
            Fault::Block(finding) => explorer.dag() == Some(finding.dag),
            Fault::Function(..) => true,
        })
    }

    /// Shows a remark until the next action.
    pub(super) fn say(&mut self, notice: impl Into<String>) {
        self.notice = Some(notice.into());
    }

    pub(super) fn send(&mut self, message: Message) {
        self.messages.push_back(message);
    }

    /// Moves in the trace, if there is one. Once the user has moved, a failure that is found later
    /// no longer takes the cursor away.
    pub(super) fn explore_for<T>(&mut self, travel: impl FnOnce(&mut Explorer) -> T) -> Option<T> {
        let explorer = self.explorer.as_mut()?;
        let outcome = travel(explorer);
        explorer.settle_playhead();
        (self.loading.may_open_failure, self.loading.may_go_to_fault) = (false, false);
        self.send(Message::CursorMoved);
        Some(outcome)
    }

    /// The same, for a move that has no outcome.
    pub(super) fn explore(&mut self, travel: impl FnOnce(&mut Explorer)) {
        self.explore_for(travel);
    }

    pub(super) fn go_to_next_step(&mut self, direction: Direction) {
        match self.explore_for(|it| it.find_step(direction, |_| true)) {
            Some(Some(moment)) => self.explore(|it| it.go_to_step(moment)),
            Some(None) => self.say("there is no further step that way"),
            None => {}
        }
    }

    pub(super) fn toggle_ranges(&mut self) {
        if let Some(remark) = self.explore_for(Explorer::toggle_ranges).flatten() {
            self.say(remark);
        }
    }

    /// Goes to the fault in this function, or else to the next function that has one.
    pub(super) fn go_to_fault(&mut self) {
        if self.explore_for(Explorer::go_to_fault) == Some(true) {
            return;
        }
        let run = self.run.as_ref();
        match run.and_then(Run::next_failing) {
            Some(function) => self.open_function(function),
            None if run.is_some_and(Run::has_wrong_code) => self.send(Message::Do(Action::Check)),
            None => self.say("nothing has failed"),
        }
    }
}
