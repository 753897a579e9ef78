//! The machines that IR is written for, and the ways in which dagdbg builds it for each.

/// What the IR was written for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Machine {
    Riscv32,
    Riscv64,
    Msp430,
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
    pub(crate) const ALL: [Self; 3] = [Self::Riscv32, Self::Riscv64, Self::Msp430];

    /// It is the triple too.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Riscv32 => "riscv32",
            Self::Riscv64 => "riscv64",
            Self::Msp430 => "msp430",
        }
    }

    pub(crate) fn builds(self) -> Vec<Build> {
        let build = |target, style| Build { target, style };
        let mut builds = vec![
            build(self.name(), Style::Default),
            build(self.name(), Style::Unoptimized),
        ];
        if self != Self::Msp430 {
            builds.push(build(self.name(), Style::WithoutM));
        }
        if self == Self::Riscv32 {
            builds.push(build("myriscvx", Style::Default));
            builds.push(build("myriscvx", Style::Unoptimized));
        }
        builds
    }

    /// The options by which gcc and clang choose the instructions and the ABI.
    pub(crate) fn c_flags(self, processor: Processor) -> &'static [&'static str] {
        match (self, processor) {
            (Self::Riscv32, Processor::Full) => &["-march=rv32im", "-mabi=ilp32"],
            (Self::Riscv32, Processor::WithoutM) => &["-march=rv32i", "-mabi=ilp32"],
            (Self::Riscv64, Processor::Full) => &["-march=rv64im", "-mabi=lp64"],
            (Self::Riscv64, Processor::WithoutM) => &["-march=rv64i", "-mabi=lp64"],
            (Self::Msp430, _) => &[],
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
        format!("{}-{style}", self.target)
    }

    pub(crate) fn flags(self) -> &'static [&'static str] {
        match self.style {
            Style::Default => &[],
            Style::Unoptimized => &["-O0"],
            Style::WithoutM => &["-mattr=-m"],
        }
    }

    pub(crate) fn processor(self) -> Processor {
        match self.style {
            Style::Default | Style::Unoptimized => Processor::Full,
            Style::WithoutM => Processor::WithoutM,
        }
    }
}
