//! What an instruction was in the stages before.

use std::iter::successors;

use dagdbg_trace::{InstructionId, Item, Relation, Spot, Timeline};

/// No stage turns one instruction into another more often, unless its links go round in a circle.
const MAX_REPLACEMENTS: usize = 64;

/// An instruction or a line of assembly, and then the instruction that it was in each stage before.
pub(crate) fn lineage(
    timeline: &Timeline,
    spot: Spot,
) -> impl Iterator<Item = (usize, InstructionId)> {
    let spots = successors(Some(spot), |spot| before(timeline, *spot));
    spots.filter_map(|spot| match spot.item {
        Item::Instruction(id) => Some((spot.stage, id)),
        _ => None,
    })
}

/// What an item was before its stage, unless the stage made it for another's sake.
fn before(timeline: &Timeline, spot: Spot) -> Option<Spot> {
    let stage = spot.stage.checked_sub(1)?;
    let snapshot = timeline.snapshot(stage);
    snapshot.code()?;
    let replaced = |&item: &Item| {
        let mut links = timeline.links_to(Spot { item, ..spot });
        let is_text = matches!(item, Item::AssemblyLine(_));
        links
            .find(|it| it.relation == Relation::Became || is_text)
            .map(|it| it.from)
    };
    let mut forms = successors(Some(spot.item), replaced).take(MAX_REPLACEMENTS);
    let item = forms.find(|it| snapshot.contains(*it))?;
    Some(Spot { stage, item })
}
