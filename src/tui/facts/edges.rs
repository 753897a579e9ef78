//! Where an instruction's inputs were written, and where its results are read.

use dagdbg_trace::{Instruction, InstructionId, MachineOperand};
use rustc_hash::FxHashSet;

use super::{Fact, Section, numbered};
use crate::phrase::{Phrase, Role};
use crate::questions::flow::registers::register_file;
use crate::questions::flow::{Access, Holder, Kind, Source};
use crate::questions::notation::{self, Length};
use crate::tui::explorer::{Explorer, Machine};

/// An operand lists no more of the writes that may reach it.
const MAX_SOURCES: usize = 12;

/// An entry for each operand, and then one for a slot that only a memory operand names.
pub(super) fn operands(
    explorer: &Explorer,
    machine: Machine<'_>,
    instruction: &Instruction,
) -> Vec<Fact<'static>> {
    let accesses = machine.flow.accesses_by(instruction.id);
    let reads_of = |operand: Option<u32>| {
        Vec::from_iter(
            accesses
                .iter()
                .filter(|it| it.kind == Kind::Read && it.operand == operand),
        )
    };
    let mut facts = Vec::new();
    for (operand, index) in instruction.operands.iter().zip(0..) {
        let text = numbered(index as usize).then(notation::machine_operand(operand, Length::Brief));
        match operand {
            MachineOperand::Block(number) => {
                let block = machine
                    .code
                    .blocks
                    .iter()
                    .find(|it| it.header.number == *number);
                let first = block.and_then(|it| it.instructions.iter().find(|it| !it.is_debug()));
                facts.push(
                    Section::Operands
                        .link(text, first.map(|it| explorer.spot_of_instruction(it.id))),
                );
            }
            _ => facts.extend(sources(explorer, machine, text, &reads_of(Some(index)))),
        }
    }
    if let reads @ [read, ..] = reads_of(None).as_slice() {
        let name = &machine.flow.place(read.place).name;
        let text = numbered(instruction.operands.len()).with(Role::Symbol, name);
        facts.extend(sources(explorer, machine, text, reads));
    }
    facts
}

/// `start` and the first write that reaches an operand, with the others under it.
fn sources(
    explorer: &Explorer,
    machine: Machine<'_>,
    start: Phrase,
    reads: &[&Access],
) -> Vec<Fact<'static>> {
    let flow = machine.flow;
    let mut seen = FxHashSet::default();
    let all = reads
        .iter()
        .flat_map(|it| flow.sources(it))
        .filter(|source| match source {
            Source::Access(write) => seen.insert(Some(flow.instruction(write).id)),
            Source::Entry => seen.insert(None),
        });
    let all = Vec::from_iter(all);
    let describe = |lead: Phrase, source: &Source<'_>| match source {
        Source::Entry => Section::Operands.fact(lead.with(Role::Dim, "from the entry")),
        Source::Access(write) => {
            let writer = flow.instruction(write);
            let mut text = match write.kind {
                Kind::Clobber => lead.with(Role::Warning, "clobbered by "),
                _ => lead.with(Role::Dim, "from "),
            };
            text.append(notation::instruction_name(writer));
            if flow.block(write) != flow.block(reads[0]) {
                text.push(Role::Dim, format_args!(" in bb.{}", flow.block(write).0));
            }
            Section::Operands.link(text, Some(explorer.spot_of_instruction(writer.id)))
        }
    };
    let Some((first, others)) = all.split_first() else {
        return vec![Section::Operands.fact(start)];
    };
    let mut facts = vec![describe(start.with(Role::Text, ' '), first)];
    let listed = others.iter().take(MAX_SOURCES);
    facts.extend(listed.map(|it| describe(Phrase::of(Role::Dim, "  or "), it).continuing()));
    if let more @ 1.. = others.len().saturating_sub(MAX_SOURCES) {
        let text = Phrase::of(Role::Dim, format_args!("  or from {more} more"));
        facts.push(Section::Operands.fact(text).continuing());
    }
    let is_physical = matches!(flow.place(reads[0].place).holder, Holder::Physical(_));
    if is_physical
        && register_file(&explorer.timeline().trace().target)
            .banks
            .is_empty()
    {
        let text = Phrase::of(Role::Dim, "  or through a register that overlaps it");
        facts.push(Section::Operands.fact(text).continuing());
    }
    facts
}

/// Each instruction that may read what this one writes. Where several places are read, each entry
/// says which.
pub(super) fn uses<'a>(
    explorer: &Explorer,
    machine: Machine<'a>,
    id: InstructionId,
) -> Vec<Fact<'a>> {
    let flow = machine.flow;
    let mut writes = Vec::from_iter(
        flow.accesses_by(id)
            .iter()
            .filter(|it| it.kind != Kind::Read),
    );
    writes.sort_by_key(|it| !matches!(flow.place(it.place).holder, Holder::Slot(_)));
    let mut seen = FxHashSet::default();
    let reads = writes.into_iter().flat_map(|it| flow.uses(it));
    let reads = Vec::from_iter(reads.filter(|it| seen.insert(flow.instruction(it).id)));
    let is_mixed = reads.iter().any(|it| it.place != reads[0].place);
    let fact = |read: &'a Access| {
        let user = flow.instruction(read);
        let text = move || {
            let place = Phrase::of(Role::Dim, format_args!("{}: ", flow.place(read.place).name));
            let start = Some(place).filter(|_| is_mixed).unwrap_or_default();
            start.then(notation::instruction(user, Length::Brief))
        };
        Section::Uses.lazy_link(text, explorer.spot_of_instruction(user.id))
    };
    reads.into_iter().map(fact).collect()
}
