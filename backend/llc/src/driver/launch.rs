//! How a program is to be started, and what it may touch.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{binary, tool};
use crate::Error;

/// A program with its arguments and its input.
pub struct Launch {
    pub(super) command: Command,
    pub(super) stdin: Option<File>,
    /// Without one, standard output is mixed with standard error.
    pub(super) stdout: Option<File>,
    /// The only folder that it may write in.
    pub(super) writable: Option<PathBuf>,
    /// For how many seconds it may use a processor.
    pub(super) seconds: Option<u64>,
}

impl Launch {
    /// A program without arguments or input.
    pub fn new(program: impl AsRef<Path>) -> Self {
        Self {
            command: Command::new(program.as_ref()),
            stdin: None,
            stdout: None,
            writable: None,
            seconds: None,
        }
    }

    /// Adds arguments.
    pub fn arguments(&mut self, words: impl IntoIterator<Item: AsRef<OsStr>>) -> &mut Self {
        self.command.args(words);
        self
    }

    /// Gives it this as its standard input.
    pub fn input(&mut self, bytes: &[u8]) -> Result<&mut Self, Error> {
        let mut file = tempfile::tempfile().map_err(tool::in_temporary)?;
        let written = file.write_all(bytes).and_then(|()| file.rewind());
        written.map_err(tool::in_temporary)?;
        self.stdin = Some(file);
        Ok(self)
    }

    /// On Linux, has the system stop it with `SIGXCPU` once it has used a processor for so long,
    /// and keeps it from filling the disk. Unlike a clock, this is fair on a busy machine.
    pub fn limit_to(&mut self, seconds: u64) -> &mut Self {
        self.seconds = Some(seconds);
        self
    }

    /// Has it start in `folder`. That changes nothing about where it may write.
    pub fn start_in(&mut self, folder: &Path) -> &mut Self {
        self.command.current_dir(folder);
        self
    }

    /// Has it work in `folder`, find no other program by name, and on Linux write nowhere else.
    /// A script is the user's own wrapper, which needs its shell's programs and may keep a log.
    pub fn confine_to(&mut self, folder: &Path) {
        self.command.current_dir(folder).env("TMPDIR", folder);
        if !binary::is_script(self.command.get_program().as_ref()) {
            self.command.env("PATH", folder);
            self.writable = Some(folder.to_owned());
        }
    }
}

/// Calls `start` on a thread that can write only in `folder`. A child inherits that from its thread.
pub(super) fn with_writes_limited<T: Send>(folder: &Path, start: impl FnOnce() -> T + Send) -> T {
    let limited = || {
        // A kernel without Landlock leaves the vetting of the options as the only guard.
        #[cfg(target_os = "linux")]
        let _ = limit_writes(folder);
        start()
    };
    std::thread::scope(|scope| scope.spawn(limited).join())
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

#[cfg(target_os = "linux")]
fn limit_writes(folder: &Path) -> Result<(), landlock::RulesetError> {
    use landlock::{ABI, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, path_beneath_rules};

    let writes = AccessFs::from_write(ABI::V3);
    let places = [folder, Path::new("/dev/null")];
    Ruleset::default()
        .handle_access(writes)?
        .create()?
        .add_rules(path_beneath_rules(places, writes))?
        .restrict_self()
        .map(drop)
}

/// A child that has already ended needs no limits, so failing to set them is no error.
#[cfg(target_os = "linux")]
pub(super) fn limit_resources(child: &std::process::Child, seconds: u64) {
    use rustix::process::{Pid, Resource, Rlimit, prlimit};

    const MAX_FILE_SIZE: u64 = 256 << 20;
    let limits = [
        (Resource::Core, 0, 0),
        (Resource::Cpu, seconds, seconds + 1),
        (Resource::Fsize, MAX_FILE_SIZE, MAX_FILE_SIZE),
    ];
    for (resource, soft, hard) in limits {
        let (current, maximum) = (Some(soft), Some(hard));
        let _ = prlimit(
            Some(Pid::from_child(child)),
            resource,
            Rlimit { current, maximum },
        );
    }
}
