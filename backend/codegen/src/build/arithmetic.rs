//! Instructions that only compute.

use dagdbg_ir::{BinaryOp, CastOp, FloatPredicate, IntPredicate, Operand, Type};

use super::types::value_type;
use super::{Builder, Values};
use crate::dag::{Dag, Flags, Value};
use crate::fault::Result;
use crate::opcode::{Condition, Extension, MathFunction, Opcode};

impl Builder<'_, '_> {
    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        promises: dagdbg_ir::Flags,
        left: &Operand,
        right: &Operand,
    ) -> Result<Value> {
        let (left, mut right) = (self.value_of(left)?, self.value_of(right)?);
        let (opcode, ty) = (binary_opcode(op), self.dag.ty(left));
        if opcode.is_shift() {
            right = self
                .dag
                .resize(Extension::Zero, right, self.dag.count_type(ty));
        }
        Ok(self
            .dag
            .op_with_flags(opcode, ty, &[left, right], flags(promises)))
    }

    pub(super) fn negate(&mut self, promises: dagdbg_ir::Flags, value: &Operand) -> Result<Value> {
        let value = self.value_of(value)?;
        Ok(self
            .dag
            .op_with_flags(Opcode::FNeg, self.dag.ty(value), &[value], flags(promises)))
    }

    pub(super) fn compare_floats(
        &mut self,
        predicate: FloatPredicate,
        left: &Operand,
        right: &Operand,
    ) -> Result<Value> {
        let (left, right) = (self.value_of(left)?, self.value_of(right)?);
        Ok(self.dag.compare_floats(predicate, left, right))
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

    pub(super) fn cast(&mut self, op: CastOp, value: &Operand, to: &Type) -> Result<Value> {
        let (value, ty) = (self.value_of(value)?, value_type(self.dag.context, to)?);
        Ok(match op {
            CastOp::SExt => self.dag.resize(Extension::Sign, value, ty),
            CastOp::FpTrunc | CastOp::FpExt => self.dag.resize_float(value, ty),
            CastOp::FpToUi => self.dag.unfolded(Opcode::FpToUint, ty, &[value]),
            CastOp::FpToSi => self.dag.unfolded(Opcode::FpToSint, ty, &[value]),
            CastOp::UiToFp => self.dag.unfolded(Opcode::UintToFp, ty, &[value]),
            CastOp::SiToFp => self.dag.unfolded(Opcode::SintToFp, ty, &[value]),
            CastOp::Bitcast => self.dag.bitcast(value, ty),
            _ => self.dag.resize(Extension::Zero, value, ty),
        })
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
    let (condition, value, limit) = dag.as_comparison(condition)?;
    let (negative, positive) = match (condition, dag.as_constant(limit)?.signed()) {
        (Condition::Lt, 0) => (if_true, if_false),
        (Condition::Gt, -1) => (if_false, if_true),
        _ => return None,
    };
    (positive == value && dag.as_negation(negative)? == value)
        .then(|| dag.unary(Opcode::Abs, value))
}

pub(super) fn flags(promises: dagdbg_ir::Flags) -> Flags {
    let all = [
        (promises.nuw, Flags::NUW),
        (promises.nsw, Flags::NSW),
        (promises.exact, Flags::EXACT),
        (promises.nnan, Flags::NNAN),
        (promises.ninf, Flags::NINF),
        (promises.nsz, Flags::NSZ),
        (promises.arcp, Flags::ARCP),
        (promises.contract, Flags::CONTRACT),
        (promises.afn, Flags::AFN),
        (promises.reassoc, Flags::REASSOC),
    ];
    all.into_iter()
        .filter(|(is_set, _)| *is_set)
        .map(|(_, flag)| flag)
        .collect()
}

pub(super) fn binary_opcode(op: BinaryOp) -> Opcode {
    match op {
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
        BinaryOp::FAdd => Opcode::FAdd,
        BinaryOp::FSub => Opcode::FSub,
        BinaryOp::FMul => Opcode::FMul,
        BinaryOp::FDiv => Opcode::FDiv,
        BinaryOp::FRem => Opcode::Math(MathFunction::Rem),
    }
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
