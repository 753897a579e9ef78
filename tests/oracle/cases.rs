//! The list of cases: each program, made into IR in several ways, and each IR built in several.

use std::fs;
use std::path::{Path, PathBuf};

use color_eyre::eyre::{Result, ensure};

use crate::clang::Options;
use crate::float_operations::Batch;
use crate::machine::{Build, Machine};
use crate::random_calls::Side;
use crate::random_ir::Theme;
use crate::{home, read};

const CLANG_OPTIONS: [Options; 4] = [
    Options::new(14, "-O0"),
    Options::new(14, "-O2"),
    Options::new(22, "-O0"),
    Options::new(22, "-O2"),
];

/// Each of these ends quickly, and gives one result with and without optimization. The MSP430
/// ones also pass `-fsanitize=undefined`, which matters because Csmith assumes a 32-bit `int`.
const SEEDS: &[u32] = &[1, 2, 6, 7, 8, 11, 12, 15];
const FLOAT_SEEDS: &[u32] = &[1, 2, 3, 4];
const MSP430_SEEDS: &[u32] = &[2, 3, 5, 7, 18, 19, 27, 28];

/// How many programs each generator makes for each machine, unless `SEEDS` says otherwise.
const RANDOM_IR_SEEDS: [(Theme, u64); 3] = [
    (Theme::Integers, 50),
    (Theme::WideIntegers, 15),
    (Theme::Vectors, 40),
];
const RANDOM_CALLS_SEEDS: u64 = 12;
const RANDOM_THROWS_SEEDS: u64 = 12;
const SIMULATED_SEEDS: u64 = 3;

/// One IR file, and the builds of it to check.
pub(crate) struct Program {
    pub source: Source,
    pub machine: Machine,
    pub builds: Vec<Build>,
}

pub(crate) enum Source {
    /// It must print the `.expected` file beside it.
    C(PathBuf, Options),
    /// It must print nothing. A `.s` file beside it is linked with it.
    Ir(PathBuf),
    /// The program of this seed must print what llc's build of it prints.
    Csmith(u32, Options),
    /// It must print what llc's build of it prints.
    FloatOperations(Batch),
    /// The program of this seed must print nothing.
    RandomIr(Theme, u64),
    /// dagdbg compiles this side of the seed's calls, and clang the other. It must print nothing.
    RandomCalls(u64, Side, Options),
    /// The C++ program of this seed must print what llc's build of it prints.
    RandomThrows(u64, Options),
}

/// The cases whose names contain all the `words`.
pub(crate) fn matching(words: &[String]) -> Result<Vec<Program>> {
    let mut programs = Vec::new();
    for machine in Machine::ALL {
        let sources = written(machine.base())?
            .into_iter()
            .chain(generated(machine)?);
        for source in sources.filter(|it| it.is_worth_running_on(machine)) {
            let mut builds = machine.builds();
            if source.is_old_spelling() {
                builds.truncate(1);
            }
            builds.retain(|&build| {
                let name = source.case_name(build);
                words.iter().all(|word| name.contains(word))
            });
            if !builds.is_empty() {
                programs.push(Program {
                    source,
                    machine,
                    builds,
                });
            }
        }
    }
    Ok(programs)
}

fn written(machine: Machine) -> Result<Vec<Source>> {
    let ir = files("ir", "ll", machine)?.into_iter().map(Source::Ir);
    let mut sources: Vec<_> = ir.collect();
    for path in files("programs", "c", machine)? {
        sources.extend(CLANG_OPTIONS.map(|options| Source::C(path.clone(), options)));
    }
    Ok(sources)
}

fn generated(machine: Machine) -> Result<Vec<Source>> {
    let asked: Option<u64> = std::env::var("SEEDS").ok().map(|n| n.parse()).transpose()?;
    let csmith_count: Option<u32> = std::env::var("CSMITH")
        .ok()
        .map(|n| n.parse())
        .transpose()?;
    let csmith_seeds = match (machine, csmith_count) {
        (Machine::Msp430, _) => MSP430_SEEDS.to_vec(),
        (_, Some(count)) => (1..=count).collect(),
        _ if machine.has_float_registers() => FLOAT_SEEDS.to_vec(),
        _ => SEEDS.to_vec(),
    };

    let mut sources: Vec<_> = Batch::all(machine.base())
        .map(Source::FloatOperations)
        .collect();
    for (&seed, &options) in csmith_seeds.iter().zip(CLANG_OPTIONS.iter().cycle()) {
        sources.push(Source::Csmith(seed, options));
    }
    for (theme, count) in RANDOM_IR_SEEDS {
        sources.extend((0..asked.unwrap_or(count)).map(|seed| Source::RandomIr(theme, seed)));
    }
    // clang 14 crashes on some of these, and extends stack arguments otherwise than clang 22.
    let clang_22 = CLANG_OPTIONS[2..].iter().cycle();
    for (seed, &options) in (0..asked.unwrap_or(RANDOM_CALLS_SEEDS)).zip(clang_22) {
        sources.extend(Side::BOTH.map(|side| Source::RandomCalls(seed, side, options)));
    }
    if machine.linux_triple().is_some() {
        // At -O0 every variable is in memory, which leaves little to go wrong.
        let optimized = [CLANG_OPTIONS[1], CLANG_OPTIONS[3]].into_iter().cycle();
        let seeds = (0..asked.unwrap_or(RANDOM_THROWS_SEEDS)).zip(optimized);
        sources.extend(seeds.map(|(seed, options)| Source::RandomThrows(seed, options)));
    }
    Ok(sources)
}

