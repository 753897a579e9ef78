//! Decides what the frame holds, and where.

use dagdbg_trace::Name;

use crate::description::{PhysReg, Properties};
use crate::fault::{Fault, Result};
use crate::machine::{FrameLayout, MachineFunction, SavedRegister};
use crate::types::bits_of;

pub(super) fn lay_out(function: &mut MachineFunction<'_>, outgoing: u64) -> Result<FrameLayout> {
    let target = function.context.target;
    let end = function.frame.place_locals(outgoing);
    // Offsets are signed, and the arguments and saved registers need room too.
    let limit = (1u64 << (bits_of(target.pointer_type).min(32) - 1)).saturating_sub(1024);
    if end > limit {
        return Err(Fault::unsupported(format!(
            "a frame of {end} bytes; the limit is {limit}"
        )));
    }
    let has_calls = function
        .all_instructions()
        .any(|id| function.is(id, Properties::CALL) && !function.is(id, Properties::RETURN));
    let (align, pushed) = (target.stack_align(), target.return_address_size());
    let mut depth = function.frame.vararg_bytes;
    let registers = registers_to_save(function, has_calls)?;
    let place = |register| {
        let class = target.registers.class_of(register);
        let size = class.map_or(target.pointer_bytes(), |it| {
            u64::from(bits_of(target.registers[it].ty()) / 8)
        });
        depth = (pushed + depth + size).next_multiple_of(size.min(align)) - pushed;
        SavedRegister {
            register,
            depth: depth.cast_signed(),
            slot: function
                .frame
                .new_local(Name::default(), size, size.min(align)),
        }
    };
    let saved = Vec::from_iter(registers.into_iter().map(place));
    let mut layout = FrameLayout {
        saved,
        pointer_depth: function.frame.vararg_bytes.cast_signed(),
        saved_bytes: match has_calls || depth + end > 0 {
            true => (pushed + depth).next_multiple_of(align) - pushed,
            false => 0,
        },
        local_bytes: end.next_multiple_of(align),
    };
    if target.options.is_frame_pointer_at_bottom {
        layout.pointer_depth = layout.size();
    }
    Ok(layout)
}

/// Those that the function overwrites, and that its caller expects to find as they were.
fn registers_to_save(function: &MachineFunction<'_>, has_calls: bool) -> Result<Vec<PhysReg>> {
    let target = function.context.target;
    let link = target.options.link_register;
    if has_calls && link.is_none() && !target.options.pushes_return_address {
        return Err(Fault::target(
            "a call needs `LinkRegister` or `PushesReturnAddress` in the Target",
        ));
    }
    let mut is_written = vec![false; target.registers.count()];
    for id in function.all_instructions() {
        let defs = function[id].registers().filter(|operand| operand.is_def);
        for register in defs.filter_map(|operand| operand.register.as_physical()) {
            is_written[target.registers[register].whole.index()] = true;
        }
    }
    // A debugger that follows the frame pointers expects each frame to hold its return address.
    let pointer = function.frame.pointer;
    for register in pointer
        .into_iter()
        .chain(link.filter(|_| has_calls || pointer.is_some()))
    {
        is_written[register.index()] = true;
    }

    let changes = |it: &PhysReg| is_written[target.registers[*it].whole.index()];
    let unlisted = link
        .into_iter()
        .chain(pointer)
        .filter(|it| !target.callee_saved.contains(it));
    let mut saved = Vec::from_iter(
        unlisted
            .chain(target.callee_saved.iter().copied())
            .filter(changes),
    );
    if function.frame.is_interrupt_handler {
        let calls = function
            .all_instructions()
            .any(|id| function.is(id, Properties::CALL));
        let words = target.registers.class_for(target.pointer_type).into_iter();
        let words = words.flat_map(|class| target.registers[class].members.iter().copied());
        let others =
            words.filter(|it| !function.is_reserved(*it) && !target.callee_saved.contains(it));
        saved.extend(others.filter(|it| calls || changes(it)));
    }
    Ok(saved)
}
