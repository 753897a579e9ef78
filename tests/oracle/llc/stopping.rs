//! Stopping in gdb where a real llc makes a node or an instruction.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use portable_pty::CommandBuilder;
use tempfile::TempDir;

use crate::pty::Pty;
use crate::{input, succeed, with_assertions};

/// Opens `seventh` in a stage.
fn dagdbg(folder: &Path, llc: impl AsRef<OsStr>, options: &[&str], stage: &str) -> CommandBuilder {
    let mut command = CommandBuilder::new(env!("CARGO_BIN_EXE_dagdbg"));
    command.arg(input("divisions.ll"));
    command.args(["-f", "seventh", "-s", stage, "--llc"]);
    command.arg(llc);
    command.args(["--", "-mtriple=x86_64"]);
    command.args(options);
    command.cwd(folder);
    command.env("DAGDBG_SETTINGS", "");
    command.env("TERM", "xterm");
    command
}

/// Has the cursor on the first row that a search for `words` finds.
fn open(command: CommandBuilder, words: &str) -> Pty {
    let mut pty = Pty::spawn(command);
    pty.resize(200, 50);
    pty.wait_until("the end of the run", |pty| {
        let text = pty.text();
        text.contains("a gdb") && !text.contains("cancel")
    });
    pty.send(&format!("/{words}\r"));
    pty.wait_for("`: match ");
    pty
}

/// Asks gdb for the new shift's amount, which no other call of `BuildUDIV` has.
fn assert_stopped_in_division_by_seven(mut pty: Pty) {
    pty.send("a");
    pty.wait_for("(gdb)");
    pty.send("python print('<', gdb.selected_frame().name(), '>')\r");
    pty.wait_for("< llvm::TargetLowering::BuildUDIV");
    // On x86-64, the node and then its operands are the arguments of `createOperands`.
    let dump = "'_ZNK4llvm6SDNode4dumpEv'";
    pty.send("frame 0\r");
    pty.send(&format!(
        "call ((void (*)(void *)) {dump})(((void **) $rdx)[2])\r"
    ));
    pty.wait_for("Constant<2>");
    pty.send("quit\ry\r");
    pty.wait_for("[combine1]");
}

fn division(folder: &Path, llc: impl AsRef<OsStr>, options: &[&str]) -> Pty {
    open(
        dagdbg(folder, llc, options, "combine1"),
        "BuildUDIV srl <2>",
    )
}

#[test]
fn gdb_stops_in_the_call_that_makes_the_node() {
    let folder = TempDir::new().unwrap();
    for options in [&[][..], &["-enable-ipra"]] {
        assert_stopped_in_division_by_seven(division(folder.path(), "llc-22", options));
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn gdb_finds_the_llc_behind_a_script() {
    let folder = TempDir::new().unwrap();
    let script = folder.path().join("my llc");
    let text = r#"#!/bin/sh
for turn in 1 2 3; do
  here=$(dirname "$0")
  /bin/true
done
llc-22 "$@"
exit $?
"#;
    fs::write(&script, text).unwrap();
    fs::set_permissions(&script, PermissionsExt::from_mode(0o755)).unwrap();
    assert_stopped_in_division_by_seven(division(folder.path(), script, &[]));
}

#[test]
fn gdb_stops_where_an_instruction_is_made() {
    let folder = TempDir::new().unwrap();
    let mut pty = open(
        dagdbg(folder.path(), with_assertions(22), &[], "asm"),
        "pushq",
    );
    pty.send("a");
    pty.wait_for("(gdb)");
    pty.send("python print('<', gdb.selected_frame().name(), '>')\r");
    pty.wait_for("< llvm::X86FrameLowering::spillCalleeSavedRegisters");
}

#[test]
fn the_copied_command_works_elsewhere_after_the_debugger_has_quit() {
    let folder = TempDir::new().unwrap();
    let mut pty = division(folder.path(), "llc-22", &["-enable-ipra"]);
    pty.resize(2000, 40);
    pty.send("A");
    pty.wait_for("-o /dev/null");
    let text = pty.text();
    let (_, rest) = text.split_once("and copied: ").unwrap();
    let command = rest
        .lines()
        .next()
        .unwrap()
        .replacen("gdb", "gdb -batch", 1);
    pty.send("q");
    pty.wait_for_exit();
    let output = succeed(Command::new("sh").args(["-c", &command]).current_dir("/"));
    let output = String::from_utf8(output.stdout).unwrap();
    let frame = output.lines().last().unwrap();
    assert!(frame.contains("TargetLowering::BuildUDIV"), "{output}");
}

#[test]
fn a_missing_gdb_is_named_with_its_package() {
    let folder = TempDir::new().unwrap();
    let mut command = dagdbg(folder.path(), "/usr/bin/llc-22", &[], "combine1");
    command.env("PATH", folder.path());
    let mut pty = open(command, "BuildUDIV");
    pty.send("a");
    pty.wait_for("gdb is not installed; it is in the package `gdb`");
}
