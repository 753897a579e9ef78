//! Picking and naming the blocks of a trace.

use dagdbg_trace::{BlockFilter, DagBlock, DagId, FunctionTrace};

use crate::problem::Problem;

/// The DAGs that `--block` leaves.
pub(crate) fn chosen(
    trace: &FunctionTrace,
    filter: Option<&BlockFilter>,
) -> impl Iterator<Item = DagId> {
    let all = (0..trace.dags.len() as u32).map(DagId);
    all.filter(move |dag| filter.is_none_or(|filter| filter.matches(trace, *dag)))
}

pub(crate) fn none_matches(filter: &BlockFilter) -> Problem {
    Problem::new(format!("there is no block `{filter}`"))
}

/// `bb.1 loop`, or `bb.1` for a block without a label.
pub(crate) fn title(trace: &FunctionTrace, dag: DagId) -> String {
    let block = &trace.dags[dag.0 as usize];
    let title = format!("bb.{} {}", block.number.0, shown(trace.label(block)));
    title.trim_end().to_owned()
}

/// The label of a block's IR, or else its number. `--block` takes this.
pub(crate) fn name(trace: &FunctionTrace, block: &DagBlock) -> String {
    match trace.label(block) {
        "" => format!("bb.{}", block.number.0),
        label => label.to_owned(),
    }
}

/// A label as it is shown beside other numbers. One that is only a number gets its `%`.
pub(crate) fn shown(label: &str) -> String {
    match label.parse::<u32>() {
        Ok(_) => format!("%{label}"),
        Err(_) => label.to_owned(),
    }
}
