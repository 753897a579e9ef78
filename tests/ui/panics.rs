//! What a panic does to the terminal. The program has no way to panic on request, so each test
//! runs itself again on a pseudo-terminal, and there plays the part of the program.

#[path = "../terminal/pty.rs"]
#[expect(dead_code, reason = "the tests of the binary use the rest")]
mod pty;

use std::sync::mpsc;
use std::{env, thread};

use portable_pty::CommandBuilder;

use crate::panics;
use crate::tui::terminal::Terminal;
use pty::Pty;

const IS_CHILD: &str = "DAGDBG_TEST_CHILD";

/// In the test, starts the child. In the child, runs `part` with the terminal taken.
fn run_on_terminal(part: fn()) -> Pty {
    if env::var_os(IS_CHILD).is_some() {
        panics::install_hook(crate::tui::restore_terminal).unwrap();
        let (sender, _events) = mpsc::channel();
        let terminal = Terminal::open(&sender).unwrap();
        part();
        drop(terminal);
        std::process::exit(0);
    }
    let mut command = CommandBuilder::new(env::current_exe().unwrap());
    command.args(["--exact", thread::current().name().unwrap(), "--nocapture"]);
    command.env(IS_CHILD, "1");
    // A backtrace would scroll the message off the screen.
    command.env("RUST_BACKTRACE", "0");
    Pty::spawn(command)
}

#[test]
fn a_panic_on_any_thread_restores_the_terminal_and_ends_the_program() {
    let mut pty = run_on_terminal(|| drop(thread::spawn(|| panic!("the roof fell in")).join()));
    assert_eq!(pty.wait_for_exit().exit_code(), 101);
    pty.wait_for("the roof fell in");
    pty.wait_until_restored();
}

#[test]
fn a_caught_panic_leaves_the_screen_alone() {
    let mut pty = run_on_terminal(|| {
        let message = panics::catch(|| panic!("only one function")).unwrap_err();
        assert!(message.contains("panics.rs") && message.ends_with("only one function"));
        print!("still here\r\n");
        loop {
            thread::park();
        }
    });
    pty.wait_for("still here");
    assert!(pty.is_taken() && !pty.text().contains("only one function"));
}
