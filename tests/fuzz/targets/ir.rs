//! The IR reader and verifier.

#![no_main]

use dagdbg_ir::{DataLayout, DebugInfo, Module};
use libfuzzer_sys::{fuzz_mutator, fuzz_target};

fuzz_target!(|text: &str| {
    if let Some(info) = DebugInfo::read(&text.into()) {
        text.lines().for_each(|line| drop(info.places(line)));
    }
    let Ok(module) = Module::parse(text.into()) else {
        return;
    };
    for (id, _) in module.definitions() {
        let _ = module.body(id);
    }
    let layout = DataLayout::parse(module.data_layout().unwrap_or_default()).unwrap_or_default();
    for (_, global) in module.globals() {
        layout.alloc_size(&module, &global.value_type);
    }
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    dagdbg_fuzz::text::mutate(data, size, max_size, seed)
});
