//! The allocator's decisions, as a trace tells them. Nothing here runs unless one is recorded.

use dagdbg_trace::{Decision, Fate, Rival, Weight};

use super::allocator::Allocator;
use crate::description::PhysReg;
use crate::journal::Why;
use crate::machine::VirtReg;
use crate::text::text;

impl Allocator<'_, '_> {
    fn weight(&self, register: VirtReg) -> Weight {
        Weight(self.cost(register).weight)
    }

    pub(super) fn assignment(&self, register: VirtReg, home: PhysReg) -> Decision {
        let fate = Fate::Assigned(self.registers[home].name.clone());
        Decision::new(register.0, self.weight(register), fate)
    }

    pub(super) fn explain_assignment(
        &self,
        register: VirtReg,
        home: PhysReg,
        rule: &'static str,
        reason: &str,
    ) -> Why {
        let (name, weight) = (&self.registers[home].name, self.weight(register));
        let hinted = self.hints(register).best();
        let missed = hinted.filter(|it| *it != self.registers[home].whole);
        let decision = Decision {
            rivals: Vec::from_iter(missed.and_then(|it| self.rival(register, it))),
            ..self.assignment(register, home)
        };
        let reason = text!("{register} (weight {weight}) gets ${name}, {reason}");
        Why::new(rule, reason).deciding(decision)
    }

    pub(super) fn explain_eviction(&self, victim: VirtReg, home: PhysReg, by: VirtReg) -> Why {
        let home = self.registers[home].name.clone();
        let (weight, heavier) = (self.weight(victim), self.weight(by));
        let reason = text!("{victim} (weight {weight}) leaves ${home} to {by} (weight {heavier})");
        let fate = Fate::Evicted { home, by: by.0 };
        Why::new("evict", reason).deciding(Decision::new(victim.0, weight, fate))
    }

    /// What is known about a register that finds no place, while it still has its interval.
    pub(super) fn homeless(&self, register: VirtReg, fate: Fate) -> Decision {
        let candidates = self.candidates(register);
        Decision {
            rivals: Vec::from_iter(candidates.filter_map(|it| self.rival(register, it))),
            ..Decision::new(register.0, self.weight(register), fate)
        }
    }

    /// The first value that has `home` while `register` is live, unless a call or the code itself
    /// takes it before.
    fn rival(&self, register: VirtReg, home: PhysReg) -> Option<Rival> {
        let mut ranges = self.interval(register).ranges.iter();
        let (_, owner) = ranges.find_map(|range| self.occupancy.first_conflict(home, range))?;
        let owner = owner.filter(|it| *it != register)?;
        Some(Rival {
            register: owner.0,
            home: self.registers[home].name.clone(),
            weight: self.weight(owner),
        })
    }
}
