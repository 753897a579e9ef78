//! Which nodes differ between two graphs.

use std::sync::Arc;

use dagdbg_trace::{Graph, Node, NodeId};
use rustc_hash::FxHashSet;

/// The nodes of each graph that the other may not have in the same form.
#[derive(Default)]
pub(super) struct Suspects<'a> {
    pub(super) old: Vec<&'a Arc<Node>>,
    pub(super) new: FxHashSet<NodeId>,
}

impl<'a> Suspects<'a> {
    /// Graphs share the nodes that did not change, and mostly list them by id. So one walk along
    /// both clears nearly all of them, without a look at any. Another order only clears fewer.
    pub(super) fn between(old: &'a Graph, new: &Graph) -> Self {
        let mut suspects = Self::default();
        let mut old = old.nodes().iter().peekable();
        for node in new.nodes() {
            let is_passed = |other: &&Arc<Node>| !Arc::ptr_eq(other, node) && other.id <= node.id;
            suspects
                .old
                .extend(std::iter::from_fn(|| old.next_if(is_passed)));
            if old.next_if(|other| Arc::ptr_eq(other, node)).is_none() {
                suspects.new.insert(node.id);
            }
        }
        suspects.old.extend(old);
        suspects
    }
}
