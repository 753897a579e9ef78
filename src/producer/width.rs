//! Matching programs and targets by the width of their pointers, and the order of their bytes.

use dagdbg_ir::DataLayout;
use dagdbg_tablegen::{Records, Value};

use super::target::read_description;
use super::translate::Machine;
use super::{OnRead, TargetChoice};
use crate::problem::Problem;

#[derive(Clone, Copy, Default)]
pub(super) enum Width {
    Bits16,
    #[default]
    Bits32,
    BigEndian32,
    Bits64,
}

impl Width {
    /// As the data layout states it, or else as the architecture's name suggests.
    pub(super) fn of_triple(triple: &str, layout: Option<&str>) -> Self {
        let by_name = || match triple.split('-').next().unwrap_or_default() {
            "avr" | "msp430" => Self::Bits16,
            "mips" | "mips32" => Self::BigEndian32,
            "amdgcn" | "bpf" | "bpfeb" | "bpfel" | "s390x" | "sparcv9" | "ve" => Self::Bits64,
            name if name.contains("64") && !name.ends_with("32") => Self::Bits64,
            _ => Self::Bits32,
        };
        layout.and_then(Self::of_layout).unwrap_or_else(by_name)
    }

    fn of_layout(text: &str) -> Option<Self> {
        let layout = DataLayout::parse(text).ok().filter(|_| !text.is_empty())?;
        Some(match layout.pointer_bits() {
            ..=16 => Self::Bits16,
            17..=32 if layout.is_big_endian() => Self::BigEndian32,
            17..=32 => Self::Bits32,
            _ => Self::Bits64,
        })
    }

    fn of_description(records: &Records) -> Option<Self> {
        match records[records.derived_from("Target").next()?].field("DataLayout")? {
            Value::String(layout) => Self::of_layout(layout),
            _ => None,
        }
    }

    /// The built-in target with such pointers.
    pub(super) fn target(self) -> &'static str {
        match self {
            Self::Bits16 => "msp430",
            Self::Bits32 => "riscv32",
            Self::BigEndian32 => "mips32",
            Self::Bits64 => "riscv64",
        }
    }
}

/// What clang is to compile for, so that its IR suits a target. What is wrong with a description
/// is reported when it is loaded.
pub(super) fn machine(
    choice: Option<&TargetChoice>,
    on_read: OnRead<'_>,
) -> Result<Machine, Problem> {
    let width = match choice {
        None => Width::default(),
        Some(TargetChoice::Builtin(name)) => Width::of_triple(name, None),
        Some(TargetChoice::File(file)) => {
            let (records, _) = read_description(file, on_read, dagdbg_tablegen::read)?;
            Width::of_description(&records).unwrap_or_default()
        }
    };
    Ok(Machine {
        triple: match width {
            Width::BigEndian32 => "mips-unknown-elf".to_owned(),
            _ => format!("{}-unknown-elf", width.target()),
        },
        options: match width {
            Width::Bits16 => &[],
            Width::Bits32 => &["-march=rv32im", "-mabi=ilp32"],
            Width::BigEndian32 => &["-msoft-float", "-mno-abicalls", "-fno-pic"],
            Width::Bits64 => &["-march=rv64im", "-mabi=lp64"],
        },
        is_chosen: choice.is_some(),
    })
}
