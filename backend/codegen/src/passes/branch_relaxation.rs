//! Fits branches to the final layout: drops those to the next block, and lengthens those whose
//! target is out of reach.

use dagdbg_trace::{BlockNumber, InstructionId};

use crate::expansion::{self, fill, matching};
use crate::fault::{Fault, Result};
use crate::inline_asm;
use crate::journal::Why;
use crate::machine::{Instruction, MachineFunction, Operand, Position};
use crate::opcode::{MachineOpcode, Request};

use crate::description::{Heading, OperandKind, Properties};
use crate::text::text;

/// A round makes branches longer, which can put others out of reach. Real code settles in a few.
const MAX_ROUNDS: usize = 1000;

pub(crate) fn run(function: &mut MachineFunction<'_>) -> Result<()> {
    if function.context.optimize {
        for block in function.layout().collect::<Vec<_>>() {
            fall_through(function, block);
        }
    }
    for _ in 0..MAX_ROUNDS {
        let too_far = branches_out_of_reach(function);
        if too_far.is_empty() {
            return Ok(());
        }
        too_far.into_iter().try_for_each(|branch| {
            relax(function, branch).map_err(|fault| fault.at_instruction(branch))
        })?;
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

fn fall_through(function: &mut MachineFunction<'_>, block: BlockNumber) {
    let terminators: Vec<_> = function.terminators(block).collect();
    let Some(&jump) = terminators
        .first()
        .filter(|id| function.is(**id, Properties::BARRIER))
    else {
        return;
    };
    let (Some(target), Some(next)) = (target_of(function, jump), function[block].next) else {
        return;
    };
    if target == next {
        function.remove(jump);
        function.commit(jump, |_| {
            Why::new("fall-through", text!("{next} comes next anyway"))
        });
    } else if let Some(&branch) = terminators.get(1)
        && target_of(function, branch) == Some(next)
        && let Some((opposite, rule)) = opposite(function, branch, target)
    {
        function.begin(branch);
        function.update(branch, |instruction| *instruction = opposite);
        function.remove(jump);
        function.commit(branch, |_| {
            Why::new(
                "invert-branch",
                text!("with the opposite condition, {next} needs no jump"),
            )
            .at(&rule.location)
        });
    }
}

/// The branch that goes to `to` just when this one is not taken, if the target has one.
fn opposite<'a>(
    function: &MachineFunction<'a>,
    branch: InstructionId,
    to: BlockNumber,
) -> Option<(Instruction, &'a Heading)> {
    let (old, target) = (&function[branch], function.context.target);
    let rule = matching(function, target.rules.opposites.get(old.opcode), old).next()?;
    let mut new = fill(function, rule.result.first()?, &old.operands, &[]).ok()?;
    new.retarget(target_of(function, branch)?, to);
    new.line = old.line;
    new.add_implicit_operands(target);
    Some((new, &rule.heading))
}

fn jump(
    function: &MachineFunction<'_>,
    request: Request,
    to: BlockNumber,
) -> Result<Vec<Instruction>> {
    expansion::expand(function, Instruction::request(request).block(to)).map(|(code, _)| code)
}

/// A delay slot is as large as its instruction at most.
fn size(function: &MachineFunction<'_>, id: InstructionId) -> i64 {
    let instruction = &function[id];
    let own = function.context.target.instructions[instruction.opcode].size;
    match instruction
        .inline_text()
        .filter(|_| instruction.opcode == MachineOpcode::INLINEASM)
    {
        Some(text) => inline_asm::size(text, own),
        None => i64::from(own) << u32::from(function.is(id, Properties::DELAY_SLOT)),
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
    let Some(target) = target_of(function, branch) else {
        return Ok(());
    };
    function.begin(branch);
    if function.is(branch, Properties::BARRIER) {
        return lengthen(function, branch, target);
    }
    let block = function.block_of(branch);
    let skip = block_for_untaken(function, branch);
    let (near, how) = match opposite(function, branch, skip) {
        Some((opposite, _)) => {
            function.update(branch, |instruction| *instruction = opposite);
            function.set_successors(block, &[skip, target]);
            (block, "the opposite branch skips a jump there")
        }
        None => {
            let hop = function.new_block_after(block);
            function.update(branch, |instruction| instruction.retarget(target, hop));
            function.insert_all(
                Position::end_of(block),
                jump(function, Request::Jump, skip)?,
            );
            function.set_successors(block, &[hop, skip]);
            function.set_successors(hop, &[target]);
            (hop, "the branch goes to a jump there")
        }
    };
    function.insert_all(
        Position::end_of(near),
        jump(function, Request::Jump, target)?,
    );
    function.commit(branch, |_| {
        Why::new("far-branch", text!("{target} is out of reach, so {how}"))
    });
    Ok(())
}

fn lengthen(
    function: &mut MachineFunction<'_>,
    near: InstructionId,
    target: BlockNumber,
) -> Result<()> {
    let far = jump(function, Request::FarJump, target)?;
    if far.iter().any(|it| it.opcode == function[near].opcode) {
        let answer = function.context.target.answer_to(Request::FarJump.opcode());
        return Err(Fault::target(format!(
            "{target} is out of reach, so this needs {answer}"
        )));
    }
    function.replace(near, far);
    function.commit(near, |_| {
        Why::new("far-jump", text!("{target} is too far for a plain jump"))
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
