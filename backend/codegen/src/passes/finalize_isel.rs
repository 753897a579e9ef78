//! Runs the target's custom inserters, which make the control flow that a DAG cannot hold.

use dagdbg_trace::{BlockNumber, InstructionId};

use crate::description::{Inserter, Properties, Rule};
use crate::expansion::{instantiate, matching};
use crate::fault::{Fault, Result};
use crate::machine::{MachineFunction, Operand, Position, RegOperand};

pub(crate) fn run(function: &mut MachineFunction<'_>) -> Result<()> {
    let inserters = &function.context.target.rules.inserters;
    let pseudos = function.find_all(|id| function.is(id, Properties::CUSTOM_INSERTER));
    // An inserter moves the rest of its block. From the end, that is only as far as the next one.
    for pseudo in pseudos.into_iter().rev() {
        let Some(rule) = matching(
            function,
            inserters.get(function[pseudo].opcode),
            &function[pseudo],
        )
        .next() else {
            let message = format!("no CustomInserter matches {}", function.show(pseudo));
            return Err(Fault::target(message).at_instruction(pseudo));
        };
        function.begin(pseudo);
        insert(function, pseudo, rule).map_err(|fault| fault.at_instruction(pseudo))?;
        function.remove(pseudo);
        function.commit(pseudo, |_| rule.heading.why());
    }
    Ok(())
}

fn insert(
    function: &mut MachineFunction<'_>,
    pseudo: InstructionId,
    rule: &Rule<Inserter>,
) -> Result<()> {
    let count = function.context.target.instructions[function[pseudo].opcode]
        .operands
        .len();
    let mut operands = function[pseudo].operands[..count].to_vec();
    for class in &rule.result.registers {
        operands.push(Operand::Register(RegOperand::read(
            function.new_register(*class),
        )));
    }
    let blocks = make_blocks(function, pseudo, &rule.result);
    for (position, block) in rule.result.blocks.iter().enumerate() {
        let place: Position = match position {
            0 => function.before(pseudo),
            _ => function.start_of(blocks[position]),
        };
        for template in &block.instructions {
            let made = instantiate(function, &rule.heading, template, &operands, &blocks)?;
            function.insert(place, made);
        }
    }
    Ok(())
}

/// The first is the pseudo's own, and the last has what followed it.
fn make_blocks(
    function: &mut MachineFunction<'_>,
    pseudo: InstructionId,
    inserter: &Inserter,
) -> Vec<BlockNumber> {
    let mut blocks = vec![function.block_of(pseudo)];
    for earlier in 0..inserter.blocks.len() - 1 {
        blocks.push(function.new_block_after(blocks[earlier]));
    }
    if let [_, .., last] = blocks[..] {
        function.split_after(pseudo, last);
        for (number, block) in blocks
            .iter()
            .zip(&inserter.blocks)
            .filter(|(it, _)| **it != last)
        {
            function.set_successors(
                *number,
                &Vec::from_iter(block.successors.iter().map(|it| blocks[*it])),
            );
        }
    }
    blocks
}
