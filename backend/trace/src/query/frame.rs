//! The function at any moment, beside what it was just before.

use std::mem::discriminant;
use std::sync::Arc;

use super::{Snapshot, Timeline};
use crate::{DagId, DagState, Direction, Item, MachineFunction, State, Step};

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
}

/// What happened to an item in a [`Frame`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    /// It is new.
    Added,
    /// It kept its id, but is different.
    Changed,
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

    /// What happened to a node or an instruction, if anything.
    pub fn mark(&self, item: Item) -> Option<Mark> {
        let (before, after) = (self.before()?, self.after());
        match item {
            Item::Node(dag, id) => compare(before.node(dag, id), after.node(dag, id)),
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
            };
        };
        let steps = &self.trace.stages[moment.stage].steps;
        let dag = steps[position].dag;
        // A frame of another DAG does not have this one.
        let near = near.and_then(|near| {
            let step = near
                .moment
                .step
                .filter(|_| near.moment.stage == moment.stage)?;
            (steps[step].dag == dag).then_some((step, near))
        });
        let snapshot = |state| Arc::new(Snapshot::new(state));
        let after = match near {
            Some((
                step,
                Frame {
                    before: Some(before),
                    ..
                },
            )) if step == position + 1 => before.clone(),
            _ => {
                let known = near.map(|(step, near)| (step + 1, near.after.state()));
                snapshot(self.state_after_steps(moment.stage, position + 1, dag, known))
            }
        };
        let before = match near {
            Some((step, near)) if step + 1 == position => near.after.clone(),
            _ => snapshot(replay(
                after.state(),
                dag,
                &steps[position..=position],
                Direction::Backwards,
            )),
        };
        Frame {
            moment,
            before: Some(before),
            after,
        }
    }

    fn comparable_before(&self, stage: usize) -> Option<&Arc<Snapshot>> {
        let before = &self.stages[stage.checked_sub(1)?].snapshot;
        (discriminant(before.state()) == discriminant(self.snapshot(stage).state()))
            .then_some(before)
    }

    /// Plays from whichever known state is fewest steps away. `near` is one, with its count of steps.
    fn state_after_steps(
        &self,
        stage: usize,
        count: usize,
        dag: Option<DagId>,
        near: Option<(usize, &State)>,
    ) -> State {
        let steps = &self.trace.stages[stage].steps;
        let end = self.snapshot(stage).state();
        let empty = State::Machine(MachineFunction::default());
        // Undoing is slow only for machine code, and only the end has a DAG's schedule.
        let start = matches!(end, State::Machine(_)).then(|| {
            let before = self.comparable_before(stage);
            (0, before.map_or(&empty, |before| before.state()))
        });
        let (done, known) = [start, near]
            .into_iter()
            .flatten()
            .filter(|(done, _)| done.abs_diff(count) < steps.len() - count)
            .min_by_key(|(done, _)| done.abs_diff(count))
            .unwrap_or((steps.len(), end));
        if done < count {
            replay(known, dag, &steps[done..count], Direction::Forwards)
        } else {
            replay(known, dag, &steps[count..done], Direction::Backwards)
        }
    }
}

fn replay(state: &State, only: Option<DagId>, steps: &[Step], direction: Direction) -> State {
    let replay_dag = |state: &DagState| {
        let steps = steps.iter().filter(|step| step.dag == Some(state.dag));
        DagState {
            graph: Arc::new(state.graph.replay(steps, direction)),
            ..state.clone()
        }
    };
    match state {
        State::Dags(dags) => {
            let is_wanted = |state: &&DagState| only.is_none_or(|dag| dag == state.dag);
            State::Dags(dags.iter().filter(is_wanted).map(replay_dag).collect())
        }
        State::Machine(function) => State::Machine(function.replay(steps, direction)),
        State::Ir(_) | State::Assembly(_) => state.clone(),
    }
}
