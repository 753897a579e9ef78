//! The nodes of IR values, within a block and between blocks.

use dagdbg_ir::{Operand, ValueId};
use dagdbg_trace::ValueType;
use smallvec::{SmallVec, smallvec};

use super::types::{member_types, members, value_type};
use super::{Builder, Values};
use crate::calls::{join, split};
use crate::dag::{Dag, ENTRY, Value, result};
use crate::fault::{Fault, Result};
use crate::machine::VirtReg;
use crate::opcode::{Extension, Opcode};

impl Builder<'_, '_> {
    /// The node of an operand whose type is not an aggregate.
    pub(super) fn value_of(&mut self, operand: &Operand) -> Result<Value> {
        value_type(self.dag.context, self.info.body.type_of(operand))?;
        Ok(self.values_of(operand)?[0])
    }

    /// The nodes already made in this block, or else copies from the registers that another block
    /// filled, or else new leaves.
    pub(super) fn values_of(&mut self, operand: &Operand) -> Result<Values> {
        let id = match operand {
            Operand::Constant(constant) => return self.constant(constant),
            Operand::Local(id) => *id,
        };
        if let Some(values) = self.values.get(&id) {
            return Ok(values.clone());
        }
        let values = match self.info.stack_objects.get(&id) {
            Some(&object) => smallvec![self.stack_address(object)],
            None => self.import(id)?,
        };
        self.values.insert(id, values.clone());
        Ok(values)
    }

    /// Gives an IR value its nodes, and copies them out if other blocks need them.
    pub(super) fn define(&mut self, id: ValueId, values: Values) -> Result<()> {
        if self.info.stack_objects.contains_key(&id) {
            return Ok(());
        }
        let values = self.merge(values);
        self.main_node = self.main_node.or(values.first().map(|value| value.node));
        if self.info.is_exported(id) {
            let registers = self.info.registers_of(self.function, id)?;
            self.export(&values, &registers);
        }
        self.values.insert(id, values);
        Ok(())
    }

    /// Makes the scalars of an aggregate the results of one node.
    fn merge(&mut self, values: Values) -> Values {
        let results = |node| (0..values.len() as u32).map(move |index| result(node, index));
        if values.len() < 2 || results(values[0].node).eq(values.iter().copied()) {
            return values;
        }
        let types: Vec<_> = values.iter().map(|value| self.dag.ty(*value)).collect();
        results(self.dag.node(Opcode::MergeValues, &types, &values)).collect()
    }

    pub(super) fn export(&mut self, values: &[Value], registers: &[VirtReg]) {
        let mut parts = SmallVec::<[_; 4]>::new();
        for &value in values {
            let extension = free_extension(self.dag, value);
            parts.extend(split(self.dag, value, extension));
        }
        let copy = |(&part, &register): (_, &VirtReg)| {
            self.dag.copy_to_register(ENTRY, register.into(), part)
        };
        let copies: SmallVec<[_; 4]> = parts.iter().zip(registers).map(copy).collect();
        if !copies.is_empty() {
            self.pending_exports.push(self.dag.token_factor(&copies));
        }
    }

    fn import(&mut self, id: ValueId) -> Result<Values> {
        let context = self.dag.context;
        let mut registers = self.info.registers_of(self.function, id)?.into_iter();
        let mut values = Values::new();
        for ty in member_types(context, &self.info.body.value(id).ty)? {
            let (part, count) = context.target.register_parts(ty);
            let read = |register: VirtReg| {
                let copy = self.dag.copy_from_register(ENTRY, register.into(), part);
                self.info.assert_live_out(self.dag, register, copy)
            };
            let parts: SmallVec<[_; 2]> =
                registers.by_ref().take(count as usize).map(read).collect();
            values.push(join(self.dag, &parts, ty, Extension::Any));
        }
        Ok(values)
    }

    pub(super) fn extract_value(&mut self, aggregate: &Operand, indices: &[u32]) -> Result<Values> {
        let range = self.member_range(aggregate, indices)?;
        Ok(self.values_of(aggregate)?[range].into())
    }

    pub(super) fn insert_value(
        &mut self,
        aggregate: &Operand,
        member: &Operand,
        indices: &[u32],
    ) -> Result<Values> {
        let range = self.member_range(aggregate, indices)?;
        let mut values = self.values_of(aggregate)?;
        values[range].copy_from_slice(&self.values_of(member)?);
        Ok(values)
    }

    /// Which of an aggregate's scalars belong to the member at `indices`.
    fn member_range(&self, aggregate: &Operand, indices: &[u32]) -> Result<std::ops::Range<usize>> {
        let context = self.dag.context;
        let member = |ty, index: u32| {
            context
                .module
                .member_type(ty, index.into())
                .ok_or_else(|| Fault::bug("an index is out of range"))
        };
        let mut ty = self.info.body.type_of(aggregate);
        members(context, ty)?;
        let mut start = 0;
        for &index in indices {
            for earlier in 0..index {
                start += members(context, member(ty, earlier)?)?.len();
            }
            ty = member(ty, index)?;
        }
        Ok(start..start + members(context, ty)?.len())
    }
}

/// A load can clear the rest of its register for nothing, and other blocks may be glad to know that.
fn free_extension(dag: &Dag<'_>, value: Value) -> Extension {
    let (context, ty) = (dag.context, dag.ty(value));
    let is_narrow_load = dag.opcode(value) == Opcode::Load
        && matches!(ty, ValueType::Integer(8 | 16 | 32))
        && context.optimize;
    let preferred = match context.target.options.sign_extended_types.contains(&ty) {
        true => Extension::Sign,
        false => Extension::Zero,
    };
    match is_narrow_load && context.has_extending_load(preferred, ty) {
        true => preferred,
        false => Extension::Any,
    }
}