fn files(folder: &str, extension: &str, machine: Machine) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(home().join(folder))? {
        let path = entry?.path();
        if path.extension().is_some_and(|found| found == extension) && suits(&path, machine)? {
            paths.push(path);
        }
    }
    paths.sort();
    ensure!(!paths.is_empty(), "{folder}/ has no .{extension} file");
    Ok(paths)
}

/// A file is for every machine, unless it has a triple, or a line such as "Only on riscv32" or "Not on msp430".
fn suits(path: &Path, machine: Machine) -> Result<bool> {
    let text = read(path)?;
    let is_limit = |line: &&str| {
        line.starts_with("target triple") || line.contains("Only on ") || line.contains("Not on ")
    };
    let Some(limit) = text.lines().find(is_limit) else {
        return Ok(true);
    };
    let is_named = |machine: Machine| limit.contains(machine.name());
    ensure!(
        Machine::ALL.into_iter().any(is_named),
        "{}: `{limit}` names no machine",
        path.display()
    );
    Ok(is_named(machine) != limit.contains("Not on "))
}

impl Source {
    /// Registers for floats change nothing in a program without floats. The 64-bit machine runs those
    /// written by hand all the same.
    fn is_worth_running_on(&self, machine: Machine) -> bool {
        let has_floats = |path| {
            read(path).is_ok_and(|text| {
                ["float", "double", "_Float"]
                    .iter()
                    .any(|it| text.contains(it))
            })
        };
        match self {
            _ if !machine.has_float_registers() => true,
            Self::RandomIr(..) => false,
            // Only the IR that clang makes can name an ABI.
            Self::Ir(_) | Self::FloatOperations(_) if machine == Machine::Riscv32Singles => false,
            Self::C(path, _) | Self::Ir(path) => {
                machine == Machine::Riscv64Doubles || has_floats(path)
            }
            _ => true,
        }
    }

    /// Such IR differs from clang 22's mostly in how it is written, so one build is enough for it.
    fn is_old_spelling(&self) -> bool {
        matches!(self, Self::C(_, options) if *options == CLANG_OPTIONS[0])
    }

    /// Such as `crc/clang22-O2`.
    fn name(&self) -> String {
        let stem = |path: &Path| path.file_stem().unwrap_or_default().display().to_string();
        match self {
            Self::C(path, options) => format!("{}/{options}", stem(path)),
            Self::Ir(path) => format!("ir/{}", stem(path)),
            Self::Csmith(seed, options) => format!("csmith-{seed}/{options}"),
            Self::FloatOperations(batch) => format!("float-operations/{batch}"),
            Self::RandomIr(theme, seed) => match theme {
                Theme::Integers => format!("random-integers/{seed}"),
                Theme::WideIntegers => format!("random-wide-integers/{seed}"),
                Theme::Vectors => format!("random-vectors/{seed}"),
            },
            Self::RandomThrows(seed, options) => format!("random-throws/{seed}/{options}"),
            Self::RandomCalls(seed, side, options) => {
                format!("random-calls/{seed}/{}-{options}", side.name())
            }
        }
    }

    /// Such as `crc/clang22-O2/msp430-default`.
    pub(crate) fn case_name(&self, build: Build) -> String {
        format!("{}/{}", self.name(), build.name())
    }
}

impl Program {
    /// The simulator takes many times as long as an emulator, so it gets a sample by default.
    pub(crate) fn is_simulated(&self, build: Build) -> bool {
        // Zig's float library for MIPS gives other results than the host's, which the simulator has.
        let is_floats = matches!(&self.source, Source::C(path, _) if path.ends_with("floats.c"));
        if is_floats && self.machine == Machine::Mips32 {
            return false;
        }
        let is_in_sample = match self.source {
            Source::C(_, options) => options == CLANG_OPTIONS[3],
            Source::RandomIr(_, seed)
            | Source::RandomCalls(seed, ..)
            | Source::RandomThrows(seed, _) => seed < SIMULATED_SEEDS,
            Source::Ir(_) | Source::Csmith(..) | Source::FloatOperations(_) => true,
        };
        let is_first = build.name() == self.builds[0].name();
        (is_in_sample && is_first) || std::env::var_os("SIMULATE_ALL").is_some()
    }

    /// A relative path that no other program has.
    pub(crate) fn folder(&self) -> PathBuf {
        Path::new(&self.source.name()).join(self.machine.name())
    }
}
