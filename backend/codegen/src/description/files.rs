//! The descriptions that come with the backend.

use dagdbg_tablegen::SourceFile;

macro_rules! files {
    ($($name:literal,)*) => {
        &[$(($name, include_str!(concat!("../../targets/", $name))),)*]
    };
}

const FILES: &[(&str, &str)] = files![
    "Target.td",
    "dagdbg/Nodes.td",
    "dagdbg/Rules.td",
    "dagdbg/Calls.td",
    "dagdbg/Unused.td",
    "llvm/Target/Target.td",
    "empty.td",
    "RISCV.td",
    "RV32IM.td",
    "RVIM.td",
    "RVFD.td",
    "RISCVRules.td",
    "RV64Rules.td",
    "riscv32.td",
    "riscv64.td",
    "myriscvx.td",
    "msp430.td",
    "MSP430Rules.td",
    "mips32.td",
    "hooks/riscv32.td",
    "hooks/riscv64.td",
    "hooks/msp430.td",
    "Architectures.td",
    "architectures/Classes.td",
    "architectures/Fragments.td",
    "architectures/Registers.td",
    "architectures/RISCV.td",
    "architectures/MSP430.td",
    "architectures/X86.td",
    "architectures/Arm.td",
];

/// One of the descriptions that come with the backend, by the name that locations give it.
pub fn builtin_file(name: &str) -> Option<SourceFile> {
    let (name, text) = FILES.iter().find(|(known, _)| *known == name)?;
    Some(SourceFile {
        name: (*name).into(),
        text: (*text).into(),
    })
}

pub(crate) fn is_builtin_file(name: &str) -> bool {
    FILES.iter().any(|(known, _)| *known == name)
}
