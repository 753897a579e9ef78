//! Physical registers and their classes.

use std::ops::Index;

use dagdbg_tablegen::{Dag, RecordId, Records, Value};
use dagdbg_trace::{Location, Name, ValueType};
use rustc_hash::FxHashMap;

use super::features::{FeatureTable, Requirement};
use super::fields::{Def, Loaded, pointer_type};
use crate::types::bits_of;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct PhysReg(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ClassId(u32);

/// Names a part of a register, such as its low byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SubRegIndex(pub(crate) u32);

pub(crate) struct Register {
    /// In lower case, as dumps print it.
    pub(crate) name: Name,
    pub(crate) assembly_name: Name,
    pub(crate) is_constant: bool,
    /// The widest register that contains it. Two registers overlap if they have the same one.
    pub(crate) whole: PhysReg,
    is_reserved: bool,
    other_names: Vec<Name>,
    parts: Vec<(SubRegIndex, PhysReg)>,
}

pub(crate) struct Class {
    /// In lower case, as dumps print it.
    pub(crate) name: Name,
    /// What a dump has after a virtual register: `:gpr`.
    pub(crate) suffix: Name,
    pub(crate) types: Vec<ValueType>,
    pub(crate) members: Vec<PhysReg>,
    pub(crate) spill_align: u64,
    pub(crate) location: Location,
    pub(super) requirement: Requirement,
}

#[derive(Default)]
pub(crate) struct Registers {
    registers: Vec<Register>,
    classes: Vec<Class>,
    /// The name and the width of each subregister index.
    parts: Vec<(Name, u32)>,
    legal_widths: Vec<u32>,
    /// The position of each register, class and subregister index in its list.
    positions: FxHashMap<RecordId, u32>,
}

impl PhysReg {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

impl Class {
    /// The type that fills a member.
    pub(crate) fn ty(&self) -> ValueType {
        self.types[0]
    }

    pub(crate) fn holds_floats(&self) -> bool {
        self.types.iter().any(|ty| ty.is_float())
    }
}

impl Registers {
    pub(super) fn read(
        records: &Records,
        target: Def<'_>,
        features: &FeatureTable,
    ) -> Loaded<Self> {
        let mut table = Self::default();
        for class in ["Register", "RegisterClass", "SubRegIndex"] {
            table.positions.extend(records.derived_from(class).zip(0..));
        }
        let indices = Def::all(records, "SubRegIndex");
        let part = |def: Def<'_>| Ok((def.name().into(), def.count("Size")?));
        table.parts = indices.map(part).collect::<Loaded<_>>()?;
        for def in Def::all(records, "Register") {
            table.registers.push(table.read_register(def)?);
        }
        // A part is defined before its whole, so this order reaches parts of parts.
        for index in (0..table.registers.len()).rev() {
            let Register {
                whole, ref parts, ..
            } = table.registers[index];
            for (_, part) in parts.clone() {
                table.registers[part.index()].whole = whole;
            }
        }
        let mut reserved = table.list(target, "ReservedRegs")?;
        reserved.extend(
            target
                .optional_def("StackPointer")
                .map(|it| table.register(it))
                .transpose()?,
        );
        for reserved in reserved {
            let whole = table[reserved].whole;
            table.registers[whole.index()].is_reserved = true;
        }
        for def in Def::all(records, "RegisterClass") {
            table.classes.push(table.read_class(def, features)?);
        }
        let types = table.classes.iter().flat_map(|class| &class.types);
        table.legal_widths = types
            .filter(|ty| !ty.is_float())
            .filter_map(|ty| ty.scalar_size_in_bits())
            .collect();
        table.legal_widths.sort_unstable();
        table.legal_widths.dedup();
        Ok(table)
    }

    fn read_register(&self, def: Def<'_>) -> Loaded<Register> {
        let indices = def.defs("SubRegIndices")?;
        let mut sizes = Vec::from_iter(indices.iter().filter_map(|index| index.int("Size").ok()));
        sizes.sort_unstable();
        let has_upper_part = indices.iter().any(|index| index.int("Offset") != Ok(0));
        if has_upper_part || sizes.windows(2).any(|pair| pair[0] == pair[1]) {
            return Err(def.error(format!(
                "{} is a pair of registers, and register pairs are not supported",
                def.name()
            )));
        }
        let indices = indices
            .into_iter()
            .filter_map(|index| self.sub_register_index(index));
        Ok(Register {
            name: def.name().to_lowercase().into(),
            assembly_name: def.string("AsmName")?.into(),
            is_constant: def.flag("isConstant"),
            whole: self.register(def)?,
            is_reserved: def.flag("isConstant"),
            other_names: def.strings("AltNames")?,
            parts: indices.zip(self.list(def, "SubRegs")?).collect(),
        })
    }

    fn read_class(&self, def: Def<'_>, features: &FeatureTable) -> Loaded<Class> {
        let types = def
            .value_types("RegTypes")
            .map_err(|error| def.error(error.message))?;
        if !def.defs("Predicates")?.is_empty() && !types.iter().all(|ty| ty.is_float()) {
            return Err(def.error("only a class of floats can have `Predicates`"));
        }
        if types.is_empty() || types.iter().any(|ty| ty.size_in_bits() < Some(8)) {
            return Err(def.error("a register class needs types of 8 bits or more"));
        }
        let name = def.name().to_lowercase();
        Ok(Class {
            suffix: format!(":{name}").into(),
            name: name.into(),
            types,
            members: self.set(def, def.dag("MemberList")?)?,
            location: def.location(),
            requirement: features.requirement(def)?,
            spill_align: def.alignment("Alignment")?.div_ceil(8),
        })
    }

    /// The registers of `(add ...)`, `(sub ...)` or `(sequence ...)`, written in `def`.
    pub(super) fn set(&self, def: Def<'_>, dag: &Dag) -> Loaded<Vec<PhysReg>> {
        let operator = def.operator(dag)?.name();
        if operator == "sequence" {
            return self.sequence(def, dag);
        }
        let mut members = Vec::new();
        for (index, argument) in dag.arguments.iter().enumerate() {
            for register in self.set_operand(def, &argument.value)? {
                match operator {
                    "sub" if index > 0 => members.retain(|member| *member != register),
                    "add" | "sub" if members.contains(&register) => {}
                    "add" | "sub" => members.push(register),
                    _ => return Err(def.error(format!("`{operator}` makes no set of registers"))),
                }
            }
        }
        Ok(members)
    }

    fn set_operand(&self, def: Def<'_>, value: &Value) -> Loaded<Vec<PhysReg>> {
        let member = def.as_def(value);
        let class = member.and_then(|member| self.classes.get(self.class(member)?.0 as usize));
        match (value, member, class) {
            (Value::Dag(dag), ..) => self.set(def, dag),
            (_, _, Some(class)) => Ok(class.members.clone()),
            (_, Some(member), _) if member.is_a("Register") => Ok(vec![self.register(member)?]),
            _ => Err(def.error(format!("`{}` is not a register", def.show_value(value)))),
        }
    }

    fn sequence(&self, def: Def<'_>, dag: &Dag) -> Loaded<Vec<PhysReg>> {
        let values: Vec<_> = dag
            .arguments
            .iter()
            .map(|argument| &argument.value)
            .collect();
        let [Value::String(format), Value::Int(first), Value::Int(last)] = values[..] else {
            return Err(def.error("a sequence is written (sequence \"R%u\", first, last)"));
        };
        if !format.contains("%u") {
            return Err(def.error(format!("the sequence {format:?} has no %u")));
        }
        let named = |number: i64| {
            let name = format.replace("%u", &number.to_string());
            let id = def.records.get(&name);
            let id = id.ok_or_else(|| def.error(format!("there is no register `{name}`")))?;
            self.register(Def { id, ..def })
        };
        if first <= last {
            (*first..=*last).map(named).collect()
        } else {
            (*last..=*first).rev().map(named).collect()
        }
    }

    fn position(&self, def: Def<'_>, class: &str) -> Option<u32> {
        self.positions
            .get(&def.id)
            .copied()
            .filter(|_| def.is_a(class))
    }

    pub(super) fn register(&self, def: Def<'_>) -> Loaded<PhysReg> {
        let register = self.position(def, "Register").map(PhysReg);
        register.ok_or_else(|| def.error(format!("`{}` is used as a register", def.name())))
    }

    pub(super) fn list(&self, def: Def<'_>, field: &str) -> Loaded<Vec<PhysReg>> {
        def.defs(field)?
            .into_iter()
            .map(|register| self.register(register))
            .collect()
    }

    pub(super) fn class(&self, def: Def<'_>) -> Option<ClassId> {
        if def.is_library("ptr_rc") {
            return self.class_for(pointer_type(def.records));
        }
        let class = def
            .optional_def("RegClass")
            .filter(|_| def.is_a("RegisterOperand"));
        self.position(class.unwrap_or(def), "RegisterClass")
            .map(ClassId)
    }

    pub(super) fn sub_register_index(&self, def: Def<'_>) -> Option<SubRegIndex> {
        self.position(def, "SubRegIndex").map(SubRegIndex)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Register> {
        self.registers.iter()
    }

    pub(super) fn dumped_as(&self, name: &str) -> Option<PhysReg> {
        self.all().find(|it| self[*it].name == name)
    }

    /// The whole register that inline assembly calls `x10` or `a0`.
    pub(crate) fn named(&self, name: &str) -> Option<PhysReg> {
        let is_defined_so = |it: &&Register| it.name.eq_ignore_ascii_case(name);
        let is_written_so =
            |it: &&Register| it.assembly_name == name || it.other_names.iter().any(|it| it == name);
        let found = self
            .iter()
            .find(is_defined_so)
            .or_else(|| self.iter().find(is_written_so));
        found.map(|register| register.whole)
    }

    /// The one that always reads as zero.
    pub(crate) fn constant(&self) -> Option<PhysReg> {
        self.all().find(|it| self[*it].is_constant)
    }

    pub(super) fn class_ids(&self) -> impl Iterator<Item = ClassId> + use<> {
        (0..self.classes.len() as u32).map(ClassId)
    }

    pub(super) fn all(&self) -> impl Iterator<Item = PhysReg> {
        (0..self.registers.len() as u32).map(PhysReg)
    }

    pub(crate) fn classes(&self) -> impl Iterator<Item = &Class> {
        self.classes.iter()
    }

    /// Of each class and each subregister index.
    pub(super) fn widths(&self) -> Vec<(Name, u32)> {
        let classes = self.classes().map(|it| (it.name.clone(), bits_of(it.ty())));
        classes.chain(self.parts.iter().cloned()).collect()
    }

    pub(crate) fn count(&self) -> usize {
        self.registers.len()
    }

    /// The widths of the types that some class holds, narrowest first.
    pub(super) fn legal_widths(&self) -> &[u32] {
        &self.legal_widths
    }

    /// The class that values of this type go in.
    pub(crate) fn class_for(&self, ty: ValueType) -> Option<ClassId> {
        let position = self
            .classes
            .iter()
            .position(|class| class.types.contains(&ty))?;
        Some(ClassId(position as u32))
    }

    /// The first class that has `register`.
    pub(crate) fn class_of(&self, register: PhysReg) -> Option<ClassId> {
        let position = self
            .classes
            .iter()
            .position(|class| class.members.contains(&register))?;
        Some(ClassId(position as u32))
    }

    pub(crate) fn is_subclass(&self, inner: ClassId, outer: ClassId) -> bool {
        let is_in_outer = |member| self[outer].members.contains(member);
        inner == outer || self[inner].members.iter().all(is_in_outer)
    }

    pub(crate) fn is_reserved(&self, register: PhysReg) -> bool {
        self[self[register].whole].is_reserved
    }

    pub(crate) fn sub_register(&self, register: PhysReg, index: SubRegIndex) -> Option<PhysReg> {
        let (_, part) = self[register]
            .parts
            .iter()
            .find(|(known, _)| *known == index)?;
        Some(*part)
    }

    pub(crate) fn sub_register_name(&self, index: SubRegIndex) -> &str {
        let part = self.parts.get(index.0 as usize);
        part.map_or("?", |(name, _)| name)
    }
}

impl Index<PhysReg> for Registers {
    type Output = Register;

    fn index(&self, register: PhysReg) -> &Register {
        &self.registers[register.index()]
    }
}

impl Index<ClassId> for Registers {
    type Output = Class;

    fn index(&self, class: ClassId) -> &Class {
        &self.classes[class.0 as usize]
    }
}
