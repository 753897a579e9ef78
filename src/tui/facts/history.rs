//! An item's forms, from its line of IR to its line of assembly.

use dagdbg_trace::{Spot, Timeline};

use super::{Fact, Section};
use crate::phrase::{Phrase, Role};
use crate::questions::notation;
use crate::questions::why::doubt;

/// Longer names of stages are cut, to leave room for the item.
const STAGE_WIDTH: usize = 9;

pub(super) fn facts(timeline: &Timeline, here: Spot) -> Vec<Fact<'static>> {
    let history = timeline.history(here);
    let current = history
        .iter()
        .rposition(|spot| spot.item == here.item && spot.stage <= here.stage);
    let mut facts = Vec::new();
    for (position, &spot) in history.iter().enumerate() {
        let role = if Some(position) == current {
            Role::Heading
        } else {
            Role::Dim
        };
        let mut text = stage_column(timeline, spot.stage, role);
        text.append(notation::item_name(
            timeline.snapshot(spot.stage),
            spot.item,
        ));
        text.append(doubt(timeline, spot));
        facts.push(Section::History.link(text, Some(spot)));
    }
    if let Some(&last) = history.last()
        && let Some(stage) = timeline.end_of(last)
    {
        let end = Spot { stage, ..last };
        let verb = if timeline.cause(end).is_some() {
            "removed"
        } else {
            "no further trace"
        };
        let text = stage_column(timeline, stage, Role::Dim).with(Role::Dim, verb);
        facts.push(Section::History.link(text, Some(end)));
    }
    facts
}

fn stage_column(timeline: &Timeline, stage: usize, role: Role) -> Phrase {
    let name = Phrase::of(role, &timeline.trace().stages[stage].name);
    name.in_column(STAGE_WIDTH).with(Role::Text, ' ')
}
