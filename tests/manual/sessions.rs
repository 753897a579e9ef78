//! The manual's `console` blocks show what the commands really print. `tests/oracle/llc` shares
//! this module, and runs the blocks that need a real llc. Those of the tutorials, which edit a file
//! in between, are run by `tests/cli`.
//!
//! A line `…` stands for any number of lines, and `…` within a line for any text. An `llvm` block
//! is an input, which is saved under the name in its opening comment.

use std::fs;

use crate::readme::Needs;
use crate::shell::{Shell, repository};

/// The pages share a folder, since the README quotes the example of `wrong-code.md`.
const PAGES: [&str; 6] = [
    "docs/crash-or-hang.md",
    "docs/wrong-code.md",
    "docs/changed-test.md",
    "docs/why.md",
    "docs/formats-and-limits.md",
    "README.md",
];

/// Runs the sessions with these needs, in their order.
pub(crate) fn run(available: Needs, shell: &Shell) {
    for page in PAGES {
        let text = fs::read_to_string(repository().join(page)).unwrap();
        assert!(text.contains("```console\n$ "), "{page} has no session");
        for block in text.split("```").skip(1).step_by(2) {
            match block.split_once('\n').unwrap() {
                ("llvm", input) => save(shell, input),
                ("console", session) if needs(session) == available => replay(shell, session),
                _ => {}
            }
        }
    }
}

fn needs(session: &str) -> Needs {
    if session.contains("--llc") {
        Needs::Llvm
    } else {
        Needs::Nothing
    }
}

fn save(shell: &Shell, input: &str) {
    let name = input.lines().next().and_then(|it| it.strip_prefix("; "));
    let name = name.expect("an input starts with its name, in a comment");
    fs::write(shell.path(name), input).unwrap();
}

fn replay(shell: &Shell, session: &str) {
    for exchange in format!("\n{session}").split("\n$ ").skip(1) {
        let (command, shown) = exchange.split_once('\n').unwrap_or((exchange, ""));
        let mut pty = shell.start(&format!("exec >printed 2>&1; {command}"));
        pty.wait_for_exit();
        let printed = fs::read_to_string(shell.path("printed")).unwrap();
        assert!(
            fits(&printed, shown),
            "$ {command}\n{printed}\nThe manual shows:\n{shown}"
        );
    }
}

fn fits(printed: &str, shown: &str) -> bool {
    let [printed, shown] = [printed, shown].map(|it| Vec::from_iter(it.trim_end().lines()));
    lines_fit(&printed, &shown)
}

fn lines_fit(printed: &[&str], shown: &[&str]) -> bool {
    match (printed, shown) {
        (_, ["…", rest @ ..]) => (0..=printed.len()).any(|cut| lines_fit(&printed[cut..], rest)),
        ([line, later @ ..], [first, rest @ ..]) => {
            line_fits(line, first) && lines_fit(later, rest)
        }
        _ => printed.is_empty() && shown.is_empty(),
    }
}

fn line_fits(line: &str, shown: &str) -> bool {
    match shown.split_once('…') {
        Some((start, end)) => line.strip_prefix(start).is_some_and(|it| it.ends_with(end)),
        None => line == shown,
    }
}

#[test]
fn only_an_ellipsis_skips_output() {
    assert!(fits("one\ntwo\nthree\n", "…\nth…e"));
    for shown in ["one\nthree", "one\ntwo", "o…e", "…\ntwo\none\n…", ""] {
        assert!(!fits("one\ntwo\nthree\n", shown), "{shown}");
    }
}
