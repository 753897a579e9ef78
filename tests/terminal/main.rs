//! The real binary on a pseudo-terminal.

mod diff;
mod editor;
mod lifecycle;
#[path = "../../backend/llc/tests/suite/lifeline.rs"]
mod lifeline;
mod llc;
mod progress;
mod pty;
mod settings;
mod testing;
mod watching;

use std::fs;
use std::path::Path;

use portable_pty::CommandBuilder;
use tempfile::TempDir;

use pty::Pty;

const DAGDBG: &str = env!("CARGO_BIN_EXE_dagdbg");
const ADD_ONE: &str = include_str!("../cases/add-one.ll");

/// A folder with `input.ll` in it.
fn workspace() -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("input.ll"), ADD_ONE).unwrap();
    folder
}

/// A command for a terminal of 16 colours, which is not asked for its background.
fn command(program: &str, folder: &Path, arguments: &[&str]) -> CommandBuilder {
    let mut command = CommandBuilder::new(program);
    command.args(arguments);
    command.cwd(folder);
    command.env("DAGDBG_SETTINGS", "");
    command.env("TERM", "xterm");
    command.env_remove("COLORTERM");
    command.env_remove("NO_COLOR");
    command
}

fn dagdbg(folder: &Path, arguments: &[&str]) -> Pty {
    Pty::spawn(command(DAGDBG, folder, arguments))
}

/// A mock that opens a named pipe takes as long as the test wants.
fn make_pipe(path: &Path) {
    let made = std::process::Command::new("mkfifo").arg(path).status();
    assert!(made.unwrap().success());
}
