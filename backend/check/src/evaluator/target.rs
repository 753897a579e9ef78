//! A target's own nodes, which do what its architecture says.

use std::borrow::Cow;

use dagdbg_trace::{EdgeKind, Term};

use super::generic::{none, one};
use super::{Application, Evaluator, Flow, Glue, Item, Numbers};
use crate::column::Column;
use crate::condition::Condition;
use crate::operation::Exact;

impl Evaluator<'_> {
    pub(super) fn target_node(
        &mut self,
        node: &Application<'_>,
        flow: &mut Flow<'_>,
    ) -> Option<Numbers> {
        let flags = glued_flags(&flow.glue);
        let count = node.operands.len() + flags.iter().len();
        let Some(meaning) = self.dialect.meaning(node.opcode, count) else {
            return self.call_or_return(node, flow).map(none);
        };
        let mut node = Cow::Borrowed(node);
        if let Some(flags) = flags {
            node.to_mut().operands.push(Item::Number(flags));
        }
        // No meaning says how a vector becomes a scalar. A call only names its registers.
        if (0..node.operands.len()).any(|it| node.is_vector_value(it)) {
            return None;
        }
        let terms = match meaning {
            Term::Node {
                opcode, operands, ..
            } if opcode == "results" => operands,
            _ => std::slice::from_ref(meaning),
        };
        let mut numbers = Numbers::new();
        for (position, term) in terms.iter().enumerate() {
            let width = node.widths.get(position).copied();
            match self.term(term, width, &node, flow)? {
                Item::Number(number) if width.is_some() => numbers.push(number),
                Item::Number(flags) => flow.glue = Glue::Number(flags),
                _ => {}
            }
        }
        Some(numbers)
    }

    /// Every backend builds these two alike, so they are known on a machine that nothing describes.
    /// A call carries a register mask, and is glued to what follows it. A return ends the block's
    /// first DAG, and lists registers.
    fn call_or_return(&mut self, node: &Application<'_>, flow: &mut Flow<'_>) -> Option<()> {
        let results = Vec::from_iter(flow.node.types.iter().map(|it| it.edge_kind()));
        if node.operands.contains(&Item::RegisterMask) {
            let returns = results == [EdgeKind::Chain, EdgeKind::Glue];
            return self.call(node.number(0).filter(|_| returns)?, false, flow);
        }
        let is_listed = |item: &Item| match item {
            Item::Number(number) => self.columns.as_constant(*number).is_some(),
            other => matches!(other, Item::Register(..)),
        };
        let is_last = self.last_opcode.as_deref() == Some(node.opcode);
        (is_last && node.operands.iter().all(is_listed)).then(|| self.leave(flow))
    }

    /// The parts of meanings that are not generic nodes.
    pub(super) fn primitive(
        &mut self,
        node: &Application<'_>,
        flow: &mut Flow<'_>,
    ) -> Option<Numbers> {
        match (node.opcode, &flow.glue, &node.operands[..]) {
            ("call", ..) => self.call(node.number(0)?, false, flow)?,
            ("tail_call", ..) => self.call(node.number(0)?, true, flow)?,
            ("return", ..) => self.leave(flow),
            ("set_flags", ..) => flow.glue = Glue::Flags(node.number(0)?, node.number(1)?),
            ("test_flags", &Glue::Flags(a, b), &[Item::Condition(condition)]) => {
                return Some(one(self.compare(condition, a, b)));
            }
            ("carry_bit", &Glue::Carry(Exact::Sum, carry), _) => return Some(one(carry)),
            _ => return None,
        }
        Some(Numbers::new())
    }

    /// The first operand if it is a condition, or else the later one that its number picks.
    pub(super) fn numbered_condition(&self, operands: &[Item]) -> Option<Condition> {
        let picked = match operands.split_first()? {
            (Item::Number(code), choices) => {
                choices.get(self.columns.as_constant(*code)? as usize)?
            }
            (first, _) => first,
        };
        match picked {
            Item::Condition(condition) => Some(*condition),
            _ => None,
        }
    }
}

/// Flags come straight from the node that sets them, or by way of a copy to their register.
fn glued_flags(glue: &Glue) -> Option<Column> {
    match glue {
        Glue::Number(flags) => Some(*flags),
        Glue::Registers(registers) if registers.len() == 1 => Some(registers[0].1),
        _ => None,
    }
}
