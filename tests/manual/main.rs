//! The README and the manual, held against the real program.

mod floors;
mod getting_started;
mod links;
mod pictures;
#[path = "../terminal/pty.rs"]
#[expect(dead_code, reason = "the terminal's own tests use the rest")]
mod pty;
mod readme;
mod sessions;
mod shell;
mod svg;

#[test]
fn the_readme_commands_that_need_only_dagdbg_work() {
    readme::run_commands(readme::Needs::Nothing, &shell::Shell::new());
}
