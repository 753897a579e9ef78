//! Lays out the frame, sets it up and tears it down, and turns frame indices into addresses.

use dagdbg_trace::InstructionId;

use crate::dag::bits_of;
use crate::fault::{Fault, Result};
use crate::journal::Why;
use crate::machine::{ENTRY_BLOCK, Form, FrameLayout, MachineFunction, Operand, RegOperand};
use crate::target::{PhysReg, Properties};

pub(crate) fn run(function: &mut MachineFunction<'_>) -> Result<()> {
    let outgoing = remove_call_frame_markers(function);
    let layout = lay_out(function, outgoing)?;
    let return_address = function.context.target.hooks.return_address_size();
    let first_argument = layout.local_bytes + layout.saved_bytes + return_address;
    let is_frame_index = |operand: &Operand| matches!(operand, Operand::Frame(_));
    for id in function.find_all(|id| function[id].operands.iter().any(is_frame_index)) {
        while let Some(position) = function[id].operands.iter().position(is_frame_index) {
            resolve_frame_index(function, id, position, first_argument)?;
        }
    }
    if layout.local_bytes + layout.saved_bytes > 0 {
        add_prologue_and_epilogues(function, &layout);
    }
    function.form = Form::Framed;
    Ok(())
}

/// Returns how many bytes of stack arguments the most demanding call has.
fn remove_call_frame_markers(function: &mut MachineFunction<'_>) -> u64 {
    let abi = &function.context.target.abi;
    let markers = [abi.call_frame_setup, abi.call_frame_destroy];
    let mut outgoing = 0;
    for id in function.find_all(|id| markers.contains(&function[id].opcode)) {
        outgoing = outgoing.max(function[id].immediate(0).unwrap_or(0).cast_unsigned());
        function.remove(id);
        function.commit(id, |_| {
            Why::new(
                "reserved-call-frame",
                "the prologue makes room for the arguments of every call",
            )
        });
    }
    outgoing
}

fn lay_out(function: &mut MachineFunction<'_>, outgoing: u64) -> Result<FrameLayout> {
    let target = function.context.target;
    let pointer_bits = bits_of(target.pointer_type);
    let end = function.frame.place_locals(outgoing);
    // Offsets are signed, and the arguments and saved registers need room too.
    let limit = (1u64 << (pointer_bits.min(64) - 1)).saturating_sub(1024);
    if end > limit {
        return Err(Fault::unsupported(format!(
            "a frame of {end} bytes; the limit is {limit}"
        )));
    }
    let saved = overwritten_callee_saved(function);
    let saved_bytes = saved.len() as u64 * u64::from(pointer_bits / 8);
    Ok(FrameLayout {
        saved,
        saved_bytes: saved_bytes.next_multiple_of(target.stack_align()),
        local_bytes: end.next_multiple_of(target.stack_align()),
    })
}

fn overwritten_callee_saved(function: &MachineFunction<'_>) -> Vec<PhysReg> {
    let target = function.context.target;
    let mut is_written = vec![false; target.registers.count()];
    for id in function.all_instructions() {
        let defs = function[id].registers().filter(|operand| operand.is_def);
        for register in defs.filter_map(|operand| operand.register.as_physical()) {
            is_written[target.registers[register].whole.index()] = true;
        }
    }
    target
        .abi
        .callee_saved
        .iter()
        .copied()
        .filter(|saved| is_written[saved.index()])
        .collect()
}

fn resolve_frame_index(
    function: &mut MachineFunction<'_>,
    id: InstructionId,
    position: usize,
    first_argument: u64,
) -> Result<()> {
    let instruction = &function[id];
    let (&Operand::Frame(object), Some(extra)) = (
        &instruction.operands[position],
        instruction.immediate(position + 1),
    ) else {
        let message = format!(
            "a frame index needs an offset after it: {}",
            function.show(id)
        );
        return Err(Fault::target(message).at_instruction(id));
    };
    let start = function.frame.offset(object, first_argument).cast_signed();
    let (setup, base, offset) = function
        .context
        .target
        .hooks
        .reach_stack(start.wrapping_add(extra));
    function.begin(id);
    function.insert_all(function.before(id), setup);
    function.update(id, |instruction| {
        instruction.operands[position] = Operand::Register(RegOperand::read(base));
        instruction.operands[position + 1] = Operand::Immediate(offset);
    });
    function.commit(id, |function| {
        let name = function.frame.name(object);
        Why::new(
            "frame-index",
            format!("{name} is {start} bytes above the stack pointer"),
        )
    });
    Ok(())
}

fn add_prologue_and_epilogues(function: &mut MachineFunction<'_>, layout: &FrameLayout) {
    let hooks = &function.context.target.hooks;
    let FrameLayout {
        saved, local_bytes, ..
    } = layout;
    function.line = None;
    function.insert_all(function.start_of(ENTRY_BLOCK), hooks.prologue(layout));
    function.commit_about(None, |_| {
        let count = saved.len();
        Why::new(
            "prologue",
            format!("the frame holds {local_bytes} bytes, and saves {count} of the registers"),
        )
    });
    for exit in function.find_all(|id| function.is(id, Properties::RETURN)) {
        function.begin(exit);
        function.insert_all(function.before(exit), hooks.epilogue(layout));
        function.commit(exit, |_| {
            Why::new(
                "epilogue",
                "the frame is given back before the function is left",
            )
        });
    }
}
