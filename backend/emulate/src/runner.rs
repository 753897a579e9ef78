//! Running a test program on a script.

use std::fs::File;
use std::io::BufReader;
use std::ops::Range;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use dagdbg_ir::Module;
use dagdbg_llc::tool::{self, Output};
use dagdbg_llc::{Cancel, Job, Launch, Scratch};
use rustc_hash::FxHashMap;
use signal_hook::consts::{SIGILL, SIGXCPU};

use crate::driver::{ENTRY, HALT};
use crate::machine::{Linux, Machine, Platform};
use crate::registers::{self, Registers};
use crate::toolchain::find;

/// The limit on time is on that of the processor. This is only for a program that waits.
const PATIENCE: Duration = Duration::from_secs(60);

/// About how many instructions mspdebug simulates in a second.
const MSP430_STEPS: u64 = 50_000_000;
/// How many instructions it is asked to show, those of callees included.
const MSP430_LOGGED_STEPS: usize = 10_000;
const STEPPING_SECONDS: u64 = 2;
const MSP430_STACK: u16 = 0xffc0;

pub(crate) struct Runner {
    machine: Machine,
    folder: PathBuf,
    /// The emulator, or why there is none, which only the host can do without.
    emulator: Result<PathBuf, String>,
    /// The width of the vector registers that the code counts on.
    vector_bits: u32,
    /// Set once the host has met an instruction that it lacks.
    avoids_host: AtomicBool,
    /// The position of the first of [`Linux::processors`] that qemu has not refused.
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
                let is_used = |it: &&&str| {
                    settings
                        .match_indices(**it)
                        .any(|(at, _)| !is_disabled(&settings[..at]))
                };
                if let Some(feature) = linux.misread.iter().find(is_used) {
                    return Err(format!("qemu-user cannot run code for `{feature}`"));
                }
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
            vector_bits: vector_bits(&settings),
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

    fn on_linux(
        &self,
        linux: &Linux,
        binary: &Binary,
        script: &[u8],
        seconds: u64,
        cancel: &Cancel,
    ) -> Result<Run, String> {
        let is_illegal = |output: &Output| output.status.signal() == Some(SIGILL);
        if !self.avoids_host.load(Ordering::Relaxed) {
            let output = self.start(Launch::new(&binary.path), script, seconds, cancel)?;
            if !is_illegal(&output) {
                return ending(output);
            }
            self.avoids_host.store(true, Ordering::Relaxed);
        }
        let output = self.on_qemu(
            linux,
            &[binary.path.to_string_lossy().into()],
            script,
            seconds,
            cancel,
        )?;
        match is_illegal(&output) {
            true => Err(format!(
                "its code has an instruction that {} lacks",
                self.name()
            )),
            false => ending(output),
        }
    }

    /// `arguments` end with the program.
    fn on_qemu(
        &self,
        linux: &Linux,
        arguments: &[String],
        script: &[u8],
        seconds: u64,
        cancel: &Cancel,
    ) -> Result<Output, String> {
        loop {
            let position = self.processor.load(Ordering::Relaxed);
            let mut launch = Launch::new(self.emulator.clone()?);
            if let Some(processor) = linux.processors.get(position) {
                let bits = processor.replace("{bits}", &self.vector_bits.to_string());
                launch.arguments([
                    "-cpu",
                    &bits.replace("{bytes}", &(self.vector_bits / 8).to_string()),
                ]);
            }
            launch.arguments(arguments);
            let output = self.start(launch, script, seconds, cancel)?;
            let is_refused = output.status.code() == Some(1)
                && !output.messages.contains("unknown option")
                && position + 1 < linux.processors.len();
            if !is_refused || self.vector_bits > MIN_VECTOR_BITS && position > 0 {
                return Ok(output);
            }
            self.processor.fetch_max(position + 1, Ordering::Relaxed);
        }
    }

    fn on_mspdebug(
        &self,
        binary: &Binary,
        script: &[u8],
        seconds: u64,
        cancel: &Cancel,
    ) -> Result<Run, String> {
        let file = self.add(script)?;
        let (start, length) = (self.machine.memory().script.start, script.len());
        let commands = format!(
            "step {}\nsave_raw {start} {length} {}\nregs\n",
            seconds * MSP430_STEPS,
            bare(&file)
        );
        let output = self.simulate(binary, &file, &commands, seconds, cancel)?;
        let has_stopped = output.messages.contains("sim:");
        let counter = output.text().ok().and_then(|text| {
            let digits = text.rsplit_once("PC: ")?.1.split(')').next()?;
            u64::from_str_radix(digits, 16).ok()
        });
        let counter = counter.ok_or("mspdebug did not run it")?;
        let halt = binary.symbols[HALT];
        let crash = match has_stopped {
            true if (halt..=halt + 2).contains(&counter) => None,
            true => Some("crashes on what is no instruction".to_owned()),
            false => Some(NEVER_ENDS.to_owned()),
        };
        let answer = std::fs::read(&file).map_err(|error| error.to_string())?;
        let _ = std::fs::remove_file(file);
        Ok(Run { answer, crash })
    }

