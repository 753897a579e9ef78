//! Fills the slot after each instruction that takes effect late: with the instruction before it, if
//! that is safe, and otherwise with one that does nothing.

use dagdbg_trace::{InstructionId, Location};

use crate::description::{PhysReg, Properties};
use crate::expansion;
use crate::fault::{Fault, Result};
use crate::journal::Why;
use crate::machine::{Form, Instruction, MachineFunction};
use crate::opcode::Request;
use crate::text::text;

pub(crate) fn run(function: &mut MachineFunction<'_>) -> Result<()> {
    function.form = Form::Delayed;
    for branch in function.find_all(|id| function.is(id, Properties::DELAY_SLOT)) {
        let (nop, rule) = no_operation(function).map_err(|fault| fault.at_instruction(branch))?;
        function.begin(branch);
        match function
            .previous(branch)
            .filter(|it| function.context.optimize && can_follow(function, *it, branch, &nop))
        {
            Some(filler) => {
                function.move_after(filler, branch);
                function.update(filler, |it| it.is_in_delay_slot = true);
                function.commit(filler, |function| {
                    let name = function.opcode_name(branch);
                    Why::new(
                        "fill-delay-slot",
                        text!("{name} does not depend on it, and takes effect after it"),
                    )
                });
            }
            None => {
                function.insert(
                    function.after(branch),
                    Instruction {
                        is_in_delay_slot: true,
                        ..nop
                    },
                );
                function.commit(branch, |_| {
                    Why::new(
                        "fill-with-nop",
                        "the next instruction runs first, and none can be moved there",
                    )
                    .at_any(rule)
                });
            }
        }
    }
    Ok(())
}

fn no_operation<'a>(function: &MachineFunction<'a>) -> Result<(Instruction, Option<&'a Location>)> {
    let (code, rule) = expansion::expand(function, Instruction::request(Request::NoOperation))?;
    let [only] = <[_; 1]>::try_from(code)
        .map_err(|_| Fault::target("a delay slot holds exactly one instruction"))?;
    Ok((only, rule.map(|it| &it.location)))
}

fn can_follow(
    function: &MachineFunction<'_>,
    filler: InstructionId,
    branch: InstructionId,
    nop: &Instruction,
) -> bool {
    let target = function.context.target;
    let definition = &target.instructions[function[filler].opcode];
    let barred = Properties::PSEUDO
        | Properties::CALL
        | Properties::TERMINATOR
        | Properties::DELAY_SLOT
        | Properties::SIDE_EFFECTS;
    let is_one_instruction = definition.size == target.instructions[nop.opcode].size
        && definition
            .syntax
            .as_ref()
            .is_some_and(|it| !it.has_several_lines());
    let is_in_slot = function[filler].is_in_delay_slot;
    let conflicts = |(register, is_written): (PhysReg, bool)| {
        let mut own = function[filler].registers();
        own.any(|it| {
            let is_same = it
                .register
                .as_physical()
                .is_some_and(|it| target.registers[it].whole == target.registers[register].whole);
            is_same && (is_written || it.is_def)
        })
    };
    !definition.properties.intersects(barred)
        && is_one_instruction
        && !is_in_slot
        && !touched_at_once(function, branch).any(conflicts)
}

/// The registers that a branch touches before its slot runs, each with whether it writes it. Arguments
/// and results are only touched afterwards.
fn touched_at_once(
    function: &MachineFunction<'_>,
    branch: InstructionId,
) -> impl Iterator<Item = (PhysReg, bool)> {
    let target = function.context.target;
    let definition = &target.instructions[function[branch].opcode];
    let named = function[branch].registers().filter(|it| !it.is_implicit);
    let named = named.filter_map(|it| Some((it.register.as_physical()?, it.is_def)));
    let is_call = definition.is(Properties::CALL);
    let links = definition
        .properties
        .intersects(Properties::CALL | Properties::RETURN);
    let link = target
        .options
        .link_register
        .or(target.abi.stack_pointer)
        .filter(|_| links);
    let read = definition.implicit_uses.iter().map(|it| (*it, false));
    let written = definition.implicit_defs.iter().map(|it| (*it, true));
    named
        .chain(read)
        .chain(written)
        .chain(link.map(|it| (it, is_call || target.options.pushes_return_address)))
}
