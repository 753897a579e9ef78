//! Watches llc from outside while it runs, as a debugger does.
//!
//! That gives what no log has: the call stack behind each node and instruction, and the DAG after
//! each rewrite. It gives a build without assertions its DAGs too, by calling LLVM's own `dump`.
//!
//! ```text
//! llc ◄─ a debugger (`Stopped`) ◄─ watcher ─► events ─► translator ─► the reader of logs
//! ```
//!
//! [`Stopped`] and [`follow`] are the seam. Only what is behind them knows the system or the
//! processor.

mod binary;
mod event;
mod hooks;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod linux;
mod printer;
mod translator;
mod watcher;

use std::fs::File;
use std::io;
use std::process::ExitStatus;
use std::sync::Arc;
use std::sync::mpsc::Sender;

pub(crate) use binary::{Backtrace, Binaries};
pub(crate) use event::{Event, Notice};
pub(crate) use translator::Translator;

/// What to record.
#[derive(Clone)]
pub(crate) struct Request {
    /// The only function to record, if the module has others.
    pub(crate) focus: Option<String>,
    /// Whether llc prints the DAG after each stage by itself.
    pub(crate) logs_stages: bool,
    pub(crate) binaries: Arc<Binaries>,
}

/// A file of code, where a process has it.
#[derive(Clone)]
struct Mapping {
    binary: Arc<binary::Binary>,
    /// What is added to an address in the file.
    bias: u64,
}

/// A thread that stands at the first instruction of a function, or just after a call.
trait Stopped {
    /// One of the function's arguments, by its position among those that fit a register.
    fn argument(&self, position: usize) -> u64;

    /// The first word of what the call returned.
    fn result(&self) -> u64;

    /// Where the function will return to, and the [`depth`](Self::depth) by then.
    fn way_back(&mut self) -> io::Result<(u64, u64)>;

    /// Tells two calls from one place apart.
    fn depth(&self) -> u64;

    fn read(&mut self, address: u64, bytes: &mut [u8]) -> io::Result<()>;

    /// Calls a function, past any breakpoint, and returns the two words of its result.
    fn call(&mut self, function: u64, arguments: &[u64]) -> io::Result<[u64; 2]>;

    /// An address in each function that is running, the innermost first.
    fn backtrace(&mut self) -> Vec<u64>;

    /// The file that has an address.
    fn mapping(&mut self, address: u64) -> Option<Mapping>;

    /// A breakpoint stays until it has been removed as often as it was inserted.
    fn insert(&mut self, address: u64) -> io::Result<()>;

    fn remove(&mut self, address: u64) -> io::Result<()>;
}

/// Is told each time that llc stops.
trait Observer {
    /// A process has these files of LLVM's, and has run none of their code. Returns whether it is
    /// the one to watch.
    fn loaded(&mut self, thread: &mut dyn Stopped, files: &[Mapping]) -> io::Result<bool>;

    fn reached(&mut self, thread: &mut dyn Stopped, address: u64) -> io::Result<()>;

    /// It has got a signal that will end it.
    fn crashed(&mut self, thread: &mut dyn Stopped);
}

/// The end of a sentence on why nothing can be traced here, if that is so.
pub(crate) const UNSUPPORTED: Option<&str> =
    match cfg!(all(target_os = "linux", target_arch = "x86_64")) {
        true => None,
        false => Some("dagdbg can look into it only on x86-64 Linux"),
    };

/// A shell's script that stops, and then becomes the program that its arguments name. It gives
/// the tracer a process to take hold of before anything has run.
pub(crate) const GATE: &str = r#"kill -STOP $$; exec "$0" "$@""#;

/// Follows a child that runs [`GATE`] to its end. `output` is the file that it prints to.
pub(crate) fn trace(
    child: u32,
    request: Request,
    output: File,
    notices: &Sender<Notice>,
) -> io::Result<ExitStatus> {
    let binaries = request.binaries.clone();
    let printer = printer::Printer::new(output, notices);
    let mut watcher = watcher::Watcher::new(request, printer);
    let (status, obstacle) = follow(child, &binaries, &mut watcher)?;
    watcher.finish(obstacle);
    Ok(status)
}

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
use linux::follow;

/// Returns how the child ended, and why it could not be watched, if it could not.
#[cfg(not(all(target_os = "linux", target_arch = "x86_64")))]
fn follow(_: u32, _: &Binaries, _: &mut dyn Observer) -> io::Result<(ExitStatus, Option<String>)> {
    Err(io::ErrorKind::Unsupported.into())
}
