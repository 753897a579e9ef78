//! Allocas, and what else looks at the stack.

use dagdbg_ir::{Operand, Type, ValueId};
use dagdbg_trace::ValueType;
use smallvec::smallvec;

use super::function_info::StackObject;
use super::{Builder, Values};
use crate::calls::block_copy::Region;
use crate::dag::{Access, ENTRY, Value, result};
use crate::description::PhysReg;
use crate::fault::{Fault, Result};
use crate::opcode::{Extension, Opcode};

impl Builder<'_, '_> {
    pub(super) fn alloca(
        &mut self,
        id: Option<ValueId>,
        ty: &Type,
        count: Option<&Operand>,
        align: Option<u64>,
    ) -> Result<Values> {
        if id.is_none_or(|id| self.info.stack_objects.contains_key(&id)) {
            return Ok(Values::new());
        }
        if matches!(ty, Type::Vector { scalable: true, .. } | Type::Target(_)) {
            return Err(Fault::unsupported(format!("values of type `{ty}`")));
        }
        self.frame_pointer()?;
        let (module, target) = (self.dag.context.module, self.dag.context.target);
        let count = match count {
            Some(count) => self.value_of(count)?,
            None => self.dag.constant(target.pointer_type, 1),
        };
        let count = self.dag.resize(Extension::Zero, count, target.pointer_type);
        let each = target.layout.alloc_size(module, ty);
        let size = self.dag.with_constant(Opcode::Mul, count, each.into());
        let size = self.round_up(size, target.stack_align());
        // Zero says that the stack's own alignment will do.
        let align = align.unwrap_or_else(|| target.layout.preferred_align(module, ty));
        let align = if align > target.stack_align() {
            align
        } else {
            0
        };
        let align = self.dag.constant(target.pointer_type, align.into());
        Ok(smallvec![self.stack_operation(
            Opcode::DynamicStackAlloc,
            &[size, align]
        )])
    }

    pub(super) fn stack_address(&mut self, object: StackObject) -> Value {
        let start = self.dag.frame_address(object.index);
        match object.align > self.dag.frame.align(object.index) {
            true => self.round_up(start, object.align),
            false => start,
        }
    }

    pub(super) fn round_up(&mut self, value: Value, align: u64) -> Value {
        let last = self
            .dag
            .with_constant(Opcode::Add, value, i128::from(align) - 1);
        self.dag
            .with_constant(Opcode::And, last, -i128::from(align))
    }

    /// A node that gives an address on the stack, and becomes the root.
    pub(super) fn stack_operation(&mut self, opcode: Opcode, operands: &[Value]) -> Value {
        let types = [self.dag.context.target.pointer_type, ValueType::Chain];
        let operands = [&[self.root()], operands].concat();
        let node = self.dag.node(opcode, &types, &operands);
        self.dag.set_root(result(node, 1));
        result(node, 0)
    }

    fn frame_pointer(&self) -> Result<PhysReg> {
        let lacking = || Fault::target("this needs a `FramePointer`, which the target lacks");
        self.dag.frame.pointer.ok_or_else(lacking)
    }

    pub(super) fn frame_address(&mut self) -> Result<Value> {
        let (register, ty) = (self.frame_pointer()?, self.dag.context.target.pointer_type);
        Ok(self.dag.copy_from_register(ENTRY, register.into(), ty))
    }

    pub(super) fn return_address(&mut self) -> Result<Value> {
        let target = self.dag.context.target;
        let (ty, size) = (target.pointer_type, target.pointer_bytes());
        if let Some(link) = target.options.link_register {
            let register = self.info.live_in(self.function, link, ty)?;
            return Ok(self.dag.copy_from_register(ENTRY, register.into(), ty));
        }
        let pushed = self.dag.frame.new_argument(size, size, -size.cast_signed());
        let pushed = self.dag.stack_object(pushed);
        Ok(self
            .dag
            .load(ENTRY, pushed.address, Access::new(ty, pushed.place))[0])
    }

    /// A stack object that can hold a value of this type.
    pub(super) fn slot_for(&mut self, ty: ValueType) -> Region {
        let size = ty.store_size().unwrap_or_default();
        self.dag.temporary(size, size.next_power_of_two())
    }

    /// Puts a value in a new stack object.
    pub(super) fn spill(&mut self, value: Value) -> Region {
        let slot = self.slot_for(self.dag.ty(value));
        self.write(&slot, value);
        slot
    }

    pub(super) fn write(&mut self, slot: &Region, value: Value) {
        let chain = self.root();
        let access = Access::new(self.dag.ty(value), slot.place.clone());
        let stored = self.dag.store(chain, value, slot.address, access);
        self.dag.set_root(stored);
    }

    pub(super) fn reload(&mut self, slot: &Region, ty: ValueType) -> Value {
        let access = Access::new(ty, slot.place.clone());
        let [value, loaded] = self.dag.load(self.dag.root(), slot.address, access);
        self.pending_loads.push(loaded);
        value
    }
}
