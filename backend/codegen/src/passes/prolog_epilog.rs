//! Lays out the frame, sets it up and tears it down, and turns frame indices into addresses.

use dagdbg_trace::InstructionId;

use crate::description::{PhysReg, Properties};
use crate::fault::{Fault, Result};
use crate::journal::Why;
use crate::machine::{ENTRY_BLOCK, Form, FrameLayout, MachineFunction, Operand, RegOperand};
use crate::text::text;
use crate::types::bits_of;

pub(crate) fn run(function: &mut MachineFunction<'_>) -> Result<()> {
    let outgoing = remove_call_frame_markers(function);
    let layout = lay_out(function, outgoing)?;
    let is_frame_index = |operand: &Operand| matches!(operand, Operand::Frame(_));
    for id in function.find_all(|id| function[id].operands.iter().any(is_frame_index)) {
        while let Some(position) = function[id].operands.iter().position(is_frame_index) {
            resolve_frame_index(function, id, position, &layout)?;
        }
    }
    if layout.size() > 0 {
        add_prologue_and_epilogues(function, &layout);
    }
    function.form = Form::Framed;
    Ok(())
}

/// Returns how many bytes the prologue must set aside for stack arguments.
fn remove_call_frame_markers(function: &mut MachineFunction<'_>) -> u64 {
    let target = function.context.target;
    let markers = [target.abi.call_frame_setup, target.abi.call_frame_destroy];
    let mut outgoing = 0;
    for id in function.find_all(|id| markers.contains(&function[id].opcode)) {
        let bytes = function[id].immediate(0).unwrap_or(0).cast_unsigned();
        function.begin(id);
        if function.frame.has_variable_size {
            let room = bytes
                .checked_next_multiple_of(target.stack_align())
                .unwrap_or(0)
                .cast_signed();
            let is_start = function[id].opcode == markers[0];
            let moves =
                function
                    .hooks
                    .move_stack(if is_start { room.wrapping_neg() } else { room });
            function.replace(id, moves);
            function.commit(id, |_| {
                Why::new(
                    "call-frame",
                    "the frame can grow, so each call makes its own room",
                )
            });
        } else {
            outgoing = outgoing.max(bytes);
            function.remove(id);
            function.commit(id, |_| {
                let reason = "the prologue makes room for the arguments of every call";
                Why::new("reserved-call-frame", reason)
            });
        }
    }
    outgoing
}

fn lay_out(function: &mut MachineFunction<'_>, outgoing: u64) -> Result<FrameLayout> {
    let target = function.context.target;
    let pointer_bits = bits_of(target.pointer_type);
    let end = function.frame.place_locals(outgoing);
    // Offsets are signed, and the arguments and saved registers need room too.
    let limit = (1u64 << (pointer_bits.min(32) - 1)).saturating_sub(1024);
    if end > limit {
        return Err(Fault::unsupported(format!(
            "a frame of {end} bytes; the limit is {limit}"
        )));
    }
    let saved = registers_to_save(function);
    let vararg_bytes = function.frame.vararg_bytes;
    let saved_bytes = saved.len() as u64 * target.pointer_bytes() + vararg_bytes;
    Ok(FrameLayout {
        saved,
        pointer: function.frame.pointer,
        vararg_bytes,
        saved_bytes: saved_bytes.next_multiple_of(target.stack_align()),
        local_bytes: end.next_multiple_of(target.stack_align()),
    })
}

/// Those that the function overwrites, and that its caller expects to find as they were.
fn registers_to_save(function: &MachineFunction<'_>) -> Vec<PhysReg> {
    let target = function.context.target;
    let mut is_written = vec![false; target.registers.count()];
    let mut has_calls = false;
    for id in function.all_instructions() {
        has_calls |= function.is(id, Properties::CALL);
        let defs = function[id].registers().filter(|operand| operand.is_def);
        for register in defs.filter_map(|operand| operand.register.as_physical()) {
            is_written[target.registers[register].whole.index()] = true;
        }
    }
    // A debugger that follows the frame pointers expects each frame to hold its return address.
    if let Some(pointer) = function.frame.pointer {
        for register in [pointer].into_iter().chain(target.hooks.link_register()) {
            is_written[register.index()] = true;
        }
    }
    let changes = |it: &PhysReg| is_written[it.index()];
    let mut saved: Vec<_> = target
        .abi
        .callee_saved
        .iter()
        .copied()
        .filter(changes)
        .collect();
    if function.frame.is_interrupt_handler {
        let words = target.registers.class_for(target.pointer_type).into_iter();
        let words = words.flat_map(|class| target.registers[class].members.iter().copied());
        let others =
            words.filter(|it| !function.is_reserved(*it) && !target.abi.callee_saved.contains(it));
        saved.extend(others.filter(|it| has_calls || changes(it)));
    }
    saved
}

fn resolve_frame_index(
    function: &mut MachineFunction<'_>,
    id: InstructionId,
    position: usize,
    layout: &FrameLayout,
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
    let hooks = function.hooks;
    let first_argument = layout.size()
        + function
            .context
            .target
            .hooks
            .return_address_size()
            .cast_signed();
    let start = function.frame.offset(object, first_argument);
    let (setup, base, offset) = hooks.reach_frame(layout, start.wrapping_add(extra));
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
            text!("{name} is {start} bytes above the stack pointer"),
        )
    });
    Ok(())
}

fn add_prologue_and_epilogues(function: &mut MachineFunction<'_>, layout: &FrameLayout) {
    let hooks = function.hooks;
    let FrameLayout {
        saved, local_bytes, ..
    } = layout;
    function.line = None;
    function.insert_all(function.start_of(ENTRY_BLOCK), hooks.prologue(layout));
    function.commit_about(None, |_| {
        let count = saved.len();
        Why::new(
            "prologue",
            text!("the frame holds {local_bytes} bytes, and saves {count} of the registers"),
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
