//! The debugger.
//!
//! Keys, signals, changed files and finished work all arrive as [`Event`]s on one channel. The
//! [`App`] routes each to the component that owns it. Components keep their own state, share the
//! [`model`], and leave [`Effect`]s and messages there. [`screen`] draws them all.
//! Only this file, [`terminal`], [`editor`], [`settings`] and [`theme`] touch the outside world.

mod action;
mod app;
mod breakpoint;
mod checking;
mod choices;
mod comparing;
mod compiler;
mod copying;
mod editing;
mod editor;
mod explorer;
mod facts;
mod graph;
mod keymap;
mod model;
mod panes;
mod picker;
mod popup;
mod reducing;
mod rules;
mod screen;
mod scroll;
mod search;
mod searching;
mod settings;
mod stepping;
mod terminal;
mod testing;
mod theme;
mod valuing;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use dagdbg_trace::BlockFilter;

use crate::workspace::baseline::Baseline;
pub(crate) use settings::Settings;
pub(crate) use terminal::restore as restore_terminal;
pub(crate) use theme::Theme;

use crate::console::Progress;
use crate::problem::Problem;
use crate::producer::{self, Debugger, Request};
use crate::workspace::queue::Queue;
use crate::workspace::watch::Watcher;
use crate::workspace::worker::{Job, Lane, Report};
use app::App;
use editor::Editor;
use keymap::Keymap;
use model::Effect;
use terminal::{Signal, Terminal};

/// How long the workers are waited for at the end.
const FAREWELL: Duration = Duration::from_millis(150);

/// How long a frame waits for the values of a small function's machine code, so that they do not flicker.
const GRACE: Duration = Duration::from_millis(4);

/// What the command line asks the debugger to open.
pub(crate) struct Start {
    pub(crate) request: Request,
    pub(crate) function: Option<String>,
    pub(crate) stage: Option<String>,
    pub(crate) block: Option<BlockFilter>,
    pub(crate) offers_examples: bool,
    pub(crate) watches: bool,
    pub(crate) keymap: Keymap,
    /// What `dagdbg diff` compares with.
    pub(crate) baseline: Option<Baseline>,
}

enum Event {
    Input(crossterm::event::Event),
    InputFailed(io::Error),
    Signal(Signal),
    FilesChanged,
    Report(Report),
}

/// Runs the debugger until the user leaves it.
pub(crate) fn run(mut start: Start, theme: &Theme) -> Result<(), Problem> {
    let (sender, events) = mpsc::channel();
    let folder = std::env::current_dir().unwrap_or_default();
    let changes = sender.clone();
    let on_change = move || drop(changes.send(Event::FilesChanged));
    let watcher = start
        .watches
        .then(|| Watcher::start(folder.clone(), on_change))
        .transpose()?;

    let began = Instant::now();
    let mut has_files = false;
    // clang can take seconds, and an error must still find the terminal as it was.
    let progress = Progress::waiting(&format!("reading {}", start.request.input.name()));
    let loaded = producer::load(&start.request, &mut |path| {
        has_files = true;
        watch_file(watcher.as_ref(), path);
    });
    drop(progress);
    start.watches &= has_files;
    let app = App::new(start, loaded, began.elapsed())?;

    let session = || {
        let terminal = Terminal::open(&sender)?;
        let queue = Queue::new(move |job| {
            // Sending fails only once the user has left.
            let mut report = |report| drop(sender.send(Event::Report(report)));
            job.run(&mut |path| watch_file(watcher.as_ref(), path), &mut report);
        });
        Session {
            app,
            terminal,
            editor: Editor::default(),
            folder,
            events,
            queue,
        }
        .run(theme)
    };
    session().map_err(|error| Problem::io("cannot use the terminal", &error))
}

struct Session {
    app: App,
    terminal: Terminal,
    editor: Editor,
    /// The working folder that the debugger was started in.
    folder: PathBuf,
    events: Receiver<Event>,
    queue: Queue,
}

impl Session {
    fn run(mut self, theme: &Theme) -> io::Result<()> {
        let mut has_waited = false;
        loop {
            for effect in std::mem::take(&mut self.app.model.effects) {
                match effect {
                    Effect::Work(job) => self.start(job)?,
                    Effect::Copy(text) => self.terminal.copy(&text)?,
                    Effect::Edit(destination) => {
                        let outcome = self.terminal.lend(|| self.editor.open(&destination))?;
                        editing::finish(&mut self.app.model, &destination, outcome);
                    }
                    Effect::Debug(program, function, call) => {
                        let outcome = match program.debugger(function, &call) {
                            Ok(debugger) => self.terminal.lend(|| debug(debugger))?,
                            Err(problem) => Err(problem),
                        };
                        self.app.model.notice = outcome.err().map(|it| it.summary().0.to_owned());
                    }
                    Effect::Suspend => self.terminal.suspend()?,
                    Effect::Quit => {
                        self.wind_down();
                        return Ok(());
                    }
                }
            }
            // Whatever is already waiting is handled first, so a held key never builds up a lag.
            let mut waiting = self.events.try_recv().ok();
            if waiting.is_none()
                && !has_waited
                && let Some(job) = self.app.job_for_small_code()
            {
                self.start(job)?;
                (waiting, has_waited) = (self.events.recv_timeout(GRACE).ok(), true);
            }
            let event = match waiting {
                Some(event) => event,
                None => {
                    self.draw(theme)?;
                    has_waited = false;
                    self.events.recv().map_err(io::Error::other)?
                }
            };
            self.handle(event)?;
        }
    }

    fn draw(&mut self, theme: &Theme) -> io::Result<()> {
        let app = &mut self.app;
        self.terminal
            .draw(|frame| screen::show(frame, app, theme))?;
        let jobs = app.jobs_after_frame();
        jobs.into_iter().try_for_each(|job| self.start(job))
    }

    fn handle(&mut self, event: Event) -> io::Result<()> {
        match event {
            Event::Input(input) => self.app.handle_input(&input),
            Event::InputFailed(error) => return Err(error),
            Event::Signal(signal) => {
                if signal.is_fatal() {
                    self.wind_down();
                }
                self.terminal.obey(signal)?;
            }
            Event::FilesChanged => self.app.model.reload(),
            Event::Report(report) => self.app.handle_report(report),
        }
        Ok(())
    }

    /// Gives the workers a moment to stop their llc and remove its files.
    fn wind_down(&mut self) {
        self.app.stop_work();
        self.app.reducing.stop();
        self.queue.finish(FAREWELL);
    }

    fn start(&mut self, job: Job) -> io::Result<()> {
        // A build may have deleted the folder and made it again, and we would be left in the old one.
        if job.task.lane() == Lane::Loading {
            let _ = std::env::set_current_dir(&self.folder);
        }
        self.queue.push(job)
    }
}

/// Returns when the user leaves it.
fn debug(mut debugger: Debugger) -> Result<(), Problem> {
    match terminal::run(&mut debugger.command) {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(Problem::new(format!("the debugger ended with {status}"))),
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            Err(Problem::new(debugger.if_missing))
        }
        Err(error) => Err(Problem::io("cannot run the debugger", &error)),
    }
}

fn watch_file(watcher: Option<&Watcher>, path: &Path) {
    if let Some(watcher) = watcher {
        watcher.add(path);
    }
}

#[cfg(test)]
#[path = "../tests/ui/mod.rs"]
mod tests;
