//! Replaces each PHI by copies.
//!
//! Every predecessor writes a register that is new, and the PHI's block reads it. Writing the
//! PHI's own register there would break a loop whose PHIs exchange their values, or an edge on which
//! the old value is still needed.

use dagdbg_trace::InstructionId;

use crate::fault::{Fault, Result};
use crate::journal::Why;
use crate::machine::{Form, Instruction, MachineFunction, Reg};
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
    let phi = function[id].clone();
    let result = phi.register(0).and_then(Reg::as_virtual);
    let result =
        result.ok_or_else(|| Fault::bug("a PHI has no virtual result").at_instruction(id))?;
    let carrier = function.new_register(function.class(result));
    function.begin(id);
    function.replace(id, vec![Instruction::copy(result, carrier)]);
    for (input, predecessor) in phi.registers().skip(1).zip(phi.targets()) {
        let copy = Instruction::copy(carrier, input.register);
        function.insert(function.before_terminators(predecessor), copy);
    }
    function.commit(id, |_| {
        Why::new(
            "eliminate-phi",
            text!("each predecessor copies its value for {result} to {carrier}"),
        )
    });
    Ok(())
}
