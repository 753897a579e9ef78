//! A child process that cannot outlive us.
//!
//! The child leads a session whose terminal we hold the other end of. However we end, even by
//! SIGKILL, the system closes that end and hangs up on the child and on all that it started.
//!
//! Its output goes to a file that we read behind it. LLVM writes its log a word at a time, and
//! with a pipe each word would wake us.

mod traced;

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
use crate::tracer::{Event, Request};
use traced::Traced;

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
    traced: Option<Traced>,
}

/// A line that the child printed, or what the tracer saw it do.
pub(super) enum Output<'o> {
    Line(&'o str),
    Event(Event),
}

impl Process {
    pub(super) fn spawn(launch: Launch) -> Result<Self, Error> {
        Self::spawn_traced(launch, None)
    }

    pub(super) fn spawn_traced(launch: Launch, request: Option<Request>) -> Result<Self, Error> {
        let program = Path::new(launch.command.get_program()).to_owned();
        Self::try_spawn(launch, request).map_err(|error| match Errno::from_io_error(&error) {
            Some(Errno::TXTBSY) => Error::Unfinished(program),
            _ => Error::file(program, error),
        })
    }

    fn try_spawn(mut launch: Launch, request: Option<Request>) -> io::Result<Self> {
        if request.is_some() {
            launch.command = traced::gated(&launch.command);
        }
        let file = tempfile::Builder::new().append(true).tempfile()?;
        let output = File::open(file.path())?;
        let tracing = request
            .map(|it| output.try_clone().map(|output| (it, output)))
            .transpose()?;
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
            traced: tracing.map(|(request, output)| Traced::start(child.id(), request, output)),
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
        self.poll_all(|output| {
            if let Output::Line(line) = output {
                take(line);
            }
        })
    }

    /// The same, with the tracer's events in their places among the lines.
    pub(super) fn poll_all(
        &mut self,
        mut take: impl FnMut(Output<'_>),
    ) -> Result<Option<ExitStatus>, Error> {
        let start = self.bytes_read;
        let bytes = self
            .read()
            .map_err(|error| Error::file("a tool's output", error))?;
        let pending = &mut self.pending;
        let mut pass_on = |piece: traced::Piece<'_>| match piece {
            traced::Piece::Event(event) => take(Output::Event(event)),
            traced::Piece::Bytes(bytes) => split_lines(pending, bytes, &mut take),
        };
        match &mut self.traced {
            Some(traced) => traced.merge(start, &bytes, pass_on),
            None => pass_on(traced::Piece::Bytes(&bytes)),
        }
        let is_over = bytes.is_empty() && self.status.is_some();
        if (is_over && !self.pending.is_empty()) || self.pending.len() as u64 > 64 * CHUNK {
            take(Output::Line(&clean(&std::mem::take(&mut self.pending))));
        }
        if (bytes.len() as u64) < CHUNK && self.status.is_none() {
            std::thread::sleep(PAUSE);
        }
        Ok(self.status.filter(|_| is_over))
    }

    fn read(&mut self) -> io::Result<Vec<u8>> {
        // In this order, a status means that all output is in the file.
        self.status = match &mut self.traced {
            _ if self.status.is_some() => self.status,
            Some(traced) => traced.status()?,
            None => self.child.try_wait()?,
        };
        let mut bytes = Vec::new();
        self.bytes_read += (&self.output).take(CHUNK).read_to_end(&mut bytes)? as u64;
        Ok(bytes)
    }
}

/// Hands over each line that `bytes` end, and keeps the start of the next.
fn split_lines(pending: &mut Vec<u8>, bytes: &[u8], take: &mut impl FnMut(Output<'_>)) {
    let (ended, rest) = bytes.split_at(memchr::memrchr(b'\n', bytes).map_or(0, |end| end + 1));
    if !ended.is_empty() {
        pending.extend(ended);
        for line in pending.split_inclusive(|&byte| byte == b'\n') {
            take(Output::Line(&clean(line)));
        }
        pending.clear();
    }
    pending.extend(rest);
}

impl Drop for Process {
    fn drop(&mut self) {
        // Once the child has been waited for, its number may be someone else's.
        if self.status.is_some() || self.traced.as_ref().is_some_and(Traced::has_ended) {
            return;
        }
        let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        let _ = match &mut self.traced {
            Some(traced) => traced.wait().map(drop),
            None => self.child.wait().map(drop),
        };
    }
}

fn io_error(error: pty_process::Error) -> io::Error {
    match error {
        pty_process::Error::Io(error) => error,
        other => io::Error::other(other),
    }
}
