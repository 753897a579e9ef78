//! Finding one of LLVM's programs, and running it to its end.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io::{ErrorKind, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use super::process::Process;
use super::{Cancel, Launch, Llc};
use crate::Error;

const MAX_MESSAGE_BYTES: usize = 4 << 20;

/// What came of a run.
pub struct Output {
    /// How the program ended.
    pub status: ExitStatus,
    /// Its standard output.
    pub printed: File,
    /// Its standard error.
    pub messages: String,
}

impl Output {
    /// Why it failed, in a line.
    pub fn complaint(&self) -> String {
        let mut lines = self.messages.lines();
        match lines.find_map(|line| {
            line.split_once("error: ")
                .or(line.split_once("LLVM ERROR: "))
        }) {
            Some((_, message)) => message.to_owned(),
            // After a crash, LLVM starts by asking for a report.
            None => match self
                .messages
                .lines()
                .find(|line| !line.is_empty())
                .filter(|line| !line.starts_with("PLEASE"))
            {
                Some(first) => first.to_owned(),
                None => format!("it ended with {}", self.status),
            },
        }
    }

    /// Takes its standard output.
    pub fn bytes(&mut self) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        self.printed.read_to_end(&mut bytes).map_err(in_temporary)?;
        Ok(bytes)
    }

    /// Its standard output, as text.
    pub fn text(mut self) -> Result<String, Error> {
        Ok(String::from_utf8_lossy(&self.bytes()?).into_owned())
    }
}

/// Each program called `name` or `name-22`, the best first: the plain name, then the latest. An llc
/// cannot read the IR of a later LLVM, so its own neighbour and those that are no later go first.
pub fn find(name: &str, llc: Option<&Llc>) -> Vec<PathBuf> {
    let folders = folders();
    let mut versioned: Vec<_> = folders.iter().flat_map(|it| versions(it, name)).collect();
    versioned.sort_by_key(|&(version, _)| Reverse(version));
    let latest_readable = llc.map(Llc::major_version);
    let (readable, others): (Vec<_>, Vec<_>) = versioned
        .into_iter()
        .partition(|&(version, _)| Some(version) <= latest_readable);

    let llc_file = llc.and_then(|llc| llc.file.canonicalize().ok());
    let mut programs = Vec::from_iter(llc_file.map(|llc| llc.with_file_name(name)));
    programs.extend(readable.into_iter().map(|(_, path)| path));
    programs.extend(folders.iter().map(|folder| folder.join(name)));
    programs.extend(others.into_iter().map(|(_, path)| path));
    programs.retain(|path| which::which(path).is_ok());
    programs
}

/// The file that is meant by a path, or by a name on the `PATH`.
pub fn locate(program: &Path) -> Option<PathBuf> {
    if program.components().count() > 1 {
        return std::path::absolute(program).ok();
    }
    let mut candidates = folders().into_iter().map(|folder| folder.join(program));
    candidates.find(|path| which::which(path).is_ok())
}

/// A relative folder on the `PATH` may be the one that a stranger's files were unpacked in.
fn folders() -> Vec<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders = std::env::split_paths(&path);
    folders.filter(|folder| folder.is_absolute()).collect()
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

/// Runs a program to its end, or until it is cancelled.
pub fn run(launch: Launch, cancel: &Cancel) -> Result<Output, Error> {
    run_within(launch, Duration::MAX, cancel)
}

/// Like [`run`], but a program that takes longer than `limit` is stopped, which is an error.
pub fn run_within(mut launch: Launch, limit: Duration, cancel: &Cancel) -> Result<Output, Error> {
    let (start, program) = (Instant::now(), launch.command.get_program().to_owned());
    let mut printed = tempfile::tempfile().map_err(in_temporary)?;
    launch.stdout = Some(printed.try_clone().map_err(in_temporary)?);
    let mut process = Process::spawn(launch)?;
    let mut messages = String::new();
    let status = loop {
        let status = process.poll(|line| {
            if messages.len() < MAX_MESSAGE_BYTES {
                messages.extend([line, "\n"]);
            }
        })?;
        match status {
            Some(status) => break status,
            None if cancel.is_cancelled() => return Err(Error::Cancelled),
            None if start.elapsed() > limit => {
                return Err(Error::file(program, ErrorKind::TimedOut.into()));
            }
            None => {}
        }
    };
    printed.rewind().map_err(in_temporary)?;
    Ok(Output {
        status,
        printed,
        messages,
    })
}

pub(super) fn in_temporary(error: std::io::Error) -> Error {
    Error::file(std::env::temp_dir(), error)
}
