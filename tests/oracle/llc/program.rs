//! The `dagdbg` program on each kind of llc.

use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::{input, succeed, with_assertions};

const RELEASES: [&str; 3] = ["llc-14", "llc-19", "llc-22"];

fn dagdbg(command: &str, file: &Path, llc: impl AsRef<OsStr>) -> Command {
    let mut dagdbg = Command::new(env!("CARGO_BIN_EXE_dagdbg"));
    dagdbg.arg(command).arg(file).arg("--llc").arg(llc);
    dagdbg
}

/// The standard output and standard error of a command that must end with status 3.
fn fail(command: &mut Command) -> (String, String) {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    let (stages, report) = (text(output.stdout), text(output.stderr));
    assert_eq!(output.status.code(), Some(3), "{command:?}: {report}");
    (stages, report)
}

#[test]
fn a_release_build_shows_its_dags() {
    for llc in RELEASES {
        let output = succeed(&mut dagdbg("dump", &input("tail-call.ll"), llc));
        assert_eq!(String::from_utf8_lossy(&output.stderr), "", "{llc}");
        let text = String::from_utf8(output.stdout).unwrap();
        for stage in [
            "build", "combine1", "legalize", "combine2", "isel", "sched", "emit", "regalloc", "asm",
        ] {
            assert!(
                text.contains(&format!("=== scale: {stage}\n")),
                "{llc} lacks {stage}"
            );
        }
        assert!(text.contains("Initial selection DAG: %bb.0 'scale:entry'"));
        assert!(text.contains(" = RISCVISD::TAIL t") && text.contains(" = PseudoTAIL "));
        assert!(!text.contains(" 0x"), "{llc} shows an address");
    }
}

#[test]
fn paths_and_options_with_odd_characters_get_through_to_llc() {
    let folder = tempfile::Builder::new()
        .prefix("a b'\"$(c) ")
        .tempdir()
        .unwrap();
    let llc = folder.path().join("my llc");
    let file = folder.path().join("my file.ll");
    std::os::unix::fs::symlink("/usr/bin/llc-22", &llc).unwrap();
    std::fs::copy(input("tail-call.ll"), &file).unwrap();
    let remarks = folder.path().join("the \\ remarks");
    let mut command = dagdbg("dump", &file, llc);
    command
        .args(["-s", "isel", "--"])
        .arg(format!("-pass-remarks-output={}", remarks.display()));
    let output = succeed(command.env("TMPDIR", folder.path()));
    assert!(String::from_utf8_lossy(&output.stdout).contains("PseudoTAIL"));
    assert!(remarks.exists());
}

#[test]
fn cannot_select_names_its_node_and_its_line() {
    let builds = [14, 20, 22]
        .map(with_assertions)
        .into_iter()
        .chain(RELEASES.map(Into::into));
    for llc in builds {
        let (stages, report) = fail(&mut dagdbg("dump", &input("msp430-cannot-select.ll"), &llc));
        assert!(stages.contains("=== twice: asm") && stages.contains("=== publish: combine2"));
        assert!(
            report.contains("ch = AtomicFence") && report.contains("select.ll:12:3"),
            "{report}"
        );
    }
}

#[test]
fn the_combine_loop_of_llvm_14_is_recognised() {
    for llc in [with_assertions(14), "llc-14".into()] {
        let (stages, report) = fail(&mut dagdbg("dump", &input("llvm14-combine-loop.ll"), &llc));
        assert!(stages.contains("=== flag_or_all: build"));
        assert!(
            report.contains("select became or") && report.contains("or became select"),
            "{report}"
        );
    }
}

#[test]
fn an_assertion_is_reported_in_llvms_words() {
    let (_, report) = fail(&mut dagdbg(
        "dump",
        &input("msp430-vector-compare.ll"),
        with_assertions(22),
    ));
    assert!(
        report.contains("Assertion `") && report.contains("compare.ll:8:3"),
        "{report}"
    );
}

