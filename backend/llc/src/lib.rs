//! Traces from a real LLVM: runs its `llc`, or reads a log that it printed.
//!
//! ```text
//! Module ─ cut to one function ─► Job ─► llc, perhaps under gdb ─┐
//!                                                                ├─► lines ─► FunctionTrace
//! Log ─ index ─► one function's parts ───────────────────────────┘
//! ```
//!
//! A log tells less than a trace can hold. What it states is marked as recorded, what is worked
//! out from it is marked as inferred, and nothing is made up: no step has a rule's name.

mod dag;
mod driver;
mod error;
mod input;
mod isel_table;
mod likeness;
mod log;
mod machine;
mod origin;
mod syntax;

pub use driver::{Assembled, Cancel, Job, Llc, Progress};
pub use error::Error;
pub use input::{Module, RunLine};
pub use isel_table::IselTable;
pub use log::Log;
