//! Finding one of LLVM's programs, and running it.

use std::cmp::Reverse;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;
use std::{env, thread};

use dagdbg_llc::Llc;

use crate::problem::Problem;
use crate::producer::Interest;

const PAUSE: Duration = Duration::from_millis(1);
const MAX_MESSAGE_BYTES: u64 = 4 << 20;

pub(super) struct Output {
    pub(super) status: ExitStatus,
    /// Its standard output.
    pub(super) printed: File,
    /// Its standard error.
    pub(super) messages: String,
}

impl Output {
    /// Why it failed, in a line.
    pub(super) fn complaint(&self) -> String {
        let mut lines = self.messages.lines();
        match lines.find_map(|line| line.split_once("error: ")) {
            Some((_, message)) => message.to_owned(),
            None => format!("it ended with {}", self.status),
        }
    }
}

/// Each program called `name` or `name-22`, the best first: the plain name, then the latest. An llc
/// cannot read the IR of a later LLVM, so its own neighbour and those that are no later go first.
pub(super) fn find(name: &str, llc: Option<&Llc>) -> Vec<PathBuf> {
    let folders: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    let mut versioned: Vec<_> = folders.iter().flat_map(|it| versions(it, name)).collect();
    versioned.sort_by_key(|&(version, _)| Reverse(version));
    let latest_readable = llc.and_then(|llc| llc.version().split('.').next()?.parse().ok());
    let (readable, others): (Vec<_>, Vec<_>) = versioned
        .into_iter()
        .partition(|&(version, _)| Some(version) <= latest_readable);

    let llc_file = llc.and_then(|llc| llc.files().next()?.canonicalize().ok());
    let mut programs = Vec::from_iter(llc_file.map(|llc| llc.with_file_name(name)));
    programs.extend(readable.into_iter().map(|(_, path)| path));
    programs.extend(folders.iter().map(|folder| folder.join(name)));
    programs.extend(others.into_iter().map(|(_, path)| path));
    programs.retain(|path| is_program(path));
    programs
}

fn versions(folder: &Path, name: &str) -> Vec<(u32, PathBuf)> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let versioned = entries.filter_map(|entry| {
        let file_name = entry.file_name();
        let version = file_name.to_str()?.strip_prefix(name)?.strip_prefix('-')?;
        Some((version.parse().ok()?, entry.path()))
    });
    versioned.collect()
}

/// A relative folder on the `PATH` may be the one that a stranger's files were unpacked in.
fn is_program(path: &Path) -> bool {
    let is_executable =
        |file: fs::Metadata| file.is_file() && file.permissions().mode() & 0o111 > 0;
    path.is_absolute() && path.metadata().is_ok_and(is_executable)
}

/// Runs a program to its end, or until nobody waits for it.
pub(super) fn run(
    program: &Path,
    arguments: &[OsString],
    input: Option<&[u8]>,
    interest: &Interest,
) -> Result<Output, Problem> {
    // Files never fill up as pipes do, so no thread has to drain them.
    let run = || {
        let (mut printed, mut messages) = (tempfile::tempfile()?, tempfile::tempfile()?);
        let child = Command::new(program)
            .args(arguments)
            .stdin(input.map_or(Ok(Stdio::null()), file_of)?)
            .stdout(printed.try_clone()?)
            .stderr(messages.try_clone()?)
            .spawn()?;
        let status = wait(child, interest)?;
        printed.rewind()?;
        messages.rewind()?;
        let mut bytes = Vec::new();
        messages.take(MAX_MESSAGE_BYTES).read_to_end(&mut bytes)?;
        Ok(Output {
            status,
            printed,
            messages: String::from_utf8_lossy(&bytes).into_owned(),
        })
    };
    run().map_err(|error| Problem::io(format_args!("cannot run {}", program.display()), &error))
}

fn file_of(bytes: &[u8]) -> io::Result<Stdio> {
    let mut file = tempfile::tempfile()?;
    file.write_all(bytes)?;
    file.rewind()?;
    Ok(file.into())
}

fn wait(mut child: Child, interest: &Interest) -> io::Result<ExitStatus> {
    while !interest.is_gone() {
        match child.try_wait()? {
            Some(status) => return Ok(status),
            None => thread::sleep(PAUSE),
        }
    }
    child.kill()?;
    child.wait()?;
    Err(io::ErrorKind::Interrupted.into())
}
