//! What a target's `.td` file says. This is data, which the stages read.
//!
//! Loading checks all that the later stages rely on, so that a mistake in a description is an
//! error on its line rather than wrong code.

mod abi;
mod actions;
mod architecture;
mod check;
mod expression;
mod features;
mod fields;
mod flags;
mod hooks;
mod instructions;
mod meaning;
mod nodes;
mod pattern;
mod processor;
mod registers;
mod syntax;
mod templates;
pub(crate) mod variant;

use std::sync::Arc;

use dagdbg_ir::{DataLayout, Global, Module};
use dagdbg_tablegen::{Error, Location, Records};
use dagdbg_trace::{Architecture, InstructionInfo, Name, TypeAction, ValueType};

pub(crate) use abi::{Abi, CcAction, CcCondition, Convention, Interrupts, Libcall};
pub(crate) use actions::Action;
pub use architecture::{architecture_of_namespace, architecture_of_triple};
pub use check::TargetWarning;
pub(crate) use expression::Expression;
pub(crate) use features::Features;
pub(crate) use hooks::{Hooks, Lookup};
pub(crate) use instructions::{InstructionSet, OperandKind, Properties};
pub(crate) use pattern::{
    Matcher, NodeTest, Number, Output, OutputInstruction, Pattern, Predicate, Test,
};
pub(crate) use registers::{ClassId, PhysReg, Registers, SubRegIndex};
pub(crate) use syntax::{Piece, Syntax};
pub(crate) use templates::{Alias, AliasTest, Template, TemplateOperand};

use crate::opcode::Opcode;
use crate::types::{bits_of, element_of, length_of, vector_of};
use fields::{Def, Loaded};

/// The text of `Target.td`, which every description includes.
pub(crate) const SHARED_CLASSES: &str = include_str!("../targets/Target.td");

