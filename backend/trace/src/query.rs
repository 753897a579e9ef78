//! Questions about a trace: what changed, and what became of what.

mod follow;
mod frame;
mod making;
mod moves;
mod names;
mod player;
mod snapshot;

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use follow::Spot;
pub use frame::{Frame, Mark, Moment};
pub use moves::{Move, Moves};
pub use names::BlockFilter;
pub use snapshot::Snapshot;

use crate::{Change, DagState, FunctionTrace, Item, Link, Stage, State, Step};

/// A trace with the indexes that make questions about it cheap.
///
/// A stage is named by its position in the trace, because names can repeat. Methods panic on a
/// position that the trace does not have.
#[derive(Debug)]
pub struct Timeline {
    trace: FunctionTrace,
    stages: Vec<StageIndex>,
    makings: making::Makings,
}

#[derive(Debug)]
struct StageIndex {
    snapshot: Arc<Snapshot>,
    has_changed: bool,
    links_from: LinkPositions,
    links_to: LinkPositions,
    /// For each item, the step that best explains its fate in the stage.
    causes: FxHashMap<Item, usize>,
    moves: OnceLock<Arc<Moves>>,
}

type LinkPositions = FxHashMap<Item, SmallVec<[usize; 2]>>;

impl Timeline {
    /// Indexes a trace, in time linear in its size.
    pub fn new(trace: FunctionTrace) -> Self {
        let mut stages: Vec<StageIndex> = Vec::new();
        for stage in &trace.stages {
            let before = stages.last().map(|before| before.snapshot.state());
            let state = with_skipped_dags(&stage.state, before);
            stages.push(StageIndex {
                has_changed: before.is_none_or(|before| differ(before, &state)),
                snapshot: Arc::new(Snapshot::new(state)),
                links_from: link_positions(stage, |link| link.from),
                links_to: link_positions(stage, |link| link.to),
                causes: causes(stage),
                moves: OnceLock::new(),
            });
        }
        Self {
            makings: making::index(&trace),
            trace,
            stages,
        }
    }

    /// The trace itself.
    pub fn trace(&self) -> &FunctionTrace {
        &self.trace
    }

    /// The function after a stage. A DAG that skipped the stage is there as it was before.
    pub fn snapshot(&self, stage: usize) -> &Snapshot {
        &self.stages[stage].snapshot
    }

    /// Whether a stage left the function different from how it found it.
    pub fn has_changed(&self, stage: usize) -> bool {
        self.stages[stage].has_changed
    }

    /// How a stage moved an instruction, if it did.
    pub fn movement(&self, spot: Spot) -> Option<Move> {
        match spot.item {
            Item::Instruction(id) => self.moves(spot.stage).get(id),
            _ => None,
        }
    }

    fn moves(&self, stage: usize) -> &Arc<Moves> {
        let before = stage.checked_sub(1).map(|it| self.snapshot(it));
        let compare = || Arc::new(Moves::of(before, self.snapshot(stage)));
        self.stages[stage].moves.get_or_init(compare)
    }

    /// The step of a stage that made, rewrote or removed an item, or else one that touched it.
    pub fn cause(&self, spot: Spot) -> Option<&Step> {
        let position = self.stages[spot.stage].causes.get(&spot.item)?;
        self.trace.stages[spot.stage].steps.get(*position)
    }
}

impl Step {
    /// The nodes and instructions that it added, changed or removed, in order.
    pub fn items(&self) -> impl Iterator<Item = Item> {
        self.edits().map(|(item, _)| item)
    }

    fn edits(&self) -> impl Iterator<Item = (Item, Edit)> {
        self.changes.iter().filter_map(|change| match change {
            Change::Node { before, after } => {
                let item = Item::Node(self.dag?, after.as_ref().or(before.as_ref())?.id);
                let opcodes = [before, after].map(|side| side.as_ref().map(|node| &node.opcode));
                Some((item, Edit::between(opcodes)))
            }
            Change::Instruction { before, after, .. } => {
                let item = Item::Instruction(after.as_ref().or(before.as_ref())?.id);
                let opcodes = [before, after].map(|side| side.as_ref().map(|code| &code.opcode));
                Some((item, Edit::between(opcodes)))
            }
            Change::Root { .. } | Change::Block { .. } | Change::Declaration { .. } => None,
        })
    }
}

/// How deeply a change touches an item.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Edit {
    /// It was made, removed, or given another opcode.
    Identity,
    Operands,
}

impl Edit {
    fn between([before, after]: [Option<&crate::Name>; 2]) -> Self {
        if before == after {
            Self::Operands
        } else {
            Self::Identity
        }
    }
}

fn causes(stage: &Stage) -> FxHashMap<Item, usize> {
    let mut strong = FxHashMap::default();
    let mut weak = FxHashMap::default();
    for (position, step) in stage.steps.iter().enumerate() {
        weak.extend(step.subject.map(|subject| (subject, position)));
        for (item, edit) in step.edits() {
            match edit {
                Edit::Identity => strong.insert(item, position),
                Edit::Operands => weak.insert(item, position),
            };
        }
    }
    for link in &stage.links {
        if let Some(position) = link.step {
            weak.entry(link.to).or_insert(position as usize);
        }
    }
    weak.extend(strong);
    weak
}

fn link_positions(stage: &Stage, end: impl Fn(&Link) -> Item) -> LinkPositions {
    let mut positions = LinkPositions::default();
    for (position, link) in stage.links.iter().enumerate() {
        positions.entry(end(link)).or_default().push(position);
    }
    positions
}

fn with_skipped_dags(state: &State, before: Option<&State>) -> State {
    let (State::Dags(present), Some(State::Dags(before))) = (state, before) else {
        return state.clone();
    };
    let skipped = before
        .iter()
        .filter(|old| {
            present
                .binary_search_by_key(&old.dag, |new| new.dag)
                .is_err()
        })
        .map(|old| DagState::new(old.dag, old.graph.clone()));
    let mut dags: Vec<_> = present.iter().cloned().chain(skipped).collect();
    dags.sort_by_key(|state| state.dag);
    State::Dags(dags)
}

fn differ(before: &State, after: &State) -> bool {
    match (before, after) {
        (State::Ir(before), State::Ir(after)) => before.lines != after.lines,
        (State::Dags(before), State::Dags(after)) => {
            let differs = |(old, new): (&DagState, &DagState)| {
                new.schedule.is_some() || old.graph != new.graph
            };
            before.len() != after.len() || before.iter().zip(after).any(differs)
        }
        (State::Machine(before), State::Machine(after)) => before != after,
        (State::Assembly(before), State::Assembly(after)) => before != after,
        _ => true,
    }
}
