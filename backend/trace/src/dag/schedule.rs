//! The scheduler's view of a DAG.

use std::fmt;

use super::{EdgeKind, NodeId};

/// The order in which a block's nodes become instructions.
#[derive(Clone, Debug, Default)]
pub struct Schedule {
    /// The units, first instruction first.
    pub units: Vec<Unit>,
}

/// A unit's name, `SU(3)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct UnitId(pub u32);

/// An `SUnit`: one node, or several that are glued together.
#[derive(Clone, Debug)]
pub struct Unit {
    /// Its name in the block.
    pub id: UnitId,
    /// Its nodes, in the order in which they are emitted.
    pub nodes: Vec<NodeId>,
    /// The units that must come before it.
    pub predecessors: Vec<Dependence>,
    /// The longest path to it from a unit without predecessors.
    pub depth: u32,
    /// The longest path from it to a unit without successors.
    pub height: u32,
}

/// An edge between units.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dependence {
    /// The earlier unit.
    pub unit: UnitId,
    /// Why it must be earlier.
    pub kind: EdgeKind,
}

impl Unit {
    /// A unit without edges.
    pub fn new(id: UnitId, nodes: Vec<NodeId>) -> Self {
        Self {
            id,
            nodes,
            predecessors: Vec::new(),
            depth: 0,
            height: 0,
        }
    }
}

impl fmt::Display for UnitId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SU({})", self.0)
    }
}
