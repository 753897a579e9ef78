//! One run of a function, instruction by instruction, from the emulator's log of its registers.

use std::ops::Range;

use dagdbg_check::trial::{Ending, Observed, Trial};
use dagdbg_check::{Execution, Inputs, Place, Turn, Word, Write};
use dagdbg_ir::FunctionId;
use dagdbg_llc::Cancel;
use dagdbg_trace::{AssemblyLine, Item};

use super::running::Session;
use super::{Bench, name_of};
use crate::assembly::{self, mnemonic};
use crate::registers::Registers;

/// The mnemonics of the branches that are always taken.
const JUMPS: [&str; 6] = ["jmp", "j", "b", "b.w", "br", "ba"];

/// One of a function's instructions.
struct Line<'a> {
    /// Its position among the function's lines of assembly.
    position: u32,
    text: &'a str,
    /// A pseudo-instruction may take several real ones.
    addresses: Range<u64>,
}

/// Turns the moments of a log into turns.
struct Follower<'a> {
    lines: &'a [Line<'a>],
    /// The line that is running, and the registers before it.
    current: Option<(usize, Registers)>,
    /// What registers have been written so far.
    written: Vec<Place>,
    first: Option<Registers>,
    execution: Execution,
    has_left: bool,
}

impl Bench {
    /// Runs a function whose assembly is `lines` on one input. Only what it writes to registers is
    /// seen.
    pub fn execute(
        &self,
        function: FunctionId,
        lines: &[AssemblyLine],
        inputs: &Inputs,
        cancel: &Cancel,
    ) -> Result<Execution, String> {
        let whole = self.assembly(cancel)?;
        let (text, mnemonics) = assembly::labelled(
            &whole,
            &name_of(&self.module, function),
            self.tools.machine.prefix(),
        );
        let shown = (0..)
            .zip(lines)
            .filter(|(_, line)| mnemonic(&line.text).is_some());
        let shown = Vec::from_iter(shown);
        if !shown
            .iter()
            .map(|(_, line)| mnemonic(&line.text))
            .eq(mnemonics.iter().copied().map(Some))
        {
            return Err("the module gives the function other code than is shown".to_owned());
        }
        let object = self.tools.assemble(text.as_bytes(), cancel)?;
        let bench = self.relinked(object, self.tools.machine.helper_levels()[0], cancel)?;
        let address = |number| {
            bench
                .executable
                .binary
                .symbols
                .get(&assembly::label(number))
                .copied()
        };
        let lines = shown.iter().enumerate().map(|(number, (position, line))| {
            let addresses = address(number)?..address(number + 1)?;
            Some(Line {
                position: *position,
                text: &line.text,
                addresses,
            })
        });
        let lines = lines
            .collect::<Option<Vec<_>>>()
            .filter(|it| !it.is_empty());
        bench.follow(
            function,
            &lines.ok_or("its instructions have no addresses")?,
            inputs,
            cancel,
        )
    }

    fn follow(
        &self,
        function: FunctionId,
        lines: &[Line<'_>],
        inputs: &Inputs,
        cancel: &Cancel,
    ) -> Result<Execution, String> {
        let trial = self.reference.trial(function, inputs)?;
        let trials = std::slice::from_ref(&trial);
        let session = Session::new(self, function, cancel)?;
        let observed = session
            .observe(session.entry, trials, &|call| session.stub(call))?
            .remove(0);
        let script = session.script(session.entry, trials, &|call| session.stub(call))?;

        // What the last instruction writes shows only back in the caller.
        let binary = &self.executable.binary;
        let next_symbol = binary
            .symbols
            .iter()
            .filter(|(name, at)| name.starts_with("dagdbg.") && **at > session.entry.caller);
        let caller = session.entry.caller..next_symbol.map(|(_, at)| *at).min().unwrap_or(u64::MAX);
        let own = lines[0].addresses.start..lines[lines.len() - 1].addresses.end;
        let mut follower = Follower::new(lines);
        let mut visit = |registers| follower.see(registers);
        self.tools
            .runner
            .step(binary, &script.bytes, &[own, caller], &mut visit, cancel)?;

        let mut execution = follower.finish(&observed);
        execution.inputs = self.reference.drawn(function, inputs);
        execution.ending = ending(&trial, &observed);
        execution.difference = self
            .reference
            .confirm(function, &trial, &observed)
            .map(|it| it.difference);
        Ok(execution)
    }
}

impl<'a> Follower<'a> {
    fn new(lines: &'a [Line<'a>]) -> Self {
        Self {
            lines,
            current: None,
            written: Vec::new(),
            first: None,
            execution: Execution::default(),
            has_left: false,
        }
    }

