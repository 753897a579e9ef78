//! An order of a DAG's nodes that depends on neither their ids nor their order in the trace.

use std::hash::BuildHasher;

use dagdbg_trace::{Graph, Node, NodeId};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

/// Each node after its operands, from the root and then from the dead nodes. Leaves are left out,
/// since they are part of their users' lines.
pub(super) fn nodes(graph: &Graph, shape: impl Fn(&Node) -> String) -> Vec<&Node> {
    let all = || graph.nodes().iter().map(|node| &**node);
    let is_root = |node: &&Node| graph.root().is_some_and(|root| root.node == node.id);
    let mut dead: Vec<_> = all()
        .filter(|node| !node.is_leaf() && !is_root(node) && graph.uses(node.id).is_empty())
        .collect();
    if dead.len() > 1 {
        let hashes = tree_hashes(graph, &dead, shape);
        dead.sort_by_key(|node| hashes[&node.id]);
    }
    // A damaged log can describe a cycle, which only the last of these reaches.
    let mut nodes = post_order(graph, all().filter(is_root).chain(dead).chain(all()));
    nodes.retain(|node| !node.is_leaf());
    nodes
}

/// For each node under `tops`, a hash of its shape and those of all that it uses.
fn tree_hashes(
    graph: &Graph,
    tops: &[&Node],
    shape: impl Fn(&Node) -> String,
) -> FxHashMap<NodeId, u64> {
    let mut hashes = FxHashMap::default();
    for node in post_order(graph, tops.iter().copied()) {
        let operands = node.operands.iter();
        let operands: Vec<_> = operands.map(|value| hashes.get(&value.node)).collect();
        hashes.insert(node.id, FxBuildHasher.hash_one((shape(node), operands)));
    }
    hashes
}

fn post_order<'a>(graph: &'a Graph, tops: impl Iterator<Item = &'a Node>) -> Vec<&'a Node> {
    let mut order = Vec::new();
    let mut seen = FxHashSet::default();
    for top in tops {
        if !seen.insert(top.id) {
            continue;
        }
        let mut stack = vec![(top, top.operands.iter())];
        while let Some((node, operands)) = stack.last_mut() {
            let unseen = operands
                .filter_map(|value| graph.node(value.node))
                .find(|operand| seen.insert(operand.id));
            if let Some(operand) = unseen {
                stack.push((operand, operand.operands.iter()));
            } else {
                order.push(*node);
                stack.pop();
            }
        }
    }
    order
}
