//! Running a program for Linux, on the host or on qemu-user.

use std::fs::File;
use std::io::BufReader;
use std::ops::Range;
use std::os::unix::process::ExitStatusExt;
use std::sync::atomic::Ordering;

use dagdbg_llc::tool::Output;
use dagdbg_llc::{Cancel, Launch};
use signal_hook::consts::SIGILL;

use super::{Binary, Run, Runner, STEPPING_SECONDS, bare, ending};
use crate::machine::Linux;
use crate::registers::{self, Registers};

const MIN_VECTOR_BITS: u32 = 128;

impl Runner {
    pub(super) fn on_linux(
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

    pub(super) fn step_on_qemu(
        &self,
        linux: &Linux,
        binary: &Binary,
        script: &[u8],
        watched: &[Range<u64>],
        visit: &mut dyn FnMut(Registers) -> bool,
        cancel: &Cancel,
    ) -> Result<(), String> {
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
}

/// `settings` has the options and the attributes that name features.
pub(super) fn require_known_features(linux: &Linux, settings: &str) -> Result<(), String> {
    let is_used = |it: &&&str| {
        settings
            .match_indices(**it)
            .any(|(at, _)| !is_disabled(&settings[..at]))
    };
    if let Some(feature) = linux.misread.iter().find(is_used) {
        return Err(format!("qemu-user cannot run code for `{feature}`"));
    }
    Ok(())
}

/// Whether the feature whose name follows `before` is one that is switched off.
fn is_disabled(before: &str) -> bool {
    [",-", "=-", "\"-"].iter().any(|it| before.ends_with(it))
}

/// The least width of a vector register that options and attributes promise.
pub(super) fn vector_bits(settings: &str) -> u32 {
    let promises = [("+zvl", 1), ("vector-bits-min=", 1), ("vscale_range(", 128)];
    let widths = promises.iter().flat_map(|(start, unit)| {
        settings.split(start).skip(1).filter_map(move |rest| {
            let digits = rest.split(|it: char| !it.is_ascii_digit()).next()?;
            digits.parse::<u32>().ok()?.checked_mul(*unit)
        })
    });
    widths.fold(MIN_VECTOR_BITS, u32::max)
}
