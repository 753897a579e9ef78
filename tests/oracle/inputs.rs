//! C, C++ and bitcode, through the real clang and llvm-dis that `tests/oracle/install` brings.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

const DAGDBG: &str = env!("CARGO_BIN_EXE_dagdbg");

fn workspace() -> TempDir {
    let folder = TempDir::new().unwrap();
    let files = [
        ("k.h", "#define K 1234\n"),
        (
            "a.c",
            "#include <stdio.h>\n#include \"k.h\"\nint f(void) { return K + sizeof(void *); }",
        ),
        (
            "host.c",
            "#include <sys/mman.h>\nint f(void) { return PROT_READ; }",
        ),
        ("bad.c", "int größe(void) { return 1 +; }"),
        (
            "map.cpp",
            "#include <map>\nint get(std::map<int, int> &m) { return m[7]; }",
        ),
    ];
    for (name, text) in files {
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

/// Checks that all these words are in what a program prints.
#[track_caller]
fn says(folder: &Path, program: &str, line: &str, words: &[&str]) {
    let mut command = Command::new(program);
    let output = command
        .args(line.split(' '))
        .current_dir(folder)
        .output()
        .unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    for word in words {
        assert!(text.contains(word), "{line}: no `{word}` in:\n{text}");
    }
}

#[test]
fn c_gets_the_pointers_of_its_target() {
    let folder = workspace();
    for (options, sum) in [
        ("-O2", "1238"),
        ("-t myriscvx", "1238"),
        ("-t riscv64", "1242"),
        ("-t msp430", "1236"),
        ("--llc llc-22 -- -mtriple=aarch64", "1242"),
    ] {
        says(folder.path(), DAGDBG, &format!("asm a.c {options}"), &[sum]);
    }
}

#[test]
fn what_needs_an_operating_system_is_compiled_for_the_host() {
    let folder = workspace();
    says(
        folder.path(),
        DAGDBG,
        "asm host.c",
        &["to find sys/mman.h", "f:"],
    );
    says(
        folder.path(),
        DAGDBG,
        "dump map.cpp -s ir",
        &["for the host", "@_Z3get"],
    );
    says(
        folder.path(),
        DAGDBG,
        "asm host.c -t msp430",
        &["host.c:1:10", "DAGDBG_CFLAGS"],
    );
}

#[test]
fn an_error_is_placed_in_characters() {
    says(
        workspace().path(),
        DAGDBG,
        "asm bad.c",
        &["expected expression", "bad.c:1:29"],
    );
}

#[test]
fn bitcode_of_any_age_opens() {
    for clang in ["clang-14", "clang-22"] {
        let folder = workspace();
        says(folder.path(), clang, "-O1 -c -emit-llvm a.c", &[]);
        says(folder.path(), DAGDBG, "asm a.bc", &["1242"]);
        says(folder.path(), DAGDBG, "asm a.bc --llc llc-22", &["1242"]);
    }
}
