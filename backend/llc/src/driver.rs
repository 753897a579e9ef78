//! Running llc.

mod binary;
mod build;
mod catalog;
mod compilation;
mod complaints;
mod files;
mod job;
mod launch;
mod options;
mod output;
mod probe;
mod process;
mod progress;
mod recorder;
mod reference;
mod scratch;
mod session;
pub mod tool;
mod whole;
mod without;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub use build::Built;
pub(crate) use catalog::{Catalog, Kind};
pub use compilation::Compilation;
pub use job::{Job, Rerun};
pub use launch::Launch;
pub use options::Options;
pub(crate) use options::Setting;
pub use probe::Llc;
pub use progress::Progress;
pub use scratch::Scratch;
pub use whole::Assembled;
pub use without::switch_for;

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
