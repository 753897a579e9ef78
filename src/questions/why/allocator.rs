//! Why there is a spill, a reload or a copy, in a sentence.

use dagdbg_trace::{
    Decision, Fate, Instruction, InstructionId, Item, MachineOperand, Object, Register, Rival,
    Spot, StageName, Timeline,
};

use crate::phrase::{Phrase, Role};
use crate::questions::allocation::Decided;
use crate::questions::analysis::Analysis;
use crate::questions::demangle::demangled;
use crate::questions::flow::registers::{kept_lanes, register_file};
use crate::questions::flow::{Flow, Holder, Kind};
use crate::questions::lineage::lineage;
use crate::questions::spill::Spill;

pub(crate) struct Answer<'a> {
    pub(crate) sentence: String,
    /// The instruction that first computes the value, and the value's register.
    pub(crate) origin: Option<(u32, Spot)>,
    pub(crate) decisions: Vec<Decided<'a>>,
    /// What had the registers that the value could have used.
    pub(crate) rivals: Vec<Phrase>,
}

pub(crate) fn about(analysis: &Analysis, spot: Spot) -> Option<Answer<'_>> {
    match Spill::at(analysis, spot) {
        Some(spill) => Some(about_spill(analysis, &spill)),
        None => about_copy(analysis, spot),
    }
}

fn about_spill<'a>(analysis: &'a Analysis, spill: &Spill<'_>) -> Answer<'a> {
    let timeline = &*analysis.timeline;
    let value = spill.value(analysis);
    let decisions = spill
        .register
        .map(|it| analysis.allocation().decisions(timeline, it));
    let decisions = decisions.unwrap_or_default();
    let call = spill.flow.calls_within(spill.access.place).next();

    let name = value.map_or("a value".to_owned(), |it| format!("%{}", it.register));
    let mut slot = spill.flow.place(spill.access.place).name.to_string();
    slot.extend(spill.renamed.map(|it| format!(" (now {it})")));
    let deed = match spill.is_reload() {
        true => format!("This reloads {name} from {slot}, where it was spilled"),
        false => format!("This spills {name} to {slot}"),
    };
    let cause = match (call.map(callee), decisions.is_empty()) {
        (Some(call), false) => format!(
            ", because it is live across {call}, and no register that survives a call was free for it"
        ),
        (None, false) => ", because no register was free all through its range".to_owned(),
        (Some(call), true) => format!(". It is live across {call}"),
        (None, true) => String::new(),
    };
    let loss = decisions
        .iter()
        .rev()
        .find_map(|it| match &it.decision.fate {
            Fate::Evicted { home, by } => Some(format!(": it lost ${home} to %{by}")),
            _ => None,
        });
    let lack = match decisions.is_empty() {
        true => {
            " The allocator's reasons are not on record: only greedy and basic give them, in an llc with assertions."
        }
        false => "",
    };
    let last = decisions.iter().rfind(|it| !it.decision.rivals.is_empty());
    Answer {
        sentence: format!("{deed}{cause}{}.{lack}", loss.unwrap_or_default()),
        origin: value.and_then(|it| Some((it.register, it.definition?))),
        rivals: last
            .map(|it| rivals(analysis, *it, call))
            .unwrap_or_default(),
        decisions,
    }
}

/// `the call of g`.
fn callee(call: &Instruction) -> String {
    let name = call.operands.iter().find_map(|operand| match operand {
        MachineOperand::Address(it) => match &it.object {
            Object::Global(name) | Object::External(name) => Some(name),
            _ => None,
        },
        _ => None,
    });
    name.map_or("a call".to_owned(), |it| {
        format!("the call of {}", demangled(it))
    })
}

/// The values that were in the way of a decision. A log names those of every bank, and those in
/// registers that `call` would overwrite anyway.
pub(crate) fn rivals(
    analysis: &Analysis,
    decided: Decided<'_>,
    call: Option<&Instruction>,
) -> Vec<Phrase> {
    let target = &analysis.timeline.trace().target;
    let (registers, bank) = (register_file(target), bank_of(analysis, decided));
    let mut operands = call.iter().flat_map(|it| &it.operands);
    let kept = operands.find_map(|operand| match operand {
        MachineOperand::RegisterMask(text) => kept_lanes(text, target),
        _ => None,
    });
    let competes = |rival: &&Rival| {
        registers.footprint(&rival.home).iter().all(|(whole, _)| {
            let own = registers.bank_of(whole).zip(bank);
            own.is_none_or(|(own, bank)| own.name == bank)
                && kept.as_ref().is_none_or(|it| it.contains_key(whole))
        })
    };
    let describe = |rival: &Rival| {
        Phrase::of(Role::PhysicalRegister, format_args!("${}", rival.home))
            .with(Role::Dim, " held ")
            .with(Role::Register, format_args!("%{}", rival.register))
            .with(Role::Dim, format_args!(", weight {}", rival.weight))
    };
    let Decision { rivals, .. } = decided.decision;
    rivals.iter().filter(competes).map(describe).collect()
}

