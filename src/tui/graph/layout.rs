//! Where boxes and wires go. This knows only sizes and ports.
//!
//! An edge leads from a *parent* (a user, or a block that branches) to a *child* (an operand, or
//! a successor). Boxes stand in layers, counted from the root, in the order of their parents'
//! ports. Nothing tries to avoid crossings, so a small change to the graph is a small change to
//! the picture. The work is done with the root on top, and a DAG is turned over at the end.

mod channel;
mod columns;
mod layers;
mod loose;
#[cfg(test)]
mod tests;

use std::ops::Range;

use dagdbg_trace::EdgeKind;

use super::geometry::{Area, Point, Segment};
use channel::{Channel, Run};

#[derive(Clone, Debug)]
pub(super) struct Shape {
    pub(super) size: Point,
    /// How many columns each socket takes. Together they fit between the corners.
    pub(super) sockets: Vec<i32>,
    /// For a shape without edges, another that it should be near.
    pub(super) beside: Option<usize>,
}

/// Where an edge meets its parent: a fixed place on the border.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::tui) struct Port {
    pub(in crate::tui) shape: usize,
    pub(in crate::tui) column: i32,
}

/// Where edges meet their child. Sockets keep their order, but slide along the border to meet
/// their wires.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::tui) struct Socket {
    pub(in crate::tui) shape: usize,
    pub(in crate::tui) index: usize,
}

/// Edges may share a socket, but not a port.
#[derive(Clone, Copy, Debug)]
pub(in crate::tui) struct Edge {
    pub(in crate::tui) parent: Port,
    pub(in crate::tui) child: Socket,
    pub(in crate::tui) kind: EdgeKind,
}

/// Where the root is. Either way, what runs first is on top.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::tui) enum Root {
    Top,
    Bottom,
}

/// Which wires are given a row between their boxes even if they are straight.
#[derive(Clone, Copy, Debug)]
pub(super) enum Spacing {
    AllWires,
    ChainAndGlue,
    NoWires,
}

pub(in crate::tui) struct Layout {
    /// One for each shape.
    pub(in crate::tui) areas: Vec<Area>,
    /// For each shape, the columns of its sockets, counted from its left side.
    pub(in crate::tui) sockets: Vec<Vec<i32>>,
    pub(in crate::tui) wires: Vec<Wire>,
    pub(in crate::tui) size: Point,
}

/// All the edges to one socket, drawn as one line that forks.
pub(in crate::tui) struct Wire {
    pub(in crate::tui) kind: EdgeKind,
    pub(in crate::tui) child: Socket,
    pub(in crate::tui) parents: Vec<Port>,
    /// They end on the borders of the boxes.
    pub(in crate::tui) segments: Vec<Segment>,
    /// The cells in which it runs up the picture, to close a cycle.
    pub(in crate::tui) climbs: Vec<Point>,
}

/// The room that a wire takes in the layers that it passes.
struct Lane {
    wire: usize,
    layers: Range<usize>,
    is_backwards: bool,
    /// One for each layer, once it is placed.
    columns: Vec<i32>,
}

/// A layout in the making.
struct Plan<'a> {
    shapes: &'a [Shape],
    /// The layer of each shape.
    layers: Vec<usize>,
    areas: Vec<Area>,
    sockets: Vec<Vec<i32>>,
    wires: Vec<Wire>,
    lanes: Vec<Lane>,
}

impl Layout {
    /// The first shape is the root.
    pub(super) fn new(shapes: &[Shape], edges: &[Edge], root: Root, spacing: Spacing) -> Self {
        let mut plan = Plan::new(shapes, edges);
        plan.place_columns();
        let mut y = 0;
        for layer in 0..=plan.layer_count() {
            y += plan.route_channel(layer, y, spacing);
            y += plan.place_layer(layer, y);
        }
        let segments = plan.wires.iter().flat_map(|wire| &wire.segments);
        let ends = segments.map(|segment| segment.end.x);
        let right = ends.chain(plan.areas.iter().map(|area| area.last().x));
        let mut layout = Self {
            size: Point::new(right.max().map_or(0, |x| x + 1), y),
            areas: plan.areas,
            sockets: plan.sockets,
            wires: plan.wires,
        };
        if root == Root::Bottom {
            layout.turn_over();
        }
        layout
    }

    pub(in crate::tui) fn port_of(&self, Socket { shape, index }: Socket) -> Port {
        let column = self.sockets[shape][index];
        Port { shape, column }
    }

    fn turn_over(&mut self) {
        let last = self.size.y - 1;
        for area in &mut self.areas {
            area.corner.y = last - area.last().y;
        }
        for wire in &mut self.wires {
            for Segment { start, end } in &mut wire.segments {
                (start.y, end.y) = (last - end.y, last - start.y);
            }
            for cell in &mut wire.climbs {
                cell.y = last - cell.y;
            }
        }
    }
}

