//! One block's DAG at one moment.

mod detail;
mod flags;
mod graph;
mod node;
mod schedule;

use std::sync::Arc;

pub use detail::{Access, Conversion, Detail, FloatLiterals, Label};
pub use flags::{Flag, Flags};
pub use graph::{Graph, Use};
pub use node::{EdgeKind, Node, NodeId, OpcodeKind, ResultType, Value};
pub use schedule::{Dependence, Schedule, Unit, UnitId};

/// A position in [`FunctionTrace::dags`](crate::FunctionTrace::dags).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DagId(pub u32);

/// One block's DAG after a stage.
#[derive(Clone, Debug)]
pub struct DagState {
    /// Which block this is.
    pub dag: DagId,
    /// The nodes.
    pub graph: Arc<Graph>,
    /// The order chosen for them, in the stage that chooses it.
    pub schedule: Option<Schedule>,
    /// What the compiler can tell about the values of which it can tell anything, in their order.
    pub known_bits: Vec<(Value, KnownBits)>,
}

/// What is certain about an integer's low 128 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KnownBits {
    /// The bits that are zero.
    pub zeros: u128,
    /// The bits that are one.
    pub ones: u128,
    /// How many of its top bits are equal; at least one.
    pub sign_bits: u32,
}

impl DagState {
    /// A DAG without a schedule.
    pub fn new(dag: DagId, graph: Arc<Graph>) -> Self {
        Self {
            dag,
            graph,
            schedule: None,
            known_bits: Vec::new(),
        }
    }
}
