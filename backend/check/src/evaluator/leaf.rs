//! Constants and registers.

use dagdbg_trace::{Detail, Name, Node, Register};
use dashu_int::IBig;

use super::{Evaluator, Item};
use crate::chain::Epoch;
use crate::column::Column;
use crate::condition::Condition;
use crate::dialect::width_of_result;
use crate::float;
use crate::survey::Shape;
use crate::word::Word;

impl Evaluator<'_> {
    pub(super) fn leaf(&mut self, node: &Node) -> Option<Item> {
        if !node.is_leaf() {
            return None;
        }
        let width = node.types.first().and_then(width_of_result);
        let opcode = node.opcode.trim_start_matches("Opaque");
        Some(match (opcode.trim_start_matches("Target"), &node.detail) {
            ("BasicBlock", detail) => Item::Block(block_name(detail)),
            ("ValueType", Detail::Type(ty)) => Item::Type(*ty),
            ("Register", Detail::Register(register)) => Item::Register(register.clone(), width?),
            ("RegisterMask", _) => Item::RegisterMask,
            ("SrcValue", _) => Item::Nothing,
            (code, _) if code.starts_with("set") => Item::Condition(Condition::named(code)?),
            (opcode, detail) => Item::Number(self.constant(opcode, detail, width?)?),
        })
    }

    fn constant(&mut self, opcode: &str, detail: &Detail, width: u32) -> Option<Column> {
        let word = match detail {
            Detail::Constant(number) => Word::wrapping(width, *number),
            Detail::WideConstant(digits) => Word::wrapping(width, digits.parse::<IBig>().ok()?),
            // This leaves the payload of a NaN open.
            Detail::Float { bits, .. } if float::is_supported(width) => {
                Word::of_float(width, Word::new(width, *bits).to_float()?)
            }
            _ => return self.symbol_address(opcode, detail, width),
        };
        Some(self.columns.insert([word]))
    }

    /// What a register holds when the block starts.
    pub(super) fn incoming(
        &mut self,
        register: &Register,
        width: u32,
        shape: Shape,
    ) -> Option<Column> {
        let Register::Physical(name) = register else {
            return Some(self.input((None, register, width), &register.to_string(), shape));
        };
        let is_known = self
            .registers
            .contains_key(&(None, register.clone(), width));
        if self.dialect.is_zero_register(name) {
            Some(self.columns.constant(width, 0))
        } else if is_known || !self.is_settled {
            Some(self.input((None, register, width), &format!("${name}"), shape))
        } else {
            // Lowering reads it, so it holds something that only the target knows.
            None
        }
    }

    /// A register at the start of the block, or of an epoch.
    pub(super) fn input(
        &mut self,
        (epoch, register, width): (Option<Epoch>, &Register, u32),
        name: &str,
        shape: Shape,
    ) -> Column {
        let key = (epoch, register.clone(), width);
        if let Some(&known) = self.registers.get(&key) {
            return known;
        }
        let source = self.world.source(name.into(), shape, width);
        let trials = self.columns.trials();
        let words = trials.map(|trial| self.world.draw(source, trial));
        let column = self.columns.insert(words);
        self.sources.push((column, source));
        self.registers.insert(key, column);
        column
    }
}

fn block_name(detail: &Detail) -> Name {
    match detail {
        Detail::Block { number, name } => format!("{number} {name}").trim().into(),
        other => other.to_string().trim_matches(['<', '>', ' ']).into(),
    }
}
