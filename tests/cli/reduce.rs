//! `dagdbg reduce` on the built-in backend, with no LLVM on the PATH.

use std::fmt::Write;

use crate::{Output, Workspace};

const RIGHT: &str = "def : PatGprGpr<sub, SUB>;";
const WRONG: &str = "def : Pat<(sub GPR:$rs1, GPR:$rs2), (SUB GPR:$rs2, GPR:$rs1)>;";

/// A function of over 500 lines and 100 blocks, with `odd` in the middle of it. That computes
/// `%odd` from `%x` and `%y`.
fn long_function(odd: &str) -> String {
    let mut text = String::from(
        "@cells = global [64 x i32] zeroinitializer\n\n\
         define i32 @long(i32 %v0, i32 %key) {\nentry:\n  br label %head0\n",
    );
    for (turn, next) in (0..40).zip(1..) {
        let (x, y) = (format!("%read{turn}"), format!("%mixed{turn}"));
        let work = match turn {
            25 => (odd.replace("%x", &x).replace("%y", &y)).replace("%odd", "%work25"),
            _ => format!("%work{turn} = add i32 {x}, {y}"),
        };
        let part = format!(
            "head{turn}:
  %mixed{turn} = xor i32 %v{turn}, %key
  %index{turn} = and i32 {y}, 63
  %cell{turn} = getelementptr [64 x i32], ptr @cells, i32 0, i32 %index{turn}
  {x} = load i32, ptr %cell{turn}
  %low{turn} = icmp ult i32 %index{turn}, 50
  br i1 %low{turn}, label %body{turn}, label %tail{turn}
body{turn}:
  {work}
  store i32 %work{turn}, ptr %cell{turn}
  br label %tail{turn}
tail{turn}:
  %v{next} = phi i32 [ {y}, %head{turn} ], [ %work{turn}, %body{turn} ]
  br label %head{next}"
        );
        writeln!(text, "{part}").unwrap();
    }
    text + "head40:\n  ret i32 %v40\n}\n"
}

fn run(here: &Workspace, line: &str) -> Output {
    Output::of(here.command(line).env("PATH", ""))
}

/// The test that `reduce` writes.
#[track_caller]
fn reduce(here: &Workspace, arguments: &str) -> String {
    let output = run(here, &format!("reduce {arguments} -o test.ll"));
    assert_eq!(output.status, Some(0), "{}", output.stderr);
    here.read("test.ll")
}

/// What its first RUN line does.
fn follow(here: &Workspace, test: &str) -> Output {
    let command = test.lines().next().unwrap();
    let command = command.strip_prefix("; RUN: dagdbg ").unwrap();
    run(here, &command.replace("%s", "test.ll"))
}

fn with_target(old: &str, new: &str) -> Workspace {
    let here = Workspace::new();
    here.output("target new mine --from riscv32");
    let description = here.read("mine.td");
    assert!(description.contains(old));
    here.write("mine.td", description.replace(old, new));
    here
}

#[test]
fn a_wrong_pattern_in_a_long_function_becomes_one_instruction_with_its_input() {
    let here = with_target(RIGHT, WRONG);
    let long = long_function("%odd = sub i32 %x, %y");
    assert!(long.lines().count() > 500);
    here.write("long.ll", &long);
    let test = reduce(&here, "long.ll -t mine.td -mattr=+m");
    let (heading, module) = test.split_once("\n\n").unwrap();
    let expected = "define i32 @long(i32 %a, i32 %b) {\n  %v = sub i32 %a, %b\n  ret i32 %v\n}\n";
    assert_eq!(module, expected);

    let description = here.read("mine.td");
    let line = 1 + description.lines().position(|it| it == WRONG).unwrap();
    let heading = Vec::from_iter(heading.lines());
    assert_eq!(heading[0], "; RUN: dagdbg check %s -t mine.td");
    let blame = format!("; dagdbg makes wrong code in isel, by SUB at mine.td:{line}.");
    assert_eq!(heading[1], blame);
    let checked = follow(&here, &test);
    assert_eq!(checked.status, Some(1));
    let inputs = heading[2].strip_prefix("; Input: ").unwrap();
    let right = heading[3].strip_prefix("; Right: ").unwrap();
    assert!(checked.stdout.contains(inputs) && checked.stdout.contains(right));
    assert!(heading[4].starts_with("; Wrong: the result: "));
    assert_eq!(here.read("long.ll"), long);
}

