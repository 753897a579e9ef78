//! Taking the terminal over, and giving it back however the program ends.

use std::io::{self, BufWriter, Stdout};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Sender;
use std::thread;
use std::time::Duration;

use crossterm::clipboard::CopyToClipboard;
use crossterm::cursor::Show;
use crossterm::event::{self, DisableMouseCapture, EnableMouseCapture};
use crossterm::terminal::{EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{execute, terminal};
use ratatui::Frame;
use ratatui::backend::CrosstermBackend;
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP};
use signal_hook::iterator::Signals;

use super::Event;

/// A frame that is written in one piece does not flicker.
const BUFFER_SIZE: usize = 1 << 16;

/// Whether the terminal needs restoring. A panic on any thread must be able to ask.
static IS_TAKEN: AtomicBool = AtomicBool::new(false);

type Screen = ratatui::Terminal<CrosstermBackend<BufWriter<Stdout>>>;

/// The terminal in raw mode, until this is dropped.
pub(super) struct Terminal {
    screen: Screen,
}

#[derive(Clone, Copy)]
pub(super) struct Signal(i32);

impl Signal {
    pub(super) fn is_fatal(self) -> bool {
        self.0 != SIGTSTP
    }
}

impl Terminal {
    /// Takes the terminal over, and starts to send its input and the process's signals.
    pub(super) fn open(events: &Sender<Event>) -> io::Result<Self> {
        forward_signals(events.clone())?;
        // The theme has seen to NO_COLOR. crossterm's own answer to it also drops bold and reverse.
        crossterm::style::force_color_output(true);
        let terminal = Self {
            screen: blank_screen()?,
        };
        take()?;
        // This starts to listen for resizes, which must be so before the first frame is measured.
        event::poll(Duration::ZERO)?;
        forward_input(events.clone());
        Ok(terminal)
    }

    pub(super) fn draw(&mut self, draw: impl FnOnce(&mut Frame<'_>)) -> io::Result<()> {
        // Another thread's panic has given the terminal back, and is printing its report.
        if !IS_TAKEN.load(Ordering::SeqCst) {
            return Ok(());
        }
        self.screen.draw(draw).map(drop)
    }

    /// Asks the terminal to, so that it also works over SSH.
    pub(super) fn copy(&mut self, text: &str) -> io::Result<()> {
        execute!(io::stdout(), CopyToClipboard::to_clipboard_from(text))
    }

    /// Does what Ctrl-Z does outside raw mode, and returns when the shell resumes the job.
    pub(super) fn suspend(&mut self) -> io::Result<()> {
        restore();
        rustix::process::kill_current_process_group(rustix::process::Signal::STOP)?;
        self.screen = blank_screen()?;
        take()
    }

    /// Does what a signal would have done had it not been caught.
    pub(super) fn obey(&mut self, Signal(signal): Signal) -> io::Result<()> {
        if signal == SIGTSTP {
            return self.suspend();
        }
        restore();
        signal_hook::low_level::emulate_default_handler(signal)
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        restore();
    }
}

fn blank_screen() -> io::Result<Screen> {
    let output = BufWriter::with_capacity(BUFFER_SIZE, io::stdout());
    Screen::new(CrosstermBackend::new(output))
}

fn take() -> io::Result<()> {
    terminal::enable_raw_mode()?;
    IS_TAKEN.store(true, Ordering::SeqCst);
    let clear = terminal::Clear(terminal::ClearType::All);
    execute!(
        io::stdout(),
        EnterAlternateScreen,
        clear,
        EnableMouseCapture
    )
}

/// Gives the terminal back, if it was taken. If that fails, the terminal is gone.
pub(crate) fn restore() {
    if IS_TAKEN.swap(false, Ordering::SeqCst) {
        let _ = terminal::disable_raw_mode();
        let _ = execute!(
            io::stdout(),
            DisableMouseCapture,
            LeaveAlternateScreen,
            Show
        );
    }
}

fn forward_signals(events: Sender<Event>) -> io::Result<()> {
    let mut signals = Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP])?;
    thread::spawn(move || {
        let mut signals = signals.forever().map(Signal);
        signals.try_for_each(|signal| events.send(Event::Signal(signal)).ok())
    });
    Ok(())
}

fn forward_input(events: Sender<Event>) {
    thread::spawn(move || {
        loop {
            match event::read() {
                // Nothing depends on where the pointer hovers, so that need not cost a frame.
                Ok(event::Event::Mouse(mouse)) if mouse.kind.is_moved() => {}
                Ok(input) => events.send(Event::Input(input)).ok()?,
                Err(error) => return events.send(Event::InputFailed(error)).ok(),
            }
        }
    });
}
