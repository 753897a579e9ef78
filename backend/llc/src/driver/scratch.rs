//! A temporary folder that goes away however we end.

use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use tempfile::{NamedTempFile, TempDir};

use crate::Error;

/// A folder for the files that other programs read and write.
#[derive(Debug)]
pub struct Scratch {
    folder: TempDir,
    /// Declared after the folder, so that it is dismissed only when the folder is gone.
    _sweeper: Option<Sweeper>,
}

/// A process that removes a folder if we end without dropping this, as when a signal kills us.
/// It waits for the end of a pipe, which the system closes however we end.
#[derive(Debug)]
struct Sweeper(Child);

impl Scratch {
    /// An empty one.
    pub fn new() -> Result<Self, Error> {
        let parent = std::env::temp_dir();
        let folder = TempDir::with_prefix_in("dagdbg-", &parent)
            .map_err(|error| Error::file(&parent, error))?;
        Ok(Self {
            _sweeper: Sweeper::start(folder.path()),
            folder,
        })
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Writes a file under a new name.
    pub fn add(&self, contents: impl AsRef<[u8]>) -> Result<PathBuf, Error> {
        let write = || {
            let (mut file, path) = NamedTempFile::new_in(self.path())?.keep()?;
            file.write_all(contents.as_ref()).map(|()| path)
        };
        write().map_err(|error| Error::file(self.path(), error))
    }
}

impl Sweeper {
    fn start(folder: &Path) -> Option<Self> {
        const SCRIPT: &str = r#"trap '' HUP INT TERM; read -r _; command -p rm -rf -- "$0""#;
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", SCRIPT]).arg(folder);
        shell.stdin(Stdio::piped());
        shell.stdout(Stdio::null()).stderr(Stdio::null());
        // In a group of its own, a signal that is meant for our whole job does not reach it.
        shell.process_group(0).spawn().ok().map(Self)
    }
}

impl Drop for Sweeper {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
