//! What is true of a machine: from `Architectures.td`, and from a description's own nodes.

use std::sync::LazyLock;

use dagdbg_tablegen::Records;
use dagdbg_trace::{
    AddressPart, Architecture, ByteOrder, Name, NodeMeaning, Relocation, Term, Threads,
};

use super::fields::{Def, Loaded};
use super::{Description, PhysReg, builtin_file, meaning, register_file};
use crate::opcode::Opcode;

/// One `Architecture` of the file.
struct Entry {
    namespace: Name,
    little_endian: Vec<Name>,
    big_endian: Vec<Name>,
    /// All but the byte order, which depends on the triple.
    facts: Architecture,
}

/// Only a run of llc needs it.
static ENTRIES: LazyLock<Vec<Entry>> =
    LazyLock::new(|| read_entries().expect("the built-in table of architectures is valid"));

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

fn read_entries() -> Loaded<Vec<Entry>> {
    let mut include =
        |name: &str, _: &str| builtin_file(name).ok_or_else(|| "it is not built in".to_owned());
    let table = builtin_file("Architectures.td").expect("the table is built in");
    let records = dagdbg_tablegen::read(table, &mut include)?;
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
            registers: def
                .optional_def("Registers")
                .map(register_file::read)
                .transpose()?,
            ..Architecture::default()
        };
        for part in def.defs("Relocations")? {
            facts.relocations.push(relocation(part)?);
        }

        for node in def.defs("Nodes")? {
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
        })
    }

    fn with_order(&self, order: Option<ByteOrder>) -> Architecture {
        let mut facts = self.facts.clone();
        facts.byte_order = order;
        facts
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
    /// Of two meanings for one node the first counts, so those in the nodes' own defs come first.
    pub(super) fn read_architecture(&self, records: &Records) -> Loaded<Architecture> {
        let name = |register: Option<PhysReg>| register.map(|it| self.registers[it].name.clone());
        let own = Def::all(records, "SDNode").filter(|def| def.has("Meaning"));
        let stated = own
            .chain(Def::all(records, "NodeMeaning"))
            .map(stated_meaning);
        let mut nodes: Vec<_> = stated.collect::<Loaded<_>>()?;
        nodes.extend(self.calls_and_returns());
        Ok(Architecture {
            byte_order: Some(if self.is_big_endian() {
                ByteOrder::Big
            } else {
                ByteOrder::Little
            }),
            stack_pointer: name(self.abi.stack_pointer),
            absolute_base: name(self.options.absolute_base),
            has_plain_lowering: true,
            threads: Some(if self.has_threads() {
                Threads::ByPointer
            } else {
                Threads::Single
            }),
            nodes,
            relocations: self.relocations.parts().map(|(_, it)| it).collect(),
            registers: Some(self.register_file()),
            ..Architecture::default()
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
        opcode: def
            .optional_def("Node")
            .unwrap_or(def)
            .string("Opcode")?
            .into(),
        operands: None,
        meaning: meaning::of_node(def)?,
    })
}
