//! A DAG that steps are played on, without copying it for each.

use std::sync::Arc;

use dagdbg_trace::{Change, Graph, Node, NodeId, Step, Value};
use rustc_hash::FxHashMap;

#[derive(Clone)]
pub(crate) struct LiveGraph<'t> {
    nodes: FxHashMap<NodeId, &'t Arc<Node>>,
    pub(crate) root: Option<Value>,
}

impl<'t> LiveGraph<'t> {
    pub(crate) fn of(graph: &'t Graph) -> Self {
        Self {
            nodes: graph.nodes().iter().map(|node| (node.id, node)).collect(),
            root: graph.root(),
        }
    }

    pub(crate) fn node(&self, id: NodeId) -> Option<&'t Arc<Node>> {
        self.nodes.get(&id).copied()
    }

    pub(crate) fn nodes(&self) -> impl Iterator<Item = &'t Arc<Node>> {
        self.nodes.values().copied()
    }

    pub(crate) fn play(&mut self, step: &'t Step) {
        for change in &step.changes {
            match change {
                Change::Node {
                    after: Some(node), ..
                } => drop(self.nodes.insert(node.id, node)),
                Change::Node {
                    before: Some(node), ..
                } => drop(self.nodes.remove(&node.id)),
                Change::Root { after, .. } => self.root = *after,
                _ => {}
            }
        }
    }

    /// A node's line in a dump.
    pub(crate) fn line(&self, id: NodeId) -> Option<String> {
        let node = self.node(id)?;
        let operands = node.operands.iter().filter_map(|it| self.node(it.node));
        let around = Graph::new(operands.cloned().collect(), None);
        Some(around.line(node).to_string())
    }
}
