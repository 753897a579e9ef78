//! Runs real builds of llc: LLVM 14, 20 and 22 with assertions, and Debian's release builds.

mod builds;
mod check;
mod emulators;
#[path = "../../../backend/llc/tests/suite/invariants.rs"]
mod invariants;
mod machine_code;
mod makers;
mod manual;
mod miscompiles;
mod printed_text;
mod program;
#[path = "../../terminal/pty.rs"]
#[expect(dead_code, reason = "the terminal's own tests use the rest")]
mod pty;
#[path = "../../manual/readme.rs"]
mod readme;
mod real_compile;
mod reducing;
mod release_builds;
mod round_trip;
#[path = "../../manual/shell.rs"]
mod shell;
mod stopping;
mod stories;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use dagdbg_llc::{Cancel, Compilation, Job, Llc};
use dagdbg_trace::FunctionTrace;

fn home() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/oracle/llc")
}

fn input(name: &str) -> PathBuf {
    home().join("inputs").join(name)
}

fn with_assertions(version: u8) -> PathBuf {
    home().join(format!("assert-llc-{version}"))
}

/// `run` has built it.
fn developers_llc() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("target/dev-llc/llc")
}

fn succeed(command: &mut Command) -> Output {
    let output = command
        .output()
        .unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let complaint = String::from_utf8_lossy(&output.stderr);
    let last_lines: Vec<_> = complaint.lines().rev().take(5).collect();
    assert!(output.status.success(), "{command:?}: {last_lines:?}");
    output
}

/// The checked trace of each function.
fn record(llc: &Path, text: &str, options: &[&str]) -> Vec<FunctionTrace> {
    let cancel = Cancel::default();
    let llc = Llc::probe(llc, &cancel).unwrap();
    let options: Vec<_> = options.iter().map(|option| option.to_string()).collect();
    let job = Job::new(llc.into(), Compilation::new(text.to_owned(), &options));
    let record = |function: &_| {
        job.record(function, None, &cancel, |progress| {
            invariants::check(&progress.trace())
        })
        .unwrap()
    };
    let traces: Vec<_> = job
        .module()
        .functions()
        .iter()
        .map(|name| record(name.as_str()))
        .collect();
    traces.iter().for_each(invariants::check);
    traces
}

#[test]
fn the_readme_commands_that_need_llvm_work() {
    let shell = shell::Shell::new();
    // A link would not do, since the stand-in tells its version by its name.
    let script = format!("#!/bin/sh\nexec '{}' \"$@\"", with_assertions(22).display());
    fs::write(shell.path("bin/llc"), script).unwrap();
    fs::set_permissions(shell.path("bin/llc"), PermissionsExt::from_mode(0o755)).unwrap();
    readme::run_commands(readme::Needs::Llvm, &shell);
}
