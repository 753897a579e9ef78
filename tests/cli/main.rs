//! The commands that print, through the real binary.

mod asm;
mod bad_input;
mod check;
mod diff;
mod dump;
mod dumps;
mod faults;
mod foreign;
mod lines;
mod llc;
mod man;
mod mistakes;
mod odd_files;
mod record;
mod reduce;
mod refinement;
mod rules;
mod run;
mod target;
mod tutorials;
mod why;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

/// A folder with a copy of the cases, in which commands run.
struct Workspace(TempDir);

#[derive(Debug)]
struct Output {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Output {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            status: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

impl Workspace {
    fn new() -> Self {
        let workspace = Self(TempDir::new().unwrap());
        for case in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases")).unwrap()
        {
            let case = case.unwrap();
            fs::copy(case.path(), workspace.0.path().join(case.file_name())).unwrap();
        }
        workspace
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    /// A command line of words, which may end in `< FILE`.
    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_dagdbg"));
        let (arguments, input) = line.split_once(" < ").unzip();
        command
            .args(arguments.unwrap_or(line).split_whitespace())
            .current_dir(&self.0);
        // What `check` prints depends on the emulators that it finds.
        if line.starts_with("check") && !line.contains("--llc") {
            command.env("PATH", "");
        }
        if let Some(input) = input {
            command.stdin(File::open(self.path(input)).unwrap());
        }
        command
    }

    fn run(&self, line: &str) -> Output {
        Output::of(&mut self.command(line))
    }

    /// What a command prints, which must succeed without a remark.
    #[track_caller]
    fn output(&self, line: &str) -> String {
        let output = self.run(line);
        assert_eq!(
            (output.status, output.stderr.as_str()),
            (Some(0), ""),
            "{line}"
        );
        output.stdout
    }

    /// Checks that a command prints nothing, and ends with status 2 and these words.
    #[track_caller]
    fn refuses(&self, line: &str, words: &[&str]) {
        let output = self.run(line);
        assert_eq!(
            (output.status, output.stdout.as_str()),
            (Some(2), ""),
            "{line}: {output:?}"
        );
        for word in words {
            assert!(
                output.stderr.contains(word),
                "no `{word}` in:\n{}",
                output.stderr
            );
        }
    }
}
