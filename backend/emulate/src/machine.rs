//! The machines whose code can be run. An object file says which one it is for.

mod linux;

use std::ops::Range;

use object::{Architecture, BinaryFormat, Object};

pub(crate) use linux::Linux;
use linux::{GENERIC, LINUX, Mapping, SystemCalls};

/// What runs a machine's programs.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Platform {
    /// qemu-user, or the host if it is that machine.
    Linux(&'static Linux),
    /// mspdebug's simulator.
    Msp430,
    /// node.
    WebAssembly,
}

/// The format of a machine's object files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    /// One that its emulator loads.
    Native,
    MachO,
    Coff,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Machine {
    pub(crate) platform: Platform,
    pub(crate) format: Format,
    pub(crate) architecture: Architecture,
    pub(crate) is_big_endian: bool,
    /// The size of a pointer, in bytes.
    pub(crate) word: usize,
}

/// Memory at fixed addresses, which stay the same however the code changes.
#[derive(Clone, Debug)]
pub(crate) struct Memory {
    /// Where arguments and results pass between the script and the code.
    pub(crate) values: Range<u64>,
    pub(crate) script: Range<u64>,
    /// What the inputs that are pointers point into.
    pub(crate) arena: Range<u64>,
}

impl Machine {
    /// The machine that an object file with one function is for. `target` is its name for a report.
    pub(crate) fn of_object(bytes: &[u8], target: &str) -> Result<Self, String> {
        let unknown = || format!("dagdbg knows no emulator for {target}");
        if bytes.starts_with(b"\0asm") {
            let machine = Self {
                platform: Platform::WebAssembly,
                format: Format::Native,
                architecture: Architecture::Wasm32,
                is_big_endian: false,
                word: 4,
            };
            return (!target.starts_with("wasm64"))
                .then_some(machine)
                .ok_or_else(unknown);
        }
        let unlinkable = || format!("lld cannot link the object files of {target}");
        let file = object::File::parse(bytes).map_err(|_| unlinkable())?;
        let format = match (file.format(), file.architecture()) {
            (BinaryFormat::Elf, _) => Format::Native,
            (BinaryFormat::MachO, Architecture::X86_64 | Architecture::Aarch64) => Format::MachO,
            (
                BinaryFormat::Coff,
                Architecture::X86_64 | Architecture::I386 | Architecture::Aarch64,
            ) => Format::Coff,
            _ => return Err(unlinkable()),
        };
        let (architecture, is_big_endian) = (file.architecture(), !file.is_little_endian());
        let has_it = |row: &&Linux| {
            row.architecture == architecture && !row.qemu[usize::from(is_big_endian)].is_empty()
        };
        let (platform, word) = match LINUX.iter().find(has_it) {
            Some(linux) => (
                Platform::Linux(linux),
                architecture
                    .address_size()
                    .map_or(4, |it| it.bytes().into()),
            ),
            None if architecture == Architecture::Msp430 => (Platform::Msp430, 2),
            None => return Err(unknown()),
        };
        Ok(Self {
            platform,
            format,
            architecture,
            is_big_endian,
            word,
        })
    }

    /// What its symbols have before their names in the IR.
    pub(crate) fn prefix(&self) -> &'static str {
        match (self.format, self.architecture) {
            (Format::MachO, _) | (Format::Coff, Architecture::I386) => "_",
            _ => "",
        }
    }

    /// In the IR, a name that starts with byte 1 is the symbol as it is.
    pub(crate) fn name_of_symbol(&self, symbol: &str) -> String {
        symbol
            .strip_prefix(self.prefix())
            .map_or_else(|| format!("\u{1}{symbol}"), str::to_owned)
    }

    /// Whether a variadic argument of one word lies where a further parameter would.
    pub(crate) fn passes_variadic_words_plainly(&self) -> bool {
        let is_apple_arm =
            (self.format, self.architecture) == (Format::MachO, Architecture::Aarch64);
        !is_apple_arm && !matches!(self.platform, Platform::WebAssembly)
    }

    /// Whether a narrow integer lies where a word would, although a caller that llc compiles
    /// would clear the upper half of its register, and so hide a callee that counts on that.
    pub(crate) fn ignores_upper_halves(&self) -> bool {
        match self.architecture {
            Architecture::Aarch64 => self.format != Format::MachO,
            architecture => architecture == Architecture::X86_64,
        }
    }

    /// The IR's integer of the width of a pointer.
    pub(crate) fn word_type(&self) -> String {
        format!("i{}", 8 * self.word)
    }

    pub(crate) fn system_calls(&self) -> SystemCalls {
        match self.platform {
            Platform::Linux(linux) => linux.calls,
            Platform::Msp430 | Platform::WebAssembly => GENERIC,
        }
    }

    /// How the driver gets the fixed [`memory`](Self::memory), unless the program's file has it.
    /// qemu takes a tenth of a second to load a file whose parts lie gigabytes apart.
    pub(crate) fn mapping(&self) -> Option<Mapping> {
        match self.platform {
            Platform::Linux(linux) if self.word == 8 => linux.mapping,
            _ => None,
        }
    }

    /// Whether the host's own processor can run its programs.
    pub(crate) fn is_host(&self) -> bool {
        let Platform::Linux(linux) = self.platform else {
            return false;
        };
        let name = linux.qemu[usize::from(self.is_big_endian)];
        cfg!(target_os = "linux") && name == std::env::consts::ARCH
    }

    /// Two ways to compile the helpers, the plainer first. Unoptimised, they do not fit an MSP430.
    pub(crate) fn helper_levels(&self) -> [&'static str; 2] {
        match self.platform {
            Platform::Msp430 => ["-O1", "-O3"],
            _ => ["-O0", "-O2"],
        }
    }

    pub(crate) fn memory(&self) -> Memory {
        let (start, [values, script, arena]) = match self.word {
            2 => (0x9000, [0x200, 0x1e00, 0x3000]),
            4 => (0x2000_0000, [1 << 20, 15 << 20, 64 << 20]),
            // A pointer that loses its upper half must stop working.
            _ => (0x3_0000_0000, [1 << 20, 15 << 20, 64 << 20]),
        };
        let script = start + values..start + values + script;
        Memory {
            values: start..script.start,
            arena: script.end..script.end + arena,
            script,
        }
    }

    /// Turns bytes that start at the least significant into the machine's order, or back.
    pub(crate) fn reorder(&self, bytes: &mut [u8]) {
        if self.is_big_endian {
            bytes.reverse();
        }
    }
}
