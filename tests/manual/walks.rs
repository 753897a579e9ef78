//! Takes the manual's walks. Each is a command, and a table of the keys to press and of what the
//! screen then shows.

use crate::pty::Pty;
use crate::shell::{self, Shell};

const PAGES: [&str; 2] = [
    include_str!("../../docs/getting-started.md"),
    include_str!("../../docs/why.md"),
];

fn code_spans(text: &str) -> impl Iterator<Item = &str> {
    text.split('`').skip(1).step_by(2)
}

fn sequence(key: &str) -> &str {
    match key {
        "↓" => "\x1b[B",
        "→" => "\x1b[C",
        "⇧→" => "\x1b[1;2C",
        "Enter" => "\r",
        "Esc" => "\x1b",
        "Backspace" => "\x7f",
        text => text,
    }
}

fn take_step(pty: &mut Pty, keys: &str, description: &str) {
    let is_shown = |pty: &mut Pty| code_spans(description).all(|text| pty.text().contains(text));
    // A row that holds before its keys would prove nothing. The last frame may still be arriving.
    let before = format!("a screen without {description}");
    pty.wait_until(&before, |pty| !is_shown(pty));
    code_spans(keys).for_each(|key| pty.send(sequence(key)));
    pty.wait_until(description, is_shown);
}

#[test]
fn each_key_shows_what_the_page_says() {
    let shell = Shell::new();
    let sections = PAGES.iter().flat_map(|page| page.split("\n## "));
    let walks: Vec<_> = sections.filter(|it| it.contains("| Press |")).collect();
    assert_eq!(walks.len(), 4);
    for walk in walks {
        let mut pty = shell.start(shell::commands(walk).next().unwrap());
        pty.wait_for("w why");
        let rows = walk.lines().filter_map(|line| line.strip_prefix("| "));
        for row in rows.skip(1) {
            let (keys, description) = row.split_once(" | ").unwrap();
            take_step(&mut pty, keys, description);
        }
    }
}
