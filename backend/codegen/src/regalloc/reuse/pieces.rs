//! Finds the accesses of one spilled value that can share a register.

use std::cmp::Reverse;

use dagdbg_trace::BlockNumber;
use smallvec::{SmallVec, smallvec};

use super::walk::{self, Walk};
use crate::description::{PhysReg, Registers};
use crate::regalloc::allocator::{Allocator, Hints};
use crate::regalloc::interval::{Ranges, WRITE};
use crate::regalloc::spill::Access;

/// How many edges a search for earlier accesses may follow. It bounds the time for each reload.
const FARTHEST: usize = 64;

/// Accesses are named by their positions among those of the value.
#[derive(Default)]
pub(super) struct Piece {
    /// The registers that are free all through it, in allocation order.
    choices: SmallVec<[PhysReg; 32]>,
    pub(super) hints: Hints,
    pub(super) members: SmallVec<[usize; 2]>,
    /// The members that need no reload of their own.
    pub(super) served: SmallVec<[usize; 2]>,
    /// What it covers between the members.
    pub(super) paths: Ranges,
    /// The blocks that lead into a loop, and must end with a reload.
    pub(super) entrances: Vec<BlockNumber>,
}

/// How far back a reload looks for the value.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    EarlierAccesses,
    EntrancesOfLoop,
}

struct Finder<'r, 'f, 'a> {
    allocator: &'r Allocator<'f, 'a>,
    accesses: &'r [Access],
    /// By access: the position of its piece.
    positions: Vec<usize>,
    /// One that was joined to another is left empty.
    pieces: Vec<Piece>,
}

/// Each access must have a register to go back to, and have left it.
pub(super) fn find(
    allocator: &Allocator<'_, '_>,
    accesses: &[Access],
    walk: &mut Walk,
) -> Vec<Piece> {
    let alone = |(position, &Access { temporary, .. })| {
        let is_free = |home: &PhysReg| allocator.is_free_for(temporary, *home);
        Piece {
            choices: allocator.candidates(temporary).filter(is_free).collect(),
            hints: allocator.hints(temporary),
            members: smallvec![position],
            ..Piece::default()
        }
    };
    let mut finder = Finder {
        allocator,
        accesses,
        positions: (0..accesses.len()).collect(),
        pieces: accesses.iter().enumerate().map(alone).collect(),
    };
    let mut reloads = finder.positions.clone();
    reloads.retain(|position| accesses[*position].fetch.is_some());
    reloads.sort_by(|a, b| finder.frequency(*b).total_cmp(&finder.frequency(*a)));
    for reload in reloads {
        if finder.serve(reload, Reach::EarlierAccesses, walk).is_none()
            && finder.frequency(reload) > 1.0
        {
            finder.serve(reload, Reach::EntrancesOfLoop, walk);
        }
    }
    finder.pieces.retain(|piece| !piece.members.is_empty());
    finder.pieces
}

impl Finder<'_, '_, '_> {
    fn frequency(&self, access: usize) -> f32 {
        self.allocator
            .liveness
            .frequency(self.accesses[access].user)
    }

    /// Joins a reload's piece with those before it, if that is possible and pays.
    fn serve(&mut self, reload: usize, reach: Reach, walk: &mut Walk) -> Option<()> {
        let (mut link, mut involved) = self.link(reload, reach, walk)?;
        // The largest takes in the others.
        involved.sort_unstable_by_key(|position| {
            (Reverse(self.pieces[*position].members.len()), *position)
        });
        involved.dedup();

        // Pieces that share a register can no longer each follow their own hints.
        let Allocator {
            registers,
            liveness,
            ..
        } = self.allocator;
        let mut loss: f32 = link
            .entrances
            .iter()
            .map(|block| liveness.flow.frequency(*block))
            .sum();
        for piece in involved.iter().map(|position| &self.pieces[*position]) {
            link.choices.retain(|home| piece.choices.contains(home));
            link.hints.absorb(&piece.hints);
            loss += piece.best_choice(registers).1;
        }
        if link.choices.is_empty() || link.best_choice(registers).1 + self.frequency(reload) < loss
        {
            return None;
        }

        let kept = involved[0];
        for &gone in &involved[1..] {
            let gone = std::mem::take(&mut self.pieces[gone]);
            gone.members
                .iter()
                .for_each(|member| self.positions[*member] = kept);
            self.pieces[kept].absorb(gone);
        }
        self.pieces[kept].absorb(link);
        Some(())
    }

    /// All the paths that lead to a reload, as a piece without members, and the pieces that they
    /// touch. `None` if no register is free on all of them.
    fn link(
        &self,
        reload: usize,
        reach: Reach,
        walk: &mut Walk,
    ) -> Option<(Piece, SmallVec<[usize; 4]>)> {
        let allocator @ Allocator {
            liveness, function, ..
        } = self.allocator;
        let mut involved: SmallVec<[_; 4]> = smallvec![self.positions[reload]];
        let mut link = Piece {
            choices: self.pieces[involved[0]].choices.clone(),
            served: smallvec![reload],
            ..Piece::default()
        };
        let mut edges = 0;
        walk.restart();
        walk.go_back_from(allocator, self.accesses[reload].user);
        while let Some((block, mut path)) = walk.next() {
            if reach == Reach::EntrancesOfLoop
                && liveness.flow.frequency(block) < self.frequency(reload)
            {
                let first_terminator = function.terminators(block).last();
                path.start = first_terminator.map_or(path.end - WRITE, |id| liveness.slot(id));
                link.entrances.push(block);
            } else if let Some(source) = walk::last_within(allocator, self.accesses, &path) {
                path.start = allocator.interval(self.accesses[source].temporary).ranges[0].end;
                involved.push(self.positions[source]);
            } else {
                let predecessors = liveness.flow.predecessors(block);
                edges += predecessors.len();
                // On the way to a landing pad, a reload at the end of a predecessor would not run.
                if predecessors.is_empty() || edges > FARTHEST || function.is_landing_pad(block) {
                    return None;
                }
                walk.enter(allocator, predecessors);
            }
            let is_free = allocator.occupancy.free_during(&path);
            link.choices.retain(|home| is_free(*home));
            if link.choices.is_empty() {
                return None;
            }
            link.paths
                .extend(Some(path).filter(|path| !path.is_empty()));
        }
        Some((link, involved))
    }
}

impl Piece {
    /// The first of the registers that save the most copies, and how many that is.
    pub(super) fn best_choice(&self, registers: &Registers) -> (PhysReg, f32) {
        let gains = self
            .choices
            .iter()
            .map(|home| (*home, self.hints.gain(registers[*home].whole)));
        gains
            .min_by(|a, b| b.1.total_cmp(&a.1))
            .expect("a piece has a register")
    }

    /// The choices and hints become those of `other`, so the link, which has all, goes last.
    fn absorb(&mut self, other: Self) {
        (self.choices, self.hints) = (other.choices, other.hints);
        self.members.extend(other.members);
        self.served.extend(other.served);
        self.paths.extend(other.paths);
        for entrance in other.entrances {
            if !self.entrances.contains(&entrance) {
                self.entrances.push(entrance);
            }
        }
    }
}
