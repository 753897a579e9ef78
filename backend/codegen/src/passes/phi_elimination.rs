//! Replaces each PHI by copies.
//!
//! Every predecessor writes a register that is new, and the PHI's block reads it. Writing the
//! PHI's own register there would break a loop whose PHIs exchange their values, or an edge on which
//! the old value is still needed.

use dagdbg_trace::{BlockNumber, InstructionId};

use crate::fault::{Fault, Result};
use crate::journal::Why;
use crate::machine::{Form, Instruction, MachineFunction, Position, Reg};
use crate::opcode::MachineOpcode;
use crate::text::text;

pub(crate) fn run(function: &mut MachineFunction<'_>) -> Result<()> {
    for phi in function.find_all(|id| function[id].opcode == MachineOpcode::PHI) {
        eliminate(function, phi)?;
    }
    function.form = Form::WithoutPhis;
    Ok(())
}

fn eliminate(function: &mut MachineFunction<'_>, id: InstructionId) -> Result<()> {
    let (phi, block) = (function[id].clone(), function.block_of(id));
    let result = phi.register(0).and_then(Reg::as_virtual);
    let result =
        result.ok_or_else(|| Fault::bug("a PHI has no virtual result").at_instruction(id))?;
    let carrier = function.new_register(function.class(result));
    function.begin(id);
    function.replace(id, vec![Instruction::copy(result, carrier)]);
    for (input, predecessor) in phi.registers().skip(1).zip(phi.targets()) {
        let place = match function[predecessor].landing_pad == Some(block) {
            true => before_invoke(function, predecessor)?,
            false => place_of_copy(function, predecessor, input.register),
        };
        function.insert(place, Instruction::copy(carrier, input.register));
    }
    function.commit(id, |_| {
        Why::new(
            "eliminate-phi",
            text!("each predecessor copies its value for {result} to {carrier}"),
        )
    });
    Ok(())
}

/// Before the sequence of the call that may throw, since nothing after that call would run.
fn before_invoke(function: &MachineFunction<'_>, block: BlockNumber) -> Result<Position> {
    let call = function.invoke_of(block)?;
    let setup = function.context.target.abi.call_frame_setup;
    let mut earlier = std::iter::successors(Some(call), |id| function.previous(*id));
    let start = earlier.find(|id| function[*id].opcode == setup);
    Ok(function.before(start.unwrap_or(call)))
}

/// Just before the block's branches. If the target's copies change the flags that those read, it is
/// before the comparison, provided that the value is there by then.
fn place_of_copy(function: &MachineFunction<'_>, block: BlockNumber, value: Reg) -> Position {
    let target = function.context.target;
    let copies = target
        .rules
        .expansions
        .get(MachineOpcode::COPY)
        .iter()
        .flat_map(|rule| &rule.result);
    let mut changed = copies.flat_map(|it| &target.instructions[it.opcode].implicit_defs);
    let names = |id: InstructionId, register: Reg, is_def: bool| {
        function[id]
            .registers()
            .any(|it| it.register == register && it.is_def == is_def)
    };
    let comparison = changed.find_map(|flags| {
        let flags = Reg::Physical(*flags);
        let branch = function
            .terminators(block)
            .filter(|id| names(*id, flags, false))
            .last()?;
        let earlier = std::iter::successors(function.previous(branch), |id| function.previous(*id));
        earlier
            .take_while(|id| !names(*id, value, true))
            .find(|id| names(*id, flags, true))
    });
    comparison.map_or_else(
        || function.before_terminators(block),
        |id| function.before(id),
    )
}
