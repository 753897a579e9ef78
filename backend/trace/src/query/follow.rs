//! Following an item from stage to stage.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::{Snapshot, Timeline};
use crate::{Direction, IrLine, Item, Link, Relation, State};

/// An item in a stage: one that is there after it, or that it removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spot {
    /// The stage's position in the trace.
    pub stage: usize,
    /// The item.
    pub item: Item,
}

/// The crossing of one stage, in either direction.
#[derive(Clone, Copy)]
struct Hop {
    stage: usize,
    direction: Direction,
}

impl Timeline {
    /// What best stands for an item in another stage: itself, what it became or came from, or,
    /// where that trail ends, its nearest user or something from the same line of IR.
    pub fn follow(&self, from: Spot, to: usize) -> Option<Item> {
        let from = self.in_last_ir(from);
        let line = self.ir_line(from);
        if let (Some(line), State::Ir(_)) = (line, self.snapshot(to).state()) {
            return self.nearest_to_line(line, to);
        }
        let mut hops = Hop::between(from.stage, to).into_iter();
        hops.try_fold(from.item, |item, hop| self.cross(item, hop))
            .or_else(|| self.nearest_to_line(line?, to))
    }

    /// An item's forms from first to last, one for each stage that gave it a new one. It has only
    /// what links say, so it stops where the item was removed without a replacement.
    pub fn history(&self, spot: Spot) -> Vec<Spot> {
        let spot = self.in_last_ir(spot);
        let mut spots = self.trail(spot, self.last_ir().unwrap_or(0));
        spots.reverse();
        // Several lines can link to one node, so its own word on its origin counts for more.
        let is_past_ir = |spot: &Spot| !self.is_ir(spot.stage);
        let first = spots.iter().copied().chain([spot]).find(is_past_ir);
        if let Some(origin) = first.and_then(|first| self.origin(first)) {
            spots.retain(is_past_ir);
            spots.insert(0, origin);
        }
        spots.extend(self.trail(spot, self.stages.len() - 1));
        let form = |spot: &Spot| (spot.item, self.snapshot(spot.stage).name(spot.item));
        spots.dedup_by(|later, earlier| form(later) == form(earlier));
        spots
    }

    /// The stage after `spot`'s in which its item ceases to exist, if there is one.
    pub fn end_of(&self, spot: Spot) -> Option<usize> {
        (spot.stage + 1..self.stages.len()).find(|&stage| !self.snapshot(stage).contains(spot.item))
    }

    /// The links of a stage that start at an item, in order.
    pub fn links_from(&self, spot: Spot) -> impl DoubleEndedIterator<Item = &Link> {
        self.links(
            spot.stage,
            self.stages[spot.stage].links_from.get(&spot.item),
        )
    }

    /// The links of a stage that end at an item, in order.
    pub fn links_to(&self, spot: Spot) -> impl DoubleEndedIterator<Item = &Link> {
        self.links(spot.stage, self.stages[spot.stage].links_to.get(&spot.item))
    }

    /// The line of IR that an item came from, even if its stage removed it.
    pub fn ir_line(&self, spot: Spot) -> Option<IrLine> {
        let line = |stage| self.snapshot(stage).ir_line(spot.item);
        line(spot.stage).or_else(|| line(spot.stage.checked_sub(1)?))
    }

