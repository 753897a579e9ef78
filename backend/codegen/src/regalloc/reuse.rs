//! Carries spilled values from one use to the next, in the registers that nothing else took.
//!
//! After any access, a spilled value is in that access's register. So a reload is needless if one
//! register is free on every path back to an earlier access, and at all those accesses. Accesses
//! that share a register in this way are a piece of the value's interval.

use std::ops::Range;

use dagdbg_trace::BlockNumber;
use smallvec::SmallVec;

use super::allocator::{Allocator, Hints};
use super::interval::{Ranges, Slot};
use super::loops::index;
use super::spill::{Access, Source, Spilled};
use crate::journal::Why;
use crate::machine::VirtReg;
use crate::target::PhysReg;

/// How many blocks a search for earlier accesses may visit. It bounds the time for each reload.
const FARTHEST: usize = 64;

type Choices = SmallVec<[PhysReg; 32]>;

#[derive(Default)]
struct Piece {
    /// The registers that are free all through it, in allocation order.
    choices: Choices,
    hints: Hints,
    /// Positions among the value's accesses.
    members: Vec<usize>,
    /// The members that need no reload, and the paths that lead to them.
    served: Vec<usize>,
    paths: Ranges,
}

/// The pieces of one value.
struct Pieces {
    /// By access: the position of its piece. A piece that was joined to another is left empty.
    positions: Vec<usize>,
    pieces: Vec<Piece>,
}

/// All the paths to a reload from the accesses before it.
struct Approach {
    sources: SmallVec<[usize; 4]>,
    paths: Ranges,
    choices: Choices,
}

/// Marks blocks as seen, for one search after another, without being cleared in between.
struct Seen {
    marks: Vec<u32>,
    search: u32,
}

impl Allocator<'_, '_> {
    pub(super) fn reuse_spilled_values(&mut self) {
        let mut seen = Seen {
            marks: vec![0; self.function.block_count()],
            search: 0,
        };
        let mut all = std::mem::take(&mut self.spilled);
        // The free registers go to the busiest values first.
        all.sort_by_cached_key(|spilled| {
            let frequencies = spilled
                .accesses
                .iter()
                .map(|access| self.liveness.frequency(access.user));
            std::cmp::Reverse(frequencies.sum::<f32>() as u64)
        });
        for mut spilled in all {
            let old_homes: Vec<_> = spilled
                .accesses
                .iter()
                .map(|access| self.unsettle(access.temporary))
                .collect();
            for piece in self.find_pieces(&spilled.accesses, &mut seen) {
                self.settle_piece(&mut spilled, piece, &old_homes);
            }
            self.remove_dead_stores(&spilled, &mut seen);
        }
    }

    fn find_pieces(&self, accesses: &[Access], seen: &mut Seen) -> Vec<Piece> {
        let alone = |(position, access): (usize, &Access)| Piece {
            choices: self
                .candidates(access.temporary)
                .filter(|home| self.is_free_for(access.temporary, *home))
                .collect(),
            hints: self.hints(access.temporary),
            members: vec![position],
            ..Piece::default()
        };
        let mut pieces = Pieces {
            positions: (0..accesses.len()).collect(),
            pieces: accesses.iter().enumerate().map(alone).collect(),
        };
        let frequency = |position: usize| self.liveness.frequency(accesses[position].user);
        let mut reloads: Vec<_> = (0..accesses.len())
            .filter(|position| accesses[*position].fetch.is_some())
            .collect();
        reloads.sort_by(|a, b| frequency(*b).total_cmp(&frequency(*a)));
        for reload in reloads {
            let choices = pieces.pieces[pieces.positions[reload]].choices.clone();
            if let Some(approach) = self.approach(accesses, reload, choices, seen) {
                self.join_if_it_pays(&mut pieces, reload, approach, frequency(reload));
            }
        }
        pieces.pieces
    }

    /// `None` if none of the `choices` is free on all the paths.
    fn approach(
        &self,
        accesses: &[Access],
        reload: usize,
        mut choices: Choices,
        seen: &mut Seen,
    ) -> Option<Approach> {
        let (mut sources, mut paths) = (SmallVec::new(), Ranges::new());
        let user = accesses[reload].user;
        let mut pending = SmallVec::<[_; 8]>::new();
        pending.push((self.function.block_of(user), self.liveness.slot(user)));
        seen.forget();
        while let Some((block, end)) = pending.pop() {
            let mut path = self.liveness.span(block).start..end;
            if let Some(source) = self.last_within(accesses, &path) {
                sources.push(source);
                path.start = self.interval(accesses[source].temporary).ranges[0].end;
            } else {
                let predecessors = self.liveness.flow.predecessors(block);
                if predecessors.is_empty()
                    || paths.len() + pending.len() + predecessors.len() > FARTHEST
                {
                    return None;
                }
                let unseen = predecessors.iter().filter(|block| seen.is_new(**block));
                pending.extend(unseen.map(|block| (*block, self.liveness.span(*block).end)));
            }
            choices.retain(|home| self.occupancy.is_free(*home, std::slice::from_ref(&path)));
            if choices.is_empty() {
                return None;
            }
            paths.push(path);
        }
        Some(Approach {
            sources,
            paths,
            choices,
        })
    }

    /// The position of the last access in `range`.
    fn last_within(&self, accesses: &[Access], range: &Range<Slot>) -> Option<usize> {
        let slot = |access: &Access| self.liveness.slot(access.user);
        let last = accesses
            .partition_point(|access| slot(access) < range.end)
            .checked_sub(1)?;
        (slot(&accesses[last]) >= range.start).then_some(last)
    }

