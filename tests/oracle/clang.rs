//! Makes IR and objects from C, and C with Csmith.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fmt, fs};

use color_eyre::eyre::Result;

use crate::machine::{Machine, Processor};
use crate::tool;

/// These headers take their types from the compiler, so they suit MSP430 too.
const C_LIBRARY_HEADERS: &str = "/usr/lib/picolibc/riscv64-unknown-elf/include";
const CSMITH_HEADERS: &str = "/usr/include/csmith";

/// How to run clang.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Options {
    /// 14 writes typed pointers, and 22 opaque ones.
    version: u8,
    level: &'static str,
}

impl Options {
    pub(crate) const fn new(version: u8, level: &'static str) -> Self {
        Self { version, level }
    }
}

impl fmt::Display for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "clang{}{}", self.version, self.level)
    }
}

pub(crate) fn make_ir(source: &Path, machine: Machine, options: Options, ir: &Path) -> Result<()> {
    let mut clang = command(machine, Processor::Full, options);
    clang.args(["-fno-discard-value-names", "-S", "-emit-llvm"]);
    if source.extension().is_some_and(|it| it == "cpp") {
        // It is the last standard with `throw(...)`, which becomes a filter.
        clang.arg("-std=gnu++14");
    }
    tool::run(clang.arg(source).arg("-o").arg(ir))?;
    Ok(())
}

/// Compiles C or assembly into an object that runs on all the machine's processors.
pub(crate) fn make_object(
    source: &Path,
    machine: Machine,
    options: Options,
    object: &Path,
) -> Result<()> {
    let mut clang = command(machine, Processor::WithoutM, options);
    clang.args(["-ffreestanding", "-ffunction-sections", "-c"]);
    if matches!(machine.base(), Machine::Riscv32 | Machine::Riscv64) {
        // Debian's linker does not know all that clang writes for relaxation.
        clang.arg("-mno-relax");
    }
    tool::run(clang.arg(source).arg("-o").arg(object))?;
    Ok(())
}

fn command(machine: Machine, processor: Processor, options: Options) -> Command {
    let mut clang = tool::command(format!("clang-{}", options.version));
    clang.arg(format!("--target={}", machine.triple()));
    clang.args(machine.c_flags(processor)).arg(options.level);
    // With MSP430 defined, Csmith's header silences printf.
    clang.arg("-UMSP430");
    // Without errno, the maths functions become intrinsics.
    clang.args(["-fno-math-errno", "-ffp-contract=off"]);
    clang.args(["-std=gnu11", "-w", "-Wno-error=incompatible-pointer-types"]);
    clang.args(["-isystem", C_LIBRARY_HEADERS, "-isystem", CSMITH_HEADERS]);
    clang
}

/// Writes the random program for `seed` into `folder`, and returns its path.
pub(crate) fn csmith(seed: u32, machine: Machine, folder: &Path) -> Result<PathBuf> {
    let shape = match machine {
        // The program must fit in 64 KB, and Csmith's bit-fields assume a 32-bit `int`.
        Machine::Msp430 => {
            "--max-funcs 3 --max-array-dim 2 --max-array-len-per-dim 4 \
             --no-packed-struct --no-bitfields"
        }
        _ if machine.has_float_registers() => "--max-funcs 5 --float",
        _ => "--max-funcs 5",
    };
    let mut csmith = tool::command("csmith");
    csmith
        .args(["--seed", &seed.to_string(), "--no-argc"])
        .args(shape.split_whitespace());
    // Csmith leaves a file in the folder where it runs.
    let program = tool::run(csmith.current_dir(folder))?;
    let path = folder.join("input.c");
    fs::write(&path, program)?;
    Ok(path)
}
