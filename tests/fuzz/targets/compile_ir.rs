//! The compiler, on any IR that the reader accepts.

#![no_main]

use std::sync::LazyLock;

use dagdbg_codegen::{BuiltinTarget, Options, Target};
use dagdbg_ir::Module;
use libfuzzer_sys::{Corpus, fuzz_mutator, fuzz_target};

static TARGETS: LazyLock<Vec<Target>> = LazyLock::new(|| {
    let targets = BuiltinTarget::all().iter();
    targets.map(|target| target.load().unwrap()).collect()
});

fuzz_target!(|text: &str| -> Corpus {
    let Ok(module) = Module::parse(text.into()) else {
        return Corpus::Reject;
    };
    if module.definitions().any(|(id, _)| module.body(id).is_err()) {
        return Corpus::Reject;
    }
    // One in four is compiled as at -O0.
    let options = Options {
        optimize: !text.len().is_multiple_of(4),
        ..Options::default()
    };
    let module = module.into();
    for target in &*TARGETS {
        let miscompile = dagdbg_fuzz::compiler::compile(&module, target, &options);
        assert_eq!(miscompile, None, "on {}", target.name());
    }
    Corpus::Keep
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    dagdbg_fuzz::text::mutate(data, size, max_size, seed)
});
