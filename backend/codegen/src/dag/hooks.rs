//! What a target's code does to a DAG.

use dagdbg_trace::NodeId;

use super::{Dag, Value};
use crate::journal::Why;

pub(crate) trait DagHooks {
    /// Lowers an operation whose action is `Custom`. `None` leaves it as it is.
    fn lower(&self, dag: &mut Dag<'_>, node: NodeId) -> Option<Lowered>;

    /// The same for an operation on a type that is not legal, as LLVM's `ReplaceNodeResults`.
    fn lower_illegal_result(&self, _: &mut Dag<'_>, _: NodeId) -> Option<Lowered> {
        None
    }

    /// Splits any address into a base and an offset.
    fn select_address(&self, dag: &mut Dag<'_>, address: Value) -> [Value; 2];
}

/// What a hook made of a node's one result.
pub(crate) struct Lowered {
    pub(crate) value: Value,
    pub(crate) why: Why,
}
