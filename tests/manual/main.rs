//! The README and the manual, held against the real program.

mod floors;
mod links;
mod pictures;
#[path = "../terminal/pty.rs"]
#[expect(dead_code, reason = "the terminal's own tests use the rest")]
mod pty;
mod readme;
mod sessions;
mod shell;
mod svg;
mod walks;

#[test]
fn the_readme_commands_that_need_only_dagdbg_work() {
    readme::run_commands(readme::Needs::Nothing, &shell::Shell::new());
}

#[test]
fn each_session_that_needs_only_dagdbg_prints_what_its_page_shows() {
    sessions::run(readme::Needs::Nothing, &shell::Shell::new());
}
