//! Tests that drive the real app on a screen in memory. They are a module of the binary, which
//! has no public interface to test through.

mod allocation;
mod breakpoints;
mod comparing;
mod driver;
mod editing;
mod finding;
mod following;
mod graph;
mod judging;
mod llc;
mod looks;
mod machine;
mod makers;
mod marks;
mod navigation;
mod other_producer;
mod panics;
mod random;
mod reloading;

mod running;
mod saved;
mod settings;
mod source;
mod themes;
mod values;
mod why;

use std::path::{Path, PathBuf};

const ADD_ONE: &str = include_str!("../cases/add-one.ll");
const SEVERAL: &str = include_str!("../cases/several.ll");
const SHIFT: &str = include_str!("../cases/shift.ll");
const TAIL_CALL: &str = include_str!("../cases/tail-call.ll");
const UNSUPPORTED: &str = include_str!("../cases/unsupported.ll");

/// A function in which each of many divisions needs the last.
fn chain_of_values(length: usize) -> String {
    let steps = (0..length).map(|n| format!("  %v{} = udiv i32 %v{n}, %x\n", n + 1));
    let body: String = steps.collect();
    format!("define i32 @f(i32 %v0, i32 %x) {{\n{body}  ret i32 %v{length}\n}}")
}

/// One of the logs and mocks that the reader of logs is tested with.
fn llc_file(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("backend/llc/tests");
    folder.join(name)
}
