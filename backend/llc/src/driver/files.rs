//! A run's input and output, in a folder that goes when it ends.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

use super::Job;
use super::options::Options;
use crate::Error;

pub(super) struct Files {
    folder: TempDir,
    input: PathBuf,
    /// After the folder, so that it is dismissed only when that is gone.
    _sweeper: Option<Sweeper>,
}

/// A process that removes a folder if we end without dropping this, as when a signal kills us.
/// It waits for the end of a pipe, which the system closes however we end.
struct Sweeper(Child);

impl Files {
    pub(super) fn new(job: &Job<'_>, text: &str) -> Result<Self, Error> {
        // gdb cannot pass on a path with a space in it.
        let parent = Some(std::env::temp_dir())
            .filter(|path| !path.to_string_lossy().contains(char::is_whitespace));
        let parent = parent.unwrap_or_else(|| "/tmp".into());
        let folder = TempDir::with_prefix_in("dagdbg-", &parent)
            .map_err(|error| Error::file(&parent, error))?;
        let sweeper = Sweeper::start(folder.path());
        let name = Path::new(job.file_name)
            .file_name()
            .unwrap_or("input".as_ref());
        let input = folder
            .path()
            .join(name)
            .with_extension(job.module.extension());
        std::fs::write(&input, text).map_err(|error| Error::file(&input, error))?;
        Ok(Self {
            folder,
            input,
            _sweeper: sweeper,
        })
    }

    pub(super) fn folder(&self) -> &Path {
        self.folder.path()
    }

    fn output_path(&self) -> PathBuf {
        self.folder.path().join("output.s")
    }

    pub(super) fn arguments(&self, options: Options) -> Vec<OsString> {
        let files = [
            self.input.clone().into(),
            "-o".into(),
            self.output_path().into(),
        ];
        options
            .into_words()
            .into_iter()
            .map(OsString::from)
            .chain(files)
            .collect()
    }

    /// Has what llc said name the user's file, and not our copy.
    pub(super) fn in_users_terms(&self, mut error: Error, file_name: &str) -> Error {
        if let Error::Rejected { message, .. } = &mut error {
            *message = message.replace(&*self.input.to_string_lossy(), file_name);
        }
        error
    }

    /// Empty if llc's options kept it from writing any.
    pub(super) fn output(&self) -> String {
        String::from_utf8_lossy(&std::fs::read(self.output_path()).unwrap_or_default()).into_owned()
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
