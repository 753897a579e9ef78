//! The order and the nesting in which nodes read like a program.
//!
//! A node stands at the top level, after all that it uses, unless it is a plain value with one
//! use. Such a node nests under its user. Leaves get no row; they are written inside their users.
//!
//! This runs at each step, on blocks of any size. So it reads each node once, and from then on
//! walks over positions in small tables.

use std::ops::Range;
use std::sync::Arc;

use dagdbg_trace::{EdgeKind, Node, NodeId, ResultType, Value};
use rustc_hash::FxHashMap;

/// A value that would nest deeper starts a tree of its own.
const MAX_DEPTH: usize = 6;

/// Some nodes, and the edges between them.
pub(super) struct Forest {
    /// One for each node, in the same order.
    vertices: Vec<Vertex>,
    /// One for each operand, unless that is not among the nodes.
    edges: Vec<Option<Edge>>,
}

struct Vertex {
    id: NodeId,
    is_leaf: bool,
    is_register_read: bool,
    /// Whether it waits for no side effect.
    is_pure: bool,
    /// Positions in the edges.
    operands: Range<usize>,
    /// Positions in the list of all results.
    results: Range<usize>,
    uses: Uses,
}

#[derive(Clone, Copy)]
struct Edge {
    operand: usize,
    is_chain: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Uses {
    None,
    /// A single use of a value, by the vertex at this position.
    OnlyAsData(usize),
    Other,
}

impl Forest {
    pub(super) fn new(nodes: &[Arc<Node>]) -> Self {
        let mut forest = Self {
            vertices: Vec::with_capacity(nodes.len()),
            edges: Vec::with_capacity(2 * nodes.len()),
        };
        let (mut operands, mut results) = (Vec::new(), Vec::new());
        for node in nodes {
            let (first_operand, first_result) = (operands.len(), results.len());
            operands.extend_from_slice(&node.operands);
            results.extend(node.types.iter().map(ResultType::edge_kind));
            forest.vertices.push(Vertex {
                id: node.id,
                is_leaf: node.is_leaf(),
                is_register_read: node.opcode == "CopyFromReg",
                is_pure: true,
                operands: first_operand..operands.len(),
                results: first_result..results.len(),
                uses: Uses::None,
            });
        }
        forest.connect(&operands, &results);
        forest
    }

    fn connect(&mut self, operands: &[Value], results: &[EdgeKind]) {
        let ids = self.vertices.iter().map(|vertex| vertex.id);
        let positions: FxHashMap<_, u32> = ids.zip(0..).collect();
        for user in 0..self.vertices.len() {
            for value in &operands[self.vertices[user].operands.clone()] {
                let Some(operand) = positions.get(&value.node).map(|&it| it as usize) else {
                    self.edges.push(None);
                    continue;
                };
                let source = &mut self.vertices[operand];
                let kind = results[source.results.clone()].get(value.result as usize);
                let kind = kind.copied().unwrap_or(EdgeKind::Data);
                source.uses = match (source.uses, kind) {
                    (Uses::None, EdgeKind::Data) => Uses::OnlyAsData(user),
                    _ => Uses::Other,
                };
                // Reading a register that no side effect has written is as good as having no chain.
                let is_harmless =
                    source.operands.is_empty() && self.vertices[user].is_register_read;
                self.vertices[user].is_pure &= kind == EdgeKind::Data || is_harmless;
                let is_chain = kind == EdgeKind::Chain;
                self.edges.push(Some(Edge { operand, is_chain }));
            }
        }
    }

    /// The nodes that get a row, from top to bottom, each with its depth: first the entry token
    /// and all that the root needs, and then the dead ones.
    pub(super) fn trees(&self, root: Option<NodeId>) -> Vec<(NodeId, usize)> {
        let is_entry = |vertex: &Vertex| vertex.operands.is_empty() && !vertex.is_leaf;
        let entry = self.vertices.iter().position(is_entry);
        let root = self.vertices.iter().rposition(|it| Some(it.id) == root);
        let order = self.operands_first(entry.into_iter().chain(root));
        let depths = self.depths(&order);

        let mut rows = Vec::with_capacity(order.len());
        let mut stack = Vec::new();
        for &top in order.iter().filter(|&&vertex| depths[vertex] == Some(0)) {
            stack.push((top, 0));
            while let Some((vertex, depth)) = stack.pop() {
                rows.push((self.vertices[vertex].id, depth));
                let operands = self.edges_of(vertex).map(|edge| edge.operand);
                let nested = operands.filter(|&operand| depths[operand] == Some(depth + 1));
                stack.extend(nested.rev().map(|operand| (operand, depth + 1)));
            }
        }
        rows
    }

    /// The nodes that get a row, each before its operands.
    pub(super) fn users_first(&self) -> impl Iterator<Item = NodeId> {
        let is_unused = |&vertex: &usize| self.vertices[vertex].uses == Uses::None;
        let order = self.operands_first((0..self.vertices.len()).filter(is_unused));
        order.into_iter().rev().map(|it| self.vertices[it].id)
    }

    /// The vertices that get a row, each after its operands, and side effects in the order of
    /// their chain. What `starts` lead to comes before the rest.
    fn operands_first(&self, starts: impl Iterator<Item = usize>) -> Vec<usize> {
        let mut is_waiting: Vec<_> = self.vertices.iter().map(Vertex::has_row).collect();
        let mut order = Vec::with_capacity(self.vertices.len());
        let mut stack = Vec::new();
        for start in starts.chain(0..self.vertices.len()) {
            stack.push(Visit::Enter(start));
            while let Some(visit) = stack.pop() {
                match visit {
                    Visit::Enter(vertex) if std::mem::take(&mut is_waiting[vertex]) => {
                        stack.push(Visit::Leave(vertex));
                        let edges = self.edges_of(vertex).rev();
                        let chains = edges.clone().filter(|edge| edge.is_chain);
                        let chains_on_top = edges.filter(|edge| !edge.is_chain).chain(chains);
                        stack.extend(chains_on_top.map(|edge| Visit::Enter(edge.operand)));
                    }
                    Visit::Enter(_) => {}
                    Visit::Leave(vertex) => order.push(vertex),
                }
            }
        }
        order
    }

    /// How deep each vertex of `order` nests.
    fn depths(&self, order: &[usize]) -> Vec<Option<usize>> {
        let mut depths = vec![None; self.vertices.len()];
        for &position in order.iter().rev() {
            let vertex = &self.vertices[position];
            let of_user = match vertex.uses {
                Uses::OnlyAsData(user) if vertex.is_pure => depths[user],
                _ => None,
            };
            depths[position] = Some(of_user.map_or(0, |depth| (depth + 1) % (MAX_DEPTH + 1)));
        }
        depths
    }

    fn edges_of(&self, vertex: usize) -> impl DoubleEndedIterator<Item = &Edge> + Clone {
        self.edges[self.vertices[vertex].operands.clone()]
            .iter()
            .flatten()
    }
}

enum Visit {
    Enter(usize),
    Leave(usize),
}

impl Vertex {
    fn has_row(&self) -> bool {
        !self.is_leaf || self.uses == Uses::None
    }
}
