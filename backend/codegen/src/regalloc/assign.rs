//! Chooses a physical register for each interval.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use super::interval::{Interval, SLOTS_PER_INSTRUCTION, Slot};
use super::liveness::Liveness;
use super::spill;
use crate::fault::{Fault, Result};
use crate::journal::Why;
use crate::machine::{MachineFunction, Reg, VirtReg};
use crate::target::{PhysReg, Registers};

/// Returns each virtual register's home. One that was spilled or coalesced has none.
pub(super) fn run(
    function: &mut MachineFunction<'_>,
    liveness: Liveness,
) -> Result<Vec<Option<PhysReg>>> {
    let mut allocator = Allocator::new(function, liveness);
    allocator.admit_new_intervals();
    while let Some((_, Reverse(register))) = allocator.queue.pop() {
        allocator.allocate(register)?;
    }
    Ok(allocator
        .states
        .into_iter()
        .map(|state| state.home)
        .collect())
}

struct Allocator<'f, 'a> {
    function: &'f mut MachineFunction<'a>,
    registers: &'a Registers,
    liveness: Liveness,
    /// By virtual register.
    states: Vec<State>,
    /// By whole physical register: each range's start, end and owner. A fixed range has no owner.
    occupied: Vec<BTreeMap<Slot, (Slot, Option<VirtReg>)>>,
    /// Long intervals are the hardest to place, so they go first.
    queue: BinaryHeap<(Slot, Reverse<VirtReg>)>,
}

struct State {
    home: Option<PhysReg>,
    /// What spilling it would cost, for each slot that it would free.
    weight: f32,
    /// An evicted interval may not evict, so the allocation cannot go round in circles.
    may_evict: bool,
}

impl<'f, 'a> Allocator<'f, 'a> {
    fn new(function: &'f mut MachineFunction<'a>, liveness: Liveness) -> Self {
        let registers = &function.context.target.registers;
        let mut fixed: Vec<_> = (0..registers.count())
            .map(|_| Interval::default())
            .collect();
        for (register, range) in &liveness.fixed {
            fixed[register.index()].ranges.push(range.clone());
        }
        let occupy = |mut interval: Interval| {
            interval.normalize();
            interval
                .ranges
                .into_iter()
                .map(|range| (range.start, (range.end, None)))
                .collect()
        };
        let occupied = fixed.into_iter().map(occupy).collect();
        Self {
            function,
            registers,
            liveness,
            states: Vec::new(),
            occupied,
            queue: BinaryHeap::new(),
        }
    }

    fn admit_new_intervals(&mut self) {
        for index in self.states.len()..self.liveness.intervals.len() {
            let register = VirtReg(index as u32);
            let function = &*self.function;
            let users = &mut self.liveness.intervals[index].users;
            users.retain(|user| function.is_present(*user));
            users.sort_unstable();
            users.dedup();
            self.states.push(State {
                home: None,
                weight: self.weight(register),
                may_evict: true,
            });
            if !self.interval(register).users.is_empty() {
                self.enqueue(register);
            }
        }
    }

    fn enqueue(&mut self, register: VirtReg) {
        self.queue
            .push((self.interval(register).length(), Reverse(register)));
    }

    fn interval(&self, register: VirtReg) -> &Interval {
        &self.liveness.intervals[register.index()]
    }

    fn weight(&self, register: VirtReg) -> f32 {
        /// Added to every length, so that short intervals are ranked by their uses.
        const PADDING: Slot = 25 * SLOTS_PER_INSTRUCTION;
        let interval = self.interval(register);
        if interval.is_temporary {
            return f32::INFINITY;
        }
        let uses: f32 = interval
            .users
            .iter()
            .map(|user| self.liveness.frequency(*user))
            .sum();
        let is_cheap = spill::recipe(self.function, register, interval).is_some();
        uses / (interval.length() + PADDING) as f32 * if is_cheap { 0.5 } else { 1.0 }
    }

    fn allocate(&mut self, register: VirtReg) -> Result<()> {
        let crosses_call = self.interval(register).crosses_any(&self.liveness.calls);
        let candidates = self.candidates(register, crosses_call);
        let is_free = |home: &PhysReg| self.conflicts(register, *home).next().is_none();
        if let Some(home) = self.hints(register, &candidates).into_iter().find(is_free) {
            self.assign(register, home, "hint", "which saves a copy");
        } else if let Some(home) = candidates.iter().copied().find(is_free) {
            let reason = if crosses_call {
                "the first free one that survives a call"
            } else {
                "the first free one"
            };
            self.assign(register, home, "assign", reason);
        } else if let Some(home) = self.cheapest_to_empty(register, &candidates) {
            self.evict_from(home, register);
            self.assign(register, home, "assign", "now that it is free");
        } else if self.interval(register).is_temporary {
            let user = self.interval(register).users[0];
            let message = format!("ran out of registers for {}", self.function.show(user));
            return Err(Fault::target(message).at_instruction(user));
        } else {
            spill::run(self.function, &mut self.liveness, register);
            self.admit_new_intervals();
        }
        Ok(())
    }