    /// Has mspdebug load a program and the script in a file, and then follow `commands`.
    fn simulate(
        &self,
        binary: &Binary,
        script: &Path,
        commands: &str,
        seconds: u64,
        cancel: &Cancel,
    ) -> Result<Output, String> {
        let room = self.machine.memory().script;
        let commands = format!(
            "prog {}\nfill {} {} 0\nload_raw {} {}\nset sp {MSP430_STACK}\nset pc {}\n{commands}",
            bare(&binary.path),
            room.start,
            room.end - room.start,
            bare(script),
            room.start,
            binary.symbols[ENTRY],
        );
        let mut launch = Launch::new(self.emulator.clone()?);
        launch.arguments(["-n", "-q", "sim"]);
        // It stops by its count of steps, and so can still save the script.
        self.start(launch, commands.as_bytes(), 10 * seconds, cancel)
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
                let log = self.add(&[])?;
                let ranges = Vec::from_iter(
                    watched
                        .iter()
                        .map(|it| format!("{:#x}..{:#x}", it.start, it.end - 1)),
                );
                for option in ["-one-insn-per-tb", "-singlestep"] {
                    let arguments = [
                        option,
                        "-d",
                        "cpu,fpu,nochain",
                        "-dfilter",
                        &ranges.join(","),
                        "-D",
                        &bare(&log),
                        &bare(&binary.path),
                    ];
                    let output = self.on_qemu(
                        linux,
                        &arguments.map(str::to_owned),
                        script,
                        STEPPING_SECONDS,
                        cancel,
                    )?;
                    if !output.messages.contains("unknown option") {
                        break;
                    }
                }
                let file = File::open(&log).map_err(|error| error.to_string())?;
                registers::read(BufReader::new(file), linux.counter, visit);
                std::fs::remove_file(log).map_err(|error| error.to_string())
            }
            Platform::Msp430 => {
                let commands = format!(
                    "setbreak {}\nsetbreak {}\nrun\n",
                    watched[0].start, binary.symbols[HALT]
                );
                let commands = commands + &"step\n".repeat(MSP430_LOGGED_STEPS);
                let output = self.simulate(
                    binary,
                    &self.add(script)?,
                    &commands,
                    STEPPING_SECONDS,
                    cancel,
                )?;
                let is_watched =
                    |it: &Registers| watched.iter().any(|range| range.contains(&it.counter));
                let mut visit = |registers| !is_watched(&registers) || visit(registers);
                registers::read(BufReader::new(output.printed), "pc", &mut visit);
                Ok(())
            }
            Platform::WebAssembly => Err("node cannot run WebAssembly step by step".to_owned()),
        }
    }

    fn on_node(
        &self,
        binary: &Binary,
        script: &[u8],
        seconds: u64,
        cancel: &Cancel,
    ) -> Result<Run, String> {
        let mut output = self.start(self.node(&binary.path)?, script, seconds + 1, cancel)?;
        let crash = match output.messages.lines().next().unwrap_or_default() {
            "mismatch" => {
                return Err("its code calls a helper that dagdbg does not supply".to_owned());
            }
            line => line
                .strip_prefix("trap: ")
                .map(|trap| format!("traps: {trap}")),
        };
        match crash {
            Some(_) => Ok(Run {
                answer: output.bytes().map_err(|it| it.to_string())?,
                crash,
            }),
            None => ending(output),
        }
    }

    /// The addresses of what a program for WebAssembly exports.
    pub(crate) fn exports(
        &self,
        program: &Path,
        cancel: &Cancel,
    ) -> Result<FxHashMap<String, u64>, String> {
        let mut launch = self.node(program)?;
        launch.arguments(["list"]);
        let output = self.start(launch, &[], 10, cancel)?;
        if !output.status.success() {
            let reason = output
                .messages
                .lines()
                .find_map(|it| it.strip_prefix("CompileError: "));
            return Err(format!(
                "node cannot load it: {}",
                reason.unwrap_or(&output.complaint())
            ));
        }
        let text = output.text().map_err(|error| error.to_string())?;
        let pairs = text.lines().filter_map(|line| line.split_once(' '));
        Ok(pairs
            .filter_map(|(address, name)| Some((name.to_owned(), address.parse().ok()?)))
            .collect())
    }

    fn node(&self, program: &Path) -> Result<Launch, String> {
        let script = self.folder.join("run.cjs");
        if !script.exists() {
            let written = self.add(include_bytes!("runner/run.js"))?;
            std::fs::rename(written, &script).map_err(|error| error.to_string())?;
        }
        let mut launch = Launch::new(self.emulator.clone()?);
        launch.arguments([&script, program]);
        Ok(launch)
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

/// Whether the feature whose name follows `before` is one that is switched off.
fn is_disabled(before: &str) -> bool {
    [",-", "=-", "\"-"].iter().any(|it| before.ends_with(it))
}

const MIN_VECTOR_BITS: u32 = 128;

/// The least width of a vector register that options and attributes promise.
fn vector_bits(settings: &str) -> u32 {
    let promises = [("+zvl", 1), ("vector-bits-min=", 1), ("vscale_range(", 128)];
    let widths = promises.iter().flat_map(|(start, unit)| {
        settings.split(start).skip(1).filter_map(move |rest| {
            let digits = rest.split(|it: char| !it.is_ascii_digit()).next()?;
            digits.parse::<u32>().ok()?.checked_mul(*unit)
        })
    });
    widths.fold(MIN_VECTOR_BITS, u32::max)
}