impl<'a> Plan<'a> {
    fn new(shapes: &'a [Shape], edges: &[Edge]) -> Self {
        let layers = layers::assign(shapes, edges);
        let wires = bundle(edges);
        let unplaced = |shape: &Shape| Area {
            corner: Point::default(),
            size: shape.size,
        };
        Self {
            shapes,
            areas: shapes.iter().map(unplaced).collect(),
            sockets: vec![Vec::new(); shapes.len()],
            lanes: lanes(&wires, &layers),
            layers,
            wires,
        }
    }

    fn layer_count(&self) -> usize {
        self.layers.iter().max().map_or(0, |last| last + 1)
    }

    fn shapes_in(&self, layer: usize) -> Vec<usize> {
        let is_inside = |&shape: &usize| self.layers[shape] == layer;
        (0..self.shapes.len()).filter(is_inside).collect()
    }

    fn column_of(&self, port: Port) -> i32 {
        self.areas[port.shape].corner.x + port.column
    }

    /// Puts a layer's top at `y`, takes the wires through it, and gives its height.
    fn place_layer(&mut self, layer: usize, y: i32) -> i32 {
        let mut height = 0;
        for shape in self.shapes_in(layer) {
            self.areas[shape].corner.y = y;
            height = height.max(self.areas[shape].size.y);
        }
        let bottom = y + height - 1;
        for lane in &self.lanes {
            let Some(x) = lane.column(layer) else {
                continue;
            };
            let wire = &mut self.wires[lane.wire];
            wire.segments.push(Segment::upright(x, y, bottom));
            if lane.is_backwards {
                wire.climbs.push(Point::new(x, y + height / 2));
            }
        }
        for wire in &mut self.wires {
            let is_inside = |port: &&Port| self.layers[port.shape] == layer;
            for port in wire.parents.iter().filter(is_inside) {
                let area = self.areas[port.shape];
                let x = area.corner.x + port.column;
                let down = Segment::upright(x, area.last().y, bottom);
                wire.segments.push(down);
            }
        }
        height
    }

    /// Draws the wires in the gap above a layer, and gives the gap's height.
    fn route_channel(&mut self, layer: usize, y: i32, spacing: Spacing) -> i32 {
        let mut runs: Vec<_> = (0..self.wires.len()).map(Run::new).collect();
        let mut needs_gap = false;
        for (wire, run) in self.wires.iter().zip(&mut runs) {
            let is_above = |port: &&Port| self.layers[port.shape] + 1 == layer;
            let parents = wire.parents.iter().filter(is_above);
            run.above.extend(parents.map(|&port| self.column_of(port)));
            let Socket { shape, index } = wire.child;
            if self.layers[shape] == layer {
                let column = self.sockets[shape][index];
                run.below.push(self.column_of(Port { shape, column }));
                needs_gap |= spacing.is_for(wire.kind) && !run.above.is_empty();
            }
        }
        for lane in &self.lanes {
            let above = layer.checked_sub(1).and_then(|above| lane.column(above));
            runs[lane.wire].above.extend(above);
            runs[lane.wire].below.extend(lane.column(layer));
        }
        let channel = Channel::new(runs);
        let height = channel.track_count().max(needs_gap.into());
        for (wire, segment) in channel.segments(y, height) {
            self.wires[wire].segments.push(segment);
        }
        height
    }
}

impl Spacing {
    fn is_for(self, kind: EdgeKind) -> bool {
        match self {
            Self::AllWires => true,
            Self::ChainAndGlue => kind != EdgeKind::Data,
            Self::NoWires => false,
        }
    }
}

impl Lane {
    fn column(&self, layer: usize) -> Option<i32> {
        let position = layer.checked_sub(self.layers.start)?;
        self.columns.get(position).copied()
    }
}

fn bundle(edges: &[Edge]) -> Vec<Wire> {
    let mut wires: Vec<Wire> = Vec::new();
    for edge in edges {
        match wires.iter_mut().find(|wire| wire.child == edge.child) {
            Some(wire) => wire.parents.push(edge.parent),
            None => wires.push(Wire {
                kind: edge.kind,
                child: edge.child,
                parents: vec![edge.parent],
                segments: Vec::new(),
                climbs: Vec::new(),
            }),
        }
    }
    wires
}

/// A wire has one lane for the parents far above its child, and one for those not above it.
fn lanes(wires: &[Wire], layers: &[usize]) -> Vec<Lane> {
    let mut lanes = Vec::new();
    for (index, wire) in wires.iter().enumerate() {
        let child = layers[wire.child.shape];
        let exits = wire.parents.iter().map(|port| layers[port.shape] + 1);
        let forwards = exits.clone().min().unwrap_or(child)..child;
        let backwards = child..exits.max().unwrap_or(child);
        for (layers, is_backwards) in [(forwards, false), (backwards, true)] {
            lanes.extend((!layers.is_empty()).then(|| Lane {
                wire: index,
                layers,
                is_backwards,
                columns: Vec::new(),
            }));
        }
    }
    lanes
}
