//! The stack pointer, which is the one register that a block may both set and read.

use dagdbg_trace::{Name, Register};

use super::generic::one;
use super::{Application, Evaluator, Flow, Numbers};
use crate::chain::{Chain, Effect};
use crate::column::Column;
use crate::operation::{Operation, SUBTRACT};
use crate::survey::Role;

/// A generic node does not tell what its target calls it.
const USUAL_NAME: &str = "$sp";

impl Evaluator<'_> {
    pub(super) fn is_stack_pointer(&self, register: &Register) -> bool {
        let known = self.dialect.architecture.stack_pointer.as_ref();
        matches!(register, Register::Physical(name) if Some(name) == known)
    }

    pub(super) fn stack_node(
        &mut self,
        node: &Application<'_>,
        flow: &mut Flow<'_>,
    ) -> Option<Numbers> {
        if !self.dialect.architecture.has_plain_lowering {
            return None;
        }
        if node.opcode == "stackrestore" {
            self.set_stack_pointer(node.number(0)?, flow);
            return Some(Numbers::new());
        }
        let mut top = self.stack_pointer(flow.chain, node.width()?);
        if node.opcode == "dynamic_stackalloc" {
            let alignment = i128::from(self.columns.as_constant(node.number(1)?)?.max(1));
            top = self.columns.binary(SUBTRACT, top, node.number(0)?);
            top = self.columns.with_constant(Operation::And, top, -alignment);
            self.set_stack_pointer(top, flow);
        }
        Some(one(top))
    }

    pub(super) fn stack_pointer(&mut self, chain: Chain, width: u32) -> Column {
        let effects = match self.has_moved_stack {
            true => self.chains.effects(chain),
            false => Vec::new(),
        };
        let moved = effects.iter().rev().find_map(|(_, effect)| match effect {
            Effect::SetRegister(name, value) if name == USUAL_NAME => Some(*value),
            _ => None,
        });
        moved.unwrap_or_else(|| {
            let register = Register::Physical(USUAL_NAME.into());
            self.input((None, &register, width), USUAL_NAME, Role::Pointer.into())
        })
    }

    pub(super) fn set_stack_pointer(&mut self, value: Column, flow: &mut Flow<'_>) {
        self.has_moved_stack = true;
        let effect = Effect::SetRegister(Name::new_static(USUAL_NAME), value);
        flow.chain = self.chains.then(flow.chain, effect);
    }
}
