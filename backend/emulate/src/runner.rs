//! Running a test program on a script.

mod linux;
mod mspdebug;
mod node;

use std::ops::Range;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use dagdbg_ir::Module;
use dagdbg_llc::tool::{self, Output};
use dagdbg_llc::{Cancel, Job, Launch, Scratch};
use rustc_hash::FxHashMap;
use signal_hook::consts::SIGXCPU;

use crate::machine::{Machine, Platform};
use crate::registers::Registers;
use crate::toolchain::find;

/// The limit on time is on that of the processor. This is only for a program that waits.
const PATIENCE: Duration = Duration::from_secs(60);

const STEPPING_SECONDS: u64 = 2;

pub(crate) struct Runner {
    machine: Machine,
    folder: PathBuf,
    /// The emulator, or why there is none, which only the host can do without.
    emulator: Result<PathBuf, String>,
    /// The width of the vector registers that the code counts on.
    vector_bits: u32,
    /// Set once the host has met an instruction that it lacks.
    avoids_host: AtomicBool,
    /// The position of the first of the machine's processors that qemu has not refused.
    processor: AtomicUsize,
}

/// A linked program.
pub(crate) struct Binary {
    pub(crate) path: PathBuf,
    pub(crate) symbols: FxHashMap<String, u64>,
}

pub(crate) struct Run {
    /// As much of the script as the driver gave back.
    pub(crate) answer: Vec<u8>,
    /// What went wrong, to follow "the function", unless the driver came to its end.
    pub(crate) crash: Option<String>,
}

pub(crate) const NEVER_ENDS: &str = "never ends";

impl Runner {
    pub(crate) fn new(
        machine: &Machine,
        job: &Job,
        module: &Module,
        scratch: &Scratch,
    ) -> Result<Self, String> {
        let mut settings =
            job.compilation.options.clone().into_words().join(" ") + " " + &job.target();
        settings.extend(
            module
                .definitions()
                .map(|(_, it)| crate::signature::settings(it)),
        );
        let emulator = match machine.platform {
            Platform::Linux(linux) => {
                linux::require_known_features(linux, &settings)?;
                find(
                    &format!("qemu-{}", linux.qemu[usize::from(machine.is_big_endian)]),
                    "qemu-user",
                )
            }
            Platform::Msp430 => find("mspdebug", "mspdebug"),
            Platform::WebAssembly => find("node", "nodejs"),
        };
        if !machine.is_host() {
            emulator.clone()?;
        }
        Ok(Self {
            machine: *machine,
            folder: scratch.path().to_owned(),
            emulator,
            vector_bits: linux::vector_bits(&settings),
            avoids_host: (!machine.is_host()).into(),
            processor: 0.into(),
        })
    }

    /// What a report calls it.
    pub(crate) fn name(&self) -> String {
        match &self.emulator {
            Ok(path) if self.avoids_host.load(Ordering::Relaxed) => path
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned(),
            _ => "the host".to_owned(),
        }
    }

    /// Gives the program so many seconds of a processor.
    pub(crate) fn run(
        &self,
        binary: &Binary,
        script: &[u8],
        seconds: u64,
        cancel: &Cancel,
    ) -> Result<Run, String> {
        match self.machine.platform {
            Platform::Linux(linux) => self.on_linux(linux, binary, script, seconds, cancel),
            Platform::Msp430 => self.on_mspdebug(binary, script, seconds, cancel),
            Platform::WebAssembly => self.on_node(binary, script, seconds, cancel),
        }
    }

    /// The registers before each instruction in `watched` that runs, in order, for as long as
    /// `visit` wants more.
    pub(crate) fn step(
        &self,
        binary: &Binary,
        script: &[u8],
        watched: &[Range<u64>],
        visit: &mut dyn FnMut(Registers) -> bool,
        cancel: &Cancel,
    ) -> Result<(), String> {
        match self.machine.platform {
            Platform::Linux(linux) => {
                self.step_on_qemu(linux, binary, script, watched, visit, cancel)
            }
            Platform::Msp430 => self.step_on_mspdebug(binary, script, watched, visit, cancel),
            Platform::WebAssembly => Err("node cannot run WebAssembly step by step".to_owned()),
        }
    }

    fn add(&self, bytes: &[u8]) -> Result<PathBuf, String> {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let path = self
            .folder
            .join(format!("file-{}", COUNT.fetch_add(1, Ordering::Relaxed)));
        std::fs::write(&path, bytes).map_err(|error| error.to_string())?;
        Ok(path)
    }

    fn start(
        &self,
        mut launch: Launch,
        input: &[u8],
        seconds: u64,
        cancel: &Cancel,
    ) -> Result<Output, String> {
        launch.input(input).map_err(|error| error.to_string())?;
        launch.limit_to(seconds).confine_to(&self.folder);
        let patience = PATIENCE + 10 * Duration::from_secs(seconds);
        tool::run_within(launch, patience, cancel).map_err(|error| error.to_string())
    }
}

fn ending(mut output: Output) -> Result<Run, String> {
    let crash = match output.status.signal() {
        None if output.status.success() => None,
        None => return Err(format!("the emulator failed: {}", output.complaint())),
        Some(SIGXCPU) => Some(NEVER_ENDS.to_owned()),
        Some(signal) => {
            let name = signal_hook::low_level::signal_name(signal).unwrap_or("a signal");
            Some(format!("crashes with {name}"))
        }
    };
    let answer = output.bytes().map_err(|error| error.to_string())?;
    Ok(Run { answer, crash })
}

/// mspdebug splits a path at its spaces, so it gets the name of a file in its own folder.
fn bare(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}
