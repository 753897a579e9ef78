//! Assembles, links and runs a program: RISC-V and MIPS on qemu, and MSP430 on mspdebug's simulator.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use color_eyre::eyre::{OptionExt, Result, bail, ensure};

use crate::clang::{self, Options};
use crate::machine::{Machine, Processor};
use crate::{home, tool};

/// Where `runtime/msp430.ld` puts the loop in which a finished program waits.
const MSP430_HALT: u16 = 0x1200;

const MIPS_TARGET: [&str; 5] = [
    "cc",
    "-target",
    "mips-linux-musleabi",
    "-mcpu=mips32r2",
    "-s",
];

/// For the parts of a program that dagdbg does not compile.
pub(crate) const RUNTIME_OPTIONS: Options = Options::new(22, "-O1");

/// The compiled start-up code and library of each machine.
pub(crate) struct Emulators {
    folder: PathBuf,
}

/// A program, ready to be assembled.
pub(crate) struct Parts<'a> {
    pub machine: Machine,
    pub processor: Processor,
    pub assembly: &'a Path,
    /// An object to link it with.
    pub partner: Option<&'a Path>,
    /// It needs the C++ runtime, and so takes the rest of its library from Linux too.
    pub is_cpp: bool,
}

/// How a program ended.
struct Ending {
    status: i32,
    output: Vec<u8>,
}

impl Emulators {
    pub(crate) fn prepare(folder: PathBuf) -> Result<Self> {
        fs::create_dir_all(&folder)?;
        let emulators = Self { folder };
        for machine in Machine::ALL {
            let source = runtime_file(match machine {
                Machine::Msp430 => "msp430.c",
                Machine::Mips32 => "mips.c",
                _ => "riscv.c",
            });
            let object = emulators.runtime(machine);
            clang::make_object(&source, machine, RUNTIME_OPTIONS, &object)?;
        }
        // The linker builds its C library when it is first used, which takes longer than a case may.
        let mut link = Command::new(mips_linker());
        let program = emulators.folder.join("mips32.elf");
        link.args(MIPS_TARGET)
            .args(["-x", "c", "-o"])
            .arg(program)
            .arg(runtime_file("empty.c"));
        tool::run(&mut link).map(|_| emulators)
    }

    fn runtime(&self, machine: Machine) -> PathBuf {
        self.folder.join(machine.name()).with_extension("o")
    }

    /// What the program prints. Its `main` must return 0. New files go beside its assembly.
    pub(crate) fn run(&self, parts: &Parts) -> Result<String> {
        let program = parts.assembly.with_extension("elf");
        let object = assemble(parts)?;
        let mut link = match parts.is_cpp {
            true => cpp_linker(parts.machine, &object)?,
            false => linker(parts.machine, parts.processor),
        };
        let runtime = (!parts.is_cpp).then(|| self.runtime(parts.machine));
        link.arg(object).args(parts.partner).args(runtime);
        tool::run(link.arg("-o").arg(&program))?;

        let Ending { status, output } = match parts.machine {
            Machine::Msp430 => run_on_simulator(&program)?,
            _ => run_on_qemu(parts, &program)?,
        };
        ensure!(status == 0, "the program exited with status {status}");
        Ok(String::from_utf8_lossy(&output).into_owned())
    }
}

fn assemble(parts: &Parts) -> Result<PathBuf> {
    // Without `exact-asm`, the assembler mends a branch that cannot reach, and so hides the fault.
    let features = match (parts.machine, parts.processor) {
        (Machine::Msp430 | Machine::Mips32, _) => None,
        (_, Processor::Full) => Some("-mattr=+exact-asm,+m"),
        (_, Processor::WithoutM) => Some("-mattr=+exact-asm"),
    };
    let object = parts.assembly.with_extension("o");
    let mut assembler = tool::command("llvm-mc-22");
    assembler.args(["-triple", parts.machine.triple(), "-filetype=obj"]);
    let abi = parts
        .machine
        .has_float_registers()
        .then(|| format!("-target-abi={}", parts.machine.name()));
    assembler.args(parts.machine.features()).args(abi);
    tool::run(
        assembler
            .args(features)
            .arg(parts.assembly)
            .arg("-o")
            .arg(&object),
    )?;
    Ok(object)
}

