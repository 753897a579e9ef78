//! What the two producers that rest on a real LLVM have in common.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use dagdbg_llc::{Error, IselTable};
use dagdbg_trace::{FunctionTrace, StageName, State};

use super::{OnRead, RunChoice};
use crate::problem::{Position, Problem};
use crate::text::TextFile;

#[derive(Clone, Debug, Default)]
pub(crate) struct LlvmRequest {
    /// The llc to run. Without one, IR goes to the built-in backend.
    pub(crate) program: Option<PathBuf>,
    pub(crate) options: Vec<String>,
    /// `options` are added to that line's.
    pub(crate) run_line: RunChoice,
    /// Whether to keep llc from FastISel and GlobalISel, which build no DAGs.
    pub(crate) forces_selection_dag: bool,
    pub(crate) timeout: Option<Duration>,
    pub(crate) isel_table: Option<PathBuf>,
}

impl LlvmRequest {
    pub(super) fn typed_options(&self) -> Vec<String> {
        let mut options = self.options.clone();
        if self.forces_selection_dag {
            options.extend(["-fast-isel=false", "-global-isel=false"].map(str::to_owned));
        }
        options
    }

    pub(super) fn given_table(&self, on_read: OnRead<'_>) -> Result<Option<IselTable>, Problem> {
        let open = |path: &Path| {
            on_read(path);
            IselTable::open(path).map_err(|error| problem(error, None))
        };
        self.isel_table.as_deref().map(open).transpose()
    }
}

/// `input` is the file that llc's line numbers count in.
pub(super) fn problem(error: Error, input: Option<&TextFile>) -> Problem {
    match (error, input) {
        (Error::File { path, source }, _) => Problem::io(path.display(), &source),
        (
            Error::Rejected {
                message,
                position: Some((line, column)),
            },
            Some(file),
        ) => {
            let position = Position {
                line: line as usize,
                column: column as usize,
                length: 1,
            };
            Problem::new(format!("llc: {message}")).at(file, position)
        }
        (error, _) => Problem::new(error.to_string()),
    }
}

/// Whether llc is in a state that it also has in the middle of being linked: incomplete, not yet
/// executable, or deleted to make way.
pub(super) fn may_be_linking(error: &Error) -> bool {
    match error {
        Error::Unfinished(_) => true,
        Error::File { source, .. } => {
            matches!(
                source.kind(),
                ErrorKind::NotFound | ErrorKind::PermissionDenied
            )
        }
        _ => false,
    }
}

/// The function's assembly, or `None` if llc failed on it.
pub(super) fn assembly(trace: &FunctionTrace) -> Result<Option<String>, Problem> {
    match trace.stage(&StageName::ASM).map(|stage| &stage.state) {
        Some(State::Assembly(lines)) => Ok(Some(
            lines.iter().flat_map(|line| [&line.text, "\n"]).collect(),
        )),
        _ if trace.failure.is_some() => Ok(None),
        _ => Err(Problem::new(format!(
            "llc printed no assembly for `{}`",
            trace.name
        ))),
    }
}
