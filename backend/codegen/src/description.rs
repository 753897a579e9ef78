//! What a target's `.td` file says. This is data, which the stages read.
//!
//! Loading checks all that the later stages rely on, so that a mistake in a description is an
//! error on its line rather than wrong code.

mod abi;
mod actions;
mod architecture;
mod check;
mod convention;
mod cpp;
mod demands;
mod derive;
mod expression;
mod features;
mod fields;
mod files;
mod flags;
mod heading;
mod instructions;
mod lookup;
mod machine_rules;
mod meaning;
mod nodes;
mod options;
mod pattern;
mod processor;
mod register_file;
mod registers;
mod relocations;
mod subtarget;
mod syntax;

use std::sync::Arc;

use dagdbg_ir::{DataLayout, Global, Module};
use dagdbg_tablegen::{Error, Location, Records};
use dagdbg_trace::{Architecture, InstructionInfo, Name, ValueType};

pub(crate) use abi::{Abi, Interrupts};
pub(crate) use actions::Action;
pub use architecture::{architecture_of_namespace, architecture_of_triple};
pub use check::TargetWarning;
pub(crate) use convention::{CcAction, CcCondition, Convention};
pub(crate) use demands::Scope;
pub(crate) use expression::{Computed, Expression, Fact};
pub(crate) use features::{Features, Requirement, Wishes};
pub use files::builtin_file;
pub(crate) use files::is_builtin_file;
pub(crate) use heading::Heading;
pub(crate) use instructions::{InstructionSet, OperandKind, Properties};
pub(crate) use machine_rules::{Inserter, OperandTest, Rule, Template, TemplateOperand, Tests};
pub(crate) use nodes::Intrinsic;
pub(crate) use pattern::{
    AddressTest, DagRule, Made, MadeNode, Matcher, NodeTest, Output, OutputInstruction, Pattern,
    Predicate, Test, Tree,
};
pub(crate) use registers::{ClassId, PhysReg, Registers, SubRegIndex};
pub(crate) use subtarget::Subtarget;
pub(crate) use syntax::{Piece, Syntax};

use crate::opcode::Opcode;
use crate::types::bits_of;
use fields::{Def, Loaded};
use lookup::Lookup;

pub(crate) struct Description {
    name: Name,
    /// Where its `Target` is defined.
    location: dagdbg_trace::Location,
    pub(crate) triple: Option<Name>,
    pub(crate) triple_features: Name,
    /// Until the description has one, it says only how wide an address is.
    pub(crate) layout: DataLayout,
    has_layout: bool,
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
    pub(crate) relocations: relocations::Relocations,
    pub(crate) rules: machine_rules::MachineRules,
    pub(crate) dag_rules: pattern::DagRules,
    pub(crate) patterns: pattern::Patterns,
    pub(crate) actions: actions::Actions,
    pub(crate) abi: Abi,
    pub(crate) options: options::Options,
    demands: demands::Demands,
    /// The classes whose values cannot be spilled, and so must be used at once, such as that of the flags.
    pub(crate) confined: Vec<ClassId>,
    /// The C++ that it has, which is not used.
    pub(crate) cpp: Vec<TargetWarning>,
    pub(crate) instruction_infos: Arc<[InstructionInfo]>,
    pub(crate) architecture: Arc<Architecture>,
}

impl Description {
    /// Reads the records of a file that begins at `start`.
    pub(crate) fn of(records: &Records, start: Location) -> Loaded<Self> {
        let mut definitions = Def::all(records, "Target");
        let missing = || Error::new(start, "nothing here is a `def` of class `Target`");
        let def = definitions.next().ok_or_else(missing)?;
        if let Some(second) = definitions.next() {
            return Err(second.error("a description has one `Target`; this is the second"));
        }
        let mut target = Self::read(records, def)?;
        target.architecture = target.read_architecture(records)?.into();
        target.derive_rules(records);
        flags::check(&target, records).map(|()| target)
    }

