//! Doing the same for each function, on every core.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use crate::console::Progress;
use crate::problem::Problem;

/// Starts this many threads, or one for each core. Each calls `prepare` first.
pub(super) fn start(jobs: Option<NonZeroUsize>, prepare: fn()) -> Result<(), Problem> {
    rayon::ThreadPoolBuilder::new()
        .num_threads(jobs.map_or(0, NonZeroUsize::get))
        .start_handler(move |_| prepare())
        .build_global()
        .map_err(|error| Problem::new(format!("cannot start the jobs: {error}")))
}

/// Only Linux keeps a priority for each thread.
pub(super) fn lower_priority() {
    const NICENESS: i32 = 5;
    if cfg!(target_os = "linux") {
        let _ = rustix::process::nice(NICENESS);
    }
}

/// The results in order, or the first problem in that order. No work starts past a problem.
pub(super) fn map<T: Sync, R: Send>(
    activity: &str,
    functions: &[T],
    work: impl Fn(&T) -> Result<R, Problem> + Sync,
) -> Result<Vec<R>, Problem> {
    let progress = Progress::counting(activity, functions.len());
    let first_problem = AtomicUsize::new(usize::MAX);
    // Functions differ a thousandfold in size, so no thread may claim a run of them.
    let numbered = functions.par_iter().with_max_len(1).enumerate();
    let wanted = numbered.filter(|(position, _)| *position < first_problem.load(Ordering::Relaxed));
    let results = wanted.map(|(position, function)| {
        progress.count(work(function)).inspect_err(|_| {
            first_problem.fetch_min(position, Ordering::Relaxed);
        })
    });
    results.collect::<Vec<_>>().into_iter().collect()
}
