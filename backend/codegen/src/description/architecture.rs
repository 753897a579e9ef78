//! What is true of a machine: from `Architectures.td`, and from a description's own nodes.

use std::sync::LazyLock;

use dagdbg_tablegen::{Records, SourceFile};
use dagdbg_trace::{
    AddressPart, Architecture, ByteOrder, InputKind, Name, NodeMeaning, Relocation, Term, Threads,
};

use super::fields::{Def, Loaded};
use super::{Description, SHARED_CLASSES, meaning};
use crate::opcode::Opcode;

/// One `Architecture` of the file.
struct Entry {
    namespace: Name,
    little_endian: Vec<Name>,
    big_endian: Vec<Name>,
    /// All but the byte order, which depends on the triple.
    facts: Architecture,
    /// For each of the nodes, the def by which hooks find it in a description.
    records: Vec<Name>,
    low_part_instruction: Option<Name>,
}

const FILES: [(&str, &str); 7] = [
    ("Target.td", SHARED_CLASSES),
    (
        "architectures/Classes.td",
        include_str!("../../targets/architectures/Classes.td"),
    ),
    (
        "architectures/Fragments.td",
        include_str!("../../targets/architectures/Fragments.td"),
    ),
    (
        "architectures/RISCV.td",
        include_str!("../../targets/architectures/RISCV.td"),
    ),
    (
        "architectures/MSP430.td",
        include_str!("../../targets/architectures/MSP430.td"),
    ),
    (
        "architectures/X86.td",
        include_str!("../../targets/architectures/X86.td"),
    ),
    (
        "architectures/Arm.td",
        include_str!("../../targets/architectures/Arm.td"),
    ),
];

/// The whole table, which only a run of llc needs.
static ENTRIES: LazyLock<Vec<Entry>> =
    LazyLock::new(|| entries(include_str!("../../targets/Architectures.td")));

/// The part of it that hooks are for.
static HOOKED: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    entries(
        r#"include "architectures/Classes.td"
           include "architectures/RISCV.td"
           include "architectures/MSP430.td""#,
    )
});

/// What is known about the machine of a triple, or of a name that `-march` takes.
pub fn architecture_of_triple(triple: &str) -> Option<Architecture> {
    let (entry, order) = entry_for(&ENTRIES, triple)?;
    Some(entry.with_order(Some(order)))
}

/// What is known about the machine whose nodes are in a namespace such as `X86ISD`. That is all
/// that a log tells, so the byte order is known only if the machine has just one.
pub fn architecture_of_namespace(namespace: &str) -> Option<Architecture> {
    let entries = || ENTRIES.iter().filter(|it| it.namespace == namespace);
    let can_be_little = entries().any(|it| !it.little_endian.is_empty());
    let can_be_big = entries().any(|it| !it.big_endian.is_empty());
    let order = match (can_be_little, can_be_big) {
        (true, false) => Some(ByteOrder::Little),
        (false, true) => Some(ByteOrder::Big),
        _ => None,
    };
    Some(entries().next()?.with_order(order))
}

fn entry_for<'e>(entries: &'e [Entry], triple: &str) -> Option<(&'e Entry, ByteOrder)> {
    let names = [triple, triple.split('-').next()?];
    let fits = |pattern: &Name| match pattern.split_once('*') {
        Some((start, end)) => names[1].starts_with(start) && names[1].ends_with(end),
        None => names.contains(&pattern.as_str()),
    };
    entries.iter().find_map(|entry| {
        let big = entry.big_endian.iter().any(fits).then_some(ByteOrder::Big);
        let little = || {
            entry
                .little_endian
                .iter()
                .any(fits)
                .then_some(ByteOrder::Little)
        };
        Some((entry, big.or_else(little)?))
    })
}

fn entries(table: &str) -> Vec<Entry> {
    read_entries(table).expect("the built-in table of architectures is valid")
}

fn read_entries(table: &str) -> Loaded<Vec<Entry>> {
    let file = |name: &str, text: &str| SourceFile {
        name: name.into(),
        text: text.into(),
    };
    let mut include = |name: &str, _: &str| {
        let found = FILES.iter().find(|(known, _)| *known == name);
        found
            .map(|(_, text)| file(name, text))
            .ok_or_else(|| "it is not built in".to_owned())
    };
    let records = dagdbg_tablegen::read(file("Architectures.td", table), &mut include)?;
    Def::all(&records, "Architecture")
        .map(Entry::read)
        .collect()
}

