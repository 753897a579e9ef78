//! Instructions on the parts of aggregates and vectors.

use super::{BodyParser, Parsed};
use crate::error::Result;
use crate::verify::expect_type;
use crate::{Constant, ConstantKind, InstructionKind, Operand, Type};

impl BodyParser<'_> {
    pub(super) fn extract_value(&mut self) -> Result<Parsed> {
        let (aggregate, ty) = self.aggregate_operand()?;
        let (indices, member) = self.member_path(&ty)?;
        Ok((InstructionKind::ExtractValue { aggregate, indices }, member))
    }

    pub(super) fn insert_value(&mut self) -> Result<Parsed> {
        let (aggregate, ty) = self.aggregate_operand()?;
        self.comma()?;
        let start = self.here();
        let (value, value_type) = self.typed_operand()?;
        let (indices, member) = self.member_path(&ty)?;
        self.input.check(start, expect_type(&member, &value_type))?;
        let kind = InstructionKind::InsertValue {
            aggregate,
            value,
            indices,
        };
        Ok((kind, ty))
    }

    fn aggregate_operand(&mut self) -> Result<(Operand, Type)> {
        self.operand_that_is("a struct or an array", Type::is_aggregate)
    }

    /// One or more indices, and the type that they lead to.
    fn member_path(&mut self, aggregate: &Type) -> Result<(Vec<u32>, Type)> {
        let mut ty = aggregate.clone();
        let module = self.input.module;
        let mut indices = Vec::new();
        self.comma()?;
        loop {
            let start = self.here();
            let index: u32 = self.input.number()?;
            let member = module.member_type(&ty, index.into());
            let member = member.ok_or_else(|| format!("`{ty}` has no member {index}"));
            ty = self.input.check(start, member)?.clone();
            indices.push(index);
            if !self.input.eat_operand_comma() {
                return Ok((indices, ty));
            }
        }
    }

    pub(super) fn extract_element(&mut self) -> Result<Parsed> {
        let (vector, ty) = self.vector_operand()?;
        let index = self.lane_index()?;
        Ok((
            InstructionKind::ExtractElement { vector, index },
            ty.scalar().clone(),
        ))
    }

    pub(super) fn insert_element(&mut self) -> Result<Parsed> {
        let (vector, ty) = self.vector_operand()?;
        self.comma()?;
        let value = self.operand_of_type(ty.scalar())?;
        let index = self.lane_index()?;
        let kind = InstructionKind::InsertElement {
            vector,
            value,
            index,
        };
        Ok((kind, ty))
    }

    pub(super) fn shuffle_vector(&mut self) -> Result<Parsed> {
        let (left, ty) = self.vector_operand()?;
        self.comma()?;
        let right = self.operand_of_type(&ty)?;
        self.comma()?;
        let start = self.here();
        let constant = self.input.typed_constant()?;
        let mask = self.input.check(start, shuffle_mask(&constant, &ty))?;
        self.input.unfold(start, size_of_val(mask.as_slice()))?;
        let result = ty.scalar().clone().with_shape(constant.ty.shape());
        Ok((InstructionKind::ShuffleVector { left, right, mask }, result))
    }

    fn vector_operand(&mut self) -> Result<(Operand, Type)> {
        self.operand_that_is("a vector", |ty| ty.shape().is_some())
    }

    fn lane_index(&mut self) -> Result<Operand> {
        self.comma()?;
        let (index, _) = self.operand_that_is("an integer", Type::is_int)?;
        Ok(index)
    }
}

fn shuffle_mask(mask: &Constant, source: &Type) -> Result<Vec<Option<u32>>, String> {
    let (length, lanes) = match (mask.ty.shape(), source.shape(), mask.ty.scalar()) {
        (Some((length, scalable)), Some((lanes, same)), Type::Int(32)) if scalable == same => {
            (length as usize, 2 * lanes)
        }
        _ => return Err(format!("`{}` cannot be a mask for `{source}`", mask.ty)),
    };
    let lane = |constant: &Constant| match constant.kind {
        ConstantKind::Undef | ConstantKind::Poison => Ok(None),
        ConstantKind::Zero => Ok(Some(0)),
        ConstantKind::Int(index) if index < lanes.into() => Ok(Some(index as u32)),
        _ => Err(format!(
            "each entry of this mask must be `poison` or a number below {lanes}"
        )),
    };
    match &mask.kind {
        ConstantKind::Aggregate(entries) => entries.iter().map(lane).collect(),
        ConstantKind::Splat(entry) => Ok(vec![lane(entry)?; length]),
        _ => Ok(vec![lane(mask)?; length]),
    }
}
