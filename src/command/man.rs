//! `dagdbg man`.

use std::fs;
use std::path::Path;

use clap::CommandFactory;

use super::Outcome;
use crate::cli::Cli;
use crate::files;
use crate::problem::Problem;

pub(super) fn run(folder: &Path) -> Result<Outcome, Problem> {
    fs::create_dir_all(folder)
        .and_then(|()| clap_mangen::generate_to(Cli::command(), folder))
        .map_err(|error| files::cannot_write(folder, &error))?;
    Ok(Outcome::Success)
}
