//! The intrinsics that work on memory or on the stack.

use dagdbg_ir::{Argument, Call, Operand};
use dagdbg_trace::ValueType;
use smallvec::smallvec;

use super::is_true;
use super::table::{Memory, Stack};
use crate::build::{Builder, Values};
use crate::calls::Tail;
use crate::calls::block_copy::{Region, Source, Transfer};
use crate::dag::{Access, Node, Payload, Place, Value};
use crate::fault::Result;
use crate::opcode::{Extension, Opcode};

impl Builder<'_, '_> {
    pub(super) fn memory_intrinsic(
        &mut self,
        intrinsic: Memory,
        call: &Call,
        tail: Tail<'_>,
    ) -> Result<Option<Values>> {
        let [to, from, size, _] = &call.arguments[..] else {
            return Ok(None);
        };
        let size = self.value_of(&size.value)?;
        if !self.dag.ty(size).is_scalar_integer() {
            return Ok(None);
        }
        let source = match intrinsic {
            Memory::Fill | Memory::FillInline => {
                let byte = self.value_of(&from.value)?;
                (self.dag.ty(byte) == ValueType::Integer(8)).then_some(Source::Fill(byte))
            }
            Memory::Move => self.region(from, size)?.map(Source::Move),
            _ => self.region(from, size)?.map(Source::Copy),
        };
        let (Some(to), Some(source)) = (self.region(to, size)?, source) else {
            return Ok(None);
        };
        let transfer = Transfer {
            to,
            source,
            size,
            is_volatile: is_true(call, 3),
        };
        let chain = self.root();
        if let Memory::CopyInline | Memory::FillInline = intrinsic {
            let chain = transfer.lower_without_call(self.dag, chain)?;
            self.dag.set_root(chain);
        } else {
            let lowered = transfer.lower(self.dag, chain, tail)?;
            self.continue_after(&lowered);
        }
        Ok(Some(Values::new()))
    }

    /// `size` bytes behind an argument, if that is a pointer.
    fn region(&mut self, pointer: &Argument, size: Value) -> Result<Option<Region>> {
        if !self.info.body.type_of(&pointer.value).is_pointer() {
            return Ok(None);
        }
        let mut place = self.place(&pointer.value, pointer.attributes.align.unwrap_or(1));
        let known = self
            .dag
            .as_constant(size)
            .zip(self.bytes_behind(&pointer.value));
        place.is_dereferenceable =
            known.is_some_and(|(size, bytes)| size.unsigned() <= bytes.into());
        let address = self.value_of(&pointer.value)?;
        Ok(Some(Region { address, place }))
    }

    pub(super) fn lifetime(&mut self, opcode: Opcode, pointer: &Operand) -> Values {
        let local = self
            .underlying_object(pointer)
            .and_then(|(object, _)| object.as_local());
        let Some(object) = local
            .and_then(|id| self.info.stack_objects.get(&id))
            .map(|object| object.index)
        else {
            return Values::new();
        };
        let pointer = self.dag.context.target.pointer_type;
        let slot = self
            .dag
            .leaf(Opcode::TargetFrameIndex, pointer, Payload::Frame(object));
        let bytes = Payload::Lifetime(self.dag.frame.size(object));
        self.side_effect(Node::new(opcode, &[ValueType::Chain], &[slot]).with_payload(bytes))
    }

    pub(super) fn stack_intrinsic(
        &mut self,
        intrinsic: Stack,
        call: &Call,
    ) -> Result<Option<Values>> {
        let word = self.dag.context.target.pointer_type;
        let arguments = self.all_arguments(call)?;
        let are_words = arguments.iter().all(|value| self.dag.ty(*value) == word);
        let effect = |opcode| Node::new(opcode, &[ValueType::Chain], &arguments);
        Ok(Some(match (intrinsic, &arguments[..]) {
            (Stack::Save, []) => smallvec![self.stack_operation(Opcode::StackSave, &[])],
            // In a frame of fixed size, the stack pointer is where it was.
            (Stack::Restore, _) if !self.dag.frame.has_variable_size => Values::new(),
            (Stack::Restore, [_]) if are_words => self.side_effect(effect(Opcode::StackRestore)),
            (Stack::StartVarargs, [_]) if are_words && self.dag.frame.first_vararg.is_some() => {
                self.side_effect(effect(Opcode::VaStart))
            }
            (Stack::CopyVarargs, &[to, from]) if are_words => {
                let list = self.reload(&self.word_at(from), word);
                self.write(&self.word_at(to), list);
                Values::new()
            }
            // As GCC allows, the frames further up are not known.
            (Stack::FrameAddress | Stack::ReturnAddress, &[depth]) if !self.dag.is_zero(depth) => {
                smallvec![self.dag.constant(word, 0)]
            }
            (Stack::FrameAddress, [_]) => smallvec![self.frame_address()?],
            (Stack::ReturnAddress, [_]) => smallvec![self.return_address()?],
            _ => return Ok(None),
        }))
    }

    fn word_at(&self, address: Value) -> Region {
        let place = Place::aligned(self.dag.context.target.pointer_bytes());
        Region { address, place }
    }

    pub(super) fn load_relative(&mut self, table: Value, offset: Value) -> Option<Values> {
        let word = self.dag.context.target.pointer_type;
        if self.dag.ty(table) != word || !self.dag.ty(offset).is_scalar_integer() {
            return None;
        }
        let offset = self.dag.resize(Extension::Sign, offset, word);
        let entry = self.dag.binary(Opcode::Add, table, offset);
        let access = Access::new(ValueType::Integer(32), Place::aligned(4));
        let [distance, loaded] = self.dag.load(self.dag.root(), entry, access);
        self.pending_loads.push(loaded);
        let distance = self.dag.resize(Extension::Sign, distance, word);
        Some(smallvec![self.dag.binary(Opcode::Add, table, distance)])
    }
}
