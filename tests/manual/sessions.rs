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
        let blocks = page.split("```console").skip(1);
        let sessions = blocks.map(|block| block.split_once("\n```").unwrap().0);
        let exchanges = Vec::from_iter(sessions.flat_map(|it| it.split("\n$ ").skip(1)));
        assert!(!exchanges.is_empty());
        for exchange in exchanges {
            let (command, expected) = exchange.split_once('\n').unwrap_or((exchange, ""));
            let mut pty = shell.start(&format!("exec >printed 2>&1; {command}"));
            pty.wait_for_exit();
            let printed = fs::read_to_string(shell.path("printed")).unwrap();
            assert_eq!(printed.trim_end(), expected, "{command}");
        }
    }
}
