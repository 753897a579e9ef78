//! Asking whether a value has some shape, and for its parts if it does.

use dagdbg_trace::{NodeId, ValueType};

use super::{Dag, Node, Payload, Value};
use crate::int::Int;
use crate::machine::FrameIndex;
use crate::opcode::{Condition, Opcode};
use crate::symbol::Symbol;
use crate::types::is_plain_integer;

impl Dag<'_> {
    /// The first `N` operands of a node that is known to have them.
    pub(crate) fn operands<const N: usize>(&self, node: NodeId) -> [Value; N] {
        std::array::from_fn(|index| self[node].operands[index])
    }

    /// The first `N` operands of the node behind `value`, if it has this opcode.
    pub(crate) fn matches<const N: usize>(
        &self,
        value: Value,
        opcode: Opcode,
    ) -> Option<[Value; N]> {
        (self.opcode(value) == opcode).then(|| self.operands(value.node))
    }

    /// The operands of `value`, if it has this opcode and the second is a constant.
    pub(crate) fn matches_constant(&self, value: Value, opcode: Opcode) -> Option<(Value, Int)> {
        let [left, right] = self.matches(value, opcode)?;
        Some((left, self.as_constant(right)?))
    }

    /// The operand and the count of `value`, if it is this shift by a constant.
    pub(crate) fn matches_shift(&self, value: Value, shift: Opcode) -> Option<(Value, u32)> {
        let (shifted, count) = self.matches_constant(value, shift)?;
        Some((shifted, count.as_shift_of(self.bits(value))?))
    }

    pub(crate) fn as_constant(&self, value: Value) -> Option<Int> {
        match self[value.node] {
            Node {
                opcode: Opcode::Constant,
                payload: Payload::Constant(int),
                ..
            } => Some(int),
            _ => None,
        }
    }

    /// `x`, if `value` is `0 - x`.
    pub(crate) fn as_negation(&self, value: Value) -> Option<Value> {
        let [zero, negated] = self.matches(value, Opcode::Sub)?;
        self.as_constant(zero)?.is_zero().then_some(negated)
    }

    pub(crate) fn as_global(&self, value: Value) -> Option<&Symbol> {
        match &self[value.node].payload {
            Payload::Symbol(symbol) if self.opcode(value) == Opcode::GlobalAddress => Some(symbol),
            _ => None,
        }
    }

    pub(crate) fn as_stack_object(&self, value: Value) -> Option<FrameIndex> {
        match self[value.node].payload {
            Payload::Frame(object) => Some(object),
            _ => None,
        }
    }

    /// The condition that an integer `setcc`, `select_cc` or `br_cc` has as this operand.
    pub(crate) fn condition(&self, operand: Value) -> Condition {
        match self[operand.node].payload {
            Payload::Condition(condition) => condition,
            _ => unreachable!("the operand is a condition code"),
        }
    }

    /// The condition and the operands of `value`, if it compares plain integers.
    pub(crate) fn as_comparison(&self, value: Value) -> Option<(Condition, Value, Value)> {
        let [left, right, code] = self.matches(value, Opcode::SetCC)?;
        is_plain_integer(self.ty(left)).then(|| (self.condition(code), left, right))
    }

    /// The narrow type of a `sign_extend_inreg`, `AssertSext` or `AssertZext`.
    pub(crate) fn narrow_type(&self, node: NodeId) -> ValueType {
        match self[self[node].operands[1].node].payload {
            Payload::Type(ty) => ty,
            _ => unreachable!("the second operand is a type"),
        }
    }
}
