//! What keeps a run from giving any trace at all. A crash of llc is not among them: it is a trace.

use std::io;
use std::path::{Path, PathBuf};

/// Why there is no trace.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file cannot be read or written, or a program cannot be started.
    #[error("{}: {source}", path.display())]
    File {
        /// The file or program.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },
    /// The program runs, but does not answer `--version` as LLVM's tools do.
    #[error("{} is not an llc: {reason}", path.display())]
    NotLlc {
        /// The program.
        path: PathBuf,
        /// What it did instead.
        reason: String,
    },
    /// llc or one of its libraries is still being written. It is worth trying again.
    #[error("{} or one of its libraries is missing a part or still being linked", .0.display())]
    Unfinished(PathBuf),
    /// llc refused its input or its options.
    #[error("{message}")]
    Rejected {
        /// What llc said.
        message: String,
        /// The line and column in the module, from 1, if llc named them.
        position: Option<(u32, u32)>,
    },
    /// A RUN line asks for something that cannot be done.
    #[error("this RUN line cannot be followed: {reason}")]
    RunLine {
        /// The line of the test on which it starts, from 1.
        line: u32,
        /// What is in the way.
        reason: String,
    },
    /// A matcher table has no offsets.
    #[error(
        "{} has no matcher table with offsets; \
         configure LLVM with -DLLVM_OMIT_DAGISEL_COMMENTS=OFF",
        .0.display()
    )]
    NoOffsets(PathBuf),
    /// A rewrite or a pass cannot be left out.
    #[error("cannot disable `{rule}`: {reason}")]
    NoSwitch {
        /// Its name.
        rule: dagdbg_trace::Name,
        /// What is in the way.
        reason: String,
    },
    /// The caller cancelled the run.
    #[error("cancelled")]
    Cancelled,
}

impl Error {
    pub(crate) fn file(path: impl AsRef<Path>, source: io::Error) -> Self {
        Self::File {
            path: path.as_ref().to_owned(),
            source,
        }
    }
}
