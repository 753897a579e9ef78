//! Puts a block's nodes in order: a list scheduler that works from the bottom up.
//!
//! Like LLVM's `source` scheduler it keeps to the order of the IR where the edges leave a choice.

mod overwrites;

use std::collections::BinaryHeap;

use dagdbg_trace::{Dependence, EdgeKind, IrLine, NodeId, Schedule, Unit, UnitId};

use crate::dag::{Dag, Opcode};
use crate::fault::{Fault, Result};
use crate::journal::Why;
use crate::target::MachineOpcode;
use overwrites::Overwrites;

pub(crate) fn run(dag: &mut Dag<'_>) -> Result<Schedule> {
    let mut units = build_units(dag);
    let order = Scheduler::new(dag, &units).order()?;
    if dag.context.recording {
        measure_paths(&mut units, &order);
    }
    let mut schedule = Schedule::default();
    let take = |id: UnitId| std::mem::replace(&mut units[id.0 as usize], Unit::new(id, Vec::new()));
    schedule.units = order.into_iter().map(take).collect();
    Ok(schedule)
}

/// Whether a node makes no instruction of its own, and so needs no place.
fn is_passive(opcode: Opcode) -> bool {
    opcode.is_operand_only()
        || matches!(
            opcode,
            Opcode::EntryToken | Opcode::Machine(MachineOpcode::IMPLICIT_DEF)
        )
}

fn build_units(dag: &Dag<'_>) -> Vec<Unit> {
    let mut units = Vec::with_capacity(dag.id_count());
    let mut unit_of = vec![None; dag.id_count()];
    let starts_unit =
        |node: &NodeId| !is_passive(dag[*node].opcode) && dag.glue_operand(*node).is_none();
    for first in dag.live_nodes().filter(starts_unit) {
        let id = UnitId(units.len() as u32);
        let nodes: Vec<_> =
            std::iter::successors(Some(first), |node| dag.glue_user(*node)).collect();
        nodes
            .iter()
            .for_each(|node| unit_of[node.0 as usize] = Some(id));
        units.push(Unit::new(id, nodes));
    }
    for unit in &mut units {
        for operand in unit.nodes.iter().flat_map(|node| &dag[*node].operands) {
            let kind = if dag.is_chain(*operand) {
                EdgeKind::Chain
            } else {
                EdgeKind::Data
            };
            let other = unit_of[operand.node.0 as usize].filter(|other| *other != unit.id);
            let dependence = other.map(|unit| Dependence { unit, kind });
            unit.predecessors
                .extend(dependence.filter(|edge| !unit.predecessors.contains(edge)));
        }
    }
    units
}

fn measure_paths(units: &mut [Unit], order: &[UnitId]) {
    for id in order.iter().map(|id| id.0 as usize) {
        let depths = units[id]
            .predecessors
            .iter()
            .map(|edge| units[edge.unit.0 as usize].depth + 1);
        units[id].depth = depths.max().unwrap_or(0);
    }
    for id in order.iter().rev().map(|id| id.0 as usize) {
        for edge in 0..units[id].predecessors.len() {
            let earlier = units[id].predecessors[edge].unit.0 as usize;
            units[earlier].height = units[earlier].height.max(units[id].height + 1);
        }
    }
}

/// The greatest is scheduled next, which places it above all that were scheduled before.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Priority {
    /// It costs nothing to wait for, so it should sit right above its first user.
    hugs_user: bool,
    line: Option<IrLine>,
    /// Finishing the newest expression first keeps few values live.
    ready_since: usize,
    unit: UnitId,
    was_held: bool,
}

struct Scheduler<'d, 'a> {
    dag: &'d mut Dag<'a>,
    units: &'d [Unit],
    /// By unit: how many of its successors are not scheduled yet.
    waiting_for: Vec<usize>,
    ready: BinaryHeap<Priority>,
    released: usize,
    /// Between the two ends of a call, the other calls that are ready. All calls put their stack
    /// arguments in the same place, so they cannot overlap.
    held_calls: Option<Vec<Priority>>,
    overwrites: Overwrites,
}