    /// Takes the registers before an instruction, and returns whether more are wanted.
    fn see(&mut self, registers: Registers) -> bool {
        let counter = registers.counter;
        let next = self
            .lines
            .partition_point(|line| line.addresses.end <= counter);
        let next = self
            .lines
            .get(next)
            .filter(|it| it.addresses.contains(&counter))
            .map(|_| next);
        let is_within = |(current, _): &(usize, _)| {
            next == Some(*current) && counter != self.lines[*current].addresses.start
        };
        if self.current.as_ref().is_some_and(is_within) {
            return true;
        }
        if let Some((current, before)) = self.current.take() {
            self.add_turn(current, &before, Some((next, &registers)));
            self.has_left = next.is_none();
        }
        if let Some(next) = next {
            self.first.get_or_insert_with(|| registers.clone());
            self.current = Some((next, registers));
        }
        !self.has_left && self.execution.turns.len() + 1 < Execution::MAX_TURNS
    }

    /// `after` has the line that runs next, if it is the function's, and the registers then.
    fn add_turn(
        &mut self,
        current: usize,
        before: &Registers,
        after: Option<(Option<usize>, &Registers)>,
    ) {
        let line = &self.lines[current];
        let changed = after
            .iter()
            .flat_map(|(_, after)| after.changed_since(before));
        let mut writes = Vec::from_iter(changed.map(|(name, value)| write(name, value)));
        let named = Vec::from_iter(registers_in(line.text, before));
        let is_named = |write: &Write| named.iter().any(|it| it.place == write.place);
        writes.sort_by_key(|write| !is_named(write));

        // A register that is named before anything has written it holds what the caller gave.
        for read in &named {
            let is_result = writes.iter().any(|it| it.place == read.place)
                && named.iter().filter(|it| it.place == read.place).count() == 1
                && named.len() > 2;
            if !self.written.contains(&read.place) && !is_result {
                self.execution.start.push(read.clone());
                self.written.push(read.place.clone());
            }
        }
        for write in &writes {
            if !self.written.contains(&write.place) {
                self.written.push(write.place.clone());
            }
        }
        let is_conditional = line.text.contains("BB")
            && mnemonic(line.text)
                .is_some_and(|it| !JUMPS.contains(&it) && it.starts_with(['b', 'j', 'c', 't']));
        let is_taken = after
            .filter(|_| is_conditional)
            .map(|(next, _)| next != Some(current + 1));
        let item = Item::AssemblyLine(line.position);
        self.execution.turns.push(Turn {
            item,
            writes,
            is_taken,
        });
    }

    fn finish(mut self, observed: &Observed) -> Execution {
        if let Some((current, before)) = self.current.take() {
            self.add_turn(current, &before, None);
        }
        let has_ended_elsewhere = match &observed.ending {
            Ending::Returned(_) => false,
            Ending::InCall => true,
            Ending::Crashed(how) => how != crate::runner::NEVER_ENDS,
        };
        self.execution.is_cut_short = !self.has_left && !has_ended_elsewhere;
        self.execution
    }
}

fn write(name: &str, value: Word) -> Write {
    Write {
        place: Place::Register(name.into()),
        value,
    }
}

/// The registers that a line names as the emulator does, with their values.
fn registers_in(line: &str, registers: &Registers) -> impl Iterator<Item = Write> {
    let words = line
        .split(|it: char| !it.is_alphanumeric())
        .filter(|it| !it.is_empty());
    words
        .skip(1)
        .filter_map(|name| Some(write(name, registers.get(name)?)))
}

fn ending(trial: &Trial, observed: &Observed) -> String {
    match &observed.ending {
        Ending::Returned(value) if value.is_empty() => "returns".to_owned(),
        Ending::Returned(value) => {
            format!(
                "returns {}",
                Vec::from_iter(value.iter().map(Word::to_string)).join(", ")
            )
        }
        Ending::InCall => {
            let name = observed
                .calls
                .last()
                .map(|it| &it.name)
                .or(trial.calls.last().map(|it| &it.name));
            format!("ends in a call to {}", name.map_or("", |it| it.as_str()))
        }
        Ending::Crashed(how) => how.clone(),
    }
}
