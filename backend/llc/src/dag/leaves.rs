//! Ids for the nodes that a log prints inside their users.
//!
//! A leaf is known by its text. It gets the id that some line of the log shows for that text, or
//! else one that the log never uses.

use dagdbg_trace::{Name, NodeId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::BlockLog;
use super::event::{Event, Role};
use crate::syntax::node::PrintedNode;

pub(super) struct Leaves {
    current: FxHashMap<Name, NodeId>,
    /// The first id that the log shows for a leaf that it never showed being made.
    shown_later: FxHashMap<Name, NodeId>,
    taken: FxHashSet<NodeId>,
    next_free: NodeId,
}

impl Leaves {
    pub(super) fn new(log: &BlockLog) -> Self {
        let mut shown_later = FxHashMap::default();
        let mut made = FxHashSet::default();
        let finished = log.phases.iter().flat_map(|phase| &phase.events);
        for event in finished.chain(&log.events) {
            match event {
                Event::Node(Role::Created, node) => drop(made.insert(node.head.id)),
                Event::Node(_, node) if !made.contains(&node.head.id) => {
                    if let Some(text) = leaf_text(node) {
                        shown_later.entry(text).or_insert(node.head.id);
                    }
                }
                _ => {}
            }
        }
        Self {
            current: FxHashMap::default(),
            shown_later,
            taken: log.labels.taken.clone(),
            next_free: NodeId(0),
        }
    }

    pub(super) fn get(&self, text: &str) -> Option<NodeId> {
        self.current.get(text).copied()
    }

    pub(super) fn bind(&mut self, text: Name, id: NodeId) {
        self.shown_later.remove(&text);
        self.current.insert(text, id);
    }

    /// An id for a leaf that has none at the moment.
    pub(super) fn add(&mut self, text: &Name) -> NodeId {
        let id = self.shown_later.remove(text).unwrap_or_else(|| {
            while !self.taken.insert(self.next_free) {
                self.next_free.0 += 1;
            }
            self.next_free
        });
        self.current.insert(text.clone(), id);
        id
    }

    /// Forgets the leaves that have died, so that their ids are not used again.
    pub(super) fn retain(&mut self, is_alive: impl Fn(NodeId) -> bool) {
        self.current.retain(|_, id| is_alive(*id));
    }
}

/// The text that the node has inside its users, if it is a leaf.
pub(super) fn leaf_text(node: &PrintedNode) -> Option<Name> {
    let is_leaf = node.operands.is_empty() && node.head.is_leaf();
    is_leaf.then(|| node.head.inline().to_string().into())
}
