//! Runs dagdbg's code on independent emulators, and compares it with results that dagdbg had no
//! part in. `README.md` says how to use it.

mod cases;
mod clang;
mod emulator;
mod float_operations;
mod machine;
mod random_calls;
mod random_ir;
mod random_throws;
mod simulator;
mod tool;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use color_eyre::eyre::{Result, WrapErr, bail, ensure};
use rayon::prelude::*;

use cases::{Program, Source};
use emulator::{Emulators, Parts, RUNTIME_OPTIONS};
use machine::{Build, Machine, Processor};

fn main() -> ExitCode {
    match check_all() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("oracle: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn check_all() -> Result<()> {
    let words: Vec<String> = env::args().skip(1).collect();
    let programs = cases::matching(&words)?;
    ensure!(
        !programs.is_empty(),
        "no case's name contains all of {words:?}"
    );

    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("oracle");
    let emulators = Emulators::prepare(folder.join("runtime"))
        .wrap_err("cannot build the runtimes; has tests/oracle/install been run?")?;
    let oracle = Oracle { folder, emulators };

    let total: usize = programs.iter().map(|program| program.builds.len()).sum();
    println!("running {total} cases");
    let failed: usize = programs
        .par_iter()
        .map(|program| oracle.check_program(program))
        .sum();
    ensure!(failed == 0, "{failed} of {total} cases failed");
    println!("all {total} cases passed");
    Ok(())
}

/// The folder that holds this file.
fn home() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/oracle")
}

struct Oracle {
    folder: PathBuf,
    emulators: Emulators,
}

/// A program's IR file, and what it must print.
struct Subject {
    machine: Machine,
    ir: PathBuf,
    /// An object to link it with.
    partner: Option<PathBuf>,
    expected: String,
    /// Whether it needs nothing but C's library, and so runs on the simulator too.
    is_whole: bool,
    is_cpp: bool,
}

impl Oracle {
    /// Reports each build that fails, and returns how many did.
    fn check_program(&self, program: &Program) -> usize {
        let folder = self.folder.join(program.folder());
        let subject = self.prepare(program, &folder);
        let mut failed = 0;
        for &build in &program.builds {
            let cause = match &subject {
                Ok(subject) => self
                    .check_build(subject, build, &folder)
                    .and_then(|()| simulator::check(program, subject, build))
                    .err()
                    .map(describe),
                Err(error) => Some(format!("cannot prepare the program: {error:#}")),
            };
            if let Some(cause) = cause {
                let (name, files) = (program.source.case_name(build), folder.display());
                println!(
                    "FAILED {name}\n  {}\n  files: {files}",
                    cause.replace('\n', "\n  ")
                );
                failed += 1;
            }
        }
        failed
    }

