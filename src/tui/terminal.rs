//! Taking the terminal over, and giving it back however the program ends.

mod input;

use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Stdout};
use std::process::{Command, ExitStatus};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Sender;
use std::time::Duration;

use crossterm::clipboard::CopyToClipboard;
use crossterm::cursor::Show;
use crossterm::event::{self, DisableMouseCapture, EnableMouseCapture};
use crossterm::terminal::{
    BeginSynchronizedUpdate, EndSynchronizedUpdate, EnterAlternateScreen, LeaveAlternateScreen,
};
use crossterm::{execute, queue, terminal};
use ratatui::Frame;
use ratatui::backend::CrosstermBackend;
use rustix::termios::{OptionalActions, tcgetattr, tcsetattr};
use signal_hook::consts::{SIGCONT, SIGTSTP};

use super::Event;
use input::Reader;

/// A frame that is written in one piece does not flicker, even without synchronized updates.
const BUFFER_SIZE: usize = 1 << 16;

/// Whether the terminal needs restoring. A panic on any thread must be able to ask.
static IS_TAKEN: AtomicBool = AtomicBool::new(false);

type Screen = ratatui::Terminal<CrosstermBackend<BufWriter<Stdout>>>;

/// The terminal in raw mode, until this is dropped.
pub(super) struct Terminal {
    screen: Screen,
    reader: Reader,
}

#[derive(Clone, Copy)]
pub(super) struct Signal(i32);

impl Signal {
    pub(super) fn is_fatal(self) -> bool {
        ![SIGTSTP, SIGCONT].contains(&self.0)
    }
}

impl Terminal {
    /// Takes the terminal over, and starts to send its input and the process's signals.
    pub(super) fn open(events: &Sender<Event>) -> io::Result<Self> {
        input::forward_signals(events.clone())?;
        // The theme has seen to NO_COLOR. crossterm's own answer to it also drops bold and reverse.
        crossterm::style::force_color_output(true);
        let screen = blank_screen()?;
        // This starts to listen for resizes, which must be so before the first frame is measured.
        take()
            .and_then(|()| event::poll(Duration::ZERO))
            .inspect_err(|_| restore())?;
        let reader = Reader::start(events.clone());
        Ok(Self { screen, reader })
    }

    pub(super) fn draw(&mut self, draw: impl FnOnce(&mut Frame<'_>)) -> io::Result<()> {
        // Another thread's panic has given the terminal back, and is printing its report.
        if !IS_TAKEN.load(Ordering::SeqCst) {
            return Ok(());
        }
        // The terminal shows nothing of the frame until it has all of it.
        queue!(self.screen.backend_mut(), BeginSynchronizedUpdate)?;
        self.screen.draw(draw)?;
        execute!(self.screen.backend_mut(), EndSynchronizedUpdate)
    }

    /// Asks the terminal to, so that it also works over SSH.
    pub(super) fn copy(&mut self, text: &str) -> io::Result<()> {
        execute!(io::stdout(), CopyToClipboard::to_clipboard_from(text))
    }

    /// Leaves the terminal, and every key, to a program that `work` runs.
    pub(super) fn lend<T>(&mut self, work: impl FnOnce() -> T) -> io::Result<T> {
        let (outcome, retaken) = self.reader.while_paused(|| {
            restore();
            (work(), take())
        })?;
        retaken?;
        self.screen = blank_screen()?;
        Ok(outcome)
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
        match signal {
            SIGTSTP => self.suspend(),
            // SIGSTOP cannot be caught, and the shell has had the terminal since.
            SIGCONT => {
                renew_raw_mode()?;
                self.screen = blank_screen()?;
                take()
            }
            _ => {
                restore();
                signal_hook::low_level::emulate_default_handler(signal)
            }
        }
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        restore();
    }
}

/// Runs a program that the terminal has been lent to.
pub(super) fn run(command: &mut Command) -> io::Result<ExitStatus> {
    // The IR may have come through a pipe.
    if !io::stdin().is_terminal()
        && let Ok(terminal) = File::options().read(true).write(true).open("/dev/tty")
    {
        command.stdin(terminal);
    }
    command.status()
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

/// crossterm takes raw mode to hold until it is turned off, but turning it off for a moment would
/// echo the keys that are typed in that moment.
fn renew_raw_mode() -> io::Result<()> {
    let mut settings = tcgetattr(io::stdout())?;
    settings.make_raw();
    Ok(tcsetattr(io::stdout(), OptionalActions::Now, &settings)?)
}

/// Gives the terminal back, if it was taken. If that fails, the terminal is gone.
pub(crate) fn restore() {
    if IS_TAKEN.swap(false, Ordering::SeqCst) {
        let _ = terminal::disable_raw_mode();
        let _ = execute!(
            io::stdout(),
            EndSynchronizedUpdate,
            DisableMouseCapture,
            LeaveAlternateScreen,
            Show
        );
    }
}
