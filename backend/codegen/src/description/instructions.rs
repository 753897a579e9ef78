//! The instruction set.

use std::ops::{Index, Range, RangeInclusive};
use std::sync::Arc;

use dagdbg_tablegen::{Dag, RecordId, Records};
use dagdbg_trace::{InstructionInfo, Location, Name, ValueType};

use super::features::{FeatureTable, Requirement};
use super::fields::{Def, Loaded};
use super::{ClassId, PhysReg, Registers, Syntax};
use crate::opcode::MachineOpcode;

bitflags::bitflags! {
    /// Named after the fields of `Instruction`.
    #[derive(Clone, Copy, Debug, Default)]
    pub(crate) struct Properties: u16 {
        const PSEUDO = 1;
        const CUSTOM_INSERTER = 1 << 1;
        const CALL = 1 << 2;
        const RETURN = 1 << 3;
        const BRANCH = 1 << 4;
        const TERMINATOR = 1 << 5;
        const BARRIER = 1 << 6;
        const REMATERIALIZABLE = 1 << 7;
        const DELAY_SLOT = 1 << 8;
        const SIDE_EFFECTS = 1 << 9;
        const MEMORY = 1 << 10;
    }
}

const PROPERTY_FIELDS: [(&str, Properties); 12] = [
    ("isPseudo", Properties::PSEUDO),
    ("usesCustomInserter", Properties::CUSTOM_INSERTER),
    ("isCall", Properties::CALL),
    ("isReturn", Properties::RETURN),
    ("isBranch", Properties::BRANCH),
    ("isTerminator", Properties::TERMINATOR),
    ("isBarrier", Properties::BARRIER),
    ("isReMaterializable", Properties::REMATERIALIZABLE),
    ("hasDelaySlot", Properties::DELAY_SLOT),
    ("hasSideEffects", Properties::SIDE_EFFECTS),
    ("mayLoad", Properties::MEMORY),
    ("mayStore", Properties::MEMORY),
];

pub(crate) struct Definition {
    pub(crate) name: Name,
    pub(crate) location: Location,
    /// The results, then the inputs. An operand with several parts has an entry for each.
    pub(crate) operands: Vec<OperandInfo>,
    pub(crate) results: usize,
    pub(crate) implicit_uses: Vec<PhysReg>,
    pub(crate) implicit_defs: Vec<PhysReg>,
    pub(crate) properties: Properties,
    pub(crate) size: u32,
    /// Absent if it cannot be printed, and so must be expanded.
    pub(crate) syntax: Option<Syntax>,
    pub(super) requirement: Requirement,
    pub(super) record: RecordId,
}

pub(crate) struct OperandInfo {
    pub(crate) name: Name,
    pub(crate) kind: OperandKind,
    /// The result that must get the same register.
    pub(crate) tied_to: Option<usize>,
    /// The immediate that the instruction's meaning adds to it.
    pub(crate) offset: Option<usize>,
    pub(super) printer: Option<Name>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum OperandKind {
    Register(ClassId),
    /// A number, a symbol or a block.
    Immediate {
        ty: ValueType,
        range: RangeInclusive<i64>,
    },
    /// As in `COPY`, which works for every class.
    Unknown,
}

pub(crate) struct InstructionSet {
    definitions: Vec<Definition>,
}

impl InstructionSet {
    pub(super) fn read(
        records: &Records,
        registers: &Registers,
        features: &FeatureTable,
    ) -> Loaded<Self> {
        let mut definitions = Vec::new();
        for def in Def::all(records, "Instruction") {
            let standard = MachineOpcode::standard_name(definitions.len());
            if standard.is_some_and(|name| !def.is_library(name)) {
                return Err(def.error("include \"Target.td\" before the first instruction"));
            }
            definitions.push(Definition::read(def, registers, features)?);
        }
        Ok(Self { definitions })
    }

    pub(super) fn opcode(&self, def: Def<'_>) -> Option<MachineOpcode> {
        let (opcode, _) = self
            .iter()
            .find(|(_, definition)| definition.record == def.id)?;
        Some(opcode)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (MachineOpcode, &Definition)> {
        (0..).map(MachineOpcode).zip(&self.definitions)
    }

    pub(crate) fn len(&self) -> usize {
        self.definitions.len()
    }

    /// Without those that every target has.
    pub(crate) fn own_count(&self) -> usize {
        (0..self.len())
            .filter(|it| MachineOpcode::standard_name(*it).is_none())
            .count()
    }

    pub(super) fn note_offset(&mut self, opcode: MachineOpcode, base: usize, offset: usize) {
        self.definitions[opcode.index()].operands[base].offset = Some(offset);
    }

    /// What a trace carries about each instruction.
    pub(super) fn infos(&self, records: &Records, registers: &Registers) -> Arc<[InstructionInfo]> {
        let info = |definition: &Definition| {
            let def = Def {
                records,
                id: definition.record,
            };
            let meaning = def.dags("Meaning").unwrap_or_default();
            let meaning: Vec<_> = meaning.into_iter().map(|dag| def.show(dag)).collect();
            let mut info = InstructionInfo::new(definition.name.clone());
            info.assembly = def.string("AsmString").unwrap_or_default().into();
            info.meaning = (!meaning.is_empty()).then(|| meaning.join(", ").into());
            info.semantics = super::meaning::read(def, definition, registers);
            info.is_pseudo = definition.is(Properties::PSEUDO);
            info.location = Some(definition.location.clone());
            info
        };
        self.definitions.iter().map(info).collect()
    }
}

impl Index<MachineOpcode> for InstructionSet {
    type Output = Definition;

