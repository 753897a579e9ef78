//! `reduce` on real bugs, each among the code of a Csmith program, and the real FileCheck.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use portable_pty::CommandBuilder;
use tempfile::TempDir;

use crate::input;
use crate::pty::Pty;

const DAGDBG: &str = env!("CARGO_BIN_EXE_dagdbg");

const FENCE: &str = "void publish(volatile int *flag, int *data, int count) {
  for (int i = 0; i < count; i++) data[i] = i * count;
  __atomic_thread_fence(__ATOMIC_RELEASE);
  *flag = 1;
}";

fn run(folder: &Path, program: &str, arguments: &str) -> Output {
    let mut command = Command::new(program);
    command.args(arguments.split(' ')).current_dir(folder);
    command.env("TMPDIR", folder).output().unwrap()
}

#[track_caller]
fn reduce(folder: &Path, arguments: &str) -> String {
    let output = run(folder, DAGDBG, &format!("reduce -o test.ll {arguments}"));
    let messages = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{arguments}: {messages}");
    fs::read_to_string(folder.join("test.ll")).unwrap()
}

/// The arguments of its RUN line.
fn arguments(test: &str) -> String {
    let line = test.lines().next().unwrap();
    let options = line.strip_prefix("; RUN: llc ").unwrap();
    options.replace("< %s", "test.ll -o -")
}

fn instructions(test: &str) -> usize {
    test.lines().filter(|it| it.starts_with("  ")).count()
}

/// Writes `program.ll`, whose `func_1` starts with `lines`. They may use the byte `%byte`, the
/// integer `%word` and the pointer `%out`, and end in no terminator.
fn embed(folder: &Path, clang: &str, triple: &str, lines: &str) {
    let shape = "--seed 12 --no-argc --max-funcs 3 --max-array-dim 2 --no-bitfields --output a.c";
    assert!(run(folder, "csmith", shape).status.success());
    let headers = "-isystem /usr/lib/picolibc/riscv64-unknown-elf/include -I/usr/include/csmith";
    let options = "-O1 -fno-inline-functions -w -fno-discard-value-names -S -emit-llvm -o -";
    let line = format!("--target={triple} -UMSP430 {headers} {options} a.c");
    let ir = String::from_utf8(run(folder, clang, &line).stdout).unwrap();
    let is_it = |line: &&str| line.starts_with("define") && line.contains("@func_1(");
    let start = format!("{}\nentry:\n", ir.lines().find(is_it).unwrap());
    let inputs = "%byte = load volatile i8, i8* @a_byte\n%word = load volatile i32, i32* @a_word";
    let lines = lines.replace("%out", "@a_word");
    let ir = ir.replace(&start, &format!("{start}{inputs}\n{lines}\n"));
    let globals = "@a_byte = global i8 0\n@a_word = global i32 0\n";
    fs::write(folder.join("program.ll"), ir + globals).unwrap();
}

#[test]
fn a_crash_script_becomes_a_test_that_fails_in_plain_llc() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("f.c"), FENCE).unwrap();
    let crash = run(folder.path(), "clang-22", "-O2 -g --target=msp430 -c f.c");
    let report = String::from_utf8(crash.stderr).unwrap();
    let script = report.split_whitespace().find(|it| it.ends_with(".sh"));
    let test = reduce(folder.path(), script.unwrap());
    assert!(test.starts_with("; RUN: llc -mtriple=msp430 < %s\n; llc 22."));
    let module = "\n\ndefine void @publish() {\n  fence release\n  ret void\n}\n";
    assert!(
        test.ends_with(module) && test.lines().count() == 7,
        "{test}"
    );
    let plain = run(folder.path(), "llc-22", &arguments(&test));
    assert!(String::from_utf8_lossy(&plain.stderr).contains("ch = AtomicFence"));
    let recorded = run(folder.path(), DAGDBG, "record test.ll --llc llc-22 -o run");
    assert!(recorded.status.code() == Some(3) && folder.path().join("run").exists());
}

#[test]
fn a_cycle_is_cut_out_of_a_program() {
    let folder = TempDir::new().unwrap();
    let lines = "%all = trunc i8 %byte to i1
        %fill = select i1 %all, i32 -1, i32 0
        %scaled = mul i32 %word, 2052
        store volatile i32 %scaled, i32* %out
        %flags = or i32 2052, %fill
        store volatile i32 %flags, i32* %out";
    embed(folder.path(), "clang-14", "riscv32", lines);
    let test = reduce(folder.path(), "program.ll -f func_1 --llc llc-14");
    assert!(test.contains("2 rewrites undo each other"), "{test}");
    assert!(instructions(&test) <= 5, "{test}");
    let plain = format!("2 llc-14 {}", arguments(&test));
    assert_eq!(
        run(folder.path(), "timeout", &plain).status.code(),
        Some(124)
    );
}

