//! What sorts the options of a compiler's command line. Nothing is run.

#![no_main]

#[path = "../../../src/producer/translate/build/options.rs"]
mod options;

use dagdbg_llc::Cancel;
use libfuzzer_sys::{fuzz_mutator, fuzz_target};

fuzz_target!(|line: &str| {
    let Some(words) = shlex::split(line) else {
        return;
    };
    let words = options::without_output(&words);
    let sorted = options::vet(&words, "a.c", None, &Cancel::default());
    assert!(sorted.passed.len() + sorted.left_out.len() <= 2 * words.len());
    let loads_code = |word: &String| {
        ["-load", "-fplugin", "-fpass-plugin"]
            .iter()
            .any(|it| word.split('=').next() == Some(it))
    };
    assert!(!sorted.passed.iter().any(loads_code), "{:?}", sorted.passed);
    options::for_llc(&words, line);
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    dagdbg_fuzz::text::mutate(data, size, max_size, seed)
});
