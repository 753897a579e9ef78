//! What a command shows while it takes long.

use std::fs;
use std::path::Path;

use crate::{dagdbg, make_pipe, workspace};

/// The mock llc writes to a named pipe, so it takes as long as the test wants.
#[test]
fn progress_is_shown_and_leaves_no_trace() {
    let llc = Path::new(env!("CARGO_MANIFEST_DIR")).join("backend/llc/tests/mock/llc");
    for (command, progress) in [
        ("asm", "compiling the whole file"),
        ("dump", "0/1 functions"),
    ] {
        let folder = workspace();
        let pipe = folder.path().join("pipe");
        make_pipe(&pipe);
        let options = [
            "--llc",
            llc.to_str().unwrap(),
            "--",
            "--words=pipe",
            "--then=segfault",
        ];
        let mut pty = dagdbg(
            folder.path(),
            &[&[command, "input.ll"], &options[..]].concat(),
        );
        pty.wait_for(progress);
        fs::read(pipe).unwrap();
        pty.wait_for("error: ");
        assert_eq!(pty.wait_for_exit().exit_code(), 3);
        assert!(!pty.text().contains(progress), "{}", pty.text());
    }
}