/// Finds the hooks of a name, and binds them to the description that borrows them.
type Bind<'a> = &'a mut dyn FnMut(&str, &Lookup<'_>) -> Loaded<Arc<dyn Hooks>>;

pub(crate) struct Description {
    name: Name,
    /// Where its `Target` is defined.
    location: dagdbg_trace::Location,
    pub(crate) triple: Option<Name>,
    pub(crate) layout: DataLayout,
    pub(crate) pointer_type: ValueType,
    pub(crate) boolean_type: ValueType,
    pub(crate) shift_amount_type: ValueType,
    pub(crate) comment: Name,
    pub(crate) function_alignment: u64,
    /// `None` if a switch never gets a jump table.
    pub(crate) min_jump_table_entries: Option<usize>,
    pub(crate) features: features::FeatureTable,
    pub(crate) registers: Registers,
    pub(crate) nodes: nodes::Nodes,
    pub(crate) instructions: InstructionSet,
    pub(crate) templates: templates::Templates,
    pub(crate) patterns: pattern::Patterns,
    pub(crate) actions: actions::Actions,
    pub(crate) abi: Abi,
    pub(crate) hooks: Arc<dyn Hooks>,
    pub(crate) instruction_infos: Arc<[InstructionInfo]>,
    pub(crate) architecture: Arc<Architecture>,
}

impl Description {
    /// Reads the records of a file that begins at `start`.
    pub(crate) fn of(records: &Records, start: Location, bind: Bind<'_>) -> Loaded<Self> {
        let mut definitions = Def::all(records, "Target");
        let missing = || Error::new(start, "nothing here is a `def` of class `Target`");
        let def = definitions.next().ok_or_else(missing)?;
        if let Some(second) = definitions.next() {
            return Err(second.error("a description has one `Target`; this is the second"));
        }
        let mut target = Self::read(records, def, bind)?;
        target.architecture = target.read_architecture(records)?.into();
        flags::check(&target, records).map(|()| target)
    }

    fn read(records: &Records, def: Def<'_>, bind: Bind<'_>) -> Loaded<Self> {
        let layout = read_layout(def)?;
        let features = features::FeatureTable::read(records, def)?;
        let registers = Registers::read(records, def)?;
        let nodes = nodes::Nodes::read(records)?;
        let instructions = InstructionSet::read(records, &registers, &features)?;
        let lookup = Lookup::new(records, def, &registers, &nodes, &instructions);
        let hooks = bind(def.string("Hooks")?, &lookup)?;
        let pointer_type = ValueType::Integer(layout.pointer_bits());
        if registers.class_for(pointer_type).is_none() {
            return Err(def.error(format!("no register class holds pointers, {pointer_type}")));
        }
        Ok(Self {
            name: def.string("Name")?.into(),
            location: def.location(),
            triple: def.string("Triple").ok().map(Name::from),
            layout,
            pointer_type,
            boolean_type: legal_type(def, "BooleanType", &registers)?,
            shift_amount_type: legal_type(def, "ShiftAmountType", &registers)?,
            comment: def.string("CommentString")?.into(),
            function_alignment: def.alignment("FunctionAlignment")?,
            min_jump_table_entries: def
                .has("MinimumJumpTableEntries")
                .then(|| {
                    def.count("MinimumJumpTableEntries")
                        .map(|count| count as usize)
                })
                .transpose()?,
            templates: templates::Templates::read(&lookup)?,
            patterns: pattern::Patterns::read(&lookup, &features, &*hooks)?,
            actions: actions::Actions::read(&lookup, &features)?,
            abi: Abi::read(&lookup)?,
            instruction_infos: instructions.infos(records),
            architecture: Arc::default(),
            hooks,
            features,
            registers,
            nodes,
            instructions,
        })
    }

    /// The name that the description gives it.
    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// Whether IR with this triple is meant for it. IR without a triple suits every target.
    pub(crate) fn suits(&self, triple: &str) -> bool {
        let architecture = triple.split('-').next().unwrap_or_default();
        ["", self.name()].contains(&architecture)
            || self.hooks.architectures().contains(&architecture)
    }

    /// The register with this name in assembly, or with this other name in a constraint.
    pub(crate) fn register_named(&self, name: &str) -> Option<PhysReg> {
        let name = self.hooks.register_alias(name).unwrap_or(name);
        self.registers.named(name)
    }

    pub(crate) fn is_legal(&self, ty: ValueType) -> bool {
        match ty {
            ValueType::Integer(bits) => self.registers.legal_widths().contains(&bits),
            ValueType::Float(_) | ValueType::Vector { .. } => false,
            _ => true,
        }
    }

    /// The narrowest legal integer type that is wider than `bits`.
    pub(crate) fn wider_legal_type(&self, bits: u32) -> Option<ValueType> {
        let width = self
            .registers
            .legal_widths()
            .iter()
            .find(|&&width| width > bits)?;
        Some(ValueType::Integer(*width))
    }

    pub(crate) fn type_action(&self, ty: ValueType) -> TypeAction {
        match ty {
            ValueType::Integer(bits) => self.integer_action(bits),
            ValueType::Float(_) => TypeAction::Soften(ValueType::Integer(bits_of(ty))),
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

    /// The legal type that holds `ty` in registers, and how many of them it takes.
    pub(crate) fn register_parts(&self, ty: ValueType) -> (ValueType, u32) {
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
        let (part, _) = self.register_parts(ty);
        (part, bits_of(ty).div_ceil(bits_of(part)) * length_of(ty))
    }

    /// Without threads, a thread-local variable is an ordinary one.
    pub(crate) fn has_threads(&self) -> bool {
        let key = (Opcode::GlobalTLSAddress, self.pointer_type);
        let setting = self.actions.operation(key, self.features.switched([]));
        setting.is_none_or(|setting| setting.action != Action::Expand)
    }

    pub(crate) fn align_of(&self, module: &Module, variable: &Global) -> u64 {
        let usual = || self.layout.preferred_align(module, &variable.value_type);
        variable.align.unwrap_or_else(usual)
    }

    /// C's `int`.
    pub(crate) fn c_int(&self) -> ValueType {
        ValueType::Integer(bits_of(self.pointer_type).min(32))
    }

    pub(crate) fn pointer_bytes(&self) -> u64 {
        (bits_of(self.pointer_type) / 8).into()
    }

    pub(crate) fn stack_align(&self) -> u64 {
        self.layout.stack_align().unwrap_or(1).max(1)
    }
}

fn read_layout(def: Def<'_>) -> Loaded<DataLayout> {
    let layout = DataLayout::parse(def.string("DataLayout")?)
        .map_err(|error| def.error(format!("in `DataLayout`: {}", error.message)))?;
    if layout.is_big_endian() {
        return Err(def.error("only little-endian targets are supported"));
    }
    Ok(layout)
}

fn legal_type(def: Def<'_>, field: &str, registers: &Registers) -> Loaded<ValueType> {
    let ty = def.def(field)?.value_type()?;
    match registers.class_for(ty) {
        Some(_) => Ok(ty),
        None => Err(def.error(format!("`{field}` is {ty}, which no register class holds"))),
    }
}
