//! Following a value along the edges between blocks, to where it was written or is read.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Access, Flow, Holder, Kind, PlaceId, Time};

/// Where a value that is read may come from.
#[derive(Clone, Copy)]
pub(crate) enum Source<'f> {
    Access(&'f Access),
    /// It was there when the function was entered.
    Entry,
}

/// A stretch of a block that is still to be walked, for some lanes of a place.
struct Stretch {
    block: usize,
    times: Range<Time>,
    lanes: u64,
}

/// The stretches that wait, and the lanes with which each whole block has been entered.
#[derive(Default)]
struct Walk {
    waiting: Vec<Stretch>,
    entered: FxHashMap<usize, u64>,
}

impl Walk {
    fn enter(&mut self, flow: &Flow, blocks: &[usize], lanes: u64) {
        for &block in blocks {
            let known = self.entered.entry(block).or_default();
            let (times, lanes) = (flow.blocks[block].times.clone(), lanes & !*known);
            *known |= lanes;
            if lanes != 0 {
                self.waiting.push(Stretch {
                    block,
                    times,
                    lanes,
                });
            }
        }
    }

    fn start_before(&mut self, flow: &Flow, access: &Access) {
        let block = flow.block_at(access.time);
        self.waiting.push(Stretch {
            block,
            times: flow.blocks[block].times.start..access.time,
            lanes: access.lanes,
        });
    }
}

impl Access {
    /// The lanes whose earlier value is gone after it.
    fn ends(&self) -> u64 {
        match self.kind {
            Kind::Write | Kind::Clobber => self.lanes,
            Kind::Read | Kind::Update => 0,
        }
    }
}

impl Flow {
    fn within(
        &self,
        place: PlaceId,
        times: &Range<Time>,
    ) -> impl DoubleEndedIterator<Item = &Access> {
        let all = &self.place(place).accesses;
        let count_before = |time| all.partition_point(|&it| self.accesses[it as usize].time < time);
        let positions = all[count_before(times.start)..count_before(times.end)].iter();
        positions.map(|&it| &self.accesses[it as usize])
    }

    /// The only write to a virtual register. It reaches every read, even while a stage has yet to
    /// connect the blocks.
    fn only_write(&self, place: PlaceId) -> Option<&Access> {
        let Holder::Virtual(_) = self.place(place).holder else {
            return None;
        };
        let mut writes = self.accesses_to(place).filter(|it| it.kind != Kind::Read);
        writes.next().filter(|_| writes.next().is_none())
    }

    /// The writes that may have left what is read: those above it, nearest first, and then those
    /// that come round a loop.
    pub(crate) fn sources(&self, read: &Access) -> Vec<Source<'_>> {
        if let Some(write) = self.only_write(read.place) {
            return vec![Source::Access(write)];
        }
        let (mut walk, mut writes, mut reaches_entry) = (Walk::default(), Vec::new(), false);
        walk.start_before(self, read);
        while let Some(Stretch {
            block,
            times,
            mut lanes,
        }) = walk.waiting.pop()
        {
            for access in self.within(read.place, &times).rev() {
                if access.kind != Kind::Read && access.lanes & lanes != 0 {
                    writes.push(access);
                    lanes &= !access.ends();
                }
            }
            reaches_entry |= block == 0 && lanes != 0;
            walk.enter(self, &self.blocks[block].predecessors, lanes);
        }
        writes.sort_by_key(|it| read.time.wrapping_sub(it.time));
        writes.dedup_by_key(|it| it.position);
        let writes = writes.into_iter().map(Source::Access);
        writes
            .chain(reaches_entry.then_some(Source::Entry))
            .collect()
    }

    /// The reads that may find what is written, in the order of the code.
    pub(crate) fn uses(&self, write: &Access) -> Vec<&Access> {
        if self.only_write(write.place).is_some() {
            let all = self.accesses_to(write.place);
            return all.filter(|it| it.kind == Kind::Read).collect();
        }
        let (mut walk, mut reads) = (Walk::default(), Vec::new());
        let block = self.block_at(write.time);
        walk.waiting.push(Stretch {
            block,
            times: write.time + 1..self.blocks[block].times.end,
            lanes: write.lanes,
        });
        while let Some(Stretch {
            block,
            times,
            mut lanes,
        }) = walk.waiting.pop()
        {
            for access in self.within(write.place, &times) {
                if access.kind == Kind::Read && access.lanes & lanes != 0 {
                    reads.push(access);
                }
                lanes &= !access.ends();
            }
            walk.enter(self, &self.blocks[block].successors, lanes);
        }
        reads.sort_by_key(|it| it.position);
        reads
    }

    /// Walks back from every read. A walk ends at an earlier read, whose own walk goes on.
    pub(super) fn find_ranges(&self, place: PlaceId) -> Vec<Range<Time>> {
        let (mut walk, mut ranges) = (Walk::default(), Vec::new());
        for access in self
            .accesses_to(place)
            .filter(|it| it.kind != Kind::Clobber)
        {
            ranges.push(access.time..access.time + 1);
            if access.kind == Kind::Read {
                walk.start_before(self, access);
            }
        }
        while let Some(Stretch {
            block,
            times,
            mut lanes,
        }) = walk.waiting.pop()
        {
            let start = self.within(place, &times).rfind(|access| {
                lanes &= if access.kind == Kind::Update {
                    lanes
                } else {
                    !access.lanes
                };
                lanes == 0
            });
            ranges.push(start.map_or(times.start, |it| it.time)..times.end);
            walk.enter(self, &self.blocks[block].predecessors, lanes);
        }
        ranges.sort_by_key(|it| it.start);
        ranges.dedup_by(|next, last| {
            let touches = next.start <= last.end;
            if touches {
                last.end = last.end.max(next.end);
            }
            touches
        });
        ranges
    }
}
