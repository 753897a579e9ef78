//! Follows one run of llc until it ends or has to be stopped.

use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use dagdbg_trace::{FunctionTrace, StageName};

use super::complaints::Complaints;
use super::gdb::Translator;
use super::process::Process;
use super::{Cancel, Job};
use crate::Error;
use crate::log::{Ending, Reader};

/// Without a timeout, a run is stopped when it has finished no stage for this long.
pub(super) const STALL_LIMIT: Duration = Duration::from_secs(10);

/// A run is stopped before its log can fill the disk.
const MAX_LOG_SIZE: u64 = 2 << 30;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(50);

/// A look at a run that has not ended.
#[derive(Clone, Copy)]
pub struct Progress<'a> {
    session: &'a Session<'a>,
}

impl Progress<'_> {
    /// The stage that llc has reached, if it has reached one.
    pub fn stage(&self) -> Option<StageName> {
        self.session.reader.recording.stage()
    }

    /// How many blocks have been through all DAG stages.
    pub fn blocks(&self) -> usize {
        self.session.reader.recording.finished_blocks()
    }

    /// What has been recorded so far. The more that is, the rarer the calls become.
    pub fn trace(&self) -> FunctionTrace {
        let Session { job, reader, .. } = self.session;
        let mut trace = reader.recording.trace(Ending::Running, None);
        job.label(&mut trace);
        trace
    }
}

pub(super) struct Session<'a> {
    job: &'a Job<'a>,
    reader: Reader,
    translator: Option<Translator>,
    complaints: Complaints,
}

pub(super) struct Outcome {
    pub(super) reader: Reader,
    pub(super) ending: Ending,
    /// Why gdb could not record anything.
    pub(super) gdb_obstacle: Option<String>,
}

impl<'a> Session<'a> {
    pub(super) fn new(job: &'a Job<'a>, reader: Reader, translator: Option<Translator>) -> Self {
        Self {
            job,
            reader,
            translator,
            complaints: Complaints::default(),
        }
    }

    pub(super) fn run(
        mut self,
        command: Command,
        cancel: &Cancel,
        on_progress: &mut impl FnMut(Progress<'_>),
    ) -> Result<Outcome, Error> {
        let mut process = Process::spawn(command)?;
        let limit = self.job.timeout.unwrap_or(STALL_LIMIT);
        let mut since = Instant::now();
        let mut next_report = since;
        let mut reported = 0;
        let mut gdb_obstacle = None;
        let ending = loop {
            let milestones = self.reader.recording.milestones();
            if let Some(status) = process.poll(|line| self.line(line))? {
                gdb_obstacle = self.translator.as_ref().and_then(Translator::obstacle);
                break if gdb_obstacle.is_some() {
                    Ending::EndOfLog
                } else {
                    self.ending(status)?
                };
            }
            let recording = &self.reader.recording;
            if self.job.timeout.is_none() && recording.milestones() > milestones {
                since = Instant::now();
            }
            if cancel.is_cancelled() {
                return Err(Error::Cancelled);
            } else if recording.is_looping() || since.elapsed() > limit {
                break Ending::Stopped(limit);
            } else if process.bytes_read() > MAX_LOG_SIZE {
                break Ending::Died(format!("its log grew past {} GB", MAX_LOG_SIZE >> 30));
            }

            let now = Instant::now();
            if now >= next_report && recording.milestones() > reported {
                reported = recording.milestones();
                on_progress(Progress { session: &self });
                next_report = now + PROGRESS_INTERVAL.max(10 * now.elapsed());
            }
        };
        Ok(Outcome {
            reader: self.reader,
            ending,
            gdb_obstacle,
        })
    }

    fn line(&mut self, line: &str) {
        let translator = self.translator.as_mut();
        if !translator.is_some_and(|translator| translator.line(line, &mut self.reader)) {
            self.complaints.see(line);
            self.reader.line(line);
        }
    }

    fn ending(&self, status: ExitStatus) -> Result<Ending, Error> {
        let status = self
            .translator
            .as_ref()
            .and_then(Translator::status)
            .unwrap_or(status);
        let recording = &self.reader.recording;
        if status.success() {
            Ok(Ending::Success)
        } else if status.code().is_none() || recording.has_crashed() {
            Ok(Ending::Died(status.to_string()))
        } else if recording.milestones() == 0 {
            Err(self.complaints.rejection(status))
        } else {
            Ok(Ending::Died(self.complaints.summary(status)))
        }
    }
}
