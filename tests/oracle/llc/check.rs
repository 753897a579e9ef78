//! `dagdbg check` on real runs: it finds a bug of LLVM 19, and none in LLVM 22.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::{input, with_assertions};

/// The exit status and the report.
pub(crate) fn check(file: &Path, llc: &Path, options: &[&str]) -> (Option<i32>, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_dagdbg"));
    command.arg("check").arg(file).arg("--llc").arg(llc);
    let output = command.arg("--").args(options).output().unwrap();
    (
        output.status.code(),
        String::from_utf8(output.stdout).unwrap(),
    )
}

#[test]
fn a_wrong_combine_of_llvm_19_is_found() {
    let (file, options) = (input("llvm19-cttz.ll"), ["-mtriple=riscv32", "-mattr=+zbb"]);
    let (status, report) = check(&file, Path::new("llc-19"), &options);
    assert_eq!(status, Some(1), "{report}");
    let expected = "=== zeros_or_nothing, bb.0: combine1 changes what the block does
  reason  t5 select became t9 and
  node    t5: i7 = select t3, Constant:i7<0>, t4
  became  t9: i7 = and t4, Constant:i7<6>
  from    line 5: %result = select i1 %is_zero, i7 0, i7 %zeros
  input   %0=0
  before  $x10 at the return: 0x???????0
  after   $x10 at the return: 0x???????6
";
    assert!(report.starts_with(expected), "{report}");

    let (status, report) = check(&file, Path::new("llc-22"), &options);
    assert_eq!(status, Some(0), "{report}");
    assert!(report.contains("1 block: 1 checked"), "{report}");
}

#[test]
fn llvm_22_raises_no_alarm_on_the_examples() {
    let examples = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("examples")).unwrap();
    for file in examples.map(|entry| entry.unwrap().path()) {
        for target in ["riscv32", "riscv64", "msp430", "x86_64"] {
            let triple = format!("-mtriple={target}");
            let (_, report) = check(&file, &with_assertions(22), &[&triple]);
            assert!(
                report.contains(", 0 failed"),
                "{file:?} {target}:\n{report}"
            );
        }
    }
}

/// Each is right for a reason that only some machines, or some functions, have.
#[test]
fn right_code_raises_no_alarm_on_any_architecture() {
    let cases = [
        ("first_lane", "s390x mips armebv7 aarch64_be"),
        ("wide_shift", "mipsel mips"),
        (
            "plain_store",
            "powerpc64le powerpc hexagon bpfel bpfeb s390x",
        ),
        ("middle_byte", "s390x mips powerpc x86_64"),
    ];
    let run = |function, target| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_dagdbg"));
        command.arg("check").arg(input("no-alarm.ll"));
        command.args(["-f", function, "--llc", "llc-22", "--"]);
        let output = command.arg(format!("-mtriple={target}")).output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    };
    for (function, targets) in cases {
        for target in targets.split(' ') {
            let report = run(function, target);
            assert!(
                report.contains("1 checked"),
                "{function} {target}:\n{report}"
            );
        }
    }
    for (function, target) in [("nearly_half", "riscv32"), ("any_zero", "aarch64")] {
        let report = run(function, target);
        assert!(report.contains(", 0 failed"), "{function}:\n{report}");
    }
}

/// A wrong meaning in `Architectures.td` would raise an alarm here, and a missing one leave a block
/// unchecked.
#[test]
fn the_nodes_that_set_and_read_flags_are_known() {
    let machines = [
        ("x86_64", ""),
        ("i686", "+cmov,+sse2"),
        ("aarch64", ""),
        ("armv7-linux-gnueabihf", ""),
        ("riscv64", "+m,+f,+zbb"),
    ];
    for version in [14, 22] {
        for (triple, features) in machines {
            let options = [
                &*format!("-mtriple={triple}"),
                &format!("-mattr={features}"),
            ];
            let (_, report) = check(&input("flags.ll"), &with_assertions(version), &options);
            let is_clean = report.contains(" 0 not checked, 0 failed");
            assert!(is_clean, "LLVM {version}, {triple}:\n{report}");
        }
    }
}

#[test]
fn the_built_in_assembly_runs_on_each_emulator_under_its_own_abi() {
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples");
    let targets = [
        "riscv32",
        "riscv32 -mattr=+f",
        "riscv32 -mattr=+f,+d",
        "riscv64 -mattr=+f,+d,-m",
        "mips32",
    ];
    for (target, example) in targets
        .into_iter()
        .flat_map(|it| [(it, "soften.ll"), (it, "expand.ll")])
    {
        let mut dagdbg = std::process::Command::new(env!("CARGO_BIN_EXE_dagdbg"));
        dagdbg
            .arg("check")
            .arg(examples.join(example))
            .arg("-t")
            .args(target.split(' '));
        let output = dagdbg.output().unwrap();
        let report = String::from_utf8_lossy(&output.stdout);
        assert!(
            output.status.success() && report.contains("on qemu-"),
            "{example} on {target}:\n{report}"
        );
    }
}
