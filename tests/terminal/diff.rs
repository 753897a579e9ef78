//! `dagdbg diff` on a terminal.

use std::fs;

use crate::{ADD_ONE, dagdbg, workspace};

#[test]
fn it_opens_on_the_first_difference() {
    let folder = workspace();
    let other = ADD_ONE.replace("%n, 1", "%n, 2");
    fs::write(folder.path().join("other.ll"), other).unwrap();
    let mut pty = dagdbg(folder.path(), &["diff", "input.ll", "other.ll"]);
    for text in ["[build]≠", "− input.ll", "+ other.ll", "i32<1>", "i32<2>"] {
        pty.wait_for(text);
    }
    pty.send("q");
    assert!(pty.wait_for_exit().success());
}
