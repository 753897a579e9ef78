//! What the scheduler orders: nodes that are glued together count as one.

use dagdbg_trace::{self as trace, Dependence, EdgeKind, NodeId, UnitId};
use smallvec::SmallVec;

use crate::dag::Dag;
use crate::opcode::{MachineOpcode, Opcode};

/// An `SUnit`.
pub(super) struct Unit {
    pub(super) id: UnitId,
    /// In the order in which they are emitted.
    pub(super) nodes: SmallVec<[NodeId; 4]>,
    pub(super) predecessors: SmallVec<[Dependence; 4]>,
}

pub(crate) struct Schedule {
    /// By id.
    pub(super) units: Vec<Unit>,
    /// First instruction first.
    pub(super) order: Vec<UnitId>,
}

/// Whether a node makes no instruction of its own, and so needs no place.
fn is_passive(opcode: Opcode) -> bool {
    opcode.is_operand_only()
        || matches!(
            opcode,
            Opcode::EntryToken | Opcode::Machine(MachineOpcode::IMPLICIT_DEF)
        )
}

pub(super) fn build(dag: &Dag<'_>) -> Vec<Unit> {
    let mut units = Vec::with_capacity(dag.id_count());
    let mut unit_of = vec![None; dag.id_count()];
    let starts_unit =
        |node: &NodeId| !is_passive(dag[*node].opcode) && dag.glue_operand(*node).is_none();
    for first in dag.live_nodes().filter(starts_unit) {
        let mut unit = Unit {
            id: UnitId(units.len() as u32),
            nodes: SmallVec::new(),
            predecessors: SmallVec::new(),
        };
        for node in std::iter::successors(Some(first), |node| dag.glue_user(*node)) {
            unit.nodes.push(node);
            unit_of[node.0 as usize] = Some(unit.id);
        }
        units.push(unit);
    }
    for unit in &mut units {
        unit.find_predecessors(dag, &unit_of);
    }
    units
}

impl Unit {
    fn find_predecessors(&mut self, dag: &Dag<'_>, unit_of: &[Option<UnitId>]) {
        for &operand in self.nodes.iter().flat_map(|node| &dag[*node].operands) {
            let Some(unit) = unit_of[operand.node.0 as usize] else {
                continue;
            };
            let kind = match dag.is_chain(operand) {
                true => EdgeKind::Chain,
                false => EdgeKind::Data,
            };
            let edge = Dependence { unit, kind };
            if unit != self.id && !self.predecessors.contains(&edge) {
                self.predecessors.push(edge);
            }
        }
    }
}

impl Schedule {
    fn in_order(&self) -> impl DoubleEndedIterator<Item = &Unit> {
        self.order.iter().map(|id| &self.units[id.0 as usize])
    }

    /// First instruction first.
    pub(crate) fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.in_order().flat_map(|unit| &unit.nodes).copied()
    }

    pub(crate) fn describe(&self) -> trace::Schedule {
        let (depths, heights) = (self.depths(), self.heights());
        let describe = |unit: &Unit| {
            let mut described = trace::Unit::new(unit.id, unit.nodes.to_vec());
            described.predecessors = unit.predecessors.to_vec();
            described.depth = depths[unit.id.0 as usize];
            described.height = heights[unit.id.0 as usize];
            described
        };

        trace::Schedule {
            units: self.in_order().map(describe).collect(),
        }
    }

    /// By unit: the longest path to it.
    fn depths(&self) -> Vec<u32> {
        let mut depths = vec![0; self.units.len()];
        for unit in self.in_order() {
            let edges = unit.predecessors.iter();
            let longest = edges.map(|edge| depths[edge.unit.0 as usize] + 1).max();
            depths[unit.id.0 as usize] = longest.unwrap_or(0);
        }
        depths
    }

    /// By unit: the longest path from it.
    fn heights(&self) -> Vec<u32> {
        let mut heights = vec![0; self.units.len()];
        for unit in self.in_order().rev() {
            let through_unit = heights[unit.id.0 as usize] + 1;
            for edge in &unit.predecessors {
                let height = &mut heights[edge.unit.0 as usize];
                *height = through_unit.max(*height);
            }
        }
        heights
    }
}