    /// The registers that it may have, in allocation order.
    fn candidates(&self, register: VirtReg, crosses_call: bool) -> Vec<PhysReg> {
        let saved = &self.function.context.target.abi.callee_saved;
        let is_usable = |member: &PhysReg| {
            !self.registers.is_reserved(*member)
                && (!crosses_call || saved.contains(&self.registers[*member].whole))
        };
        self.registers[self.function.class(register)]
            .members
            .iter()
            .copied()
            .filter(is_usable)
            .collect()
    }

    /// The candidates on the other side of its copies, those of the busiest copies first.
    fn hints(&self, register: VirtReg, candidates: &[PhysReg]) -> Vec<PhysReg> {
        let mut hints = Vec::new();
        for &user in &self.interval(register).users {
            let sides = self.function[user].as_copy().into_iter().flatten();
            let homes = sides.filter_map(|side| match side.register {
                Reg::Physical(home) => Some(home),
                Reg::Virtual(other) => self.states[other.index()].home,
            });
            for whole in homes.map(|home| self.registers[home].whole) {
                let hint = candidates
                    .iter()
                    .find(|candidate| self.registers[**candidate].whole == whole);
                hints.extend(hint.map(|hint| (*hint, self.liveness.frequency(user))));
            }
        }
        hints.sort_by(|a, b| b.1.total_cmp(&a.1));
        hints.dedup_by_key(|(hint, _)| *hint);
        hints.into_iter().map(|(hint, _)| hint).collect()
    }

    /// The owners of the ranges of `home` that overlap the interval.
    fn conflicts(&self, register: VirtReg, home: PhysReg) -> impl Iterator<Item = Option<VirtReg>> {
        let occupied = &self.occupied[self.registers[home].whole.index()];
        self.interval(register).ranges.iter().flat_map(|range| {
            let earlier = occupied.range(..range.end).rev().map(|(_, taken)| taken);
            earlier
                .take_while(|(end, _)| *end > range.start)
                .map(|(_, owner)| *owner)
        })
    }

    /// The candidate whose heaviest occupant is lightest, if that is lighter than `register`.
    fn cheapest_to_empty(&self, register: VirtReg, candidates: &[PhysReg]) -> Option<PhysReg> {
        let own = Some(&self.states[register.index()])
            .filter(|state| state.may_evict)?
            .weight;
        let cost = |home: PhysReg| {
            self.conflicts(register, home)
                .try_fold(0f32, |heaviest, owner| {
                    let weight = self.states[owner?.index()].weight;
                    (weight < own).then(|| heaviest.max(weight))
                })
        };
        let costs = candidates
            .iter()
            .filter_map(|home| Some((*home, cost(*home)?)));
        costs
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(home, _)| home)
    }

    fn evict_from(&mut self, home: PhysReg, register: VirtReg) {
        let mut victims: Vec<_> = self.conflicts(register, home).flatten().collect();
        victims.sort_unstable();
        victims.dedup();
        for victim in victims {
            let occupied = &mut self.occupied[self.registers[home].whole.index()];
            for range in &self.liveness.intervals[victim.index()].ranges {
                occupied.remove(&range.start);
            }
            let state = &mut self.states[victim.index()];
            (state.home, state.may_evict) = (None, false);
            self.enqueue(victim);
            let name = &self.registers[home].name;
            self.function.commit(self.interval(victim).users[0], |_| {
                Why::new(
                    "evict",
                    format!("{victim} leaves ${name} to {register}, which costs more to spill"),
                )
            });
        }
    }

    fn assign(&mut self, register: VirtReg, home: PhysReg, rule: &'static str, reason: &str) {
        let ranges = &self.liveness.intervals[register.index()].ranges;
        let occupied = &mut self.occupied[self.registers[home].whole.index()];
        occupied.extend(
            ranges
                .iter()
                .map(|range| (range.start, (range.end, Some(register)))),
        );
        self.states[register.index()].home = Some(home);
        let name = &self.registers[home].name;
        let first_user = self.interval(register).users[0];
        self.function.commit(first_user, |_| {
            Why::new(rule, format!("{register} gets ${name}, {reason}"))
        });
    }
}
