//! The nodes of RISC-V and MSP430, by their names after the prefix, which a description chooses.

use super::generic::{none, one};
use super::{Application, Evaluator, Flow, Glue, Item, Numbers};
use crate::column::Column;
use crate::condition::Condition;
use crate::operation::{ADD, MULTIPLY, OfZero, Operation, SUBTRACT};
use crate::word::Sign::{Signed, Unsigned};

/// What the numbers of conditions mean.
const RISCV_CONDITIONS: [&str; 6] = ["seteq", "setne", "setlt", "setge", "setult", "setuge"];
const MSP430_CONDITIONS: [&str; 6] = ["seteq", "setne", "setuge", "setult", "setge", "setlt"];

impl Evaluator<'_> {
    pub(super) fn target_node(
        &mut self,
        prefix: &str,
        name: &str,
        node: &Application<'_>,
        flow: &mut Flow<'_>,
    ) -> Option<Numbers> {
        match name {
            "RET_FLAG" | "RET_GLUE" | "RETI_FLAG" | "RETI_GLUE" | "RET" | "Ret" => {
                self.leave(flow);
                Some(Numbers::new())
            }
            "CALL" => self.call(node.number(0)?, false, flow).map(none),
            _ if !self.dialect.is_familiar(prefix) => None,
            "TAIL" => self.call(node.number(0)?, true, flow).map(none),
            "CMP" => {
                flow.glue = Glue::Flags(node.number(0)?, node.number(1)?);
                Some(Numbers::new())
            }
            "ADD_TPREL" | "LA_TLS_IE" => {
                let thread = self.thread_pointer(node.width()?)?;
                let operation = if name == "ADD_TPREL" { ADD } else { SUBTRACT };
                Some(one(self.columns.binary(operation, node.number(0)?, thread)))
            }
            "BR_CC" => self.target_branch(node, flow).map(none),
            "SELECT_CC" => self.target_select(node, flow).map(one),
            _ => self
                .target_arithmetic(name, node)
                .or_else(|| self.on_low_word(name, node))
                .map(one),
        }
    }

    fn target_arithmetic(&mut self, name: &str, node: &Application<'_>) -> Option<Column> {
        let (a, columns) = (node.number(0)?, &mut self.columns);
        Some(match name {
            "Wrapper" => a,
            "HI" => columns.with_constant(Operation::ShiftLeft, a, 12),
            "ADD_LO" => columns.binary(ADD, a, node.number(1)?),
            "MULHSU" => {
                let width = columns.width(a);
                let a = columns.resize(Signed, a, 2 * width);
                let product = columns.binary(MULTIPLY, a, node.number(1)?);
                columns.apply(Operation::Slice(width), width, &[product])
            }
            "RLA" => columns.with_constant(Operation::ShiftLeft, a, 1),
            "RRA" => columns.with_constant(Operation::ShiftRight(Signed), a, 1),
            "RRC" | "RRCL" => columns.with_constant(Operation::ShiftRight(Unsigned), a, 1),
            "SHL" => columns.binary(Operation::ShiftLeft, a, node.number(1)?),
            "SRA" => columns.binary(Operation::ShiftRight(Signed), a, node.number(1)?),
            "SRL" => columns.binary(Operation::ShiftRight(Unsigned), a, node.number(1)?),
            _ => return None,
        })
    }

    /// RV64's nodes that work on the low 32 bits, and extend the sign of their result.
    fn on_low_word(&mut self, name: &str, node: &Application<'_>) -> Option<Column> {
        let columns = &mut self.columns;
        let a = columns.resize(Unsigned, node.number(0)?, 32);
        let mut second = |bits| Some(columns.extend_from(Unsigned, node.number(1)?, bits, 32));
        let (operation, operands) = match name {
            "SLLW" => (Operation::ShiftLeft, vec![a, second(5)?]),
            "SRAW" => (Operation::ShiftRight(Signed), vec![a, second(5)?]),
            "SRLW" => (Operation::ShiftRight(Unsigned), vec![a, second(5)?]),
            "ROLW" => (Operation::FunnelLeft, vec![a, a, second(5)?]),
            "RORW" => (Operation::FunnelRight, vec![a, a, second(5)?]),
            "DIVW" => (Operation::Divide(Signed), vec![a, second(32)?]),
            "DIVUW" => (Operation::Divide(Unsigned), vec![a, second(32)?]),
            "REMW" => (Operation::Remainder(Signed), vec![a, second(32)?]),
            "REMUW" => (Operation::Remainder(Unsigned), vec![a, second(32)?]),
            "CLZW" => (Operation::LeadingZeros(OfZero::Width), vec![a]),
            "CTZW" => (Operation::TrailingZeros(OfZero::Width), vec![a]),
            _ => return None,
        };
        let low = columns.apply(operation, 32, &operands);
        Some(columns.resize(Signed, low, node.width()?))
    }

    /// MSP430's has a block and a condition. RISC-V's compares by itself.
    fn target_branch(&mut self, node: &Application<'_>, flow: &mut Flow<'_>) -> Option<()> {
        let (flag, to) = match &node.operands[..] {
            [to, code] => (self.glued_flag(code, flow)?, to),
            [_, _, _, to] => (self.own_flag(node)?, to),
            _ => return None,
        };
        self.branch(Some(flag), to, flow)
    }

    fn target_select(&mut self, node: &Application<'_>, flow: &Flow<'_>) -> Option<Column> {
        let (flag, yes) = match &node.operands[..] {
            [_, _, code] => (self.glued_flag(code, flow)?, 0),
            [_, _, _, _, _] => (self.own_flag(node)?, 3),
            _ => return None,
        };
        let choice = [flag, node.number(yes)?, node.number(yes + 1)?];
        Some(
            self.columns
                .apply(Operation::Select, node.width()?, &choice),
        )
    }

    fn own_flag(&mut self, node: &Application<'_>) -> Option<Column> {
        let condition = self.condition(node.operands.get(2)?, RISCV_CONDITIONS)?;
        Some(self.compare(condition, node.number(0)?, node.number(1)?))
    }

    fn glued_flag(&mut self, code: &Item, flow: &Flow<'_>) -> Option<Column> {
        let condition = self.condition(code, MSP430_CONDITIONS)?;
        let Glue::Flags(a, b) = flow.glue else {
            return None;
        };
        Some(self.compare(condition, a, b))
    }

    fn condition(&self, code: &Item, numbered: [&str; 6]) -> Option<Condition> {
        match code {
            Item::Condition(condition) => Some(*condition),
            Item::Number(number) => {
                Condition::named(numbered.get(self.columns.as_constant(*number)? as usize)?)
            }
            _ => None,
        }
    }
}