fn linker(machine: Machine, processor: Processor) -> Command {
    if machine == Machine::Msp430 {
        let mut lld = tool::command("ld.lld-22");
        lld.args(["--gc-sections", "--nmagic"]);
        lld.arg("-T").arg(runtime_file("msp430.ld"));
        return lld;
    }
    if machine == Machine::Mips32 {
        let mut zig = tool::command(mips_linker());
        zig.args(MIPS_TARGET);
        return zig;
    }
    let mut gcc = tool::command("riscv64-unknown-elf-gcc");
    gcc.args(machine.c_flags(processor));
    gcc.args(["--specs=picolibc.specs", "-nostartfiles", "-static"]);
    gcc.arg("-Wl,--no-warn-rwx-segments");
    gcc.arg("-T").arg(runtime_file("riscv.ld"));
    gcc
}

/// It brings GCC's unwinder and its reader of exception tables.
fn cpp_linker(machine: Machine, object: &Path) -> Result<Command> {
    let triple = machine
        .linux_triple()
        .ok_or_eyre("the machine has no C++ runtime")?;
    // MIPS's runtime passes floats in other registers, which the linker would refuse. None is passed.
    tool::run(
        tool::command("llvm-objcopy-22")
            .args(["-R", ".MIPS.abiflags"])
            .arg(object),
    )?;
    let mut clang = tool::command("clang++-22");
    clang.arg(format!("--target={triple}"));
    clang.args(["-static", "-fuse-ld=lld", "-s", "-Wl,-z,execstack"]);
    Ok(clang)
}

/// Debian has no soft-float library for MIPS. Zig's toolchain has musl and the compiler's helpers.
fn mips_linker() -> PathBuf {
    home().join("../../target/zig/ziglang/zig")
}

fn run_on_qemu(parts: &Parts, program: &Path) -> Result<Ending> {
    let (machine, processor) = (parts.machine, parts.processor);
    let cpu = match machine.triple().strip_prefix("riscv") {
        Some(bits) => format!("rv{bits},m={}", processor == Processor::Full),
        // GNU's library uses the floating-point unit.
        None if parts.is_cpp => "24Kf".to_owned(),
        None => "24Kc".to_owned(),
    };
    let mut qemu = tool::command(format!("qemu-{}", machine.triple()));
    // A core file, if there is one, belongs with the other files.
    qemu.current_dir(folder_of(program)?);
    let result = tool::output(qemu.args(["-cpu", &cpu]).arg(program))?;
    let status = result.status.code().ok_or_eyre("qemu gave no status")?;
    let complaint = String::from_utf8_lossy(&result.stderr);
    ensure!(complaint.is_empty(), "{complaint}");
    Ok(Ending {
        status,
        output: result.stdout,
    })
}

fn run_on_simulator(program: &Path) -> Result<Ending> {
    // The simulator's commands split paths at spaces, so they get bare file names.
    let memory = program.with_extension("memory");
    let name = |path: &Path| path.file_name().unwrap_or_default().display().to_string();
    let mut simulator = tool::command("mspdebug");
    // The timer stands still unless a program starts it, to be interrupted.
    simulator.args(["-q", "sim", "simio add timer timer"]);
    simulator.arg(format!("prog {}", name(program)));
    simulator.args([&format!("setbreak {MSP430_HALT:#x}"), "run"]);
    simulator.arg(format!("save_raw 0x200 0x1000 {}", name(&memory)));
    tool::run(simulator.current_dir(folder_of(program)?))?;
    msp430_ending(&fs::read(memory)?)
}

fn folder_of(program: &Path) -> Result<&Path> {
    program.parent().ok_or_eyre("the program has no folder")
}

fn runtime_file(name: &str) -> PathBuf {
    home().join("runtime").join(name)
}

/// Reads `result` of `runtime/msp430.c`: a status, a length and the text.
fn msp430_ending(memory: &[u8]) -> Result<Ending> {
    let [
        status_low,
        status_high,
        length_low,
        length_high,
        ref text @ ..,
    ] = *memory
    else {
        bail!("the simulator saved no memory");
    };
    let length = u16::from_le_bytes([length_low, length_high]);
    let output = text
        .get(..length.into())
        .ok_or_eyre("the program overwrote its own output")?;
    let status = i16::from_le_bytes([status_low, status_high]).into();
    Ok(Ending {
        status,
        output: output.to_vec(),
    })
}
