//! An item's forms, from its line of IR to its line of assembly.

use dagdbg_trace::{Spot, Timeline};

use super::{Fact, Section};
use crate::phrase::{Phrase, Role};
use crate::questions::notation;
use crate::questions::why::{doubt, movement};

/// A longer name of a stage pushes its item along, and so costs the others no room.
const STAGE_WIDTH: usize = 10;

pub(super) fn facts(timeline: &Timeline, here: Spot) -> Vec<Fact<'static>> {
    let history = with_moves(timeline, timeline.history(here));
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
        let earlier = history[..position].last().map(|it| it.item);
        text.append(doubt(timeline, earlier, spot));
        text.append(movement(timeline, spot));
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

/// Adds a spot for each stage that moved one of the forms.
fn with_moves(timeline: &Timeline, forms: Vec<Spot>) -> Vec<Spot> {
    let ends = forms.iter().skip(1).map(|it| it.stage);
    let ends = ends.chain([timeline.trace().stages.len()]);
    let with_later = |(&form, end): (&Spot, usize)| {
        let later = (form.stage + 1..end).map(move |stage| Spot { stage, ..form });
        [form]
            .into_iter()
            .chain(later.filter(|it| timeline.movement(*it).is_some()))
    };
    forms.iter().zip(ends).flat_map(with_later).collect()
}

fn stage_column(timeline: &Timeline, stage: usize, role: Role) -> Phrase {
    let name = timeline.trace().stages[stage].name.as_str();
    Phrase::of(role, format_args!("{name:STAGE_WIDTH$} "))
}
