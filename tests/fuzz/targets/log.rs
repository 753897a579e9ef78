//! The reader of llc's logs, with the stacks of its crashes.

#![no_main]

use dagdbg_llc::Log;
use libfuzzer_sys::{fuzz_mutator, fuzz_target};

fuzz_target!(|bytes: &[u8]| {
    Log::recognize(bytes).unwrap();
    let log = Log::read(bytes).unwrap();
    for function in 0..log.functions().len() {
        dagdbg_fuzz::look_at(log.trace(function, None).unwrap());
    }
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    dagdbg_fuzz::text::mutate(data, size, max_size, seed)
});