#[test]
fn a_miscompile_is_cut_out_of_a_program_and_stays_wrong() {
    let folder = TempDir::new().unwrap();
    let lines = "%field = trunc i32 %word to i5
        %up = shl i5 %field, 2
        %kept = and i5 %field, -4
        %same = icmp eq i5 %up, %kept
        %chosen = select i1 %same, i32 10, i32 20
        store volatile i32 %chosen, i32* %out";
    embed(folder.path(), "clang-14", "x86_64", lines);
    let test = reduce(folder.path(), "program.ll -f func_1 --llc llc-22");
    assert!(
        instructions(&test) <= 5 && !test.contains("undef"),
        "{test}"
    );
    let checked = run(folder.path(), DAGDBG, "check test.ll --llc llc-22");
    let report = String::from_utf8(checked.stdout).unwrap();
    assert_eq!(checked.status.code(), Some(1), "{report}");
    let right = test.lines().find_map(|it| it.strip_prefix("; Right: "));
    assert!(report.contains(right.unwrap()), "{report}\n{test}");
}

#[test]
fn a_function_without_a_symbol_is_run_too() {
    let folder = TempDir::new().unwrap();
    let case = fs::read_to_string(input("wrong/wasm-fast-isel.ll")).unwrap();
    let text = case.replace("define ", "define internal ");
    fs::write(folder.path().join("a.ll"), text).unwrap();
    let options = "-mtriple=wasm32 -O0 -mattr=+simd128";
    let test = reduce(folder.path(), &format!("a.ll --llc llc-19 -- {options}"));
    assert_eq!(arguments(&test), format!("{options} test.ll -o -"));
    assert!(
        test.contains("on node") && instructions(&test) <= 5,
        "{test}"
    );
}

#[test]
fn a_function_of_llc_and_a_difference_between_builds_are_kept() {
    let folder = TempDir::new().unwrap();
    fs::copy(input("divisions.ll"), folder.path().join("a.ll")).unwrap();
    let options = "-- -mtriple=aarch64 -verify-machineinstrs";
    let line = format!("a.ll --llc llc-22 --fires BuildUDIV {options}");
    let test = reduce(folder.path(), &line);
    assert_eq!(arguments(&test), "-mtriple=aarch64 test.ll -o -");
    assert!(
        test.contains(" = udiv ") && instructions(&test) == 2,
        "{test}"
    );

    let line = format!("a.ll -f ninth --llc llc-14 --against=--llc=llc-22 {options}");
    let test = reduce(folder.path(), &line);
    let code = |llc| {
        let text = String::from_utf8(run(folder.path(), llc, &arguments(&test)).stdout).unwrap();
        let is_code = |line: &&str| line.starts_with('\t') && !line.trim().starts_with(['.', '/']);
        Vec::from_iter(text.lines().filter(is_code).map(str::to_owned))
    };
    assert_ne!(code("llc-14"), code("llc-22"), "{test}");
    assert!(
        !code("llc-14").is_empty() && instructions(&test) <= 3,
        "{test}"
    );
}

/// Our own passes leave a callee's body alone, and `ipra` makes that body matter.
#[test]
fn llvm_reduce_finishes_what_is_left() {
    let folder = TempDir::new().unwrap();
    let text = "define void @leaf(ptr %p, i32 %n) {
  %a = mul i32 %n, %n
  %b = xor i32 %a, 77
  store i32 %b, ptr %p
  ret void
}
define i32 @caller(ptr %p, i32 %n) {
  call void @leaf(ptr %p, i32 %n)
  ret i32 %n
}";
    fs::write(folder.path().join("a.ll"), text).unwrap();
    let line = "a.ll -f caller --llc llc-22 -mtriple=x86_64 --against=--\t-enable-ipra";
    let test = reduce(folder.path(), line);
    assert!(
        test.contains("define void @leaf") && !test.contains("xor"),
        "{test}"
    );
}

#[test]
fn the_real_file_check_gets_the_prefix_of_the_run_line_and_its_line_is_found() {
    let folder = TempDir::new().unwrap();
    let test = |second: &str| {
        let text = format!(
            "; RUN: llc -mtriple=riscv32 -asm-verbose=0 < %s | FileCheck %s --check-prefix=RV
; CHECK: nothing
define i32 @one(i32 %a) {{
  ret i32 %a
}}
; RV-LABEL: two:
; RV: add a0, a0, a1
; RV-NEXT: {second}
define i32 @two(i32 %a, i32 %b) {{
  %sum = add i32 %a, %b
  %times = mul i32 %sum, 8
  ret i32 %times
}}"
        );
        fs::write(folder.path().join("test.ll"), text).unwrap();
    };
    test("slli a0, a0, 3");
    let mut command = CommandBuilder::new(DAGDBG);
    command.args(["test.ll", "--llc", "llc-22"]);
    command.cwd(folder.path());
    command.env("DAGDBG_SETTINGS", "");
    command.env("TERM", "xterm");
    let mut pty = Pty::spawn(command);
    pty.resize(160, 40);
    pty.wait_for("✓ CHECKs pass");
    test("slli a0, a0, 4");
    pty.wait_for("8 │ ; RV-NEXT: slli a0, a0, 4");
    pty.send("!");
    pty.wait_until("the cursor on the shift", |pty| {
        let text = pty.text();
        let mut rows = text.lines().filter_map(|it| it.split_once('▌'));
        text.contains("[asm]") && rows.any(|(_, row)| row.contains("slli"))
    });
}
