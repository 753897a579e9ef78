//! Puts a block's nodes in order: a list scheduler that works from the bottom up.
//!
//! Like LLVM's `source` scheduler it keeps to the order of the IR where the edges leave a choice.

mod overwrites;
mod units;

use std::collections::BinaryHeap;

use dagdbg_trace::{IrLine, NodeId, UnitId};

pub(crate) use units::Schedule;

use crate::dag::Dag;
use crate::fault::{Fault, Result};
use crate::journal::Why;
use crate::opcode::{MachineOpcode, Opcode};
use crate::text::text;
use overwrites::Overwrites;
use units::Unit;

pub(crate) fn run(dag: &mut Dag<'_>) -> Result<Schedule> {
    let units = units::build(dag);
    let order = Scheduler::new(dag, &units).order()?;
    Ok(Schedule { units, order })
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
                text!("{id} was held back, since another unit overwrites what it reads"),
            ),
            0 => Why::new(
                "only-ready",
                text!("{id} is the only unit whose users are all placed"),
            ),
            _ if priority.hugs_user => Why::new(
                "next-to-user",
                text!("{id} is best right above its first user"),
            ),
            _ => Why::new(
                "source-order",
                text!("of {} ready units, {id} comes last in the IR", others + 1),
            ),
        });
    }
}
