//! The list of cases: each program, made into IR in several ways, and each IR built in several.

use std::fs;
use std::path::{Path, PathBuf};

use color_eyre::eyre::{Result, bail, ensure};

use crate::clang::Options;
use crate::emulator::Processor;
use crate::{home, read};

const CLANG_OPTIONS: [Options; 4] = [
    Options {
        version: 14,
        level: "-O0",
    },
    Options {
        version: 14,
        level: "-O2",
    },
    Options {
        version: 22,
        level: "-O0",
    },
    Options {
        version: 22,
        level: "-O2",
    },
];

/// Each of these ends quickly, and gives one result with and without optimization. The MSP430
/// ones also pass `-fsanitize=undefined`, which matters because Csmith assumes a 32-bit `int`.
const RISCV32_SEEDS: &[u32] = &[1, 2, 6, 7, 8, 11, 12, 15];
const MSP430_SEEDS: &[u32] = &[2, 3, 5, 7, 18, 19, 27, 28];

const RANDOM_IR_PROGRAMS: u64 = 100;

const RISCV32_BUILDS: &[Build] = &[
    Build::new("riscv32-default", "riscv32", &[], Processor::Rv32im),
    Build::new(
        "riscv32-unoptimized",
        "riscv32",
        &["-O0"],
        Processor::Rv32im,
    ),
    Build::new(
        "riscv32-without-m",
        "riscv32",
        &["-mattr=-m"],
        Processor::Rv32i,
    ),
    Build::new("myriscvx-default", "myriscvx", &[], Processor::Rv32im),
    Build::new(
        "myriscvx-unoptimized",
        "myriscvx",
        &["-O0"],
        Processor::Rv32im,
    ),
];

const MSP430_BUILDS: &[Build] = &[
    Build::new("msp430-default", "msp430", &[], Processor::Msp430),
    Build::new("msp430-unoptimized", "msp430", &["-O0"], Processor::Msp430),
];

/// One IR file, and the builds of it to check.
pub(crate) struct Program {
    pub source: Source,
    pub machine: Machine,
    pub builds: Vec<&'static Build>,
}

pub(crate) enum Source {
    /// It must print the `.expected` file beside it.
    C(PathBuf, Options),
    /// It must print nothing.
    Ir(PathBuf),
    /// The program of this seed must print what llc's build of it prints.
    Csmith(u32, Options),
    /// The program of this seed must print nothing.
    RandomIr(u64),
}

/// What the IR was written for.
#[derive(Clone, Copy)]
pub(crate) enum Machine {
    Riscv32,
    Msp430,
}

/// One way to run dagdbg.
pub(crate) struct Build {
    pub name: &'static str,
    pub target: &'static str,
    pub flags: &'static [&'static str],
    pub processor: Processor,
}

/// The cases whose names contain all the `words`.
pub(crate) fn matching(words: &[String]) -> Result<Vec<Program>> {
    let mut programs = all()?;
    for program in &mut programs {
        let is_wanted = |build: &&Build| {
            words
                .iter()
                .all(|word| program.case_name(build).contains(word))
        };
        program.builds = program.machine.builds().iter().filter(is_wanted).collect();
    }
    programs.retain(|program| !program.builds.is_empty());
    Ok(programs)
}

fn all() -> Result<Vec<Program>> {
    let mut programs = Vec::new();
    let mut add = |source, machine| {
        programs.push(Program {
            source,
            machine,
            builds: Vec::new(),
        })
    };
    for path in files("ir", "ll")? {
        add(Source::Ir(path.clone()), machine_of(&path)?);
    }
    for path in files("programs", "c")? {
        for machine in [Machine::Riscv32, Machine::Msp430] {
            for options in CLANG_OPTIONS {
                add(Source::C(path.clone(), options), machine);
            }
        }
    }
    for (machine, seeds) in [
        (Machine::Riscv32, RISCV32_SEEDS),
        (Machine::Msp430, MSP430_SEEDS),
    ] {
        for (&seed, &options) in seeds.iter().zip(CLANG_OPTIONS.iter().cycle()) {
            add(Source::Csmith(seed, options), machine);
        }
    }
    for seed in 0..random_ir_count()? {
        add(Source::RandomIr(seed), Machine::Riscv32);
        add(Source::RandomIr(seed), Machine::Msp430);
    }
    Ok(programs)
}

fn random_ir_count() -> Result<u64> {
    let asked = std::env::var("RANDOM_IR").ok();
    Ok(asked.map_or(Ok(RANDOM_IR_PROGRAMS), |count| count.parse())?)
}

fn files(folder: &str, extension: &str) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(home().join(folder))? {
        paths.push(entry?.path());
    }
    paths.retain(|path| path.extension().is_some_and(|found| found == extension));
    paths.sort();
    ensure!(!paths.is_empty(), "{folder}/ has no .{extension} file");
    Ok(paths)
}

fn machine_of(ir: &Path) -> Result<Machine> {
    let text = read(ir)?;
    match text
        .lines()
        .find_map(|line| line.strip_prefix("target triple = \""))
    {
        Some(triple) if triple.starts_with("riscv32") => Ok(Machine::Riscv32),
        Some(triple) if triple.starts_with("msp430") => Ok(Machine::Msp430),
        _ => bail!(
            "{} needs a target triple of riscv32 or msp430",
            ir.display()
        ),
    }
}

impl Program {
    /// Such as `crc/clang22-O2`.
    fn name(&self) -> String {
        let stem = |path: &Path| path.file_stem().unwrap_or_default().display().to_string();
        let clang = |Options { version, level }: &Options| format!("clang{version}{level}");
        match &self.source {
            Source::C(path, options) => format!("{}/{}", stem(path), clang(options)),
            Source::Ir(path) => format!("ir/{}", stem(path)),
            Source::Csmith(seed, options) => format!("csmith-{seed}/{}", clang(options)),
            Source::RandomIr(seed) => format!("random-ir/{seed}"),
        }
    }

    /// Such as `crc/clang22-O2/msp430-default`.
    pub(crate) fn case_name(&self, build: &Build) -> String {
        format!("{}/{}", self.name(), build.name)
    }

    /// A relative path that no other program has.
    pub(crate) fn folder(&self) -> PathBuf {
        Path::new(&self.name()).join(match self.machine {
            Machine::Riscv32 => "riscv32",
            Machine::Msp430 => "msp430",
        })
    }
}

impl Machine {
    fn builds(self) -> &'static [Build] {
        match self {
            Self::Riscv32 => RISCV32_BUILDS,
            Self::Msp430 => MSP430_BUILDS,
        }
    }

    pub(crate) fn processor(self) -> Processor {
        match self {
            Self::Riscv32 => Processor::Rv32im,
            Self::Msp430 => Processor::Msp430,
        }
    }
}

impl Build {
    const fn new(
        name: &'static str,
        target: &'static str,
        flags: &'static [&'static str],
        processor: Processor,
    ) -> Self {
        Self {
            name,
            target,
            flags,
            processor,
        }
    }
}
