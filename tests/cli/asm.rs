//! `dagdbg asm`.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use crate::{Output, Workspace};

#[test]
fn functions_come_in_order_and_then_the_data() {
    let here = Workspace::new();
    here.write(
        "data.ll",
        here.read("several.ll") + "@answer = global i32 42\n",
    );
    let text = here.output("asm data.ll");
    let places = ["times8:", "sum:", "wide:", "answer:"].map(|label| text.find(label));
    assert!(places[0].is_some() && places.is_sorted(), "{text}");
    let one = here.output("asm data.ll -f sum");
    assert!(
        text.contains(&one) && one.contains("sum:") && !one.contains("answer"),
        "{one}"
    );
}

#[test]
fn llcs_options_reach_the_backend() {
    let here = Workspace::new();
    assert!(!here.output("asm tail-call.ll").contains("__mulsi3"));
    assert!(
        here.output("asm tail-call.ll -mattr=-m")
            .contains("__mulsi3")
    );
    let other = here.run("asm add-one.ll -march=msp430");
    assert!(other.stdout.contains("r12"));
    assert_eq!(
        other.stderr,
        "note: the IR is for riscv32, not for msp430\n"
    );
    assert!(!here.output("asm several.ll -f times8").contains("mul"));
    assert!(here.output("asm several.ll -f times8 -O0").contains("mul"));
}

#[test]
fn the_output_file_keeps_its_links_and_permissions() {
    let here = Workspace::new();
    here.write("real.s", "old");
    fs::set_permissions(here.path("real.s"), Permissions::from_mode(0o640)).unwrap();
    symlink("real.s", here.path("link.s")).unwrap();
    assert_eq!(here.output("asm add-one.ll -o link.s"), "");
    assert_eq!(here.read("real.s"), here.output("asm add-one.ll -o -"));
    assert_eq!(
        fs::metadata(here.path("real.s"))
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o640
    );
}

#[test]
fn a_failure_leaves_the_old_output_whole() {
    let here = Workspace::new();
    here.write("out.s", "old");
    let output = here.run("asm unsupported.ll -o out.s");
    assert_eq!(output.status, Some(3));
    assert!(output.stderr.contains("unsupported.ll:8:3"), "{output:?}");
    assert_eq!(here.read("out.s"), "old");
}

/// A limit on the size of files stands in for a full disk.
#[test]
fn a_failed_write_leaves_the_old_output_whole_and_no_draft() {
    let here = Workspace::new();
    here.write("out", "old");
    let files = || fs::read_dir(here.path("")).unwrap().count();
    let before = files();
    for command in ["asm", "record"] {
        let script = format!("trap '' XFSZ; ulimit -f 0; exec \"$0\" {command} several.ll -o out");
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_dagdbg")]);
        let output = Output::of(shell.current_dir(here.path("")));
        assert_eq!(output.status, Some(2), "{output:?}");
        assert!(output.stderr.contains("cannot write out"), "{output:?}");
        assert_eq!((here.read("out").as_str(), files()), ("old", before));
    }
}

#[test]
fn no_input_is_ever_overwritten() {
    let here = Workspace::new();
    here.output("target new mine");
    symlink("add-one.ll", here.path("link.ll")).unwrap();
    let inputs = || [here.read("add-one.ll"), here.read("mine.td")];
    let before = inputs();
    for line in [
        "asm add-one.ll -o ./add-one.ll",
        "asm add-one.ll -o link.ll",
        "asm add-one.ll -t mine.td -o mine.td",
        "asm - -o add-one.ll < add-one.ll",
    ] {
        here.refuses(line, &["is an input"]);
    }
    assert_eq!(inputs(), before);
}

#[test]
fn an_output_that_cannot_be_written_is_named() {
    Workspace::new().refuses(
        "asm add-one.ll -o nowhere/out.s",
        &["cannot write nowhere/out.s"],
    );
}
