//! Register allocation.
//!
//! Live intervals are computed once, and copies whose two sides never overlap are coalesced. Then
//! each interval takes a free register, a hinted one if it can, or evicts cheaper intervals, or is
//! spilled: it lives in memory, and each instruction that touches it gets a register for that
//! moment. Once every interval has its place, the registers that are still free carry spilled
//! values from one use to the next. That splits them around calls and other crowded places, and
//! needs no code on any edge, since memory still has the value.
//!
//! `check` confirms the result without relying on any of this.

mod allocator;
mod assign;
mod check;
mod coalesce;
mod constants;
mod explain;
mod interval;
mod liveness;
mod loops;
mod occupancy;
mod redundant;
mod reuse;
mod spill;

use dagdbg_trace::InstructionId;

use crate::description::PhysReg;
use crate::fault::{Fault, Result};
use crate::journal::Why;
use crate::machine::{Form, MachineFunction, Reg};
use allocator::Allocator;
use liveness::Liveness;

pub(crate) fn run(function: &mut MachineFunction<'_>) -> Result<()> {
    let is_verified = function.context.recording || cfg!(debug_assertions);
    let original = is_verified.then(|| check::Original::of(function));
    allocate(function)?;
    original.map_or(Ok(()), |original| original.check(function))
}

fn allocate(function: &mut MachineFunction<'_>) -> Result<()> {
    let optimize = function.context.optimize;
    if optimize {
        constants::make_in_place_of_copies(function);
    }
    let mut liveness = Liveness::compute(function)?;
    // After a `longjmp`, a value that looked dead is read again, so no other may share its slot.
    if optimize && !function.frame.is_reentered {
        coalesce::run(function, &mut liveness);
    }
    let mut allocator = Allocator::new(function, liveness);
    allocator.assign_all()?;
    if optimize {
        allocator.reuse_spilled_values();
    }
    let Allocator {
        homes, liveness, ..
    } = allocator;
    for id in function.all_instructions().collect::<Vec<_>>() {
        rewrite(function, id, &homes)?;
    }
    function.commit_about(None, |_| {
        Why::new(
            "rewrite",
            "each virtual register gives way to its physical one",
        )
    });
    function.form = Form::Allocated;
    remove_identity_copies(function);
    if optimize {
        redundant::run(function, &liveness.flow);
    }
    Ok(())
}

fn rewrite(
    function: &mut MachineFunction<'_>,
    id: InstructionId,
    homes: &[Option<PhysReg>],
) -> Result<()> {
    let registers = &function.context.target.registers;
    let mut is_complete = true;
    function.update(id, |instruction| {
        for operand in instruction.registers_mut() {
            let whole = match operand.register {
                Reg::Virtual(register) => homes[register.index()],
                Reg::Physical(register) => Some(register),
            };
            match operand
                .part
                .map_or(whole, |part| registers.sub_register(whole?, part))
            {
                Some(register) => (operand.register, operand.part) = (register.into(), None),
                None => is_complete = false,
            }
        }
    });
    if is_complete {
        return Ok(());
    }
    let message = format!(
        "a register lacks the subregister that is asked for: {}",
        function.show(id)
    );
    Err(Fault::target(message).at_instruction(id))
}

fn remove_identity_copies(function: &mut MachineFunction<'_>) {
    let is_identity = |id: InstructionId| {
        function[id]
            .as_copy()
            .is_some_and(|[to, from]| to.register == from.register)
    };
    for copy in function.find_all(is_identity) {
        function.remove(copy);
        function.commit(copy, |_| {
            Why::new("identity-copy", "both sides got the same register")
        });
    }
}
