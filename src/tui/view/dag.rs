//! The rows of a DAG, which read from top to bottom like a program.
//!
//! A node stands at the top level, after all that it uses, unless it is a plain value with one
//! use. Such a node nests under its user. Leaves get no row; they are written inside their users.

use dagdbg_trace::{
    BlockFilter, BlockNumber, DagId, DagState, EdgeKind, Frame, Graph, Item, Node, NodeId,
    Relation, Schedule, Spot, Timeline,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Row, Subject};

/// A value that would nest deeper starts a tree of its own.
const MAX_DEPTH: usize = 6;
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
    let mut rows = Vec::new();
    for state in &dags {
        let block = trace
            .dags
            .get(state.dag.0 as usize)
            .map(|block| block.number);
        let heading = block.filter(|_| dags.len() > 1);
        rows.extend(heading.map(|number| Row::new(Subject::Block(number), 0, block)));
        let builder = Builder {
            timeline,
            frame,
            dag: state.dag,
            graph: &state.graph,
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
    block: Option<BlockNumber>,
    depth: usize,
}

impl Builder<'_> {
    fn row(&self, id: NodeId, depth: usize) -> Row {
        Row::marked(
            self.frame,
            Item::Node(self.dag, id),
            self.depth + depth,
            self.block,
        )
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
        let order = program_order(self.graph);
        let depths = depths(self.graph, &order);
        let mut removed = self.removed_by_host();
        let mut push_removed = |host, depth, rows: &mut Vec<Row>| {
            let ids = removed.remove(&host).unwrap_or_default();
            rows.extend(ids.into_iter().rev().map(|id| self.row(id, depth)));
        };
        for &top in order.iter().filter(|node| depths[&node.id] == 0) {
            let mut stack = vec![top];
            while let Some(node) = stack.pop() {
                let depth = depths[&node.id];
                push_removed(Some(node.id), depth, rows);
                rows.push(self.row(node.id, depth));
                let operands = node.operands.iter().rev().map(|operand| operand.node);
                let nested = operands.filter(|id| depths.get(id) == Some(&(depth + 1)));
                stack.extend(
                    nested
                        .filter_map(|id| self.graph.node(id))
                        .map(AsRef::as_ref),
                );
            }
        }
        push_removed(None, 0, rows);
    }

    /// The removed nodes, users first, by the node above which they are shown: the one that
    /// replaced them, or else their nearest user.
    fn removed_by_host(&self) -> FxHashMap<Option<NodeId>, Vec<NodeId>> {
        let mut removed: FxHashMap<_, Vec<_>> = FxHashMap::default();
        let before = self.frame.before().and_then(|before| before.dag(self.dag));
        let is_gone = |node: &Node| self.graph.node(node.id).is_none();
        let Some(before) = before.filter(|old| old.graph.nodes().iter().any(|node| is_gone(node)))
        else {
            return removed;
        };
        let mut hosts = FxHashMap::default();
        for node in program_order(&before.graph)
            .into_iter()
            .rev()
            .filter(|node| is_gone(node))
        {
            let mut users = before.graph.uses(node.id).iter().map(|used| used.user);
            let host_of = |user| self.with_row(user).or_else(|| *hosts.get(&user)?);
            let host = self
                .replacement(node.id)
                .or_else(|| users.find_map(host_of));
            hosts.insert(node.id, host);
            removed.entry(host).or_default().push(node.id);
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

/// The nodes that get a row, each after its operands: first all that the root needs, with side
/// effects in the order of their chain, and then the dead ones.
fn program_order(graph: &Graph) -> Vec<&Node> {
    let entry = graph
        .nodes()
        .iter()
        .find(|node| node.operands.is_empty() && !node.is_leaf());
    let root = graph.root().and_then(|root| graph.node(root.node));
    let starts: Vec<_> = entry.into_iter().chain(root).chain(graph.nodes()).collect();
    let mut stack: Vec<_> = starts
        .into_iter()
        .rev()
        .map(|node| Visit::Enter(node))
        .collect();
    let mut seen = FxHashSet::default();
    let mut order = Vec::new();
    while let Some(visit) = stack.pop() {
        match visit {
            Visit::Leave(node) => order.push(node),
            Visit::Enter(node) if has_row(graph, node) && seen.insert(node.id) => {
                stack.push(Visit::Leave(node));
                let mut operands = node.operands.clone();
                operands.sort_by_key(|&operand| graph.edge_kind(operand) != EdgeKind::Chain);
                let operands = operands
                    .iter()
                    .rev()
                    .filter_map(|value| graph.node(value.node));
                stack.extend(operands.map(|operand| Visit::Enter(operand)));
            }
            Visit::Enter(_) => {}
        }
    }
    order
}

enum Visit<'a> {
    Enter(&'a Node),
    Leave(&'a Node),
}

fn depths(graph: &Graph, order: &[&Node]) -> FxHashMap<NodeId, usize> {
    let mut depths = FxHashMap::default();
    for node in order.iter().rev() {
        let under_user = match graph.uses(node.id) {
            [only] if is_plain_value(graph, node, only.result) => depths.get(&only.user),
            _ => None,
        };
        let depth = under_user.map_or(0, |depth| (depth + 1) % (MAX_DEPTH + 1));
        depths.insert(node.id, depth);
    }
    depths
}

/// Reading a register that no side effect has written is as good as having no chain.
fn is_plain_value(graph: &Graph, node: &Node, result: u32) -> bool {
    let is_data = |value| graph.edge_kind(value) == EdgeKind::Data;
    let is_entry = |id| graph.node(id).is_some_and(|node| node.operands.is_empty());
    let is_harmless = |id| node.opcode == "CopyFromReg" && is_entry(id);
    let mut operands = node.operands.iter();
    node.types
        .get(result as usize)
        .is_some_and(|ty| ty.edge_kind() == EdgeKind::Data)
        && operands.all(|&operand| is_data(operand) || is_harmless(operand.node))
}
