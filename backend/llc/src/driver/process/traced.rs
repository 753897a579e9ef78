//! The thread that traces a child, and the merging of its events into the child's output.

use std::collections::VecDeque;
use std::fs::File;
use std::io;
use std::process::{Command, ExitStatus};
use std::sync::mpsc::{self, Receiver};
use std::thread::JoinHandle;

use crate::tracer::{self, Event, Notice, Request};

pub(super) struct Traced {
    /// Only it may wait for the child, since any wait could take a stop away from it.
    thread: Option<JoinHandle<io::Result<ExitStatus>>>,
    notices: Receiver<Notice>,
    /// Those for output that has not been read yet.
    early: VecDeque<Notice>,
    /// Whether the output at hand is what the tracer has asked for.
    is_hidden: bool,
}

pub(super) enum Piece<'p> {
    Bytes(&'p [u8]),
    Event(Event),
}

/// The same command, which first waits for the tracer.
pub(super) fn gated(command: &Command) -> Command {
    let mut gated = Command::new("/bin/sh");
    gated
        .args(["-c", tracer::GATE])
        .arg(command.get_program())
        .args(command.get_args());
    gated.envs(
        command
            .get_envs()
            .filter_map(|(name, value)| Some((name, value?))),
    );
    if let Some(folder) = command.get_current_dir() {
        gated.current_dir(folder);
    }
    gated
}

impl Traced {
    pub(super) fn start(child: u32, request: Request, output: File) -> Self {
        let (sender, notices) = mpsc::channel();
        Self {
            thread: Some(std::thread::spawn(move || {
                tracer::trace(child, request, output, &sender)
            })),
            notices,
            early: VecDeque::new(),
            is_hidden: false,
        }
    }

    pub(super) fn has_ended(&self) -> bool {
        self.thread.as_ref().is_none_or(JoinHandle::is_finished)
    }

    pub(super) fn status(&mut self) -> io::Result<Option<ExitStatus>> {
        self.has_ended().then(|| self.wait()).transpose()
    }

    pub(super) fn wait(&mut self) -> io::Result<ExitStatus> {
        let thread = self.thread.take().ok_or(io::ErrorKind::NotFound)?;
        thread
            .join()
            .unwrap_or_else(|_| Err(io::Error::other("the tracer has a bug")))
    }

    /// `bytes` were read from `offset` on. The tracer sends a notice before the child may print
    /// past it, so all that belong among them have arrived.
    pub(super) fn merge(
        &mut self,
        mut offset: u64,
        mut bytes: &[u8],
        mut take: impl FnMut(Piece<'_>),
    ) {
        self.early.extend(self.notices.try_iter());
        let end = offset + bytes.len() as u64;
        loop {
            let notice = self.early.pop_front_if(|it| it.offset <= end);
            let until = notice.as_ref().map_or(end, |it| it.offset.max(offset));
            let before;
            (before, bytes) = bytes.split_at((until - offset) as usize);
            if !self.is_hidden {
                take(Piece::Bytes(before));
            }
            let Some(Notice { event, .. }) = notice else {
                return;
            };
            (offset, self.is_hidden) = (until, event.is_none());
            event.into_iter().for_each(|it| take(Piece::Event(it)));
        }
    }
}
