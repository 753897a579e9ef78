//! A whole DAG: finding nodes and their users, and printing it as LLVM does.

use std::fmt;
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{EdgeKind, Node, NodeId, Value};

/// LLVM indents a single-use operand under its user without bound, which makes the dump of a
/// long chain quadratic. Deeper nodes stay at this column.
const MAX_INDENT: usize = 80;

/// The nodes of one DAG, leaves and dead nodes included. It displays as LLVM's dump.
#[derive(Debug, Default)]
pub struct Graph {
    nodes: Vec<Arc<Node>>,
    root: Option<Value>,
    /// Most snapshots are never looked at, so only the first question pays for this.
    index: OnceLock<Index>,
}

/// One operand slot that points at a node: an `SDUse`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use {
    /// The node that has the operand.
    pub user: NodeId,
    /// Which of its operands it is.
    pub operand: u32,
    /// Which result it uses.
    pub result: u32,
}

#[derive(Debug)]
struct Index {
    positions: FxHashMap<NodeId, usize>,
    uses: Vec<SmallVec<[Use; 1]>>,
}

impl Graph {
    /// A graph of `nodes`, which keep their order.
    pub fn new(nodes: Vec<Arc<Node>>, root: Option<Value>) -> Self {
        Self {
            nodes,
            root,
            index: OnceLock::new(),
        }
    }

    /// Every node, in the producer's order, which need not be topological.
    pub fn nodes(&self) -> &[Arc<Node>] {
        &self.nodes
    }

    /// The last side effect of the block.
    pub fn root(&self) -> Option<Value> {
        self.root
    }

    /// The node with this id, if it exists at this moment.
    pub fn node(&self, id: NodeId) -> Option<&Arc<Node>> {
        let position = self.index().positions.get(&id)?;
        Some(&self.nodes[*position])
    }

    /// The use list of a node, over all its results.
    pub fn uses(&self, id: NodeId) -> &[Use] {
        let index = self.index();
        index
            .positions
            .get(&id)
            .map_or(&[], |&position| &index.uses[position])
    }

    /// What an edge to `value` carries.
    pub fn edge_kind(&self, value: Value) -> EdgeKind {
        let ty = self
            .node(value.node)
            .and_then(|node| node.types.get(value.result as usize));
        ty.map_or(EdgeKind::Data, |ty| ty.edge_kind())
    }

    /// A node's line in a dump: `t4: i32 = add nsw t2, Constant:i32<1>`.
    pub fn line(&self, node: &Node) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            let (types, details) = (node.type_list(), node.details());
            write!(f, "{}: {types} = {}{details}", node.id, node.opcode)?;
            if node.is_divergent {
                f.write_str(" # D:1")?;
            }
            for (index, operand) in node.operands.iter().enumerate() {
                f.write_str(if index == 0 { " " } else { ", " })?;
                match self.node(operand.node).filter(|operand| operand.is_leaf()) {
                    Some(leaf) => write!(f, "{}", leaf.inline())?,
                    None => write!(f, "{operand}")?,
                }
            }
            f.write_str(&node.suffix)
        })
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let ids = self.nodes.iter().map(|node| node.id);
            let positions: FxHashMap<_, _> = ids.zip(0..).collect();
            let mut uses = vec![SmallVec::new(); self.nodes.len()];
            for node in &self.nodes {
                for (value, operand) in node.operands.iter().zip(0..) {
                    if let Some(&position) = positions.get(&value.node) {
                        uses[position].push(Use {
                            user: node.id,
                            operand,
                            result: value.result,
                        });
                    }
                }
            }
            Index { positions, uses }
        })
    }

    fn is_printed_under_its_user(&self, node: &Node) -> bool {
        !node.is_leaf() && self.uses(node.id).len() == 1
    }

    /// Prints `top` after the operands that only it uses, each indented once more.
    fn write_tree(&self, f: &mut fmt::Formatter<'_>, top: &Node) -> fmt::Result {
        // A damaged log can describe a cycle.
        let mut seen = FxHashSet::from_iter([top.id]);
        let mut stack = vec![(top, top.operands.iter())];
        while let Some((node, operands)) = stack.last_mut() {
            let nested = operands
                .filter_map(|operand| self.node(operand.node))
                .find(|operand| self.is_printed_under_its_user(operand) && seen.insert(operand.id));
            if let Some(operand) = nested {
                stack.push((operand, operand.operands.iter()));
            } else {
                let line = self.line(node);
                let indent = (2 * stack.len()).min(MAX_INDENT);
                writeln!(f, "{:indent$}{line}", "")?;
                stack.pop();
            }
        }
        Ok(())
    }
}

impl fmt::Display for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "SelectionDAG has {} nodes:", self.nodes.len())?;
        let root = self.root.and_then(|root| self.node(root.node));
        for node in &self.nodes {
            let uses = self.uses(node.id).len();
            let stands_alone = uses == 0 || (uses > 1 && !node.is_leaf());
            if stands_alone && root.is_none_or(|root| root.id != node.id) {
                self.write_tree(f, node)?;
            }
        }
        root.map_or(Ok(()), |root| self.write_tree(f, root))
    }
}

/// The order of the nodes does not count: LLVM sorts them again even where it changes nothing.
impl PartialEq for Graph {
    fn eq(&self, other: &Self) -> bool {
        let is_shared = |node: &Arc<Node>| other.node(node.id) == Some(node);
        self.root == other.root
            && self.nodes.len() == other.nodes.len()
            && (self.nodes == other.nodes || self.nodes.iter().all(is_shared))
    }
}