impl Entry {
    fn read(def: Def<'_>) -> Loaded<Self> {
        let namespace = def.string("Namespace")?;
        let mut facts = Architecture {
            stack_pointer: def.string("StackPointer").ok().map(Name::from),
            absolute_base: def.string("AbsoluteBase").ok().map(Name::from),
            masks_shift_counts: def.flag("MasksShiftCounts"),
            saturates_shift_counts: def.flag("SaturatesShiftCounts"),
            ..Architecture::default()
        };
        for part in def.defs("Relocations")? {
            facts.relocations.push(relocation(part)?);
        }
        let mut records = Vec::new();
        for node in def.defs("Nodes")? {
            records.push(node.string("Record")?.into());
            facts.nodes.push(NodeMeaning {
                opcode: format!("{namespace}::{}", node.string("Name")?).into(),
                operands: node.count("NumOperands").ok(),
                meaning: meaning::of_node(node)?,
            });
        }
        Ok(Self {
            namespace: namespace.into(),
            little_endian: def.strings("LittleEndian")?,
            big_endian: def.strings("BigEndian")?,
            facts,
            records,
            low_part_instruction: def.string("LowPartInstruction").ok().map(Name::from),
        })
    }

    fn with_order(&self, order: Option<ByteOrder>) -> Architecture {
        let mut facts = self.facts.clone();
        facts.byte_order = order;
        facts
    }

    /// Its nodes under the opcodes that a description gives them.
    fn nodes_in<'a>(&'a self, records: &'a Records) -> impl Iterator<Item = NodeMeaning> {
        let nodes = self.facts.nodes.iter().zip(&self.records);
        nodes.filter_map(|(node, record)| {
            let id = records.get(record)?;
            let opcode = Def { records, id }.string("Opcode").unwrap_or(record);
            Some(NodeMeaning {
                opcode: opcode.into(),
                ..node.clone()
            })
        })
    }
}

fn relocation(def: Def<'_>) -> Loaded<Relocation> {
    let bits = def.count("Bits")? as u8;
    Ok(Relocation {
        target_flags: def.count("Flags")? as u8,
        part: match def.flag("IsHigh") {
            true => AddressPart::High(bits),
            false => AddressPart::Low(bits),
        },
    })
}

impl Description {
    /// Of two meanings for one node the first counts, so the description's own come first.
    pub(super) fn read_architecture(&self, records: &Records) -> Loaded<Architecture> {
        let borrowed = self
            .hooks
            .architectures()
            .iter()
            .find_map(|it| entry_for(&HOOKED, it));
        let (entry, order) = borrowed.expect("all hooks are for an architecture in the table");
        let mut facts = entry.with_order(Some(order));
        facts.stack_pointer = Some(self.registers[self.abi.stack_pointer].name.clone());
        facts.has_plain_lowering = true;
        facts.threads = Some(match self.has_threads() {
            true => Threads::ByPointer,
            false => Threads::Single,
        });
        if let Some(width) = entry
            .low_part_instruction
            .as_ref()
            .and_then(|it| self.field_width(it))
        {
            for relocation in &mut facts.relocations {
                let (AddressPart::Low(bits) | AddressPart::High(bits)) = &mut relocation.part;
                *bits = width;
            }
        }
        let stated = Def::all(records, "SDNode").filter(|def| def.has("Meaning"));
        facts.nodes = stated.map(stated_meaning).collect::<Loaded<_>>()?;
        facts.nodes.extend(self.calls_and_returns());
        facts.nodes.extend(entry.nodes_in(records));
        Ok(facts)
    }

    /// How many bits an instruction's immediate has.
    fn field_width(&self, instruction: &str) -> Option<u8> {
        let info = self
            .instruction_infos
            .iter()
            .find(|it| it.name == instruction)?;
        let mut inputs = info.semantics.as_ref()?.inputs.iter();
        inputs.find_map(|input| match input.kind {
            InputKind::Field { width, .. } => width.try_into().ok(),
            _ => None,
        })
    }

    fn calls_and_returns(&self) -> impl Iterator<Item = NodeMeaning> {
        let abi = &self.abi;
        let roles = [
            (Some(abi.call), "call", 1),
            (abi.tail_call, "tail_call", 1),
            (Some(abi.ret), "return", 0),
            (abi.interrupts.as_ref().map(|it| it.ret), "return", 0),
        ];
        roles.into_iter().filter_map(|(opcode, role, inputs)| {
            let Opcode::Target(node) = opcode? else {
                return None;
            };
            Some(NodeMeaning {
                opcode: self.nodes.name(node).clone(),
                operands: None,
                meaning: meaning::node(role, (0..inputs).map(Term::Input).collect()),
            })
        })
    }
}

fn stated_meaning(def: Def<'_>) -> Loaded<NodeMeaning> {
    Ok(NodeMeaning {
        opcode: def.string("Opcode")?.into(),
        operands: None,
        meaning: meaning::of_node(def)?,
    })
}
