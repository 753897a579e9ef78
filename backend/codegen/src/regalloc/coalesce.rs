//! Joins the two sides of a copy into one register when they are never live together.

use dagdbg_trace::InstructionId;

use super::liveness::Liveness;
use crate::journal::Why;
use crate::machine::{MachineFunction, VirtReg};

pub(super) fn run(function: &mut MachineFunction<'_>, liveness: &mut Liveness) {
    let mut copies = function.find_all(|id| sides(function, id).is_some());
    // Joining one copy can rule out another, so those in loops go first.
    copies.sort_by(|a, b| liveness.frequency(*b).total_cmp(&liveness.frequency(*a)));
    for copy in copies {
        if let Some(sides) = sides(function, copy) {
            join(function, liveness, copy, sides);
        }
    }
}

/// The registers of a copy between whole virtual registers of one class.
fn sides(function: &MachineFunction<'_>, id: InstructionId) -> Option<[VirtReg; 2]> {
    let [to, from] = function[id].as_copy()?;
    let is_whole = to.part.is_none() && from.part.is_none();
    let (to, from) = (to.register.as_virtual()?, from.register.as_virtual()?);
    (is_whole && function.class(to) == function.class(from)).then_some([to, from])
}

fn join(
    function: &mut MachineFunction<'_>,
    liveness: &mut Liveness,
    copy: InstructionId,
    mut sides: [VirtReg; 2],
) {
    let intervals = &mut liveness.intervals;
    // Renaming the register with fewer users keeps a long chain of copies from being quadratic.
    sides.sort_by_key(|register| intervals[register.index()].users.len());
    let [gone, kept] = sides;
    if gone != kept {
        if intervals[gone.index()].overlaps(&intervals[kept.index()]) {
            return;
        }
        let absorbed = std::mem::take(&mut intervals[gone.index()]);
        for &user in absorbed.users.iter().filter(|user| **user != copy) {
            if function.is_present(user) {
                function.update(user, |instruction| instruction.rename(gone, kept));
            }
        }
        intervals[kept.index()].absorb(absorbed);
    }
    function.remove(copy);
    function.commit(copy, |_| {
        Why::new("coalesce", format!("{gone} and {kept} can be one register"))
    });
}
