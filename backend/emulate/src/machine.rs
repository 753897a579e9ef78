//! The machines whose code can be run. An object file says which one it is for.

use std::ops::Range;

use object::{Architecture, BinaryFormat, Object};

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

#[derive(Debug)]
pub(crate) struct Linux {
    architecture: Architecture,
    /// What follows `qemu-` for each byte order, the little end first.
    pub(crate) qemu: [&'static str; 2],
    /// Values for qemu's `-cpu`, the best first. An older qemu lacks some. `{bits}` is the width
    /// of a vector register.
    pub(crate) processors: &'static [&'static str],
    /// The inline assembly of a system call.
    pub(crate) trap: &'static str,
    /// Its constraints: for the result, the call's number and three arguments.
    pub(crate) constraints: &'static str,
    pub(crate) calls: SystemCalls,
    /// What qemu's log calls the program counter, in lower case.
    pub(crate) counter: &'static str,
    /// Features whose instructions qemu would take for others, or run in another mode.
    pub(crate) misread: &'static [&'static str],
}

/// The numbers of the system calls that the driver makes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SystemCalls {
    pub(crate) read: u16,
    pub(crate) write: u16,
    pub(crate) exit: u16,
    pub(crate) prctl: u16,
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

const fn calls(read: u16, write: u16, exit: u16, prctl: u16) -> SystemCalls {
    SystemCalls {
        read,
        write,
        exit,
        prctl,
    }
}

/// The numbers that Linux gives to every newer architecture.
const GENERIC: SystemCalls = calls(63, 64, 93, 167);

const RISCV: Linux = Linux {
    architecture: Architecture::Riscv64,
    qemu: ["riscv64", ""],
    processors: &[
        "max,vlen={bits}",
        "rv64,v=true,vext_spec=v1.0,vlen={bits},Zfh=true,zbkb=true,zbkc=true,zbkx=true",
        "rv64",
    ],
    trap: "ecall",
    constraints: "={x10},{x17},0,{x11},{x12}",
    calls: GENERIC,
    counter: "pc",
    misread: &[
        "zfinx", "zdinx", "zhinx", "zcmp", "zcmt", "zce", "zclsd", "xq", "xwch",
    ],
};

const POWERPC: Linux = Linux {
    architecture: Architecture::PowerPc64,
    qemu: ["ppc64le", "ppc64"],
    processors: &["power10", "power9"],
    trap: "sc",
    constraints: "={r3},{r0},0,{r4},{r5}",
    calls: calls(3, 4, 1, 171),
    counter: "nip",
    misread: &["spe", "e500", "efpu2"],
};

const MIPS: Linux = Linux {
    architecture: Architecture::Mips,
    qemu: ["mipsel", "mips"],
    processors: &[],
    trap: "syscall",
    constraints: "={$2},0,{$4},{$5},{$6}",
    calls: calls(4003, 4004, 4001, 4192),
    counter: "pc",
    misread: &["micromips", "mips16", "fp64", "msa", "octeon", "cnmips"],
};

static LINUX: [Linux; 12] = [
    Linux {
        architecture: Architecture::X86_64,
        qemu: ["x86_64", ""],
        processors: &["max"],
        trap: "syscall",
        constraints: "={rax},0,{rdi},{rsi},{rdx}",
        calls: calls(0, 1, 60, 157),
        counter: "rip",
        misread: &["sse-unaligned-mem"],
    },
    Linux {
        architecture: Architecture::I386,
        qemu: ["i386", ""],
        processors: &["max"],
        trap: "int $$0x80",
        constraints: "={eax},0,{ebx},{ecx},{edx}",
        calls: calls(3, 4, 1, 172),
        counter: "eip",
        misread: &["code16", "16bit-mode", "sse-unaligned-mem"],
    },
    Linux {
        architecture: Architecture::Aarch64,
        qemu: ["aarch64", "aarch64_be"],
        processors: &["max,sve-default-vector-length={bytes}", "max"],
        trap: "svc #0",
        constraints: "={x0},{x8},0,{x1},{x2}",
        calls: GENERIC,
        counter: "pc",
        misread: &["streaming", "pstate_sm"],
    },
    Linux {
        architecture: Architecture::Arm,
        qemu: ["arm", "armeb"],
        processors: &["max"],
        // Thumb keeps its frame pointer in r7, so no constraint may name that.
        trap: "mov r12, r7; movs r7, r3; svc #0; mov r7, r12",
        constraints: "={r0},{r3},0,{r1},{r2}",
        calls: calls(3, 4, 1, 172),
        counter: "r15",
        misread: &[
            "mve",
            "v8.1m",
            "v8.1-m",
            "cortex-m55",
            "cortex-m85",
            "cmse",
            "rwpi",
        ],
    },
    RISCV,
    Linux {
        architecture: Architecture::Riscv32,
        qemu: ["riscv32", ""],
        processors: &[
            "max,vlen={bits}",
            "rv32,v=true,vext_spec=v1.0,vlen={bits},Zfh=true,zbkb=true,zbkc=true,zbkx=true",
            "rv32",
        ],
        ..RISCV
    },
    POWERPC,
    Linux {
        architecture: Architecture::PowerPc,
        qemu: ["", "ppc"],
        processors: &["g4"],
        ..POWERPC
    },
    MIPS,
    Linux {
        architecture: Architecture::Mips64,
        qemu: ["mips64el", "mips64"],
        calls: calls(5000, 5001, 5058, 5153),
        ..MIPS
    },
    Linux {
        architecture: Architecture::S390x,
        qemu: ["", "s390x"],
        processors: &["max"],
        trap: "svc 0",
        constraints: "={r2},{r1},0,{r3},{r4}",
        calls: calls(3, 4, 1, 172),
        counter: "addr",
        misread: &[],
    },
    Linux {
        architecture: Architecture::LoongArch64,
        qemu: ["loongarch64", ""],
        processors: &[],
        trap: "syscall 0",
        constraints: "={$r4},{$r11},0,{$r5},{$r6}",
        calls: GENERIC,
        counter: "pc",
        misread: &[],
    },
];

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
