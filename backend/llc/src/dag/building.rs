//! The first DAG as one step per IR instruction, as far as its nodes know their origins.

use std::collections::BTreeMap;
use std::sync::Arc;

use dagdbg_trace::{Change, DagId, Graph, IrLine, Item, Link, Node, Relation, Step};

use super::rewrites::History;

pub(super) fn history(dag: DagId, graph: &Graph) -> History {
    let mut history = History::default();
    for (line, nodes) in by_line(graph) {
        let reason = match line {
            Some(_) => "these nodes were built for one IR instruction",
            None => "the log names no IR instruction for these nodes",
        };
        let added = nodes.iter().map(|&node| Change::Node {
            before: None,
            after: Some(node.clone()),
        });
        let mut step = Step::new(None, reason.into());
        step.dag = Some(dag);
        step.subject = line.map(Item::IrLine);
        step.changes = added.collect();
        history
            .links
            .extend(links(dag, &nodes, history.steps.len() as u32));
        history.steps.push(step);
    }
    if let Some(last) = history.steps.last_mut() {
        last.changes.push(Change::Root {
            before: None,
            after: graph.root(),
        });
    }
    history
}

fn by_line(graph: &Graph) -> BTreeMap<Option<IrLine>, Vec<&Arc<Node>>> {
    let line = |id| Some(graph.node(id)?.origin?.line);
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for node in graph.nodes() {
        // A leaf is made for its first user.
        let users = graph.uses(node.id).iter().filter(|_| node.is_leaf());
        let first_use = users.map(|used| line(used.user)).min().flatten();
        groups
            .entry(line(node.id).or(first_use))
            .or_default()
            .push(node);
    }
    groups
}

/// An instruction becomes the last of its nodes that does its work, and needs the others.
fn links(dag: DagId, nodes: &[&Arc<Node>], step: u32) -> Vec<Link> {
    let own = || nodes.iter().filter_map(|node| Some((node, node.origin?)));
    let main = own().max_by_key(|(node, _)| (!is_plumbing(node), node.id));
    let links = own().map(|(node, origin)| {
        let is_main = main.is_some_and(|(main, _)| main.id == node.id);
        let relation = if is_main {
            Relation::Became
        } else {
            Relation::Needed
        };
        let (from, to) = (Item::IrLine(origin.line), Item::Node(dag, node.id));
        let mut link = Link::new(from, to, relation, origin.certainty);
        link.step = Some(step);
        link
    });
    links.collect()
}

/// Whether it only takes values to and from the node that does the work.
fn is_plumbing(node: &Node) -> bool {
    const STARTS: [&str; 7] = [
        "Copy",
        "TokenFactor",
        "callseq_",
        "Assert",
        "merge_values",
        "extract_element",
        "build_pair",
    ];
    STARTS.iter().any(|start| node.opcode.starts_with(start))
}
