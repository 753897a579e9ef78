//! Lays out the frame, sets it up and tears it down, and turns frame indices into addresses.

mod addresses;
mod layout;

use crate::description::{Heading, Properties};
use crate::expansion::{self, LiveFlags};
use crate::fault::Result;
use crate::journal::Why;
use crate::machine::{ENTRY_BLOCK, Form, Instruction, MachineFunction};
use crate::opcode::Request;
use crate::text::text;

pub(crate) fn run(function: &mut MachineFunction<'_>) -> Result<()> {
    let live_flags = LiveFlags::default();
    let outgoing = remove_call_frame_markers(function)?;
    let layout = layout::lay_out(function, outgoing)?;
    function.frame.adopt(layout);
    addresses::resolve_all(function, &live_flags)?;
    if function.frame.layout.size() > 0 {
        add_prologue_and_epilogues(function)?;
    }
    function.form = Form::Framed;
    Ok(())
}

/// Returns how many bytes the prologue must set aside for stack arguments.
fn remove_call_frame_markers(function: &mut MachineFunction<'_>) -> Result<u64> {
    let target = function.context.target;
    let markers = [target.abi.call_frame_setup, target.abi.call_frame_destroy];
    let mut outgoing = 0;
    for id in function.find_all(|id| markers.contains(&function[id].opcode)) {
        let bytes = function[id].immediate(0).unwrap_or(0).cast_unsigned();
        function.begin(id);
        if function.frame.has_variable_size {
            let room = bytes
                .checked_next_multiple_of(target.stack_align())
                .unwrap_or(0);
            let request = if function[id].opcode == markers[0] {
                Request::GrowStack
            } else {
                Request::ShrinkStack
            };
            let moves = expansion::expand(
                function,
                Instruction::request(request).imm(room.cast_signed()),
            );
            function.replace(id, moves.map_err(|fault| fault.at_instruction(id))?.0);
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
    Ok(outgoing)
}

fn add_prologue_and_epilogues(function: &mut MachineFunction<'_>) -> Result<()> {
    let layout = &function.frame.layout;
    let (count, local_bytes) = (layout.saved.len(), layout.local_bytes);
    let sizes = [
        layout.size(),
        layout.saved_bytes.cast_signed(),
        local_bytes.cast_signed(),
    ];
    let ask = |request| {
        sizes
            .into_iter()
            .fold(Instruction::request(request), Instruction::imm)
    };
    let (prologue, opening_rule) = expansion::expand(function, ask(Request::Prologue))?;
    let (epilogue, closing_rule) = expansion::expand(function, ask(Request::Epilogue))?;
    // A rule for a mere part of it is not the place to look at.
    let place = |rule: Option<&'_ Heading>, request| {
        let is_whole = expansion::rule_for(function, &ask(request)).is_some();
        rule.filter(|_| is_whole).map(|it| it.location.clone())
    };
    let (opening, closing) = (
        place(opening_rule, Request::Prologue),
        place(closing_rule, Request::Epilogue),
    );

    function.line = None;
    function.insert_all(function.start_of(ENTRY_BLOCK), prologue);
    function.commit_about(None, |_| {
        let reason =
            text!("the frame holds {local_bytes} bytes, and saves {count} of the registers");
        Why::new("prologue", reason).at_any(opening.as_ref())
    });
    for exit in function.find_all(|id| function.is(id, Properties::RETURN)) {
        function.begin(exit);
        function.insert_all(function.before(exit), epilogue.clone());
        function.commit(exit, |_| {
            Why::new(
                "epilogue",
                "the frame is given back before the function is left",
            )
            .at_any(closing.as_ref())
        });
    }
    Ok(())
}
