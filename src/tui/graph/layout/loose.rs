//! Boxes without wires, such as dead and removed nodes. They are placed last, so that they
//! move no other.

use std::ops::Range;

use super::columns::GAP;
use super::{Plan, Wire};

/// The columns that are in use in one layer.
type Taken = Vec<Range<i32>>;

/// To be one layer away is as bad as to be this many columns away.
const LAYER_COST: i32 = 16;
/// And so is each column by which the picture grows.
const WIDTH_COST: i32 = 2;

impl Plan<'_> {
    pub(super) fn is_loose(&self, shape: usize) -> bool {
        let touches = |wire: &Wire| {
            wire.child.shape == shape || wire.parents.iter().any(|port| port.shape == shape)
        };
        !self.wires.iter().any(touches)
    }

    /// Takes the free place that is nearest to the box that it belongs with.
    pub(super) fn place_loose(&mut self, shape: usize, taken: &mut [Taken]) {
        let (whole, width) = (hull(taken), self.shapes[shape].size.x);
        let (own, beside) = (self.layers[shape], self.shapes[shape].beside);
        let goal = self.areas[beside.unwrap_or(0)].middle();
        let cost = |&(layer, left): &(usize, i32)| {
            let overhang = (whole.start - left).max(left + width - whole.end).max(0);
            let distance = (left + width / 2 - goal).abs();
            distance + WIDTH_COST * overhang + LAYER_COST * layer.abs_diff(own) as i32
        };
        // It may leave only a layer that it shares, for no layer can be empty.
        let layers = (0..taken.len()).filter(|&layer| layer == own || beside.is_some());
        let places =
            layers.flat_map(|layer| gaps(&taken[layer], width).map(move |left| (layer, left)));
        let (layer, left) = places.min_by_key(cost).unwrap_or((own, 0));
        taken[layer].push(left..left + width);
        self.layers[shape] = layer;
        self.place_shape(shape, left);
    }
}

/// Each left side at which a box would stand next to something, and on nothing.
fn gaps(taken: &Taken, width: i32) -> impl Iterator<Item = i32> {
    let sides = move |other: &Range<i32>| [other.end + GAP, other.start - GAP - width];
    taken.iter().flat_map(sides).filter(move |&left| {
        let is_clear =
            |other: &Range<i32>| other.end + GAP <= left || left + width + GAP <= other.start;
        taken.iter().all(is_clear)
    })
}

/// The columns from the first that any layer has taken to the last.
pub(super) fn hull(taken: &[Taken]) -> Range<i32> {
    let start = taken.iter().flatten().map(|columns| columns.start).min();
    let end = taken.iter().flatten().map(|columns| columns.end).max();
    start.unwrap_or(0)..end.unwrap_or(0)
}
