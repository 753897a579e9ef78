//! Ordinary mistakes in a description, which only show when its code is run.

use crate::Workspace;

const PROGRAM: &str = "@hook = global ptr @mix

define i32 @mix(i32 %a, i32 %b) {
  %less = icmp slt i32 %a, %b
  %sum = add i32 %a, %b
  %r = select i1 %less, i32 %sum, i32 %a
  ret i32 %r
}

define i32 @twice(i32 %n) {
  %first = call i32 @mix(i32 %n, i32 9)
  %callee = load ptr, ptr @hook
  %second = call i32 %callee(i32 %first, i32 %n)
  %r = add i32 %first, %second
  ret i32 %r
}

define i8 @shift(i8 %x) {
  %r = lshr i8 %x, 1
  ret i8 %r
}
";

/// Checks a copy of a target after an edit. The report must have some words, and must point at the
/// line of the description on which `place` stands.
#[track_caller]
fn is_caught(from: &str, edit: impl Fn(&str) -> String, place: &str, words: &[&str]) {
    let workspace = Workspace::new();
    workspace.write("program.ll", PROGRAM);
    workspace.output(&format!("target new mine --from {from}"));
    let (copy, edited) = (workspace.read("mine.td"), edit(&workspace.read("mine.td")));
    assert_ne!(copy, edited, "the edit changes nothing");
    workspace.write("mine.td", &edited);
    let output = workspace.run("check program.ll -t mine.td");
    assert_eq!(output.status, Some(1), "{output:?}");
    let line = 1 + edited.lines().position(|it| it.contains(place)).unwrap();
    let report = output.stdout.split("\n\n").next().unwrap();
    for word in words.iter().chain([&format!("mine.td:{line}\n").as_str()]) {
        assert!(report.contains(word), "no `{word}` in:\n{report}");
    }
}

fn replacing(old: &'static str, new: &'static str) -> impl Fn(&str) -> String {
    move |text| text.replace(old, new)
}

#[test]
fn the_stack_pointer_takes_an_argument() {
    let edit = replacing("[X10, X11,", "[X10, X2,");
    is_caught(
        "riscv32",
        edit,
        "def CC_RISCV",
        &["$x2, which is the stack pointer"],
    );
}

#[test]
fn the_result_register_is_saved() {
    let edit = replacing("(add X1, X8,", "(add X1, X10, X8,");
    is_caught(
        "riscv32",
        edit,
        "def CSR_ILP32",
        &["rule    epilogue", "at      $x10 = LW", "over the result"],
    );
}

#[test]
fn the_return_goes_through_another_register() {
    let edit = replacing("Expansion<(JALR X0, X1, 0)>", "Expansion<(JALR X0, X5, 0)>");
    is_caught(
        "riscv32",
        edit,
        "def PseudoRET",
        &["postrapseudos", "JALR $x5, 0", "where there is no code"],
    );
}

#[test]
fn an_indirect_call_leaves_no_return_address() {
    let edit = replacing(
        "(JALR LinkReg, GPR:$callee, 0)",
        "(JALR ZeroReg, GPR:$callee, 0)",
    );
    is_caught(
        "riscv32",
        edit,
        "def PseudoCALLIndirect",
        &["%second = call", "after an earlier call"],
    );
}

#[test]
fn the_return_address_is_saved_without_a_list_that_says_so() {
    let here = Workspace::new();
    here.write("program.ll", PROGRAM);
    here.output("target new mine --from riscv32");
    for (old, new) in [
        ("(add X1, X8,", "(add X8,"),
        ("isCall = 1, Defs = [LinkReg]", "isCall = 1"),
    ] {
        assert!(here.read("mine.td").contains(old), "{old}");
        here.write("edited.td", here.read("mine.td").replace(old, new));
        assert!(
            here.output("check program.ll -t edited.td")
                .contains("0 wrong, 3 right")
        );
    }
}

#[test]
fn an_inserter_takes_the_opposite_branch() {
    let edit = replacing("BLT, BGE,", "BGE, BLT,");
    is_caught(
        "riscv32",
        edit,
        "def BGE :",
        &["finalize-isel", "at      BGE ", "%r = select"],
    );
}

#[test]
fn a_rotation_through_the_carry_does_not_clear_it() {
    let edit = replacing("[(CLRC), (!cast", "[(!cast");
    is_caught(
        "msp430",
        edit,
        "def Rrcl #",
        &["shift: postrapseudos", "RRC8r"],
    );
}

#[test]
fn an_instruction_overwrites_a_saved_register_in_secret() {
    let edit = replacing(
        "[(set $rd, meaning)]>;\n\nclass ALU_ri",
        "[(set $rd, meaning), (set X9, 0)]>;\n\nclass ALU_ri",
    );
    is_caught(
        "riscv32",
        edit,
        "def ADD :",
        &["returns with $x9 changed", "does not list it in `Defs`"],
    );
}
