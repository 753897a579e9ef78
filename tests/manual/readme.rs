//! Runs the README's commands as they are written there. `tests/oracle/llc` shares this module,
//! and runs those that need LLVM.

use std::fs;

use crate::shell::{self, Shell, repository};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Needs {
    Nothing,
    /// clang, and an llc with assertions.
    Llvm,
    /// A build of its own, so it is a line of this script.
    Script(&'static str),
}

/// What tells a command from the others, what it needs, and what must then be on the screen.
const EXPECTATIONS: [(&str, Needs, &[&str]); 16] = [
    ("cargo install", Needs::Script(".ci/check-install"), &[]),
    ("cargo test", Needs::Script(".ci/run"), &[]),
    ("shift-loop.ll", Needs::Nothing, &["[ir]", "rla r12"]),
    ("dagdbg\n", Needs::Nothing, &["╭ Example", "cannot-select"]),
    ("dagdbg dump", Needs::Nothing, &["Selected", "= ADD "]),
    ("dagdbg asm", Needs::Nothing, &["sum_up_to:", "r12"]),
    ("target new", Needs::Nothing, &["loop.ll  mine", "[ir]"]),
    ("dagdbg check", Needs::Nothing, &["3 checked", "0 failed"]),
    ("dagdbg run", Needs::Nothing, &["returned 55"]),
    ("dagdbg record", Needs::Nothing, &["loop.run", "sum_up_to"]),
    ("dagdbg reduce", Needs::Nothing, &["; RUN:", "reduced the"]),
    ("--against -O0", Needs::Nothing, &["combine1]≠", "= mul t6"]),
    ("| dagdbg - -t", Needs::Llvm, &["shl nsw i16", "rla r12"]),
    ("-mtriple=aarch64", Needs::Llvm, &["aarch64 · llc", "isel"]),
    ("llc -debug", Needs::Llvm, &["<stdin>  log", "sum_up_to"]),
    ("'--llc llc'", Needs::Llvm, &["--llc llc", "≠"]),
];

/// Runs the commands with these needs in their order, and sees that something runs each other one.
pub(crate) fn run_commands(available: Needs, shell: &Shell) {
    let commands: Vec<_> = shell::commands(include_str!("../../README.md")).collect();
    for (mark, ..) in EXPECTATIONS {
        let marked = commands.iter().filter(|command| has_mark(command, mark));
        assert_eq!(marked.count(), 1, "commands with `{mark}`");
    }
    for command in commands {
        let expectation = EXPECTATIONS.iter().find(|it| has_mark(command, it.0));
        let (_, needs, texts) = expectation.unwrap_or_else(|| panic!("nothing tests `{command}`"));
        match needs {
            Needs::Script(script) => assert_is_in(script, command),
            _ if *needs == available => run(shell, command, texts),
            _ => {}
        }
    }
}

fn has_mark(command: &str, mark: &str) -> bool {
    format!("{command}\n").contains(mark)
}

fn assert_is_in(script: &str, command: &str) {
    let text = fs::read_to_string(repository().join(script)).unwrap();
    let is_run = |line: &str| !line.starts_with('#') && line.ends_with(command);
    assert!(text.lines().any(is_run), "{script} does not run {command}");
}

fn run(shell: &Shell, command: &str, texts: &[&str]) {
    println!("$ {command}");
    let mut pty = shell.start(command);
    texts.iter().for_each(|text| pty.wait_for(text));
    if pty.is_taken() {
        // Unlike `q`, Ctrl-C also quits from a picker.
        pty.send("\x03");
    }
    assert!(pty.wait_for_exit().success(), "{}", pty.text());
}

#[test]
fn the_readme_has_no_block_that_could_hide_a_command() {
    let mut blocks = include_str!("../../README.md")
        .split("```")
        .skip(1)
        .step_by(2);
    // The `console` blocks are run by `sessions`.
    assert!(blocks.all(|block| block.starts_with("sh\n") || block.starts_with("console\n$ ")));
}
