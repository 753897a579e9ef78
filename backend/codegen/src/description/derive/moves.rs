//! Finds the copies, the additions, and the loads and stores that can serve a frame.

use dagdbg_trace::Term;

use super::{COPYING, Candidate, Find, Leaf, node, untyped};
use crate::description::OperandKind;
use crate::description::expression::{Computed, Expression};
use crate::description::machine_rules::{OperandTest, TemplateOperand};
use crate::opcode::{MachineOpcode, Request};
use crate::types::bits_of;

impl Candidate<'_> {
    pub(super) fn copy(&self, result: &Term) -> Option<Find> {
        let find = self.pass(self.find(MachineOpcode::COPY, COPYING), 0, 0);
        let zero = self
            .target
            .registers
            .constant()
            .map(TemplateOperand::Register);
        let (rank, from, other) = match (self.leaf(result), self.binary(result)) {
            (Some(Leaf::Fixed(from)), _) => {
                return Some(find.testing(1, OperandTest::Register(from)));
            }
            (Some(Leaf::Register(from)), _) => (0, from, None),
            (
                _,
                Some(("add" | "or" | "xor" | "sub", Leaf::Register(from), Leaf::Immediate(at))),
            ) => (
                1,
                from,
                Some((at, TemplateOperand::Number(Computed::Literal(0)))),
            ),
            (_, Some(("or" | "add", Leaf::Register(from), Leaf::Register(at))))
                if zero.is_some() =>
            {
                (2, from, zero.map(|zero| (at, zero)))
            }
            (_, Some(("or" | "and" | "fcopysign", Leaf::Register(from), Leaf::Register(at)))) => {
                (3, from, Some((at, TemplateOperand::Copied(1))))
            }
            _ => return None,
        };
        let find = Find {
            rank,
            ..self.pass(find, 1, from)
        };
        let is_tied = self
            .definition
            .operands
            .iter()
            .any(|it| it.tied_to.is_some());
        let find = other
            .into_iter()
            .fold(find, |find, (at, operand)| find.with(at, operand));
        (!is_tied && self.width(from) == self.width(0)).then_some(find)
    }

    fn width(&self, position: usize) -> Option<u32> {
        match self.kind(position) {
            OperandKind::Register(class) => Some(bits_of(self.target.registers[*class].ty())),
            _ => None,
        }
    }

    pub(super) fn addition(&self, result: &Term) -> Option<Find> {
        let (opcode, Leaf::Register(left), right) = self.binary(result)? else {
            return None;
        };
        let start = |request: Request, about| {
            let find = self.pass(self.pass(self.find(request.opcode(), about), 0, 0), 1, left);
            match self.definition.operands[left].tied_to {
                Some(_) => find.testing(1, OperandTest::SameAs(0)),
                None => find,
            }
        };
        let offset = || start(Request::AddOffset, ("add-offset", "adds a number"));
        Some(match (opcode, right) {
            _ if self.width(0) != Some(bits_of(self.target.pointer_type)) => return None,
            ("add", Leaf::Register(right)) if self.definition.operands[right].tied_to.is_none() => {
                self.pass(
                    start(
                        Request::AddRegisters,
                        ("add-registers", "adds two registers"),
                    ),
                    2,
                    right,
                )
            }
            ("add", Leaf::Immediate(right)) => Find {
                rank: 1,
                ..self.pass(offset(), 2, right)
            },
            ("sub", Leaf::Immediate(right)) => {
                let OperandKind::Immediate { range, .. } = self.kind(right) else {
                    return None;
                };
                let negated = Expression::parse("-Imm").ok()?;
                let negated = Computed::Transformed(negated, Computed::Variable(2).into());
                let downwards = OperandTest::Within(-*range.end()..=-1);
                offset()
                    .testing(2, downwards)
                    .with(right, TemplateOperand::Number(negated))
            }
            _ => return None,
        })
    }

    /// Hands the base and the offset of a spill or a reload to the operands of an address.
    fn address(&self, find: Find, address: &Term) -> Option<Find> {
        match (self.leaf(address), self.binary(address)) {
            (Some(Leaf::Register(base)), _) => {
                let find = find.with(base, TemplateOperand::Copied(1));
                Some(Find {
                    rank: 1,
                    ..find.testing(2, OperandTest::Within(0..=0))
                })
            }
            (_, Some(("add", Leaf::Register(base), Leaf::Immediate(offset)))) => {
                Some(self.pass(find.with(base, TemplateOperand::Copied(1)), 2, offset))
            }
            _ => None,
        }
    }

    pub(super) fn reload(&self, result: &Term) -> Option<Find> {
        let ("load", [address]) = node(result)? else {
            return None;
        };
        let find = self.find(
            Request::Reload.opcode(),
            ("reload", "loads a whole register"),
        );
        self.address(self.pass(find, 0, 0), address)
    }

    pub(super) fn spill(&self, effect: &Term) -> Option<Find> {
        let ("store", [value, address]) = node(effect)? else {
            return None;
        };
        let Leaf::Register(value) = self.leaf(value)? else {
            return None;
        };
        let find = self.find(
            Request::Spill.opcode(),
            ("spill", "stores a whole register"),
        );
        self.address(self.pass(find, 0, value), address)
    }

    pub(super) fn plain_effect(&self, effect: &Term) -> Option<Find> {
        match node(effect)? {
            ("nothing", []) => Some(self.find(
                Request::NoOperation.opcode(),
                ("fill-with-nop", "does nothing"),
            )),
            ("set", [to, from]) => match (self.leaf(to)?, self.leaf(from)?) {
                (Leaf::Fixed(to), Leaf::Register(from)) => {
                    let find = self
                        .find(MachineOpcode::COPY, COPYING)
                        .testing(0, OperandTest::Register(to));
                    Some(self.pass(find, 1, from))
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// How far a term is above the stack pointer.
    fn above_stack_pointer(&self, term: &Term) -> Option<i64> {
        match (self.leaf(term), self.binary(term)) {
            (leaf @ Some(_), _) if leaf == self.stack_pointer() => Some(0),
            (_, Some((_, base, _))) if Some(base) != self.stack_pointer() => None,
            (_, Some(("add", _, Leaf::Number(bytes)))) => Some(bytes),
            (_, Some(("sub", _, Leaf::Number(bytes)))) => bytes.checked_neg(),
            _ => None,
        }
    }

    fn moves_stack_pointer(&self, effect: &Term) -> Option<i64> {
        let ("set", [register, value]) = node(effect)? else {
            return None;
        };
        self.above_stack_pointer(register).filter(|it| *it == 0)?;
        self.above_stack_pointer(value)
    }

    pub(super) fn push(&self, store: &Term, moving: &Term) -> Option<Find> {
        let ("store", [value, address]) = node(store)? else {
            return None;
        };
        let Leaf::Register(value) = self.leaf(value)? else {
            return None;
        };
        let down = Some(-i64::from(self.width(value)? / 8));
        let is_push =
            self.above_stack_pointer(address) == down && self.moves_stack_pointer(moving) == down;
        let find = self.find(
            Request::PushRegister.opcode(),
            ("push", "pushes a register"),
        );
        is_push.then(|| self.pass(find, 0, value))
    }

    pub(super) fn pop(&self, result: &Term, moving: &Term) -> Option<Find> {
        let ("load", [address]) = node(result)? else {
            return None;
        };
        let up = Some(i64::from(self.width(0)? / 8));
        let is_pop =
            self.above_stack_pointer(address) == Some(0) && self.moves_stack_pointer(moving) == up;
        let find = self.find(Request::PopRegister.opcode(), ("pop", "pops a register"));
        is_pop.then(|| self.pass(find, 0, 0))
    }

    /// The registers that it adds an immediate to, each with that immediate.
    pub(super) fn offsets(&self) -> impl Iterator<Item = (usize, usize)> {
        let mut waiting =
            Vec::from_iter(self.semantics.results.iter().chain(&self.semantics.effects));
        std::iter::from_fn(move || {
            loop {
                let term = untyped(waiting.pop()?);
                match (self.binary(term), term) {
                    (Some(("add", Leaf::Register(base), Leaf::Immediate(offset))), _) => {
                        return Some((base, offset));
                    }
                    (_, Term::Node { operands, .. }) => waiting.extend(operands),
                    _ => {}
                }
            }
        })
    }
}
