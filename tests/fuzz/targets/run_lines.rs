//! What reads a lit test: its RUN lines, and what cuts up the file for llc.

#![no_main]

use std::sync::LazyLock;

use dagdbg_llc::{Cancel, Llc, Module, RunLine};
use libfuzzer_sys::{fuzz_mutator, fuzz_target};

static LLC: LazyLock<Llc> = LazyLock::new(|| {
    let mock = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../backend/llc/tests/mock/llc"
    );
    Llc::probe(mock.as_ref(), &Cancel::default()).unwrap()
});

fuzz_target!(|text: &str| {
    let module = Module::new(text.to_owned());
    module.without(&module.functions());
    RunLine::find_all(module.text(), &LLC, &Cancel::default());
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    dagdbg_fuzz::text::mutate(data, size, max_size, seed)
});
