//! Machine nodes, which do what their instructions' meanings say.

use dagdbg_trace::{EdgeKind, InputKind, Register, Term};
use smallvec::SmallVec;

use super::generic::one;
use super::{Application, Evaluator, Flow, Item, Numbers};
use crate::column::Column;
use crate::condition::Condition;
use crate::dialect::width_of;
use crate::operation::{Operation, Promises};
use crate::survey::Shape;
use crate::word::Sign::{Signed, Unsigned};

/// For a number that nothing gives a type.
const DEFAULT_WIDTH: u32 = 64;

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
            let Item::Number(number) = self.term(term, Some(*width), inputs, flow)? else {
                return None;
            };
            numbers.push(self.columns.resize(Unsigned, number, *width));
        }
        for term in &semantics.effects {
            self.term(term, None, inputs, flow)?;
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

    /// `wanted` is the width of the place that the term stands in, if that has one.
    pub(super) fn term(
        &mut self,
        term: &Term,
        wanted: Option<u32>,
        inputs: &[Item],
        flow: &mut Flow<'_>,
    ) -> Option<Item> {
        match term {
            Term::Input(position) => inputs.get(*position as usize).cloned(),
            Term::Number(number) => {
                let width = wanted.unwrap_or(DEFAULT_WIDTH);
                Some(Item::Number(self.columns.constant(width, (*number).into())))
            }
            Term::Register(name) => {
                let register = Register::Physical(name.clone());
                Some(Item::Register(register, wanted.unwrap_or(DEFAULT_WIDTH)))
            }
            Term::Type(ty) => Some(Item::Type(*ty)),
            Term::Typed(ty, inner) => self.term(inner, width_of(*ty), inputs, flow),
            Term::Node {
                opcode,
                operands,
                conversion,
            } => {
                if let Some(condition) = Condition::named(opcode) {
                    return Some(Item::Condition(condition));
                }
                let width = self.own_width(term, inputs).or(wanted);
                let shared = operands.iter().find_map(|it| self.own_width(it, inputs));
                let of_operands = shared
                    .or(width)
                    .filter(|_| !has_own_type(opcode) || shared.is_some());
                let items = operands
                    .iter()
                    .map(|it| self.term(it, of_operands, inputs, flow));
                let operands: SmallVec<_> = items.collect::<Option<_>>()?;
                if opcode == "numbered_condition" {
                    return self.numbered_condition(&operands).map(Item::Condition);
                }
                let application = Application {
                    operands,
                    opcode: with_carry(opcode, flow),
                    promises: Promises::default(),
                    widths: SmallVec::from_elem(width.unwrap_or(DEFAULT_WIDTH), 1),
                    conversion: *conversion,
                    ty: None,
                    operand_types: SmallVec::new(),
                };
                let numbers = self.apply(&application, flow)?;
                Some(numbers.first().copied().map_or(Item::Nothing, Item::Number))
            }
        }
    }

    /// The width that a term has wherever it stands.
    fn own_width(&self, term: &Term, inputs: &[Item]) -> Option<u32> {
        match term {
            Term::Input(position) => match inputs.get(*position as usize)? {
                Item::Number(number) => Some(self.columns.width(*number)),
                _ => None,
            },
            Term::Typed(ty, _) => width_of(*ty),
            Term::Node {
                opcode, operands, ..
            } if !has_own_type(opcode) => {
                let alike = match opcode.as_str() {
                    "shl" | "srl" | "sra" | "rotl" | "rotr" => operands.get(..1)?,
                    "select" => operands.get(1..)?,
                    "select_cc" => operands.get(2..)?,
                    _ => operands,
                };
                alike.iter().find_map(|it| self.own_width(it, inputs))
            }
            _ => None,
        }
    }
}

/// Whether a node's result can have another type than its operands.
fn has_own_type(opcode: &str) -> bool {
    let resizes = opcode.ends_with("_extend") || opcode == "truncate";
    let compares = matches!(
        opcode,
        "setcc" | "test_flags" | "carry_bit" | "numbered_condition"
    );
    resizes || compares || matches!(opcode, "load" | "build_pair") || opcode.contains("::")
}

/// An instruction that adds leaves its carry in the flags, for the node that is glued to it.
fn with_carry<'a>(opcode: &'a str, flow: &Flow<'_>) -> &'a str {
    let makes_glue = flow.node.types.last().map(|ty| ty.edge_kind()) == Some(EdgeKind::Glue);
    match opcode {
        "add" if makes_glue && flow.node.types[0].edge_kind() == EdgeKind::Data => "addc",
        "sub" if makes_glue && flow.node.types[0].edge_kind() == EdgeKind::Data => "subc",
        _ => opcode,
    }
}
