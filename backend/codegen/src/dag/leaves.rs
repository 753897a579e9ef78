//! Making the nodes that have no operands: constants, symbols, registers and the like.

use dagdbg_trace::ValueType;

use super::{Dag, Node, Payload, Value, result};
use crate::int::Int;
use crate::machine::{FrameIndex, Reg};
use crate::opcode::Opcode;
use crate::symbol::{Symbol, SymbolName};
use crate::types::{bits_of, element_of, is_plain_integer};

impl Dag<'_> {
    pub(super) fn local_symbol(&self, value: Value) -> Option<&Symbol> {
        self.as_global(value)
            .filter(|symbol| symbol.is_local(self.context.module))
    }

    /// The address of a global, plus a constant.
    pub(crate) fn offset_global(&mut self, global: Value, extra: Int) -> Option<Value> {
        let mut symbol = self.as_global(global)?.clone();
        symbol.offset =
            (Int::from_signed(extra.bits(), symbol.offset.into()) + extra).signed() as i64;
        Some(self.leaf(
            Opcode::GlobalAddress,
            self.ty(global),
            Payload::Symbol(symbol),
        ))
    }

    /// The same symbol at another offset, if it is one.
    pub(crate) fn with_offset(&mut self, leaf: Value, offset: i64) -> Option<Value> {
        let Payload::Symbol(symbol) = &self[leaf.node].payload else {
            return None;
        };
        let symbol = Symbol {
            offset,
            ..symbol.clone()
        };
        Some(self.leaf(self.opcode(leaf), self.ty(leaf), Payload::Symbol(symbol)))
    }

    pub(crate) fn leaf(&mut self, opcode: Opcode, ty: ValueType, payload: Payload) -> Value {
        let node = Node::new(opcode, &[ty], &[]).with_payload(payload);
        result(self.insert(node), 0)
    }

    pub(crate) fn int(&mut self, int: Int) -> Value {
        self.leaf(
            Opcode::Constant,
            ValueType::Integer(int.bits()),
            Payload::Constant(int),
        )
    }

    /// An integer of any width, or a vector with it in every element.
    pub(crate) fn constant(&mut self, ty: ValueType, value: i128) -> Value {
        if is_plain_integer(ty) {
            return self.int(Int::from_signed(bits_of(ty), value));
        }
        let element = self.big_constant(bits_of(element_of(ty)), &value.into());
        self.splat(ty, element)
    }

    /// The address of something that the assembler places.
    pub(crate) fn symbol(&mut self, opcode: Opcode, name: SymbolName) -> Value {
        let pointer = self.context.target.pointer_type;
        self.leaf(opcode, pointer, Payload::Symbol(Symbol::new(name)))
    }

    pub(crate) fn target_constant(&mut self, ty: ValueType, value: i128) -> Value {
        let int = Int::from_signed(bits_of(ty), value);
        self.leaf(Opcode::TargetConstant, ty, Payload::Constant(int))
    }

    pub(crate) fn undef(&mut self, ty: ValueType) -> Value {
        self.leaf(Opcode::Undef, ty, Payload::None)
    }

    pub(crate) fn register(&mut self, register: Reg, ty: ValueType) -> Value {
        self.leaf(Opcode::Register, ty, Payload::Register(register))
    }

    pub(crate) fn frame_address(&mut self, object: FrameIndex) -> Value {
        self.leaf(
            Opcode::FrameIndex,
            self.context.target.pointer_type,
            Payload::Frame(object),
        )
    }

    /// The `Target...` twin of a leaf, which selection leaves alone.
    pub(crate) fn target_twin(&mut self, leaf: Value, flags: u8) -> Value {
        let mut payload = self[leaf.node].payload.clone();
        if let Payload::Symbol(symbol) = &mut payload {
            symbol.target_flags = flags;
        }
        match self.opcode(leaf).target_twin() {
            Some(opcode) => self.leaf(opcode, self.ty(leaf), payload),
            None => leaf,
        }
    }
}
