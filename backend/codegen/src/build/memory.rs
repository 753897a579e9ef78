//! Addresses, loads and stores.

use dagdbg_ir as ir;
use dagdbg_ir::{Operand, Type};
use dagdbg_trace::ValueType;

use super::types::members;
use super::{Builder, Values};
use crate::dag::{Access, Flags, Place, Value};
use crate::fault::{Fault, Result};
use crate::layout::{Stride, strides};
use crate::opcode::{Extension, Opcode};
use crate::types::{vector_of, with_element};

impl Builder<'_, '_> {
    pub(super) fn element_address(
        &mut self,
        source: &Type,
        base: &Operand,
        indices: &[Operand],
        inbounds: bool,
    ) -> Result<Value> {
        let context = self.dag.context;
        let strides = strides(
            context.module,
            &context.target.layout,
            source,
            indices.iter().map(Operand::as_constant),
        );
        let strides =
            strides.ok_or_else(|| Fault::unsupported(format!("indexing into `{source}`")))?;
        let mut address = self.value_of(base)?;
        for (stride, index) in strides.into_iter().zip(indices) {
            let known = index
                .as_constant()
                .filter(|index| index.ty.is_int())
                .and_then(ir::Constant::as_signed);
            address = match (stride, known) {
                (Stride::Field(offset), _) => self.add_offset(address, offset.into(), inbounds),
                (Stride::Element(size), Some(index)) => {
                    self.add_offset(address, index.wrapping_mul(size.into()), inbounds)
                }
                (Stride::Element(size), None) => self.add_scaled(address, index, size)?,
            };
        }
        // A field's index may be a vector too, though it is the same in every element.
        let mut types = indices.iter().map(|index| self.info.body.type_of(index));
        if let Some(Type::Vector { length, .. }) = types.find(|ty| ty.scalar() != *ty)
            && !self.dag.ty(address).is_fixed_vector()
        {
            address = self
                .dag
                .splat(vector_of(self.dag.ty(address), *length), address);
        }
        Ok(address)
    }

    fn add_offset(&mut self, address: Value, offset: i128, inbounds: bool) -> Value {
        if offset == 0 {
            return address;
        }
        let ty = self.dag.ty(address);
        let offset = self.dag.constant(ty, offset);
        let is_forwards = self
            .dag
            .as_constant(offset)
            .is_some_and(|offset| !offset.is_negative());
        let flags = if inbounds && is_forwards {
            Flags::NUW
        } else {
            Flags::empty()
        };
        self.dag
            .op_with_flags(Opcode::Add, ty, &[address, offset], flags)
    }

    fn add_scaled(&mut self, mut address: Value, index: &Operand, size: u64) -> Result<Value> {
        let mut index = self.value_of(index)?;
        // With a vector on either side there is one address for each element.
        if self.dag.ty(index).is_fixed_vector() != self.dag.ty(address).is_fixed_vector() {
            let [base_type, index_type] = [address, index].map(|value| self.dag.ty(value));
            if base_type.is_fixed_vector() {
                index = self.dag.splat(with_element(base_type, index_type), index);
            } else {
                address = self.dag.splat(with_element(index_type, base_type), address);
            }
        }
        let index = self
            .dag
            .resize(Extension::Sign, index, self.dag.ty(address));
        let bytes = match size {
            1 => index,
            _ if size.is_power_of_two() => self.dag.shift(Opcode::Shl, index, size.ilog2()),
            _ => self.dag.with_constant(Opcode::Mul, index, size.into()),
        };
        Ok(self.dag.binary(Opcode::Add, address, bytes))
    }

    pub(super) fn load(
        &mut self,
        pointer: &Operand,
        access: &ir::Access,
        ty: &Type,
    ) -> Result<Values> {
        let members = members(self.dag.context, ty)?;
        let base = self.value_of(pointer)?;
        let mut place = self.accessed_place(pointer, access, ty);
        let context = self.dag.context;
        let size = context.target.layout.store_size(context.module, ty);
        place.is_dereferenceable = context.recording
            && self
                .bytes_behind(pointer)
                .is_some_and(|bytes| bytes >= size);
        let chain = if access.volatile {
            self.root()
        } else {
            self.dag.root()
        };
        let (mut values, mut chains) = (Values::new(), Values::new());
        for member in members {
            let address = self.dag.address_within(base, member.offset);
            let part = Access {
                is_volatile: access.volatile,
                ..Access::new(member.ty, place.plus(member.offset))
            };
            let [value, loaded] = self.dag.load(chain, address, part);
            values.push(value);
            chains.push(loaded);
        }
        if !chains.is_empty() {
            let loaded = self.dag.token_factor(&chains);
            if access.volatile {
                self.dag.set_root(loaded);
            } else {
                self.pending_loads.push(loaded);
            }
        }
        Ok(values)
    }

    pub(super) fn store(
        &mut self,
        value: &Operand,
        pointer: &Operand,
        access: &ir::Access,
    ) -> Result<Values> {
        let ty = self.info.body.type_of(value);
        let members = members(self.dag.context, ty)?;
        let (values, base) = (self.values_of(value)?, self.value_of(pointer)?);
        let place = self.accessed_place(pointer, access, ty);
        let chain = self.root();
        let mut chains = Values::new();
        for (member, value) in members.into_iter().zip(values) {
            let address = self.dag.address_within(base, member.offset);
            let part = Access {
                is_volatile: access.volatile,
                ..Access::new(member.ty, place.plus(member.offset))
            };
            chains.push(self.dag.store(chain, value, address, part));
        }
        if !chains.is_empty() {
            let stored = self.dag.token_factor(&chains);
            self.dag.set_root(stored);
        }
        Ok(Values::new())
    }

    pub(super) fn fence(&mut self, ordering: ir::Ordering, single_thread: bool) -> Values {
        // LLVM's numbers for the ordering and the scope.
        let strength = match ordering {
            ir::Ordering::Acquire => 4,
            ir::Ordering::Release => 5,
            ir::Ordering::AcqRel => 6,
            _ => 7,
        };
        let (chain, ty) = (self.root(), self.dag.context.target.pointer_type);
        let [strength, scope] =
            [strength, (!single_thread).into()].map(|number| self.dag.target_constant(ty, number));
        let fence = self.dag.unfolded(
            Opcode::AtomicFence,
            ValueType::Chain,
            &[chain, strength, scope],
        );
        self.dag.set_root(fence);
        Values::new()
    }

    fn accessed_place(&self, pointer: &Operand, access: &ir::Access, ty: &Type) -> Place {
        let context = self.dag.context;
        let natural = || context.target.layout.abi_align(context.module, ty);
        self.place(pointer, access.align.unwrap_or_else(natural))
    }
}
