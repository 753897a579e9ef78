//! Guesses what became of the nodes that vanished without the log saying so.

use dagdbg_trace::{Graph, Node, NodeId, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// Pairs of a vanished node and its likely replacement. `linked` holds the pairs that are known.
pub(super) fn infer(
    old: &Graph,
    new: &Graph,
    linked: &FxHashMap<NodeId, NodeId>,
) -> Vec<(NodeId, NodeId)> {
    let mut matcher = Matcher {
        old,
        new,
        settled: linked.keys().copied().collect(),
        pairs: Vec::new(),
        pending: Vec::new(),
    };
    for node in old.nodes() {
        let successor = linked.get(&node.id).unwrap_or(&node.id);
        matcher.pending.push((node.id, *successor));
    }
    if let (Some(old), Some(new)) = (old.root(), new.root()) {
        matcher.pair(old.node, new.node);
    }
    matcher.follow_operands();
    matcher.match_by_origin(linked);
    matcher.pairs
}

struct Matcher<'a> {
    old: &'a Graph,
    new: &'a Graph,
    settled: FxHashSet<NodeId>,
    pairs: Vec<(NodeId, NodeId)>,
    /// Pairs whose operands have not been compared yet.
    pending: Vec<(NodeId, NodeId)>,
}

impl Matcher<'_> {
    fn pair(&mut self, old: NodeId, new: NodeId) {
        let has_vanished = self.old.node(old).is_some() && self.new.node(old).is_none();
        if has_vanished && self.new.node(new).is_some() && self.settled.insert(old) {
            self.pairs.push((old, new));
            self.pending.push((old, new));
        }
    }

    /// A user that lost one operand and gained another has seen the first replaced by the second.
    fn follow_operands(&mut self) {
        while let Some((old, new)) = self.pending.pop() {
            let (Some(old), Some(new)) = (self.old.node(old), self.new.node(new)) else {
                continue;
            };
            // A node that took its user's place says nothing about that user's other operands.
            if old.id != new.id && self.old.node(new.id).is_some() {
                continue;
            }
            for (position, lost) in old.operands.iter().enumerate() {
                if self.new.node(lost.node).is_none()
                    && let Some(gained) = self.counterpart(old, position, new)
                {
                    self.pair(lost.node, gained);
                }
            }
        }
    }

    fn counterpart(&self, old: &Node, position: usize, new: &Node) -> Option<NodeId> {
        let lost = old.operands[position];
        let lost_node = self.old.node(lost.node)?;
        let fits = |gained: &&Value| self.new.edge_kind(**gained) == self.old.edge_kind(lost);
        if old.opcode == new.opcode && old.operands.len() == new.operands.len() {
            return new
                .operands
                .get(position)
                .filter(fits)
                .map(|gained| gained.node);
        }
        // The user changed too, so only a likeness between the operands counts.
        let is_alike = |gained: &Node| match lost_node.is_leaf() {
            true => gained.is_leaf() && gained.detail == lost_node.detail,
            false => gained.origin.is_some() && gained.origin == lost_node.origin,
        };
        let mut gained = new.operands.iter().filter(fits).map(|gained| gained.node);
        gained.find(|&id| {
            self.old.node(id).is_none() && self.new.node(id).is_some_and(|node| is_alike(node))
        })
    }

    /// What is left goes to the last new node of its IR instruction, or else into what its user
    /// became.
    fn match_by_origin(&mut self, linked: &FxHashMap<NodeId, NodeId>) {
        let line = |node: &Node| node.origin.map(|origin| origin.line);
        let added = self
            .new
            .nodes()
            .iter()
            .filter(|node| self.old.node(node.id).is_none());
        let by_line: FxHashMap<_, _> = added
            .filter_map(|node| Some((line(node)?, node.id)))
            .collect();
        let mut successors = linked.clone();
        successors.extend(self.pairs.iter().copied());
        // A dump lists users after their operands.
        for node in self.old.nodes().iter().rev().filter(|node| !node.is_leaf()) {
            let Some(user) = self.old.uses(node.id).first().map(|used| used.user) else {
                continue;
            };
            let same_line = line(node).and_then(|line| by_line.get(&line));
            let successor = *same_line.or(successors.get(&user)).unwrap_or(&user);
            if self.new.node(node.id).is_none() {
                successors.entry(node.id).or_insert(successor);
            }
            self.pair(node.id, successor);
        }
    }
}
