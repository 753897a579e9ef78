//! A schedule from the order of units that a log gives.

use dagdbg_trace::{Dependence, Graph, NodeId, Schedule, Unit, UnitId};
use rustc_hash::{FxHashMap, FxHashSet};

/// The edges come from the graph, because a release llc prints only the order.
pub(super) fn build(order: &[(UnitId, Vec<NodeId>)], graph: &Graph) -> Schedule {
    let mut units: Vec<Unit> = Vec::new();
    let mut positions: FxHashMap<NodeId, usize> = FxHashMap::default();
    let mut earlier: Vec<Vec<usize>> = Vec::new();
    for (id, nodes) in order {
        // The scheduler's own copies are in no dump.
        let nodes: Vec<_> = nodes.iter().filter_map(|id| graph.node(*id)).collect();
        let mut unit = Unit::new(*id, nodes.iter().map(|node| node.id).collect());
        let mut seen = FxHashSet::default();
        let mut predecessors = Vec::new();
        for &operand in nodes.iter().flat_map(|node| &node.operands) {
            let kind = graph.edge_kind(operand);
            if let Some(&position) = positions.get(&operand.node)
                && seen.insert((position, kind))
            {
                let predecessor = &units[position];
                unit.depth = unit.depth.max(predecessor.depth + 1);
                unit.predecessors.push(Dependence {
                    unit: predecessor.id,
                    kind,
                });
                predecessors.push(position);
            }
        }
        positions.extend(unit.nodes.iter().map(|id| (*id, units.len())));
        units.push(unit);
        earlier.push(predecessors);
    }

    for (position, predecessors) in earlier.iter().enumerate().rev() {
        let height = units[position].height + 1;
        for &predecessor in predecessors {
            units[predecessor].height = units[predecessor].height.max(height);
        }
    }

    Schedule { units }
}
