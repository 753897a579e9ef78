//! Random graphs, with and without cycles. The seeds are fixed, so a failure comes back.

use std::collections::{HashMap, HashSet};

use fastrand::Rng;

use super::*;

const SEEDS: u64 = 150;
const KINDS: [EdgeKind; 3] = [EdgeKind::Data, EdgeKind::Chain, EdgeKind::Glue];

struct Case {
    seed: u64,
    root: Root,
    is_acyclic: bool,
    edges: Vec<Edge>,
    layout: Layout,
}

fn cases() -> impl Iterator<Item = Case> {
    (0..SEEDS).map(|seed| {
        let random = &mut Rng::with_seed(seed);
        let mut shapes: Vec<_> = (0..random.usize(1..25)).map(|_| shape(random)).collect();
        let is_acyclic = random.bool();
        let edges = edges(random, &shapes, is_acyclic);
        let beside = Some(random.usize(..shapes.len()));
        shapes.push(Shape {
            beside,
            ..shape(random)
        });
        let root = random.choice([Root::Top, Root::Bottom]).unwrap();
        let spacings = [Spacing::AllWires, Spacing::ChainAndGlue, Spacing::NoWires];
        let layout = Layout::new(&shapes, &edges, root, random.choice(spacings).unwrap());
        Case {
            seed,
            root,
            is_acyclic,
            edges,
            layout,
        }
    })
}

fn shape(random: &mut Rng) -> Shape {
    Shape {
        size: Point::new(random.i32(13..30), random.i32(3..6)),
        sockets: vec![3; random.usize(1..=3)],
        beside: None,
    }
}

fn edges(random: &mut Rng, shapes: &[Shape], is_acyclic: bool) -> Vec<Edge> {
    let mut edges = Vec::new();
    for shape in 0..shapes.len() {
        let first_child = if is_acyclic { shape + 1 } else { 0 };
        for operand in 0..random.i32(0..4) {
            let Some(child) = random.choice(first_child..shapes.len()) else {
                continue;
            };
            let index = random.usize(..shapes[child].sockets.len());
            edges.push(Edge {
                parent: Port {
                    shape,
                    column: 2 + 3 * operand,
                },
                child: Socket {
                    shape: child,
                    index,
                },
                kind: KINDS[index],
            });
        }
    }
    edges
}

fn cells(area: Area) -> impl Iterator<Item = Point> {
    let (start, end) = (area.corner, area.last());
    Segment { start, end }.cells()
}

/// Each pair of neighbouring cells that a wire joins.
fn links(wire: &Wire) -> HashSet<(Point, Point)> {
    let pairs = |segment: &Segment| segment.cells().zip(segment.cells().skip(1));
    wire.segments.iter().flat_map(pairs).collect()
}

impl Case {
    /// The cells in which an edge meets its parent and its child.
    fn ends(&self, edge: &Edge) -> [Point; 2] {
        let cell = |port: Port, is_on_top| {
            let area = self.layout.areas[port.shape];
            assert!(
                (1..area.size.x - 1).contains(&port.column),
                "seed {}",
                self.seed
            );
            let y = if is_on_top {
                area.corner.y
            } else {
                area.last().y
            };
            Point::new(area.corner.x + port.column, y)
        };
        [
            cell(edge.parent, self.root == Root::Bottom),
            cell(self.layout.port_of(edge.child), self.root == Root::Top),
        ]
    }
}

#[test]
fn boxes_are_inside_the_picture_and_do_not_overlap() {
    for Case { seed, layout, .. } in cases() {
        let mut taken = HashSet::new();
        for cell in layout.areas.iter().copied().flat_map(cells) {
            assert!((0..layout.size.x).contains(&cell.x), "seed {seed}");
            assert!((0..layout.size.y).contains(&cell.y), "seed {seed}");
            assert!(taken.insert(cell), "seed {seed}: two boxes have {cell:?}");
        }
    }
}

#[test]
fn every_edge_leads_from_its_port_to_its_socket() {
    for case in cases() {
        for edge in &case.edges {
            let mut wires = case.layout.wires.iter();
            let links = links(wires.find(|wire| wire.child == edge.child).unwrap());
            let [start, end] = case.ends(edge);
            let mut reached = HashSet::from([start]);
            let mut stack = vec![start];
            while let Some(cell) = stack.pop() {
                for (x, y) in [(0, 1), (1, 0), (0, -1), (-1, 0)] {
                    let next = cell + Point::new(x, y);
                    let is_linked = links.contains(&(cell, next)) || links.contains(&(next, cell));
                    if is_linked && reached.insert(next) {
                        stack.push(next);
                    }
                }
            }
            assert!(reached.contains(&end), "seed {}: {edge:?}", case.seed);
        }
    }
}

#[test]
fn a_wire_touches_boxes_only_at_its_own_ends() {
    for case in cases() {
        let boxes: HashSet<_> = case.layout.areas.iter().copied().flat_map(cells).collect();
        for wire in &case.layout.wires {
            let edges = case.edges.iter().filter(|edge| edge.child == wire.child);
            let ends: HashSet<_> = edges.flat_map(|edge| case.ends(edge)).collect();
            let cells = wire.segments.iter().flat_map(|segment| segment.cells());
            let touched: HashSet<_> = cells.filter(|cell| boxes.contains(cell)).collect();
            assert_eq!(touched, ends, "seed {}", case.seed);
        }
    }
}

#[test]
fn wires_meet_only_to_cross() {
    for Case { seed, layout, .. } in cases() {
        let mut owners = HashMap::new();
        for (index, wire) in layout.wires.iter().enumerate() {
            for (one, other) in links(wire) {
                let is_level = one.y == other.y;
                for cell in [one, other] {
                    let owner = *owners.entry((cell, is_level)).or_insert(index);
                    assert_eq!(owner, index, "seed {seed}: two wires run along {cell:?}");
                }
            }
        }
    }
}

#[test]
fn without_a_cycle_every_edge_leads_away_from_the_root() {
    for case in cases().filter(|case| case.is_acyclic) {
        for edge in &case.edges {
            let [parent, child] = case.ends(edge);
            assert_eq!(
                parent.y < child.y,
                case.root == Root::Top,
                "seed {}",
                case.seed
            );
        }
        assert!(case.layout.wires.iter().all(|wire| wire.climbs.is_empty()));
    }
}
