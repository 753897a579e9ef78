//! The parts of a meaning that work out values.

use dagdbg_trace::{BlockNumber, Conversion, Term, ValueType};
use smallvec::SmallVec;

use super::{Lowering, unreadable};
use crate::condition::Condition;
use crate::dialect::width_of;
use crate::float::FloatOperation;
use crate::operation::{Exact, Operation};
use crate::program::Stop;
use crate::simulator::code::{Action, Bits};
use crate::word::Sign::{Signed, Unsigned};

/// What a term stands for.
#[derive(Clone, Copy)]
pub(super) enum Item {
    Value(Bits),
    /// A constant, with its width unless its place decides that.
    Number(i64, Option<u32>),
    Block(BlockNumber),
    Condition(Condition),
    Type(ValueType),
    Nothing,
}

impl Item {
    fn width(&self) -> Option<u32> {
        match self {
            Self::Value(bits) => Some(bits.width),
            Self::Number(_, width) => *width,
            _ => None,
        }
    }
}

/// A node whose operands have been lowered.
pub(super) struct Node<'n> {
    pub(super) opcode: &'n str,
    pub(super) operands: &'n [Item],
    /// Of its result, if anything says.
    pub(super) width: Option<u32>,
    pub(super) conversion: Option<(Conversion, ValueType)>,
}

