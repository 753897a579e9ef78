//! How far to the right each box and lane stands.
//!
//! Layer by layer, each wants to be in line with the port that leads to it. Those that would
//! overlap are packed side by side, where most of them want to be.

use super::loose::hull;
use super::{Plan, Port, Socket};

pub(super) const GAP: i32 = 1;
/// The first column of a box that a socket can have.
const INSET: i32 = 2;
/// A bend in a long wire is harder to follow than one in a short wire, so a lane has more say.
const LANE_VOTES: usize = 3;

struct Slot {
    tenant: Tenant,
    width: i32,
    /// Without one, it stands right after the slot before it.
    wish: Option<Wish>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Tenant {
    Shape(usize),
    Lane(usize),
}

#[derive(Clone, Copy)]
struct Wish {
    /// The column from which its wire comes.
    source: i32,
    /// Where it would have its left side.
    left: i32,
}

/// Slots that touch, and so move as one.
struct Pack {
    length: usize,
    /// Where the layer would start, for each slot to have its wish.
    votes: Vec<i32>,
}

impl Plan<'_> {
    pub(super) fn place_columns(&mut self) {
        let mut taken = vec![Vec::new(); self.layer_count()];
        for (layer, taken) in taken.iter_mut().enumerate() {
            let slots = self.slots(layer);
            for (slot, left) in slots.iter().zip(spread(&slots)) {
                taken.push(left..left + slot.width);
                match slot.tenant {
                    Tenant::Shape(shape) => self.place_shape(shape, left),
                    Tenant::Lane(lane) => self.lanes[lane].columns.push(left),
                }
            }
        }
        for shape in 0..self.shapes.len() {
            if self.is_loose(shape) {
                self.place_loose(shape, &mut taken);
            }
        }
        let leftmost = hull(&taken).start;
        let corners = self.areas.iter_mut().map(|area| &mut area.corner.x);
        let lanes = self.lanes.iter_mut().flat_map(|lane| &mut lane.columns);
        corners.chain(lanes).for_each(|x| *x -= leftmost);
    }

    /// What stands in a layer, from left to right.
    fn slots(&self, layer: usize) -> Vec<Slot> {
        let shapes = self
            .shapes_in(layer)
            .into_iter()
            .filter(|&shape| !self.is_loose(shape));
        let mut slots: Vec<_> = shapes.map(|shape| self.shape_slot(shape)).collect();
        let lanes = (0..self.lanes.len()).filter(|&lane| self.lanes[lane].layers.contains(&layer));
        let (passing, turning): (Vec<_>, Vec<_>) = lanes
            .map(|lane| (lane, self.lane_slot(lane, layer)))
            .partition(|(_, slot)| slot.wish.is_some());
        slots.extend(passing.into_iter().map(|(_, slot)| slot));
        slots.sort_by_key(|slot| slot.wish.map_or(i32::MAX, |wish| wish.source));
        // A wire that closes a cycle comes round the right side of its child.
        for (lane, slot) in turning {
            let child = Tenant::Shape(self.wires[self.lanes[lane].wire].child.shape);
            let position = slots.iter().position(|slot| slot.tenant == child);
            slots.insert(position.map_or(0, |position| position + 1), slot);
        }
        slots
    }

    fn shape_slot(&self, shape: usize) -> Slot {
        let width = self.shapes[shape].size.x;
        let sources = self.socket_sources(shape).into_iter().flatten();
        let span = sources.clone().min().zip(sources.max());
        let needed: i32 = self.shapes[shape].sockets.iter().sum();
        // Each box moves towards the root's column as far as its ports allow. Otherwise a long
        // chain would drift sideways.
        let wish = span.map(|(first, last)| {
            let source = (first + last).div_euclid(2);
            let (least, most) = (last - width + needed, first - INSET);
            let left = if least <= most {
                (self.areas[0].middle() - width / 2).clamp(least, most)
            } else {
                source - width / 2
            };
            Wish { source, left }
        });
        Slot {
            tenant: Tenant::Shape(shape),
            width,
            wish,
        }
    }

