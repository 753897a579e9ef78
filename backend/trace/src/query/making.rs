//! Which call of a real compiler gave an item the form that it has.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Moment, Timeline};
use crate::{Change, FunctionTrace, Item, Maker, Step};

/// For each item, the calls that made or changed it, the earliest first.
pub(super) type Makings = FxHashMap<Item, SmallVec<[Making; 1]>>;

/// The positions that lead to a [`Maker`].
#[derive(Debug)]
pub(super) struct Making {
    stage: usize,
    step: usize,
    maker: usize,
}

pub(super) fn index(trace: &FunctionTrace) -> Makings {
    let mut makings = Makings::default();
    for (stage, record) in trace.stages.iter().enumerate() {
        for (step, record) in record.steps.iter().enumerate() {
            for (item, maker) in items(record) {
                let making = Making { stage, step, maker };
                makings.entry(item).or_default().push(making);
            }
        }
    }
    makings
}

/// What a step made, each with the position of its maker. Where a build has inlined the making of
/// a node, the call of the rewrite stands for it.
fn items(step: &Step) -> Vec<(Item, usize)> {
    let makers = step.makers.iter().enumerate();
    let mut items = Vec::from_iter(makers.filter_map(|(position, it)| Some((it.item?, position))));
    if let (Some(dag), Some(_), Some(_)) = (step.dag, step.subject, step.makers.first()) {
        let named = FxHashSet::from_iter(items.iter().map(|(item, _)| *item));
        let added = step.changes.iter().filter_map(|change| match change {
            Change::Node {
                before: None,
                after: Some(node),
            } if !node.is_leaf() => Some(Item::Node(dag, node.id)),
            _ => None,
        });
        items.extend(added.filter(|it| !named.contains(it)).map(|it| (it, 0)));
    }
    items
}

impl Timeline {
    /// Whether the trace knows the call behind any item.
    pub fn has_makers(&self) -> bool {
        !self.makings.is_empty()
    }

    /// The last call up to `moment` that made or changed an item, with the step that it was in.
    pub fn maker(&self, item: Item, moment: Moment) -> Option<(Moment, &Maker)> {
        let now = (moment.stage, moment.step.unwrap_or(usize::MAX));
        let mut makings = self.makings.get(&item)?.iter();
        let found = makings.rfind(|it| (it.stage, it.step) <= now)?;
        let step = &self.trace.stages[found.stage].steps[found.step];
        let moment = Moment {
            stage: found.stage,
            step: Some(found.step),
        };
        Some((moment, &step.makers[found.maker]))
    }
}
