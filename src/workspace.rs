//! Watching the open files, and the jobs that run beside the interface.

pub(crate) mod baseline;
pub(crate) mod checks;
pub(crate) mod execution;
pub(crate) mod file_check;
pub(crate) mod queue;
pub(crate) mod reduction;
pub(crate) mod sources;
pub(crate) mod valuation;
pub(crate) mod watch;
pub(crate) mod worker;

/// A survey of a file reports after this many functions.
const SURVEY_BATCH: usize = 32;
