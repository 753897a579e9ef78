//! The manual's pages on descriptions, followed step by step.

use crate::Workspace;
use crate::lines::assert_has_lines;

/// Saves each block of a page, and runs each command. Returns how many it ran.
fn follow(here: &Workspace, page: &str, ir: &str, description: &str) -> usize {
    let mut commands = 0;
    for block in page.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("llvm", text) => here.write(ir, text),
            ("tablegen", text) if text.starts_with("include") => here.write(description, text),
            ("tablegen", text) => here.write(description, here.read(description) + text),
            ("console", session) => {
                for exchange in session.split("$ dagdbg ").skip(1) {
                    exchange_holds(here, &Vec::from_iter(exchange.lines()));
                    commands += 1;
                }
            }
            // It is quoted from a built-in target.
            ("text", text) => {
                here.output("target new quoted --from msp430");
                assert!(here.read("quoted.td").contains(text), "{text}");
            }
            (other, _) => panic!("a block of {other}"),
        }
    }
    commands
}

/// The first line is the command. A ladder ends with status 1 until all of it passes.
fn exchange_holds(here: &Workspace, lines: &[&str]) {
    let output = here.run(lines[0]);
    let is_unfinished =
        lines[0].starts_with("target test") && !lines.contains(&"11 of 11 rungs pass");
    assert_eq!(
        output.status,
        Some(is_unfinished.into()),
        "{}: {output:?}",
        lines[0]
    );
    assert_has_lines(&output.stdout, &lines[1..]);
}

#[test]
fn an_instruction_is_added_to_a_target() {
    let (here, page) = (
        Workspace::new(),
        include_str!("../../docs/your-own-target.md"),
    );
    assert_eq!(follow(&here, page, "rotate.ll", "mine.td"), 6);
    assert!(!here.output("target check mine.td").contains("warning"));
}

#[test]
fn each_kind_of_rule_makes_right_code() {
    let (here, page) = (Workspace::new(), include_str!("../../docs/rules.md"));
    assert_eq!(follow(&here, page, "try.ll", "mine.td"), 5);
    assert!(!here.output("target check mine.td").contains("warning"));
    assert_has_lines(
        &here.output("check try.ll -t mine.td"),
        &["Ran 3 of 4 …: 0 wrong, 3 right …", "4 blocks: 4 checked, …"],
    );
}

#[test]
fn a_cpu_is_described_from_an_empty_file() {
    let (here, page) = (Workspace::new(), include_str!("../../docs/your-own-cpu.md"));
    assert_eq!(follow(&here, page, "unused.ll", "lark.td"), 11);
    assert!(!here.output("target check lark.td").contains("warning"));
    let length = here.read("lark.td").lines().count();
    assert!(page.contains(&format!("is {length} lines")), "{length}");

    // The convention does not align a wide argument, though the layout does.
    here.write("wide.ll", WIDE_VARIADIC);
    assert_eq!(here.run("run wide.ll -t lark.td").stderr, "returned 42\n");

    // Where a copy changes the flags, none may come between a comparison and its branch.
    let text = here
        .read("lark.td")
        .replace("def FLAGS : Register<\"flags\">;", "");
    let changed = "def FLAGS : Register<\"flags\">;\nlet Defs = [FLAGS] in def MOV ";
    here.write("lark.td", text.replace("def MOV ", changed));
    assert_has_lines(
        &here.output("target test lark.td"),
        &["11 of 11 rungs pass"],
    );
}

const WIDE_VARIADIC: &str = "
define i64 @second(i32 %first, ...) {
  %list = alloca ptr
  call void @llvm.va_start(ptr %list)
  %value = va_arg ptr %list, i64
  ret i64 %value
}
define i64 @main() {
  %value = call i64 (i32, ...) @second(i32 0, i64 42)
  ret i64 %value
}
declare void @llvm.va_start(ptr)
";
