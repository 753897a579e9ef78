//! A program on a pseudo-terminal, and the screen that its output makes.

use std::io::{Read, Write};
use std::num::NonZeroU16;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, ExitStatus, PtyPair, PtySize};
use rustix::process::{Pid, Signal};

const COLUMNS: NonZeroU16 = NonZeroU16::new(160).unwrap();
const ROWS: NonZeroU16 = NonZeroU16::new(40).unwrap();
/// Only ends a test that would otherwise hang.
const GIVE_UP: Duration = Duration::from_secs(60);
/// How often to look at what makes no output, such as an exit.
const LOOK_AGAIN: Duration = Duration::from_millis(10);

const BEGIN_FRAME: &[u8] = b"\x1b[?2026h";
const END_FRAME: &[u8] = b"\x1b[?2026l";

pub(crate) struct Pty {
    pair: PtyPair,
    child: Box<dyn Child + Send + Sync>,
    keyboard: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    written: Vec<u8>,
    /// How much of that the screen shows.
    shown: usize,
    parser: vt100::Parser,
    first_settings: String,
}

impl Pty {
    pub(crate) fn spawn(command: CommandBuilder) -> Self {
        let pair = portable_pty::native_pty_system()
            .openpty(size(COLUMNS.get(), ROWS.get()))
            .unwrap();
        let mut reader = pair.master.try_clone_reader().unwrap();
        let (sender, output) = mpsc::channel();
        thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = reader.read(&mut buffer) {
                sender.send(buffer[..length].to_vec()).ok();
            }
        });
        Self {
            first_settings: settings(&pair),
            keyboard: pair.master.take_writer().unwrap(),
            child: pair.slave.spawn_command(command).unwrap(),
            parser: vt100::Parser::new(ROWS, COLUMNS, 0),
            written: Vec::new(),
            shown: 0,
            output,
            pair,
        }
    }

    pub(crate) fn send(&mut self, keys: &str) {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
    }

    pub(crate) fn resize(&mut self, columns: u16, rows: u16) {
        self.parser
            .set_size(rows.try_into().unwrap(), columns.try_into().unwrap());
        self.pair.master.resize(size(columns, rows)).unwrap();
    }

    pub(crate) fn pid(&self) -> Pid {
        Pid::from_raw(self.child.process_id().unwrap() as i32).unwrap()
    }

    pub(crate) fn signal(&self, signal: Signal) {
        rustix::process::kill_process(self.pid(), signal).unwrap();
    }

    pub(crate) fn screen(&self) -> &vt100::Screen {
        self.parser.screen()
    }

    pub(crate) fn text(&self) -> String {
        self.screen().contents()
    }

    /// Does what a shell does when its job stops.
    pub(crate) fn leave_raw_mode(&self) {
        let terminal = std::fs::File::open(self.pair.master.tty_name().unwrap()).unwrap();
        let mut stty = std::process::Command::new("stty");
        assert!(stty.arg("sane").stdin(terminal).status().unwrap().success());
    }

    pub(crate) fn is_raw(&self) -> bool {
        !settings(&self.pair).contains("ICANON")
    }

    pub(crate) fn is_taken(&self) -> bool {
        self.screen().alternate_screen() && settings(&self.pair) != self.first_settings
    }

    pub(crate) fn has_ever_left_its_screen(&self) -> bool {
        String::from_utf8_lossy(&self.written).contains("\x1b[?1049l")
    }

    #[track_caller]
    pub(crate) fn wait_for(&mut self, text: &str) {
        self.wait_until(text, |pty| pty.text().contains(text));
    }

    #[track_caller]
    pub(crate) fn wait_until_restored(&mut self) {
        self.wait_until("the terminal to be restored", |pty| {
            let screen = pty.screen();
            !screen.alternate_screen()
                && !screen.hide_cursor()
                && screen.mouse_protocol_mode() == vt100::MouseProtocolMode::None
                && settings(&pty.pair) == pty.first_settings
        });
    }

    #[track_caller]
    pub(crate) fn wait_for_exit(&mut self) -> ExitStatus {
        self.wait_until("the exit", |pty| pty.child.try_wait().unwrap().is_some());
        self.child.wait().unwrap()
    }

    #[track_caller]
    pub(crate) fn wait_until(&mut self, what: &str, mut holds: impl FnMut(&mut Self) -> bool) {
        let began = Instant::now();
        while !holds(self) {
            assert!(
                began.elapsed() < GIVE_UP,
                "waited in vain for {what}:\n{}",
                self.text()
            );
            if let Ok(bytes) = self.output.recv_timeout(LOOK_AGAIN) {
                self.written.extend(bytes);
                self.show_whole_frames();
            }
        }
    }

    /// Holds back a frame that is still arriving, as a terminal does, so that no test judges it.
    fn show_whole_frames(&mut self) {
        let new = &self.written[self.shown..];
        let last = |mark: &[u8]| new.windows(mark.len()).rposition(|it| it == mark);
        let unfinished = last(BEGIN_FRAME).filter(|&begin| Some(begin) > last(END_FRAME));
        let whole = &new[..unfinished.unwrap_or(new.len())];
        self.parser.process(whole);
        self.shown += whole.len();
    }
}

impl Drop for Pty {
    fn drop(&mut self) {
        if self.child.try_wait().is_ok_and(|status| status.is_none()) {
            self.signal(Signal::KILL);
            self.child.wait().ok();
        }
    }
}

fn size(cols: u16, rows: u16) -> PtySize {
    PtySize {
        rows,
        cols,
        ..PtySize::default()
    }
}

fn settings(pair: &PtyPair) -> String {
    format!("{:?}", pair.master.get_termios().unwrap().local_flags)
}
