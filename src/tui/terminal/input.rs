//! The threads that wait for keys and signals, and keeping them out of another program's way.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;

use crossterm::event;
use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGURG, SIGWINCH};
use signal_hook::iterator::Signals;
use signal_hook::low_level::{emulate_default_handler, raise};

use super::Signal;
use crate::tui::Event;

/// Whether another program has the terminal, so that the main thread is not there to be told.
static IS_LENT: AtomicBool = AtomicBool::new(false);

/// Ends a loan. As a signal it queues behind the Ctrl-C that ended the other program, which would
/// otherwise be taken as meant for this one.
const RETURNED: i32 = SIGURG;

/// The thread that reads the terminal.
pub(super) struct Reader {
    pauses: Sender<Pause>,
}

/// Each side speaks by dropping its end, so neither waits for a thread that is gone.
struct Pause {
    stopped: Sender<()>,
    resumed: Receiver<()>,
}

impl Reader {
    pub(super) fn start(events: Sender<Event>) -> Self {
        let (pauses, requests) = mpsc::channel();
        thread::spawn(move || forward_input(&events, &requests));
        Self { pauses }
    }

    /// Reads nothing while `work` runs.
    pub(super) fn while_paused<T>(&self, work: impl FnOnce() -> T) -> io::Result<T> {
        let (stopped, has_stopped) = mpsc::channel();
        let (resume, resumed) = mpsc::channel();
        drop(self.pauses.send(Pause { stopped, resumed }));
        // A read can't be cancelled, but it returns for a resize.
        raise(SIGWINCH)?;
        let _ = has_stopped.recv();

        IS_LENT.store(true, Ordering::SeqCst);
        let outcome = work();
        raise(RETURNED)?;
        drop(resume);
        Ok(outcome)
    }
}

fn forward_input(events: &Sender<Event>, pauses: &Receiver<Pause>) -> Option<()> {
    loop {
        match event::read() {
            // Nothing depends on where the pointer hovers, so that need not cost a frame.
            Ok(event::Event::Mouse(mouse)) if mouse.kind.is_moved() => {}
            Ok(input) => events.send(Event::Input(input)).ok()?,
            Err(error) => return events.send(Event::InputFailed(error)).ok(),
        }
        if let Ok(Pause { stopped, resumed }) = pauses.try_recv() {
            drop(stopped);
            let _ = resumed.recv();
        }
    }
}

pub(super) fn forward_signals(events: Sender<Event>) -> io::Result<()> {
    let mut signals = Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGCONT, RETURNED])?;
    thread::spawn(move || {
        for signal in signals.forever() {
            match (signal, IS_LENT.load(Ordering::SeqCst)) {
                (RETURNED, _) => IS_LENT.store(false, Ordering::SeqCst),
                (SIGINT | SIGQUIT | SIGCONT, true) => {}
                // The shell sees a job stop only when this process does.
                (_, true) => drop(emulate_default_handler(signal)),
                (_, false) => drop(events.send(Event::Signal(Signal(signal)))),
            }
        }
    });
    Ok(())
}
