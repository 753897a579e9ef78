//! Which line `e` opens.

use std::fs;

use tempfile::TempDir;

use super::SEVERAL;
use super::driver::Driver;
use crate::producer::{self, Source, TargetChoice};

/// The text of the line that `e` opens, and whether that is in a file of the user's.
fn edited_line(ui: &mut Driver) -> (String, bool) {
    let destination = ui.press("e").edited.take().expect("an editor to be run");
    let (text, is_own) = match destination.source {
        Source::File(path) => (fs::read_to_string(path).unwrap(), true),
        Source::Text(file) | Source::BuiltinDescription(file) => (file.text.to_string(), false),
    };
    let line = text.lines().nth(destination.line as usize - 1).unwrap();
    (line.trim().to_owned(), is_own)
}

#[test]
fn a_generic_node_opens_its_line_of_ir() {
    let mut ui = Driver::open(SEVERAL);
    ui.pick("f", "sum").go_to_stage("build").go_to_row("load");
    let expected = "%item = load i32, i32* %slot".to_owned();
    assert_eq!(edited_line(&mut ui), (expected, true));
}

#[test]
fn a_built_in_instruction_opens_as_a_copy() {
    let mut ui = Driver::open(SEVERAL);
    for (stage, row) in [("isel", "SLLI"), ("emit", "SLLI"), ("asm", "slli")] {
        let (line, is_own) = edited_line(ui.go_to_stage(stage).go_to_row(row));
        assert!(line.starts_with("def SLLI") && !is_own, "{stage}: {line}");
        ui.shows("read-only copy").shows("dagdbg target new");
    }
}

#[test]
fn a_step_opens_its_pattern_in_the_users_target() {
    let folder = TempDir::new().unwrap();
    // It has the name of a built-in file.
    let path = folder.path().join("myriscvx.td");
    let description = producer::builtin_target("myriscvx").unwrap().copy_as("own");
    fs::write(&path, description).unwrap();
    let mut ui = Driver::open_with(SEVERAL, |start| {
        start.request.target = Some(TargetChoice::parse(path.to_str().unwrap(), &[]).unwrap());
    });
    let (line, is_own) = edited_line(ui.pick("m", "isel shl"));
    assert!(line.contains("SLLI") && is_own, "{line}");
    ui.lacks("read-only");
}

#[test]
fn a_rule_in_rust_says_so() {
    let mut ui = Driver::open(SEVERAL);
    ui.pick("m", "mul-pow2").shows("e edit").press("e");
    ui.shows("written in Rust").shows("combine/arithmetic.rs:");
    assert!(ui.edited.is_none());
}

#[test]
fn an_error_opens_its_own_line() {
    let mut ui = Driver::open(SEVERAL);
    ui.save(&SEVERAL.replace("ret i32 %product", "oops"));
    assert_eq!(edited_line(&mut ui), ("oops".to_owned(), true));
}

#[test]
fn a_saved_run_is_not_opened_as_if_it_were_ir() {
    let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases/version-1.run");
    let mut ui = Driver::open_with(SEVERAL, |start| {
        start.request.input = producer::Input::File(path);
    });
    ui.press("e").shows("does not say where this is written");
    assert!(ui.edited.is_none());
}