    fn index(&self, opcode: MachineOpcode) -> &Definition {
        &self.definitions[opcode.index()]
    }
}

impl Definition {
    fn read(def: Def<'_>, registers: &Registers, features: &FeatureTable) -> Loaded<Self> {
        let mut operands = read_operands(def, def.dag("OutOperandList")?, registers)?;
        let results = operands.len();
        if operands
            .iter()
            .any(|result| matches!(result.kind, OperandKind::Immediate { .. }))
        {
            return Err(def.error("every result of an instruction must be a register"));
        }
        operands.extend(read_operands(def, def.dag("InOperandList")?, registers)?);
        tie_operands(def, &mut operands, results)?;
        let operand = |name: &str| {
            let position = operands.iter().position(|operand| operand.name == name)?;
            Some((position, operands[position].printer.clone()))
        };
        let syntax = match def.string("AsmString")? {
            "" => None,
            text => Some(Syntax::read(def, text, operand)?),
        };
        let fields = PROPERTY_FIELDS.iter().filter(|(field, _)| def.flag(field));
        let mut properties: Properties = fields.map(|(_, property)| *property).collect();
        if properties.intersects(Properties::MEMORY | Properties::SIDE_EFFECTS) {
            properties.remove(Properties::REMATERIALIZABLE);
        }
        Ok(Self {
            name: def.name().into(),
            location: def.location(),
            operands,
            results,
            implicit_uses: registers.list(def, "Uses")?,
            implicit_defs: registers.list(def, "Defs")?,
            properties,
            size: def.count("Size")?,
            syntax,
            requirement: features.requirement(def)?,
            record: def.id,
        })
    }

    pub(crate) fn is(&self, property: Properties) -> bool {
        self.properties.contains(property)
    }

    /// The positions of the parts of each operand.
    pub(super) fn operand_groups(&self) -> Vec<Range<usize>> {
        let mut start = 0;
        let groups = self
            .operands
            .chunk_by(|a, b| a.name == b.name)
            .map(|parts| {
                start += parts.len();
                start - parts.len()..start
            });
        groups.collect()
    }

    pub(crate) fn inputs(&self) -> &[OperandInfo] {
        &self.operands[self.results..]
    }
}

fn read_operands(def: Def<'_>, list: &Dag, registers: &Registers) -> Loaded<Vec<OperandInfo>> {
    let mut operands = Vec::new();
    for argument in &list.arguments {
        let operand = def.as_def(&argument.value);
        if operand.is_some_and(|operand| operand.name() == "variable_ops") {
            continue;
        }
        let (Some(operand), Some(name)) = (operand, &argument.name) else {
            return Err(def.error(format!(
                "write each operand of {} as Class:$name",
                def.show(list)
            )));
        };
        let printer = operand
            .string("PrintMethod")
            .ok()
            .filter(|method| !method.is_empty());
        for part in operand_parts(operand) {
            operands.push(OperandInfo {
                name: (**name).into(),
                kind: operand_kind(def, part, registers)?,
                tied_to: None,
                offset: None,
                printer: printer.map(Name::from),
            });
        }
    }
    Ok(operands)
}

fn operand_parts(operand: Def<'_>) -> Vec<Def<'_>> {
    let parts = operand
        .dag("MIOperandInfo")
        .map_or(&[][..], |parts| &parts.arguments);
    match parts {
        [] => vec![operand],
        _ => parts
            .iter()
            .filter_map(|part| operand.as_def(&part.value))
            .collect(),
    }
}

fn operand_kind(def: Def<'_>, operand: Def<'_>, registers: &Registers) -> Loaded<OperandKind> {
    if let Some(class) = registers.class(operand) {
        Ok(OperandKind::Register(class))
    } else if operand.is_a("Operand") {
        let ty = operand.def("Type")?.value_type()?;
        Ok(OperandKind::Immediate {
            ty,
            range: immediate_range(operand)?,
        })
    } else if operand.name() == "unknown" {
        Ok(OperandKind::Unknown)
    } else {
        let name = operand.name();
        Err(def.error(format!(
            "`{name}` is neither a `RegisterClass` nor an `Operand`"
        )))
    }
}

fn immediate_range(operand: Def<'_>) -> Loaded<RangeInclusive<i64>> {
    if !operand.has("Width") {
        return Ok(i64::MIN..=i64::MAX);
    }
    match (operand.count("Width")?, operand.flag("Signed")) {
        (width @ 1..=64, true) => Ok(i64::MIN >> (64 - width)..=i64::MAX >> (64 - width)),
        (width @ 1..64, false) => Ok(0..=i64::MAX >> (63 - width)),
        _ => Err(operand.error("`Width` must be from 1 to 63, or 64 if signed")),
    }
}

fn tie_operands(def: Def<'_>, operands: &mut [OperandInfo], results: usize) -> Loaded<()> {
    let constraints = def.string("Constraints")?.split(',').map(str::trim);
    for constraint in constraints.filter(|constraint| !constraint.is_empty()) {
        let position = |side: &str| {
            let name = side.trim().strip_prefix('$')?;
            let is_register = |kind: &OperandKind| matches!(kind, OperandKind::Register(_));
            operands
                .iter()
                .position(|operand| operand.name == name && is_register(&operand.kind))
        };
        let sides = constraint
            .split_once('=')
            .and_then(|(a, b)| position(a).zip(position(b)));
        match sides.map(|(a, b)| (a.min(b), a.max(b))) {
            Some((result, input)) if result < results && input >= results => {
                operands[input].tied_to = Some(result);
            }
            _ => {
                let message = format!("{constraint:?} must tie an input register to a result");
                return Err(def.error(message));
            }
        }
    }
    Ok(())
}