    /// Pieces that must share a register can no longer each follow their own hints, so joining them
    /// can cost more in copies than the reload that it saves.
    fn join_if_it_pays(&self, pieces: &mut Pieces, reload: usize, approach: Approach, saving: f32) {
        let Approach {
            mut sources,
            paths,
            mut choices,
        } = approach;
        sources.push(reload);
        let mut involved: SmallVec<[_; 4]> = sources
            .iter()
            .map(|source| pieces.positions[*source])
            .collect();
        // The largest takes in the others.
        involved.sort_unstable_by_key(|position| {
            (
                std::cmp::Reverse(pieces.pieces[*position].members.len()),
                *position,
            )
        });
        involved.dedup();

        let (mut hints, mut gain_apart) = (Hints::default(), 0.0);
        for piece in involved.iter().map(|position| &pieces.pieces[*position]) {
            choices.retain(|home| piece.choices.contains(home));
            hints.absorb(&piece.hints);
            gain_apart += self
                .best_choice(&piece.choices, &piece.hints)
                .map_or(0.0, |(_, gain)| gain);
        }
        if self
            .best_choice(&choices, &hints)
            .is_none_or(|(_, gain)| gain + saving < gain_apart)
        {
            return;
        }

        let kept = involved[0];
        for &gone in &involved[1..] {
            let gone = std::mem::take(&mut pieces.pieces[gone]);
            gone.members
                .iter()
                .for_each(|member| pieces.positions[*member] = kept);
            let piece = &mut pieces.pieces[kept];
            piece.members.extend(gone.members);
            piece.served.extend(gone.served);
            piece.paths.extend(gone.paths);
        }
        let piece = &mut pieces.pieces[kept];
        (piece.choices, piece.hints) = (choices, hints);
        piece.served.push(reload);
        piece
            .paths
            .extend(paths.into_iter().filter(|path| !path.is_empty()));
    }

    /// The first of those that save the most copies, and how many that is.
    fn best_choice(&self, choices: &[PhysReg], hints: &Hints) -> Option<(PhysReg, f32)> {
        let gains = choices
            .iter()
            .map(|home| (*home, hints.gain(self.registers[*home].whole)));
        gains.min_by(|a, b| b.1.total_cmp(&a.1))
    }

    fn settle_piece(
        &mut self,
        spilled: &mut Spilled,
        mut piece: Piece,
        old_homes: &[Option<PhysReg>],
    ) {
        let Some((home, gain)) = self.best_choice(&piece.choices, &piece.hints) else {
            return;
        };
        piece.members.sort_unstable();
        let kept = spilled.accesses[piece.members[0]].temporary;
        let name = &self.registers[home].name;
        if piece.served.is_empty() {
            let is_as_good = |old: &PhysReg| piece.hints.gain(self.registers[*old].whole) >= gain;
            let old = old_homes[piece.members[0]].filter(is_as_good);
            self.settle(kept, old.unwrap_or(home));
            if old.is_none() {
                self.commit(kept, || {
                    Why::new(
                        "reassign",
                        format!("{kept} gets ${name}, which saves a copy after all"),
                    )
                });
            }
            return;
        }

        for &served in &piece.served {
            if let Some(fetch) = spilled.accesses[served].fetch.take() {
                self.function.remove(fetch);
            }
        }
        for &member in &piece.members[1..] {
            self.merge_temporary(&spilled.accesses[member], kept);
        }
        let interval = &mut self.liveness.intervals[kept.index()];
        interval.ranges.extend(piece.paths);
        interval.normalize();
        self.settle(kept, home);
        self.commit(kept, || {
            let register = spilled.register;
            let reason =
                format!("${name} is free between uses of {register}, so {kept} needs no reload");
            Why::new("split", reason)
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
        let interval = &mut self.liveness.intervals[kept.index()];
        interval.ranges.extend(gone.ranges);
        interval.users.extend(gone.users);
    }

    /// Walks back from the reloads that are left, and removes the stores that none of them reaches.
    fn remove_dead_stores(&mut self, spilled: &Spilled, seen: &mut Seen) {
        let Source::Slot(slot) = spilled.source else {
            return;
        };
        let place = |access: &Access| {
            (
                self.function.block_of(access.user),
                self.liveness.slot(access.user),
            )
        };
        let reloads = spilled
            .accesses
            .iter()
            .filter(|access| access.fetch.is_some());
        let mut pending: Vec<_> = reloads.map(place).collect();
        if pending.is_empty() {
            self.function.frame.discard(slot);
        }
        let stores: Vec<_> = spilled
            .accesses
            .iter()
            .filter(|access| access.store.is_some())
            .copied()
            .collect();
        let mut is_needed = vec![false; stores.len()];
        let mut in_doubt = stores.len();
        if stores.len() == 1 && !pending.is_empty() {
            return;
        }
        seen.forget();
        while let Some((block, end)) = pending.pop().filter(|_| in_doubt > 0) {
            if let Some(store) = self.last_within(&stores, &(self.liveness.span(block).start..end))
            {
                in_doubt -= usize::from(!std::mem::replace(&mut is_needed[store], true));
            } else {
                let unseen = self
                    .liveness
                    .flow
                    .predecessors(block)
                    .iter()
                    .filter(|block| seen.is_new(**block));
                pending.extend(unseen.map(|block| (*block, self.liveness.span(*block).end)));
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

impl Seen {
    fn forget(&mut self) {
        self.search += 1;
    }

    fn is_new(&mut self, block: BlockNumber) -> bool {
        std::mem::replace(&mut self.marks[index(block)], self.search) != self.search
    }
}
