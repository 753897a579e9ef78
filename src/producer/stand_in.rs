//! Whether IR that was made for one machine means the same on the target that stands in for it.

use dagdbg_codegen::Target;
use dagdbg_ir::{DataLayout, Module};

use crate::problem::Problem;

/// clang works out offsets, bit fields and `va_arg` itself, for the machine that stood in for a
/// user's own. That IR means something else on a machine that lays out its data otherwise.
pub(super) fn check_own_c(module: &Module, target: &Target) -> Result<(), Problem> {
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

fn difference(other: &DataLayout, own: &DataLayout) -> Option<&'static str> {
    let alignments = |it: &DataLayout| {
        (
            [16, 32, 64].map(|bits| it.integer_align(bits)),
            [32, 64].map(|bits| it.float_align(bits)),
        )
    };
    if other.pointer_bits() != own.pointer_bits() {
        Some("the width of its pointers")
    } else if other.is_big_endian() != own.is_big_endian() {
        Some("the order of its bytes")
    } else if alignments(other) != alignments(own) {
        Some("the alignment of its numbers")
    } else if own.stack_align().unwrap_or(1) < other.integer_align(64) {
        Some("the alignment of its stack")
    } else {
        None
    }
}
