//! Follows one run of llc until it ends or has to be stopped.

use std::process::ExitStatus;
use std::time::{Duration, Instant};

use super::complaints::Complaints;
use super::process::{Output, Process};
use super::recorder::Recorder;
use super::{Launch, Progress};
use crate::Error;
use crate::log::{Ending, Reader};
use crate::tracer::{Request, Translator};

/// Without a timeout, a run is stopped when it has finished no stage for this long.
pub(super) const STALL_LIMIT: Duration = Duration::from_secs(10);

/// A run is stopped before its log can fill the disk.
const MAX_LOG_SIZE: u64 = 2 << 30;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(50);

pub(super) struct Session<'a> {
    recorder: &'a Recorder<'a>,
    is_stand_in: bool,
    reader: Reader,
    translator: Translator,
    complaints: Complaints,
}

pub(super) struct Outcome {
    pub(super) reader: Reader,
    pub(super) ending: Ending,
    pub(super) translator: Translator,
}

impl<'a> Session<'a> {
    pub(super) fn new(
        recorder: &'a Recorder<'a>,
        is_stand_in: bool,
        reader: Reader,
        translator: Translator,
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
        request: Option<Request>,
        on_progress: &mut impl FnMut(Progress<'_>),
    ) -> Result<Outcome, Error> {
        let mut process = Process::spawn_traced(launch, request)?;
        let Recorder { job, cancel, .. } = self.recorder;
        let limit = self.recorder.time_limit();
        let mut since = Instant::now();
        let mut next_report = since;
        let mut reported = 0;
        let ending = loop {
            let (milestones, bytes) = (self.reader.recording.milestones(), process.bytes_read());
            let mut has_events = false;
            let take = |output: Output<'_>| match output {
                Output::Line(line) => self.line(line),
                Output::Event(event) => {
                    has_events = true;
                    self.translator.event(event, &mut self.reader);
                }
            };
            if let Some(status) = process.poll_all(take)? {
                break self.ending(status)?;
            }
            let recording = &self.reader.recording;
            let others_advance = self.reader.is_elsewhere() && process.bytes_read() > bytes;
            // The tracer slows llc down, but only until it is overwhelmed.
            let is_traced = has_events && !self.translator.is_overwhelmed;
            if job.timeout.is_none()
                && (recording.milestones() > milestones || others_advance || is_traced)
            {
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
            translator: self.translator,
        })
    }

    fn line(&mut self, line: &str) {
        self.complaints.see(line);
        self.reader.line(line);
    }

    fn ending(&self, status: ExitStatus) -> Result<Ending, Error> {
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
