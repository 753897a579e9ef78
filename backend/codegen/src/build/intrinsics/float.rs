//! The intrinsics of floating-point maths. Each checks its types, since the IR reader does not know
//! what they must be.

use dagdbg_trace::ValueType;
use smallvec::smallvec;

use crate::build::{Builder, Values};
use crate::dag::{Flags, Format, Value};
use crate::fault::Result;
use crate::opcode::Opcode::{self, *};
use crate::opcode::{Extension, MathFunction, MathResult};
use crate::types::{bits_of, element_of};

impl Builder<'_, '_> {
    pub(super) fn float_node(
        &mut self,
        opcode: Opcode,
        ty: ValueType,
        mut operands: Values,
        flags: Flags,
    ) -> Option<Values> {
        let float = Some(self.dag.ty(*operands.first()?)).filter(|first| first.is_float())?;
        let (floats, takes_integer, gives_float) = match opcode {
            FAbs => (1, false, true),
            FPowI | Math(MathFunction::Ldexp) => (1, true, true),
            IsFpClass => (1, true, false),
            FpToSintSat | FpToUintSat => (1, false, false),
            Math(it) => (it.operand_count(), false, it.result() == MathResult::Float),
            _ => (2, false, true),
        };
        let (first, rest) = operands.split_at_checked(floats)?;
        let has_shape = |other: ValueType| other.element_count() == float.element_count();
        let is_integer = |other: ValueType| other.is_integer() && has_shape(other);
        let has_result = match gives_float {
            true => ty == float,
            false => is_integer(ty),
        };
        let fits = first.iter().all(|operand| self.dag.ty(*operand) == float)
            && rest.len() == usize::from(takes_integer)
            && rest
                .iter()
                .map(|it| self.dag.ty(*it))
                .all(|it| it.is_scalar_integer() || is_integer(it))
            && has_result;
        if fits && opcode == IsFpClass {
            self.dag.as_constant(operands[1])?;
            operands[1] = self.dag.target_twin(operands[1], 0);
        }
        fits.then(|| smallvec![self.dag.op_with_flags(opcode, ty, &operands, flags)])
    }

    /// Fusing is allowed, and not required. Two nodes give the same bits on every target.
    pub(super) fn multiply_add(&mut self, operands: &[Value], flags: Flags) -> Option<Values> {
        let ty = Some(self.dag.ty(operands[0])).filter(|ty| ty.is_float())?;
        let fused = Math(MathFunction::Fma);
        if self.dag.context.is_legal(fused, ty) {
            return Some(smallvec![
                self.dag.op_with_flags(fused, ty, operands, flags)
            ]);
        }
        let product = self.dag.op_with_flags(FMul, ty, &operands[..2], flags);
        let terms = [product, operands[2]];
        Some(smallvec![self.dag.op_with_flags(FAdd, ty, &terms, flags)])
    }

    /// Any arithmetic gives a canonical result.
    pub(super) fn canonicalize(&mut self, value: Value) -> Option<Values> {
        let ty = Some(self.dag.ty(value)).filter(|ty| ty.is_float())?;
        let one = self.dag.float(ty, Format::of(ty).power_of_two(0));
        Some(smallvec![self.dag.binary(FMul, value, one)])
    }

    pub(super) fn sine_and_cosine(&mut self, angle: Value) -> Option<Values> {
        let functions = [MathFunction::Sin, MathFunction::Cos].into_iter();
        let is_float = self.dag.ty(angle).is_float();
        is_float.then(|| {
            functions
                .map(|it| self.dag.unary(Math(it), angle))
                .collect()
        })
    }

    /// `frexp` or `modf`, whose second result has the type `second`.
    pub(super) fn two_results(
        &mut self,
        function: &str,
        value: Value,
        second: ValueType,
    ) -> Result<Option<Values>> {
        let ty = self.dag.ty(value);
        if !matches!(ty, ValueType::Float(_)) || bits_of(ty) < 32 || second.is_fixed_vector() {
            return Ok(None);
        }
        let stored = if second.is_float() {
            ty
        } else {
            self.dag.context.target.c_int()
        };
        let slot = self.slot_for(stored);
        let name = format!("{function}{}", Format::c_suffix(ty));
        let first = self
            .call_runtime(&name, &[value, slot.address], Some(ty))?
            .value()?;
        let mut other = self.reload(&slot, stored);
        if !second.is_float() {
            other = self.dag.resize(Extension::Sign, other, second);
        }
        Ok(Some(smallvec![first, other]))
    }

    pub(super) fn reduce(
        &mut self,
        opcode: Opcode,
        operands: &[Value],
        flags: Flags,
    ) -> Option<Values> {
        let (vector, start) = operands.split_last()?;
        let ty = Some(self.dag.ty(*vector)).filter(|ty| ty.is_fixed_vector())?;
        let has_start = matches!(opcode, ReduceFAdd | ReduceFMul);
        let of_floats = has_start || matches!(opcode.reduction()?, Math(_) | FMinimum | FMaximum);
        let fits = ty.is_float() == of_floats
            && start
                .iter()
                .map(|it| self.dag.ty(*it))
                .eq(has_start.then(|| element_of(ty)));
        let element = element_of(ty);
        fits.then(|| smallvec![self.dag.op_with_flags(opcode, element, operands, flags)])
    }
}
