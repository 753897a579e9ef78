//! A target as one function has it: with its features, and so with its types and its ABI.

use std::ops::Deref;

use dagdbg_trace::{Name, TypeAction, ValueType};

use super::demands::{Refusal, Scope};
use super::{Description, Features, PhysReg, Wishes};
use crate::types::{bits_of, element_of, length_of, vector_of};

pub(crate) struct Subtarget<'d> {
    description: &'d Description,
    pub(crate) features: Features,
    /// The registers that the program keeps for itself.
    pub(crate) reserved: Vec<PhysReg>,
    /// Those that a function must leave as it found them.
    pub(crate) callee_saved: Vec<PhysReg>,
    /// The whole registers of which a call changes no part that is in use.
    pub(crate) preserved: Vec<PhysReg>,
    /// What the IR asks for and the target cannot give.
    pub(crate) refusals: Vec<Refusal>,
    legal_floats: Vec<ValueType>,
}

impl Deref for Subtarget<'_> {
    type Target = Description;

    fn deref(&self) -> &Description {
        self.description
    }
}

impl<'d> Subtarget<'d> {
    pub(crate) fn new(description: &'d Description, wishes: &Wishes<'_>) -> Self {
        let is_own_ir = description.suits(wishes.module.triple().unwrap_or_default());
        let features = description.features.of_function(wishes, is_own_ir);
        let mut subtarget = Self::with_features(description, features);
        if is_own_ir {
            let (demands, registers) = (&description.demands, &description.registers);
            subtarget.reserved = demands.reserved(wishes, registers, &mut subtarget.refusals);
        }
        subtarget
    }

    pub(super) fn with_features(description: &'d Description, features: Features) -> Self {
        let registers = &description.registers;
        let float_classes = registers
            .classes()
            .filter(|it| it.requirement.holds(features));
        let float_classes = Vec::from_iter(float_classes.filter(|it| it.holds_floats()));
        let lists = description.abi.callee_saved.iter();
        let lists = lists.filter(|(requirement, _)| requirement.holds(features));
        let listed = Vec::from_iter(lists.flat_map(|(_, list)| list).copied());
        let is_part_of_listed =
            |it: &PhysReg| registers[*it].whole != *it && listed.contains(&registers[*it].whole);
        let callee_saved =
            Vec::from_iter(listed.iter().copied().filter(|it| !is_part_of_listed(it)));
        let is_all_of_it = |part: &&PhysReg| {
            let whole = registers[**part].whole;
            let is_off = || {
                registers
                    .class_of(whole)
                    .is_none_or(|it| !registers[it].requirement.holds(features))
            };
            **part == whole || is_off()
        };
        let is_link = |it: &&PhysReg| description.options.link_register == Some(**it);
        let preserved = callee_saved
            .iter()
            .filter(|it| is_all_of_it(it) && !is_link(it));
        let types = float_classes.iter().flat_map(|class| &class.types);
        Self {
            description,
            features,
            reserved: Vec::new(),
            preserved: preserved.map(|it| registers[*it].whole).collect(),
            callee_saved,
            refusals: description.demands.refusals(features).collect(),
            legal_floats: types.copied().filter(|ty| ty.is_float()).collect(),
        }
    }

    pub(crate) fn refusal(&self, applies: impl Fn(&Scope) -> bool) -> Option<&Refusal> {
        self.refusals.iter().find(|it| applies(&it.scope))
    }

    pub(crate) fn feature_names(&self) -> Vec<Name> {
        self.description.features.names(self.features)
    }

    /// The switches that would make a requirement hold, as `-mattr` takes them.
    pub(crate) fn switches_for(&self, requirement: super::Requirement) -> String {
        self.description
            .features
            .missing(requirement, self.features)
    }

    pub(crate) fn has_legal_floats(&self) -> bool {
        !self.legal_floats.is_empty()
    }

    pub(crate) fn is_legal(&self, ty: ValueType) -> bool {
        match ty {
            ValueType::Integer(bits) => self.registers.legal_widths().contains(&bits),
            ValueType::Float(_) => self.legal_floats.contains(&ty),
            ValueType::Vector { .. } => false,
            _ => true,
        }
    }

    pub(crate) fn type_action(&self, ty: ValueType) -> TypeAction {
        match ty {
            ValueType::Integer(bits) => self.integer_action(bits),
            ValueType::Float(_) if !self.is_legal(ty) => {
                TypeAction::Soften(ValueType::Integer(bits_of(ty)))
            }
            ValueType::Vector { count: 1, .. } => TypeAction::Scalarize(element_of(ty)),
            ValueType::Vector { count, .. } if count.is_power_of_two() => {
                TypeAction::Split(vector_of(element_of(ty), count / 2))
            }
            ValueType::Vector { count, .. } => {
                TypeAction::Widen(vector_of(element_of(ty), count.next_power_of_two()))
            }
            _ => TypeAction::Legal,
        }
    }

    /// The legal type that holds `ty` in registers, and how many of them it takes.
    pub(crate) fn register_parts(&self, ty: ValueType) -> (ValueType, u32) {
        match self.has_legal_floats() && self.legal_floats.contains(&element_of(ty)) {
            true => (element_of(ty), length_of(ty)),
            false => self.integer_parts(ty),
        }
    }
}

impl Description {
    /// The narrowest legal integer type that is wider than `bits`.
    pub(crate) fn wider_legal_type(&self, bits: u32) -> Option<ValueType> {
        let mut widths = self.registers.legal_widths().iter();
        widths
            .find(|&&width| width > bits)
            .copied()
            .map(ValueType::Integer)
    }

    fn integer_action(&self, bits: u32) -> TypeAction {
        if self.registers.legal_widths().contains(&bits) {
            TypeAction::Legal
        } else if let Some(wider) = self.wider_legal_type(bits) {
            TypeAction::Promote(wider)
        } else if bits.is_power_of_two() {
            TypeAction::Expand(ValueType::Integer(bits / 2))
        } else {
            TypeAction::Promote(ValueType::Integer(bits.next_power_of_two()))
        }
    }

    /// The legal integer type that holds the bits of `ty`, and how many of them it takes.
    pub(crate) fn integer_parts(&self, ty: ValueType) -> (ValueType, u32) {
        let (mut bits, mut count) = (bits_of(ty), length_of(ty));
        loop {
            match self.integer_action(bits) {
                TypeAction::Promote(wider) => bits = bits_of(wider),
                TypeAction::Expand(half) => (bits, count) = (bits_of(half), count * 2),
                _ => return (ValueType::Integer(bits), count),
            }
        }
    }

    /// The same in a call, which leaves out the parts that only round the width up.
    pub(crate) fn passed_parts(&self, ty: ValueType) -> (ValueType, u32) {
        let (part, _) = self.integer_parts(ty);
        (part, bits_of(ty).div_ceil(bits_of(part)) * length_of(ty))
    }
}
