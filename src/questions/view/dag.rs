//! The rows of DAGs and of their schedules. A removed node stays just above what it became.

mod forest;
mod suspects;

use std::sync::Arc;

use dagdbg_trace::{
    BlockFilter, BlockNumber, DagId, DagState, Frame, Graph, Item, Mark, Node, NodeId, Relation,
    Schedule, Spot, Timeline,
};
use rustc_hash::FxHashMap;

use super::{Row, Subject};
use forest::Forest;
use suspects::Suspects;

/// Ends the search for a replacement where rewrites loop.
const MAX_REPLACEMENTS: usize = 64;

pub(super) fn rows(
    timeline: &Timeline,
    frame: &Frame,
    dags: &[DagState],
    filter: Option<&BlockFilter>,
) -> Vec<Row> {
    let trace = timeline.trace();
    let is_wanted =
        |state: &&DagState| filter.is_none_or(|filter| filter.matches(trace, state.dag));
    let dags: Vec<_> = dags.iter().filter(is_wanted).collect();
    let mut rows = Vec::with_capacity(dags.iter().map(|it| it.graph.nodes().len()).sum());
    let empty = Graph::default();
    for state in &dags {
        let block = trace
            .dags
            .get(state.dag.0 as usize)
            .map(|block| block.number);
        let heading = block.filter(|_| dags.len() > 1);
        rows.extend(heading.map(|number| Row::new(Subject::Block(number), 0, block)));
        let before = match frame.before() {
            Some(before) => before.dag(state.dag).map_or(&empty, |old| &old.graph),
            None => &state.graph,
        };
        let builder = Builder {
            timeline,
            frame,
            dag: state.dag,
            graph: &state.graph,
            before,
            suspects: Suspects::between(before, &state.graph),
            block,
            depth: usize::from(heading.is_some()),
        };
        match &state.schedule {
            Some(schedule) => builder.push_schedule(schedule, &mut rows),
            None => builder.push_trees(&mut rows),
        }
    }
    rows
}

struct Builder<'a> {
    timeline: &'a Timeline,
    frame: &'a Frame,
    dag: DagId,
    graph: &'a Graph,
    /// The same DAG before this stage or step.
    before: &'a Graph,
    suspects: Suspects<'a>,
    block: Option<BlockNumber>,
    depth: usize,
}

impl Builder<'_> {
    fn row(&self, id: NodeId, depth: usize) -> Row {
        let item = Item::Node(self.dag, id);
        let is_suspect = self.suspects.new.contains(&id);
        let mark = is_suspect.then(|| self.frame.mark(item)).flatten();
        Row::of_item(item, self.depth + depth, self.block, mark)
    }

    fn removed_row(&self, id: NodeId, depth: usize) -> Row {
        let item = Item::Node(self.dag, id);
        Row::of_item(item, self.depth + depth, self.block, Some(Mark::Removed))
    }

    fn push_schedule(&self, schedule: &Schedule, rows: &mut Vec<Row>) {
        for (position, unit) in schedule.units.iter().enumerate() {
            rows.extend(unit.nodes.iter().map(|&id| Row {
                unit: Some(position),
                ..self.row(id, 0)
            }));
        }
    }

    fn push_trees(&self, rows: &mut Vec<Row>) {
        let mut removed = self.removed_by_host();
        let mut push_removed = |host, depth, rows: &mut Vec<Row>| {
            let ids = removed.remove(&host).unwrap_or_default();
            rows.extend(ids.into_iter().rev().map(|id| self.removed_row(id, depth)));
        };
        let root = self.graph.root().map(|root| root.node);
        for (id, depth) in Forest::new(self.graph.nodes()).trees(root) {
            push_removed(Some(id), depth, rows);
            rows.push(self.row(id, depth));
        }
        push_removed(None, 0, rows);
    }

    /// The removed nodes, users first, by the node above which they are shown: the one that
    /// replaced them, or else their nearest user.
    fn removed_by_host(&self) -> FxHashMap<Option<NodeId>, Vec<NodeId>> {
        let mut removed: FxHashMap<_, Vec<_>> = FxHashMap::default();
        let is_gone = |node: &&Arc<Node>| self.graph.node(node.id).is_none();
        let gone = self.suspects.old.iter().copied().filter(is_gone);
        let gone: Vec<_> = gone
            .filter(|it| has_row(self.before, it))
            .cloned()
            .collect();
        let mut hosts = FxHashMap::default();
        for id in Forest::new(&gone).users_first() {
            let mut users = self.before.uses(id).iter().map(|used| used.user);
            let host_of = |user| self.with_row(user).or_else(|| *hosts.get(&user)?);
            let host = self.replacement(id).or_else(|| users.find_map(host_of));
            hosts.insert(id, host);
            removed.entry(host).or_default().push(id);
        }
        removed
    }

    /// A node can be replaced several times in one stage.
    fn replacement(&self, id: NodeId) -> Option<NodeId> {
        let stage = self.frame.moment().stage;
        let became = |&id: &NodeId| {
            let item = Item::Node(self.dag, id);
            let mut links = self.timeline.links_from(Spot { stage, item });
            links.find_map(|link| match (link.relation, link.to) {
                (Relation::Became, Item::Node(_, new)) => Some(new),
                _ => None,
            })
        };
        let forms = std::iter::successors(Some(id), became);
        forms
            .take(MAX_REPLACEMENTS)
            .find_map(|id| self.with_row(id))
    }

    fn with_row(&self, id: NodeId) -> Option<NodeId> {
        let node = self.graph.node(id)?;
        has_row(self.graph, node).then_some(id)
    }
}

fn has_row(graph: &Graph, node: &Node) -> bool {
    !node.is_leaf() || graph.uses(node.id).is_empty()
}
