//! The compiler, with any description that it accepts.

#![no_main]

use std::sync::{Arc, LazyLock};

use dagdbg_codegen::{Options, SourceFile, Target};
use dagdbg_ir::Module;
use libfuzzer_sys::{Corpus, fuzz_mutator, fuzz_target};

static PROGRAMS: LazyLock<[Arc<Module>; 3]> = LazyLock::new(|| {
    let texts = [
        include_str!("../../cases/several.ll"),
        include_str!("../../cases/tail-call.ll"),
        include_str!("../../../examples/select.ll"),
    ];
    texts.map(|text| Module::parse(text.into()).unwrap().into())
});

fuzz_target!(|text: &str| -> Corpus {
    let file = SourceFile {
        name: "fuzz.td".into(),
        text: text.into(),
    };
    let Ok(target) = Target::load(file, &mut |_, _| Err(String::new())) else {
        return Corpus::Reject;
    };
    target.warnings();
    for module in &*PROGRAMS {
        dagdbg_fuzz::compiler::compile(module, &target, &Options::default());
    }
    Corpus::Keep
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    dagdbg_fuzz::text::mutate(data, size, max_size, seed)
});
