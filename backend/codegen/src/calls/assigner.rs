//! Runs the actions of a `CallingConv` on one argument after another.

use dagdbg_trace::{PassedAs, ValueType};
use smallvec::SmallVec;

use super::Parameter;
use super::convention::{Home, Passing, Placed, Slot};
use crate::description::{CcAction, CcCondition, Convention, PhysReg, Subtarget};
use crate::fault::{Fault, Result};
use crate::opcode::Extension;
use crate::types::{bits_of, element_of, length_of};

#[derive(Clone)]
pub(super) struct Assigner<'t> {
    target: &'t Subtarget<'t>,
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
struct Part {
    parameter: Parameter,
    ty: ValueType,
    form: PassedAs,
    count: u32,
    is_first: bool,
    /// It is a float, and the action is within a `CCIfType` that lists its type.
    is_listed: bool,
}

enum Decision {
    Home(Home),
    Indirect,
    ByValue(u64),
    /// Start again, with the value as one integer.
    Convert,
}

impl Part {
    fn new(parameter: Parameter, ty: ValueType, form: PassedAs) -> Self {
        Self {
            parameter,
            ty,
            form,
            count: 1,
            is_first: true,
            is_listed: false,
        }
    }
}

impl<'t> Assigner<'t> {
    pub(super) fn new(
        target: &'t Subtarget<'t>,
        convention: &'t Convention,
        is_variadic: bool,
    ) -> Self {
        Self {
            target,
            convention,
            is_variadic,
            taken: SmallVec::new(),
            stack_bytes: 0,
            has_overflowed: false,
            last_home: None,
        }
    }

    pub(super) fn stack_bytes(&self) -> u64 {
        self.stack_bytes
            .max(self.convention.homed.len() as u64 * self.target.pointer_bytes())
    }

    pub(super) fn parameter(&mut self, parameter: Parameter) -> Result<Passing> {
        if let Some(obstacle) = &self.convention.obstacle {
            return Err(Fault::target(obstacle.as_str()));
        }
        if parameter.is_variadic {
            self.pad_for(parameter)?;
        }
        self.unpadded(parameter)
    }

    fn unpadded(&mut self, parameter: Parameter) -> Result<Passing> {
        match self.floats(parameter)? {
            Some(placed) => Ok(Passing::Parts(placed)),
            None => self.integers(parameter, PassedAs::Integers),
        }
    }

    /// The callee lays the variadic words in a row, and looks for each value at an address that suits
    /// its type. So words are skipped up to such a place, whether or not the convention says so.
    fn pad_for(&mut self, parameter: Parameter) -> Result<()> {
        let layout = &self.target.layout;
        let align = match parameter.ty {
            ValueType::Integer(bits) => layout.integer_align(bits),
            ty if ty.is_float() => layout.float_align(bits_of(ty)),
            _ => return Ok(()),
        };
        let (align, word) = (
            align.min(self.target.stack_align()),
            self.target.pointer_bytes(),
        );
        if align <= word || !matches!(self.clone().unpadded(parameter)?, Passing::Parts(_)) {
            return Ok(());
        }
        let misalignment = self.clone().place_in_row()?.rem_euclid(align.cast_signed());
        for _ in 0..(align - misalignment.cast_unsigned()) % align / word {
            self.variadic_word()?;
        }
        Ok(())
    }

    /// The offset of the next variadic word from the stack's arguments. Registers lie below those.
    fn place_in_row(mut self) -> Result<i64> {
        let mut below = 0;
        loop {
            match self.variadic_word()? {
                Home::Register(_) => below += self.target.pointer_bytes().cast_signed(),
                Home::Stack(offset) => return Ok(offset.cast_signed() - below),
            }
        }
    }

    fn variadic_word(&mut self) -> Result<Home> {
        let word = Parameter {
            is_variadic: true,
            ..Parameter::plain(self.target.pointer_type)
        };
        Ok(self.word(word)?.home)
    }

    /// `None` if it has no floats, or the convention has no place for them as floats.
    fn floats(&mut self, parameter: Parameter) -> Result<Option<Placed>> {
        let (ty, form) = (element_of(parameter.ty), PassedAs::Floats);
        let mut slots = SmallVec::new();
        while ty.is_float() && slots.len() < length_of(parameter.ty) as usize {
            let mut part = Part::new(parameter, ty, form);
            match self.try_all(&self.convention.actions, &mut part) {
                Some(Decision::Home(home)) => slots.push(Slot { ty: part.ty, home }),
                _ if slots.is_empty() => break,
                _ => {
                    return Err(Fault::unsupported(
                        "a vector of which only some floats have registers",
                    ));
                }
            }
        }
        Ok((!slots.is_empty()).then_some(Placed { slots, form }))
    }

