//! What is shown of a real llc is what that llc gives for the same file and options.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use crate::succeed;

const MULTIPLY: &str = "define i32 @f(i32 %a, i32 %b) {\n  %r = mul i32 %a, %b\n  ret i32 %r\n}\n";

/// Runs dagdbg with llc 22 on `text`, in `folder`. Returns its output and its remarks.
fn dagdbg(folder: &tempfile::TempDir, text: &str, arguments: &str) -> (String, String) {
    fs::write(folder.path().join("test.ll"), text).unwrap();
    let (command, options) = arguments.split_once(' ').unwrap_or((arguments, ""));
    let output = succeed(
        Command::new(env!("CARGO_BIN_EXE_dagdbg"))
            .current_dir(folder.path())
            .args([command, "test.ll", "--llc", "llc-22"])
            .args(options.split_whitespace()),
    );
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (text(output.stdout), text(output.stderr))
}

fn shown(text: &str, arguments: &str) -> (String, String) {
    dagdbg(&tempfile::tempdir().unwrap(), text, arguments)
}

#[test]
fn a_call_of_an_internal_function_stays_a_tail_call_in_every_stage() {
    let text = r#"target triple = "powerpc64le-unknown-linux-gnu"
define internal i32 @callee(i32 %x) noinline { ret i32 %x }
define i32 @f(i32 %x) {
  %r = tail call i32 @callee(i32 %x)
  ret i32 %r
}
define i32 @unrelated(i32 %x) { %r = xor i32 %x, 77  ret i32 %r }
"#;
    let (stages, _) = shown(text, "dump -f f");
    assert!(stages.contains("PPCISD::TC_RETURN") && stages.contains("\tb callee\n"));
    assert!(!stages.contains("PPCISD::CALL") && !stages.contains("Constant:i32<77>"));
}

#[test]
fn outlined_code_is_shown_as_outlined() {
    let body = "(i32 %a, i32 %b) minsize nounwind {
  %1 = mul i32 %a, %b
  %2 = xor i32 %1, %a
  %3 = udiv i32 %2, %b
  %4 = or i32 %3, %a
  ret i32 %4
}";
    let text = format!("define i32 @f{body}\ndefine i32 @g{body}\n");
    let (stages, _) = shown(&text, "dump -f f -mtriple=aarch64");
    assert!(
        stages.contains("TCRETURNdi @OUTLINED_FUNCTION_0"),
        "{stages}"
    );
    assert!(stages.contains("\tb\tOUTLINED_FUNCTION_0\n"));
}

#[test]
fn fast_isel_runs_unless_selection_dag_is_asked_for() {
    let (stages, remarks) = shown(MULTIPLY, "dump -mtriple=x86_64 -O0");
    assert!(!stages.contains("selection DAG"));
    assert!(remarks.contains("FastISel") && remarks.contains("--selection-dag"));
    let (_, remarks) = shown(MULTIPLY, "dump -mtriple=aarch64 -O0");
    assert!(remarks.contains("GlobalISel"), "{remarks}");
    let (stages, remarks) = shown(MULTIPLY, "dump -mtriple=aarch64 -O0 --selection-dag");
    assert!(stages.contains("selection DAG") && remarks.is_empty());
}

#[test]
fn opt_makes_the_input() {
    let run = "; RUN: opt -passes=instcombine %s | llc -mtriple=riscv32\n";
    let text = format!("{run}{}", MULTIPLY.replace("%a, %b", "%a, 8"));
    let (ir, remarks) = shown(&text, "dump -s ir");
    assert!(ir.contains("shl i32 %a, 3") && remarks.contains("the output of opt"));
}

#[test]
fn a_file_neither_starts_a_program_nor_writes() {
    let folder = tempfile::tempdir().unwrap();
    let script = folder.path().join("marker.sh");
    fs::write(&script, "#!/bin/sh\necho ran > \"$0.ran\"\n").unwrap();
    fs::set_permissions(&script, PermissionsExt::from_mode(0o755)).unwrap();
    let here = folder.path().display();
    let run = format!(
        "; RUN: opt -passes=dot-cfg %s | llc -mtriple=riscv32 -print-changed=diff \
         -print-changed-diff-path={here}/marker.sh -pass-remarks-output {here}/remarks \
         -mattr=+m -info-output-file=times -time-passes -time-trace\n"
    );
    let (assembly, remarks) = dagdbg(&folder, &(run + MULTIPLY), "dump -s asm");
    assert!(assembly.contains("\tmul\t") && remarks.contains("left out -passes=dot-cfg"));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}
