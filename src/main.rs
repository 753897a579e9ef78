//! A terminal debugger for LLVM's SelectionDAG backend.
//!
//! [`cli`] reads the arguments and [`command`] acts on them. A [`producer`] turns the user's files
//! into traces, which the commands print and the [`tui`] shows.

mod blocks;
mod cli;
mod command;
mod comparison;
mod console;
mod examples;
mod files;
mod panics;
mod problem;
mod producer;
mod tui;

use std::process::ExitCode;

use command::Outcome;

/// The compiler makes many small, short-lived values, for which the system's allocator is slow.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> color_eyre::Result<ExitCode> {
    panics::install_hook()?;
    let outcome = command::run(cli::parse()).unwrap_or_else(|problem| {
        console::report(&problem);
        Outcome::BadInput
    });
    Ok(outcome.into())
}
