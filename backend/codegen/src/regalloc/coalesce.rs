//! Joins the two sides of a copy into one register.
//!
//! That is safe unless one of them is written while the other is live. A copy between the two does
//! not count, since it leaves them equal.

use std::collections::BTreeMap;
use std::ops::Range;

use dagdbg_trace::InstructionId;
use rustc_hash::FxHashMap;

use super::interval::{Interval, Slot, WRITE};
use super::liveness::{Liveness, moment_of};
use crate::journal::Why;
use crate::machine::{MachineFunction, Reg, VirtReg};
use crate::text::text;

pub(super) fn run(function: &mut MachineFunction<'_>, liveness: &mut Liveness) {
    let mut copies = liveness.copies.clone();
    copies.retain(|copy| sides(function, *copy).is_some());
    // Joining one copy can rule out another, so those in loops go first.
    copies.sort_by(|a, b| liveness.frequency(*b).total_cmp(&liveness.frequency(*a)));
    let mut coalescer = Coalescer {
        function,
        liveness,
        webs: FxHashMap::default(),
    };
    for &copy in &copies {
        coalescer.join(copy);
    }
    // A copy that was refused may since have become one of a register to itself. If that were left
    // after an `invoke`, it would pass for the write that the landing pad reads.
    for copy in copies {
        let function = &coalescer.function;
        if function.is_present(copy) && sides(function, copy).is_some_and(|[to, from]| to == from) {
            coalescer.join(copy);
        }
    }
    coalescer.finish();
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
    /// Only of the registers that a copy has asked about.
    webs: FxHashMap<VirtReg, Web>,
}

/// An interval in a form that is quick to add to, however large it grows.
#[derive(Default)]
struct Web {
    /// From start to end. They do not overlap.
    ranges: BTreeMap<Slot, Slot>,
    /// When it is written, and by what.
    writes: BTreeMap<Slot, InstructionId>,
    users: Vec<InstructionId>,
}

impl Coalescer<'_, '_> {
    fn join(&mut self, copy: InstructionId) {
        let Some(mut sides) = sides(self.function, copy) else {
            return;
        };
        sides.iter().for_each(|side| self.make_web(*side));
        // Working on the smaller one keeps a long chain from being quadratic.
        sides.sort_by_key(|side| self.webs[side].users.len() + self.webs[side].ranges.len());
        let [gone, kept] = sides;
        if gone != kept && self.interfere(gone, kept) {
            return;
        }
        self.function.remove(copy);
        if gone != kept {
            self.rename(gone, kept);
        }
        let moment = self.liveness.slot(copy) + WRITE;
        self.webs.entry(kept).or_default().writes.remove(&moment);
        self.function.commit(copy, |_| {
            Why::new("coalesce", text!("{gone} and {kept} can be one register"))
        });
    }

    fn make_web(&mut self, register: VirtReg) {
        self.webs.entry(register).or_insert_with(|| {
            let interval = std::mem::take(&mut self.liveness.intervals[register.index()]);
            let mut web = Web::default();
            for &user in &interval.users {
                let mut operands = self.function[user].registers();
                if let Some(def) = operands
                    .find(|operand| operand.is_def && operand.register == Reg::from(register))
                {
                    web.writes
                        .insert(moment_of(def, self.liveness.slot(user)), user);
                }
            }
            web.ranges
                .extend(interval.ranges.iter().map(|range| (range.start, range.end)));
            web.users = interval.users.into_vec();
            web
        });
    }

    fn interfere(&self, small: VirtReg, large: VirtReg) -> bool {
        let (small_web, large_web) = (&self.webs[&small], &self.webs[&large]);
        let writes_to_small =
            (small_web.writes.iter()).filter(|(moment, _)| large_web.contains(**moment));
        let writes_to_large =
            (small_web.ranges.iter()).flat_map(|(start, end)| large_web.writes.range(start..end));
        let leaves_them_equal = |id| {
            sides(self.function, id)
                .is_some_and(|sides| sides == [small, large] || sides == [large, small])
        };
        writes_to_small
            .chain(writes_to_large)
            .any(|(_, writer)| !leaves_them_equal(*writer))
    }

    fn rename(&mut self, gone: VirtReg, kept: VirtReg) {
        let absorbed = self.webs.remove(&gone).unwrap_or_default();
        let web = self.webs.entry(kept).or_default();
        for user in absorbed.users {
            if self.function.is_present(user) {
                self.function
                    .update(user, |instruction| instruction.rename(gone, kept));
                web.users.push(user);
            }
        }
        web.writes.extend(absorbed.writes);
        for (start, end) in absorbed.ranges {
            web.add(start..end);
        }
    }

    /// Turns the webs back into intervals.
    fn finish(self) {
        for (register, mut web) in self.webs {
            web.users.retain(|user| self.function.is_present(*user));
            web.users
                .sort_unstable_by_key(|user| self.liveness.slot(*user));
            web.users.dedup();
            self.liveness.intervals[register.index()] = Interval {
                ranges: web
                    .ranges
                    .into_iter()
                    .map(|(start, end)| start..end)
                    .collect(),
                users: web.users.into(),
                is_temporary: false,
            };
        }
    }
}

impl Web {
    fn contains(&self, moment: Slot) -> bool {
        let last_begun = self.ranges.range(..=moment).next_back();
        last_begun.is_some_and(|(_, end)| moment < *end)
    }

    fn add(&mut self, mut range: Range<Slot>) {
        while let Some((&start, &end)) = self.ranges.range(..=range.end).next_back()
            && end >= range.start
        {
            self.ranges.remove(&start);
            range = range.start.min(start)..range.end.max(end);
        }
        self.ranges.insert(range.start, range.end);
    }
}
