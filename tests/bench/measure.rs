//! The time and the memory that a program takes.

use std::fmt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

#[derive(Clone, Copy)]
pub(crate) struct Cost {
    pub(crate) time: Duration,
    /// The most that was resident.
    pub(crate) megabytes: f64,
}

/// A program and its arguments.
pub(crate) type Invocation<'a> = (&'a Path, &'a [&'a str]);

impl Cost {
    /// Of each program's run with the median time. They take turns, so that a machine whose speed
    /// wanders treats all alike.
    pub(crate) fn in_turns<const N: usize>(programs: [Invocation; N], runs: usize) -> [Self; N] {
        let rounds: Vec<_> = (0..runs).map(|_| programs.map(run)).collect();
        std::array::from_fn(|program| {
            let samples = rounds.iter().map(|round| round[program]);
            let (time, kilobytes) = percentile(samples.collect(), 50);
            let megabytes = megabytes(kilobytes);
            Self { time, megabytes }
        })
    }
}

/// GNU time is asked for the kilobytes, because a child of ours would start with our own peak.
fn run((program, arguments): Invocation) -> (Duration, u32) {
    let mut command = Command::new("time");
    let (time, messages) = timed(command.args(["-f", "%M"]).arg(program).args(arguments));
    let kilobytes = messages.lines().last().and_then(|line| line.parse().ok());
    (time, kilobytes.expect("`time` is GNU time"))
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.1?}, {:.0} MB", self.time, self.megabytes)
    }
}

/// Runs a command, which must succeed. Returns its time and its standard error.
pub(crate) fn timed(command: &mut Command) -> (Duration, String) {
    let began = Instant::now();
    let output = command.stdout(Stdio::null()).output();
    let time = began.elapsed();
    let output = output.unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let messages = String::from_utf8_lossy(&output.stderr).into_owned();
    assert!(output.status.success(), "{command:?} failed:\n{messages}");
    (time, messages)
}

pub(crate) fn percentile<T: Ord>(mut samples: Vec<T>, percent: usize) -> T {
    samples.sort();
    samples.swap_remove((samples.len() * percent).div_ceil(100).max(1) - 1)
}

/// Linux counts in units of 1,024 bytes.
pub(crate) fn megabytes(kilobytes: u32) -> f64 {
    f64::from(kilobytes) * 1024.0 / 1e6
}

pub(crate) fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}
