//! Instructions that give the same result wherever they run.

use dagdbg_trace::{InstructionId, Item};

use crate::description::Properties;
use crate::journal::Why;
use crate::machine::{MachineFunction, Reg, RegOperand, VirtReg};
use crate::text::text;

/// The register that the instruction fills, if it fills it with a constant and does nothing else.
pub(super) fn result(function: &MachineFunction<'_>, id: InstructionId) -> Option<Reg> {
    let (instruction, registers) = (&function[id], &function.context.target.registers);
    if !function.is(id, Properties::REMATERIALIZABLE) && instruction.as_copy().is_none() {
        return None;
    }
    let result = instruction.operands.first()?.as_register()?;
    let is_constant = |input: RegOperand| {
        let physical = input.register.as_physical().filter(|_| !input.is_def);
        physical.is_some_and(|physical| registers[physical].is_constant)
    };
    let is_pure = result == RegOperand::def(result.register)
        && instruction.registers().skip(1).all(is_constant);
    is_pure.then_some(result.register)
}

/// How the code uses one virtual register.
#[derive(Clone, Copy, Default)]
struct Usage {
    writer: Option<InstructionId>,
    writes: u32,
    reads: u32,
}

/// Making a constant again costs no more than copying it, and needs no register in between.
pub(super) fn make_in_place_of_copies(function: &mut MachineFunction<'_>) {
    let mut usages = vec![Usage::default(); function.register_count()];
    let mut copies = Vec::new();
    for id in function.all_instructions() {
        copies.extend(function[id].as_copy().map(|_| id));
        for operand in function[id].registers() {
            if let Reg::Virtual(register) = operand.register {
                let usage = &mut usages[register.index()];
                match operand.is_def {
                    true => (usage.writer, usage.writes) = (Some(id), usage.writes + 1),
                    false => usage.reads += 1,
                }
            }
        }
    }
    for copy in copies {
        make_in_place_of(function, copy, &mut usages);
    }
}

fn make_in_place_of(
    function: &mut MachineFunction<'_>,
    copy: InstructionId,
    usages: &mut [Usage],
) -> Option<()> {
    let [to, from] = function[copy].as_copy()?;
    let source = from.register.as_virtual()?;
    let usage = &mut usages[source.index()];
    let writer = usage
        .writer
        .filter(|_| usage.writes == 1 && to.part.is_none() && from.part.is_none())?;
    result(function, writer)?;
    // Coalescing takes care of this one.
    let is_made_for_it = usage.reads == 1
        && function.block_of(writer) == function.block_of(copy)
        && to.register.as_virtual().is_some();
    if is_made_for_it || !can_stand_for(function, to.register, source) {
        return None;
    }

    let mut again = function[writer].clone();
    again.rename(source, to.register);
    function.update(copy, |copy| *copy = again);
    usage.reads -= 1;
    if usage.reads == 0 {
        function.remove(writer);
        function.link(Item::Instruction(writer), copy);
    }
    function.commit(copy, |_| {
        Why::new(
            "copy-constant",
            text!("{source} is a constant, which is as cheap to make as to copy"),
        )
    });
    Some(())
}

fn can_stand_for(function: &MachineFunction<'_>, register: Reg, other: VirtReg) -> bool {
    let is_reserved = register
        .as_physical()
        .is_some_and(|it| function.is_reserved(it));
    function.is_in_class(register, function.class(other)) && !is_reserved
}
