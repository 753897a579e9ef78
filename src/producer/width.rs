//! Matching programs and targets by the width of their pointers, and the order of their bytes.

use dagdbg_codegen::Target;
use dagdbg_ir::{DataLayout, Module};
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

/// clang works out offsets, bit fields and `va_arg` itself, for the machine that stood in for a
/// user's own. That IR means something else on a machine that lays out its data otherwise.
pub(super) fn check_stand_in(module: &Module, target: &Target) -> Result<(), Problem> {
    let (text, triple) = (
        module.data_layout().unwrap_or_default(),
        module.triple().unwrap_or_default(),
    );
    let Some(difference) = layout_difference(module, target) else {
        return Ok(());
    };
    let name = target.name();
    let message = format!(
        "clang knows no machine like {name}: the nearest, {triple}, differs in {difference}"
    );
    let help = format!(
        "give dagdbg IR that was made for {name}, or use that machine's DataLayout, {text:?}"
    );
    Err(Problem::new(message).with_help(help))
}

/// Code for another machine's IR can be looked at, but must not be run if it would mean something
/// else. A user who `names_target` has chosen its layout, as with llc's `-mtriple`.
pub(super) fn check_foreign(
    module: &Module,
    target: &Target,
    names_target: bool,
) -> Result<(), Problem> {
    let Some(triple) = module.triple().filter(|triple| !target.suits(triple)) else {
        return Ok(());
    };
    let starts_list = module
        .functions()
        .any(|(_, it)| it.name.to_string().contains("llvm.va_start"));
    let difference = match starts_list && has_own_va_list(triple) {
        true => Some("how it passes variadic arguments"),
        false => layout_difference(module, target).filter(|_| !names_target),
    };
    let Some(difference) = difference else {
        return Ok(());
    };
    let name = target.name();
    let message = format!("this IR is for {triple}, which differs from {name} in {difference}");
    Err(Problem::new(message)
        .with_help(format!("make the IR for {name}, or name an llc with --llc")))
}

/// Whether `va_list` is a struct, whose fields clang's IR reads. Elsewhere it is a pointer.
fn has_own_va_list(triple: &str) -> bool {
    let is_on = |systems: &[&str]| systems.iter().any(|it| triple.contains(it));
    match triple.split('-').next().unwrap_or_default() {
        "x86_64" | "x86_64h" | "amd64" => !is_on(&["windows"]),
        "aarch64" | "aarch64_be" | "arm64" => !is_on(&["apple", "windows"]),
        "powerpc" => !is_on(&["aix"]),
        other => ["s390x", "xtensa"].contains(&other),
    }
}

fn layout_difference(module: &Module, target: &Target) -> Option<&'static str> {
    let text = module.data_layout().filter(|text| !text.is_empty())?;
    difference(&DataLayout::parse(text).ok()?, target.layout())
}

fn difference(clangs: &DataLayout, own: &DataLayout) -> Option<&'static str> {
    let alignments = |it: &DataLayout| {
        (
            [16, 32, 64].map(|bits| it.integer_align(bits)),
            [32, 64].map(|bits| it.float_align(bits)),
        )
    };
    if clangs.pointer_bits() != own.pointer_bits() {
        Some("the width of its pointers")
    } else if clangs.is_big_endian() != own.is_big_endian() {
        Some("the order of its bytes")
    } else if alignments(clangs) != alignments(own) {
        Some("the alignment of its numbers")
    } else if own.stack_align().unwrap_or(1) < clangs.integer_align(64) {
        Some("the alignment of its stack")
    } else {
        None
    }
}
