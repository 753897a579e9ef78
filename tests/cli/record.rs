//! `dagdbg record`, and opening what it wrote.

use std::fs;

use crate::Workspace;
use crate::llc::workspace;

#[test]
fn a_saved_run_prints_as_its_source_did_after_that_is_gone() {
    let workspace = Workspace::new();
    let source = workspace.read("several.ll") + "@table = global i32 7\n";
    workspace.write("several.ll", source);
    let commands = ["dump", "dump --format json", "asm", "asm -f sum"];
    let print = |file| commands.map(|command| workspace.output(&format!("{command} {file}")));
    let expected = print("several.ll");
    assert!(expected[2].contains("table:"));
    assert_eq!(workspace.output("record several.ll -o saved"), "");
    fs::remove_file(workspace.path("several.ll")).unwrap();
    assert_eq!(print("saved"), expected);
    assert_eq!(print("- < saved"), expected);
}

#[test]
fn one_function_is_saved_alone() {
    let workspace = Workspace::new();
    workspace.output("record several.ll -f sum -o saved");
    let alone = workspace.output("dump several.ll -f sum");
    assert_eq!(workspace.output("dump saved"), alone);
}

#[test]
fn a_run_of_llc_is_saved() {
    let workspace = workspace();
    let llc = "logs/scale.ll --llc mock/llc -- --replay=logs/scale.log";
    workspace.output(&format!("record -o saved {llc}"));
    for command in ["dump", "asm"] {
        let expected = workspace.output(&format!("{command} {llc}"));
        assert!(expected.contains("slli"));
        assert_eq!(workspace.output(&format!("{command} saved")), expected);
    }
}

#[test]
fn a_failure_in_a_log_is_saved_and_told_again() {
    let workspace = workspace();
    assert_eq!(
        workspace.run("record logs/fence.log -o saved").status,
        Some(3)
    );
    let [saved, log] = ["dump saved", "dump logs/fence.log"].map(|line| workspace.run(line));
    assert_eq!(saved.status, Some(3));
    assert_eq!((saved.stdout, saved.stderr), (log.stdout, log.stderr));
}

#[test]
fn no_input_is_overwritten_and_bad_input_replaces_nothing() {
    let workspace = Workspace::new();
    let source = workspace.read("several.ll");
    workspace.refuses("record several.ll -o ./several.ll", &["is an input"]);
    workspace.refuses("record - -o several.ll < several.ll", &["is an input"]);
    workspace.write("bad.ll", source.replace("sdiv", "sdive"));
    workspace.refuses("record bad.ll -o several.ll", &["sdive"]);
    assert_eq!(workspace.read("several.ll"), source);
}

#[test]
fn a_newer_cut_or_damaged_file_is_named_as_that() {
    let workspace = Workspace::new();
    workspace.output("record several.ll -o saved");
    let good = fs::read(workspace.path("saved")).unwrap();
    let first_line = b"dagdbg run 2\n".len();
    let mut flipped = good.clone();
    // A single bit could be one of those that pad a stream.
    flipped[good.len() - 100] ^= 0xff;
    for (bytes, complaint) in [
        (b"dagdbg run 3\nanything".to_vec(), "is in version 3"),
        (good[..good.len() - 1].to_vec(), "is cut short"),
        (good[..first_line].to_vec(), "is cut short"),
        (flipped, "is damaged"),
        ([&good[..], b"\n"].concat(), "follows its last function"),
        (
            [b"dagdbg run 2\r\n", &good[first_line..]].concat(),
            "line ends",
        ),
    ] {
        workspace.write("bad", bytes);
        workspace.refuses("dump bad", &["the saved run bad", complaint]);
    }
}

#[test]
fn a_function_opens_though_another_is_damaged() {
    let workspace = Workspace::new();
    workspace.output("record several.ll -o saved");
    let mut bytes = fs::read(workspace.path("saved")).unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    workspace.write("saved", bytes);
    assert!(workspace.output("asm saved -f times8").contains("slli"));
    workspace.refuses("asm saved -f wide", &["checksum"]);
}

#[test]
fn a_run_says_which_rules_it_was_recorded_without() {
    let workspace = Workspace::new();
    workspace.output("record several.ll --disable-rule mul-pow2 -o saved");
    let stderr = workspace.run("dump saved").stderr;
    assert!(stderr.contains("recorded without mul-pow2"), "{stderr}");
}
