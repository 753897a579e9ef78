//! What a trace says about its machine's physical registers.

use dagdbg_trace::{Name, RegisterFile, TargetInfo, kept_registers};
use rustc_hash::FxHashMap;

/// Where a machine's registers are not known, each name stands for itself.
static UNKNOWN: RegisterFile = RegisterFile {
    banks: Vec::new(),
    parts: Vec::new(),
    constants: Vec::new(),
};

pub(crate) fn register_file(target: &TargetInfo) -> &RegisterFile {
    let known = target
        .architecture
        .as_ref()
        .and_then(|it| it.registers.as_ref());
    known.unwrap_or(&UNKNOWN)
}

/// The lanes of each whole register that a call with this mask keeps, if that is known.
pub(crate) fn kept_lanes(mask: &str, target: &TargetInfo) -> Option<FxHashMap<Name, u64>> {
    let names = match kept_registers(mask) {
        Some(listed) => Vec::from_iter(listed),
        None => target
            .kept_by_calls
            .as_ref()?
            .iter()
            .map(Name::as_str)
            .collect(),
    };
    let mut kept: FxHashMap<Name, u64> = FxHashMap::default();
    for (whole, lanes) in names
        .into_iter()
        .flat_map(|it| register_file(target).footprint(it))
    {
        *kept.entry(whole).or_default() |= lanes;
    }
    Some(kept)
}
