//! Runs each instruction of the built-in targets on an emulator, and compares what it does with
//! what `dagdbg check` makes of its stated meaning.

#![allow(
    dead_code,
    reason = "the oracle's other test uses the rest of the shared modules"
)]

#[path = "../clang.rs"]
mod clang;
#[path = "../emulator.rs"]
mod emulator;
#[path = "../machine.rs"]
mod machine;
mod model;
mod program;
#[path = "../tool.rs"]
mod tool;

use std::fs;
use std::path::{Path, PathBuf};

use dagdbg_codegen::{BuiltinTarget, Compiler, Options};
use dagdbg_ir::Module;
use dagdbg_trace::{InstructionInfo, TargetInfo};
use fastrand::Rng;

use emulator::{Emulators, Parts};
use machine::Processor;
use model::Subject;
use program::Machine;

/// For each instruction. A program's exit status names the one that fails, so under 128.
const CASES: usize = 120;

fn home() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/oracle")
}

#[test]
fn riscv32() {
    check_target("riscv32", Machine::Riscv32);
}

#[test]
fn riscv64() {
    check_target("riscv64", Machine::Riscv64);
}

#[test]
fn myriscvx() {
    check_target("myriscvx", Machine::Riscv32);
}

#[test]
fn msp430() {
    check_target("msp430", Machine::Msp430);
}

fn check_target(name: &str, machine: Machine) {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"))
        .join("meanings")
        .join(name);
    let emulators = Emulators::prepare(folder.clone()).unwrap();
    let target = target_info(name);
    let (mut count, mut failures) = (0, Vec::new());
    let computing = target
        .instructions
        .iter()
        .filter(|it| !it.is_pseudo && !is_left_out(it));
    for instruction in computing {
        let subject = Subject::new(&target, instruction, machine);
        let subject = subject.unwrap_or_else(|| panic!("{} cannot be run", instruction.name));
        let mut random = Rng::with_seed(1);
        let cases: Vec<_> = (0..CASES)
            .filter_map(|_| subject.case(&mut random))
            .collect();
        assert!(
            cases.len() > CASES / 2,
            "{} is seldom defined",
            instruction.name
        );
        let path = folder.join(format!("{}.s", instruction.name));
        fs::write(&path, program::write(&subject, &cases)).unwrap();
        let parts = Parts {
            machine: machine.into(),
            processor: Processor::Full,
            assembly: &path,
            is_cpp: false,
            partner: None,
        };
        if let Err(error) = emulators.run(&parts) {
            failures.push(format!("{}: {error:#}", path.display()));
        }
        count += 1;
    }
    assert!(
        failures.is_empty(),
        "a status is a case's number:\n{}",
        failures.join("\n")
    );
    assert!(count > 30, "only {count} instructions were run");
    println!("{name}: {count} instructions agree");
}

/// Those that compute nothing or on floats, or that selection never makes. The oracle's programs run them.
fn is_left_out(instruction: &InstructionInfo) -> bool {
    let meaning = instruction.meaning.as_deref().unwrap_or_default();
    let starts = [
        "(br ",
        "(brind ",
        "(trap",
        "(atomic_fence",
        "(MSP430call",
        "(MSP430ret",
        "(debugtrap",
        "(MSP430tail",
    ];
    instruction.assembly.starts_with('f')
        || starts.iter().any(|start| meaning.starts_with(start))
        || ["(set SP", "(set SR", "(next_address"]
            .iter()
            .any(|it| meaning.contains(it))
}

/// What a trace says about a target.
fn target_info(name: &str) -> TargetInfo {
    let module = Module::parse("define void @f() {\n  ret void\n}\n".into()).unwrap();
    let target = BuiltinTarget::named(name).unwrap().load().unwrap();
    let options = Options::default();
    let (function, _) = module.definitions().next().unwrap();
    let body = module.body(function).unwrap();
    Compiler::new(&module, &target, &options)
        .trace(function, &body)
        .target
}
