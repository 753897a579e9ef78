//! An instruction that overwrites its input needs a copy of it, unless it is the last to read it.
//! So the other readers are held back for a while, which places them above it.

use dagdbg_trace::{NodeId, UnitId};
use rustc_hash::FxHashMap;

use super::{Priority, Unit};
use crate::dag::{Dag, Value};
use crate::opcode::Opcode;

/// How many units may be placed while one is held back. Its result stays in a register meanwhile.
const PATIENCE: usize = 16;

pub(super) struct Overwrites {
    /// For a unit that may still be held back, the unplaced one that overwrites what it reads.
    overwriters: FxHashMap<UnitId, UnitId>,
    /// Each with that overwriter, and with how many units had been placed when it was held back.
    held: Vec<(Priority, UnitId, usize)>,
    is_placed: Vec<bool>,
    placed_count: usize,
}

fn overwritten(dag: &Dag<'_>, node: NodeId) -> Option<Value> {
    let Opcode::Machine(opcode) = dag[node].opcode else {
        return None;
    };
    let inputs = dag.context.target.instructions[opcode].inputs();
    let position = inputs.iter().position(|input| input.tied_to.is_some())?;
    dag[node].operands.get(position).copied()
}

impl Overwrites {
    pub(super) fn new(dag: &Dag<'_>, units: &[Unit]) -> Self {
        let singles = || {
            units
                .iter()
                .filter(|unit| dag.context.optimize && unit.nodes.len() == 1)
        };
        let by_value: FxHashMap<_, _> = singles()
            .filter_map(|it| Some((overwritten(dag, it.nodes[0])?, it.id)))
            .collect();
        let overwriter = |reader: &Unit| {
            let own = overwritten(dag, reader.nodes[0]);
            let mut others = dag[reader.nodes[0]]
                .operands
                .iter()
                .filter(|it| Some(**it) != own);
            Some((reader.id, *others.find_map(|value| by_value.get(value))?))
        };
        let readers = singles().take_while(|_| !by_value.is_empty());
        Self {
            overwriters: readers.filter_map(overwriter).collect(),
            held: Vec::new(),
            is_placed: vec![false; units.len()],
            placed_count: 0,
        }
    }

    /// Gives the unit back unless it should wait.
    pub(super) fn pass(&mut self, next: Priority) -> Option<Priority> {
        match self.overwriters.remove(&next.unit) {
            Some(overwriter) if !self.is_placed[overwriter.0 as usize] => {
                self.held.push((next, overwriter, self.placed_count));
                None
            }
            _ => Some(next),
        }
    }

    pub(super) fn place(&mut self, unit: UnitId) {
        self.is_placed[unit.0 as usize] = true;
        self.placed_count += 1;
    }

    /// The units that need wait no longer, which is all of them if nothing else is ready.
    pub(super) fn release(&mut self, is_idle: bool) -> impl Iterator<Item = Priority> {
        let (is_placed, now) = (&self.is_placed, self.placed_count);
        let is_due = move |(_, overwriter, since): &mut (Priority, UnitId, usize)| {
            is_idle || is_placed[overwriter.0 as usize] || now - *since >= PATIENCE
        };
        self.held
            .extract_if(.., is_due)
            .map(|(priority, ..)| Priority {
                was_held: true,
                ..priority
            })
    }
}