    fn read(records: &Records, def: Def<'_>) -> Loaded<Self> {
        let features = features::FeatureTable::read(records, def)?;
        let registers = Registers::read(records, def, &features)?;
        let nodes = nodes::Nodes::read(records)?;
        let relocations = relocations::Relocations::read(records)?;
        let instructions = InstructionSet::read(records, &registers, &features)?;
        let lookup = Lookup {
            records,
            target: def,
            features: &features,
            registers: &registers,
            nodes: &nodes,
            instructions: &instructions,
            relocations: &relocations,
        };
        let pointer_type = fields::pointer_type(records);
        let own_type = |field| match def.def(field)?.value_type()? {
            ty if ty == pointer_type => Ok(ty),
            _ => legal_type(def, field, &registers),
        };
        let jump_tables = def
            .has("MinimumJumpTableEntries")
            .then(|| def.count("MinimumJumpTableEntries"));
        let patterns = pattern::Patterns::read(&lookup)?;
        let rules = machine_rules::MachineRules::read(&lookup)?;
        Ok(Self {
            name: def.string("Name")?.into(),
            location: def.location(),
            triple: def.string("Triple").ok().map(Name::from),
            triple_features: def.string("TripleFeatures").unwrap_or_default().into(),
            layout: read_layout(def, pointer_type)?,
            has_layout: def.has("DataLayout"),
            pointer_type,
            boolean_type: own_type("BooleanType")?,
            shift_amount_type: own_type("ShiftAmountType")?,
            comment: def.string("CommentString")?.into(),
            function_alignment: def.alignment("FunctionAlignment")?,
            min_jump_table_entries: jump_tables.transpose()?.map(|count| count as usize),
            dag_rules: pattern::DagRules::read(&lookup)?,
            actions: actions::Actions::read(&lookup)?,
            abi: Abi::read(&lookup, &patterns)?,
            options: options::Options::read(&lookup)?,
            demands: demands::Demands::read(&lookup)?,
            cpp: cpp::find(&lookup, &rules)?,
            instruction_infos: instructions.infos(records, &registers),
            architecture: Arc::default(),
            confined: Vec::new(),
            patterns,
            rules,
            features,
            registers,
            nodes,
            instructions,
            relocations,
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
            || self
                .options
                .architectures
                .iter()
                .any(|it| it == architecture)
    }

    /// The register with this name in assembly, or with this other name in a constraint.
    pub(crate) fn register_named(&self, name: &str) -> Option<PhysReg> {
        let name = self.demands.numbered(name).unwrap_or(name);
        self.registers.named(name)
    }

    pub(crate) fn is_big_endian(&self) -> bool {
        self.layout.is_big_endian()
    }

    /// How many bytes a call pushes.
    pub(crate) fn return_address_size(&self) -> u64 {
        u64::from(self.options.pushes_return_address) * self.pointer_bytes()
    }

    /// Without threads, a thread-local variable is an ordinary one.
    pub(crate) fn has_threads(&self) -> bool {
        let key = (Opcode::GlobalTLSAddress, self.pointer_type);
        let setting = self.actions.operation(key, self.features.switched(""));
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

fn read_layout(def: Def<'_>, pointer_type: ValueType) -> Loaded<DataLayout> {
    let fallback = format!("p:{0}:{0}", bits_of(pointer_type));
    let layout = DataLayout::parse(def.string("DataLayout").unwrap_or(&fallback));
    layout.map_err(|error| def.error(format!("in `DataLayout`: {}", error.message)))
}

fn legal_type(def: Def<'_>, field: &str, registers: &Registers) -> Loaded<ValueType> {
    let ty = def.def(field)?.value_type()?;
    match registers.class_for(ty) {
        Some(_) => Ok(ty),
        None => Err(def.error(format!("`{field}` is {ty}, which no register class holds"))),
    }
}
