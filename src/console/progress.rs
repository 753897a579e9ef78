//! A line on standard error that says how far a long command has got.

use std::io::{self, IsTerminal};
use std::os::unix::fs::FileTypeExt;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{fs, thread};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::text::printable;

/// Work that is over sooner shows nothing.
const DELAY: Duration = Duration::from_millis(400);
const TICK: Duration = Duration::from_millis(100);

const COUNTING: &str = "{msg} {bar:24} {pos}/{len} functions, {elapsed}";
const WAITING: &str = "{spinner} {wide_msg}";

/// The line that is on the screen, or will be after the delay.
static CURRENT: Mutex<Option<ProgressBar>> = Mutex::new(None);

/// The line is removed when this is dropped.
pub(crate) struct Progress(ProgressBar);

impl Progress {
    /// For work on this many functions.
    pub(crate) fn counting(activity: &str, functions: usize) -> Self {
        Self::start(activity, Some(functions as u64), COUNTING)
    }

    /// For work of unknown length.
    pub(crate) fn waiting(activity: &str) -> Self {
        Self::start(activity, None, WAITING)
    }

    fn start(activity: &str, length: Option<u64>, template: &str) -> Self {
        let bar = ProgressBar::with_draw_target(length, ProgressDrawTarget::hidden());
        if io::stderr().is_terminal() && !output_is_piped() {
            bar.set_style(ProgressStyle::with_template(template).expect("it is a constant"));
            bar.set_message(printable(activity).replace('\n', " "));
            *current() = Some(bar.clone());
            let bar = bar.clone();
            thread::spawn(move || show_later(&bar));
        }
        Self(bar)
    }

    /// Changes what the line says.
    pub(crate) fn say(&self, activity: &str) {
        self.0.set_message(printable(activity).replace('\n', " "));
    }

    /// Counts a function when the work on it is done.
    pub(crate) fn count<T>(&self, outcome: T) -> T {
        self.0.inc(1);
        outcome
    }

    /// Removes the line for good.
    pub(crate) fn end(&self) {
        let mut current = current();
        self.0.finish_and_clear();
        *current = None;
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.end();
    }
}

/// Takes the line off the screen while something else is written there.
pub(super) fn aside<T>(write: impl FnOnce() -> T) -> T {
    match &*current() {
        Some(bar) => bar.suspend(write),
        None => write(),
    }
}

fn show_later(bar: &ProgressBar) {
    thread::sleep(DELAY);
    let _turn = current();
    if !bar.is_finished() {
        bar.set_draw_target(ProgressDrawTarget::stderr());
        bar.enable_steady_tick(TICK);
    }
}

/// The other end, such as a pager, may be using the terminal.
fn output_is_piped() -> bool {
    fs::metadata("/dev/stdout").is_ok_and(|output| output.file_type().is_fifo())
}

fn current() -> MutexGuard<'static, Option<ProgressBar>> {
    CURRENT.lock().unwrap_or_else(PoisonError::into_inner)
}
