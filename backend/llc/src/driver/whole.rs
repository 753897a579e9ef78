//! A run on a whole module, of which only the outcome matters.

use std::time::{Duration, Instant};

use dagdbg_trace::Name;

use super::complaints::Complaints;
use super::process::Process;
use super::session::STALL_LIMIT;
use super::{Cancel, Launch};
use crate::Error;

/// Has every build of llc print each pass that it starts, with the function. So the last such line
/// names the function at fault, even when llc hangs or dies without a word.
pub(super) const NAMES_FUNCTIONS: &str = "-debug-pass=Executions";

/// What came of compiling a whole module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Assembled {
    /// All that llc wrote.
    Text(String),
    /// llc crashed, gave up or was stopped.
    Failed {
        /// The function that it was working on, if it was on one.
        function: Option<Name>,
        /// How it ended.
        message: String,
    },
}

/// Returns the failure, if there is one.
pub(super) fn run(
    launch: Launch,
    timeout: Option<Duration>,
    cancel: &Cancel,
) -> Result<Option<Assembled>, Error> {
    let mut process = Process::spawn(launch)?;
    let mut output = Output::default();
    let mut since = Instant::now();
    let message = loop {
        let passes = output.passes;
        match process.poll(|line| output.see(line))? {
            Some(status) if status.success() => return Ok(None),
            Some(status) if output.passes == 0 && status.code().is_some() => {
                return Err(output.complaints.rejection(status));
            }
            Some(status) => break output.complaints.summary(status),
            None if cancel.is_cancelled() => return Err(Error::Cancelled),
            None if timeout.is_none() && output.passes > passes => since = Instant::now(),
            None if since.elapsed() > timeout.unwrap_or(STALL_LIMIT) => {
                let seconds = timeout.unwrap_or(STALL_LIMIT).as_secs_f64();
                break format!("llc was stopped after {seconds} s");
            }
            None => {}
        }
    };
    let function = output.function;
    Ok(Some(Assembled::Failed { function, message }))
}

#[derive(Default)]
struct Output {
    passes: usize,
    function: Option<Name>,
    complaints: Complaints,
}

impl Output {
    fn see(&mut self, line: &str) {
        if let Some((_, pass)) = line.split_once(" Executing Pass '") {
            self.passes += 1;
            // llc carries on after some errors, and the function of the first is the one at fault.
            if self.complaints.error.is_none()
                && let Some((_, function)) = pass.split_once("' on Function '")
            {
                self.function = function.strip_suffix("'...").map(Name::from);
            }
        } else if !line.starts_with('[') {
            self.complaints.see(line);
        }
    }
}
