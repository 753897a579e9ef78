//! Follows one run of llc until it ends or has to be stopped.

use std::process::ExitStatus;
use std::time::{Duration, Instant};

use super::complaints::Complaints;
use super::gdb::Translator;
use super::process::Process;
use super::recorder::Recorder;
use super::{Launch, Progress};
use crate::Error;
use crate::log::{Ending, Reader};

/// Without a timeout, a run is stopped when it has finished no stage for this long.
pub(super) const STALL_LIMIT: Duration = Duration::from_secs(10);

/// A run is stopped before its log can fill the disk.
const MAX_LOG_SIZE: u64 = 2 << 30;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(50);

pub(super) struct Session<'a> {
    recorder: &'a Recorder<'a>,
    is_stand_in: bool,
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
    pub(super) fn new(
        recorder: &'a Recorder<'a>,
        is_stand_in: bool,
        reader: Reader,
        translator: Option<Translator>,
    ) -> Self {
        Self {
            recorder,
            is_stand_in,
            reader,
            translator,
            complaints: Complaints::default(),
        }
    }

    pub(super) fn run(
        mut self,
        launch: Launch,
        on_progress: &mut impl FnMut(Progress<'_>),
    ) -> Result<Outcome, Error> {
        let mut process = Process::spawn(launch)?;
        let Recorder { job, cancel, .. } = self.recorder;
        let limit = self.recorder.time_limit();
        let mut since = Instant::now();
        let mut next_report = since;
        let mut reported = 0;
        let mut gdb_obstacle = None;
        let ending = loop {
            let (milestones, bytes) = (self.reader.recording.milestones(), process.bytes_read());
            if let Some(status) = process.poll(|line| self.line(line))? {
                gdb_obstacle = self.translator.as_ref().and_then(Translator::obstacle);
                break if gdb_obstacle.is_some() {
                    Ending::EndOfLog
                } else {
                    self.ending(status)?
                };
            }
            let recording = &self.reader.recording;
            let others_advance = self.reader.is_elsewhere() && process.bytes_read() > bytes;
            if job.timeout.is_none() && (recording.milestones() > milestones || others_advance) {
                since = Instant::now();
            }
            if cancel.is_cancelled() {
                return Err(Error::Cancelled);
            } else if recording.is_looping() || since.elapsed() > limit {
                break Ending::Stopped(limit);
            } else if process.bytes_read() > MAX_LOG_SIZE {
                break Ending::Died(format!(
                    "its log grew past the limit of {} GiB",
                    MAX_LOG_SIZE >> 30
                ));
            }

            let now = Instant::now();
            if now >= next_report && recording.milestones() > reported {
                reported = recording.milestones();
                on_progress(Progress::running(
                    self.recorder,
                    recording,
                    self.is_stand_in,
                ));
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
