//! Where a reader pastes commands: a folder like the repository's, with dagdbg on the `PATH`.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{env, fs};

use portable_pty::CommandBuilder;
use tempfile::TempDir;

use crate::pty::Pty;

pub(crate) fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The lines of a page's `sh` blocks, without their comments.
pub(crate) fn commands(page: &str) -> impl Iterator<Item = &str> {
    let blocks = page.split("```").skip(1).step_by(2);
    blocks
        .filter_map(|block| block.strip_prefix("sh\n"))
        .flat_map(str::lines)
        .map(|line| line.split(" #").next().unwrap().trim_end())
}

pub(crate) struct Shell(TempDir);

impl Shell {
    pub(crate) fn new() -> Self {
        let shell = Self(TempDir::new().unwrap());
        fs::create_dir(shell.path("bin")).unwrap();
        symlink(env!("CARGO_BIN_EXE_dagdbg"), shell.path("bin/dagdbg")).unwrap();
        fs::create_dir(shell.path("examples")).unwrap();
        for example in fs::read_dir(repository().join("examples")).unwrap() {
            let example = example.unwrap();
            let copy = shell.path("examples").join(example.file_name());
            fs::copy(example.path(), copy).unwrap();
        }
        shell
    }

    /// Programs in `bin` come first on the `PATH`.
    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Runs a line on a dark terminal with all colours.
    pub(crate) fn start(&self, line: &str) -> Pty {
        let inherited = env::var_os("PATH").unwrap();
        let folders = [self.path("bin")].into_iter();
        let folders = folders.chain(env::split_paths(&inherited));
        // A named theme keeps dagdbg from asking for the background, which nothing would answer.
        fs::write(self.path("settings.toml"), "theme = \"dark\"").unwrap();

        let mut command = CommandBuilder::new("/bin/sh");
        command.args(["-c", line]);
        command.cwd(self.0.path());
        command.env("PATH", env::join_paths(folders).unwrap());
        command.env("DAGDBG_SETTINGS", self.path("settings.toml"));
        command.env("TERM", "xterm-256color");
        command.env("COLORTERM", "truecolor");
        command.env_remove("NO_COLOR");
        command.env_remove("DAGDBG_CFLAGS");
        Pty::spawn(command)
    }
}
