//! C, bitcode and IR for other machines. Scripts stand in for LLVM's tools.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use crate::{Output, Workspace, llc};

const BITCODE: &[u8] = b"BC\xc0\xde\x35\x14";

/// A workspace whose `bin` has the mock tool under these names.
fn with_tools(names: &[&str]) -> Workspace {
    let here = llc::workspace();
    fs::create_dir(here.path("bin")).unwrap();
    let mock = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/mock-tool");
    for name in names {
        symlink(&mock, here.path("bin").join(name)).unwrap();
    }
    here.write("a.c", "int next(int n) { return n + 1; }\n");
    here.write("a.bc", BITCODE);
    here
}

fn run(here: &Workspace, line: &str) -> Output {
    let mut command = here.command(line);
    command.env("PATH", here.path("bin"));
    Output::of(command.env("DAGDBG_CFLAGS", "-D'A B'"))
}

/// The program that made the IR and its arguments, each followed by a space.
#[track_caller]
fn call(here: &Workspace, line: &str) -> String {
    here.write("calls", "");
    let output = run(here, line);
    assert_eq!(output.status, Some(0), "{line}: {}", output.stderr);
    here.read("calls").replace('\n', " ")
}

#[test]
fn a_missing_tool_is_named_with_how_to_install_it() {
    let here = with_tools(&["clang-format", "llvm-diff"]);
    for (line, words) in [("dump a.c", "install clang"), ("dump a.bc", "install llvm")] {
        let output = run(&here, line);
        assert_eq!(output.status, Some(2));
        assert!(output.stderr.contains(words), "{}", output.stderr);
    }
}

#[test]
fn the_content_tells_the_language() {
    let here = with_tools(&["clang", "llvm-dis"]);
    here.write("code.ll", BITCODE);
    here.write("mac.o", b"\xde\xc0\x17\x0b\0\0");
    here.write("notes.txt", "#include <stdint.h>\n");
    here.write("macro.c", "DEFINE(next)\n  t0: ch = EntryToken\n");
    here.write("ir.c", here.read("add-one.ll"));
    let expected = here.output("asm add-one.ll");
    for (input, tool) in [
        ("a.bc", "llvm-dis"),
        ("code.ll", "llvm-dis"),
        ("mac.o", "llvm-dis"),
        ("- < a.bc", "llvm-dis"),
        ("a.c", "clang"),
        ("notes.txt", "clang"),
        ("macro.c", "clang"),
        ("- < a.c", "clang"),
        ("ir.c", ""),
    ] {
        let line = format!("asm {input}");
        assert_eq!(call(&here, &line).split(' ').next(), Some(tool), "{input}");
        assert_eq!(run(&here, &line).stdout, expected, "{input}");
    }
}

#[test]
fn the_latest_version_is_used_that_the_backend_can_read() {
    // The mock llc says that it is version 22.
    let here = with_tools(&["clang-9", "clang-21", "clang-23"]);
    assert!(call(&here, "asm a.c").starts_with("clang-23 "));
    assert!(call(&here, "asm a.c --llc mock/llc").starts_with("clang-21 "));
}

#[test]
fn an_llvm_dis_that_is_too_old_gives_way_to_a_later_one() {
    let here = with_tools(&["llvm-dis", "llvm-dis-22"]);
    here.write("llvm-dis.says", "llvm-dis: error: Unknown attribute kind\n");
    assert!(call(&here, "asm a.bc").contains(" llvm-dis-22 "));
    here.write("llvm-dis-22.says", "llvm-dis: error: Invalid record\n");
    assert!(
        run(&here, "asm a.bc")
            .stderr
            .contains("cannot read a.bc: Invalid record")
    );
}

#[test]
fn c_is_compiled_for_the_chosen_target() {
    let here = with_tools(&["clang"]);
    here.output("target new small --from msp430");
    for (options, words) in [
        (
            "a.c",
            "-O2 --target=riscv32-unknown-elf -march=rv32im -mabi=ilp32 -DA B ",
        ),
        ("a.c -t myriscvx -O0", "-O0 --target=riscv32-"),
        ("a.c -t riscv64", "=riscv64-unknown-elf -march=rv64im"),
        ("a.c -t msp430", "--target=msp430-"),
        ("a.c -t small.td", "--target=msp430-"),
        ("a.c --llc mock/llc", "--target=mock "),
        (
            "a.c --llc mock/llc -- -mtriple=aarch64",
            "--target=aarch64 ",
        ),
        ("a.c --llc mock/llc -march=x86-64", "--target=x86_64 "),
    ] {
        let call = call(&here, &format!("asm {options}"));
        assert!(call.contains(words), "{options}: {call}");
    }
}

