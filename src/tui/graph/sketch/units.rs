//! A schedule: a box for each SUnit, with its glued nodes inside, and the edges that order them.

use dagdbg_trace::{DagState, EdgeKind, Item, Schedule, Unit};
use rustc_hash::FxHashMap;

use super::neighbourhood::{self, MAX_WHOLE, is_common_input};
use super::{Brief, Card, Edges, Kind, Line, Sketch, more, node};
use crate::tui::graph::layout::{Edge, Port, Socket};
use crate::tui::phrase::Phrase;
use crate::tui::theme::Role;
use crate::tui::view::{Subject, View};

/// The other end of an edge, as a position in the schedule.
type Link = (usize, EdgeKind);

pub(super) fn sketch(
    brief: Brief<'_>,
    state: &DagState,
    schedule: &Schedule,
    cursor: usize,
) -> Option<Sketch> {
    let view = brief.explorer.view();
    let links = Links::new(schedule, brief.edges);
    let is_wanted = |&unit: &usize| {
        let is_linked = !links.earlier[unit].is_empty() || !links.later[unit].is_empty();
        brief.edges == Edges::All || is_linked || unit == cursor
    };
    let mut shown: Vec<_> = (0..schedule.units.len()).filter(is_wanted).collect();
    let mut centre = None;
    if shown.len() > MAX_WHOLE {
        let old = brief.centre.and_then(|centre| match centre {
            Subject::Item(item @ Item::Node(dag, _)) if dag == state.dag => {
                view.rows[view.row_of(item)?].unit
            }
            _ => None,
        });
        let later = |unit: usize| links.later[unit].iter().map(|link| link.0);
        let is_near =
            |&unit: &usize| !is_common_input(!links.earlier[unit].is_empty(), later(unit));
        let earlier = |unit: usize| {
            links.earlier[unit]
                .iter()
                .map(|link| link.0)
                .filter(is_near)
                .collect()
        };
        shown = neighbourhood::around(cursor, old, later, earlier);
        centre = subject(state, &schedule.units[shown[0]]);
    }
    shown.retain(|&unit| !schedule.units[unit].nodes.is_empty());
    shown.sort_unstable_by(|one, other| other.cmp(one));

    let cards = shown.iter().map(|&unit| card(view, state, schedule, unit));
    let mut cards: Vec<_> = cards.collect::<Option<_>>()?;
    Some(Sketch {
        kind: Kind::Units,
        edges: links.connect(schedule, &shown, &mut cards),
        cards,
        centre,
    })
}

/// The edges of each unit.
struct Links {
    earlier: Vec<Vec<Link>>,
    later: Vec<Vec<Link>>,
}

impl Links {
    fn new(schedule: &Schedule, edges: Edges) -> Self {
        let ids = schedule.units.iter().map(|unit| unit.id);
        let positions: FxHashMap<_, usize> = ids.zip(0..).collect();
        let mut links = Self {
            earlier: vec![Vec::new(); schedule.units.len()],
            later: vec![Vec::new(); schedule.units.len()],
        };
        for (position, unit) in schedule.units.iter().enumerate() {
            for edge in unit.predecessors.iter().filter(|edge| edges.has(edge.kind)) {
                if let Some(&other) = positions.get(&edge.unit) {
                    links.earlier[position].push((other, edge.kind));
                    links.later[other].push((position, edge.kind));
                }
            }
        }
        links
    }

    /// Gives each card a port for each edge that comes in, and a socket for each kind that goes out.
    fn connect(&self, schedule: &Schedule, shown: &[usize], cards: &mut [Card]) -> Vec<Edge> {
        let mut exits = FxHashMap::default();
        for (shape, (&unit, card)) in shown.iter().zip(&mut *cards).enumerate() {
            let mut kinds: Vec<_> = self.later[unit].iter().map(|link| link.1).collect();
            kinds.sort_unstable();
            kinds.dedup();
            let label = |&kind: &EdgeKind| {
                let is_hidden = |link: &&Link| link.1 == kind && !shown.contains(&link.0);
                more(self.later[unit].iter().filter(is_hidden).count())
            };
            let mut labels = kinds.iter().map(label);
            let name = Phrase::of(Role::Label, schedule.units[unit].id);
            let first = name.then(labels.next().unwrap_or_default());
            card.set_sockets([first].into_iter().chain(labels).collect());
            for (index, kind) in kinds.into_iter().enumerate() {
                exits.insert((unit, kind), Socket { shape, index });
            }
        }
        let mut edges = Vec::new();
        for (shape, (&unit, card)) in shown.iter().zip(cards).enumerate() {
            let links = self.earlier[unit].iter();
            let links: Vec<_> = links.filter(|link| exits.contains_key(link)).collect();
            let columns = card.spread_ports(links.len());
            edges.extend(links.into_iter().zip(columns).map(|(link, column)| Edge {
                parent: Port { shape, column },
                child: exits[link],
                kind: link.1,
            }));
        }
        edges
    }
}

fn subject(state: &DagState, unit: &Unit) -> Option<Subject> {
    Some(Subject::Item(Item::Node(state.dag, *unit.nodes.last()?)))
}

/// `3. t4 ADDI t2, 1`, for the third unit to be emitted.
fn card(view: &View, state: &DagState, schedule: &Schedule, position: usize) -> Option<Card> {
    let unit = &schedule.units[position];
    let number = Phrase::of(Role::Heading, format_args!("{}. ", position + 1));
    let lines = unit.nodes.iter().enumerate().map(|(index, &id)| {
        let glue = |text| Phrase::default().beside(Phrase::of(Role::Glue, text), number.width());
        let lead = match index {
            0 => number.clone(),
            _ if index + 1 == unit.nodes.len() => glue("┗━ "),
            _ => glue("┣━ "),
        };
        let text = match state.graph.node(id) {
            Some(found) => node::text(&state.graph, found, |_| false).0,
            None => Phrase::of(Role::Id, id),
        };
        Line {
            row: view.row_of(Item::Node(state.dag, id)),
            text: lead.then(text),
        }
    });
    Some(Card::new(subject(state, unit)?, lines.collect(), None))
}