#[test]
fn machine_ir_runs_with_the_options_of_its_run_line() {
    for llc in RELEASES {
        let output = succeed(dagdbg("dump", &input("copy.mir"), llc).args(["-f", "second"]));
        let text = String::from_utf8(output.stdout).unwrap();
        let (before, after) = text.split_once("=== second: postrapseudos").unwrap();
        assert!(
            before.contains("$x11 = COPY $x10") && after.contains("$x11 = ADDI $x10, 0"),
            "{text}"
        );
    }
}

#[test]
fn asm_is_what_llc_writes() {
    let file = input("tail-call.ll");
    let ours = succeed(&mut dagdbg("asm", &file, "llc-22")).stdout;
    let theirs = succeed(Command::new("llc-22").arg(&file).args(["-o", "-"])).stdout;
    assert_eq!(
        String::from_utf8(ours).unwrap(),
        String::from_utf8(theirs).unwrap()
    );
}

#[test]
fn llc_does_not_outlive_a_killed_dagdbg() {
    // llc hangs as it opens this pipe, and its path marks the processes as this test's.
    let folder = tempfile::tempdir().unwrap();
    let pipe = folder.path().join("pipe");
    succeed(Command::new("mkfifo").arg(&pipe));
    let mut command = dagdbg("dump", &input("tail-call.ll"), "llc-22");
    command
        .args(["--timeout", "60", "--"])
        .arg(format!("-pass-remarks-output={}", pipe.display()));
    let mut child = command
        .env("TMPDIR", folder.path())
        .stdout(Stdio::null())
        .spawn()
        .unwrap();

    let running = || {
        let listing = succeed(Command::new("ps").args(["-eww", "-o", "args="])).stdout;
        let marker = format!("{}/dagdbg-", folder.path().display());
        String::from_utf8_lossy(&listing)
            .lines()
            .filter(|line| line.contains(&marker))
            .count()
    };
    let wait_for = |count| {
        let mut looks = std::iter::repeat_with(|| std::thread::sleep(Duration::from_millis(50)));
        assert!(
            looks.by_ref().take(600).any(|()| running() == count),
            "{} are running",
            running()
        );
    };
    // These are llc, and the shell that removes its folder if dagdbg dies.
    wait_for(2);
    child.kill().unwrap();
    child.wait().unwrap();
    wait_for(0);
}

#[test]
fn a_refusal_is_in_llcs_words_alone() {
    let file = input("tail-call.ll");
    let output = dagdbg("dump", &file, "llc-22")
        .args(["--", "-mtriple=none-such"])
        .output()
        .unwrap();
    let report = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(
        report.contains("none-such") && report.lines().count() == 1,
        "{report}"
    );
}

#[test]
fn clangs_logs_open() {
    for (clang, option) in [
        ("clang-14", "-print-after-all"),
        ("clang-22", "-print-after-all"),
        ("clang-22", "-print-changed=cdiff"),
    ] {
        let mut command = Command::new(clang);
        command.args([
            "-O2",
            "--target=aarch64",
            "-S",
            "-o",
            "/dev/null",
            "-mllvm",
            option,
        ]);
        let log = tempfile::NamedTempFile::new().unwrap();
        succeed(command.arg(input("mixed.c")).stderr(log.reopen().unwrap()));
        let mut dump = Command::new(env!("CARGO_BIN_EXE_dagdbg"));
        let output = succeed(
            dump.args(["dump", "-f", "sum", "-s", "regalloc"])
                .arg(log.path()),
        );
        assert!(
            String::from_utf8_lossy(&output.stdout).contains("RET_ReallyLR"),
            "{clang} {option}"
        );
    }
}

#[test]
fn a_half_written_library_is_taken_for_a_link_in_progress() {
    let folder = tempfile::tempdir().unwrap();
    let library = std::fs::read("/usr/lib/llvm-14/lib/libLLVM-14.so.1").unwrap();
    for length in [0, 4096, library.len() / 2, library.len() - 1] {
        std::fs::write(folder.path().join("libLLVM-14.so.1"), &library[..length]).unwrap();
        let mut command = dagdbg("dump", &input("tail-call.ll"), "llc-14");
        let output = command
            .env("LD_LIBRARY_PATH", folder.path())
            .output()
            .unwrap();
        let report = String::from_utf8_lossy(&output.stderr);
        assert!(
            report.contains("still being linked"),
            "{length} bytes: {report}"
        );
    }
}
