//! `--llc` with a mock: what becomes of its process, its binary and its command.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;

use rustix::process::Signal;

use crate::lifeline::Lifeline;
use crate::{DAGDBG, Pty, command, make_pipe, workspace};

fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("backend/llc/tests")
        .join(name)
}

/// llc's files go into the test's own folder, so that even a failed test leaves none behind.
fn start(folder: &Path, arguments: &[&str]) -> Pty {
    let mut command = command(DAGDBG, folder, arguments);
    command.env("TMPDIR", folder);
    Pty::spawn(command)
}

fn open(folder: &Path, llc: &Path, options: &[&str]) -> Pty {
    fs::copy(path("logs/scale.ll"), folder.join("input.ll")).unwrap();
    let replay = format!("--replay={}", path("logs/scale.log").display());
    let arguments = [
        "input.ll",
        "-s",
        "combine1",
        "--llc",
        llc.to_str().unwrap(),
        "--",
        &replay,
    ];
    let mut pty = start(folder, &[&arguments, options].concat());
    pty.wait_for("[combine1]");
    pty
}

#[test]
fn no_process_outlives_the_debugger() {
    for signal in [None, Some(Signal::TERM), Some(Signal::KILL)] {
        let folder = workspace();
        let llc = path("mock/llc");
        let arguments = [
            "input.ll",
            "--llc",
            llc.to_str().unwrap(),
            "--timeout",
            "600",
            "--",
            "--hold=pipe",
            "--then=hang",
        ];
        let lifeline = Lifeline::new(&folder.path().join("pipe"));
        let mut pty = start(folder.path(), &arguments);
        pty.wait_until("llc to start", |pty| {
            lifeline.has_started() && pty.text().contains("cancel")
        });
        assert!(!lifeline.has_ended());
        match signal {
            Some(signal) => pty.signal(signal),
            None => pty.send("q"),
        }
        pty.wait_until("llc to end", |_| lifeline.has_ended());
    }
}

#[test]
fn a_rebuilt_llc_is_waited_for_and_run_again() {
    let folder = workspace();
    let llc = folder.path().join("llc");
    // Another test's child could inherit a file that this process has open for writing.
    let link = |script: &str| {
        let mut shell = Command::new("sh");
        shell
            .args(["-c", script, "sh"])
            .arg(path("mock/llc"))
            .arg(&llc);
        assert!(shell.status().unwrap().success());
    };
    link(r#"cp "$1" "$2""#);
    let mut pty = open(folder.path(), &llc, &[]);
    pty.wait_for("llc 22.1.0");

    link(r#"rm "$2" && head -c 4096 /dev/zero >"$2""#);
    pty.wait_for("waiting for llc");
    link(r#"sed s/22.1.0/23.0.0/ "$1" >"$2" && chmod +x "$2""#);
    pty.wait_for("llc 23.0.0");
    pty.wait_for("[combine1]");
}

#[test]
fn one_key_writes_the_reproducer_and_never_replaces_a_file() {
    let folder = workspace();
    fs::write(folder.path().join("input.scale.ll"), "mine").unwrap();
    let mut pty = open(folder.path(), &path("mock/llc"), &[]);
    pty.send("Y");
    pty.wait_for("wrote input.scale-2.ll");
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    assert_eq!(read("input.scale.ll"), "mine");
    let test = read("input.scale-2.ll");
    let (run_line, module) = test.split_once("\n\n").unwrap();
    assert!(run_line.starts_with("; RUN: llc -mtriple="), "{run_line}");
    assert!(run_line.ends_with("scale.log < %s"), "{run_line}");
    assert!(read("input.ll").ends_with(module), "{module}");
}

/// After its log, the mock writes to a named pipe, so it takes as long as the test wants.
#[test]
fn a_reduction_that_is_asked_for_early_waits_for_llc() {
    let folder = workspace();
    let pipe = folder.path().join("pipe");
    make_pipe(&pipe);
    let mut pty = open(folder.path(), &path("mock/llc"), &["--words=pipe"]);
    pty.send("Y");
    pty.wait_for("reducing as soon as the run is complete");
    thread::spawn(move || while fs::read(&pipe).is_ok() {});
    pty.wait_for("wrote input.scale.ll");
}
