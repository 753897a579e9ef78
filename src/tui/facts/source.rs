//! Where in the source an item came from.

use dagdbg_trace::Spot;

use super::{Fact, Section};
use crate::questions::{notation, source};
use crate::tui::explorer::Explorer;

pub(super) fn facts(explorer: &Explorer, spot: Spot) -> Vec<Fact<'static>> {
    let holder = explorer.view().frame.holding(spot.item);
    let places = source::places(explorer.timeline(), holder, spot)
        .into_iter()
        .enumerate();
    places
        .map(|(depth, place)| Section::Source.fact(notation::source_place(&place, depth)))
        .collect()
}
