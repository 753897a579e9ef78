//! Joins the two sides of a copy into one register.
//!
//! That is safe unless one of them is written while the other is live. A copy between the two does
//! not count, since it leaves them equal.

use std::collections::BTreeMap;

use dagdbg_trace::InstructionId;

use super::interval::{Slot, WRITE};
use super::liveness::Liveness;
use crate::journal::Why;
use crate::machine::{MachineFunction, VirtReg};

pub(super) fn run(function: &mut MachineFunction<'_>, liveness: &mut Liveness) {
    let mut copies = function.find_all(|id| sides(function, id).is_some());
    // Joining one copy can rule out another, so those in loops go first.
    copies.sort_by(|a, b| liveness.frequency(*b).total_cmp(&liveness.frequency(*a)));
    let mut coalescer = Coalescer::new(function, liveness);
    for copy in copies {
        coalescer.join(copy);
    }
}

/// The registers of a copy between whole virtual registers of one class.
fn sides(function: &MachineFunction<'_>, id: InstructionId) -> Option<[VirtReg; 2]> {
    let [to, from] = function[id].as_copy()?;
    let is_whole = to.part.is_none() && from.part.is_none();
    let (to, from) = (to.register.as_virtual()?, from.register.as_virtual()?);
    (is_whole && function.class(to) == function.class(from)).then_some([to, from])
}

struct Coalescer<'f, 'a> {
    function: &'f mut MachineFunction<'a>,
    liveness: &'f mut Liveness,
    /// By virtual register: when it is written, and by what.
    writes: Vec<BTreeMap<Slot, InstructionId>>,
}

impl<'f, 'a> Coalescer<'f, 'a> {
    fn new(function: &'f mut MachineFunction<'a>, liveness: &'f mut Liveness) -> Self {
        let mut writes = vec![BTreeMap::new(); function.register_count()];
        for id in function.all_instructions() {
            for register in function[id].virtual_defs() {
                writes[register.index()].insert(liveness.slot(id) + WRITE, id);
            }
        }
        Self {
            function,
            liveness,
            writes,
        }
    }

    fn join(&mut self, copy: InstructionId) {
        let Some(mut sides) = sides(self.function, copy) else {
            return;
        };
        // Working on the register with fewer users keeps a long chain from being quadratic.
        sides.sort_by_key(|register| self.liveness.intervals[register.index()].users.len());
        let [gone, kept] = sides;
        if gone != kept && self.interfere(gone, kept) {
            return;
        }
        self.function.remove(copy);
        if gone != kept {
            self.rename(gone, kept);
        }
        self.writes[kept.index()].remove(&(self.liveness.slot(copy) + WRITE));
        self.function.commit(copy, |_| {
            Why::new("coalesce", format!("{gone} and {kept} can be one register"))
        });
    }

    fn interfere(&self, small: VirtReg, large: VirtReg) -> bool {
        let [small_interval, large_interval] =
            [small, large].map(|register| &self.liveness.intervals[register.index()]);
        let writes_to_small = self.writes[small.index()]
            .iter()
            .filter(|(moment, _)| large_interval.contains(**moment));
        let writes_to_large = small_interval
            .ranges
            .iter()
            .flat_map(|range| self.writes[large.index()].range(range.clone()));
        let leaves_them_equal = |id| {
            sides(self.function, id)
                .is_some_and(|sides| sides == [small, large] || sides == [large, small])
        };
        writes_to_small
            .chain(writes_to_large)
            .any(|(_, writer)| !leaves_them_equal(*writer))
    }

    fn rename(&mut self, gone: VirtReg, kept: VirtReg) {
        let absorbed = std::mem::take(&mut self.liveness.intervals[gone.index()]);
        for &user in &absorbed.users {
            if self.function.is_present(user) {
                self.function
                    .update(user, |instruction| instruction.rename(gone, kept));
            }
        }
        self.liveness.intervals[kept.index()].absorb(absorbed);
        let writes = std::mem::take(&mut self.writes[gone.index()]);
        self.writes[kept.index()].extend(writes);
    }
}
