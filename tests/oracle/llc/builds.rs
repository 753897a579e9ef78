//! `diff` of two real builds, and `explain` by a name that holds in both.

use std::process::Command;

use crate::{input, succeed, with_assertions};

fn dagdbg(command: &str) -> Command {
    let mut dagdbg = Command::new(env!("CARGO_BIN_EXE_dagdbg"));
    dagdbg
        .args([command, "divisions.ll"])
        .current_dir(input(""));
    dagdbg
}

fn diff(against: &str, arguments: &[&str]) -> (Option<i32>, String) {
    let mut command = dagdbg("diff");
    command.args(["--llc", "llc-14", "--against", against]);
    let output = command
        .args(arguments)
        .args(["--", "-mtriple=aarch64"])
        .output()
        .unwrap();
    (
        output.status.code(),
        String::from_utf8(output.stdout).unwrap(),
    )
}

#[test]
fn functions_with_the_same_instructions_are_the_same() {
    let same = diff("--llc llc-22", &["-f", "same"]);
    assert_eq!(same, (Some(0), "no difference in 1 function\n".to_owned()));
}

/// LLVM 22 folds the shift of the sign bit into the addition when it selects.
#[test]
fn the_difference_that_lasts_is_found_past_those_that_do_not() {
    let (status, text) = diff("--llc llc-22", &["-f", "ninth"]);
    assert_eq!(status, Some(1));
    let labels = "--- divisions.ll --llc llc-14\n+++ divisions.ll --llc llc-22\n";
    assert!(text.starts_with(labels), "{text}");
    assert!(
        text.contains("first difference that lasts, in isel:\n"),
        "{text}"
    );
    assert!(
        text.contains("in divisions.ll --llc llc-22, made by "),
        "{text}"
    );

    let (status, text) = diff("--llc llc-22", &["-f", "ninth", "-s", "asm"]);
    assert_eq!(status, Some(1));
    assert!(
        text.contains("ninth: differs in asm\nfirst difference, in asm:\n"),
        "{text}"
    );
}

#[test]
fn a_rewrite_that_only_one_build_does_is_named() {
    let mut command = dagdbg("diff");
    command
        .args(["-f", "leaf", "--llc"])
        .arg(with_assertions(22));
    command.args(["--against", "--llc llc-22 --disable-rule BuildUDIV"]);
    let output = command.args(["--", "-mtriple=aarch64"]).output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(
        text.contains("first difference that lasts, in combine1:\n"),
        "{text}"
    );
    assert!(
        text.contains("made by TargetLowering::BuildUDIV\n"),
        "{text}"
    );
}

#[test]
fn a_value_is_explained_by_its_name() {
    let mut command = dagdbg("explain");
    command.args([
        "%q",
        "-f",
        "seventh",
        "--llc",
        "llc-22",
        "--",
        "-mtriple=aarch64",
    ]);
    let text = String::from_utf8(succeed(&mut command).stdout).unwrap();
    assert!(text.starts_with("=== %q in seventh, bb.0\n"), "{text}");
    assert!(text.contains("TargetLowering::BuildUDIV"), "{text}");
}
