//! Fits branches to the final layout: drops those to the next block, and lengthens those whose
//! target is out of reach.

use dagdbg_trace::{BlockNumber, InstructionId};

use crate::fault::{Fault, Result};
use crate::inline_asm;
use crate::journal::Why;
use crate::machine::{MachineFunction, Operand};

use crate::description::{OperandKind, Properties};
use crate::text::text;

/// A round makes branches longer, which can put others out of reach. Real code settles in a few.
const MAX_ROUNDS: usize = 1000;

pub(crate) fn run(function: &mut MachineFunction<'_>) -> Result<()> {
    if function.context.optimize {
        for block in function.layout().collect::<Vec<_>>() {
            fall_through(function, block)?;
        }
    }
    for _ in 0..MAX_ROUNDS {
        let too_far = branches_out_of_reach(function);
        if too_far.is_empty() {
            return Ok(());
        }
        too_far
            .into_iter()
            .try_for_each(|branch| relax(function, branch))?;
    }
    Err(Fault::target(
        "branches stay out of reach however they are rewritten",
    ))
}

fn target_of(function: &MachineFunction<'_>, id: InstructionId) -> Option<BlockNumber> {
    function[id]
        .targets()
        .next()
        .filter(|_| function.is(id, Properties::BRANCH))
}

fn fall_through(function: &mut MachineFunction<'_>, block: BlockNumber) -> Result<()> {
    let terminators: Vec<_> = function.terminators(block).collect();
    let Some(&jump) = terminators
        .first()
        .filter(|id| function.is(**id, Properties::BARRIER))
    else {
        return Ok(());
    };
    let (Some(target), Some(next)) = (target_of(function, jump), function[block].next) else {
        return Ok(());
    };
    if target == next {
        function.remove(jump);
        function.commit(jump, |_| {
            Why::new("fall-through", text!("{next} comes next anyway"))
        });
    } else if let Some(&branch) = terminators.get(1)
        && target_of(function, branch) == Some(next)
    {
        invert(function, branch, next, target)?;
        function.remove(jump);
        function.commit(branch, |_| {
            Why::new(
                "invert-branch",
                text!("with the opposite condition, {next} needs no jump"),
            )
        });
    }
    Ok(())
}

/// Makes a branch to `from` one that goes to `to` under the opposite condition.
fn invert(
    function: &mut MachineFunction<'_>,
    branch: InstructionId,
    from: BlockNumber,
    to: BlockNumber,
) -> Result<()> {
    let inverted = function.hooks.invert_branch(&function[branch]);
    let mut inverted = inverted.map_err(|fault| fault.at_instruction(branch))?;
    inverted.retarget(from, to);
    function.update(branch, |instruction| *instruction = inverted);
    Ok(())
}

fn size(function: &MachineFunction<'_>, id: InstructionId) -> i64 {
    let (target, instruction) = (function.context.target, &function[id]);
    let own = target.instructions[instruction.opcode].size;
    let is_assembly = target.abi.inline_assembly == Some(instruction.opcode);
    match instruction.inline_text().filter(|_| is_assembly) {
        Some(text) => inline_asm::size(text, own),
        None => own.into(),
    }
}

/// Sizes are upper bounds, so a branch that reaches here reaches in the assembler too.
fn branches_out_of_reach(function: &MachineFunction<'_>) -> Vec<InstructionId> {
    let instructions = &function.context.target.instructions;
    let mut starts = vec![0; function.block_count()];
    let mut branches = Vec::new();
    let mut address = 0;
    for block in function.layout() {
        starts[block.0 as usize] = address;
        for id in function.instructions(block) {
            if function.is(id, Properties::BRANCH) {
                branches.push((id, address));
            }
            address += size(function, id);
        }
    }
    let is_out_of_reach = |&(id, address): &(InstructionId, i64)| {
        let definition = &instructions[function[id].opcode];
        definition
            .operands
            .iter()
            .zip(&function[id].operands)
            .any(|pair| match (&pair.0.kind, pair.1) {
                (OperandKind::Immediate { range, .. }, Operand::Block(target)) => {
                    // Processors count from the branch or from the instruction after it.
                    let distance = starts[target.0 as usize] - address;
                    !range.contains(&distance)
                        || !range.contains(&(distance - i64::from(definition.size)))
                }
                _ => false,
            })
    };
    branches
        .into_iter()
        .filter(is_out_of_reach)
        .map(|(id, _)| id)
        .collect()
}

fn relax(function: &mut MachineFunction<'_>, branch: InstructionId) -> Result<()> {
    let hooks = function.hooks;
    let Some(target) = target_of(function, branch) else {
        return Ok(());
    };
    function.begin(branch);
    if function.is(branch, Properties::BARRIER) {
        function.replace(branch, vec![hooks.far_jump(target)]);
        function.commit(branch, |_| {
            Why::new("far-jump", text!("{target} is too far for a plain jump"))
        });
        return Ok(());
    }
    let block = function.block_of(branch);
    let skip = block_for_untaken(function, branch);
    invert(function, branch, target, skip)?;
    function.append(block, hooks.jump(target));
    function.set_successors(block, &[skip, target]);
    function.commit(branch, |_| {
        Why::new(
            "far-branch",
            text!("{target} is out of reach, so the opposite branch skips a jump there"),
        )
    });
    Ok(())
}

/// The block that runs when `branch` is not taken, made the next in the layout.
fn block_for_untaken(function: &mut MachineFunction<'_>, branch: InstructionId) -> BlockNumber {
    let block = function.block_of(branch);
    let last = function
        .terminators(block)
        .next()
        .filter(|last| *last != branch);
    match (
        last.and_then(|jump| target_of(function, jump)),
        function[block].next,
    ) {
        (None, Some(next)) => next,
        (other, _) => {
            let tail = function.new_block_after(block);
            function.split_after(branch, tail);
            function.set_successors(tail, other.as_slice());
            tail
        }
    }
}
