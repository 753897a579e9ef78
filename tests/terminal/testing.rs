//! `Y`, and the verdict of a stand-in for FileCheck.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::{DAGDBG, Pty, command, workspace};

const TWO_FUNCTIONS: &str = "define i32 @first(i32 %a) {
  ret i32 %a
}
define i32 @second(i32 %a, i32 %b) {
  %sum = add i32 %a, %b
  %times = mul i32 %sum, 8
  ret i32 %times
}
";

/// Fails on line 1 of a test that starts with `; CHECK: mul`, and points at the output's `slli`.
const FILE_CHECK: &str = r#"#!/bin/sh
read -r directive <"$1"
[ "$directive" = '; CHECK: mul' ] || exit 0
number=0
while read -r word _; do
  number=$((number + 1))
  [ "$word" = slli ] && break
done <"$3"
echo "$1:1:10: error: CHECK: expected string not found in input" >&2
echo "$3:1:1: note: scanning from here" >&2
echo "$3:$number:2: note: possible intended match here" >&2
exit 1
"#;

fn install(folder: &Path, name: &str, script: &str) {
    fs::write(folder.join(name), script).unwrap();
    fs::set_permissions(folder.join(name), PermissionsExt::from_mode(0o755)).unwrap();
}

/// With only the folder itself on the PATH.
fn open(folder: &Path, text: &str, arguments: &[&str]) -> Pty {
    fs::write(folder.join("input.ll"), text).unwrap();
    let mut command = command(DAGDBG, folder, &[&["input.ll"], arguments].concat());
    command.env("PATH", folder);
    let mut pty = Pty::spawn(command);
    pty.resize(160, 40);
    pty
}

#[test]
fn each_save_is_checked_and_a_failed_check_leads_to_its_assembly_and_its_history() {
    let folder = workspace();
    install(folder.path(), "FileCheck", FILE_CHECK);
    let test = |word| format!("; CHECK: {word}\n{TWO_FUNCTIONS}");
    let mut pty = open(folder.path(), &test("slli"), &[]);
    pty.wait_for("✓ CHECKs pass");

    fs::write(folder.path().join("input.ll"), test("mul")).unwrap();
    pty.wait_for("✗ 1 CHECK fails");
    pty.wait_for("1 │ ; CHECK: mul");
    pty.send("!");
    pty.wait_for("[asm]");
    pty.send("w");
    pty.wait_for("mul-pow2");
}

#[test]
fn a_missing_file_check_is_said_but_only_for_a_file_that_needs_it() {
    let folder = workspace();
    let mut pty = open(folder.path(), &format!("; CHECK: x\n{TWO_FUNCTIONS}"), &[]);
    pty.wait_for("no FileCheck");
    let for_llc = format!("; RUN: llc < %s | FileCheck %s\n; CHECK: x\n{TWO_FUNCTIONS}");
    fs::write(folder.path().join("input.ll"), for_llc).unwrap();
    pty.wait_until("no verdict", |it| !it.text().contains("no FileCheck"));
}

#[test]
fn one_key_reduces_to_what_the_step_on_the_screen_needs() {
    let folder = workspace();
    let mut pty = open(folder.path(), TWO_FUNCTIONS, &["-f", "second"]);
    pty.wait_for("[ir]");
    pty.send("mmul-pow2\r");
    pty.wait_for("[combine1");
    pty.send("Y");
    pty.wait_for("reduced the use of mul-pow2 to 2 instructions; wrote input.second.ll");
    pty.wait_for("dagdbg asm input.second.ll -t riscv32");
    let test = fs::read_to_string(folder.path().join("input.second.ll")).unwrap();
    let body = "(i32 %a) {\n  %v = mul i32 %a, 8\n  ret i32 %v\n}\n";
    assert!(test.ends_with(body) && !test.contains("@first"), "{test}");
}

/// The stand-in for llvm-reduce never ends, so only `c` can end the reduction.
#[test]
fn stopping_a_reduction_keeps_the_best_so_far() {
    let folder = workspace();
    install(
        folder.path(),
        "llvm-reduce",
        "#!/bin/sh\nexec /bin/sleep 600\n",
    );
    let text = "define void @f(ptr %p, i32 %n) {
  %twice = add i32 %n, %n
  %times = mul i32 %twice, 3
  %one = add i32 %times, 1
  %three = add i32 %one, 2
  store i32 %three, ptr %p
  ret void
}";
    let mut pty = open(folder.path(), text, &[]);
    pty.wait_for("[ir]");
    pty.send("mreassociate\r");
    pty.wait_for("[combine1");
    pty.send("Y");
    pty.wait_for("reducing: 3 instructions");
    pty.send("c");
    pty.wait_for("at 3 instructions; wrote input.f.ll");
    let test = fs::read_to_string(folder.path().join("input.f.ll")).unwrap();
    assert!(
        test.contains(" = add ") && !test.contains(" = mul "),
        "{test}"
    );
}
