//! The harness, the helpers and the emulators: right code passes on every machine, and wrong code
//! of every kind does not.

use std::fmt::Write;
use std::fs;
use std::sync::Arc;

use dagdbg_check::Inputs;
use dagdbg_emulate::{Bench, Code, Outcome, Toolchain};
use dagdbg_ir::Module;
use dagdbg_llc::{Cancel, Compilation, Job, Llc};

use crate::input;

fn job(text: &str, options: &str) -> Job {
    let llc = Llc::probe("llc-22".as_ref(), &Cancel::default()).unwrap();
    let options = Vec::from_iter(options.split(' ').map(str::to_owned));
    Job::new(llc.into(), Compilation::new(text.to_owned(), &options))
}

/// Without `assembly`, the code is llc's own.
fn bench(text: &str, options: &str, assembly: Option<&str>) -> Result<Bench, String> {
    let (job, cancel) = (Arc::new(job(text, options)), Cancel::default());
    let module = Arc::new(Module::parse(text.into()).unwrap());
    let code = assembly.map_or(
        Code::Compiled(job.compilation.options.clone()),
        Code::Assembly,
    );
    Bench::new(
        Toolchain::new(job, &module, &cancel)?.into(),
        module,
        code,
        &cancel,
    )
}

/// `right`, what differs, or why it was not run.
fn verdict(bench: &Bench, name: &str) -> String {
    let function = bench.module().find_function(name).unwrap();
    match bench.judge(function, &Cancel::default()) {
        Ok(Outcome::Agrees(_)) => "right".to_owned(),
        Ok(Outcome::Differs(wrong)) => {
            let difference = wrong.mismatch.difference;
            format!("{}: {}", difference.subject, difference.after)
        }
        Err(reason) => reason,
    }
}

fn assert_all_right(text: &str, options: &str, left_out: &str) {
    let bench = bench(text, options, None).unwrap_or_else(|reason| panic!("{options}: {reason}"));
    for (_, function) in bench.module().definitions() {
        let name = function.name.text().unwrap();
        if name != left_out {
            assert_eq!(verdict(&bench, name), "right", "{name} with {options}");
        }
    }
}

#[test]
fn every_kind_of_value_is_passed_on_every_machine() {
    let text = fs::read_to_string(input("conventions.ll")).unwrap();
    let triples = "x86_64 i686 aarch64 aarch64_be armv7-linux-gnueabihf armebv7-eabi thumbv6m-eabi \
        riscv32 riscv64 powerpc powerpc64 powerpc64le mips mipsel mips64 mips64el s390x wasm32 \
        x86_64-apple-darwin arm64-apple-ios x86_64-windows-msvc i686-windows-msvc aarch64-windows-msvc";
    for triple in triples.split_whitespace() {
        assert_all_right(&text, &format!("-mtriple={triple}"), "");
    }
    // llc itself fails on that function.
    assert_all_right(&text, "-mtriple=msp430", "aggregate");
    assert_all_right(&text, "-mtriple=loongarch64 -mattr=-lsx", "");
    assert_all_right(
        &text,
        "-mtriple=x86_64 -mattr=+avx2 -O0 -relocation-model=pic",
        "",
    );
}

/// A function for each instruction, in which `{}` is the type of the operands.
fn operations(ty: &str, instructions: &[(&str, &str)]) -> String {
    let mut text = String::new();
    for (number, (result, instruction)) in instructions.iter().enumerate() {
        let (result, instruction) = (result.replace("{}", ty), instruction.replace("{}", ty));
        let header = format!("define {result} @{ty}.{number}({ty} %a, {ty} %b, {ty} %c)");
        writeln!(
            text,
            "{header} {{\n  %result = {instruction}\n  ret {result} %result\n}}"
        )
        .unwrap();
    }
    text
}

fn integer_operations(ty: &str) -> String {
    let opcodes = ["mul", "sdiv", "udiv", "srem", "urem", "shl", "lshr", "ashr"];
    let instructions = opcodes.map(|opcode| format!("{opcode} {{}} %a, %b"));
    operations(ty, &instructions.each_ref().map(|it| ("{}", it.as_str())))
}

