//! A DAG: a box for each node that has a row, with a port over each operand.

use std::cmp::Reverse;

use dagdbg_trace::{DagId, DagState, EdgeKind, Graph, Item, Mark, Node, NodeId, Value};

use super::neighbourhood::{self, MAX_WHOLE, is_common_input};
use super::node::{is_implied, text};
use super::{Brief, Card, Edges, Kind, Line, Sketch, more};
use crate::phrase::{Phrase, Role};
use crate::questions::notation;
use crate::questions::view::{Subject, View};
use crate::tui::explorer::Explorer;
use crate::tui::graph::layout::{Edge, Port, Socket};
use crate::workspace::valuation::Reading;

/// A step that removes more nodes than this shows only the first of them.
const MAX_REMOVED: usize = 8;
/// Enough for 64 bits.
const MAX_VALUE_WIDTH: usize = 18;

pub(super) fn sketch(brief: Brief<'_>, state: &DagState, cursor: NodeId) -> Sketch {
    let source = Source {
        explorer: brief.explorer,
        view: brief.explorer.view(),
        dag: state.dag,
        graph: &state.graph,
        edges: brief.edges,
    };
    let (shown, centre) = source.choose(cursor, brief.centre);
    let cards = shown.iter().map(|node| source.card(node, &shown));
    let (mut cards, operand_ports): (Vec<_>, Vec<_>) = cards.unzip();

    let position = |id| shown.iter().position(|node| node.id == id);
    let mut edges = Vec::new();
    for (shape, ports) in operand_ports.into_iter().enumerate() {
        edges.extend(ports.into_iter().filter_map(|(column, value)| {
            let child = position(value.node)?;
            let index = value.result as usize;
            (index < cards[child].sockets.len()).then(|| Edge {
                parent: Port { shape, column },
                child: Socket {
                    shape: child,
                    index,
                },
                kind: source.graph.edge_kind(value),
            })
        }));
    }

    for node in source.extras(cursor, &shown) {
        cards.push(source.card(node, &[]).0);
    }
    let is_wired = |&shape: &usize| {
        let touches = |edge: &Edge| edge.parent.shape == shape || edge.child.shape == shape;
        shape == 0 || edges.iter().any(touches)
    };
    for (shape, card) in cards.iter_mut().enumerate() {
        if let Subject::Item(Item::Node(_, id)) = card.subject
            && !is_wired(&shape)
        {
            card.beside = source.host(id, |id| position(id).filter(is_wired));
        }
    }
    Sketch {
        kind: Kind::Nodes,
        cards,
        edges,
        centre,
    }
}

struct Source<'a> {
    explorer: &'a Explorer,
    view: &'a View,
    dag: DagId,
    graph: &'a Graph,
    edges: Edges,
}

impl<'a> Source<'a> {
    /// The nodes to draw with their wires, root first, and their centre if they are not all.
    fn choose(&self, cursor: NodeId, centre: Option<Subject>) -> (Vec<&'a Node>, Option<Subject>) {
        let all = self.graph.nodes().iter().map(|node| node.id);
        let all = all.filter(|&id| self.has_box(id));
        let mut ids: Vec<_> = all.take(MAX_WHOLE + 1).collect();
        let mut middle = None;
        if ids.len() > MAX_WHOLE {
            let boxed = |id| self.has_box(id).then_some(id);
            let start = boxed(cursor).or_else(|| self.host(cursor, boxed));
            let centre = centre.and_then(|centre| match centre {
                Subject::Item(Item::Node(dag, id)) if dag == self.dag => boxed(id),
                _ => None,
            });
            let (users, operands) = (|id| self.users(id), |id| self.near_operands(id));
            ids = neighbourhood::around(start.unwrap_or(ids[0]), centre, users, operands);
            middle = Some(Subject::Item(self.item(ids[0])));
        }
        let root = self.graph.root().map(|root| root.node);
        ids.sort_by_key(|&id| (Some(id) != root, Reverse(self.row(id))));
        let nodes = ids.into_iter().filter_map(|id| self.graph.node(id));
        (nodes.map(AsRef::as_ref).collect(), middle)
    }

