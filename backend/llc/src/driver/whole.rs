//! A run on a whole module, of which only the outcome matters.

use std::time::{Duration, Instant};

use dagdbg_trace::Name;

use super::complaints::Complaints;
use super::files::Files;
use super::process::Process;
use super::session::STALL_LIMIT;
use super::{Cancel, Launch, Options};
use crate::Error;
use crate::syntax::text::ir_name;

/// Has every build of llc print each pass that it starts, with the function. So the last such line
/// names the function at fault, even when llc hangs or dies without a word.
pub(super) const NAMES_FUNCTIONS: &str = "-debug-pass=Executions";

/// Naming the passes halves llc's speed, which is worth avoiding for more IR than this.
pub(super) const LARGE: usize = 1 << 20;

/// A quiet run shows its progress only by its output, and is given up when that stands still.
const QUIET_LIMIT: Duration = Duration::from_secs(4);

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

/// Tries without [`NAMES_FUNCTIONS`]. That settles it if llc succeeds, or if it crashes and says on
/// which function.
pub(super) fn run_quietly(
    files: &Files<'_>,
    options: Options,
    cancel: &Cancel,
) -> Result<Option<Assembled>, Error> {
    let mut process = Process::spawn(files.launch(options)?)?;
    let (mut complaints, mut function) = (Complaints::default(), None);
    let (mut written, mut since) = (0, Instant::now());
    let status = loop {
        let status = process.poll(|line| {
            complaints.see(line);
            function = crashed_function(line).or(function.take());
        })?;
        let length = files.output_path().metadata().map_or(0, |it| it.len());
        match status {
            Some(status) => break status,
            None if cancel.is_cancelled() => return Err(Error::Cancelled),
            None if length > written => (written, since) = (length, Instant::now()),
            None if since.elapsed() > QUIET_LIMIT => return Ok(None),
            None => {}
        }
    };
    // llc carries on after such an error, so a later crash may be in another function.
    let has_carried_on = (complaints.error.as_ref()).is_some_and(|it| it.starts_with("error: "));
    let message = complaints.summary(status);
    Ok(match function {
        _ if status.success() => Some(Assembled::Text(files.output())),
        Some(_) if !has_carried_on => Some(Assembled::Failed { function, message }),
        _ => None,
    })
}

/// From a line of a stack dump: `2. Running pass 'Title' on function '@name'`.
fn crashed_function(line: &str) -> Option<Name> {
    let (_, rest) = line.split_once("Running pass '")?;
    let (name, _) = ir_name(rest.split_once("' on function '@")?.1)?;
    Some(name.into())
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
