//! Chooses a physical register for each interval, or spills it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use dagdbg_trace::InstructionId;
use smallvec::SmallVec;

use super::allocator::Allocator;
use super::interval::{SLOTS_PER_INSTRUCTION, Slot};
use crate::description::PhysReg;
use crate::fault::{Fault, Result};

use crate::machine::{Reg, VirtReg};

/// The intervals that wait for a register. Long ones are the hardest to place, so they go first.
type Queue = BinaryHeap<(Slot, Reverse<VirtReg>)>;

type Victims = SmallVec<[VirtReg; 4]>;

/// An interval that was evicted this often may not evict, which bounds the work.
const MOST_EVICTIONS: u8 = 3;

/// Added to every length, so that short intervals are ranked by their uses.
const PADDING: Slot = 25 * SLOTS_PER_INSTRUCTION;

/// What eviction knows of an interval.
#[derive(Clone, Copy, Default)]
struct Standing {
    /// What spilling it would cost, once that was asked for.
    cost: Option<Cost>,
    evictions: u8,
}

#[derive(Clone, Copy)]
pub(super) struct Cost {
    /// How often the reloads and spills would run.
    total: f32,
    /// The same, for each slot that it would free.
    pub(super) weight: f32,
}

impl Allocator<'_, '_> {
    pub(super) fn assign_all(&mut self) -> Result<()> {
        self.assign_next_to_fixed_registers();
        let all = (0..self.homes.len() as u32).map(VirtReg);
        let mut queue: Queue = all
            .filter(|register| self.is_waiting(*register))
            .map(|register| self.rank(register))
            .collect();
        let mut standings = Vec::new();
        while let Some((_, Reverse(register))) = queue.pop() {
            self.function.context.check_cancelled()?;
            if self.assign_if_free(register) {
                continue;
            }
            standings.resize(self.homes.len(), Standing::default());
            if let Some((home, victims)) = self.cheapest_to_empty(register, &mut standings) {
                for victim in victims {
                    self.evict(victim, home, register);
                    standings[victim.index()].evictions += 1;
                    queue.push(self.rank(victim));
                }
                self.assign(register, home, "assign", "now that it is free");
            } else if self.interval(register).is_temporary {
                let user = self.interval(register).users[0];
                let message = format!("ran out of registers for {}", self.function.show(user));
                return Err(Fault::target(message).at_instruction(user));
            } else {
                let first_new = self.homes.len() as u32;
                self.spill(register);
                queue.extend(
                    (first_new..self.homes.len() as u32).map(|new| self.rank(VirtReg(new))),
                );
            }
        }
        Ok(())
    }

    fn is_waiting(&self, register: VirtReg) -> bool {
        self.homes[register.index()].is_none() && !self.interval(register).users.is_empty()
    }

    fn rank(&self, register: VirtReg) -> (Slot, Reverse<VirtReg>) {
        (self.interval(register).length(), Reverse(register))
    }

    /// Arguments and results go first, shortest first, or longer intervals that have no use for
    /// those very registers would take them.
    fn assign_next_to_fixed_registers(&mut self) {
        let mut neighbours = Vec::new();
        for &copy in &self.liveness.copies {
            let sides = self.function[copy]
                .as_copy()
                .map(|sides| sides.map(|side| side.register));
            if let Some(
                [Reg::Virtual(register), Reg::Physical(_)]
                | [Reg::Physical(_), Reg::Virtual(register)],
            ) = sides
            {
                neighbours.push(register);
            }
        }
        neighbours.sort_unstable();
        neighbours.dedup();
        neighbours.sort_by_cached_key(|register| self.interval(*register).length());
        for register in neighbours {
            self.assign_if_hinted(register);
        }
    }

    fn assign_if_hinted(&mut self, register: VirtReg) -> bool {
        let home = self.best_hint(register, &self.hints(register));
        home.inspect(|home| self.assign(register, *home, "hint", "which saves a copy"))
            .is_some()
    }

    fn assign_if_free(&mut self, register: VirtReg) -> bool {
        if self.assign_if_hinted(register) {
            return true;
        }
        let Some(home) = self
            .candidates(register)
            .find(|home| self.is_free_for(register, *home))
        else {
            return false;
        };
        let reason = if self.function.context.recording && self.crosses_call(register) {
            "the first free one that survives a call"
        } else {
            "the first free one"
        };
        self.assign(register, home, "assign", reason);
        true
    }

    fn crosses_call(&self, register: VirtReg) -> bool {
        let calls = &self.liveness.calls;
        self.interval(register).ranges.iter().any(|range| {
            let next = calls.get(calls.partition_point(|call| *call < range.start));
            next.is_some_and(|call| range.contains(call))
        })
    }

    pub(super) fn cost(&self, register: VirtReg) -> Cost {
        let interval = self.interval(register);
        let frequency = |user: &InstructionId| self.liveness.frequency(*user);
        let accesses: f32 = interval.users.iter().map(frequency).sum();
        let total = match self.recipe(register) {
            _ if interval.is_temporary => f32::INFINITY,
            // The first computation would go, and the others would not touch memory.
            Some(writer) => (accesses - frequency(&writer)) / 2.0,
            None => accesses,
        };
        let weight = total / (interval.length() + PADDING) as f32;
        Cost { total, weight }
    }

    /// The candidate that is cheapest to make free, and who must leave it. All of them must be
    /// lighter than `register`.
    fn cheapest_to_empty(
        &self,
        register: VirtReg,
        standings: &mut [Standing],
    ) -> Option<(PhysReg, Victims)> {
        if standings[register.index()].evictions >= MOST_EVICTIONS {
            return None;
        }
        let mut cost_of = |register: VirtReg| {
            *standings[register.index()]
                .cost
                .get_or_insert_with(|| self.cost(register))
        };
        let own = cost_of(register);
        let mut best = None;
        let mut least = f32::INFINITY;
        for home in self.candidates(register) {
            let Some(victims) =
                self.occupants(register, home, |other| cost_of(other).weight < own.weight)
            else {
                continue;
            };
            let cost: f32 = victims.iter().map(|victim| cost_of(*victim).total).sum();
            if cost < least {
                (best, least) = (Some((home, victims)), cost);
            }
        }
        best
    }

    /// The intervals that have `home` while `register` is live, if they all may be evicted.
    fn occupants(
        &self,
        register: VirtReg,
        home: PhysReg,
        mut may_evict: impl FnMut(VirtReg) -> bool,
    ) -> Option<Victims> {
        let mut occupants = Victims::new();
        for range in &self.interval(register).ranges {
            let mut rest = range.clone();
            while let Some((moment, owner)) = self.occupancy.first_conflict(home, &rest) {
                let owner = owner.filter(|owner| may_evict(*owner))?;
                occupants.push(owner);
                rest.start = self.interval(owner).end_after(moment).min(rest.end);
            }
        }
        occupants.sort_unstable();
        occupants.dedup();
        Some(occupants)
    }

    fn evict(&mut self, victim: VirtReg, home: PhysReg, register: VirtReg) {
        self.unsettle(victim);
        self.commit(victim, |it| it.explain_eviction(victim, home, register));
    }
}