    fn links<'a>(
        &'a self,
        stage: usize,
        positions: Option<&'a smallvec::SmallVec<[usize; 2]>>,
    ) -> impl DoubleEndedIterator<Item = &'a Link> {
        let links = &self.trace.stages[stage].links;
        positions
            .into_iter()
            .flatten()
            .map(|&position| &links[position])
    }

    fn origin(&self, spot: Spot) -> Option<Spot> {
        Some(Spot {
            stage: (0..spot.stage).rfind(|&stage| self.is_ir(stage))?,
            item: Item::IrLine(self.ir_line(spot)?),
        })
    }

    fn last_ir(&self) -> Option<usize> {
        (0..self.stages.len()).rfind(|&stage| self.is_ir(stage))
    }

    /// Links start in the last IR stage. A line of an earlier one stands for what it is there or,
    /// if it is gone, for the next line that is not.
    fn in_last_ir(&self, spot: Spot) -> Spot {
        let (Item::IrLine(line), State::Ir(listing)) =
            (spot.item, self.snapshot(spot.stage).state())
        else {
            return spot;
        };
        let later = listing
            .counterparts
            .get(line.0 as usize..)
            .unwrap_or_default();
        match (later.iter().flatten().next(), self.last_ir()) {
            (Some(&line), Some(stage)) => Spot {
                stage,
                item: Item::IrLine(line),
            },
            _ => spot,
        }
    }

    fn is_ir(&self, stage: usize) -> bool {
        matches!(self.snapshot(stage).state(), State::Ir(_))
    }

    /// The spots on the way to stage `to`, as far as links lead.
    fn trail(&self, from: Spot, to: usize) -> Vec<Spot> {
        let (mut item, mut spots) = (from.item, Vec::new());
        for hop in Hop::between(from.stage, to) {
            item = match (self.linked(item, hop), item, hop.direction) {
                (Some(next), ..) => next,
                // A line that FastISel selects passes by the DAGs of those that it gave up on.
                (None, Item::IrLine(_), Direction::Forwards) => continue,
                (None, ..) => break,
            };
            let stage = hop.arrival();
            spots.push(Spot { stage, item });
        }
        spots
    }

    fn cross(&self, item: Item, hop: Hop) -> Option<Item> {
        let arrival = self.snapshot(hop.arrival());
        if arrival.contains(item) {
            return Some(item);
        }
        // A leaf is shared, so it would lose track of which use was meant.
        let worthy = |item| self.linked(item, hop).filter(|&to| !arrival.is_leaf(to));
        let departure = self.snapshot(hop.departure()?);
        nearest_user(departure, item, worthy).or_else(|| self.linked(item, hop))
    }

    /// The item itself if it is there after the hop, or else the first that links lead to.
    fn linked(&self, item: Item, hop: Hop) -> Option<Item> {
        let arrival = self.snapshot(hop.arrival());
        let mut seen = FxHashSet::default();
        let mut stack = vec![item];
        while let Some(item) = stack.pop() {
            if arrival.contains(item) {
                return Some(item);
            }
            if seen.insert(item) {
                stack.extend(self.neighbours(item, hop).into_iter().rev());
            }
        }
        None
    }

    /// The other ends of an item's links, best first.
    fn neighbours(&self, item: Item, hop: Hop) -> Vec<Item> {
        let stage = hop.stage;
        let spot = Spot { stage, item };
        let mut ends: Vec<_> = match hop.direction {
            Direction::Forwards => self.links_from(spot).map(|link| (link, link.to)).collect(),
            Direction::Backwards => self.links_to(spot).map(|link| (link, link.from)).collect(),
        };
        ends.sort_by_key(|(link, _)| link.relation != Relation::Became);
        ends.into_iter().map(|(_, end)| end).collect()
    }

    /// An item from this line, or else from the first line after it that has one.
    fn nearest_to_line(&self, line: IrLine, stage: usize) -> Option<Item> {
        let snapshot = self.snapshot(stage);
        snapshot
            .items()
            .filter_map(|item| Some((snapshot.ir_line(item)?, item)))
            .filter(|&(_, item)| !snapshot.is_leaf(item))
            .min_by_key(|(other, _)| (*other < line, other.0.abs_diff(line.0)))
            .map(|(_, item)| item)
    }
}

/// Searches `start` and then its users, breadth first.
fn nearest_user(
    snapshot: &Snapshot,
    start: Item,
    find: impl Fn(Item) -> Option<Item>,
) -> Option<Item> {
    let mut seen = FxHashSet::from_iter([start]);
    let mut queue = VecDeque::from([start]);
    while let Some(item) = queue.pop_front() {
        if let Some(found) = find(item) {
            return Some(found);
        }
        let users = snapshot.users(item).into_iter();
        queue.extend(users.filter(|&user| seen.insert(user)));
    }
    None
}

impl Hop {
    /// Going forwards starts with the first stage itself, which may have replaced the item.
    fn between(from: usize, to: usize) -> Vec<Self> {
        let hop = |direction| move |stage| Self { stage, direction };
        if from <= to {
            (from..=to).map(hop(Direction::Forwards)).collect()
        } else {
            (to + 1..=from)
                .rev()
                .map(hop(Direction::Backwards))
                .collect()
        }
    }

    fn departure(self) -> Option<usize> {
        match self.direction {
            Direction::Forwards => self.stage.checked_sub(1),
            Direction::Backwards => Some(self.stage),
        }
    }

    fn arrival(self) -> usize {
        match self.direction {
            Direction::Forwards => self.stage,
            Direction::Backwards => self.stage - 1,
        }
    }
}
