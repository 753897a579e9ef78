//! Carries spilled values from one use to the next, in the registers that nothing else took.
//!
//! After any access, a spilled value is in that access's register. So a reload is needless if one
//! register is free on every path back to an earlier access, and at all those accesses. Failing
//! that, a reload in a loop can move to the loop's entrances. Accesses that share a register in
//! these ways are a piece of the value's interval.

mod pieces;
mod walk;

use std::cmp::Reverse;

use dagdbg_trace::BlockNumber;

use super::allocator::Allocator;
use super::spill::{Access, Source, Spilled};
use crate::description::PhysReg;
use crate::journal::Why;
use crate::machine::VirtReg;
use crate::text::text;
use pieces::Piece;
use walk::Walk;

impl Allocator<'_, '_> {
    pub(super) fn reuse_spilled_values(&mut self) {
        let mut walk = Walk::new(self.function.block_count());
        let mut all = std::mem::take(&mut self.spilled);
        // The free registers go to the busiest values first.
        all.sort_by_cached_key(|spilled| {
            let frequency = |access: &Access| self.liveness.frequency(access.user);
            Reverse(spilled.accesses.iter().map(frequency).sum::<f32>() as u64)
        });
        for mut spilled in all {
            let temporaries = spilled.accesses.iter().map(|access| access.temporary);
            let old_homes: Vec<_> = temporaries
                .map(|temporary| self.unsettle(temporary))
                .collect();
            let mut entrances = Vec::new();
            for piece in pieces::find(self, &spilled.accesses, &mut walk) {
                let first = piece.members[0];
                if piece.served.is_empty() {
                    self.settle_alone(spilled.accesses[first].temporary, &piece, old_homes[first]);
                } else {
                    entrances.extend_from_slice(&piece.entrances);
                    self.settle_together(&mut spilled, piece);
                }
            }
            self.remove_dead_stores(&spilled, &entrances, &mut walk);
        }
    }

    fn settle_alone(&mut self, temporary: VirtReg, piece: &Piece, old: Option<PhysReg>) {
        let (home, gain) = piece.best_choice(self.registers);
        let is_as_good = |old: &PhysReg| piece.hints.gain(self.registers[*old].whole) >= gain;
        match old.filter(is_as_good) {
            Some(old) => self.settle(temporary, old),
            None => self.assign(temporary, home, "hint", "which saves a copy after all"),
        }
    }

    fn settle_together(&mut self, spilled: &mut Spilled, piece: Piece) {
        let (home, _) = piece.best_choice(self.registers);
        let Access {
            user,
            temporary: kept,
            ..
        } = spilled.accesses[piece.members[0]];
        for &served in &piece.served {
            if let Some(fetch) = spilled.accesses[served].fetch.take() {
                self.function.remove(fetch);
            }
        }
        for &member in &piece.members[1..] {
            self.merge_temporary(&spilled.accesses[member], kept);
        }
        self.function.begin(user);
        for &entrance in &piece.entrances {
            let fetch = spilled.source.fetch(self.function, kept);
            self.function
                .insert(self.function.before_terminators(entrance), fetch);
        }
        let interval = &mut self.liveness.intervals[kept.index()];
        interval.ranges.extend(piece.paths);
        interval.normalize();
        self.settle(kept, home);

        let (name, register) = (&self.registers[home].name, spilled.register);
        self.commit(kept, |allocator| {
            let why = match piece.entrances.is_empty() {
                true => Why::new(
                    "split",
                    text!("${name} is free between uses of {register}, so {kept} keeps it there"),
                ),
                false => Why::new(
                    "split-loop",
                    text!(
                        "${name} is free in a loop that uses {register}, so {kept} gets it first"
                    ),
                ),
            };
            why.deciding(allocator.assignment(kept, home))
        });
    }

    fn merge_temporary(&mut self, access: &Access, kept: VirtReg) {
        for id in [access.fetch, Some(access.user), access.store]
            .into_iter()
            .flatten()
        {
            self.function
                .update(id, |instruction| instruction.rename(access.temporary, kept));
        }
        let gone = std::mem::take(&mut self.liveness.intervals[access.temporary.index()]);
        self.liveness.intervals[kept.index()]
            .ranges
            .extend(gone.ranges);
    }

    /// Walks back from the reloads that are left, and removes the stores that none of them reaches.
    fn remove_dead_stores(
        &mut self,
        spilled: &Spilled,
        entrances: &[BlockNumber],
        walk: &mut Walk,
    ) {
        let Source::Slot(slot) = spilled.source else {
            return;
        };
        walk.restart();
        for reload in spilled
            .accesses
            .iter()
            .filter(|access| access.fetch.is_some())
        {
            walk.go_back_from(self, reload.user);
        }
        walk.enter(self, entrances);
        let mut stores = spilled.accesses.clone();
        stores.retain(|access| access.store.is_some());
        if walk.is_done() {
            self.function.frame.discard(slot);
        } else if stores.len() == 1 {
            return;
        }

        let mut is_needed = vec![false; stores.len()];
        while let Some((block, stretch)) = walk.next() {
            match walk::last_within(self, &stores, &stretch) {
                Some(store) => is_needed[store] = true,
                None => walk.enter(self, self.liveness.flow.predecessors(block)),
            }
        }
        let dead = stores
            .iter()
            .zip(is_needed)
            .filter(|(_, is_needed)| !is_needed);
        for store in dead.filter_map(|(access, _)| access.store) {
            self.function.remove(store);
            self.function.commit(store, |_| {
                Why::new("dead-spill", "no reload reads what this stores")
            });
        }
    }
}
