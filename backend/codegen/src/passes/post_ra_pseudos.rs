//! Replaces the pseudos that had to stay whole until registers were allocated.

use dagdbg_trace::InstructionId;

use crate::description::Heading;
use crate::expansion::{self, LiveFlags};
use crate::fault::Result;
use crate::journal::Why;
use crate::machine::{Form, MachineFunction};
use crate::opcode::{MachineOpcode, Request};

pub(crate) fn run(function: &mut MachineFunction<'_>) -> Result<()> {
    let live_flags = LiveFlags::default();
    // Each is listed with how many expansions it took to make it. The next is last.
    let mut waiting = Vec::from_iter(function.all_instructions().map(|id| (id, 0)));
    waiting.reverse();
    while let Some((id, depth)) = waiting.pop() {
        let opcode = function[id].opcode;
        let is_asked = opcode == MachineOpcode::COPY || Request::of(opcode).is_some();
        function.begin(id);
        if opcode == MachineOpcode::IMPLICIT_DEF {
            function.remove(id);
            function.commit(id, |_| {
                Why::new("undefined", "whatever the register holds will do")
            });
        } else if depth > expansion::MAX_DEPTH {
            return Err(expansion::endless(function, &function[id]).at_instruction(id));
        } else if is_asked || expansion::rule_for(function, &function[id]).is_some() {
            let first_new = function.id_count() as u32;
            expand(function, id, &live_flags).map_err(|fault| fault.at_instruction(id))?;
            waiting.extend(
                (first_new..function.id_count() as u32)
                    .rev()
                    .map(|new| (InstructionId(new), depth + 1)),
            );
        }
    }
    function.form = Form::Expanded;
    Ok(())
}

/// The last instruction takes over the pseudo's implicit operands.
fn expand(
    function: &mut MachineFunction<'_>,
    id: InstructionId,
    live_flags: &LiveFlags,
) -> Result<()> {
    let pseudo = &function[id];
    let (mut code, rule) = expansion::expand(function, pseudo.clone())?;
    live_flags.check(function, id, &code)?;
    if let Some(last) = code.last_mut() {
        let count = function.context.target.instructions[pseudo.opcode]
            .operands
            .len();
        last.operands
            .extend(pseudo.operands[count..].iter().cloned());
        last.memory = pseudo.memory.clone();
    }
    function.replace(id, code);
    function.commit(id, |_| {
        rule.map_or_else(
            || Why::new("expand-request", "simpler requests answer it"),
            Heading::why,
        )
    });
    Ok(())
}