#[test]
fn an_error_of_clang_is_shown_at_its_place() {
    let here = with_tools(&["clang"]);
    here.write("a.h", "\nint größe = ;\n");
    here.write(
        "clang.says",
        ". ./a.h\n./a.h:2:15: error: expected expression\n",
    );
    let output = run(&here, "dump a.c");
    assert_eq!(output.status, Some(2));
    for words in ["clang: expected expression", "./a.h:2:13", "int größe = ;"] {
        assert!(output.stderr.contains(words), "{}", output.stderr);
    }
}

#[test]
fn a_header_is_an_input_and_so_is_not_overwritten() {
    let here = with_tools(&["clang"]);
    here.write("a.h", "old");
    here.write("clang.says", ".. ./a.h\n");
    assert!(
        run(&here, "asm a.c -o a.h")
            .stderr
            .contains("a.h is an input")
    );
    assert_eq!(here.read("a.h"), "old");
}

#[test]
fn another_triple_gets_the_target_whose_pointers_are_as_wide() {
    let here = Workspace::new();
    for (triple, layout, target) in [
        ("x86_64-pc-linux-gnu", "e-m:e-p270:32:32-i64:64", "riscv64"),
        ("arm64-apple-macosx13.0.0", "", "riscv64"),
        ("i686-pc-linux-gnu", "", "riscv32"),
        ("arm64_32-apple-watchos", "", "riscv32"),
        ("x86_64-linux-gnux32", "e-p:32:32", "riscv32"),
        ("avr", "", "msp430"),
    ] {
        let ir = here.read("add-one.ll").replace("riscv32", triple);
        here.write(
            "other.ll",
            format!("target datalayout = \"{layout}\"\n{ir}"),
        );
        let output = here.run("dump other.ll -s build");
        let note = format!(
            "note: there is no built-in target for {triple}; using {target}. \
             For its own, add --llc llc\n"
        );
        assert_eq!(output.stderr, note);
        assert_eq!(
            output.stdout,
            here.run(&format!("dump other.ll -s build -t {target}"))
                .stdout
        );
    }
}

const SCRIPT: &str = r#"# Crash reproducer for clang version 22.1.0
# Original command: touch ran
 "./theirs" "-cc1" "-triple" "riscv32" "-O2" "-load" "x.so" "-D" "A=$(touch ran)" "-x" "c" "/tmp/a.c"
touch ran
"#;

#[test]
fn a_crash_script_is_read_and_neither_it_nor_its_program_is_run() {
    let here = with_tools(&["clang"]);
    here.write("crash.sh", SCRIPT);
    symlink(here.path("bin/clang"), here.path("theirs")).unwrap();
    for line in ["asm crash.sh -t riscv32", "asm --from crash.sh -t riscv32"] {
        let call = call(&here, line).replace(" -w", "");
        let expected = "clang -cc1 -triple riscv32 -O2 -D A=$(touch ran) -x c a.c -emit-llvm ";
        assert!(call.starts_with(expected), "{call}");
        assert!(run(&here, line).stderr.contains("left out -load x.so"));
    }
    assert!(!here.path("ran").exists());
    let output = run(&here, "asm crash.sh -t riscv32 -o a.c");
    assert!(
        output.stderr.contains("a.c is an input"),
        "{}",
        output.stderr
    );
}

#[test]
fn what_is_wrong_with_a_script_a_database_or_a_command_is_said() {
    let here = with_tools(&[]);
    here.write("cut.sh", "# Crash reproducer for clang\n\nrm a.c\n");
    here.refuses("asm cut.sh", &["clang -cc1", "cut.sh:3:1"]);
    here.write("lone.sh", SCRIPT.replace("a.c", "gone.c"));
    here.refuses("asm lone.sh", &["cannot read gone.c"]);
    here.write("bad.json", "[\n  {\"directory\": 3}\n]");
    here.refuses("asm a.c --from bad.json", &["bad.json:2:"]);
    here.write("compile_commands.json", "[]");
    here.refuses("asm a.c --from .", &["has no command for a.c"]);
    here.refuses("asm --from .", &["name the FILE"]);
    here.refuses("asm --from make", &["names no compiler"]);
    here.refuses("asm add-one.ll --timeout 3", &["--timeout needs --llc"]);
}

#[test]
fn rust_goes_through_rustc() {
    let here = Workspace::new();
    here.write("factor.rs", "pub const FACTOR: u32 = 1234;");
    let source = "#![no_std]\nmod factor;\npub fn f(n: u32) -> u32 { n ^ factor::FACTOR }";
    here.write("my lib.rs", source);
    let output = Output::of(here.command("asm").arg("my lib.rs"));
    assert_eq!(output.status, Some(0), "{}", output.stderr);
    assert!(
        output.stdout.contains("xori\ta0, a0, 1234"),
        "{}",
        output.stdout
    );
    here.write("bad.rs", "pub fn é() -> u8 { x }");
    here.refuses(
        "asm bad.rs",
        &["rustc: cannot find value `x`", "bad.rs:1:20"],
    );
}
