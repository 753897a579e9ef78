//! The custom inserter of a select, for targets that have no conditional move.

use dagdbg_trace::{BlockNumber, InstructionId, Item};

use crate::journal::Why;
use crate::machine::{Instruction, MachineFunction, Reg};

/// Puts a triangle after `pseudo`. `branch` makes the branch to the given block that is taken when
/// the first choice is wanted.
pub(super) fn insert(
    function: &mut MachineFunction<'_>,
    pseudo: InstructionId,
    [result, if_taken, otherwise]: [Reg; 3],
    branch: impl FnOnce(BlockNumber) -> Instruction,
) -> Why {
    let head = function.block_of(pseudo);
    let untaken = function.new_block_after(head);
    let join = function.new_block_after(untaken);
    function.split_after(pseudo, join);
    function.set_successors(head, &[untaken, join]);
    function.set_successors(untaken, &[join]);
    let branch = function.append(head, branch(join));
    function.link(Item::Instruction(pseudo), branch);
    let phi = Instruction::phi(result, &[(if_taken, head), (otherwise, untaken)]);
    function.insert(function.start_of(join), phi);
    Why::new(
        "insert-select",
        "there is no conditional move, so a branch picks the input of a PHI",
    )
}
