//! What the allocator's phases share: where each interval is, and where it would like to be.

use smallvec::SmallVec;

use super::interval::Interval;
use super::liveness::Liveness;
use super::occupancy::Occupancy;
use super::spill::Spilled;
use crate::description::{PhysReg, Registers};
use crate::journal::Why;
use crate::machine::{MachineFunction, Reg, VirtReg};

pub(super) struct Allocator<'f, 'a> {
    pub(super) function: &'f mut MachineFunction<'a>,
    pub(super) registers: &'a Registers,
    pub(super) liveness: Liveness,
    pub(super) occupancy: Occupancy<'a>,
    /// By virtual register. One that was spilled or coalesced has none.
    pub(super) homes: Vec<Option<PhysReg>>,
    pub(super) spilled: Vec<Spilled>,
}

/// The whole registers on the other side of an interval's copies, each with how often those run.
#[derive(Clone, Default)]
pub(super) struct Hints(SmallVec<[(PhysReg, f32); 4]>);

impl<'f, 'a> Allocator<'f, 'a> {
    pub(super) fn new(function: &'f mut MachineFunction<'a>, liveness: Liveness) -> Self {
        let target = function.context.target;
        Self {
            registers: &target.registers,
            occupancy: Occupancy::new(target, &liveness),
            homes: vec![None; function.register_count()],
            spilled: Vec::new(),
            function,
            liveness,
        }
    }

    pub(super) fn interval(&self, register: VirtReg) -> &Interval {
        &self.liveness.intervals[register.index()]
    }

    /// The registers that it may have, in allocation order.
    pub(super) fn candidates(&self, register: VirtReg) -> impl Iterator<Item = PhysReg> {
        let members = &self.registers[self.function.class(register)].members;
        members
            .iter()
            .copied()
            .filter(|member| !self.function.is_reserved(*member))
    }

    pub(super) fn is_free_for(&self, register: VirtReg, home: PhysReg) -> bool {
        self.occupancy
            .is_free(home, &self.interval(register).ranges)
    }

    fn home_of(&self, register: Reg) -> Option<PhysReg> {
        match register {
            Reg::Physical(home) => Some(home),
            Reg::Virtual(register) => self.homes[register.index()],
        }
    }

    pub(super) fn hints(&self, register: VirtReg) -> Hints {
        let mut hints = Hints::default();
        for &user in &self.interval(register).users {
            for side in self.function[user].as_copy().into_iter().flatten() {
                if let Some(home) = self
                    .home_of(side.register)
                    .filter(|_| side.register != register.into())
                {
                    hints.add(self.registers[home].whole, self.liveness.frequency(user));
                }
            }
        }
        hints
    }

    /// The free candidate that saves the most copies, if any saves one.
    pub(super) fn best_hint(&self, register: VirtReg, hints: &Hints) -> Option<PhysReg> {
        let mut hints = hints.0.clone();
        hints.sort_by(|a, b| b.1.total_cmp(&a.1));
        hints.into_iter().find_map(|(whole, _)| {
            let mut candidates = self.candidates(register);
            let home = candidates.find(|candidate| self.registers[*candidate].whole == whole)?;
            self.is_free_for(register, home).then_some(home)
        })
    }

    pub(super) fn settle(&mut self, register: VirtReg, home: PhysReg) {
        let ranges = &self.liveness.intervals[register.index()].ranges;
        self.occupancy.take(home, ranges, register);
        self.homes[register.index()] = Some(home);
    }

    /// Settles it in a step of its own.
    pub(super) fn assign(
        &mut self,
        register: VirtReg,
        home: PhysReg,
        rule: &'static str,
        reason: &str,
    ) {
        self.settle(register, home);
        self.commit(register, |it| {
            it.explain_assignment(register, home, rule, reason)
        });
    }

    /// Takes its register away, and returns it.
    pub(super) fn unsettle(&mut self, register: VirtReg) -> Option<PhysReg> {
        let home = self.homes[register.index()].take()?;
        self.occupancy
            .release(home, &self.liveness.intervals[register.index()].ranges);
        Some(home)
    }

    /// Ends a step about a register.
    pub(super) fn commit(&mut self, register: VirtReg, why: impl FnOnce(&Self) -> Why) {
        if self.function.context.recording {
            let why = why(self);
            self.function
                .commit(self.interval(register).users[0], |_| why);
        }
    }
}

impl Hints {
    fn add(&mut self, whole: PhysReg, frequency: f32) {
        match self.0.iter_mut().find(|(known, _)| *known == whole) {
            Some((_, sum)) => *sum += frequency,
            None => self.0.push((whole, frequency)),
        }
    }

    pub(super) fn absorb(&mut self, other: &Self) {
        other
            .0
            .iter()
            .for_each(|&(whole, frequency)| self.add(whole, frequency));
    }

    /// The whole register that would save the most copies.
    pub(super) fn best(&self) -> Option<PhysReg> {
        let best = self.0.iter().max_by(|a, b| a.1.total_cmp(&b.1));
        best.map(|(whole, _)| *whole)
    }

    /// How often a copy would be saved by having this whole register.
    pub(super) fn gain(&self, whole: PhysReg) -> f32 {
        let hint = self.0.iter().find(|(known, _)| *known == whole);
        hint.map_or(0.0, |(_, frequency)| *frequency)
    }
}
