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
        Uno => &[("unord", Condition::Ne)],
        Ord => &[("unord", Condition::Eq)],
        Ueq | One => &[("unord", Condition::Ne), ("eq", Condition::Eq)],
        False | True => &[],
    }
}

impl Softener<'_, '_> {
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
        let mut holds = self.dag.constant(self.dag.flag_type(), 0);
        for (stem, condition) in tests(predicate) {
            let order = self.call(&format!("__{stem}{mode}2"), &operands, word)?;
            let passes = self.dag.compare_with(*condition, order, 0);
            holds = self.dag.binary(Opcode::Or, holds, passes);
        }
        // `one` is the opposite of `ueq`.
        if let One | True = predicate {
            holds = self.dag.with_constant(Opcode::Xor, holds, 1);
        }
        Ok(self.dag.resize(Extension::Zero, holds, ty))
    }
}
