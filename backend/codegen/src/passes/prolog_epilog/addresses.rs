//! Replaces each frame index by a register and an offset.

use dagdbg_trace::InstructionId;

use crate::description::OperandKind;
use crate::expansion::{Expansion, LiveFlags};
use crate::fault::Result;
use crate::int::Int;
use crate::journal::Why;
use crate::machine::{FrameIndex, MachineFunction, Operand, RegOperand};
use crate::opcode::Request;
use crate::text::text;
use crate::types::bits_of;

pub(super) fn resolve_all(
    function: &mut MachineFunction<'_>,
    live_flags: &LiveFlags,
) -> Result<()> {
    for id in function.find_all(|id| frame_index(function, id).is_some()) {
        let mut has_used_scratch = false;
        while let Some((position, object)) = frame_index(function, id) {
            let uses_scratch = resolve(function, id, (position, object), live_flags)
                .map_err(|it| it.at_instruction(id))?;
            if uses_scratch && std::mem::replace(&mut has_used_scratch, true) {
                let message = format!(
                    "two far stack objects need two scratch registers: {}",
                    function.show(id)
                );
                return Err(crate::fault::Fault::target(message).at_instruction(id));
            }
        }
    }
    Ok(())
}

fn frame_index(function: &MachineFunction<'_>, id: InstructionId) -> Option<(usize, FrameIndex)> {
    function[id]
        .operands
        .iter()
        .enumerate()
        .find_map(|(position, operand)| match operand {
            Operand::Frame(object) => Some((position, *object)),
            _ => None,
        })
}

/// The position of the number that is added to a base. Without a meaning to tell, it is the next.
fn offset_position(
    function: &MachineFunction<'_>,
    id: InstructionId,
    base: usize,
) -> Option<usize> {
    let (opcode, target) = (function[id].opcode, function.context.target);
    let is_unknown = Request::of(opcode).is_some()
        || target.instruction_infos[opcode.index()].semantics.is_none();
    let stated = target.instructions[opcode]
        .operands
        .get(base)
        .and_then(|it| it.offset);
    stated
        .or(is_unknown.then_some(base + 1))
        .filter(|at| function[id].immediate(*at).is_some())
}

/// Returns whether the address had to be worked out first.
fn resolve(
    function: &mut MachineFunction<'_>,
    id: InstructionId,
    (position, object): (usize, FrameIndex),
    live_flags: &LiveFlags,
) -> Result<bool> {
    let (target, frame) = (function.context.target, &function.frame);
    let definition = &target.instructions[function[id].opcode];
    let start = frame.offset(
        object,
        frame.layout.size() + target.return_address_size().cast_signed(),
    );
    let (base, height) = match frame.pointer {
        Some(pointer) => (pointer, frame.layout.size() - frame.layout.pointer_depth),
        None => (target.abi.needed_stack_pointer()?, 0),
    };
    let at = offset_position(function, id, position);
    let extra = at.and_then(|at| function[id].immediate(at)).unwrap_or(0);
    let offset = start.wrapping_add(extra).wrapping_sub(height);
    let offset = Int::from_signed(bits_of(target.pointer_type), offset.into()).signed() as i64;
    let range = match at.map(|at| &definition.operands[at].kind) {
        Some(OperandKind::Immediate { range, .. }) => range.clone(),
        Some(_) => i64::MIN..=i64::MAX,
        None => 0..=0,
    };

    // An instruction that only overwrites a register can have its address there first.
    let own = function[id].register(0).filter(|_| definition.results == 1);
    let is_spare = |it: &_| {
        function[id]
            .registers()
            .filter(|other| other.register == *it)
            .count()
            == 1
    };
    let spare = own.filter(is_spare).and_then(|it| it.as_physical());
    let spare =
        spare.filter(|it| target.registers.class_of(*it) == target.registers.class_of(base));
    let mut expansion = Expansion::new(function);
    let (base, offset) = expansion.reach(base, offset, range, spare)?;
    let (setup, _) = expansion.finish();
    live_flags.check(function, id, &setup)?;

    let is_far = !setup.is_empty();
    function.begin(id);
    function.insert_all(function.before(id), setup);
    function.update(id, |instruction| {
        instruction.operands[position] = Operand::Register(RegOperand::read(base));
        at.inspect(|at| instruction.operands[*at] = Operand::Immediate(offset));
    });
    function.commit(id, |function| {
        let name = function.frame.name(object);
        Why::new(
            "frame-index",
            text!("{name} is {start} bytes above the stack pointer"),
        )
    });
    Ok(is_far)
}