#[test]
fn of_two_wrong_patterns_the_one_that_check_names_first_is_kept() {
    let here = with_target(RIGHT, WRONG);
    let shift = "def : Pat<(shl GPR:$rs1, GPR:$rs2), (SLL GPR:$rs2, GPR:$rs1)>;";
    let description = here.read("mine.td");
    here.write(
        "mine.td",
        description.replace("def : PatGprGpr<shl, SLL>;", shift),
    );
    for (first, second, rule) in [("sub", "shl", "SUB"), ("shl", "sub", "SLL")] {
        let text = format!(
            "define i32 @f(i32 %a, i32 %b, i1 %c) {{\n  %x = {first} i32 %a, %b\n  \
             br i1 %c, label %more, label %end\nmore:\n  %y = {second} i32 %x, %b\n  \
             ret i32 %y\nend:\n  ret i32 %x\n}}\n"
        );
        here.write("two.ll", text);
        let test = reduce(&here, "two.ll -t mine.td");
        assert!(test.contains(&format!(" by {rule} at ")), "{test}");
        assert!(test.contains(first) && !test.contains(second), "{test}");
    }
}

#[test]
fn cannot_select_keeps_its_node_though_another_would_fail_too() {
    let here = with_target(RIGHT, "");
    let description = here.read("mine.td");
    here.write(
        "mine.td",
        description.replace("def : PatGprGpr<or, OR>;", ""),
    );
    let both = "%first = sub i32 %x, %y\n  %odd = or i32 %first, %y";
    here.write("long.ll", long_function(both));
    let before = run(&here, "asm long.ll -t mine.td").stderr;
    let (kept, gone) = match before.contains("= or ") {
        true => (" = or ", " = sub "),
        false => (" = sub ", " = or "),
    };
    let test = reduce(&here, "long.ll -t mine.td");
    assert!(test.contains(kept) && !test.contains(gone), "{test}");
    assert_eq!(test.lines().count(), 7, "{test}");
    let after = follow(&here, &test);
    assert_eq!(after.status, Some(3));
    assert!(after.stderr.contains("Cannot select") && after.stderr.contains(kept));
}

#[test]
fn a_rule_or_a_difference_is_kept() {
    let here = Workspace::new();
    here.write("long.ll", long_function("%odd = mul i32 %x, 8"));
    let test = reduce(&here, "long.ll --fires mul-pow2");
    assert!(
        test.contains("; dagdbg uses mul-pow2 in combine1.\n"),
        "{test}"
    );
    assert!(
        test.ends_with(" = mul i32 %a, 8\n  ret i32 %v\n}\n"),
        "{test}"
    );

    let test = reduce(&here, "long.ll --against=--disable-rule=mul-pow2");
    let runs = "; RUN: dagdbg asm %s -t riscv32\n\
                ; RUN: dagdbg asm %s -t riscv32 --disable-rule=mul-pow2\n";
    assert!(test.starts_with(runs), "{test}");
    assert!(
        test.ends_with(" = mul i32 %a, 8\n  ret i32 %v\n}\n"),
        "{test}"
    );
}

#[test]
fn without_a_symptom_nothing_is_written() {
    let here = Workspace::new();
    for (options, words) in [
        ("", "nothing fails"),
        ("--fires nothing", "no step uses `nothing`"),
        ("--against=-O2", "do not differ"),
    ] {
        let output = run(&here, &format!("reduce add-one.ll -o test.ll {options}"));
        assert_eq!(output.status, Some(4));
        assert!(output.stderr.contains(words), "{}", output.stderr);
        assert!(!here.path("test.ll").exists());
    }
}

#[test]
fn an_input_is_never_the_output_and_a_saved_run_has_no_compiler() {
    let here = with_target(RIGHT, WRONG);
    here.refuses(
        "reduce unsupported.ll -o ./unsupported.ll",
        &["is an input"],
    );
    here.refuses(
        "reduce add-one.ll --against=-tmine.td -o mine.td",
        &["is an input"],
    );
    here.refuses(
        "reduce unsupported.ll -o nowhere/test.ll",
        &["cannot write"],
    );
    here.refuses("reduce version-1.run", &["no compiler"]);
}

#[test]
fn no_text_of_the_input_becomes_a_line_for_lit() {
    let here = Workspace::new();
    let text = "; RUN: touch old\ndefine void @f() {\n  \
                call void asm \"RUN: touch new\", \"{nothing}\"(i32 0)\n  ret void\n}\n";
    here.write("strings.ll", text);
    let test = reduce(&here, "strings.ll");
    assert_eq!(test.matches("RUN:").count(), 1, "{test}");
    assert!(test.contains(r"RUN\3A touch new"), "{test}");
    assert_eq!(follow(&here, &test).status, Some(3));
}
