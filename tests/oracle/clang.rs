//! Makes IR from C, and C with Csmith.

use std::fs;
use std::path::{Path, PathBuf};

use color_eyre::eyre::Result;

use crate::cases::Machine;
use crate::tool;

/// These headers take their types from the compiler, so they suit MSP430 too.
const C_LIBRARY_HEADERS: &str = "/usr/lib/picolibc/riscv64-unknown-elf/include";
const CSMITH_HEADERS: &str = "/usr/include/csmith";

/// How to run clang.
#[derive(Clone, Copy)]
pub(crate) struct Options {
    /// 14 writes typed pointers, and 22 opaque ones.
    pub version: u8,
    pub level: &'static str,
}

pub(crate) fn compile(source: &Path, machine: Machine, options: Options, ir: &Path) -> Result<()> {
    let machine_flags: &[&str] = match machine {
        Machine::Riscv32 => &["--target=riscv32", "-march=rv32im", "-mabi=ilp32"],
        // With MSP430 defined, Csmith's header silences printf.
        Machine::Msp430 => &["--target=msp430", "-UMSP430"],
    };
    let mut clang = tool::command(format!("clang-{}", options.version));
    clang.args(machine_flags).arg(options.level);
    clang.args(["-std=gnu11", "-w", "-Wno-error=incompatible-pointer-types"]);
    clang.args(["-isystem", C_LIBRARY_HEADERS, "-isystem", CSMITH_HEADERS]);
    clang.args(["-fno-discard-value-names", "-S", "-emit-llvm"]);
    tool::run(clang.arg(source).arg("-o").arg(ir))?;
    Ok(())
}

/// Writes the random program for `seed` into `folder`, and returns its path.
pub(crate) fn csmith(seed: u32, machine: Machine, folder: &Path) -> Result<PathBuf> {
    let shape = match machine {
        Machine::Riscv32 => "--max-funcs 5",
        // The program must fit in 64 KB, and Csmith's bit-fields assume a 32-bit `int`.
        Machine::Msp430 => {
            "--max-funcs 3 --max-array-dim 2 --max-array-len-per-dim 4 \
             --no-packed-struct --no-bitfields"
        }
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
