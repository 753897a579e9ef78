//! Instructions that only compute.

use dagdbg_ir::{BinaryOp, CastOp, IntPredicate, Operand, Type};

use super::values::scalar_type;
use super::{Builder, Values};
use crate::dag::{Condition, Dag, Extension, Flags, Opcode, Value};
use crate::fault::{Fault, Result};

impl Builder<'_, '_> {
    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        promises: dagdbg_ir::Flags,
        left: &Operand,
        right: &Operand,
    ) -> Result<Value> {
        let (left, mut right) = (self.value_of(left)?, self.value_of(right)?);
        let opcode = binary_opcode(op).ok_or_else(|| Fault::unsupported(format!("`{op}`")))?;
        if opcode.is_shift() {
            right = self.dag.resize(
                Extension::Zero,
                right,
                self.dag.context.target.shift_amount_type,
            );
        }
        let mut flags = Flags::empty();
        flags.set(Flags::NUW, promises.nuw);
        flags.set(Flags::NSW, promises.nsw);
        flags.set(Flags::EXACT, promises.exact);
        Ok(self
            .dag
            .op_with_flags(opcode, self.dag.ty(left), &[left, right], flags))
    }

    pub(super) fn compare(
        &mut self,
        predicate: IntPredicate,
        left: &Operand,
        right: &Operand,
    ) -> Result<Value> {
        let (left, right) = (self.value_of(left)?, self.value_of(right)?);
        Ok(self.dag.compare(condition(predicate), left, right))
    }

    /// Both types are integers or pointers here, so every cast is a change of width at most.
    pub(super) fn cast(&mut self, op: CastOp, value: &Operand, to: &Type) -> Result<Value> {
        let value = self.value_of(value)?;
        let extension = if op == CastOp::SExt {
            Extension::Sign
        } else {
            Extension::Zero
        };
        Ok(self
            .dag
            .resize(extension, value, scalar_type(self.dag.context, to)?))
    }

    pub(super) fn select(
        &mut self,
        condition: &Operand,
        if_true: &Operand,
        if_false: &Operand,
    ) -> Result<Values> {
        let condition = self.value_of(condition)?;
        let pairs = self
            .values_of(if_true)?
            .into_iter()
            .zip(self.values_of(if_false)?);
        let choose = |(if_true, if_false)| {
            absolute_value(self.dag, condition, if_true, if_false)
                .unwrap_or_else(|| self.dag.select(condition, if_true, if_false))
        };
        Ok(pairs.map(choose).collect())
    }

    pub(super) fn freeze(&mut self, value: &Operand) -> Result<Values> {
        Ok(self
            .values_of(value)?
            .into_iter()
            .map(|value| self.dag.unary(Opcode::Freeze, value))
            .collect())
    }
}

/// `x < 0 ? -x : x` and `x > -1 ? x : -x`, which is how compilers before LLVM 12 write `abs`.
fn absolute_value(
    dag: &mut Dag<'_>,
    condition: Value,
    if_true: Value,
    if_false: Value,
) -> Option<Value> {
    let [value, limit, code] = dag.matches(condition, Opcode::SetCC)?;
    let (negative, positive) = match (dag.condition(code), dag.as_constant(limit)?.signed()) {
        (Condition::Lt, 0) => (if_true, if_false),
        (Condition::Gt, -1) => (if_false, if_true),
        _ => return None,
    };
    (positive == value && dag.as_negation(negative)? == value)
        .then(|| dag.unary(Opcode::Abs, value))
}

fn binary_opcode(op: BinaryOp) -> Option<Opcode> {
    Some(match op {
        BinaryOp::Add => Opcode::Add,
        BinaryOp::Sub => Opcode::Sub,
        BinaryOp::Mul => Opcode::Mul,
        BinaryOp::UDiv => Opcode::UDiv,
        BinaryOp::SDiv => Opcode::SDiv,
        BinaryOp::URem => Opcode::URem,
        BinaryOp::SRem => Opcode::SRem,
        BinaryOp::Shl => Opcode::Shl,
        BinaryOp::LShr => Opcode::Srl,
        BinaryOp::AShr => Opcode::Sra,
        BinaryOp::And => Opcode::And,
        BinaryOp::Or => Opcode::Or,
        BinaryOp::Xor => Opcode::Xor,
        _ => return None,
    })
}

fn condition(predicate: IntPredicate) -> Condition {
    match predicate {
        IntPredicate::Eq => Condition::Eq,
        IntPredicate::Ne => Condition::Ne,
        IntPredicate::Ugt => Condition::Ugt,
        IntPredicate::Uge => Condition::Uge,
        IntPredicate::Ult => Condition::Ult,
        IntPredicate::Ule => Condition::Ule,
        IntPredicate::Sgt => Condition::Gt,
        IntPredicate::Sge => Condition::Ge,
        IntPredicate::Slt => Condition::Lt,
        IntPredicate::Sle => Condition::Le,
    }
}