    fn integers(&mut self, parameter: Parameter, mut form: PassedAs) -> Result<Passing> {
        let whole = match form {
            PassedAs::Packed => ValueType::Integer(bits_of(parameter.ty) * length_of(parameter.ty)),
            _ => parameter.ty,
        };
        let (ty, count) = self.target.passed_parts(whole);
        let mut slots = SmallVec::<[_; 2]>::new();
        while slots.len() < count as usize {
            let is_first = slots.is_empty();
            let mut part = Part {
                count,
                is_first,
                ..Part::new(parameter, ty, form)
            };
            match self.decide(&mut part)? {
                Decision::Home(home) => {
                    (self.last_home, form) = (Some(home), part.form);
                    slots.push(Slot { ty: part.ty, home });
                }
                Decision::ByValue(offset) => return Ok(self.by_value(offset)),
                Decision::Indirect => {
                    let address = Parameter::plain(self.target.pointer_type);
                    return self.word(address).map(Passing::Indirect);
                }
                Decision::Convert => return self.integers(parameter, PassedAs::Packed),
            }
        }
        if self.target.is_big_endian() {
            slots
                .chunks_mut((count / length_of(whole)) as usize)
                .for_each(<[_]>::reverse);
        }
        Ok(Passing::Parts(Placed { slots, form }))
    }

    fn by_value(&self, offset: u64) -> Passing {
        let word = self.target.pointer_bytes();
        let words = (offset / word) as usize..self.stack_bytes.div_ceil(word) as usize;
        let homed = self
            .convention
            .homed
            .iter()
            .take(words.end)
            .skip(words.start);
        Passing::ByValue(offset, homed.copied().collect())
    }

    fn word(&mut self, parameter: Parameter) -> Result<Slot> {
        let ty = parameter.ty;
        match self.decide(&mut Part::new(parameter, ty, PassedAs::Integers))? {
            Decision::Home(home) => Ok(Slot { ty, home }),
            _ => Err(Fault::target(format!(
                "{} passes even an address indirectly",
                self.convention.name
            ))),
        }
    }

    fn decide(&mut self, part: &mut Part) -> Result<Decision> {
        let Convention { name, actions, .. } = self.convention;
        match self.try_all(actions, part) {
            Some(Decision::Home(_)) if part.parameter.by_value.is_some() => {
                let word = self.target.pointer_bytes();
                let remedy =
                    format!("Start its actions with CCIfByVal<CCPassByVal<{word}, {word}>>.");
                let fault =
                    Fault::target(format!("{name} does not say how to pass a byval argument"));
                Err(fault.with_details(vec![remedy]))
            }
            Some(decision) => Ok(decision),
            None => Err(Fault::target(format!(
                "{name} has no place for an argument of type {}",
                part.ty
            ))),
        }
    }

    fn try_all(&mut self, actions: &[CcAction], part: &mut Part) -> Option<Decision> {
        actions
            .iter()
            .find_map(|action| self.try_action(action, part))
    }

    fn try_action(&mut self, action: &CcAction, part: &mut Part) -> Option<Decision> {
        match action {
            CcAction::If(condition, wanted, action) if self.holds(condition, part) == *wanted => {
                let was_listed = part.is_listed;
                part.is_listed |= matches!(condition, CcCondition::Type(_));
                let decision = self.try_action(action, part);
                part.is_listed = was_listed;
                decision
            }
            CcAction::If(..) => None,
            CcAction::Delegate(actions) => self.try_all(actions, part),
            _ if part.form == PassedAs::Floats => self.place_float(action, part),
            CcAction::Promote(wider) | CcAction::PromoteToUpperBits(wider) => {
                let is_narrow = part.count == 1 && bits_of(part.parameter.ty) < bits_of(*wider);
                if matches!(action, CcAction::PromoteToUpperBits(_))
                    && is_narrow
                    && part.parameter.ty.is_scalar_integer()
                {
                    part.form = PassedAs::UpperBits;
                }
                part.ty = std::cmp::max_by_key(part.ty, *wider, |ty| bits_of(*ty));
                None
            }
            CcAction::BitConvert => {
                let is_due = part.is_first
                    && part.parameter.ty.is_fixed_vector()
                    && part.form != PassedAs::Packed;
                is_due.then_some(Decision::Convert)
            }
            CcAction::PassIndirect => Some(Decision::Indirect),
            CcAction::PassByValue { size, align } => {
                let object = part.parameter.by_value?;
                let size = object.size.max(*size).checked_next_multiple_of(*align)?;
                Some(Decision::ByValue(
                    self.take_stack(size, object.align.max(*align)),
                ))
            }
            _ => self.place(action, part).map(Decision::Home),
        }
    }

