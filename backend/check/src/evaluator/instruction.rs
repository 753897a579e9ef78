//! Machine nodes, which do what their instructions' meanings say.

use dagdbg_trace::{InputKind, Register};

use super::generic::one;
use super::{Application, Evaluator, Flow, Item, Numbers};
use crate::column::Column;
use crate::dialect::width_of;
use crate::operation::Operation;
use crate::survey::Shape;
use crate::word::Sign::{Signed, Unsigned};

impl Evaluator<'_> {
    pub(super) fn instruction(
        &mut self,
        mut node: Application<'_>,
        flow: &mut Flow<'_>,
    ) -> Option<Numbers> {
        let Some(semantics) = self.dialect.semantics(node.opcode) else {
            self.read_registers(&mut node.operands)?;
            return match self.dialect.meaning(node.opcode, node.operands.len()) {
                Some(_) => self.target_node(&node, flow),
                None => self.standard_instruction(&node).map(one),
            };
        };
        let inputs = node.operands.get_mut(..semantics.inputs.len())?;
        self.read_registers(inputs)?;
        for (item, input) in inputs.iter_mut().zip(&semantics.inputs) {
            self.encode(item, input.kind);
        }
        let mut numbers = Numbers::new();
        for (term, width) in semantics.results.iter().zip(&node.widths) {
            let Item::Number(number) = self.term(term, Some(*width), &node, flow)? else {
                return None;
            };
            numbers.push(self.columns.resize(Unsigned, number, *width));
        }
        for term in &semantics.effects {
            self.term(term, None, &node, flow)?;
        }
        Some(numbers)
    }

    /// Those that every target has.
    fn standard_instruction(&mut self, node: &Application<'_>) -> Option<Column> {
        let (width, columns) = (node.width()?, &mut self.columns);
        Some(match node.opcode {
            "IMPLICIT_DEF" => columns.apply(Operation::Undef, width, &[]),
            // It is what `freeze` becomes.
            "COPY" => columns.apply(Operation::Freeze, width, &node.numbers(1)?),
            "EXTRACT_SUBREG" => columns.resize(Unsigned, node.number(0)?, width),
            "INSERT_SUBREG" => {
                let (whole, part) = (node.number(0)?, node.number(1)?);
                let rest = columns.apply(Operation::Slice(columns.width(part)), width, &[whole]);
                columns.apply(Operation::Join, width, &[part, rest])
            }
            _ => return None,
        })
    }

    fn read_registers(&mut self, operands: &mut [Item]) -> Option<()> {
        let absolute_base = self.dialect.architecture.absolute_base.as_ref();
        for item in operands {
            if let Item::Register(register, width) = item {
                *item = Item::Number(match register {
                    Register::Physical(name) if Some(&*name) == absolute_base => {
                        self.columns.constant(*width, 0)
                    }
                    _ => self.incoming(register, *width, Shape::default())?,
                });
            }
        }
        Some(())
    }

    /// Leaves of an immediate what its field has room for.
    fn encode(&mut self, item: &mut Item, kind: InputKind) {
        let Item::Number(number) = item else {
            return;
        };
        let (ty, field) = match kind {
            InputKind::Immediate(ty) => (ty, None),
            InputKind::Field {
                ty,
                width,
                is_signed,
            } => (ty, Some((width, if is_signed { Signed } else { Unsigned }))),
            _ => return,
        };
        if let Some(width) = width_of(ty) {
            let (kept, sign) = field.unwrap_or((width, Signed));
            let whole = self.columns.resize(Signed, *number, width);
            *number = self
                .columns
                .extend_from(sign, whole, kept.clamp(1, width), width);
        }
    }
}
