//! Turns a block's log into its stages.

use std::ops::Range;
use std::sync::Arc;

use dagdbg_trace::{
    Certainty, Change, DagId, DagState, FloatLiterals, Graph, Item, Link, Maker, NodeId, Relation,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::block_log::Phase;
use super::live_graph::LiveGraph;
use super::rewrites::{History, Player};
use super::{BlockLog, DagStage, building, schedule, structure};
use crate::origin::{IrBlock, Origins};

/// One block's part of a stage.
#[derive(Clone, Debug)]
pub(crate) struct BlockStage {
    pub(crate) stage: DagStage,
    pub(crate) state: DagState,
    pub(crate) history: History,
    /// The steps that make one turn of a loop.
    pub(crate) cycle: Option<Range<u32>>,
}

/// The stages that have a dump and, if `with_unfinished`, the one that was running after them.
pub(crate) fn build(
    log: &BlockLog,
    dag: DagId,
    source: Option<IrBlock<'_>>,
    literals: &FloatLiterals,
    with_unfinished: bool,
) -> Vec<BlockStage> {
    let origins = Origins::new(source, log.last_order());
    let mut graph = LiveGraph::new(log, &origins, literals);
    let mut stages: Vec<BlockStage> = Vec::new();
    for phase in &log.phases {
        let previous = stages.last().map(|stage| &*stage.state.graph);
        stages.push(finished_stage(phase, dag, &mut graph, previous));
    }
    let unfinished = with_unfinished && !log.is_selected();
    stages.extend(unfinished.then(|| unfinished_stage(log, dag, &mut graph)));
    for (finished, stage) in stages.iter_mut().enumerate() {
        add_makers(&mut stage.history, dag, |id| {
            log.makers.get(&(finished, id))
        });
    }

    if let Some(selected) = stages
        .last()
        .filter(|_| log.is_selected() && !log.units.is_empty())
    {
        let mut state = selected.state.clone();
        state.schedule = Some(schedule::build(&log.units, &state.graph));
        stages.push(BlockStage::new(
            DagStage::Schedule,
            state,
            History::default(),
        ));
    }
    stages
}

/// Gives each step the calls that made its nodes. The call that only replaced one by another says
/// less, so it stays only where there are none.
fn add_makers<'m>(
    history: &mut History,
    dag: DagId,
    maker_of: impl Fn(NodeId) -> Option<&'m Maker>,
) {
    let mut seen = FxHashSet::default();
    for step in &mut history.steps {
        let made = step.changes.iter().filter_map(|change| match change {
            Change::Node {
                before,
                after: Some(after),
            } => Some(after.id)
                .filter(|_| before.as_ref().is_none_or(|it| it.opcode != after.opcode)),
            _ => None,
        });
        let maker = |id| {
            Some(Maker {
                item: Some(Item::Node(dag, id)),
                ..maker_of(id)?.clone()
            })
        };
        let mut makers = Vec::from_iter(made.filter(|id| seen.insert(*id)).filter_map(maker));
        makers.sort_by_key(|it| it.route.last().map(|hit| hit.count));
        if !makers.is_empty() {
            step.makers = makers;
        }
    }
}

impl BlockStage {
    fn new(stage: DagStage, state: DagState, history: History) -> Self {
        Self {
            stage,
            state,
            history,
            cycle: None,
        }
    }
}

fn finished_stage(
    phase: &Phase,
    dag: DagId,
    graph: &mut LiveGraph<'_>,
    previous: Option<&Graph>,
) -> BlockStage {
    let mut player = Player::new(dag, graph, &phase.dump);
    phase.events.iter().for_each(|event| player.play(event));
    let result = player.catch_up(&phase.dump);
    let mut history = player.finish();
    match previous {
        Some(previous) => add_inferred_links(&mut history, dag, previous, &result),
        None if phase.stage == DagStage::Build => history = building::history(dag, &result),
        None => {}
    }
    BlockStage::new(phase.stage, DagState::new(dag, Arc::new(result)), history)
}

/// A stage that has no dump ends with what its events add up to; a loop, with its first turn.
fn unfinished_stage(log: &BlockLog, dag: DagId, graph: &mut LiveGraph<'_>) -> BlockStage {
    let turn = log.cycle.as_ref().map(|cycle| cycle.events.clone());
    let end = turn.as_ref().map_or(log.events.len(), |turn| turn.end);
    let mut player = Player::new(dag, graph, &[]);
    let mut first_step = None;
    for (position, event) in log.events[..end].iter().enumerate() {
        player.play(event);
        if turn.as_ref().is_some_and(|turn| turn.start == position) {
            first_step = Some(player.step_count());
        }
    }
    let history = player.finish();
    let state = DagState::new(dag, Arc::new(graph.graph()));
    BlockStage {
        cycle: first_step.map(|first| first..history.steps.len() as u32),
        ..BlockStage::new(log.running(), state, history)
    }
}

/// Links every node that vanished and whose logged replacements lead to no node of `new`.
fn add_inferred_links(history: &mut History, dag: DagId, old: &Graph, new: &Graph) {
    // From the last link to the first, so that the end of each chain is known by the time it is
    // needed, and the first link of a node has the last word.
    let mut ends: FxHashMap<NodeId, NodeId> = FxHashMap::default();
    history.links.reverse();
    history.links.retain(|link| {
        let (Item::Node(_, from), Item::Node(_, to)) = (link.from, link.to) else {
            return true;
        };
        let end = new.node(to).map(|node| node.id).or(ends.get(&to).copied());
        if let (Some(end), Relation::Became) = (end, link.relation) {
            ends.insert(from, end);
        }
        // A guess is dropped when it leads nowhere, or when the node turns out to live on.
        let is_wrong = end.is_none() || new.node(from).is_some();
        !(is_wrong && link.certainty == Certainty::Inferred)
    });
    history.links.reverse();

    let last_step = history.steps.len().checked_sub(1).map(|last| last as u32);
    for (from, to) in structure::infer(old, new, &ends) {
        let (from, to) = (Item::Node(dag, from), Item::Node(dag, to));
        let mut link = Link::new(from, to, Relation::Became, Certainty::Inferred);
        link.step = last_step;
        history.links.push(link);
    }
}
