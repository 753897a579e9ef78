//! The graph that the logged rewrites are played on. Every edit is recorded as a [`Change`].

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use dagdbg_trace::{
    Change, EdgeKind, FloatLiterals, Graph, Name, Node, NodeId, OpcodeKind, Origin, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::BlockLog;
use super::event::Outcome;
use super::leaves::{Leaves, leaf_text};
use crate::origin::Origins;
use crate::syntax::node::{Operand, PrintedNode, parse_leaf};

pub(super) struct LiveGraph<'a> {
    nodes: BTreeMap<NodeId, Arc<Node>>,
    root: Option<Value>,
    /// Pairs of a node and one of its users.
    edges: BTreeSet<(NodeId, NodeId)>,
    /// The last version of every node that was ever shown. LLVM makes many that it never uses, so
    /// a node enters the graph only when something needs it.
    known: FxHashMap<NodeId, Arc<Node>>,
    leaves: Leaves,
    origins: &'a Origins,
    literals: &'a FloatLiterals,
    changes: Vec<Change>,
}

impl<'a> LiveGraph<'a> {
    pub(super) fn new(log: &BlockLog, origins: &'a Origins, literals: &'a FloatLiterals) -> Self {
        Self {
            nodes: BTreeMap::new(),
            root: None,
            edges: BTreeSet::new(),
            known: FxHashMap::default(),
            leaves: Leaves::new(log),
            origins,
            literals,
            changes: Vec::new(),
        }
    }

    pub(super) fn known(&self, id: NodeId) -> Option<&Arc<Node>> {
        self.known.get(&id)
    }

    pub(super) fn present(&self, id: NodeId) -> Option<&Arc<Node>> {
        self.nodes.get(&id)
    }

    pub(super) fn contains(&self, id: NodeId) -> bool {
        self.nodes.contains_key(&id)
    }

    pub(super) fn is_used(&self, id: NodeId) -> bool {
        self.users(id).next().is_some() || self.root.is_some_and(|root| root.node == id)
    }

    pub(super) fn graph(&self) -> Graph {
        Graph::new(self.nodes.values().cloned().collect(), self.root)
    }

    pub(super) fn has_changes(&self) -> bool {
        !self.changes.is_empty()
    }

    /// The edits since the last call.
    pub(super) fn take_changes(&mut self) -> Vec<Change> {
        std::mem::take(&mut self.changes)
    }

    /// Takes note of a node without adding it. `inherited` is its origin if the log gives none.
    pub(super) fn learn(&mut self, printed: &PrintedNode, inherited: Option<Origin>) -> NodeId {
        let Some(text) = leaf_text(printed) else {
            return self.learn_exactly(printed, inherited);
        };
        // Two leaves can print alike, as register masks do. The one in use stands for both.
        if let Some(id) = self.leaf(&text).filter(|&id| self.is_used(id)) {
            return id;
        }
        self.leaves.bind(text, printed.head.id);
        self.learn_exactly(printed, None)
    }

    /// Brings a known node into the graph or up to date, with the operands that it lacks.
    pub(super) fn add(&mut self, id: NodeId) {
        let mut pending = vec![id];
        while let Some(id) = pending.pop() {
            let Some(node) = self.known.get(&id).cloned() else {
                continue;
            };
            if self.nodes.get(&id) != Some(&node) {
                let operands = node.operands.iter().map(|operand| operand.node);
                pending
                    .extend(operands.filter(|&operand| operand != id && !self.contains(operand)));
                self.set(id, Some(node));
            }
        }
    }

    /// Points the users of `from` at what `replace` gives for each result, except for `exempt`.
    pub(super) fn replace_uses(
        &mut self,
        from: NodeId,
        exempt: &FxHashSet<NodeId>,
        replace: impl Fn(Value) -> Value,
    ) {
        let replace = |value: Value| {
            if value.node == from {
                replace(value)
            } else {
                value
            }
        };
        let users: Vec<_> = self
            .users(from)
            .filter(|user| !exempt.contains(user))
            .collect();
        for user in users {
            let mut node = Node::clone(&self.nodes[&user]);
            node.operands = node.operands.into_iter().map(replace).collect();
            self.known.insert(user, Arc::new(node));
            self.add(user);
        }
        self.set_root(self.root.map(replace));
    }

    /// Removes those of `candidates` that nothing uses, and then what only they used.
    pub(super) fn remove_dead(&mut self, mut candidates: Vec<NodeId>) {
        while let Some(id) = candidates.pop() {
            let Some(node) = self.nodes.get(&id) else {
                continue;
            };
            if !self.is_used(id) && node.opcode != "EntryToken" {
                candidates.extend(node.operands.iter().map(|operand| operand.node));
                self.set(id, None);
            }
        }
    }

