//! C, C++, bitcode and commands, through the real clang and llvm-dis that `tests/oracle/install` brings.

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
fn c_is_refused_for_a_layout_that_clang_does_not_know() {
    let folder = workspace();
    says(folder.path(), DAGDBG, "target new own --from mips32", &[]);
    let path = folder.path().join("own.td");
    let text = fs::read_to_string(&path).unwrap();
    fs::write(path, text.replace("-i64:64-", "-i64:32-")).unwrap();
    says(
        folder.path(),
        DAGDBG,
        "asm a.c -t own.td",
        &["clang knows no machine like own"],
    );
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

/// What dagdbg prints, with `from` as the value of `--from`.
fn from(folder: &Path, line: &str, from: &str) -> String {
    let mut command = Command::new(DAGDBG);
    let (name, rest) = line.split_once(' ').unwrap_or((line, ""));
    command
        .args([name, "--from", from])
        .args(rest.split_whitespace());
    let output = command.current_dir(folder).output().unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

fn instructions(assembly: &str) -> Vec<&str> {
    let is_code = |line: &&str| line.starts_with('\t') && !line.trim().starts_with(['.', '#', '/']);
    let lines = assembly.lines().filter(is_code);
    lines
        .map(|it| it.split(['#', '/']).next().unwrap().trim())
        .collect()
}

#[test]
fn a_command_gives_the_code_that_it_gives_itself_and_writes_nothing() {
    let folder = TempDir::new().unwrap();
    let source = "extern int table[]; __thread int last;
        double f(int i, double a, double b) { last = table[i] / 7; return a * b + last; }";
    fs::write(folder.path().join("a.c"), source).unwrap();
    for command in [
        "clang-22 -O2 --target=riscv64-linux-gnu -march=rv64gc_zba -mabi=lp64d -fPIC",
        "clang-22 -Os --target=riscv32 -march=rv32im -mcmodel=medany -mllvm -enable-misched=false",
        "clang-22 -O3 --target=thumbv7em-none-eabihf -mcpu=cortex-m7 -ffp-contract=fast",
        "clang-14 -O0 --target=x86_64-linux-gnu -march=haswell -fno-pic",
    ] {
        let (clang, options) = command.split_once(' ').unwrap();
        let mut own = Command::new(clang);
        own.args(options.split(' ')).args(["-S", "a.c", "-o", "-"]);
        let own = String::from_utf8(own.current_dir(&folder).output().unwrap().stdout).unwrap();
        let ours = from(
            folder.path(),
            "asm",
            &format!("{command} -MD -c a.c -o a.o"),
        );
        assert!(instructions(&own).len() > 8, "{command}");
        assert_eq!(instructions(&ours), instructions(&own), "{command}: {ours}");
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn an_entry_for_gcc_is_followed_in_its_folder_without_its_plugin() {
    let folder = workspace();
    fs::create_dir(folder.path().join("build")).unwrap();
    fs::write(
        folder.path().join("g.c"),
        "#include <k.h>\nint g(void) { return K + N; }",
    )
    .unwrap();
    let command =
        "/opt/riscv64-unknown-elf-gcc -O2 -I.. -DN=5 -fconserve-stack -fplugin=./x.so -c ../g.c";
    let entry = format!(r#"[{{"directory": ".", "file": "../g.c", "command": "{command}"}}]"#);
    fs::write(folder.path().join("build/compile_commands.json"), entry).unwrap();
    let words = [
        "li\ta0, 1239",
        "left out -fplugin=./x.so",
        "left out -fconserve-stack",
    ];
    says(
        folder.path(),
        DAGDBG,
        "asm g.c --from build --llc llc-22",
        &words,
    );
}

#[test]
fn a_failure_that_llc_does_not_have_is_said_to_be_lost() {
    let folder = TempDir::new().unwrap();
    let source = "void f(void) { __atomic_thread_fence(__ATOMIC_RELEASE); }";
    fs::write(folder.path().join("a.c"), source).unwrap();
    let command = "clang-22 --target=msp430 -O1 -c a.c";
    let text = from(folder.path(), "asm -- -mtriple=riscv32", command);
    assert!(
        text.contains("does not reproduce in llc, though clang fails"),
        "{text}"
    );
    assert!(!from(folder.path(), "asm", command).contains("reproduce"));

    let script = "# Crash reproducer for clang version 22.1.0\n \
                  \"/no/clang\" \"-cc1\" \"-triple\" \"riscv32\" \"-x\" \"c\" \"/gone/a.c\"\n";
    fs::write(folder.path().join("a.sh"), script).unwrap();
    says(
        folder.path(),
        DAGDBG,
        "asm a.sh",
        &["fence", "neither this clang nor llc fails"],
    );
}

/// The line tables come from a second compile, so the code is that of the plain one.
#[test]
fn a_recorded_source_has_lines_and_the_same_code() {
    let folder = workspace();
    fs::write(
        folder.path().join("a.rs"),
        "pub fn next(n: u32) -> u32 {\n    n ^ 77\n}",
    )
    .unwrap();
    for (file, line) in [("a.c", 3), ("a.rs", 2)] {
        let printed = |arguments: &[&str]| {
            let output = Command::new(DAGDBG)
                .args(arguments)
                .current_dir(&folder)
                .output()
                .unwrap();
            assert!(output.status.success(), "{arguments:?}");
            output.stdout
        };
        printed(&["record", file, "-o", "a.run"]);
        assert_eq!(printed(&["asm", "a.run"]), printed(&["asm", file]));
        let run = dagdbg_trace::SavedRun::open(fs::read(folder.path().join("a.run")).unwrap());
        let places = run.unwrap().trace(0).unwrap().sources.unwrap().places;
        let mut places = places.iter().flatten();
        assert!(
            places.any(|it| it.file.ends_with(file) && it.line == line && it.column > 0),
            "{file}"
        );
    }
}
