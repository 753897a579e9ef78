//! Unoptimized code stores each argument in an `alloca` at once. An argument that arrives on the
//! stack is in memory already, so its slot can be that `alloca`.

use dagdbg_ir::{BlockId, InstructionKind, Operand, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Builder, FunctionInfo};
use crate::dag::{Value, result};
use crate::opcode::Opcode;

impl FunctionInfo<'_> {
    /// For each argument, the `alloca` that holds it before anything else touches that, with the
    /// position of the store in the entry block.
    pub(super) fn argument_copies(&self) -> FxHashMap<ValueId, (ValueId, usize)> {
        let mut copies = FxHashMap::default();
        let mut touched = FxHashSet::default();
        let instructions = &self.body.block(BlockId::ENTRY).instructions;
        for (position, instruction) in instructions.iter().enumerate() {
            if let InstructionKind::Store {
                value: Operand::Local(value),
                pointer: Operand::Local(alloca),
                access,
            } = instruction.kind
                && self.body.value(value).definition.is_none()
                && !(access.volatile || access.ordering.is_some() || touched.contains(&alloca))
            {
                copies.entry(value).or_insert((alloca, position));
            }
            instruction
                .kind
                .for_each_operand(|operand| touched.extend(operand.as_local()));
        }
        copies
    }
}

impl Builder<'_, '_> {
    /// Moves `alloca` into the slot that `argument` was loaded from, if that fits. Returns the
    /// load's chain, which must come before any other store to the slot.
    pub(super) fn elide_copy(&mut self, argument: Value, alloca: ValueId) -> Option<Value> {
        let [_, address] = self.dag.matches(argument, Opcode::Load)?;
        let slot = self.dag.as_stack_object(address)?;
        let object = self.info.stack_objects.get_mut(&alloca)?;
        let frame = &mut self.dag.frame;
        if frame.size(object.index) != frame.size(slot) || object.align > frame.align(slot) {
            return None;
        }
        frame.discard(std::mem::replace(&mut object.index, slot));
        Some(result(argument.node, 1))
    }
}