fn float_operations(ty: &str, other: &str) -> String {
    let mut all = Vec::new();
    let mut add = |result, words: &str, instruction: &str| {
        all.extend(
            words
                .split(' ')
                .map(|word| (result, instruction.replace('_', word))),
        );
    };
    add("{}", "fadd fsub fmul fdiv frem", "_ {} %a, %b");
    add("i1", "oeq une olt ole ogt oge uno", "fcmp _ {} %a, %b");
    add("i32", "fptosi fptoui", "_ {} %a to i32");
    add("i64", "fptosi fptoui", "_ {} %a to i64");
    add(
        other,
        if ty == "float" { "fpext" } else { "fptrunc" },
        &format!("_ {{}} %a to {other}"),
    );
    add(
        "{}",
        "sqrt floor ceil trunc rint round",
        "call {} @llvm._({} %a)",
    );
    add("{}", "minnum maxnum", "call {} @llvm._({} %a, {} %b)");
    add("{}", "fma", "call {} @llvm._({} %a, {} %b, {} %c)");
    operations(
        ty,
        &Vec::from_iter(all.iter().map(|(result, it)| (*result, it.as_str()))),
    )
}

#[test]
fn the_helpers_compute_what_the_ir_does() {
    let narrow = ["i16", "i32", "i64"].map(integer_operations).concat();
    assert_all_right(&narrow, "-mtriple=msp430", "");
    let from_integers = [("float", "sitofp"), ("double", "uitofp")]
        .map(|(result, opcode)| (result, format!("{opcode} i64 %a to {result}")));
    let texts = [
        narrow + &integer_operations("i128"),
        float_operations("float", "double"),
        float_operations("double", "float"),
        operations(
            "i64",
            &from_integers
                .each_ref()
                .map(|(result, it)| (*result, it.as_str())),
        ),
    ];
    for text in texts {
        for triple in ["riscv64", "thumbv6m-eabi"] {
            assert_all_right(&text, &format!("-mtriple={triple}"), "");
        }
    }
}

const CALLER: &str = "
declare i32 @ask(i32)
declare void @other()

define i32 @f(ptr %p, i32 %a) {
  store i32 %a, ptr %p
  %answer = call i32 @ask(i32 %a)
  ret i32 %answer
}";

#[test]
fn each_kind_of_wrong_code_is_told() {
    let cases = [
        ("sw a1, 0(a0); mv a0, a1; tail ask", "right"),
        ("sh a1, 0(a0); mv a0, a1; tail ask", "the byte at %p+"),
        (
            "sw a1, 0(a0); sw a1, 4(a0); mv a0, a1; tail ask",
            "the byte at %p+",
        ),
        (
            "sw a1, 0(a0); addi a0, a1, 1; tail ask",
            "argument 1 of the call to ask",
        ),
        ("sw a1, 0(a0); tail other", "the function: calls other"),
        ("sw a1, 0(a0); ret", "the function: returns"),
        ("sw a1, 0(zero)", "the function: crashes with SIGSEGV"),
        (
            "sw a1, 0(a0); mv a0, a1; li s7, 0; tail ask",
            "the function: changes a register",
        ),
        ("1: j 1b", "the function: never ends"),
        (
            "tail sinf",
            "its code calls sinf, which dagdbg does not supply",
        ),
    ];
    for (code, expected) in cases {
        let assembly = format!(".globl f\nf: {code}\n");
        let found = verdict(
            &bench(CALLER, "-mtriple=riscv32", Some(&assembly)).unwrap(),
            "f",
        );
        assert!(found.starts_with(expected), "{code}: {found}");
    }
}

#[test]
fn a_broken_calling_convention_is_told() {
    let text = "define signext i8 @f(i64 %a) {\n  %low = trunc i64 %a to i8\n  ret i8 %low\n}";
    let cases = [
        ("riscv64", "slli a0, a0, 56; srai a0, a0, 56; ret", "right"),
        (
            "riscv64",
            "ret",
            "the function: hands over an integer without",
        ),
        (
            "powerpc64le",
            "blr",
            "the function: hands over an integer without",
        ),
        (
            "aarch64",
            "sxtb w0, w0; movi d9, #0; ret",
            "the function: changes a register",
        ),
        (
            "x86_64",
            "movsbl %dil, %eax; xorl %r13d, %r13d; ret",
            "the function: changes a register",
        ),
    ];
    for (triple, code, expected) in cases {
        let assembly = format!(".globl f\nf: {code}\n");
        let bench = bench(text, &format!("-mtriple={triple}"), Some(&assembly)).unwrap();
        let found = verdict(&bench, "f");
        assert!(found.starts_with(expected), "{code}: {found}");
    }
}

#[test]
fn a_narrow_argument_has_noise_in_all_of_its_register() {
    let text = "define i64 @f(i32 %a) {\n  %wide = zext i32 %a to i64\n  ret i64 %wide\n}";
    for (triple, code) in [
        ("x86_64", "movq %rdi, %rax; ret"),
        ("aarch64", "ret"),
        ("riscv64", "ret"),
    ] {
        let assembly = format!(".globl f\nf: {code}\n");
        let bench = bench(text, &format!("-mtriple={triple}"), Some(&assembly)).unwrap();
        assert!(
            verdict(&bench, "f").starts_with("the result: 0xa5a5a5a5"),
            "{triple}"
        );
    }
}

