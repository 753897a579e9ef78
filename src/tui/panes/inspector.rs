//! The inspector's cursor, and where its facts lead.

use crate::tui::explorer::{Explorer, Lead};
use crate::tui::facts::{self, Fact, Section};
use crate::tui::scroll::{Motion, Scroll};

#[derive(Default)]
pub(in crate::tui) struct Inspector {
    /// A position in the facts. There may be fewer of them since it was set.
    cursor: usize,
    pub(in crate::tui) scroll: Scroll,
}

impl Inspector {
    pub(in crate::tui) fn cursor(&self, facts: &[Fact<'_>]) -> usize {
        self.cursor.min(facts.len().saturating_sub(1))
    }

    pub(in crate::tui) fn rewind(&mut self) {
        self.cursor = 0;
    }

    pub(super) fn move_cursor(&mut self, explorer: &Explorer, motion: Motion) {
        let facts = facts::gather(explorer);
        self.cursor = self.scroll.moved(self.cursor(&facts), motion, facts.len());
    }

    /// Goes to the first fact that can be followed, in any section if none is named. Says whether
    /// there is one.
    pub(super) fn go_to_link(&mut self, explorer: &Explorer, section: Option<Section>) -> bool {
        let is_wanted =
            |it: &Fact<'_>| it.link.is_some() && section.is_none_or(|s| s == it.section);
        let first = facts::gather(explorer).iter().position(is_wanted);
        self.cursor = first.unwrap_or(self.cursor);
        first.is_some()
    }

    /// Where the fact under the cursor leads.
    pub(super) fn link(&self, explorer: &Explorer) -> Option<Lead> {
        let facts = facts::gather(explorer);
        facts.get(self.cursor(&facts))?.link
    }
}

/// Where an operand leads, or what to tell the user.
pub(super) fn operand(explorer: &Explorer, index: usize) -> Result<Lead, String> {
    let facts = facts::gather(explorer).into_iter();
    let mut operands =
        facts.filter(|fact| fact.section == Section::Operands && !fact.is_continuation);
    let operand = operands.nth(index);
    let operand = operand.ok_or_else(|| format!("there is no operand {index}"))?;
    operand
        .link
        .ok_or_else(|| format!("operand {index} leads nowhere"))
}
