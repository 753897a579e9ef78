//! Lending the terminal to an editor.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use rustix::process::{Signal, WaitOptions, waitpid};
use tempfile::TempDir;

use crate::{ADD_ONE, DAGDBG, Pty, command, make_pipe, workspace};

/// Notes its arguments and the file's mode, and then what is typed, up to a line that says `end`.
const EDITOR: &str = r#"
printf '%s\n' "$@" > arguments
ls -l "$3" > mode
echo 'the editor is ready'
while read -r line && [ "$line" != end ]; do echo "$line" >> typed; done
"#;

/// The hints come before the function does, and until then keys do nothing.
const FUNCTION: &str = "%sum = add";

/// A shell would make something else of it.
const NAME: &str = "a b; $(touch oops).ll";

fn started(editor: &str, program: &str, arguments: &[&str]) -> (TempDir, Pty) {
    let folder = workspace();
    fs::write(folder.path().join("editor.sh"), EDITOR).unwrap();
    fs::write(folder.path().join(NAME), ADD_ONE).unwrap();
    let mut command = command(program, folder.path(), arguments);
    command.env("VISUAL", editor);
    command.env("EDITOR", "false");
    let mut pty = Pty::spawn(command);
    pty.wait_for(FUNCTION);
    (folder, pty)
}

fn editing(program: &str, arguments: &[&str]) -> (TempDir, Pty) {
    let (folder, mut pty) = started("sh editor.sh 'an option'", program, arguments);
    pty.send("e");
    pty.wait_for("the editor is ready");
    pty.wait_until_restored();
    (folder, pty)
}

fn note(folder: &TempDir, name: &str) -> String {
    fs::read_to_string(folder.path().join(name)).unwrap()
}

fn goes_on(pty: &mut Pty) {
    pty.wait_for(FUNCTION);
    assert!(pty.is_taken());
    pty.send("l");
    pty.wait_for("[build]");
}

#[test]
fn the_editor_gets_the_file_the_line_and_every_key() {
    let (folder, mut pty) = editing(DAGDBG, &[NAME]);
    let typed = "q\n".repeat(200);
    pty.send(&format!("{typed}end\n"));
    goes_on(&mut pty);

    assert_eq!(note(&folder, "typed"), typed);
    let line = ADD_ONE.lines().position(|it| it.contains("%sum = add"));
    let path = folder.path().canonicalize().unwrap().join(NAME);
    let expected = format!("an option\n+{}\n{}\n", line.unwrap() + 1, path.display());
    assert_eq!(note(&folder, "arguments"), expected);
    assert!(!folder.path().join("oops").exists());
}

#[test]
fn piped_ir_opens_as_a_read_only_copy_with_the_keyboard() {
    let (folder, mut pty) = editing("sh", &["-c", "cat input.ll | \"$0\" -", DAGDBG]);
    pty.send("hello\nend\n");
    pty.wait_for("read-only copy");
    assert_eq!(note(&folder, "typed"), "hello\n");
    assert!(note(&folder, "mode").starts_with("-r--r--r--"));

    let copy = note(&folder, "arguments")
        .lines()
        .last()
        .unwrap()
        .to_owned();
    assert_eq!(fs::read_to_string(&copy).unwrap(), ADD_ONE);
    pty.send("q");
    assert!(pty.wait_for_exit().success());
    assert!(!fs::exists(copy).unwrap());
}

#[test]
fn c_shows_progress_while_clang_runs_and_opens_without_line_tables_if_those_fail() {
    let folder = workspace();
    let path = |name: &str| folder.path().join(name);
    let mock = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/mock-tool");
    symlink(mock, path("clang")).unwrap();
    fs::write(path("a.c"), "int next(int);\n\nint next(int n) {\n}\n").unwrap();

    // The mock clang copies this pipe to its output, so it takes as long as the test wants.
    make_pipe(&path("add-one.ll"));
    let mut command = command(DAGDBG, folder.path(), &["a.c"]);
    command.env("PATH", folder.path());
    let mut pty = Pty::spawn(command);
    pty.wait_for("reading a.c");

    fs::write(path("add-one.ll"), ADD_ONE).unwrap();
    pty.wait_for(FUNCTION);
    pty.send("p");
    pty.wait_for("there is no source to show");
}

#[test]
fn ctrl_c_ends_only_the_editor() {
    let (_folder, mut pty) = editing(DAGDBG, &["input.ll"]);
    pty.send("\x03");
    pty.wait_for("sh ended with signal");
    goes_on(&mut pty);
}

#[test]
fn the_job_can_be_stopped_while_the_editor_runs() {
    let (_folder, mut pty) = editing(DAGDBG, &["input.ll"]);
    pty.signal(Signal::TSTP);
    let stopped = waitpid(Some(pty.pid()), WaitOptions::UNTRACED).unwrap();
    assert!(stopped.unwrap().1.stopped());
    pty.signal(Signal::CONT);
    pty.send("end\n");
    goes_on(&mut pty);
}

#[test]
fn an_editor_that_cannot_run_is_reported() {
    for (editor, message) in [
        ("no-such-editor", "cannot run no-such-editor"),
        ("'open", "cannot read $VISUAL"),
        ("", "false ended with exit status: 1"),
    ] {
        let (_folder, mut pty) = started(editor, DAGDBG, &["input.ll"]);
        pty.send("e");
        pty.wait_for(message);
        goes_on(&mut pty);
    }
}
