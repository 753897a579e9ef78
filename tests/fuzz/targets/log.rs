//! The reader of llc's logs, and what cuts up the files that go to llc.

#![no_main]

use std::sync::LazyLock;

use dagdbg_llc::{Cancel, Llc, Log, Module, RunLine};
use libfuzzer_sys::{fuzz_mutator, fuzz_target};

static LLC: LazyLock<Llc> = LazyLock::new(|| {
    let mock = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../backend/llc/tests/mock/llc"
    );
    Llc::probe(mock.as_ref(), &Cancel::default()).unwrap()
});

fuzz_target!(|bytes: &[u8]| {
    Log::recognize(bytes).unwrap();
    let log = Log::read(bytes).unwrap();
    for function in 0..log.functions().len() {
        dagdbg_fuzz::look_at(log.trace(function, None).unwrap());
    }

    let module = Module::new(String::from_utf8_lossy(bytes).into_owned());
    module.without(&module.functions());
    RunLine::find_all(module.text(), &LLC, &Cancel::default());
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    dagdbg_fuzz::text::mutate(data, size, max_size, seed)
});
