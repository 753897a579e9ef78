//! The manual's sessions that need a real llc.

use std::fs;
use std::os::unix::fs::symlink;

use crate::developers_llc;
use crate::readme::Needs;
use crate::shell::Shell;

#[path = "../../manual/sessions.rs"]
mod sessions;

#[test]
fn each_session_with_an_llc_prints_what_its_page_shows() {
    let shell = Shell::new();
    fs::create_dir_all(shell.path("build/bin")).unwrap();
    symlink(developers_llc(), shell.path("build/bin/llc")).unwrap();
    sessions::run(Needs::Llvm, &shell);
}
