//! What a trace says about its machine's registers.

use dagdbg_trace::{
    MachineFunction, Name, Register, RegisterFile, RegisterOperand, TargetInfo, kept_registers,
};
use rustc_hash::FxHashMap;

/// Where a machine's registers are not known, each name stands for itself.
static UNKNOWN: RegisterFile = RegisterFile {
    banks: Vec::new(),
    parts: Vec::new(),
    constants: Vec::new(),
    pieces: Vec::new(),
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

/// Which parts of the virtual registers of some code can be told apart.
pub(super) struct Pieces<'a> {
    registers: &'a RegisterFile,
    /// How each is cut, unless that is in an unknown way or in several, whose parts may overlap.
    cuts: FxHashMap<u32, Option<&'a Name>>,
}

impl<'a> Pieces<'a> {
    pub(super) fn of(code: &MachineFunction, registers: &'a RegisterFile) -> Self {
        let mut cuts = FxHashMap::default();
        for (_, operand) in code.instructions().flat_map(|(_, it)| it.registers()) {
            if let (Register::Virtual(number), Some(index)) = (&operand.register, index(operand)) {
                let cut = registers.pieces_in(index).map(|(cut, _)| cut);
                cuts.entry(*number)
                    .or_insert(cut)
                    .take_if(|it| Some(*it) != cut);
            }
        }
        Self { registers, cuts }
    }

    /// Those of an operand that names a part of this virtual register, if they are known.
    pub(super) fn lanes(&self, number: u32, operand: &RegisterOperand) -> Option<u64> {
        let (_, lanes) = self.registers.pieces_in(index(operand)?)?;
        self.cuts.get(&number)?.map(|_| lanes)
    }
}

fn index(operand: &RegisterOperand) -> Option<&str> {
    operand.sub_register().strip_prefix('.')
}
