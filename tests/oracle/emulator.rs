//! Assembles, links and runs a program: RISC-V on qemu, and MSP430 on mspdebug's simulator.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use color_eyre::eyre::{OptionExt, Result, bail, ensure};

use crate::{home, tool};

/// Where `runtime/msp430.ld` puts the loop in which a finished program waits.
const MSP430_HALT: u16 = 0x1200;

/// What a program's instructions are limited to.
#[derive(Clone, Copy)]
pub(crate) enum Processor {
    Rv32im,
    Rv32i,
    Msp430,
}

/// The compiled start-up code and library of each machine.
pub(crate) struct Emulators {
    riscv_runtime: PathBuf,
    msp430_runtime: PathBuf,
}

/// How a program ended.
struct Ending {
    status: i32,
    output: Vec<u8>,
}

impl Emulators {
    pub(crate) fn prepare(folder: &Path) -> Result<Self> {
        fs::create_dir_all(folder)?;
        let riscv_runtime = folder.join("riscv.o");
        let mut gcc = riscv_gcc("-march=rv32i");
        gcc.args(["-O1", "-c"]).arg(runtime_file("riscv.c"));
        tool::run(gcc.arg("-o").arg(&riscv_runtime))?;

        let msp430_runtime = folder.join("msp430.o");
        let mut clang = tool::command("clang-22");
        clang.args([
            "--target=msp430",
            "-O1",
            "-ffreestanding",
            "-ffunction-sections",
            "-c",
        ]);
        tool::run(
            clang
                .arg(runtime_file("msp430.c"))
                .arg("-o")
                .arg(&msp430_runtime),
        )?;
        Ok(Self {
            riscv_runtime,
            msp430_runtime,
        })
    }

    /// What the program prints. Its `main` must return 0. New files go beside `assembly`.
    pub(crate) fn run(&self, processor: Processor, assembly: &Path) -> Result<String> {
        let object = assemble(processor, assembly)?;
        let program = assembly.with_extension("elf");
        let Ending { status, output } = match processor {
            Processor::Rv32im => self.run_riscv("-march=rv32im", "rv32", &object, &program)?,
            Processor::Rv32i => {
                self.run_riscv("-march=rv32i", "rv32,m=false", &object, &program)?
            }
            Processor::Msp430 => self.run_msp430(&object, &program)?,
        };
        ensure!(status == 0, "the program exited with status {status}");
        Ok(String::from_utf8_lossy(&output).into_owned())
    }

    /// `march` picks the libraries, and `cpu` the instructions that qemu knows.
    fn run_riscv(&self, march: &str, cpu: &str, object: &Path, program: &Path) -> Result<Ending> {
        let mut link = riscv_gcc(march);
        link.args(["-nostartfiles", "-static", "-Wl,--no-warn-rwx-segments"]);
        link.arg("-T").arg(runtime_file("riscv.ld"));
        tool::run(
            link.arg(object)
                .arg(&self.riscv_runtime)
                .arg("-o")
                .arg(program),
        )?;

        // A core file, if there is one, belongs with the other files.
        let folder = folder_of(program)?;
        let mut qemu = tool::command("qemu-riscv32");
        let result = tool::output(qemu.args(["-cpu", cpu]).arg(program).current_dir(folder))?;
        let status = result.status.code().ok_or_eyre("qemu gave no status")?;
        ensure!(
            result.stderr.is_empty(),
            "{}",
            String::from_utf8_lossy(&result.stderr)
        );
        Ok(Ending {
            status,
            output: result.stdout,
        })
    }

    fn run_msp430(&self, object: &Path, program: &Path) -> Result<Ending> {
        let mut link = tool::command("ld.lld-22");
        link.args(["--gc-sections", "--nmagic", "-T"])
            .arg(runtime_file("msp430.ld"));
        tool::run(
            link.arg(object)
                .arg(&self.msp430_runtime)
                .arg("-o")
                .arg(program),
        )?;

        // The simulator's commands split paths at spaces, so they get bare file names.
        let memory = program.with_extension("memory");
        let name = |path: &Path| path.file_name().unwrap_or_default().display().to_string();
        let mut simulator = tool::command("mspdebug");
        simulator.args(["-q", "sim", &format!("prog {}", name(program))]);
        simulator.args([&format!("setbreak {MSP430_HALT:#x}"), "run"]);
        simulator.arg(format!("save_raw 0x200 0x1000 {}", name(&memory)));
        tool::run(simulator.current_dir(folder_of(program)?))?;
        msp430_ending(&fs::read(memory)?)
    }
}

fn folder_of(program: &Path) -> Result<&Path> {
    program.parent().ok_or_eyre("the program has no folder")
}

fn runtime_file(name: &str) -> PathBuf {
    home().join("runtime").join(name)
}

fn riscv_gcc(march: &str) -> Command {
    let mut gcc = tool::command("riscv64-unknown-elf-gcc");
    gcc.args([march, "-mabi=ilp32", "--specs=picolibc.specs"]);
    gcc
}

fn assemble(processor: Processor, assembly: &Path) -> Result<PathBuf> {
    // Without `exact-asm`, the assembler mends a branch that cannot reach, and so hides the fault.
    let flags: &[&str] = match processor {
        Processor::Rv32im => &["-triple=riscv32", "-mattr=+exact-asm,+m"],
        Processor::Rv32i => &["-triple=riscv32", "-mattr=+exact-asm"],
        Processor::Msp430 => &["-triple=msp430"],
    };
    let object = assembly.with_extension("o");
    let mut assembler = tool::command("llvm-mc-22");
    tool::run(
        assembler
            .args(flags)
            .arg("-filetype=obj")
            .arg(assembly)
            .arg("-o")
            .arg(&object),
    )?;
    Ok(object)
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
