//! The reader of llc's logs, and what cuts up the files that go to llc.

#![no_main]

use dagdbg_llc::{Log, Module};
use libfuzzer_sys::{fuzz_mutator, fuzz_target};

fuzz_target!(|bytes: &[u8]| {
    Log::recognize(bytes).unwrap();
    let log = Log::read(bytes).unwrap();
    for function in 0..log.functions().len() {
        dagdbg_fuzz::look_at(log.trace(function, None).unwrap());
    }

    let module = Module::new(String::from_utf8_lossy(bytes).into_owned());
    module.run_lines();
    if let Some(function) = module.functions().last() {
        module.reproducer(function);
    }
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    dagdbg_fuzz::text::mutate(data, size, max_size, seed)
});