    /// Makes the graph what the tracer saw, less the nodes that the root does not need. `inherited`
    /// is the origin of a new node for which the log gives none.
    pub(super) fn settle(&mut self, outcome: &Outcome, inherited: Option<Origin>) {
        let lines = outcome.changed.iter().filter(|it| leaf_text(it).is_none());
        let changed = Vec::from_iter(lines.map(|it| self.learn_exactly(it, inherited)));
        let mut orphans = Vec::from_iter(self.root.map(|it| it.node));
        for id in changed {
            if let Some(old) = self.nodes.get(&id) {
                orphans.extend(old.operands.iter().map(|it| it.node));
                self.add(id);
            }
        }
        self.add(outcome.root);
        self.set_root(self.known.get(&outcome.root).map(|it| root_value(it)));
        self.remove_dead(orphans);
    }

    /// Makes the graph what `dump` says, and returns it with the nodes in the dump's order.
    pub(super) fn become_dump(&mut self, dump: &[PrintedNode]) -> Graph {
        let mut seen = FxHashSet::default();
        let mut nodes = Vec::new();
        self.bind_leaves_with_lines(dump);
        for printed in dump {
            let id = self.learn_exactly(printed, None);
            let operands = self.known[&id].operands.iter().zip(&printed.operands);
            let leaves = operands.filter(|(_, printed)| matches!(printed, Operand::Leaf(_)));
            let ids = leaves.map(|(value, _)| value.node).chain([id]);
            nodes.extend(
                ids.filter(|id| seen.insert(*id))
                    .map(|id| self.known[&id].clone()),
            );
        }

        let gone = self.nodes.keys().filter(|id| !seen.contains(id));
        for id in gone.copied().collect::<Vec<_>>() {
            self.set(id, None);
        }
        for node in &nodes {
            self.set(node.id, Some(node.clone()));
        }
        self.set_root(dump.last().map(|printed| root_value(&printed.head)));
        self.leaves.retain(|id| seen.contains(&id));
        Graph::new(nodes, self.root)
    }

    /// A leaf has a line of its own when it is dead or has a debug value. Its users come later.
    fn bind_leaves_with_lines(&mut self, dump: &[PrintedNode]) {
        for printed in dump {
            if let Some(text) = leaf_text(printed)
                && self.leaves.get(&text).is_none()
            {
                self.leaves.bind(text, printed.head.id);
                self.learn_exactly(printed, None);
            }
        }
    }

    fn learn_exactly(&mut self, printed: &PrintedNode, inherited: Option<Origin>) -> NodeId {
        let mut node = printed.head.clone();
        self.literals.make_exact(&mut node);
        let id = node.id;
        node.operands = printed
            .operands
            .iter()
            .map(|operand| self.value(operand))
            .collect();
        let previous = self.known.get(&id);
        if !node.is_leaf() {
            let recorded = printed.order.and_then(|order| self.origins.of(order));
            node.origin = recorded.or(previous.map_or(inherited, |previous| previous.origin));
        }
        // Only some lines tell an instruction from a generic node.
        if let Some(previous) = previous.filter(|previous| previous.opcode == node.opcode)
            && node.kind == OpcodeKind::Generic
        {
            node.kind = previous.kind;
        }
        if previous.is_none_or(|previous| **previous != node) {
            self.known.insert(id, Arc::new(node));
        }
        id
    }

    fn value(&mut self, operand: &Operand) -> Value {
        match operand {
            Operand::Value(value) => *value,
            Operand::Leaf(text) => Value {
                node: self.leaf(text).unwrap_or_else(|| self.add_leaf(text)),
                result: 0,
            },
        }
    }

    /// The leaf with this text, unless selection has since turned it into something else.
    fn leaf(&self, text: &str) -> Option<NodeId> {
        let node = self.known.get(&self.leaves.get(text)?)?;
        (node.is_leaf() && node.inline().to_string() == text).then_some(node.id)
    }

    fn add_leaf(&mut self, text: &Name) -> NodeId {
        let id = self.leaves.add(text);
        let mut leaf = parse_leaf(id, text);
        self.literals.make_exact(&mut leaf);
        self.known.insert(id, Arc::new(leaf));
        id
    }

    fn users(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        let edges = self.edges.range((id, NodeId(0))..=(id, NodeId(u32::MAX)));
        edges.map(|&(_, user)| user)
    }

    fn set(&mut self, id: NodeId, after: Option<Arc<Node>>) {
        let before = match &after {
            Some(node) => self.nodes.insert(id, node.clone()),
            None => self.nodes.remove(&id),
        };
        if before == after {
            return;
        }
        for operand in before.iter().flat_map(|node| &node.operands) {
            self.edges.remove(&(operand.node, id));
        }
        for operand in after.iter().flat_map(|node| &node.operands) {
            self.edges.insert((operand.node, id));
        }
        self.changes.push(Change::Node { before, after });
    }

    fn set_root(&mut self, after: Option<Value>) {
        let before = std::mem::replace(&mut self.root, after);
        if before != after {
            self.changes.push(Change::Root { before, after });
        }
    }
}

/// A dump ends with the root's node. The root is that node's chain.
fn root_value(node: &Node) -> Value {
    let chain = node
        .types
        .iter()
        .rposition(|ty| ty.edge_kind() == EdgeKind::Chain);
    Value {
        node: node.id,
        result: chain.unwrap_or(0) as u32,
    }
}
