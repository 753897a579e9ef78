//! Which stores a load sees, found without looking at all that came before it.

use std::collections::BTreeSet;
use std::collections::hash_map::Entry;
use std::ops::RangeInclusive;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::chain::{Chain, Chains, Effect, Store};
use crate::column::Columns;
use crate::memory::Access;

/// The index is by lines of 2 to the power of this many bytes.
const LINE_BITS: u32 = 3;

type Places = FxHashSet<Access>;

/// The stores of all DAGs of a block.
#[derive(Default)]
pub(crate) struct Stores {
    /// For each place, the depth of the earliest chain that ends in a store to it.
    depths: FxHashMap<Access, u32>,
    /// The places that touch each line in each trial.
    by_line: FxHashMap<(u32, u64), SmallVec<[Access; 1]>>,
    /// Most blocks load nothing after their stores, so those are indexed only when one does.
    unindexed: Vec<Access>,
    /// For each load, the places that it meets, and how many places there were when that was asked.
    met: FxHashMap<Access, (usize, Places)>,
    visible: FxHashMap<(Access, Chain), Vec<Store>>,
}

impl Stores {
    pub(crate) fn note(&mut self, access: Access, depth: u32) {
        match self.depths.entry(access) {
            Entry::Occupied(mut known) => drop(known.insert(depth.min(*known.get()))),
            Entry::Vacant(new) => {
                new.insert(depth);
                self.unindexed.push(access);
            }
        }
    }

    /// Marks the trials in which a load meets a store only by chance. They would not count anyway,
    /// and on them a load might have to look far back.
    pub(crate) fn void_chances(&mut self, load: Access, columns: &Columns, void: &mut [bool]) {
        let mut met = self.search(load, columns, void);
        for store in met.extract_if(|store| !load.always_meets(*store, columns)) {
            for (trial, is_void) in void.iter_mut().enumerate() {
                *is_void |= load.meets(store, columns, trial);
            }
        }
        self.met.insert(load, (self.depths.len(), met));
    }

    /// The stores that `chain` waits for and that can give a load some of its bytes, latest first.
    pub(crate) fn visible(
        &mut self,
        (load, chain): (Access, Chain),
        (chains, columns): (&Chains, &Columns),
        void: &[bool],
    ) -> Vec<Store> {
        if self
            .met
            .get(&load)
            .is_none_or(|(count, _)| *count < self.depths.len())
        {
            let met = self.search(load, columns, void);
            self.met.insert(load, (self.depths.len(), met));
        }
        let (_, met) = &self.met[&load];
        let Some(&earliest) = met.iter().map(|store| &self.depths[store]).min() else {
            return Vec::new();
        };
        let (epoch, mut found) = (chains.epoch(chain), Vec::new());
        let mut pending = BTreeSet::from([(chains.depth(chain), chain)]);
        while let Some((_, link)) = pending.pop_last().filter(|(depth, _)| *depth >= earliest) {
            if let Some(rest) = self
                .visible
                .get(&(load, link))
                .filter(|_| pending.is_empty())
            {
                found.extend(rest);
                break;
            }
            match chains.last_effect(link) {
                Some(Effect::Call(_)) => continue,
                Some(Effect::Store(store)) if met.contains(&store.access) => {
                    found.push(*store);
                    if store.access.address == load.address && store.access.bytes >= load.bytes {
                        break;
                    }
                }
                _ => {}
            }
            let earlier = chains.earlier(link).iter().copied();
            let earlier = earlier.filter(|it| chains.epoch(*it) == epoch);
            pending.extend(earlier.map(|it| (chains.depth(it), it)));
        }
        self.visible.insert((load, chain), found.clone());
        found
    }

    /// The places of the stores that a load meets in some trial that counts.
    fn search(&mut self, load: Access, columns: &Columns, void: &[bool]) -> Places {
        let trials = || columns.trials().filter(|trial| !void[*trial]);
        for store in self.unindexed.drain(..) {
            self.by_line.reserve(void.len());
            for trial in trials() {
                for line in lines(store, columns, trial) {
                    self.by_line
                        .entry((trial as u32, line))
                        .or_default()
                        .push(store);
                }
            }
        }
        let mut met = FxHashSet::default();
        for trial in trials().take_while(|_| !self.by_line.is_empty()) {
            let lines = lines(load, columns, trial);
            let near = lines.filter_map(|line| self.by_line.get(&(trial as u32, line)));
            met.extend(near.flatten().filter(|it| load.meets(**it, columns, trial)));
        }
        met
    }
}

fn lines(access: Access, columns: &Columns, trial: usize) -> RangeInclusive<u64> {
    let range = access.range(columns, trial);
    range.start >> LINE_BITS..=(range.end - 1) >> LINE_BITS
}
