//! A schedule: a box for each SUnit, with its glued nodes inside, and the edges that order them.

use std::ops::Range;

use dagdbg_trace::{DagState, EdgeKind, Item, Schedule, Unit};
use rustc_hash::FxHashMap;

use super::neighbourhood::{self, MAX_WHOLE, is_common_input};
use super::{Brief, Card, Edges, Kind, Line, Sketch, more, node};
use crate::phrase::{Phrase, Role};
use crate::questions::view::{Subject, View};
use crate::tui::graph::layout::{Edge, Port, Socket};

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
        let is_linked = || {
            links
                .earlier(unit)
                .chain(links.later(unit))
                .next()
                .is_some()
        };
        brief.edges == Edges::All || unit == cursor || is_linked()
    };
    let wanted = (0..schedule.units.len()).filter(is_wanted);
    let mut shown: Vec<_> = wanted.take(MAX_WHOLE + 1).collect();
    let mut centre = None;
    if shown.len() > MAX_WHOLE {
        let old = brief.centre.and_then(|centre| match centre {
            Subject::Item(item @ Item::Node(dag, _)) if dag == state.dag => {
                view.rows[view.row_of(item)?].unit
            }
            _ => None,
        });
        shown = links.around(cursor, old);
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

/// The edges of each unit. They are made for each picture, so they lie in one list and not in
/// thousands.
struct Links {
    dependences: Vec<Dependence>,
    /// For each unit, the positions of those in which it is the later one.
    waits: Vec<Range<usize>>,
    /// For each unit, the position of the first in which it is the earlier one.
    first_feeds: Vec<Option<usize>>,
}

struct Dependence {
    earlier: usize,
    later: usize,
    kind: EdgeKind,
    /// The position of the next that has the same earlier unit.
    next_feed: Option<usize>,
}

impl Links {
    fn new(schedule: &Schedule, edges: Edges) -> Self {
        let ids = schedule.units.iter().map(|unit| unit.id);
        let positions: FxHashMap<_, usize> = ids.zip(0..).collect();
        let (mut dependences, mut waits) = (Vec::new(), Vec::new());
        for (later, unit) in schedule.units.iter().enumerate() {
            let first = dependences.len();
            let wanted = unit.predecessors.iter().filter(|edge| edges.has(edge.kind));
            dependences.extend(wanted.filter_map(|edge| {
                Some(Dependence {
                    earlier: *positions.get(&edge.unit)?,
                    later,
                    kind: edge.kind,
                    next_feed: None,
                })
            }));
            waits.push(first..dependences.len());
        }
        let mut first_feeds = vec![None; waits.len()];
        for (position, dependence) in dependences.iter_mut().enumerate().rev() {
            dependence.next_feed = first_feeds[dependence.earlier].replace(position);
        }
        Self {
            dependences,
            waits,
            first_feeds,
        }
    }

    fn earlier(&self, unit: usize) -> impl Iterator<Item = Link> {
        let waits = &self.dependences[self.waits[unit].clone()];
        waits.iter().map(|it| (it.earlier, it.kind))
    }

    fn later(&self, unit: usize) -> impl Iterator<Item = Link> {
        let at = |position: Option<usize>| Some(&self.dependences[position?]);
        let feeds = std::iter::successors(at(self.first_feeds[unit]), move |it| at(it.next_feed));
        feeds.map(|it| (it.later, it.kind))
    }

    fn around(&self, cursor: usize, old_centre: Option<usize>) -> Vec<usize> {
        let later = |unit| self.later(unit).map(|(other, _)| other);
        let is_near = |&unit: &usize| !is_common_input(!self.waits[unit].is_empty(), later(unit));
        let earlier = |unit| {
            let earlier = self.earlier(unit).map(|(other, _)| other);
            earlier.filter(is_near).collect()
        };
        neighbourhood::around(cursor, old_centre, later, earlier)
    }

    /// Gives each card a port for each edge that comes in, and a socket for each kind that leaves.
    fn connect(&self, schedule: &Schedule, shown: &[usize], cards: &mut [Card]) -> Vec<Edge> {
        let mut exits = FxHashMap::default();
        for (shape, (&unit, card)) in shown.iter().zip(&mut *cards).enumerate() {
            let mut kinds: Vec<_> = self.later(unit).map(|(_, kind)| kind).collect();
            kinds.sort_unstable();
            kinds.dedup();
            let label = |&kind: &EdgeKind| {
                let is_hidden = |link: &Link| link.1 == kind && !shown.contains(&link.0);
                more(self.later(unit).filter(is_hidden).count())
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
            let links = self.earlier(unit);
            let links: Vec<_> = links.filter(|link| exits.contains_key(link)).collect();
            let columns = card.spread_ports(links.len());
            edges.extend(links.into_iter().zip(columns).map(|(link, column)| Edge {
                parent: Port { shape, column },
                child: exits[&link],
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
