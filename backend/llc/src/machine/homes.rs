//! The physical register that a pass has put in place of each virtual one.

use dagdbg_trace::{Instruction, MachineOperand, Register};
use rustc_hash::FxHashMap;

/// A virtual register that has several, as the fast allocator's may, has `None`.
pub(super) struct Homes<'a>(FxHashMap<&'a Register, Option<&'a Register>>);

impl<'a> Homes<'a> {
    /// `same` has the old position of each new instruction that was there before. Copies are passed
    /// over, since they may be matched wrongly.
    pub(super) fn learn(
        old: &[&'a Instruction],
        new: &[&'a Instruction],
        same: &[Option<usize>],
    ) -> Self {
        let mut homes = FxHashMap::default();
        let pairs = same.iter().zip(new);
        let pairs = pairs.filter_map(|(from, new)| Some((old[(*from)?], *new)));
        for (old, new) in pairs.filter(|(old, _)| old.opcode != "COPY" && !old.is_debug()) {
            for ((_, before), (_, after)) in old.registers().zip(new.registers()) {
                if let (Register::Virtual(_), Register::Physical(_), "") =
                    (&before.register, &after.register, before.sub_register())
                {
                    let home = homes
                        .entry(&before.register)
                        .or_insert(Some(&after.register));
                    home.take_if(|it| **it != after.register);
                }
            }
        }
        Self(homes)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// What a copy must have become, if both its registers are known.
    pub(super) fn apply_to_copy(&self, instruction: &Instruction) -> Option<Instruction> {
        let mut copy = (instruction.opcode == "COPY").then(|| instruction.clone())?;
        for operand in &mut copy.operands {
            if let MachineOperand::Register(operand) = operand
                && let Register::Virtual(_) = operand.register
            {
                let home = self.0.get(&operand.register).copied().flatten();
                operand.register = home.filter(|_| operand.sub_register().is_empty())?.clone();
            }
        }
        Some(copy)
    }
}
