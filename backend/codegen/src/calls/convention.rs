//! Runs a `CallingConv` to find where each argument goes.

use dagdbg_trace::ValueType;
use smallvec::SmallVec;

use super::Parameter;
use crate::description::{CcAction, CcCondition, Convention, Description, PhysReg};
use crate::fault::{Fault, Result};
use crate::types::bits_of;

pub(super) struct Assignment {
    pub(super) passings: Vec<Passing>,
    pub(super) stack_bytes: u64,
}

/// How one argument travels.
pub(super) enum Passing {
    Parts(SmallVec<[Slot; 2]>),
    /// The slot holds the address of a copy.
    Indirect(Slot),
    /// What it points at is copied to this offset on the stack.
    ByValue(u64),
}

#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub(super) ty: ValueType,
    pub(super) home: Home,
}

#[derive(Clone, Copy)]
pub(super) enum Home {
    Register(PhysReg),
    Stack(u64),
}

pub(super) fn assign(
    target: &Description,
    convention: &Convention,
    parameters: impl Iterator<Item = Parameter>,
    is_variadic: bool,
) -> Result<Assignment> {
    let mut assigner = Assigner {
        target,
        convention,
        is_variadic,
        taken: SmallVec::new(),
        stack_bytes: 0,
        has_overflowed: false,
        last_home: None,
    };
    let passings = parameters
        .map(|parameter| assigner.parameter(parameter))
        .collect::<Result<_>>()?;
    Ok(Assignment {
        passings,
        stack_bytes: assigner.stack_bytes,
    })
}

/// If they do not, the caller passes the address of some memory for them, as a first argument.
pub(crate) fn fit_result_registers(target: &Description, results: &[Parameter]) -> bool {
    results.is_empty() || assign_results(target, results.iter().copied()).is_ok()
}

/// Where `count` results of a legal type are returned.
pub(crate) fn result_registers(
    target: &Description,
    ty: ValueType,
    count: usize,
) -> Result<Vec<PhysReg>> {
    let homes = assign_results(target, std::iter::repeat_n(Parameter::plain(ty), count))?;
    Ok(homes
        .into_iter()
        .flatten()
        .map(|(register, _)| register)
        .collect())
}

/// Whether a variadic argument of this type is the address of a copy.
pub(crate) fn is_passed_indirectly(target: &Description, ty: ValueType) -> bool {
    let parameter = Parameter {
        is_variadic: true,
        ..Parameter::plain(ty)
    };
    let assignment = assign(target, &target.abi.arguments, [parameter].into_iter(), true);
    assignment.is_ok_and(|it| matches!(it.passings[..], [Passing::Indirect(_)]))
}

/// The register and its type for each part of each result.
pub(super) fn assign_results(
    target: &Description,
    results: impl Iterator<Item = Parameter>,
) -> Result<Vec<Vec<(PhysReg, ValueType)>>> {
    let in_register = |slot: &Slot| match slot.home {
        Home::Register(register) => Some((register, slot.ty)),
        Home::Stack(_) => None,
    };
    let in_registers = |passing: &Passing| match passing {
        Passing::Parts(slots) => slots.iter().map(in_register).collect(),
        _ => None,
    };
    let assignment = assign(target, &target.abi.results, results, false).ok();
    let registers =
        assignment.and_then(|assignment| assignment.passings.iter().map(in_registers).collect());
    registers.ok_or_else(|| Fault::target("a result does not fit the return registers"))
}

struct Assigner<'t> {
    target: &'t Description,
    convention: &'t Convention,
    is_variadic: bool,
    /// Whole registers.
    taken: SmallVec<[PhysReg; 16]>,
    stack_bytes: u64,
    /// Some part has gone to the stack for want of a register.
    has_overflowed: bool,
    /// Of the part that was placed last.
    last_home: Option<Home>,
}

/// The part that is being placed.
struct Part<'p> {
    parameter: Parameter,
    ty: ValueType,
    count: usize,
    earlier: &'p [Slot],
}

enum Decision {
    Home(Home),
    Indirect,
    ByValue(u64),
}