    fn prepare(&self, program: &Program, folder: &Path) -> Result<Subject> {
        // Files of an earlier run must not pass for this one's.
        if folder.exists() {
            fs::remove_dir_all(folder)?;
        }
        fs::create_dir_all(folder)?;
        let (machine, ir) = (program.machine, folder.join("input.ll"));
        let mut partner = None;
        let mut expected = String::new();
        let is_cpp = matches!(program.source, Source::RandomThrows(..));
        let output_with_llc = || {
            self.output_with_llc(machine, &ir, is_cpp)
                .wrap_err("llc's build")
        };
        match &program.source {
            Source::C(path, options) => {
                clang::make_ir(path, machine, *options, &ir)?;
                expected = match machine {
                    // Some programs look at bytes, and their files were written on a little-endian machine.
                    Machine::Mips32 => output_with_llc()?,
                    _ => read(&path.with_extension("expected"))?,
                };
                ensure!(!expected.is_empty(), "its .expected file is empty");
            }
            Source::Ir(path) => {
                fs::copy(path, &ir)?;
                let assembly = path.with_extension("s");
                if assembly.exists() {
                    let object = partner.insert(folder.join("partner.o"));
                    clang::make_object(&assembly, machine, RUNTIME_OPTIONS, object)?;
                }
            }
            Source::RandomIr(theme, seed) => {
                let memory = random_ir::Memory {
                    is_small: machine == Machine::Msp430,
                    is_big_endian: machine == Machine::Mips32,
                };
                fs::write(&ir, random_ir::program(*theme, *seed, memory))?;
            }
            Source::RandomCalls(seed, side, options) => {
                let (ours, theirs) = (folder.join("input.c"), folder.join("partner.c"));
                fs::write(&ours, random_calls::program(*seed, *side, machine.base()))?;
                fs::write(
                    &theirs,
                    random_calls::program(*seed, side.other(), machine.base()),
                )?;
                clang::make_ir(&ours, machine, *options, &ir)?;
                let object = partner.insert(folder.join("partner.o"));
                clang::make_object(&theirs, machine, *options, object)?;
            }
            Source::RandomThrows(seed, options) => {
                let path = folder.join("input.cpp");
                fs::write(&path, random_throws::program(*seed, machine))?;
                clang::make_ir(&path, machine, *options, &ir)?;
                expected = output_with_llc()?;
            }
            Source::FloatOperations(batch) => {
                fs::write(&ir, batch.program(machine.base()))?;
                expected = output_with_llc()?;
            }
            Source::Csmith(seed, options) => {
                let path = clang::csmith(*seed, machine, folder)?;
                clang::make_ir(&path, machine, *options, &ir)?;
                expected = output_with_llc()?;
            }
        }
        Ok(Subject {
            machine,
            ir,
            partner,
            expected,
            is_cpp,
            is_whole: matches!(program.source, Source::C(..) | Source::Csmith(..)),
        })
    }

    fn output_with_llc(&self, machine: Machine, ir: &Path, is_cpp: bool) -> Result<String> {
        let assembly = ir.with_file_name("llc.s");
        let mut llc = tool::command("llc-22");
        llc.args(["-mtriple", machine.triple()])
            .args(machine.features());
        tool::run(llc.arg(ir).arg("-o").arg(&assembly))?;
        let output = self.emulators.run(&Parts {
            machine,
            processor: Processor::Full,
            assembly: &assembly,
            partner: None,
            is_cpp,
        })?;
        ensure!(!output.is_empty(), "it printed nothing");
        Ok(output)
    }

    fn check_build(&self, subject: &Subject, build: Build, folder: &Path) -> Result<()> {
        let compiler = env::var_os("DAGDBG").unwrap_or(env!("CARGO_BIN_EXE_dagdbg").into());
        let mut command = tool::command(compiler);
        command
            .arg("asm")
            .arg(&subject.ir)
            .args(["-t", build.target])
            .args(build.flags());
        let assembly = folder.join(format!("{}.s", build.name()));
        fs::write(&assembly, tool::run(&mut command)?)?;

        let output = self.emulators.run(&Parts {
            machine: subject.machine,
            processor: build.processor(),
            assembly: &assembly,
            partner: subject.partner.as_deref(),
            is_cpp: subject.is_cpp,
        })?;
        fs::write(assembly.with_extension("out"), &output)?;
        compare(&subject.expected, &output)
    }
}

fn describe(error: color_eyre::Report) -> String {
    format!("{error:#}")
}

fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).wrap_err_with(|| format!("cannot read {}", path.display()))
}

fn compare(expected: &str, actual: &str) -> Result<()> {
    let (mut expected, mut actual) = (expected.split_inclusive('\n'), actual.split_inclusive('\n'));
    let show = |line: Option<&str>| line.map_or("nothing".into(), |line| format!("{line:?}"));
    for number in 1.. {
        match (expected.next(), actual.next()) {
            (None, None) => break,
            (wanted, got) if wanted == got => {}
            (wanted, got) => {
                bail!(
                    "wrong output on line {number}: expected {}, got {}",
                    show(wanted),
                    show(got)
                )
            }
        }
    }
    Ok(())
}