#[test]
fn code_that_never_ends_is_stopped_on_every_emulator() {
    let text = "define void @f() {\n  ret void\n}";
    let loops = [
        ("x86_64", "f: jmp f"),
        ("msp430", "f: jmp f"),
        (
            "wasm32",
            "f:\n.functype f () -> ()\nloop\nbr 0\nend_loop\nend_function",
        ),
    ];
    for (triple, code) in loops {
        let assembly = format!(".globl f\n.type f,@function\n{code}\n");
        let bench = bench(text, &format!("-mtriple={triple}"), Some(&assembly)).unwrap();
        assert_eq!(verdict(&bench, "f"), "the function: never ends", "{triple}");
    }
}

#[test]
fn nothing_runs_that_the_interpreter_has_not() {
    let divide = "define i128 @f(i128 %a) {\n  %q = udiv i128 7, %a\n  ret i128 %q\n}\n";
    let refusals = [
        ("module asm \"nop\"", "its module has `module asm`"),
        (
            "define void @\"__udivti3\"() {\n  ret void\n}",
            "its module defines __udivti3",
        ),
        (
            "@data = constant i8 0, section \".text\"",
            "its module has data among its code",
        ),
    ];
    for (addition, expected) in refusals {
        let reason = bench(&format!("{divide}{addition}"), "-mtriple=x86_64", None)
            .err()
            .unwrap();
        assert!(reason.starts_with(expected), "{reason}");
    }
    // If the division called this, its result would be wrong.
    let helper = "define i128 @__udivti3(i128 %a) {\n  ret i128 %a\n}";
    assert_all_right(&format!("{divide}{helper}"), "-mtriple=x86_64", "");
    // If the assembly were compiled, llc would refuse it.
    let with_assembly = "define void @g() {\n  call void asm \"nonsense\", \"\"()\n  ret void\n}";
    let bench = bench(&format!("{divide}{with_assembly}"), "-mtriple=x86_64", None).unwrap();
    assert_eq!(verdict(&bench, "f"), "right");
    assert_eq!(verdict(&bench, "g"), "it has inline assembly");
}

const TRIANGLE: &str = "
define i32 @f(i32 %n) {
entry:
  br label %loop
loop:
  %left = phi i32 [ %n, %entry ], [ %fewer, %loop ]
  %sum = phi i32 [ 100, %entry ], [ %more, %loop ]
  %more = add i32 %sum, %left
  %fewer = lshr i32 %left, 1
  %is_over = icmp eq i32 %fewer, 0
  br i1 %is_over, label %over, label %loop
over:
  ret i32 %more
}";

#[test]
fn each_turn_of_a_loop_is_seen_on_every_emulator() {
    let triples = "x86_64 i686 aarch64 arm64-apple-macosx armv7 thumbv7 riscv32 powerpc64le powerpc64 s390x mips msp430";
    for triple in triples.split(' ') {
        let (options, cancel) = (format!("-mtriple={triple}"), Cancel::default());
        let trace = job(TRIANGLE, &options)
            .record("f", None, &cancel, |_| {})
            .unwrap();
        let bench = bench(TRIANGLE, &options, None).unwrap();
        let function = bench.module().find_function("f").unwrap();
        let known = bench.drawn(function, &Inputs::default());
        let inputs = Inputs::default().with_text("%n=12", &known).unwrap();
        let execution = bench.execute(function, &trace, &inputs, &cancel).unwrap();

        assert_eq!(execution.ending, "returns 0x0000007a (122)", "{triple}");
        assert!(
            !execution.is_cut_short && execution.difference.is_none(),
            "{triple}"
        );
        let writes = execution.turns.iter().flat_map(|turn| &turn.writes);
        // The stack pointer is written too, and fewer of its bits could pass for a sum.
        let low_words = writes.filter_map(|it| Some(it.value.to_u128()? as u32));
        let mut sums = Vec::from_iter(low_words.filter(|sum| (101..=122).contains(sum)));
        sums.dedup();
        assert_eq!(sums, [112, 118, 121, 122], "{triple}");
        let mut branches = execution.turns.iter().filter_map(|turn| turn.is_taken);
        assert_eq!(branches.next_back(), Some(false), "{triple}");
        assert!(
            branches.filter(|is_taken| *is_taken).count() >= 3,
            "{triple}"
        );
    }
}