    /// The nodes to draw without wires: what a single step removed, and the cursor's node.
    fn extras(&self, cursor: NodeId, shown: &[&Node]) -> Vec<&'a Node> {
        let mut items = Vec::new();
        if self.view.frame.moment().step.is_some() && self.edges == Edges::All {
            let rows = self.view.rows.iter();
            let removed = rows.filter(|row| row.mark == Some(Mark::Removed));
            items.extend(removed.filter_map(|row| row.item()).take(MAX_REMOVED));
        }
        if !items.contains(&self.item(cursor)) && shown.iter().all(|node| node.id != cursor) {
            items.push(self.item(cursor));
        }
        let node = |item| match item {
            Item::Node(dag, id) => self.view.frame.holding(item).node(dag, id),
            _ => None,
        };
        let nodes = items.into_iter().filter_map(node);
        nodes.map(AsRef::as_ref).collect()
    }

    /// What to put a node without wires next to: the first row after it that will do. For a
    /// removed node, that is what replaced it.
    fn host<T>(&self, id: NodeId, accept: impl Fn(NodeId) -> Option<T>) -> Option<T> {
        let row = self.row(id)?;
        let (before, after) = (&self.view.rows[..row], &self.view.rows[row + 1..]);
        let mut rows = after.iter().chain(before.iter().rev());
        let first_user = self.graph.uses(id).first();
        first_user.and_then(|used| accept(used.user)).or_else(|| {
            rows.find_map(|row| match row.item()? {
                Item::Node(dag, other) if dag == self.dag => accept(other),
                _ => None,
            })
        })
    }

    fn item(&self, id: NodeId) -> Item {
        Item::Node(self.dag, id)
    }

    fn row(&self, id: NodeId) -> Option<usize> {
        self.view.row_of(self.item(id))
    }

    fn has_box(&self, id: NodeId) -> bool {
        let is_wired = || self.users(id).next().is_some() || !self.operands(id).is_empty();
        self.graph.node(id).is_some()
            && self.row(id).is_some()
            && (self.edges == Edges::All || is_wired())
    }

    fn has_wire(&self, user: &Node, value: Value) -> bool {
        self.graph
            .node(value.node)
            .is_some_and(|operand| !operand.is_leaf())
            && !is_implied(self.graph, user, value)
            && self.edges.has(self.graph.edge_kind(value))
    }

    fn operands(&self, id: NodeId) -> Vec<NodeId> {
        let Some(node) = self.graph.node(id) else {
            return Vec::new();
        };
        let values = node.operands.iter();
        let wired = values.filter(|&&value| self.has_wire(node, value));
        wired.map(|value| value.node).collect()
    }

    fn near_operands(&self, id: NodeId) -> Vec<NodeId> {
        let mut operands = self.operands(id);
        operands.retain(|&id| !is_common_input(!self.operands(id).is_empty(), self.users(id)));
        operands
    }

    /// The users that have a wire to a value. There can be thousands, so most are not looked up.
    fn users_of(&self, value: Value) -> impl Iterator<Item = NodeId> {
        let node = self.graph.node(value.node);
        let is_doubtful = node.is_none_or(|node| node.operands.is_empty());
        let uses = if self.edges.has(self.graph.edge_kind(value)) {
            self.graph.uses(value.node)
        } else {
            &[]
        };
        let is_wired = move |&user: &NodeId| {
            !is_doubtful
                || self
                    .graph
                    .node(user)
                    .is_some_and(|user| self.has_wire(user, value))
        };
        let uses = uses.iter().filter(move |used| used.result == value.result);
        uses.map(|used| used.user).filter(is_wired)
    }

    fn users(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let results = self.graph.node(node).map_or(0, |node| node.types.len());
        (0..results as u32).flat_map(move |result| self.users_of(Value { node, result }))
    }

    /// How many of a value's wires lead to nodes that are not shown.
    fn count_hidden(&self, value: Value, shown: &[&Node]) -> usize {
        let users = shown.iter().filter(|user| self.has_wire(user, value));
        let operands = users.flat_map(|user| &user.operands);
        let drawn = operands.filter(|&&operand| operand == value).count();
        self.users_of(value).count().saturating_sub(drawn)
    }

    /// A node's box, and the column of each operand that has a wire.
    fn card(&self, node: &Node, shown: &[&Node]) -> (Card, Vec<(i32, Value)>) {
        let item = self.item(node.id);
        let is_shown = |id| shown.iter().any(|node| node.id == id);
        let holder = self.view.frame.holding(item).dag(self.dag);
        let graph = holder.map_or(self.graph, |state| &state.graph);
        let is_wired = |value| self.has_wire(node, value) && is_shown(value.node);
        let (mut text, operands) = text(graph, node, is_wired);
        let values = self.explorer.values_around(item);
        if let Some(reading) = values.and_then(|values| Reading::of(&values, node, 0)) {
            text.push(Role::Dim, " ⇒ ");
            text.append(Phrase::of(Role::Value, reading.brief()).fitted(MAX_VALUE_WIDTH));
        }
        let row = self.row(node.id);
        let mark = row.and_then(|row| self.view.rows[row].mark);
        let mut card = Card::new(Subject::Item(item), vec![Line { row, text }], mark);

        let labels = node.types.iter().zip(0..).map(|(ty, result)| {
            let role = match ty.edge_kind() {
                EdgeKind::Data => Role::Type,
                kind => notation::edge_role(kind),
            };
            let value = Value {
                node: node.id,
                result,
            };
            Phrase::of(role, ty).then(more(self.count_hidden(value, shown)))
        });
        card.set_sockets(labels.collect());
        (card, operands)
    }
}
