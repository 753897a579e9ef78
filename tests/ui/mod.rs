//! Tests that drive the real app on a screen in memory. They are a module of the binary, which
//! has no public interface to test through.

mod breakpoints;
mod comparing;
mod driver;
mod editing;
mod finding;
mod following;
mod graph;
mod llc;
mod looks;
mod marks;
mod navigation;
mod other_producer;
mod panics;
mod random;
mod reloading;
mod saved;
mod settings;
mod themes;
mod values;
mod why;

const ADD_ONE: &str = include_str!("../cases/add-one.ll");
const SEVERAL: &str = include_str!("../cases/several.ll");
const SHIFT: &str = include_str!("../cases/shift.ll");
const TAIL_CALL: &str = include_str!("../cases/tail-call.ll");
const UNSUPPORTED: &str = include_str!("../cases/unsupported.ll");