    /// Places a box, and slides each socket as near to its wire as the others allow.
    pub(super) fn place_shape(&mut self, shape: usize, left: i32) {
        self.areas[shape].corner.x = left;
        let (rooms, width) = (&self.shapes[shape].sockets, self.shapes[shape].size.x);
        let mut needed: i32 = rooms.iter().sum();
        let mut free = INSET;
        for (room, source) in rooms.iter().zip(self.socket_sources(shape)) {
            let wish = source.map_or(free, |source| source - left);
            let column = wish.min(width - needed).max(free);
            self.sockets[shape].push(column);
            (free, needed) = (column + room, needed - room);
        }
    }

    /// The column from which each socket's wire comes. A parent just above counts before a lane,
    /// so that operands keep their order.
    fn socket_sources(&self, shape: usize) -> Vec<Option<i32>> {
        let source = |index| {
            let socket = Socket { shape, index };
            let wire = self.wires.iter().position(|wire| wire.child == socket)?;
            let above = self.layers[shape].checked_sub(1)?;
            self.port_in(wire, above)
                .or_else(|| self.lane_in(wire, above))
        };
        (0..self.shapes[shape].sockets.len()).map(source).collect()
    }

    fn lane_slot(&self, index: usize, layer: usize) -> Slot {
        let lane = &self.lanes[index];
        let source = match lane.columns.last() {
            None if !lane.is_backwards => self.port_in(lane.wire, layer - 1),
            above => above.copied(),
        };
        Slot {
            tenant: Tenant::Lane(index),
            width: 1,
            wish: source.map(|left| Wish { source: left, left }),
        }
    }

    /// The column of the middle one of a wire's ports in a layer.
    fn port_in(&self, wire: usize, layer: usize) -> Option<i32> {
        let is_inside = |port: &&Port| self.layers[port.shape] == layer;
        let ports = self.wires[wire].parents.iter().filter(is_inside);
        let mut columns: Vec<_> = ports.map(|&port| self.column_of(port)).collect();
        columns.sort_unstable();
        columns.get(columns.len() / 2).copied()
    }

    fn lane_in(&self, wire: usize, layer: usize) -> Option<i32> {
        let mut lanes = self.lanes.iter().filter(|lane| lane.wire == wire);
        lanes.find_map(|lane| lane.column(layer))
    }
}

/// The left side of each slot.
fn spread(slots: &[Slot]) -> Vec<i32> {
    let mut packs: Vec<Pack> = Vec::new();
    let mut offsets = Vec::new();
    let mut offset = 0;
    for slot in slots {
        let count = match slot.tenant {
            Tenant::Shape(_) => 1,
            Tenant::Lane(_) => LANE_VOTES,
        };
        let votes = slot.wish.map(|wish| vec![wish.left - offset; count]);
        let mut pack = Pack {
            length: 1,
            votes: votes.unwrap_or_default(),
        };
        while let Some(before) = packs.pop_if(|before| pack.runs_into(before)) {
            pack.length += before.length;
            pack.votes.extend(before.votes);
            pack.votes.sort_unstable();
        }
        packs.push(pack);
        offsets.push(offset);
        offset += slot.width + GAP;
    }
    let starts = packs
        .iter()
        .flat_map(|pack| std::iter::repeat_n(pack.start(), pack.length));
    let lefts = starts.zip(offsets).map(|(start, offset)| start + offset);
    lefts.collect()
}

impl Pack {
    /// The median of the votes.
    fn start(&self) -> i32 {
        match self.votes.len() {
            0 => 0,
            count => (self.votes[(count - 1) / 2] + self.votes[count / 2]).div_euclid(2),
        }
    }

    fn runs_into(&self, before: &Self) -> bool {
        self.votes.is_empty() || self.start() < before.start()
    }
}
