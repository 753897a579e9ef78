//! A terminal debugger for LLVM's SelectionDAG backend.
//!
//! [`cli`] reads the arguments and [`command`] acts on them. A [`producer`] turns the user's files
//! into traces, [`questions`] are answered from those, and the commands print the answers or the
//! [`tui`] shows them. The [`workspace`] keeps traces up to date while files change.

mod blocks;
mod cli;
mod command;
mod console;
mod examples;
mod files;
mod panics;
mod phrase;
mod problem;
mod producer;
mod questions;
mod text;
mod tui;
mod workspace;

use std::process::ExitCode;

use command::Outcome;

/// The compiler makes many small, short-lived values, for which the system's allocator is slow.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> color_eyre::Result<ExitCode> {
    panics::install_hook(tui::restore_terminal)?;
    let outcome = command::run(cli::parse()).unwrap_or_else(|problem| {
        console::report(&problem);
        Outcome::BadInput
    });
    Ok(outcome.into())
}
