//! Traces from a real LLVM: runs its `llc`, or reads a log that it printed.
//!
//! ```text
//! RunLine ─► Compilation ─► Job ─► llc, under the tracer ──┐
//!                                                          ├─► lines ─► FunctionTrace
//! Log ─ index ─► one function's parts ─────────────────────┘
//! ```
//!
//! A log tells less than a trace can hold. What it states is marked as recorded, what is worked
//! out from it is marked as inferred, and nothing is made up: a step has a name only where the
//! tracer saw the function that did it.

mod dag;
mod driver;
mod encoding;
mod error;
mod input;
mod isel_table;
mod likeness;
mod lit;
mod log;
mod machine;
mod names;
mod origin;
mod syntax;
mod tracer;

pub use driver::{
    Assembled, Built, Cancel, Compilation, Job, Launch, Llc, Options, Progress, Rerun, Scratch,
    switch_for, tool,
};
pub use encoding::{decoded, undecorated};
pub use error::Error;
pub use input::Module;
pub use isel_table::IselTable;
pub use lit::{FileCheck, Mismatch, RunLine, Test, Vetted};
pub use log::Log;
