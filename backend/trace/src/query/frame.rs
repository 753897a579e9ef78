//! The function at any moment, beside what it was just before.

use std::mem::discriminant;
use std::sync::Arc;

use super::player::Player;
use super::{Move, Moves, Snapshot, Timeline};
use crate::Item;

/// A point in a trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Moment {
    /// The stage's position in the trace.
    pub stage: usize,
    /// The position of one of its steps, or `None` for the stage as a whole.
    pub step: Option<usize>,
}

/// The function before and after one stage or one step.
#[derive(Clone, Debug)]
pub struct Frame {
    moment: Moment,
    before: Option<Arc<Snapshot>>,
    after: Arc<Snapshot>,
    moves: Arc<Moves>,
}

/// What happened to an item in a [`Frame`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    /// It is new.
    Added,
    /// It kept its id, but is different.
    Changed,
    /// It stands somewhere else, and may be different too.
    Moved,
    /// It is gone.
    Removed,
}

impl Moment {
    /// A stage as a whole.
    pub fn after(stage: usize) -> Self {
        Self { stage, step: None }
    }
}

impl Frame {
    /// When this is.
    pub fn moment(&self) -> Moment {
        self.moment
    }

    /// The function before, unless it then had another form, which can't be compared.
    pub fn before(&self) -> Option<&Snapshot> {
        self.before.as_deref()
    }

    /// The function after. For a step on a DAG, it has only that DAG.
    pub fn after(&self) -> &Snapshot {
        &self.after
    }

    /// The side that has an item: the one after, unless the item was removed.
    pub fn holding(&self, item: Item) -> &Snapshot {
        match self.before() {
            Some(before) if !self.after.contains(item) => before,
            _ => &self.after,
        }
    }

    /// How an instruction was moved, if it was.
    pub fn movement(&self, item: Item) -> Option<Move> {
        match item {
            Item::Instruction(id) => self.moves.get(id),
            _ => None,
        }
    }

    /// What happened to a node or an instruction, if anything.
    pub fn mark(&self, item: Item) -> Option<Mark> {
        let (before, after) = (self.before()?, self.after());
        match item {
            Item::Node(dag, id) => compare(before.node(dag, id), after.node(dag, id)),
            Item::Instruction(_) if self.movement(item).is_some() => Some(Mark::Moved),
            Item::Instruction(id) => compare(before.instruction(id), after.instruction(id)),
            Item::IrLine(_) | Item::AssemblyLine(_) => None,
        }
    }
}

fn compare<T: Eq>(before: Option<&Arc<T>>, after: Option<&Arc<T>>) -> Option<Mark> {
    match (before, after) {
        (None, Some(_)) => Some(Mark::Added),
        (Some(_), None) => Some(Mark::Removed),
        _ => (before != after).then_some(Mark::Changed),
    }
}

impl Timeline {
    /// The function at a moment. With `near`, a frame of this timeline, only the steps between
    /// the two are played.
    pub fn frame(&self, moment: Moment, near: Option<&Frame>) -> Frame {
        let Some(position) = moment.step else {
            return Frame {
                moment,
                before: self.comparable_before(moment.stage).cloned(),
                after: self.stages[moment.stage].snapshot.clone(),
                moves: self.moves(moment.stage).clone(),
            };
        };
        let steps = &self.trace.stages[moment.stage].steps;
        let dag = steps[position].dag;
        let start = self.comparable_before(moment.stage);
        let mut player = Player::new(steps, dag, start, &self.stages[moment.stage].snapshot);
        // A frame of another DAG does not have this one.
        if let Some(near) = near.filter(|near| near.moment.stage == moment.stage)
            && let Some(step) = near.moment.step.filter(|&step| steps[step].dag == dag)
            && let Some(before) = &near.before
        {
            player.learn(step, before);
            player.learn(step + 1, &near.after);
        }
        let [before, after] = player.around(position);
        Frame {
            moment,
            moves: Arc::new(Moves::of(Some(&before), &after)),
            before: Some(before),
            after,
        }
    }

    fn comparable_before(&self, stage: usize) -> Option<&Arc<Snapshot>> {
        let before = &self.stages[stage.checked_sub(1)?].snapshot;
        (discriminant(before.state()) == discriminant(self.snapshot(stage).state()))
            .then_some(before)
    }
}