impl<'d, 'a> Scheduler<'d, 'a> {
    fn new(dag: &'d mut Dag<'a>, units: &'d [Unit]) -> Self {
        let mut waiting_for = vec![0; units.len()];
        for edge in units.iter().flat_map(|unit| &unit.predecessors) {
            waiting_for[edge.unit.0 as usize] += 1;
        }
        Self {
            overwrites: Overwrites::new(dag, units),
            dag,
            units,
            waiting_for,
            ready: BinaryHeap::with_capacity(units.len()),
            released: 0,
            held_calls: None,
        }
    }

    /// Returns the units, first instruction first.
    fn order(mut self) -> Result<Vec<UnitId>> {
        let (units, abi) = (self.units, &self.dag.context.target.abi);
        for unit in units {
            self.release_if_ready(unit);
        }
        let mut order = Vec::with_capacity(units.len());
        while let Some(next) = self.next() {
            let unit = &units[next.unit.0 as usize];
            if self.contains(unit, abi.call_frame_destroy) {
                if let Some(held) = &mut self.held_calls {
                    held.push(next);
                    continue;
                }
                self.held_calls = Some(Vec::new());
            }
            self.record(unit, &next);
            if self.contains(unit, abi.call_frame_setup) {
                self.ready
                    .extend(self.held_calls.take().into_iter().flatten());
            }
            order.push(unit.id);
            self.overwrites.place(unit.id);
            for edge in &unit.predecessors {
                self.waiting_for[edge.unit.0 as usize] -= 1;
                self.release_if_ready(&units[edge.unit.0 as usize]);
            }
        }
        if order.len() < units.len() {
            return Err(Fault::bug("no order satisfies every chain and glue edge"));
        }
        order.reverse();
        Ok(order)
    }

    fn next(&mut self) -> Option<Priority> {
        loop {
            self.ready
                .extend(self.overwrites.release(self.ready.is_empty()));
            if let Some(next) = self.overwrites.pass(self.ready.pop()?) {
                return Some(next);
            }
        }
    }

    fn contains(&self, unit: &Unit, opcode: MachineOpcode) -> bool {
        unit.nodes
            .iter()
            .any(|node| self.dag[*node].opcode == Opcode::Machine(opcode))
    }

    fn release_if_ready(&mut self, unit: &Unit) {
        if self.waiting_for[unit.id.0 as usize] > 0 {
            return;
        }
        let first = &self.dag[unit.nodes[0]];
        let is_constant =
            unit.nodes.len() == 1 && unit.predecessors.is_empty() && first.types.len() == 1;
        self.released += 1;
        self.ready.push(Priority {
            hugs_user: is_constant || first.opcode == Opcode::TokenFactor,
            line: unit
                .nodes
                .iter()
                .filter_map(|node| self.dag[*node].line)
                .max(),
            ready_since: self.released,
            unit: unit.id,
            was_held: false,
        });
    }

    fn record(&mut self, unit: &Unit, priority: &Priority) {
        let is_machine = |node: &&NodeId| matches!(self.dag[**node].opcode, Opcode::Machine(_));
        let subject = *unit.nodes.iter().find(is_machine).unwrap_or(&unit.nodes[0]);
        let (id, others) = (unit.id, self.ready.len());
        self.dag.record_decision(subject, || match others {
            _ if priority.was_held => Why::new(
                "read-before-overwrite",
                format!("{id} was held back, since another unit overwrites what it reads"),
            ),
            0 => Why::new(
                "only-ready",
                format!("{id} is the only unit whose users are all placed"),
            ),
            _ if priority.hugs_user => Why::new(
                "next-to-user",
                format!("{id} is best right above its first user"),
            ),
            _ => Why::new(
                "source-order",
                format!("of {} ready units, {id} comes last in the IR", others + 1),
            ),
        });
    }
}
