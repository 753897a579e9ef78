//! What the register allocator has to do with an instruction.

use dagdbg_trace::{Fate, Instruction, Item, Register, Spot};

use super::{Fact, Section};
use crate::phrase::{Phrase, Role};
use crate::questions::allocation::Decided;
use crate::questions::spill::Spill;
use crate::questions::why::allocator;
use crate::tui::explorer::{Explorer, Lead, Machine};

pub(super) fn facts(
    explorer: &Explorer,
    machine: Machine<'_>,
    instruction: &Instruction,
) -> Vec<Fact<'static>> {
    let spot = Spot {
        stage: machine.stage,
        item: Item::Instruction(instruction.id),
    };
    let mut facts = Vec::from_iter(spill(explorer, spot));
    let mut named = Vec::new();
    for (_, operand) in instruction.registers() {
        let allocation = explorer.analysis().allocation();
        let Some(register) = allocation.virtual_register(explorer.timeline(), spot, operand) else {
            continue;
        };
        if !named.contains(&register) {
            named.push(register);
            facts.extend(holding(explorer, spot, &operand.register, register));
        }
    }
    facts
}

fn spill(explorer: &Explorer, spot: Spot) -> Option<Fact<'static>> {
    let spill = Spill::at(explorer.analysis(), spot)?;
    let value = spill.value(explorer.analysis())?;
    let verb = if spill.is_reload() {
        "reloads "
    } else {
        "spills "
    };
    let text =
        Phrase::of(Role::Warning, verb).with(Role::Register, Register::Virtual(value.register));
    Some(Section::Allocation.link(text, value.definition))
}

/// A physical register leads back to the virtual one that it holds, and that to the step which last
/// decided about it.
fn holding(
    explorer: &Explorer,
    spot: Spot,
    operand: &Register,
    register: u32,
) -> Option<Fact<'static>> {
    let timeline = explorer.timeline();
    let last = explorer
        .analysis()
        .allocation()
        .decisions(timeline, register)
        .pop();
    let last = last.filter(|it| it.decision.register == register);
    let own = Phrase::of(Role::Register, Register::Virtual(register));
    let text = match (operand, last) {
        (Register::Physical(_), _) => Phrase::of(Role::PhysicalRegister, operand)
            .with(Role::Dim, " holds ")
            .then(own),
        (Register::Virtual(_), last) => own.then(fate(last?)),
    };
    let Some(Decided {
        moment, decision, ..
    }) = last
    else {
        let earlier = explorer
            .analysis()
            .allocation()
            .virtual_form(timeline, spot);
        return Some(Section::Allocation.link(text, earlier));
    };
    let text = text.with(Role::Dim, format_args!(", weight {}", decision.weight));
    Some(Section::Allocation.lead(text, Some(Lead::Step(moment))))
}

fn fate(decided: Decided<'_>) -> Phrase {
    match &decided.decision.fate {
        Fate::Assigned(home) => {
            Phrase::of(Role::Dim, " gets ").with(Role::PhysicalRegister, format_args!("${home}"))
        }
        Fate::Evicted { .. } => Phrase::of(Role::Warning, " is evicted"),
        Fate::Split => Phrase::of(Role::Warning, " is split"),
        Fate::Spilled(_) => Phrase::of(Role::Warning, " is spilled"),
        Fate::Rematerialized => Phrase::of(Role::Warning, " is recomputed"),
    }
}

/// What was in the way of the decision that is shown.
pub(super) fn of_step(explorer: &Explorer) -> Option<Vec<Fact<'static>>> {
    let step = explorer.step()?;
    let decided = Decided {
        moment: explorer.moment(),
        step,
        decision: step.decision.as_deref()?,
    };
    let rivals = allocator::rivals(explorer.analysis(), decided, None).into_iter();
    Some(rivals.map(|it| Section::Rivals.fact(it)).collect())
}
