//! Holds the simulator to what the emulators have confirmed.

use color_eyre::eyre::{Result, WrapErr, ensure};

use crate::cases::Program;
use crate::machine::Build;
use crate::{Subject, compare, tool};

/// The statuses of `dagdbg check` that blame nothing.
const QUIET: [i32; 2] = [0, 4];

/// `check` must raise no alarm, and `run` must print what the emulator did.
pub(crate) fn check(program: &Program, subject: &Subject, build: Build) -> Result<()> {
    // Another build of dagdbg may have no simulator.
    if std::env::var_os("DAGDBG").is_some() || !program.is_simulated(build) {
        return Ok(());
    }
    simulate(subject, build).wrap_err("on the simulator")
}

fn simulate(subject: &Subject, build: Build) -> Result<()> {
    let output = |command: &str| {
        // Without a PATH it finds no emulator, on which the assembly has just run.
        let mut dagdbg = tool::command("env");
        dagdbg
            .args(["PATH=", env!("CARGO_BIN_EXE_dagdbg"), command])
            .arg(&subject.ir)
            .args(["-j1", "-t", build.target]);
        tool::output(dagdbg.args(build.flags()))
    };
    let checked = output("check")?;
    let is_quiet = checked.status.code().is_some_and(|it| QUIET.contains(&it));
    ensure!(
        is_quiet,
        "a false alarm:\n{}",
        String::from_utf8_lossy(&checked.stdout)
    );
    if !subject.is_whole {
        return Ok(());
    }
    let ran = output("run")?;
    let complaint = String::from_utf8_lossy(&ran.stderr);
    ensure!(complaint.ends_with("returned 0\n"), "{complaint}");
    compare(&subject.expected, &String::from_utf8_lossy(&ran.stdout))
}
