//! Runs compiled functions on an emulator, against their IR.
//!
//! ```text
//! the user's llc ─► the module's object ─┐
//! the harness: callers and stubs ────────┼─► lld ─► qemu-user, the host, mspdebug or node
//! the driver, and helpers ───────────────┘                   ▲ │
//!                                  trials ─► a script ───────┘ └─► what was observed
//! ```
//!
//! A module is linked once. The driver then follows a script, which is data, so a function's
//! thousand inputs cost one process and no compile. Every failure is a sentence that says why
//! a function was not run.

mod assembly;
mod bench;
mod driver;
mod executable;
mod follower;
mod harness;
mod helpers;
mod interface;
mod linker;
mod machine;
mod registers;
mod runner;
mod script;
mod signature;
mod toolchain;

pub use bench::{Bench, Code, Outcome, Wrong, find_function};
pub use toolchain::Toolchain;

/// Why a module that llc can read is not run.
pub fn unreadable(error: dagdbg_ir::Error) -> String {
    format!("dagdbg cannot read its module: {error}")
}
