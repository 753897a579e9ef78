//! Runs other programs, with a time limit.

use std::ffi::OsStr;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Output, Stdio};

use color_eyre::eyre::{Result, WrapErr, bail, ensure};

/// Far above what any step needs, even on a busy machine.
const SECONDS: u32 = 90;
/// How `timeout` says that the time ran out.
const STATUS_TIMED_OUT: i32 = 124;
const LINES_OF_COMPLAINT: usize = 8;

/// A command for [`run`] or [`output`].
pub(crate) fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new("timeout");
    command
        .arg("--foreground")
        .arg("--kill-after=2")
        .arg(SECONDS.to_string());
    command.arg(program).stdin(Stdio::null());
    command
}

/// The standard output of a command that must succeed.
pub(crate) fn run(command: &mut Command) -> Result<Vec<u8>> {
    let Output {
        status,
        stdout,
        stderr,
    } = output(command)?;
    if !status.success() {
        let complaint = String::from_utf8_lossy(&stderr);
        let lines: Vec<_> = complaint.lines().take(LINES_OF_COMPLAINT).collect();
        bail!("{} failed ({status})\n{}", name(command), lines.join("\n"));
    }
    Ok(stdout)
}

/// The result of a command that must end by itself.
pub(crate) fn output(command: &mut Command) -> Result<Output> {
    let output = command.output().wrap_err("cannot run `timeout`")?;
    let name = name(command);
    ensure!(
        output.status.code() != Some(STATUS_TIMED_OUT),
        "{name} ran for over {SECONDS} s"
    );
    if let Some(signal) = output.status.signal() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        bail!(
            "{name} was stopped by signal {signal}\n{}",
            complaint.trim_end()
        );
    }
    Ok(output)
}

/// The program's name follows the arguments of `timeout`.
fn name(command: &Command) -> String {
    command
        .get_args()
        .nth(3)
        .unwrap_or_default()
        .display()
        .to_string()
}
