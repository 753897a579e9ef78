//! A child process that cannot outlive us.
//!
//! The child leads a session whose terminal we hold the other end of. However we end, even by
//! SIGKILL, the system closes that end and hangs up on the child and on all that it started.
//!
//! Its output goes to a file that we read behind it. LLVM writes its log a word at a time, and
//! with a pipe each word would wake us.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::process::{Child, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use rustix::io::Errno;
use rustix::process::{Pid, Signal, kill_process_group};

use super::{Cancel, Launch, launch};
use crate::Error;
use crate::syntax::text::clean;

const PAUSE: Duration = Duration::from_millis(4);

/// How much is read before the caller gets a turn.
const CHUNK: u64 = 256 << 10;

pub(super) struct Process {
    child: Child,
    _terminal: pty_process::blocking::Pty,
    output: File,
    /// The start of a line whose end has not been written yet.
    pending: Vec<u8>,
    bytes_read: u64,
    status: Option<ExitStatus>,
}

impl Process {
    pub(super) fn spawn(launch: Launch) -> Result<Self, Error> {
        let program = Path::new(launch.command.get_program()).to_owned();
        Self::try_spawn(launch).map_err(|error| match Errno::from_io_error(&error) {
            Some(Errno::TXTBSY) => Error::Unfinished(program),
            _ => Error::file(program, error),
        })
    }

    fn try_spawn(launch: Launch) -> io::Result<Self> {
        let file = tempfile::Builder::new().append(true).tempfile()?;
        let output = File::open(file.path())?;
        let sink = file.into_file();
        let (terminal, childs_end) = pty_process::blocking::open().map_err(io_error)?;
        let command = pty_process::blocking::Command::from(launch.command)
            .stdin(launch.stdin.map_or(Stdio::null(), Stdio::from))
            .stdout(launch.stdout.map_or_else(|| sink.try_clone(), Ok)?)
            .stderr(sink);
        let child = match launch.writable {
            Some(folder) => launch::with_writes_limited(&folder, || command.spawn(childs_end)),
            None => command.spawn(childs_end),
        };
        let child = child.map_err(io_error)?;
        #[cfg(target_os = "linux")]
        if let Some(seconds) = launch.seconds {
            launch::limit_resources(&child, seconds);
        }
        Ok(Self {
            child,
            _terminal: terminal,
            output,
            pending: Vec::new(),
            bytes_read: 0,
            status: None,
        })
    }

    /// Runs a command to its end, and returns how it ended and what it printed. One that takes
    /// longer than `limit` has no status.
    pub(super) fn run(
        launch: Launch,
        limit: Duration,
        cancel: &Cancel,
    ) -> Result<(Option<ExitStatus>, Vec<String>), Error> {
        const MAX_LINES: usize = 20_000;
        let start = Instant::now();
        let mut process = Self::spawn(launch)?;
        let mut lines = Vec::new();
        loop {
            let status = process
                .poll(|line| lines.extend((lines.len() < MAX_LINES).then(|| line.to_owned())))?;
            if cancel.is_cancelled() {
                return Err(Error::Cancelled);
            }
            if status.is_some() || start.elapsed() > limit {
                return Ok((status, lines));
            }
        }
    }

    pub(super) fn bytes_read(&self) -> u64 {
        self.bytes_read
    }

    /// Hands over some new lines, or waits a moment for them. Returns the status after the last.
    pub(super) fn poll(&mut self, mut take: impl FnMut(&str)) -> Result<Option<ExitStatus>, Error> {
        let length = self
            .read()
            .map_err(|error| Error::file("a tool's output", error))?;
        let is_over = length == 0 && self.status.is_some();
        let is_whole = is_over || self.pending.len() as u64 > 64 * CHUNK;
        let last_end = memchr::memrchr(b'\n', &self.pending).map_or(0, |end| end + 1);
        let end = if is_whole {
            self.pending.len()
        } else {
            last_end
        };
        for line in self.pending[..end].split_inclusive(|&byte| byte == b'\n') {
            take(&clean(line));
        }
        self.pending.drain(..end);
        if (length as u64) < CHUNK && self.status.is_none() {
            std::thread::sleep(PAUSE);
        }
        Ok(self.status.filter(|_| is_over))
    }

    fn read(&mut self) -> io::Result<usize> {
        // In this order, a status means that all output is in the file.
        self.status = self.child.try_wait()?;
        let length = (&self.output).take(CHUNK).read_to_end(&mut self.pending)?;
        self.bytes_read += length as u64;
        Ok(length)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Once the child has been waited for, its number may be someone else's.
        if self.status.is_none() {
            let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
            let _ = self.child.wait();
        }
    }
}

fn io_error(error: pty_process::Error) -> io::Error {
    match error {
        pty_process::Error::Io(error) => error,
        other => io::Error::other(other),
    }
}
