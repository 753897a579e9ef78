//! What the inspector says about the item under the cursor.

mod allocation;
mod bits;
mod calls;
mod edges;
mod glossary;
mod history;
mod instruction;
mod node;
mod remarks;
mod source;
mod value;

use dagdbg_trace::{FunctionTrace, Item, Spot};

use super::explorer::{Explorer, Lead};
use crate::phrase::{Phrase, Role};

/// One entry of the inspector.
pub(super) struct Fact<'a> {
    pub(super) section: Section,
    /// A value can have thousands of uses, so only what is drawn is put into words.
    text: Box<dyn Fn() -> Phrase + 'a>,
    /// Where following it leads.
    pub(super) link: Option<Lead>,
    /// Whether it only adds to the entry above.
    pub(super) is_continuation: bool,
}

/// In the order in which they are shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Section {
    Results,
    Rivals,
    Value,
    Operands,
    Uses,
    Allocation,
    Memory,
    Source,
    Report,
    Schedule,
    Calls,
    History,
    Attempts,
    Before,
    Definition,
    Meaning,
    Text,
    Stage,
}

pub(super) fn gather(explorer: &Explorer) -> Vec<Fact<'_>> {
    let Some(spot) = explorer.spot() else {
        return remarks::of_bare_failure(explorer);
    };
    let mut facts = match spot.item {
        Item::Node(dag, id) => node::facts(explorer, dag, id),
        Item::Instruction(_) | Item::AssemblyLine(_) => instruction::facts(explorer, spot.item),
        Item::IrLine(_) => None,
    }
    .unwrap_or_default();
    facts.extend(allocation::of_step(explorer).unwrap_or_default());
    facts.extend(source::facts(explorer, spot));
    facts.extend(calls::facts(explorer, spot));
    facts.extend(history::facts(explorer.timeline(), spot));
    facts.extend(remarks::facts(explorer, spot));
    let stage = &explorer.timeline().trace().stages[spot.stage];
    facts.extend(glossary::of_stage(&stage.name));
    facts.sort_by_key(|fact| fact.section);
    facts
}

impl Fact<'_> {
    pub(super) fn text(&self) -> Phrase {
        (self.text)()
    }

    fn continuing(self) -> Self {
        Self {
            is_continuation: true,
            ..self
        }
    }
}

impl Section {
    pub(super) fn title(self) -> &'static str {
        match self {
            Self::Results => "Results",
            Self::Rivals => "In the way",
            Self::Value => "Value",
            Self::Allocation => "Allocation",
            Self::Source => "Source",
            Self::Operands => "Operands",
            Self::Uses => "Uses",
            Self::Memory => "Memory",
            Self::Schedule => "Schedule",
            Self::Calls => "Made in",
            Self::History => "History",
            Self::Report => "The compiler's report",
            Self::Attempts => "Failed matches",
            Self::Before => "Before",
            Self::Definition => "Definition",
            Self::Meaning => "What it means",
            Self::Stage => "This stage",
            Self::Text => "As LLVM prints it",
        }
    }

    fn fact(self, text: Phrase) -> Fact<'static> {
        self.link(text, None)
    }

    fn link(self, text: Phrase, link: Option<Spot>) -> Fact<'static> {
        self.lead(text, link.map(Lead::Item))
    }

    fn lead(self, text: Phrase, link: Option<Lead>) -> Fact<'static> {
        Fact {
            section: self,
            text: Box::new(move || text.clone()),
            link,
            is_continuation: false,
        }
    }

    /// For a list that has no bound.
    fn lazy_link<'a>(self, text: impl Fn() -> Phrase + 'a, link: Spot) -> Fact<'a> {
        Fact {
            section: self,
            text: Box::new(text),
            link: Some(link.into()),
            is_continuation: false,
        }
    }
}

/// The start of a numbered entry.
fn numbered(index: usize) -> Phrase {
    Phrase::of(Role::Key, format_args!("{index} "))
}

/// What the target's description says about an opcode.
fn definition(trace: &FunctionTrace, opcode: &str) -> Vec<Fact<'static>> {
    let mut instructions = trace.target.instructions.iter();
    let Some(info) = instructions.find(|info| info.name == opcode) else {
        return Vec::new();
    };
    let assembly = match info.assembly.as_str() {
        _ if info.is_pseudo => Some(Phrase::of(Role::TargetOpcode, "a pseudo-instruction")),
        "" => None,
        text => Some(Phrase::of(Role::Text, text.replace('\t', " "))),
    };
    let meaning = info.meaning.as_ref().map(|dag| Phrase::of(Role::Text, dag));
    let location = info
        .location
        .as_ref()
        .map(|place| Phrase::of(Role::Dim, place));
    let lines = [assembly, meaning, location].into_iter().flatten();
    lines.map(|line| Section::Definition.fact(line)).collect()
}
