//! Linking objects of any format into a program that the machine's emulator can load.

mod elf;

use std::path::{Path, PathBuf};

use dagdbg_llc::{Cancel, Launch, Scratch, tool};
use object::Architecture;

use crate::driver::{ENTRY, SECTION};
use crate::machine::{Format, Machine, Platform};
use crate::toolchain::{TIME_LIMIT, find};

pub(crate) use elf::Descriptors;

const SCRIPT: &str = "memory.ld";
const WASM_STACK_SIZE: usize = 8 << 20;

pub(crate) struct Linker {
    program: PathBuf,
    machine: Machine,
    options: String,
}

/// Why a program could not be linked.
pub(crate) enum LinkError {
    /// These names of the IR are not defined.
    Undefined(Vec<String>),
    Other(String),
}

impl Linker {
    pub(crate) fn new(machine: &Machine, triple: &str, scratch: &Scratch) -> Result<Self, String> {
        let memory = machine.memory();
        let common = format!("--error-limit=0 --no-demangle --threads=1 -e {ENTRY}");
        let (name, options) = match (machine.platform, machine.format) {
            (Platform::Msp430, _) => ("ld.lld", format!("{common} --nmagic --image-base=0x200")),
            (Platform::WebAssembly, _) => (
                "wasm-ld",
                format!(
                    "{common} --export-all --export-table --growable-table --no-gc-sections \
                 --stack-first -z stack-size={WASM_STACK_SIZE} --initial-memory={}",
                    memory.arena.end
                ),
            ),
            (_, Format::MachO) => {
                let processor = if machine.architecture == Architecture::X86_64 {
                    "x86_64"
                } else {
                    "arm64"
                };
                let system = ["ios", "tvos", "watchos"]
                    .into_iter()
                    .find(|it| triple.contains(it));
                let system = system.unwrap_or("macos");
                // Without chains of fixups, the file holds each pointer as it is in memory.
                (
                    "ld64.lld",
                    format!(
                        "--error-limit=0 --threads=1 -e _{ENTRY} -arch {processor} \
                     -platform_version {system} 14.0 14.0 -no_fixup_chains"
                    ),
                )
            }
            (_, Format::Coff) => (
                "lld-link",
                format!(
                    "/errorlimit:0 /demangle:no /threads:1 /entry:{ENTRY} /subsystem:console \
                 /nodefaultlib /safeseh:no /debug:symtab /noimplib /opt:noref,noicf"
                ),
            ),
            (_, Format::Native) if machine.mapping().is_some() => {
                ("ld.lld", format!("{common} -static -z norelro"))
            }
            (_, Format::Native) => {
                // `AT` starts a segment, so that the gap before it takes no memory.
                let start = memory.values.start;
                let script = format!(
                    "SECTIONS {{ {SECTION} {start} : AT({start}) {{ *({SECTION}) }} }} INSERT AFTER .bss;"
                );
                std::fs::write(scratch.path().join(SCRIPT), script).map_err(|it| it.to_string())?;
                // A big-endian ARM of today still has its instructions the other way round.
                let is_be8 = machine.architecture == Architecture::Arm && machine.is_big_endian;
                let order = if is_be8 { "--be8" } else { "" };
                (
                    "ld.lld",
                    format!("{common} -static -z norelro -T {SCRIPT} {order}"),
                )
            }
        };
        Ok(Self {
            program: find(name, "lld")?,
            machine: *machine,
            options,
        })
    }

    /// The program, in the format of its objects.
    pub(crate) fn link(
        &self,
        objects: &[&Path],
        scratch: &Scratch,
        cancel: &Cancel,
    ) -> Result<PathBuf, LinkError> {
        let failure = |error: dagdbg_llc::Error| LinkError::Other(error.to_string());
        let program = scratch.add([]).map_err(failure)?;
        let mut launch = Launch::new(&self.program);
        launch
            .arguments(self.options.split_whitespace())
            .arguments(objects);
        match self.machine.format {
            Format::Coff => launch.arguments([format!("/out:{}", program.display())]),
            _ => launch.arguments(["-o".as_ref(), program.as_os_str()]),
        };
        launch.confine_to(scratch.path());
        let output = tool::run_within(launch, TIME_LIMIT, cancel).map_err(failure)?;
        let undefined = output.messages.lines().filter_map(|line| {
            let (kind, symbol) = line.split_once("error: ")?.1.split_once(" symbol: ")?;
            let symbol = symbol
                .trim_start_matches("__declspec(dllimport) ")
                .trim_start_matches("__imp_");
            kind.contains("undefined")
                .then(|| self.machine.name_of_symbol(symbol))
        });
        match Vec::from_iter(undefined) {
            _ if output.status.success() => Ok(program),
            names if !names.is_empty() => Err(LinkError::Undefined(names)),
            _ => {
                // The names of temporary files would make one reason look like many.
                let complaint = output.complaint();
                let words = complaint
                    .split(' ')
                    .filter(|it| !it.contains(&*scratch.path().to_string_lossy()));
                Err(LinkError::Other(format!(
                    "lld cannot link it: {}",
                    Vec::from_iter(words).join(" ")
                )))
            }
        }
    }

    /// Rewrites a program that Linux would not run as the linker left it.
    pub(crate) fn adapt(
        &self,
        path: &Path,
        file: &object::File<'_>,
        bytes: &[u8],
        entry: u64,
    ) -> Result<(), String> {
        let adapted = match self.machine.format {
            Format::MachO | Format::Coff => Some(elf::wrapped(file, entry, &self.machine)),
            Format::Native => elf::with_calls_past_descriptors(file, bytes),
        };
        adapted
            .map_or(Ok(()), |bytes| std::fs::write(path, bytes))
            .map_err(|it| it.to_string())
    }
}
