//! One run of a function, instruction by instruction, from the emulator's log of its registers.

use std::ops::Range;

use dagdbg_check::trial::{Ending, Observed};
use dagdbg_check::{Execution, Inputs, Word};
use dagdbg_ir::FunctionId;
use dagdbg_llc::Cancel;
use dagdbg_trace::{FunctionTrace, Instruction, Item, State};
use rustc_hash::FxHashMap;

use super::Bench;
use super::compiling::symbol_of;
use super::running::Session;
use crate::assembly::{self, mnemonic};
use crate::follower::{Follower, Line};
use crate::runner::NEVER_ENDS;

impl Bench {
    /// Runs the assembly with which a function's trace ends, on one input. Only what it writes to
    /// registers is seen.
    pub fn execute(
        &self,
        function: FunctionId,
        trace: &FunctionTrace,
        inputs: &Inputs,
        cancel: &Cancel,
    ) -> Result<Execution, String> {
        let (whole, machine) = (self.compiled.assembly(cancel)?, &self.tools.machine);
        let (text, mnemonics) =
            assembly::labelled(&whole, &symbol_of(&self.module, function), machine.prefix());
        let mut lines = instructions(trace);
        let shown = lines.iter().filter_map(|line| mnemonic(line.text));
        if lines.is_empty() || !shown.eq(mnemonics) {
            return Err("the module gives the function other code than is shown".to_owned());
        }
        let object = self.tools.assemble(text.as_bytes(), cancel)?;
        let bench = self.relinked(&object, machine.helper_levels()[0], cancel)?;
        let address = |number| {
            let address = bench
                .executable
                .binary
                .symbols
                .get(&assembly::label(number));
            address.copied().ok_or("its instructions have no addresses")
        };
        for (number, line) in lines.iter_mut().enumerate() {
            line.addresses = address(number)?..address(number + 1)?;
        }
        bench.follow(function, &lines, inputs, cancel)
    }

    fn follow(
        &self,
        function: FunctionId,
        lines: &[Line<'_>],
        inputs: &Inputs,
        cancel: &Cancel,
    ) -> Result<Execution, String> {
        let trial = self.reference.trial(function, inputs)?;
        let (session, trials) = (
            Session::new(self, function, cancel)?,
            std::slice::from_ref(&trial),
        );
        let stub = |call: &_| session.stub(call);
        let observed = session.observe(session.entry, trials, &stub)?.remove(0);
        let script = session.script(session.entry, trials, &stub)?;

        // What the last instruction writes shows only back in the caller.
        let own = lines[0].addresses.start..lines[lines.len() - 1].addresses.end;
        let watched = [own, self.extent(session.entry.caller)];
        let mut follower = Follower::new(lines, &self.tools.machine);
        let (binary, mut visit) = (&self.executable.binary, |it| follower.see(it));
        self.tools
            .runner
            .step(binary, &script.bytes, &watched, &mut visit, cancel)?;

        let has_returned = follower.has_left();
        let mut execution = follower.finish();
        execution.is_cut_short = match &observed.ending {
            Ending::Returned(_) => !has_returned,
            Ending::InCall => false,
            Ending::Crashed(how) => how == NEVER_ENDS,
        };
        execution.inputs = self.reference.drawn(function, inputs);
        execution.ending = ending(&observed);
        let mismatch = self.reference.confirm(function, &trial, &observed);
        execution.difference = mismatch.map(|it| it.difference);
        Ok(execution)
    }

    /// The code of the harness's function at an address.
    fn extent(&self, function: u64) -> Range<u64> {
        let executable = &self.executable;
        let own = executable
            .binary
            .symbols
            .iter()
            .filter(|(name, _)| name.starts_with("dagdbg."));
        let (start, starts) = (
            executable.code_of(function),
            own.map(|(_, at)| executable.code_of(*at)),
        );
        start..starts.filter(|it| *it > start).min().unwrap_or(u64::MAX)
    }
}

/// The lines of a trace's assembly that are instructions, as yet without addresses.
fn instructions(trace: &FunctionTrace) -> Vec<Line<'_>> {
    let [.., code, last] = &trace.stages[..] else {
        return Vec::new();
    };
    let State::Assembly(lines) = &last.state else {
        return Vec::new();
    };
    let mut by_item: FxHashMap<Item, &Instruction> = FxHashMap::default();
    if let State::Machine(code) = &code.state {
        by_item.extend(
            code.instructions()
                .map(|(_, it)| (Item::Instruction(it.id), &**it)),
        );
    }
    // Of a pseudo's several lines, only the last is sure to write its result.
    let lines_by_item: FxHashMap<_, _> =
        last.links.iter().map(|link| (link.from, link.to)).collect();
    let by_line: FxHashMap<_, _> = by_item
        .iter()
        .filter_map(|(item, it)| Some((*lines_by_item.get(item)?, *it)))
        .collect();
    let shown = (0..)
        .zip(lines)
        .filter(|(_, line)| mnemonic(&line.text).is_some());
    let lines = shown.map(|(position, line)| {
        let item = Item::AssemblyLine(position);
        Line {
            item,
            text: &line.text,
            instruction: by_line.get(&item).copied(),
            addresses: 0..0,
        }
    });
    lines.collect()
}

fn ending(observed: &Observed) -> String {
    match &observed.ending {
        Ending::Returned(value) if value.is_empty() => "returns".to_owned(),
        Ending::Returned(value) => {
            format!(
                "returns {}",
                Vec::from_iter(value.iter().map(Word::to_string)).join(", ")
            )
        }
        Ending::InCall => format!(
            "ends in a call to {}",
            observed.calls.last().map_or("", |it| &it.name)
        ),
        Ending::Crashed(how) => how.clone(),
    }
}
