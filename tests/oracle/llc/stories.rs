//! What dagdbg says of a real llc's failures, histories and differences is true.

use std::io::Write;
use std::process::Command;

use crate::{developers_llc, with_assertions};

/// All that a command prints about `text`. `ASSERT` stands for llc 22 with assertions, and
/// `DEV` for one with a combine of its own.
pub(crate) fn told(text: &str, arguments: &str) -> String {
    let mut file = tempfile::Builder::new().suffix(".ll").tempfile().unwrap();
    file.write_all(text.as_bytes()).unwrap();
    let arguments = arguments
        .replace("FILE", &file.path().to_string_lossy())
        .replace("DEV", &developers_llc().to_string_lossy())
        .replace("ASSERT", &with_assertions(22).to_string_lossy());
    let output = Command::new(env!("CARGO_BIN_EXE_dagdbg"))
        .args(shlex::split(&arguments).unwrap())
        .output()
        .unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[track_caller]
pub(crate) fn says(text: &str, arguments: &str, words: &[&str]) {
    let told = told(text, arguments);
    for word in words {
        assert!(told.contains(word), "no {word:?} in\n{told}");
    }
}

#[test]
fn a_failure_of_global_isel_is_in_its_own_pass() {
    let text = "define i256 @f(i256 %a, i256 %b) {
  %r = call i256 @llvm.smul.fix.i256(i256 %a, i256 %b, i32 3)
  ret i256 %r
}";
    let command = "dump FILE --llc llc-22 -mtriple=aarch64 -- -global-isel -global-isel-abort=1";
    says(
        text,
        command,
        &["`f` failed in legalizer: ", "LegalizerInfo"],
    );
}

#[test]
fn a_failure_in_a_jump_table_is_on_its_switch() {
    let cases: String = (0..4).map(|n| format!("i32 {n}, label %c{n} ")).collect();
    let block = |n| format!("c{n}:\n  call void @act(i32 {})\n  ret void\n", n * n + 5);
    let blocks: String = (0..5).map(block).collect();
    let text = format!(
        "declare void @act(i32)\ndefine void @f(i32 %k) {{\nstart:\n  \
         switch i32 %k, label %c4 [{cases}]\n{blocks}}}"
    );
    let command = "dump FILE --llc llc-22 -mtriple=i686 -- -code-model=large -relocation-model=pic";
    says(
        &text,
        command,
        &["4 |   switch", "made it in legalize is at fault"],
    );
}

#[test]
fn a_type_that_a_combine_brings_in_too_late_is_blamed_on_it() {
    let text = include_str!("inputs/late-store-merge.ll");
    for llc in ["llc-22", "ASSERT"] {
        let command = format!("dump FILE --llc {llc} -mtriple=aarch64");
        says(text, &command, &["help: combine-lt made ", "of type i16"]);
    }
}

#[test]
fn a_cycle_of_two_rewrites_is_found_without_assertions() {
    let text = include_str!("inputs/select-or-hang.ll");
    let command = "dump FILE --llc llc-22 -mtriple=riscv64 --timeout 120";
    says(
        text,
        command,
        &["looped in combine2: 2 rewrites undo each other"],
    );
}

#[test]
fn a_history_follows_the_computation_and_not_its_copies_or_constants() {
    let sum = "define i32 @f(i32 %a, i32 %b) {\n  %r = add i32 %a, %b\n  ret i32 %r\n}";
    says(
        sum,
        "explain FILE t5 --llc ASSERT -mtriple=x86_64",
        &["asm › leal"],
    );
    let field = "define i32 @f(i32 %a) {
  %s = lshr i32 %a, 5
  %m = and i32 %s, 255
  ret i32 %m
}";
    says(
        field,
        "explain FILE t7 --llc ASSERT -mtriple=aarch64",
        &["t7 and became t7 UBFMWri"],
    );
}

#[test]
fn the_same_code_from_two_versions_is_no_difference() {
    let text = r#"declare i32 @g(i32)
define i64 @f(i32 %a, i32 %b) "target-features"="+crc" {
  %slot = alloca i32
  store volatile i32 %b, ptr %slot
  %sum = call i32 @llvm.aarch64.crc32w(i32 %a, i32 %b)
  %r = call i32 @g(i32 %sum)
  %wide = zext i32 %r to i64
  %far = shl i64 %wide, 3
  ret i64 %far
}"#;
    let command = "diff FILE --llc llc-19 -mtriple=aarch64 --against '--llc llc-22'";
    says(text, command, &["no difference"]);
    says(
        text,
        &command.replace("llc-22", "llc-22 -O0"),
        &["1 of 1 function differs"],
    );
}

fn vector_sum(ty: &str) -> String {
    format!(
        "define void @f(ptr %p, ptr %q) {{
  %a = load {ty}, ptr %p
  %b = load {ty}, ptr %q
  %sum = add {ty} %a, %b
  store {ty} %sum, ptr %p
  ret void
}}"
    )
}

#[test]
fn selection_is_told_by_its_result_and_the_peepholes_by_their_own_nodes() {
    let command = "explain FILE %a --llc ASSERT -- -mtriple=riscv64 -mattr=+v";
    let told = told(&vector_sum("<vscale x 4 x i32>"), command);
    let is_id = |word: &&str| {
        word.strip_prefix('t')
            .is_some_and(|it| it.parse::<u32>().is_ok())
    };
    let told = Vec::from_iter(told.split(' ').filter(|word| !is_id(word))).join(" ");
    assert!(told.contains("load became PseudoVLE32_V_M2"), "{told}");
    let peephole = "doPeepholeNoRegPassThru: PseudoVLE32_V_M2 became PseudoVLE32_V_M2";
    assert!(told.contains(peephole), "{told}");
}

#[test]
fn a_node_that_folds_away_with_its_user_goes_where_that_went() {
    says(
        &vector_sum("<8 x i32>"),
        "explain FILE %a --llc llc-22 -- -mtriple=riscv64 -mattr=+v",
        &["llvm.riscv.vle (inferred)", "asm › vle32.v"],
    );
}
