//! A reload after each kind of save.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use crate::{ADD_ONE, DAGDBG, Pty, command, dagdbg, workspace};

type Save = fn(&Path, &str);

/// Twice each, because a watch that a save has broken shows only at the next.
const SAVES: [Save; 8] = [
    in_place,
    by_rename,
    by_rename,
    delete_then_create,
    delete_then_create,
    with_backup,
    with_backup,
    in_place,
];

fn in_place(path: &Path, text: &str) {
    fs::write(path, text).unwrap();
}

fn by_rename(path: &Path, text: &str) {
    let draft = path.with_extension("draft");
    fs::write(&draft, text).unwrap();
    fs::rename(draft, path).unwrap();
}

fn delete_then_create(path: &Path, text: &str) {
    fs::remove_file(path).unwrap();
    fs::write(path, text).unwrap();
}

fn with_backup(path: &Path, text: &str) {
    fs::rename(path, path.with_extension("backup")).unwrap();
    fs::write(path, text).unwrap();
}

fn adding(number: usize) -> String {
    ADD_ONE.replace("%n, 1", &format!("%n, {number}"))
}

fn wait_for_sum(pty: &mut Pty, number: usize) {
    pty.wait_for(&format!("add nsw t2, {number} "));
    pty.wait_until("a fresh run", |pty| !pty.text().contains("stale"));
}

#[test]
fn each_kind_of_save_reloads_the_ir() {
    let folder = workspace();
    let mut pty = dagdbg(folder.path(), &["input.ll", "-s", "build"]);
    wait_for_sum(&mut pty, 1);
    for (save, number) in SAVES.into_iter().zip(100..) {
        save(&folder.path().join("input.ll"), &adding(number));
        wait_for_sum(&mut pty, number);
    }
}

#[test]
fn a_link_is_followed_to_another_folder_and_to_a_new_end() {
    let (here, there) = (workspace(), workspace());
    let link = here.path().join("link.ll");
    symlink(there.path().join("input.ll"), &link).unwrap();
    let mut pty = dagdbg(here.path(), &["link.ll", "-s", "build"]);
    wait_for_sum(&mut pty, 1);
    for (save, number) in SAVES.into_iter().zip(100..) {
        save(&there.path().join("input.ll"), &adding(number));
        wait_for_sum(&mut pty, number);
    }
    fs::remove_file(&link).unwrap();
    symlink("input.ll", &link).unwrap();
    wait_for_sum(&mut pty, 1);
    in_place(&here.path().join("input.ll"), &adding(7));
    wait_for_sum(&mut pty, 7);
}

#[test]
fn a_deleted_folder_is_waited_for() {
    let folder = workspace();
    let build = folder.path().join("build");
    fs::create_dir(&build).unwrap();
    in_place(&build.join("out.ll"), ADD_ONE);
    let mut pty = dagdbg(folder.path(), &["build/out.ll", "-s", "build"]);
    wait_for_sum(&mut pty, 1);
    fs::remove_dir_all(&build).unwrap();
    pty.wait_for("cannot read build/out.ll");
    fs::create_dir(&build).unwrap();
    in_place(&build.join("out.ll"), &adding(5));
    wait_for_sum(&mut pty, 5);
}

#[test]
fn a_broken_save_is_shown_and_recovered_from() {
    let folder = workspace();
    let path = folder.path().join("input.ll");
    let mut pty = dagdbg(folder.path(), &["input.ll", "-s", "build"]);
    wait_for_sum(&mut pty, 1);
    by_rename(&path, &ADD_ONE.replace("%n, 1", "%m, 1"));
    pty.wait_for("input.ll:5:22");
    pty.wait_for("stale");
    assert!(pty.text().contains("add nsw t2, 1 "));
    by_rename(&path, &adding(2));
    wait_for_sum(&mut pty, 2);
}

#[test]
fn without_watching_r_reloads() {
    let folder = workspace();
    let mut pty = dagdbg(folder.path(), &["input.ll", "-s", "build", "--no-watch"]);
    wait_for_sum(&mut pty, 1);
    assert!(!pty.text().contains("watching"));
    in_place(&folder.path().join("input.ll"), &adding(2));
    pty.send("r");
    wait_for_sum(&mut pty, 2);
}

#[test]
fn each_kind_of_save_reloads_a_target_and_what_it_includes() {
    let folder = workspace();
    let new = Command::new(DAGDBG)
        .args(["target", "new", "mine"])
        .current_dir(&folder)
        .output();
    assert!(new.unwrap().status.success());
    let top = folder.path().join("mine.td");
    let part = folder.path().join("parts/prefix.td");
    let original = fs::read_to_string(&top).unwrap();
    let description = |suffix: usize| {
        let mnemonic = format!("!strconcat(Words.prefix, \"{suffix}\")");
        assert!(original.contains("\"addi\""));
        format!(
            "include \"parts/prefix.td\"\n{}",
            original.replace("\"addi\"", &mnemonic)
        )
    };
    let words = |prefix: usize| format!("def Words {{ string prefix = \"plus{prefix}.\"; }}\n");
    fs::create_dir(part.parent().unwrap()).unwrap();
    in_place(&part, &words(0));
    in_place(&top, &description(0));

    let mut pty = dagdbg(folder.path(), &["input.ll", "-t", "mine.td", "-s", "asm"]);
    pty.wait_for("plus0.0");
    for (save, turn) in SAVES.into_iter().zip(1..) {
        save(&part, &words(turn));
        pty.wait_for(&format!("plus{turn}.{}", turn - 1));
        save(&top, &description(turn));
        pty.wait_for(&format!("plus{turn}.{turn}"));
    }
    in_place(&part, "def Words { oops }");
    pty.wait_for("parts/prefix.td:1:13");
    in_place(&part, &words(99));
    pty.wait_for("plus99.");
}

/// The mock clang prints `add-one.ll`, so only a save of what it is said to read can show a change.
#[test]
fn c_is_compiled_again_when_it_or_a_header_is_saved() {
    let folder = workspace();
    let path = |name: &str| folder.path().join(name);
    let mock = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/mock-tool");
    symlink(mock, path("clang")).unwrap();
    in_place(&path("a.c"), "#include \"a.h\"\n");
    in_place(
        &path("clang.says"),
        "a.c:1:10: fatal error: 'a.h' file not found\n",
    );
    let mut command = command(DAGDBG, folder.path(), &["a.c", "-s", "build"]);
    command.env("PATH", folder.path());
    let mut pty = Pty::spawn(command);
    pty.wait_for("a.c:1:10");

    in_place(&path("clang.says"), ". ./a.h\n");
    for (file, number) in [("a.h", 2), ("a.h", 3), ("a.c", 4)] {
        by_rename(&path("add-one.ll"), &adding(number));
        by_rename(&path(file), "");
        wait_for_sum(&mut pty, number);
    }
}

#[test]
fn the_working_folder_may_be_deleted_and_made_again() {
    let parent = workspace();
    let folder = parent.path().join("build");
    let fill = |number| {
        fs::create_dir(&folder).unwrap();
        in_place(&folder.join("input.ll"), &adding(number));
    };
    fill(1);
    let mut pty = dagdbg(&folder, &["input.ll", "-s", "build"]);
    wait_for_sum(&mut pty, 1);
    for number in 2..4 {
        fs::remove_dir_all(&folder).unwrap();
        pty.wait_for("stale");
        fill(number);
        wait_for_sum(&mut pty, number);
    }
}
