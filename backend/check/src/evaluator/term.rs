//! The terms that the meanings of instructions and of a target's nodes are made of.

use dagdbg_trace::{EdgeKind, Register, Term};
use smallvec::SmallVec;

use super::{Application, Evaluator, Flow, Item};
use crate::condition::Condition;
use crate::dialect::width_of;
use crate::operation::Promises;

/// For a number that nothing gives a type.
const DEFAULT_WIDTH: u32 = 64;

impl Evaluator<'_> {
    /// A part of the meaning of `node`. `wanted` is the width of the place that the term stands in,
    /// if that has one.
    pub(super) fn term(
        &mut self,
        term: &Term,
        wanted: Option<u32>,
        node: &Application<'_>,
        flow: &mut Flow<'_>,
    ) -> Option<Item> {
        match term {
            Term::Input(position) => node.operands.get(*position as usize).cloned(),
            Term::Number(number) => {
                let width = wanted.unwrap_or(DEFAULT_WIDTH);
                Some(Item::Number(self.columns.constant(width, (*number).into())))
            }
            Term::Register(name) => Some(match flow.written(name) {
                Some(value) => Item::Number(value),
                None => Item::Register(
                    Register::Physical(name.clone()),
                    wanted.unwrap_or(DEFAULT_WIDTH),
                ),
            }),
            Term::Node {
                opcode, operands, ..
            } if opcode == "set" => {
                let [Term::Register(name), value] = &operands[..] else {
                    return None;
                };
                let Item::Number(value) = self.term(value, None, node, flow)? else {
                    return None;
                };
                flow.write(name, value);
                Some(Item::Nothing)
            }
            Term::Type(ty) => Some(Item::Type(*ty)),
            Term::Typed(ty, inner) => self.term(inner, width_of(*ty), node, flow),
            Term::Node {
                opcode, operands, ..
            } if opcode == "pick" => {
                let (number, choices) = operands.split_first()?;
                let Item::Number(number) = self.term(number, None, node, flow)? else {
                    return None;
                };
                let choice = choices.get(self.columns.as_constant(number)? as usize)?;
                self.term(choice, wanted, node, flow)
            }
            Term::Node { opcode, .. } if opcode == "target_flags" => {
                self.term(&Term::Number(node.target_flags.into()), wanted, node, flow)
            }
            Term::Node {
                opcode,
                operands,
                conversion,
            } => {
                if let Some(condition) = Condition::named(opcode) {
                    return Some(Item::Condition(condition));
                }
                let width = self.own_width(term, node).or(wanted);
                let alike = alike_operands(opcode, operands).iter();
                let shared = alike
                    .chain(operands)
                    .find_map(|it| self.own_width(it, node));
                let of_operands = shared
                    .or(width)
                    .filter(|_| !has_own_type(opcode) || shared.is_some());
                let items = operands
                    .iter()
                    .map(|it| self.term(it, of_operands, node, flow));
                let type_of = |term: &Term| match term {
                    Term::Input(position) => node.operand_type(*position as usize),
                    Term::Typed(ty, _) => Some(*ty),
                    _ => None,
                };
                let operand_types = operands.iter().map(type_of).collect();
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
                    operand_types,
                    target_flags: 0,
                };
                let numbers = self.apply(&application, flow)?;
                Some(numbers.first().copied().map_or(Item::Nothing, Item::Number))
            }
        }
    }

    /// The width that a term has wherever it stands.
    fn own_width(&self, term: &Term, node: &Application<'_>) -> Option<u32> {
        match term {
            Term::Input(position) => match node.operands.get(*position as usize)? {
                Item::Number(number) => Some(self.columns.width(*number)),
                _ => None,
            },
            Term::Typed(ty, _) => width_of(*ty),
            Term::Node {
                opcode, operands, ..
            } if !has_own_type(opcode) => {
                let mut alike = alike_operands(opcode, operands).iter();
                alike.find_map(|it| self.own_width(it, node))
            }
            _ => None,
        }
    }
}

/// The operands that are as wide as a node's result, unless that has a type of its own.
fn alike_operands<'t>(opcode: &str, operands: &'t [Term]) -> &'t [Term] {
    let alike = match opcode {
        "shl" | "srl" | "sra" | "rotl" | "rotr" => operands.get(..1),
        "fshl" | "fshr" => operands.get(..2),
        "select" | "pick" => operands.get(1..),
        "select_cc" => operands.get(2..),
        _ => None,
    };
    alike.unwrap_or(operands)
}

/// Whether a node's result can have another type than its operands.
fn has_own_type(opcode: &str) -> bool {
    let converts = opcode.starts_with("fp_") || opcode.ends_with("_to_fp");
    let resizes = converts || opcode.ends_with("_extend") || opcode == "truncate";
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
