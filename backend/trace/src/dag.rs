//! One block's DAG at one moment.

mod graph;
mod node;
mod schedule;

use std::sync::Arc;

pub use graph::{Graph, Use};
pub use node::{Conversion, Detail, EdgeKind, Node, NodeId, OpcodeKind, ResultType, Value};
pub use schedule::{Dependence, Schedule, Unit, UnitId};

/// A position in [`FunctionTrace::dags`](crate::FunctionTrace::dags).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DagId(pub u32);

/// One block's DAG after a stage.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DagState {
    /// Which block this is.
    pub dag: DagId,
    /// The nodes.
    pub graph: Arc<Graph>,
    /// The order chosen for them, in the stage that chooses it.
    pub schedule: Option<Schedule>,
}

impl DagState {
    /// A DAG without a schedule.
    pub fn new(dag: DagId, graph: Arc<Graph>) -> Self {
        Self {
            dag,
            graph,
            schedule: None,
        }
    }
}