    /// The float takes the type of its register, which must have room for it.
    fn place_float(&mut self, action: &CcAction, part: &mut Part) -> Option<Decision> {
        let target = self.target;
        match action {
            _ if !part.is_listed => return None,
            CcAction::BitConvert => return Some(Decision::Convert),
            CcAction::AssignToRegister { registers, .. }
            | CcAction::AssignToRegisterBlock(registers) => {
                let ty = target.registers[target.registers.class_of(*registers.first()?)?].ty();
                (target.is_legal(ty) && bits_of(ty) >= bits_of(part.ty)).then_some(())?;
                let home = self.place(action, part)?;
                part.ty = ty;
                return Some(Decision::Home(home));
            }
            _ => {}
        }
        // Homed registers hold integers.
        let home = self
            .convention
            .homed
            .is_empty()
            .then(|| self.place(action, part));
        home.flatten().map(Decision::Home)
    }

    fn place(&mut self, action: &CcAction, part: &Part) -> Option<Home> {
        match action {
            CcAction::AssignToRegister { registers, shadows } => {
                let position = registers
                    .iter()
                    .position(|register| self.is_free(*register))?;
                if let Some(shadow) = shadows.get(position) {
                    self.take_register(*shadow);
                }
                Some(self.take_register(registers[position]))
            }
            CcAction::AssignToRegisterBlock(registers) => self.try_block(registers, part),
            CcAction::AssignToStack {
                size,
                align,
                shadows,
            } => {
                for shadow in shadows {
                    self.take_register(*shadow);
                }
                self.has_overflowed = true;
                Some(self.stack_slot(part, *size, *align))
            }
            _ => None,
        }
    }

    fn stack_slot(&mut self, part: &Part, size: u64, align: u64) -> Home {
        let own = u64::from(bits_of(part.ty) / 8);
        let offset = self.take_stack(size.max(own), if align == 0 { own } else { align });
        let homed = self
            .convention
            .homed
            .get((offset / self.target.pointer_bytes()) as usize);
        match homed {
            Some(register) => Home::Register(*register),
            None if self.target.is_big_endian() => {
                Home::Stack(offset.saturating_add(size.saturating_sub(own)))
            }
            None => Home::Stack(offset),
        }
    }

    fn holds(&self, condition: &CcCondition, part: &Part) -> bool {
        let parameter = &part.parameter;
        match condition {
            CcCondition::Type(types) => types.contains(&part.ty),
            CcCondition::ByValue => parameter.by_value.is_some(),
            CcCondition::InRegister => parameter.is_in_register,
            CcCondition::StructResult => parameter.is_struct_result,
            CcCondition::SignExtended => parameter.extension == Extension::Sign,
            CcCondition::ZeroExtended => parameter.extension == Extension::Zero,
            CcCondition::Vector => parameter.ty.is_fixed_vector(),
            CcCondition::CalleeIsVariadic => self.is_variadic,
            CcCondition::ArgumentIsVariadic => parameter.is_variadic,
            CcCondition::FirstOfSeveralParts => part.count > 1 && part.is_first,
            CcCondition::WiderThan(bits) => match parameter.ty {
                ValueType::Vector { .. } => part.count * bits_of(part.ty) > *bits,
                scalar => bits_of(scalar) > *bits,
            },
            CcCondition::Holds(requirement) => requirement.holds(self.target.features),
        }
    }

    fn try_block(&mut self, registers: &[PhysReg], part: &Part) -> Option<Home> {
        let free = Vec::from_iter(
            registers
                .iter()
                .copied()
                .filter(|register| self.is_free(*register)),
        );
        // The members of an aggregate are one block.
        let count = (part.count + part.parameter.later_parts) as usize;
        let takes_one = if part.is_first && !part.parameter.is_later_member {
            free.len() >= count || (count == 2 && !self.has_overflowed)
        } else {
            matches!(self.last_home, Some(Home::Register(_)))
        };
        Some(self.take_register(*free.first().filter(|_| takes_one)?))
    }

    fn is_free(&self, register: PhysReg) -> bool {
        !self.taken.contains(&self.target.registers[register].whole)
    }

    fn take_register(&mut self, register: PhysReg) -> Home {
        self.taken.push(self.target.registers[register].whole);
        Home::Register(register)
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