impl Lowering<'_> {
    /// The value of one of an instruction's results. A sum or a difference sets the flags too, if
    /// the instruction says that it writes them.
    pub(super) fn result(
        &mut self,
        term: &Term,
        width: u32,
        inputs: &[Item],
    ) -> Result<Bits, Stop> {
        let opcode = match term {
            Term::Node { opcode, .. } if self.now.defines_flags && opcode == "add" => Some("addc"),
            Term::Node { opcode, .. } if self.now.defines_flags && opcode == "sub" => Some("subc"),
            _ => None,
        };
        let item = self.term_as(opcode, term, Some(width), inputs)?;
        self.value(&item, Some(width))
    }

    /// `wanted` is the width of the place that the term stands in, if that has one.
    pub(super) fn term(
        &mut self,
        term: &Term,
        wanted: Option<u32>,
        inputs: &[Item],
    ) -> Result<Item, Stop> {
        self.term_as(None, term, wanted, inputs)
    }

    fn term_as(
        &mut self,
        other: Option<&str>,
        term: &Term,
        wanted: Option<u32>,
        inputs: &[Item],
    ) -> Result<Item, Stop> {
        match term {
            Term::Input(position) => inputs
                .get(*position as usize)
                .copied()
                .ok_or_else(unreadable),
            Term::Number(number) => Ok(Item::Number(*number, wanted)),
            Term::Register(name) => self
                .simulator
                .physical(name)
                .map(Item::Value)
                .ok_or_else(unreadable),
            Term::Type(ty) => Ok(Item::Type(*ty)),
            Term::Typed(ty, inner) => {
                let item = self.term(inner, Some(narrow_width(*ty)?), inputs)?;
                if let (Item::Value(bits), true) = (item, ty.is_float()) {
                    self.now.floats.push(bits.cell);
                }
                Ok(item)
            }
            Term::Node {
                opcode,
                operands,
                conversion,
            } => {
                if let Some(condition) = Condition::named(opcode) {
                    return Ok(Item::Condition(condition));
                }
                let width = self.own_width(term, inputs).or(wanted);
                let shared = operands.iter().find_map(|it| self.own_width(it, inputs));
                let of_operands = shared.or(width.filter(|_| !term.has_own_type()));
                let items = operands.iter().map(|it| self.term(it, of_operands, inputs));
                let operands: SmallVec<[_; 4]> = items.collect::<Result<_, _>>()?;
                self.node(&Node {
                    opcode: other.unwrap_or(opcode),
                    operands: &operands,
                    width,
                    conversion: *conversion,
                })
            }
        }
    }

    fn own_width(&self, term: &Term, inputs: &[Item]) -> Option<u32> {
        term.own_width(&|leaf| match leaf {
            Term::Input(position) => inputs.get(*position as usize)?.width(),
            Term::Register(name) => Some(self.simulator.physical(name)?.width),
            _ => None,
        })
    }

    /// A number that nothing gives a width is as wide as an address.
    pub(super) fn value(&mut self, item: &Item, wanted: Option<u32>) -> Result<Bits, Stop> {
        let address = self.simulator.stack_pointer().width;
        match *item {
            Item::Value(bits) => Ok(bits),
            Item::Number(number, width) => {
                Ok(self.number(number, width.or(wanted).unwrap_or(address)))
            }
            Item::Block(block) => {
                let label = self.label(block)?;
                Ok(self.number(label.cast_signed(), address))
            }
            _ => Err(unreadable()),
        }
    }

    fn node(&mut self, node: &Node<'_>) -> Result<Item, Stop> {
        if let Some(meaning) = self.simulator.meaning(node.opcode, node.operands.len()) {
            return self.term(meaning, node.width, node.operands);
        }
        if let Some(item) = self.known_now(node) {
            return Ok(item);
        }
        if self.effect(node)? {
            return Ok(Item::Nothing);
        }
        self.computed(node).map(Item::Value)
    }

    /// The nodes that take no step.
    fn known_now(&self, node: &Node<'_>) -> Option<Item> {
        match (node.opcode, node.operands) {
            ("numbered_condition", [Item::Number(code, _), choices @ ..]) => {
                choices.get(usize::try_from(*code).ok()?).copied()
            }
            ("numbered_condition", [condition, ..]) => Some(*condition),
            ("thread_pointer", _) => Some(Item::Number(0, node.width)),
            _ => None,
        }
    }

    fn computed(&mut self, node: &Node<'_>) -> Result<Bits, Stop> {
        let is_number = |item: &&Item| !matches!(item, Item::Condition(_) | Item::Type(_));
        let numbers = node.operands.iter().filter(is_number);
        let values = numbers.map(|it| self.value(it, None));
        let values: SmallVec<[_; 4]> = values.collect::<Result<_, _>>()?;
        let width = node.width.unwrap_or(self.simulator.stack_pointer().width);
        Ok(match (node.opcode, &values[..], node.operands.last()) {
            ("setcc", &[a, b], Some(&Item::Condition(test))) => self.compare(test, width, [a, b]),
            ("select_cc", &[a, b, yes, no], Some(&Item::Condition(test))) => {
                let holds = self.compare(test, 1, [a, b]);
                self.compute(Operation::Select, width, &[holds, yes, no])
            }
            ("test_flags", [], Some(&Item::Condition(test))) => {
                let holds = self.temporary(width);
                self.push(Action::TestFlags(holds.cell, test));
                holds
            }
            ("carry_bit", [flags, _], Some(Item::Number(0, _))) => {
                self.compute(Operation::Resize(Unsigned), 1, &[*flags])
            }
            ("sign_extend_inreg", &[value], Some(&Item::Type(ty))) => {
                let low = self.compute(Operation::Resize(Unsigned), narrow_width(ty)?, &[value]);
                self.compute(Operation::Resize(Signed), width, &[low])
            }
            ("rotl", &[value, count], _) => {
                self.compute(Operation::FunnelLeft, width, &[value, value, count])
            }
            ("rotr", &[value, count], _) => {
                self.compute(Operation::FunnelRight, width, &[value, value, count])
            }
            ("addc" | "adde", &[a, b], _) => {
                self.with_flags(Exact::Sum, [a, b], node.opcode == "adde")
            }
            ("subc" | "sube", &[a, b], _) => {
                self.with_flags(Exact::Difference, [a, b], node.opcode == "sube")
            }
            ("load", &[address], _) => self.load(address, width, node.conversion)?,
            ("next_address", [], _) => self.next_address()?,
            ("fneg" | "fabs" | "fcopysign", &[value, ..], _) => {
                self.with_sign(node.opcode, value, values[values.len() - 1])
            }
            _ => {
                let on_floats = FloatOperation::named(node.opcode)
                    .map(|(it, count)| (Operation::Float(it), count));
                let named = Operation::named(node.opcode)
                    .or(on_floats)
                    .filter(|(_, count)| *count == values.len() && *count > 0);
                self.compute(named.ok_or_else(unreadable)?.0, width, &values)
            }
        })
    }

    pub(super) fn compare(&mut self, test: Condition, width: u32, sides: [Bits; 2]) -> Bits {
        let operation = match self.now.floats.contains(&sides[0].cell) {
            true => Operation::Float(FloatOperation::Compare(test)),
            false => Operation::Compare(test),
        };
        self.compute(operation, width, &sides)
    }

    /// `last` is the operand that a `fcopysign` takes the sign of.
    fn with_sign(&mut self, opcode: &str, value: Bits, last: Bits) -> Bits {
        let sign_bit = self.number(1 << (value.width - 1), value.width);
        let flipped = match opcode {
            "fneg" => sign_bit,
            "fabs" => value,
            _ => self.compute(Operation::Xor, value.width, &[value, last]),
        };
        let flipped = self.compute(Operation::And, value.width, &[flipped, sign_bit]);
        self.compute(Operation::Xor, value.width, &[value, flipped])
    }

    pub(super) fn with_flags(
        &mut self,
        exact: Exact,
        [a, b]: [Bits; 2],
        takes_carry: bool,
    ) -> Bits {
        let flags = Bits {
            cell: self.code.flags,
            width: 64,
        };
        let carry = match (takes_carry, exact) {
            (false, _) => self.number(0, 1),
            (true, Exact::Sum) => self.compute(Operation::Resize(Unsigned), 1, &[flags]),
            (true, _) => {
                let one = self.number(1, 64);
                self.compute(Operation::Xor, 1, &[flags, one])
            }
        };
        self.now.flags = Some(Action::SetFlags {
            exact,
            operands: [a.cell, b.cell, carry.cell],
            width: a.width as u8,
        });
        self.compute(Operation::Wrapping(exact), a.width, &[a, b, carry])
    }

    pub(super) fn load(
        &mut self,
        address: Bits,
        width: u32,
        conversion: Option<(Conversion, ValueType)>,
    ) -> Result<Bits, Stop> {
        let in_memory = conversion.map_or(Ok(width), |(_, ty)| narrow_width(ty))?;
        let loaded = self.temporary(in_memory);
        self.push(Action::Load {
            to: loaded.cell,
            address: address.cell,
            size: size_of(in_memory)?,
        });
        Ok(match conversion {
            Some((Conversion::SignExtend, _)) => {
                self.compute(Operation::Resize(Signed), width, &[loaded])
            }
            Some((Conversion::AnyExtend, _)) => {
                self.compute(Operation::AnyExtend, width, &[loaded])
            }
            _ => Bits { width, ..loaded },
        })
    }
}

pub(super) fn narrow_width(ty: ValueType) -> Result<u32, Stop> {
    width_of(ty).filter(|it| *it <= 64).ok_or_else(unreadable)
}

pub(super) fn size_of(width: u32) -> Result<u8, Stop> {
    match width {
        8 | 16 | 32 | 64 => Ok((width / 8) as u8),
        _ => Err(unreadable()),
    }
}
