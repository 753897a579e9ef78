//! The debugger on a pseudo-terminal, and the moment at which each of its frames arrives.

use std::fs;
use std::io::{Read, Write};
use std::num::NonZeroU16;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, PtyPair, PtySize};

use crate::Bench;
use crate::measure::megabytes;

const COLUMNS: NonZeroU16 = NonZeroU16::new(140).unwrap();
const ROWS: NonZeroU16 = NonZeroU16::new(40).unwrap();
/// It is there even if the frame has changed nothing.
const END_OF_FRAME: &[u8] = b"\x1b[?2026l";
const GIVE_UP: Duration = Duration::from_secs(120);

pub(crate) struct Screen {
    _pair: PtyPair,
    child: Box<dyn Child + Send + Sync>,
    keyboard: Box<dyn Write + Send>,
    frames: Receiver<Frame>,
    parser: vt100::Parser,
    pub(crate) started: Instant,
}

struct Frame {
    bytes: Vec<u8>,
    arrived: Instant,
}

impl Screen {
    pub(crate) fn open(bench: &Bench, arguments: &[&str]) -> Self {
        let size = PtySize {
            rows: ROWS.get(),
            cols: COLUMNS.get(),
            ..PtySize::default()
        };
        let pair = portable_pty::native_pty_system().openpty(size).unwrap();
        let mut command = CommandBuilder::new(&bench.options.dagdbg);
        command.cwd(std::env::current_dir().unwrap());
        // With a theme named, it does not wait for this terminal to tell its colours.
        command.args(["--theme", "dark"]);
        command.args(arguments);
        command.env("DAGDBG_SETTINGS", "");
        command.env("TERM", "xterm-256color");
        command.env("COLORTERM", "truecolor");
        let reader = pair.master.try_clone_reader().unwrap();
        let (sender, frames) = mpsc::channel();
        thread::spawn(move || read_frames(reader, &sender));
        Self {
            keyboard: pair.master.take_writer().unwrap(),
            started: Instant::now(),
            child: pair.slave.spawn_command(command).unwrap(),
            parser: vt100::Parser::new(ROWS, COLUMNS, 0),
            frames,
            _pair: pair,
        }
    }

    /// When the next frame arrived that shows this text.
    pub(crate) fn wait_for(&mut self, text: &str) -> Instant {
        loop {
            let arrived = self.next_frame(GIVE_UP);
            let screen = self.parser.screen().contents();
            let arrived = arrived.unwrap_or_else(|| panic!("no `{text}` came on:\n{screen}"));
            if screen.contains(text) {
                return arrived;
            }
        }
    }

    /// Waits until nothing has been drawn for this long.
    pub(crate) fn rest(&mut self, quiet: Duration) {
        while self.next_frame(quiet).is_some() {}
    }

    pub(crate) fn shows(&self, text: &str) -> bool {
        self.parser.screen().contents().contains(text)
    }

    /// Types without timing.
    pub(crate) fn type_text(&mut self, text: &str) {
        self.keyboard.write_all(text.as_bytes()).unwrap();
        self.rest(Duration::from_millis(100));
    }

    /// The time from a key to the end of its frame.
    pub(crate) fn press(&mut self, key: &str) -> Duration {
        // A frame that a worker's report brings must not be taken for the key's.
        loop {
            let was_idle = self.is_idle();
            if self.next_frame(Duration::from_millis(1)).is_none() && was_idle && self.is_idle() {
                break;
            }
        }
        let pressed = Instant::now();
        self.keyboard.write_all(key.as_bytes()).unwrap();
        self.wait_for("") - pressed
    }

    /// A field of Linux's `/proc/PID/status`, in megabytes.
    pub(crate) fn memory(&self, field: &str) -> f64 {
        let path = format!("/proc/{}/status", self.child.process_id().unwrap());
        let status = fs::read_to_string(path).unwrap();
        let line = status.lines().find(|line| line.starts_with(field)).unwrap();
        megabytes(line.split_whitespace().nth(1).unwrap().parse().unwrap())
    }

    /// Whether none of the debugger's threads is running, or waiting for a processor.
    fn is_idle(&self) -> bool {
        let folder = format!("/proc/{}/task", self.child.process_id().unwrap());
        let threads = fs::read_dir(folder).unwrap().flatten();
        let mut states = threads.flat_map(|it| fs::read_to_string(it.path().join("stat")));
        !states.any(|state| state.contains(") R "))
    }

    fn next_frame(&mut self, patience: Duration) -> Option<Instant> {
        let frame = self.frames.recv_timeout(patience).ok()?;
        self.parser.process(&frame.bytes);
        Some(frame.arrived)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// The time is taken here, so that it does not include our own reading of the frame.
fn read_frames(mut terminal: impl Read, frames: &Sender<Frame>) {
    let mut bytes = Vec::new();
    let mut buffer = [0; 1 << 16];
    while let Ok(length @ 1..) = terminal.read(&mut buffer) {
        bytes.extend(&buffer[..length]);
        if bytes.ends_with(END_OF_FRAME) {
            let (bytes, arrived) = (std::mem::take(&mut bytes), Instant::now());
            let _ = frames.send(Frame { bytes, arrived });
        }
    }
}
