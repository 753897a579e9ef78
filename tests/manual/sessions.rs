//! The manual's `console` blocks show what the commands really print. Those of the tutorial, which
//! edit a file in between, are run by `tests/cli`.

use std::fs;

use crate::shell::Shell;

const PAGES: [&str; 3] = [
    include_str!("../../docs/checking.md"),
    include_str!("../../docs/formats-and-limits.md"),
    include_str!("../../docs/saving-and-comparing.md"),
];

#[test]
fn each_command_prints_what_the_page_shows() {
    for page in PAGES {
        let shell = Shell::new();
        let (_, session) = page.split_once("```console").unwrap();
        let (session, rest) = session.split_once("\n```").unwrap();
        assert!(!rest.contains("```console"));
        for exchange in session.split("\n$ ").skip(1) {
            let (command, expected) = exchange.split_once('\n').unwrap_or((exchange, ""));
            let mut pty = shell.start(&format!("exec >printed 2>&1; {command}"));
            pty.wait_for_exit();
            let printed = fs::read_to_string(shell.path("printed")).unwrap();
            assert_eq!(printed.trim_end(), expected, "{command}");
        }
    }
}
