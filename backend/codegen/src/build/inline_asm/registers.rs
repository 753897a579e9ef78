//! Gives the operands of one statement of inline assembly their registers.

use dagdbg_trace::ValueType;

use super::constraints::{Choice, Constraint, Direction};
use crate::context::Context;
use crate::dag::Dag;
use crate::description::PhysReg;
use crate::fault::{Fault, Result};

pub(super) type Homes = Vec<(PhysReg, ValueType)>;

/// All registers here are whole ones.
pub(super) struct Picker<'a> {
    context: Context<'a>,
    frame_pointer: Option<PhysReg>,
    taken: Vec<PhysReg>,
    /// Those that hold only an input, which an output may overwrite if no other is left.
    shareable: Vec<PhysReg>,
}

impl<'a> Picker<'a> {
    /// The registers that constraints name are kept for those.
    pub(super) fn new(dag: &Dag<'a>, constraints: &[Constraint<'_>]) -> Self {
        let target = dag.context.target;
        let mentioned = constraints
            .iter()
            .filter_map(|constraint| match constraint.choice {
                Choice::Register(name) => target.register_named(name),
                _ => None,
            });
        Self {
            context: dag.context,
            frame_pointer: dag.frame.pointer,
            taken: mentioned.collect(),
            shareable: Vec::new(),
        }
    }

    /// A name that is no register of this target, such as `memory`, stands for nothing.
    pub(super) fn clobbered(&self, constraint: &Constraint<'_>) -> Result<Option<PhysReg>> {
        let Choice::Register(name) = constraint.choice else {
            return Ok(None);
        };
        match self.context.target.register_named(name) {
            register @ Some(_) if register == self.frame_pointer => Err(unusable(constraint)),
            register => Ok(register),
        }
    }

    /// A float goes in a register for floats only if the constraint asks for one.
    fn parts(&self, constraint: &Constraint<'_>, ty: ValueType) -> Option<(ValueType, u32)> {
        let target = self.context.target;
        let asks_for_floats = match constraint.choice {
            Choice::Register(name) => {
                let class = target
                    .register_named(name)
                    .and_then(|it| target.registers.class_of(it));
                class.is_some_and(|it| target.registers[it].holds_floats())
            }
            _ => constraint.letters().any(|it| it == 'f'),
        };
        let has_alternative = constraint.letters().any(|it| "rgX".contains(it));
        match asks_for_floats {
            true if ty.is_float() && target.is_legal(ty) => Some((ty, 1)),
            true if !has_alternative => None,
            _ => Some(target.integer_parts(ty)),
        }
    }

    /// One register for each part of a value of type `ty`.
    pub(super) fn pick(&mut self, constraint: &Constraint<'_>, ty: ValueType) -> Result<Homes> {
        let registers = &self.context.target.registers;
        let (part, count) = self
            .parts(constraint, ty)
            .ok_or_else(|| unusable(constraint))?;
        let class = registers
            .class_for(part)
            .ok_or_else(|| unusable(constraint))?;
        let frame_pointer = self.frame_pointer;
        let members = registers[class].members.iter().copied().filter(|member| {
            !self.context.is_reserved(*member) && Some(registers[*member].whole) != frame_pointer
        });
        let picked: Vec<_> = match constraint.choice {
            Choice::Register(name) => {
                let first = self.context.target.register_named(name);
                members
                    .skip_while(|it| Some(registers[*it].whole) != first)
                    .collect()
            }
            _ => {
                let may_share = constraint.direction == Direction::Output && !constraint.is_early;
                let is_in = |list: &[PhysReg], it: &PhysReg| list.contains(&registers[*it].whole);
                let free = members.clone().filter(|it| !is_in(&self.taken, it));
                free.chain(members.filter(|it| may_share && is_in(&self.shareable, it)))
                    .collect()
            }
        };
        let picked = picked
            .get(..count as usize)
            .ok_or_else(|| unusable(constraint))?;
        for whole in picked.iter().map(|register| registers[*register].whole) {
            self.shareable.retain(|other| *other != whole);
            if constraint.direction == Direction::Input && !self.taken.contains(&whole) {
                self.shareable.push(whole);
            }
            self.taken.push(whole);
        }
        let mut homes = Vec::from_iter(picked.iter().map(|register| (*register, part)));
        if self.context.target.is_big_endian() && !ty.is_fixed_vector() {
            homes.reverse();
        }
        Ok(homes)
    }
}

pub(super) fn unusable(constraint: &Constraint<'_>) -> Fault {
    let text = constraint.text.escape_debug();
    Fault::unsupported(format!(
        "the constraint `{text}` for this operand of inline assembly"
    ))
}
