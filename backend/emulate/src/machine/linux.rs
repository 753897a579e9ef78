//! The machines that qemu-user runs, one row each.

use object::Architecture;

#[derive(Debug)]
pub(crate) struct Linux {
    pub(super) architecture: Architecture,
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
    /// How its 64-bit programs get memory, if that takes only registers.
    pub(super) mapping: Option<Mapping>,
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

/// A call to `mmap` for private, anonymous memory at a fixed address.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mapping {
    pub(crate) call: u16,
    pub(crate) flags: u16,
    /// The constraints for its last three arguments.
    pub(crate) constraints: &'static str,
}

const fn mapping(call: u16, flags: u16, constraints: &'static str) -> Option<Mapping> {
    Some(Mapping {
        call,
        flags,
        constraints,
    })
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
pub(super) const GENERIC: SystemCalls = calls(63, 64, 93, 167);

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
    mapping: mapping(222, 0x32, "{x13},{x14},{x15}"),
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
    mapping: mapping(90, 0x32, "{r6},{r7},{r8}"),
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
    mapping: mapping(5009, 0x812, "{$7},{$8},{$9}"),
    calls: calls(4003, 4004, 4001, 4192),
    counter: "pc",
    misread: &["micromips", "mips16", "fp64", "msa", "octeon", "cnmips"],
};

pub(super) static LINUX: [Linux; 12] = [
    Linux {
        architecture: Architecture::X86_64,
        qemu: ["x86_64", ""],
        processors: &["max"],
        trap: "syscall",
        constraints: "={rax},0,{rdi},{rsi},{rdx}",
        mapping: mapping(9, 0x32, "{r10},{r8},{r9}"),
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
        mapping: None,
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
        mapping: mapping(222, 0x32, "{x3},{x4},{x5}"),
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
        mapping: None,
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
        mapping: None,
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
        mapping: mapping(222, 0x32, "{$r7},{$r8},{$r9}"),
        calls: GENERIC,
        counter: "pc",
        misread: &[],
    },
];