impl Assigner<'_> {
    fn parameter(&mut self, parameter: Parameter) -> Result<Passing> {
        let (ty, count) = self.target.passed_parts(parameter.ty);
        let mut slots = SmallVec::new();
        while slots.len() < count as usize {
            let mut part = Part {
                parameter,
                ty,
                count: count as usize,
                earlier: &slots,
            };
            match self.decide(&mut part)? {
                Decision::Home(home) => {
                    self.last_home = Some(home);
                    slots.push(Slot { ty: part.ty, home });
                }
                Decision::ByValue(offset) => return Ok(Passing::ByValue(offset)),
                Decision::Indirect => return self.address().map(Passing::Indirect),
            }
        }
        Ok(Passing::Parts(slots))
    }

    fn address(&mut self) -> Result<Slot> {
        let ty = self.target.pointer_type;
        match self.decide(&mut Part {
            parameter: Parameter::plain(ty),
            ty,
            count: 1,
            earlier: &[],
        })? {
            Decision::Home(home) => Ok(Slot { ty, home }),
            _ => Err(Fault::target(format!(
                "{} passes even an address indirectly",
                self.convention.name
            ))),
        }
    }

    fn decide(&mut self, part: &mut Part<'_>) -> Result<Decision> {
        let Convention { name, actions, .. } = self.convention;
        let decision = actions
            .iter()
            .find_map(|action| self.try_action(action, part));
        match decision {
            Some(Decision::Home(_)) if part.parameter.by_value.is_some() => Err(Fault::target(
                format!("{name} does not say how to pass a byval argument"),
            )),
            Some(decision) => Ok(decision),
            None => Err(Fault::target(format!(
                "{name} has no place for an argument of type {}",
                part.ty
            ))),
        }
    }

    fn try_action(&mut self, action: &CcAction, part: &mut Part<'_>) -> Option<Decision> {
        match action {
            CcAction::If(condition, action) => self
                .holds(condition, part)
                .then(|| self.try_action(action, part))?,
            CcAction::Promote(wider) => {
                part.ty = std::cmp::max_by_key(part.ty, *wider, |ty| bits_of(*ty));
                None
            }
            CcAction::PassIndirect => Some(Decision::Indirect),
            CcAction::PassByValue { size, align } => {
                let object = part.parameter.by_value?;
                let size = object.size.max(*size).checked_next_multiple_of(*align)?;
                Some(Decision::ByValue(
                    self.take_stack(size, object.align.max(*align)),
                ))
            }
            CcAction::AssignToRegister { registers, shadows } => {
                let position = registers
                    .iter()
                    .position(|register| self.is_free(*register))?;
                self.taken.extend(
                    shadows
                        .get(position)
                        .map(|shadow| self.target.registers[*shadow].whole),
                );
                Some(self.take_register(registers[position]))
            }
            CcAction::AssignToRegisterBlock(registers) => self.try_block(registers, part),
            CcAction::AssignToStack {
                size,
                align,
                shadows,
            } => {
                self.taken.extend(
                    shadows
                        .iter()
                        .map(|shadow| self.target.registers[*shadow].whole),
                );
                self.has_overflowed = true;
                let size = (*size).max(u64::from(bits_of(part.ty) / 8));
                Some(Decision::Home(Home::Stack(self.take_stack(size, *align))))
            }
        }
    }

    fn holds(&self, condition: &CcCondition, part: &Part<'_>) -> bool {
        match condition {
            CcCondition::Type(types) => types.contains(&part.ty),
            CcCondition::ByValue => part.parameter.by_value.is_some(),
            CcCondition::CalleeIsVariadic => self.is_variadic,
            CcCondition::ArgumentIsVariadic => part.parameter.is_variadic,
            CcCondition::FirstOfSeveralParts => part.count > 1 && part.earlier.is_empty(),
            CcCondition::WiderThan(bits) => match part.parameter.ty {
                ValueType::Vector { .. } => part.count as u32 * bits_of(part.ty) > *bits,
                scalar => bits_of(scalar) > *bits,
            },
        }
    }

    fn try_block(&mut self, registers: &[PhysReg], part: &Part<'_>) -> Option<Decision> {
        let free: Vec<_> = registers
            .iter()
            .copied()
            .filter(|register| self.is_free(*register))
            .collect();
        // The members of an aggregate are one block.
        let count = part.count + part.parameter.later_parts as usize;
        let takes_one = if part.earlier.is_empty() && !part.parameter.is_later_member {
            free.len() >= count || (count == 2 && !self.has_overflowed)
        } else {
            matches!(self.last_home, Some(Home::Register(_)))
        };
        Some(self.take_register(*free.first().filter(|_| takes_one)?))
    }

    fn is_free(&self, register: PhysReg) -> bool {
        !self.taken.contains(&self.target.registers[register].whole)
    }

    fn take_register(&mut self, register: PhysReg) -> Decision {
        self.taken.push(self.target.registers[register].whole);
        Decision::Home(Home::Register(register))
    }

    fn take_stack(&mut self, size: u64, align: u64) -> u64 {
        let offset = self
            .stack_bytes
            .checked_next_multiple_of(align)
            .unwrap_or(u64::MAX);
        self.stack_bytes = offset.saturating_add(size);
        offset
    }
}
