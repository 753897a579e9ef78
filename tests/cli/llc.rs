//! Logs, and `--llc` with a mock that replays them.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use crate::Workspace;

/// A workspace that also has the llc crate's `logs` and `mock` folders.
pub(super) fn workspace() -> Workspace {
    let workspace = Workspace::new();
    for name in ["logs", "mock"] {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("backend/llc/tests");
        symlink(folder.join(name), workspace.path(name)).unwrap();
    }
    workspace
}

#[test]
fn a_log_is_told_by_its_content_in_a_file_and_in_a_pipe() {
    let workspace = workspace();
    workspace.write("log.ll", workspace.read("logs/scale.log"));
    let from_file = workspace.output("dump log.ll -s combine1 -b entry");
    assert!(from_file.starts_with("Optimized lowered selection DAG: %bb.0 'scale:entry'\n"));
    assert!(from_file.contains(" = shl "));
    assert_eq!(
        workspace.output("- -s combine1 -b entry < log.ll"),
        from_file
    );
}

#[test]
fn a_failure_in_a_log_is_status_3_after_the_stages_that_ran() {
    let output = workspace().run("dump logs/fence.log");
    assert_eq!(output.status, Some(3));
    assert!(
        output.stdout.contains("=== same: isel") && output.stdout.contains("=== publish: isel")
    );
    assert!(
        output
            .stderr
            .contains("`publish` failed in isel: Cannot select: t3: ch = AtomicFence"),
        "{}",
        output.stderr
    );
}

#[test]
fn a_loop_shows_one_turn() {
    let output =
        workspace().run("dump logs/loop.ll --llc mock/llc -- --replay=logs/loop.log --then=hang");
    assert_eq!(output.status, Some(3));
    for words in [
        "2 rewrites undo each other",
        "t22 select became t24 or",
        "t24 or became t27 select",
    ] {
        assert!(output.stderr.contains(words), "{}", output.stderr);
    }
}

#[test]
fn the_table_explains_cannot_select_or_is_said_not_to_fit() {
    let workspace = workspace();
    let output = workspace.run("dump logs/toy.log --isel-table logs/ToyGenDAGISel.inc");
    assert!(
        output
            .stderr
            .contains("the subtarget does not meet (Subtarget->hasMul())"),
        "{output:?}"
    );
    let output = workspace.run("dump logs/toy.log --isel-table logs/Toy14GenDAGISel.inc");
    assert!(
        output
            .stderr
            .contains("note: Toy14GenDAGISel.inc does not fit"),
        "{output:?}"
    );
    workspace.refuses(
        "dump logs/toy.log --isel-table logs/toy.td",
        &["no matcher table"],
    );
}

#[test]
fn a_folded_pass_is_a_stage_by_name() {
    let text = workspace().output("dump logs/shift-after.log -s funclet-layout");
    assert!(text.contains("ADD16rr") && !text.contains("PHI"), "{text}");
}

#[test]
fn json_counts_lines_in_the_users_file() {
    let json = workspace().output(
        "dump logs/scale.ll -s build --format json --llc mock/llc -- --replay=logs/scale.log",
    );
    let json: serde_json::Value = serde_json::from_str(&json).unwrap();
    let nodes = json["functions"][0]["snapshots"][0]["nodes"]
        .as_array()
        .unwrap();
    let product = nodes.iter().find(|node| node["opcode"] == "mul").unwrap();
    assert_eq!(product["line"], 5);
}

/// A workspace whose `test.ll` has these RUN lines, and has the mock write its arguments to `words`.
fn with_test(scripts: &[&str]) -> Workspace {
    let workspace = workspace();
    let run_lines: String = scripts.iter().map(|it| format!("; RUN: {it}\n")).collect();
    let order = format!("; MOCK: --words={}\n", workspace.path("words").display());
    workspace.write(
        "test.ll",
        run_lines + &order + &workspace.read("logs/scale.ll"),
    );
    workspace
}

/// The options that `asm` gave llc, and its remarks.
fn options_and_remarks(workspace: &Workspace, arguments: &str) -> (String, String) {
    let output = workspace.run(&format!("asm test.ll --llc mock/llc {arguments}"));
    assert_eq!(output.status, Some(0), "{output:?}");
    let words = workspace.read("words");
    let given = words
        .lines()
        .take_while(|it| !it.starts_with("-debug-pass"));
    (Vec::from_iter(given).join(" "), output.stderr)
}

#[test]
fn typed_options_add_to_the_run_line() {
    let workspace = with_test(&["llc -O0 -march=a -mattr=+m < %s", "llc -second %s"]);
    for (arguments, expected) in [
        ("", "-O0 -march=a -mattr=+m"),
        ("-O2 -mattr=+c", "-march=a -mattr=+m -mattr=+c -O2"),
        ("-mtriple=b", "-O0 -mattr=+m -mtriple=b"),
        ("--run 2 -- -load mine.so", "-second -load=mine.so"),
        ("--run none -O1", "-O1"),
        (
            "--run none --selection-dag",
            "-fast-isel=false -global-isel=false",
        ),
    ] {
        assert_eq!(options_and_remarks(&workspace, arguments).0, expected);
    }
    let third = "dump test.ll --llc mock/llc --run 3";
    workspace.refuses(third, &["no RUN line 3", "has 2"]);
}

