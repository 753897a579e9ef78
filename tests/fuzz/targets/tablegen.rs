//! The TableGen reader. Whatever a file includes is that file again, under another name.

#![no_main]

use dagdbg_tablegen::SourceFile;
use libfuzzer_sys::{fuzz_mutator, fuzz_target};

fuzz_target!(|text: &str| {
    let file = |name: &str| SourceFile {
        name: name.into(),
        text: text.into(),
    };
    let _ = dagdbg_tablegen::read(file("root.td"), &mut |name, _| Ok(file(name)));
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    dagdbg_fuzz::text::mutate(data, size, max_size, seed)
});
