//! Register allocation.
//!
//! Live intervals are computed once. Copies whose two sides never overlap are coalesced. Then the
//! longest interval takes a free register, a hinted one if it can, or evicts cheaper intervals, or
//! is spilled. An interval is never split: a spilled value lives in memory everywhere, and each
//! instruction that touches it gets a register just for that moment.

mod assign;
mod coalesce;
mod interval;
mod liveness;
mod spill;

use dagdbg_trace::InstructionId;

use crate::fault::{Fault, Result};
use crate::journal::Why;
use crate::machine::{Form, MachineFunction, Reg};
use crate::target::PhysReg;
use liveness::Liveness;

pub(crate) fn run(function: &mut MachineFunction<'_>) -> Result<()> {
    let mut liveness = Liveness::compute(function);
    if function.context.optimize {
        coalesce::run(function, &mut liveness);
    }
    let homes = assign::run(function, liveness)?;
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