#[test]
fn a_files_options_that_could_reach_outside_are_left_out_and_named() {
    let workspace = with_test(&["llc -mtriple=a -load=./x.so @more -O1 < %s"]);
    let (options, remarks) = options_and_remarks(&workspace, "");
    assert_eq!(options, "-mtriple=a -O1");
    assert!(remarks.contains("left out -load=./x.so @more"), "{remarks}");
}

#[test]
fn a_run_line_that_cannot_be_followed_is_an_error_on_its_line() {
    let workspace = with_test(&["true", "touch marker | llc -mtriple=a"]);
    let words = ["test.ll:2", "`touch`", "--run none"];
    workspace.refuses("asm test.ll --llc mock/llc", &words);
    assert!(!workspace.path("marker").exists());
}

#[test]
fn the_functions_are_those_of_what_the_run_line_makes() {
    let workspace = with_test(&["sed s/@scale/@renamed/ %s | llc"]);
    workspace.refuses("dump test.ll --llc mock/llc -f scale", &["renamed"]);
}

#[test]
fn asm_gives_what_llc_wrote_and_nothing_if_it_fails() {
    let workspace = workspace();
    let command = "asm logs/shift.ll -o out.s --llc mock/llc -- --replay=logs/shift-after.log";
    workspace.output(command);
    let assembly = workspace.read("out.s");
    assert!(assembly.contains("\tadd\tr12, r12\n") && assembly.contains(".note.GNU-stack"));
    assert_eq!(
        workspace.run(&format!("{command} --then=segfault")).status,
        Some(3)
    );
    assert_eq!(workspace.read("out.s"), assembly);
}

#[test]
fn a_timeout_is_status_3() {
    let output = workspace().run("dump logs/shift.ll --llc mock/llc --timeout 0.2 -- --then=hang");
    assert_eq!(output.status, Some(3));
    assert!(output.stderr.contains("timed out"), "{output:?}");
}

fn wait_until(what: &str, holds: impl Fn() -> bool) {
    /// Only ends a test that would otherwise hang.
    const GIVE_UP: Duration = Duration::from_secs(60);
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < GIVE_UP, "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn no_signal_leaves_llcs_files_behind() {
    for signal in [Signal::TERM, Signal::HUP, Signal::KILL] {
        let workspace = workspace();
        let folder = workspace.path("temporary");
        fs::create_dir(&folder).unwrap();
        let line = "dump logs/shift.ll --llc mock/llc --timeout 600 -- --words=words --then=hang";
        let mut command = workspace.command(line);
        let mut dagdbg = command.env("TMPDIR", &folder).spawn().unwrap();
        wait_until("llc", || workspace.path("words").exists());
        let is_empty = || fs::read_dir(&folder).unwrap().next().is_none();
        assert!(!is_empty());
        kill_process(Pid::from_child(&dagdbg), signal).unwrap();
        dagdbg.wait().unwrap();
        wait_until("the files to go", is_empty);
    }
}

#[test]
fn without_gdb_one_line_says_what_is_missing() {
    let workspace = workspace();
    fs::create_dir(workspace.path("bin")).unwrap();
    for tool in ["sed", "dirname"] {
        let folders = std::env::var_os("PATH").unwrap();
        let found = std::env::split_paths(&folders)
            .map(|folder| folder.join(tool))
            .find(|path| path.exists());
        symlink(found.unwrap(), workspace.path("bin").join(tool)).unwrap();
    }
    let mut command = workspace
        .command("dump logs/shift.ll --llc mock/release-llc -- --replay=logs/shift-after.log");
    let output = command.env("PATH", workspace.path("bin")).output().unwrap();
    assert!(
        String::from_utf8(output.stdout)
            .unwrap()
            .contains("=== shift: regalloc")
    );
    let remark = String::from_utf8(output.stderr).unwrap();
    assert!(
        remark.starts_with("note: No DAGs: ") && remark.lines().count() == 1,
        "{remark}"
    );
}

#[test]
fn misuse_is_refused() {
    let workspace = workspace();
    workspace.refuses(
        "dump logs/shift.ll --llc no-such-llc",
        &["no-such-llc", "no such program"],
    );
    workspace.refuses("dump logs/shift.ll -- -O0", &["--llc"]);
    workspace.refuses(
        "dump logs/shift.ll --llc mock/llc --timeout 0",
        &["above zero"],
    );
    workspace.refuses(
        "dump logs/shift.ll --llc mock/llc -t my.td",
        &["description"],
    );
    workspace.refuses("dump logs/scale.log --llc mock/llc", &["is a log"]);
    workspace.refuses("dump logs/broken.mir", &["machine IR", "--llc"]);
    workspace.write(
        "said",
        "llc: error: llc: input.ll:5:8: error: expected type\n",
    );
    let refusing = "dump logs/shift.ll --llc mock/llc -- --replay=said --then=fail";
    workspace.refuses(refusing, &["expected type", "logs/shift.ll:5:8"]);
}
