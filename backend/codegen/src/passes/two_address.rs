//! Gives a tied input the register of its result: `a = b + c` becomes `a = b; a = a + c`.

use dagdbg_trace::InstructionId;

use crate::fault::Result;
use crate::journal::Why;
use crate::machine::{Form, Instruction, MachineFunction, Operand, RegOperand};
use crate::text::text;

pub(crate) fn run(function: &mut MachineFunction<'_>) -> Result<()> {
    let instructions = &function.context.target.instructions;
    for id in function.all_instructions().collect::<Vec<_>>() {
        for (input, info) in instructions[function[id].opcode]
            .operands
            .iter()
            .enumerate()
        {
            if let Some(result) = info.tied_to {
                tie(function, id, input, result);
            }
        }
    }
    function.form = Form::Tied;
    Ok(())
}

fn tie(function: &mut MachineFunction<'_>, id: InstructionId, input: usize, result: usize) {
    let (Some(source), Some(result)) =
        (function[id].register(input), function[id].register(result))
    else {
        return;
    };
    function.begin(id);
    function.insert(function.before(id), Instruction::copy(result, source));
    let infos = &function.context.target.instructions[function[id].opcode].operands;
    function.update(id, |instruction| {
        // Other reads of the source move too, so that it can die at the copy.
        for (position, operand) in instruction.operands.iter_mut().enumerate() {
            let is_free = infos
                .get(position)
                .is_some_and(|info| info.tied_to.is_none());
            if position == input
                || (is_free && *operand == Operand::Register(RegOperand::read(source)))
            {
                *operand = Operand::Register(RegOperand::read(result));
            }
        }
    });
    function.commit(id, |function| {
        let name = function.opcode_name(id);
        Why::new(
            "tie-operands",
            text!("{name} overwrites its input, so it works on a copy"),
        )
    });
}
