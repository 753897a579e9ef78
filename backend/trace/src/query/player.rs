//! Getting to any step of a stage from the nearest state that is known.

use std::sync::Arc;

use super::Snapshot;
use crate::{DagId, DagState, Direction, MachineFunction, State, Step};

/// Plays one stage's steps on its machine code, or on one of its DAGs.
pub(super) struct Player<'a> {
    steps: &'a [Step],
    dag: Option<DagId>,
    /// Each with the number of steps that lead to it. There is always one.
    known: Vec<(usize, Arc<Snapshot>)>,
}

impl<'a> Player<'a> {
    /// `start` is the stage before, if that has the same form as `end`.
    pub(super) fn new(
        steps: &'a [Step],
        dag: Option<DagId>,
        start: Option<&Arc<Snapshot>>,
        end: &Arc<Snapshot>,
    ) -> Self {
        let start = match (end.state(), dag) {
            // Undoing is slow for machine code, so even an empty start is worth having.
            (State::Machine(_), _) => Some(start.cloned().unwrap_or_else(|| {
                Arc::new(Snapshot::new(State::Machine(MachineFunction::default())))
            })),
            // No step makes a schedule, so only the end leads to states that have it.
            (_, Some(dag)) if end.dag(dag).is_some_and(|last| last.schedule.is_none()) => {
                start.filter(|start| start.dag(dag).is_some()).cloned()
            }
            _ => None,
        };
        let mut known = vec![(steps.len(), end.clone())];
        known.extend(start.map(|start| (0, start)));
        Self { steps, dag, known }
    }

    /// Takes note of the state after `count` steps.
    pub(super) fn learn(&mut self, count: usize, snapshot: &Arc<Snapshot>) {
        self.known.push((count, snapshot.clone()));
    }

    /// The states before and after one step. The nearer is made first, and the other from it.
    pub(super) fn around(mut self, position: usize) -> [Arc<Snapshot>; 2] {
        if self.nearest(position).0 <= position {
            [self.play_to(position), self.play_to(position + 1)]
        } else {
            let after = self.play_to(position + 1);
            [self.play_to(position), after]
        }
    }

    /// Of two that are equally near, the one that was learnt later.
    fn nearest(&self, count: usize) -> &(usize, Arc<Snapshot>) {
        let known = self.known.iter().rev();
        let nearest = known.min_by_key(|(done, _)| done.abs_diff(count));
        nearest.expect("the end is known")
    }

    fn play_to(&mut self, count: usize) -> Arc<Snapshot> {
        let &(done, ref known) = self.nearest(count);
        let state = if done < count {
            self.replay(known.state(), &self.steps[done..count], Direction::Forwards)
        } else {
            self.replay(
                known.state(),
                &self.steps[count..done],
                Direction::Backwards,
            )
        };
        let snapshot = state.map_or_else(|| known.clone(), |it| Arc::new(Snapshot::new(it)));
        self.learn(count, &snapshot);
        snapshot
    }

    /// The state after some steps, unless that is the very same.
    fn replay(&self, state: &State, steps: &[Step], direction: Direction) -> Option<State> {
        let is_idle = || steps.iter().all(|step| step.changes.is_empty());
        match state {
            State::Dags(dags) => {
                let is_wanted = |state: &&DagState| self.dag.is_none_or(|dag| dag == state.dag);
                let wanted: Vec<_> = dags.iter().filter(is_wanted).collect();
                let replay = |state| replay_dag(state, steps, direction);
                (wanted.len() < dags.len() || !is_idle())
                    .then(|| State::Dags(wanted.into_iter().map(replay).collect()))
            }
            State::Machine(code) if !is_idle() => {
                Some(State::Machine(code.replay(steps, direction)))
            }
            _ => None,
        }
    }
}

fn replay_dag(state: &DagState, steps: &[Step], direction: Direction) -> DagState {
    let is_edit = |step: &&Step| step.dag == Some(state.dag) && !step.changes.is_empty();
    let mut edits = steps.iter().filter(is_edit).peekable();
    if edits.peek().is_none() {
        return state.clone();
    }
    // What is known about bits holds only at the end of a stage, so it is left behind.
    DagState {
        schedule: state.schedule.clone(),
        ..DagState::new(state.dag, Arc::new(state.graph.replay(edits, direction)))
    }
}
