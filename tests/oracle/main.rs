//! Runs dagdbg's code on independent emulators, and compares it with results that dagdbg had no
//! part in. `README.md` says how to use it.

mod cases;
mod clang;
mod emulator;
mod random_ir;
mod tool;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use color_eyre::eyre::{Result, WrapErr, bail, ensure};
use rayon::prelude::*;

use cases::{Build, Program, Source};
use emulator::Emulators;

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
    let emulators = Emulators::prepare(&folder.join("runtime"))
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
    ir: PathBuf,
    expected: String,
}

impl Oracle {
    /// Reports each build that fails, and returns how many did.
    fn check_program(&self, program: &Program) -> usize {
        let folder = self.folder.join(program.folder());
        let subject = self.prepare(program, &folder);
        let mut failed = 0;
        for build in &program.builds {
            let cause = match &subject {
                Ok(subject) => self
                    .check_build(subject, build, &folder)
                    .err()
                    .map(describe),
                Err(error) => Some(format!("cannot prepare the program: {error:#}")),
            };
            if let Some(cause) = cause {
                let (name, files) = (program.case_name(build), folder.display());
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
        let ir = folder.join("input.ll");
        let expected = match &program.source {
            Source::C(path, options) => {
                clang::compile(path, program.machine, *options, &ir)?;
                let expected = read(&path.with_extension("expected"))?;
                ensure!(!expected.is_empty(), "its .expected file is empty");
                expected
            }
            Source::Ir(path) => {
                fs::copy(path, &ir)?;
                String::new()
            }
            Source::RandomIr(seed) => {
                fs::write(&ir, random_ir::program(*seed))?;
                String::new()
            }
            Source::Csmith(seed, options) => {
                let path = clang::csmith(*seed, program.machine, folder)?;
                clang::compile(&path, program.machine, *options, &ir)?;
                self.output_with_llc(program, &ir).wrap_err("llc's build")?
            }
        };
        Ok(Subject { ir, expected })
    }

    fn output_with_llc(&self, program: &Program, ir: &Path) -> Result<String> {
        let assembly = ir.with_file_name("llc.s");
        tool::run(tool::command("llc-22").arg(ir).arg("-o").arg(&assembly))?;
        let output = self.emulators.run(program.machine.processor(), &assembly)?;
        ensure!(output.contains("checksum"), "it printed no checksum");
        Ok(output)
    }

    fn check_build(&self, subject: &Subject, build: &Build, folder: &Path) -> Result<()> {
        let compiler = env::var_os("DAGDBG").unwrap_or(env!("CARGO_BIN_EXE_dagdbg").into());
        let mut command = tool::command(compiler);
        command
            .arg("asm")
            .arg(&subject.ir)
            .args(["-t", build.target])
            .args(build.flags);
        let assembly = folder.join(format!("{}.s", build.name));
        fs::write(&assembly, tool::run(&mut command)?)?;

        let output = self.emulators.run(build.processor, &assembly)?;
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
