//! Running llc.

mod binary;
mod complaints;
mod files;
mod gdb;
mod job;
mod options;
mod probe;
mod process;
mod session;
mod whole;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub use job::Job;
pub use probe::Llc;
pub use session::Progress;
pub use whole::Assembled;

/// Stops a run from another thread. Clones stop the same runs.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// Has the runs kill their llc and return [`Error::Cancelled`](crate::Error::Cancelled).
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) has been called.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}
