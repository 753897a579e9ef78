//! `dagdbg run`.

use crate::{Output, Workspace};

const TARGETS: [&str; 4] = ["riscv32", "riscv64", "myriscvx", "msp430"];

const GREETING: &str = r#"@text = constant [6 x i8] c"hello\00"
@template = constant [29 x i8] c"%d %5s|%-4u|%#x %c %lld %%\0A\00\00"
@ready = global i16 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @prepare, ptr null }]

declare i16 @puts(ptr)
declare i16 @putchar(i16)
declare i16 @printf(ptr, ...)

define void @prepare() {
  store i16 -7, ptr @ready
  ret void
}

define i64 @factorial(i64 %n) {
  %done = icmp eq i64 %n, 0
  br i1 %done, label %base, label %more
base:
  ret i64 1
more:
  %less = sub i64 %n, 1
  %rest = call i64 @factorial(i64 %less)
  %r = mul i64 %rest, %n
  ret i64 %r
}

define i16 @main() {
  call i16 @puts(ptr @text)
  call i16 @putchar(i16 62)
  %n = load i16, ptr @ready
  %big = call i64 @factorial(i64 20)
  call i16 (ptr, ...) @printf(ptr @template, i16 %n, ptr @text, i16 7, i32 u0x1200ff, i16 65, i64 %big)
  ret i16 57
}
"#;

const FUNCTIONS: &str = "declare void @sleep()
declare void @exit(i16)

define <2 x i8> @lanes(<2 x i8> %v, i8 %n) {
  %r = insertelement <2 x i8> %v, i8 %n, i32 1
  ret <2 x i8> %r
}

define float @half(float %x) {
  %r = fmul float %x, 0.5
  ret float %r
}

define i32 @peek(ptr %p) {
  %r = load i32, ptr %p
  ret i32 %r
}

define void @spin() {
  br label %again
again:
  br label %again
}

define void @deep() {
  call void @deep()
  ret void
}

define void @nap() {
  call void @sleep()
  ret void
}

define void @leave() {
  call void @exit(i16 3)
  unreachable
}
";

fn run(ir: &str, options: &str) -> Output {
    let workspace = Workspace::new();
    workspace.write("program.ll", ir);
    workspace.run(&format!("run program.ll {options}"))
}

#[test]
fn a_program_prints_and_its_result_goes_to_standard_error() {
    for target in TARGETS {
        let output = run(GREETING, &format!("-t {target}"));
        let printed = "hello\n>-7 hello|7   |0xff A 2432902008176640000 %\n";
        assert_eq!(
            (output.status, &*output.stdout, &*output.stderr),
            (Some(0), printed, "returned 57\n"),
            "{target}"
        );
    }
}

#[test]
fn a_function_gets_its_arguments() {
    for target in TARGETS {
        for (options, expected) in [
            ("-f lanes --args <-1,2>,0x10", "returned <-1, 16>\n"),
            ("-f half --args -2.5", "returned -1.25\n"),
            ("-f leave", "returned 3, by a call to exit\n"),
        ] {
            assert_eq!(
                run(FUNCTIONS, &format!("-t {target} {options}")).stderr,
                expected,
                "{target}"
            );
        }
    }
}

#[test]
fn what_goes_wrong_is_told_with_its_instruction_and_its_line() {
    for (options, status, words) in [
        (
            "-f peek --args null",
            1,
            &[
                "`peek` reads 0x0",
                "LW $x10, 0",
                "program.ll:15",
                "%r = load i32",
            ][..],
        ),
        (
            "-f spin --limit 1000",
            1,
            &["`spin` has not ended after 1000 instructions", "--limit"],
        ),
        ("-f deep -t msp430", 1, &["`deep` overflows the stack"]),
        (
            "-f nap",
            2,
            &["sleep, which the simulator lacks", "call void @sleep()"],
        ),
        (
            "-f half",
            2,
            &["takes 1 number (float %x), but got 0", "--args"],
        ),
        (
            "-f lanes --args 1,2,256",
            2,
            &["`256` is no value of type i8"],
        ),
        ("", 2, &["no `main`", "lanes, half"]),
    ] {
        let output = run(FUNCTIONS, options);
        assert_eq!(output.status, Some(status), "{output:?}");
        assert!(
            words.iter().all(|it| output.stderr.contains(it)),
            "{}",
            output.stderr
        );
    }
}

#[test]
fn a_function_that_does_not_compile_is_reported_as_by_any_command() {
    let output = Workspace::new().run("run --example cannot-select -f publish --args null");
    assert_eq!(output.status, Some(3), "{output:?}");
    assert!(output.stderr.contains("Cannot select"), "{output:?}");
}

/// On i686 the second field is at offset 4, and on riscv32 it would be at 8.
const FOR_I686: &str = r#"target datalayout = "e-p:32:32-i64:32:64-f64:32:64-n8:16:32-S128"
target triple = "i686-linux-gnu"
@pair = global { i32, i64 } { i32 1, i64 7 }
define i32 @main() {
  %low = load i32, ptr getelementptr (i8, ptr @pair, i32 4)
  ret i32 %low
}
"#;

const VARIADIC: &str = r#"target triple = "x86_64-linux-gnu"
declare void @llvm.va_start.p0(ptr)
define i32 @main(i32 %n, ...) {
  %list = alloca { i32, i32, ptr, ptr }
  call void @llvm.va_start.p0(ptr %list)
  %offset = load i32, ptr %list
  ret i32 %offset
}
"#;

#[test]
fn ir_that_would_mean_something_else_is_shown_but_gives_no_program() {
    let workspace = Workspace::new();
    for (ir, difference) in [
        (FOR_I686, "the alignment of its numbers"),
        (VARIADIC, "variadic arguments"),
    ] {
        workspace.write("foreign.ll", ir);
        workspace.refuses("run foreign.ll", &[difference, "--llc"]);
        workspace.refuses("asm foreign.ll", &[difference]);
        assert!(
            workspace
                .run("dump foreign.ll -s asm")
                .stdout
                .contains("main:")
        );
    }
    workspace.refuses("asm foreign.ll -t riscv64", &["variadic arguments"]);
    workspace.write("foreign.ll", FOR_I686);
    assert_eq!(workspace.run("asm foreign.ll -t riscv32").status, Some(0));
}
