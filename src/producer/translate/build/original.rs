//! The compile that a module of IR was taken from, which can be run to its end.

use std::path::PathBuf;
use std::time::Duration;

use dagdbg_llc::tool::{self, Output};
use dagdbg_llc::{Error, Launch, Scratch};

use super::{Command, Origin};
use crate::problem::Problem;
use crate::producer::translate::diagnostic::Frontend;
use crate::producer::{Interest, llvm};

/// Nothing tells how far it has got, so it is given time by the size of its IR.
const LEAST_TIME: Duration = Duration::from_secs(20);
const BYTES_PER_SECOND: usize = 20_000;

pub(in crate::producer) struct Original {
    frontend: Frontend,
    program: PathBuf,
    folder: PathBuf,
    origin: Origin,
    /// The only folder that a file's command may write in.
    pub(in crate::producer::translate) scratch: Scratch,
    /// Those with which it makes code, and writes it into no file of the user's.
    pub(in crate::producer::translate) arguments: Vec<String>,
}

impl Original {
    pub(in crate::producer::translate) fn new(
        frontend: Frontend,
        program: PathBuf,
        command: &Command,
    ) -> Result<Self, Problem> {
        Ok(Self {
            frontend,
            program,
            folder: std::path::absolute(command.folder.join(".")).unwrap_or_default(),
            origin: command.origin,
            scratch: Scratch::new().map_err(|error| llvm::problem(error, None))?,
            arguments: Vec::new(),
        })
    }

    /// Whether the user typed it, so that its options need no guard.
    pub(in crate::producer) fn is_trusted(&self) -> bool {
        self.origin == Origin::User
    }

    fn launch(&self, arguments: &[String]) -> Launch {
        let mut launch = Launch::new(&self.program);
        if !self.is_trusted() {
            launch.confine_to(self.scratch.path());
        }
        launch.arguments(arguments).start_in(&self.folder);
        launch
    }

    /// Runs its compiler with other arguments.
    pub(in crate::producer::translate) fn run(
        &self,
        arguments: &[String],
        interest: &Interest,
    ) -> Result<Output, Problem> {
        let output = tool::run(self.launch(arguments), &interest.cancel);
        output.map_err(|error| llvm::problem(error, None))
    }

    /// What to tell the user, now that llc has compiled the IR, which has so many bytes.
    pub(in crate::producer) fn lost_failure(
        &self,
        size: usize,
        interest: &Interest,
    ) -> Option<String> {
        let tool = self.frontend.name();
        let limit = LEAST_TIME + Duration::from_secs((size / BYTES_PER_SECOND) as u64);
        let how = match tool::run_within(self.launch(&self.arguments), limit, &interest.cancel) {
            Ok(output) if output.status.success() => {
                let is_script = matches!(self.origin, Origin::Script(_));
                let note = "the crash does not reproduce: neither this clang nor llc fails";
                return is_script.then(|| note.to_owned());
            }
            Ok(output) => output.complaint(),
            Err(Error::File { source, .. }) if source.kind() == std::io::ErrorKind::TimedOut => {
                format!("it has not ended after {} s", limit.as_secs())
            }
            Err(_) => return None,
        };
        Some(format!(
            "the failure does not reproduce in llc, though {tool} fails: {how}"
        ))
    }
}
