//! The reader of saved runs.

#![no_main]

use dagdbg_trace::SavedRun;
use libfuzzer_sys::{fuzz_mutator, fuzz_target};

fuzz_target!(|bytes: &[u8]| {
    let Ok(run) = SavedRun::open(bytes.to_vec()) else {
        return;
    };
    for function in 0..run.contents().functions.len() {
        if let Ok(trace) = run.trace(function) {
            dagdbg_fuzz::look_at(trace);
        }
    }
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    dagdbg_fuzz::saved::mutate(data, size, max_size, seed)
});