/// The bank of the register that a decision is about, which is that of its first ancestor.
fn bank_of<'a>(analysis: &'a Analysis, decided: Decided<'_>) -> Option<&'a str> {
    let root = analysis
        .allocation()
        .ancestors(decided.decision.register)
        .last()?;
    let flow = analysis.flow(decided.moment.stage.checked_sub(1)?)?;
    let mut places = flow.places().map(|(_, it)| it);
    let own = places.find(|it| it.holder == Holder::Virtual(root))?;
    let registers = register_file(&analysis.timeline.trace().target);
    own.bank
        .as_deref()
        .filter(|it| registers.banks.iter().any(|bank| bank.name == *it))
}

fn about_copy(analysis: &Analysis, spot: Spot) -> Option<Answer<'_>> {
    let timeline = &*analysis.timeline;
    let forms = lineage(timeline, spot).filter_map(|(stage, id)| {
        let instruction = timeline.snapshot(stage).instruction(id)?;
        (instruction.opcode == "COPY").then_some((stage, &**instruction))
    });
    let forms = Vec::from_iter(forms);
    let is_virtual = |it: &Instruction| {
        it.registers()
            .any(|(_, it)| matches!(it.register, Register::Virtual(_)))
    };
    let &(birth, first) = forms.last()?;
    let &(stage, copy) = forms
        .iter()
        .find(|(_, it)| is_virtual(it))
        .unwrap_or(&forms[0]);
    let mut sides = copy.registers().map(|(_, it)| &it.register);
    let (to, from) = (sides.next()?, sides.next()?);

    let made = Spot {
        stage: birth,
        item: Item::Instruction(first.id),
    };
    let split = timeline.cause(made).and_then(|it| it.decision.as_deref());
    let outcome = match removal(timeline, spot) {
        Some(pass) => Some(format!("It costs nothing, as {pass} removes it")),
        None => obstacle(analysis.flow(stage)?, copy.id),
    };
    let outcome = outcome.map(|it| format!(" {it}.")).unwrap_or_default();
    let decisions = split.map(|it| analysis.allocation().decisions(timeline, it.register));
    Some(Answer {
        sentence: format!(
            "This copies {from} to {to}, {}.{outcome}",
            purpose(timeline, birth, first, split)
        ),
        origin: None,
        decisions: decisions.unwrap_or_default(),
        rivals: Vec::new(),
    })
}

/// Why the stage `birth` has made a copy.
fn purpose(
    timeline: &Timeline,
    birth: usize,
    copy: &Instruction,
    split: Option<&Decision>,
) -> String {
    let stage = &timeline.trace().stages[birth].name;
    let fixed = copy
        .registers()
        .find(|(_, it)| matches!(it.register, Register::Physical(_)));
    let is_first = birth
        .checked_sub(1)
        .is_none_or(|it| timeline.snapshot(it).code().is_none());
    match (split, fixed.map(|(_, it)| it).filter(|_| is_first)) {
        (Some(split), _) => format!("because the allocator has split %{}", split.register),
        (None, Some(side)) if side.is_definition => {
            format!(
                "because a call, a return or an instruction needs it in {}",
                side.register
            )
        }
        (None, Some(side)) => format!("because the value arrives in {}", side.register),
        _ if *stage == StageName::PHI_ELIMINATION => "in place of a PHI".to_owned(),
        _ if *stage == StageName::TWO_ADDRESS => {
            "because the instruction that uses it overwrites its input".to_owned()
        }
        _ => format!("as {stage} has asked"),
    }
}

/// The stage that removes a copy and puts nothing in its place.
fn removal(timeline: &Timeline, spot: Spot) -> Option<&StageName> {
    let stage = timeline.end_of(spot)?;
    let is_replaced = timeline.links_from(Spot { stage, ..spot }).next().is_some();
    (!is_replaced).then(|| &timeline.trace().stages[stage].name)
}

/// What keeps the two sides of a copy from being one register, if the code shows it.
fn obstacle(flow: &Flow, copy: InstructionId) -> Option<String> {
    let side = |kind| flow.accesses_by(copy).iter().find(|it| it.kind == kind);
    let (to, from) = (side(Kind::Write)?, side(Kind::Read)?);
    if flow.is_live_across(from.place, copy) {
        return Some(format!(
            "It stays, as {} is still needed afterwards",
            flow.place(from.place).name
        ));
    }
    [(to, from), (from, to)]
        .into_iter()
        .find_map(|(value, fixed)| {
            let overwrites = |call: &&Instruction| {
                let mut accesses = flow.accesses_by(call.id).iter();
                accesses.any(|it| it.place == fixed.place && it.kind != Kind::Read)
            };
            let call = callee(flow.calls_within(value.place).find(overwrites)?);
            let [value, fixed] = [value, fixed].map(|it| &flow.place(it.place).name);
            Some(format!(
                "It stays, as {value} is live across {call}, which overwrites {fixed}"
            ))
        })
}
