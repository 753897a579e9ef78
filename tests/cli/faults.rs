//! Faults planted in copies of the targets, which `check` must trace to their lines.
//!
//! In a list of faults, `-` is some text of the description and `+` what takes its place.
//! `=` is text on the line that is to be blamed, if that is another, and `!` adds an option.

use crate::Workspace;

const PROGRAM: &str = include_str!("faults/patterns.ll");

#[test]
fn faults_in_a_copy_of_riscv_are_traced_to_their_patterns() {
    let count = plant_each("riscv32", include_str!("faults/riscv.txt"));
    assert!(count >= 30);
}

#[test]
fn faults_in_a_copy_of_msp430_are_traced_to_their_patterns() {
    let count = plant_each("msp430", include_str!("faults/msp430.txt"));
    assert!(count >= 10);
}

/// Returns how many faults there were.
fn plant_each(target: &str, list: &str) -> usize {
    let workspace = Workspace::new();
    workspace.write("patterns.ll", PROGRAM);
    workspace.output(&format!("target new mine --from {target}"));
    let description = &workspace.read("mine.td");
    let healthy = workspace.output("check patterns.ll -t mine.td");
    assert!(healthy.contains(" 0 not checked, 0 failed"), "{healthy}");

    let faults: Vec<_> = list
        .split("\n\n")
        .filter(|it| it.starts_with('-'))
        .collect();
    let misses = faults
        .iter()
        .filter_map(|fault| miss(&workspace, description, fault));
    let misses: Vec<_> = misses.collect();
    assert!(misses.is_empty(), "{}", misses.join("\n\n"));
    faults.len()
}

/// What `check` said, unless it blamed the right line and no other.
fn miss(workspace: &Workspace, description: &str, fault: &str) -> Option<String> {
    let part = |sign: &str| fault.lines().find_map(|line| line.strip_prefix(sign));
    let (old, new) = (part("- ").unwrap(), part("+ ").unwrap());
    assert_eq!(description.matches(old).count(), 1, "{old}");
    workspace.write("mine.td", description.replace(old, new));
    let blamed = part("= ").unwrap_or(old);
    let line = 1 + description
        .lines()
        .position(|it| it.contains(blamed))
        .unwrap();

    let option = part("! ").unwrap_or_default();
    let output = workspace.run(&format!("check patterns.ll -t mine.td {option}"));
    let mut rules = output.stdout.lines().filter(|it| it.starts_with("  rule "));
    let is_traced =
        output.status == Some(1) && rules.all(|rule| rule.ends_with(&format!("mine.td:{line}")));
    (!is_traced).then(|| {
        format!(
            "{fault}\non line {line}:\n{}{}",
            output.stdout, output.stderr
        )
    })
}
