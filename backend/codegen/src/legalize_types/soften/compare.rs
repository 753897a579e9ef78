//! Comparisons of floats. Each helper returns an integer that relates to zero as its first argument
//! does to its second. They differ in what they return for a NaN: whatever makes their own test fail.

use dagdbg_ir::FloatPredicate::{self, *};
use dagdbg_trace::ValueType;

use super::Softener;
use crate::dag::{Format, Payload, Value};
use crate::fault::{Fault, Result};
use crate::opcode::{Condition, Extension, Opcode};

/// The stem of a helper's name, and how its result is compared with zero.
type Test = (&'static str, Condition);

const UNORDERED: Test = ("unord", Condition::Ne);

/// The predicate holds if any of these does.
fn tests(predicate: FloatPredicate) -> &'static [Test] {
    match predicate {
        Oeq => &[("eq", Condition::Eq)],
        Une => &[("ne", Condition::Ne)],
        Olt => &[("lt", Condition::Lt)],
        Ole => &[("le", Condition::Le)],
        Ogt => &[("gt", Condition::Gt)],
        Oge => &[("ge", Condition::Ge)],
        Uge => &[("lt", Condition::Ge)],
        Ugt => &[("le", Condition::Gt)],
        Ule => &[("gt", Condition::Le)],
        Ult => &[("ge", Condition::Lt)],
        Uno => &[UNORDERED],
        Ord => &[("unord", Condition::Eq)],
        Ueq | One => &[UNORDERED, ("eq", Condition::Eq)],
        False | True => &[],
    }
}

/// The predicate that holds just where an ordered one fails.
fn unordered_opposite(predicate: FloatPredicate) -> Option<FloatPredicate> {
    Some(match predicate {
        Oeq => Une,
        Olt => Uge,
        Ole => Ugt,
        Ogt => Ule,
        Oge => Ult,
        One => Ueq,
        True => False,
        _ => return None,
    })
}

impl Softener<'_, '_> {
    /// One helper for both "less" and "greater", as the MSP430's EABI has, cannot fail both for a NaN.
    fn overlooks_nan(&self, mode: impl std::fmt::Display) -> bool {
        let abi = &self.dag.context.target.abi;
        let name = |stem| Some(&abi.renamed_libcall(&format!("__{stem}{mode}2"))?.name);
        name("lt").is_some_and(|less| Some(less) == name("gt"))
    }

    pub(super) fn compare(
        &mut self,
        operands: [Value; 2],
        code: Value,
        ty: ValueType,
    ) -> Result<Value> {
        let Payload::FloatCondition(predicate) = self.dag[code.node].payload else {
            return Err(Fault::bug("floats are compared by an integer condition"));
        };
        let mode = Format::of(self.dag.ty(operands[0])).mode;
        let word = self.dag.context.target.pointer_type;
        let overlooks_nan = self.overlooks_nan(mode);
        let is_inverted = overlooks_nan || matches!(predicate, One | True);
        let opposite = unordered_opposite(predicate).filter(|_| is_inverted);
        let mut tests = tests(opposite.unwrap_or(predicate)).to_vec();
        if overlooks_nan && tests.first().is_some_and(|(stem, _)| *stem != UNORDERED.0) {
            tests.insert(0, UNORDERED);
        }
        let mut holds = self.dag.constant(self.dag.flag_type(), 0);
        for (stem, condition) in tests {
            let order = self.call(&format!("__{stem}{mode}2"), &operands, word)?;
            let passes = self.dag.compare_with(condition, order, 0);
            holds = self.dag.binary(Opcode::Or, holds, passes);
        }
        if opposite.is_some() {
            holds = self.dag.with_constant(Opcode::Xor, holds, 1);
        }
        Ok(self.dag.resize(Extension::Zero, holds, ty))
    }
}
