//! The machines that IR is written for, and the ways in which dagdbg builds it for each.

/// What the IR was written for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Machine {
    Riscv32,
    Riscv64,
    Msp430,
    Mips32,
    /// RISC-V with the F and D extensions, and the ABI that passes doubles in their registers.
    Riscv64Doubles,
    Riscv32Doubles,
    /// The same, but with an ABI that does so only for singles.
    Riscv32Singles,
}

/// Which of a machine's instructions a program may use.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Processor {
    Full,
    /// RISC-V without multiplication and division.
    WithoutM,
}

/// One way to run dagdbg.
#[derive(Clone, Copy)]
pub(crate) struct Build {
    machine: Machine,
    pub target: &'static str,
    pub style: Style,
}

#[derive(Clone, Copy)]
pub(crate) enum Style {
    Default,
    Unoptimized,
    WithoutM,
}

impl Machine {
    pub(crate) const ALL: [Self; 7] = [
        Self::Riscv32,
        Self::Riscv64,
        Self::Msp430,
        Self::Mips32,
        Self::Riscv64Doubles,
        Self::Riscv32Doubles,
        Self::Riscv32Singles,
    ];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Riscv32 => "riscv32",
            Self::Riscv64 => "riscv64",
            Self::Msp430 => "msp430",
            Self::Mips32 => "mips32",
            Self::Riscv64Doubles => "lp64d",
            Self::Riscv32Doubles => "ilp32d",
            Self::Riscv32Singles => "ilp32f",
        }
    }

    /// The machine that has the same target, and no registers for floats.
    pub(crate) fn base(self) -> Self {
        match self {
            Self::Riscv64Doubles => Self::Riscv64,
            Self::Riscv32Doubles | Self::Riscv32Singles => Self::Riscv32,
            _ => self,
        }
    }

    pub(crate) fn has_float_registers(self) -> bool {
        self != self.base()
    }

    pub(crate) fn triple(self) -> &'static str {
        match self {
            Self::Mips32 => "mips",
            _ => self.base().name(),
        }
    }

    /// The system for which Debian has the C++ runtime that suits its code.
    pub(crate) fn linux_triple(self) -> Option<&'static str> {
        match self {
            Self::Riscv64Doubles => Some("riscv64-linux-gnu"),
            Self::Mips32 => Some("mips-linux-gnu"),
            _ => None,
        }
    }

    /// What dagdbg, llc and the assembler must be told besides, where the IR does not say.
    pub(crate) fn features(self) -> Option<&'static str> {
        match self {
            Self::Mips32 => Some("-mattr=+soft-float,+mips32r2,+noabicalls"),
            _ => self.has_float_registers().then_some("-mattr=+f,+d"),
        }
    }

    pub(crate) fn builds(self) -> Vec<Build> {
        let build = |target, style| Build {
            machine: self,
            target,
            style,
        };
        let own = |style| build(self.base().name(), style);
        match self {
            Self::Riscv32 => vec![
                own(Style::Default),
                own(Style::Unoptimized),
                own(Style::WithoutM),
                build("myriscvx", Style::Default),
                build("myriscvx", Style::Unoptimized),
            ],
            Self::Riscv64 => vec![
                own(Style::Default),
                own(Style::Unoptimized),
                own(Style::WithoutM),
            ],
            Self::Msp430 | Self::Mips32 | Self::Riscv64Doubles => {
                vec![own(Style::Default), own(Style::Unoptimized)]
            }
            Self::Riscv32Doubles | Self::Riscv32Singles => vec![own(Style::Default)],
        }
    }

    /// The options by which gcc and clang choose the instructions and the ABI.
    pub(crate) fn c_flags(self, processor: Processor) -> &'static [&'static str] {
        match (self, processor) {
            (Self::Riscv32, Processor::Full) => &["-march=rv32im", "-mabi=ilp32"],
            (Self::Riscv32, Processor::WithoutM) => &["-march=rv32i", "-mabi=ilp32"],
            (Self::Riscv64, Processor::Full) => &["-march=rv64im", "-mabi=lp64"],
            (Self::Riscv64, Processor::WithoutM) => &["-march=rv64i", "-mabi=lp64"],
            (Self::Msp430, _) => &[],
            (Self::Mips32, _) => &[
                "-march=mips32r2",
                "-msoft-float",
                "-mno-abicalls",
                "-mno-gpopt",
                "-fno-pic",
            ],
            (Self::Riscv64Doubles, _) => &["-march=rv64imfd", "-mabi=lp64d"],
            (Self::Riscv32Doubles, _) => &["-march=rv32imfd", "-mabi=ilp32d"],
            (Self::Riscv32Singles, _) => &["-march=rv32imfd", "-mabi=ilp32f"],
        }
    }
}

impl Build {
    /// Such as `msp430-default`.
    pub(crate) fn name(self) -> String {
        let style = match self.style {
            Style::Default => "default",
            Style::Unoptimized => "unoptimized",
            Style::WithoutM => "without-m",
        };
        match self.machine.has_float_registers() {
            true => format!("{}-{style}", self.machine.name()),
            false => format!("{}-{style}", self.target),
        }
    }

    pub(crate) fn flags(self) -> impl Iterator<Item = &'static str> {
        let own = match self.style {
            Style::Default => None,
            Style::Unoptimized => Some("-O0"),
            Style::WithoutM => Some("-mattr=-m"),
        };
        own.into_iter().chain(self.machine.features())
    }

    pub(crate) fn processor(self) -> Processor {
        match self.style {
            Style::Default | Style::Unoptimized => Processor::Full,
            Style::WithoutM => Processor::WithoutM,
        }
    }
}
