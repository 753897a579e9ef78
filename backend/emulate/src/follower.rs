//! Turning an emulator's registers before each instruction into what each instruction wrote.

use std::ops::Range;

use dagdbg_check::{Execution, Place, Turn, Word, Write};
use dagdbg_trace::{Instruction, Item, MachineOperand, Register};
use object::Architecture;
use rustc_hash::FxHashSet;

use crate::assembly::mnemonic;
use crate::machine::Machine;
use crate::registers::Registers;

/// The mnemonics of the branches that are always taken.
const JUMPS: [&str; 6] = ["jmp", "j", "b", "b.w", "br", "ba"];

/// One of a function's instructions.
pub(crate) struct Line<'a> {
    pub(crate) item: Item,
    pub(crate) text: &'a str,
    /// What it was printed from, which tells the registers that it reads and writes.
    pub(crate) instruction: Option<&'a Instruction>,
    /// A pseudo-instruction may take several real ones.
    pub(crate) addresses: Range<u64>,
}

pub(crate) struct Follower<'a> {
    lines: &'a [Line<'a>],
    /// How many instructions after a branch run whether or not it is taken.
    delay: usize,
    /// The positions of the lines that have run.
    path: Vec<usize>,
    /// The registers before the last of them, while it runs.
    before: Option<Registers>,
    /// The registers that have been read or written.
    used: FxHashSet<Place>,
    execution: Execution,
}

impl<'a> Follower<'a> {
    pub(crate) fn new(lines: &'a [Line<'a>], machine: &Machine) -> Self {
        let has_delay = matches!(
            machine.architecture,
            Architecture::Mips | Architecture::Mips64
        );
        Self {
            lines,
            delay: has_delay.into(),
            path: Vec::new(),
            before: None,
            used: FxHashSet::default(),
            execution: Execution::default(),
        }
    }

    /// Takes the registers before an instruction, and returns whether more are wanted.
    pub(crate) fn see(&mut self, registers: Registers) -> bool {
        let counter = registers.counter;
        let position = self
            .lines
            .partition_point(|line| line.addresses.end <= counter);
        let line = self
            .lines
            .get(position)
            .filter(|it| it.addresses.contains(&counter));
        if line.is_some_and(|it| it.addresses.start != counter)
            && self.path.last() == Some(&position)
        {
            return true;
        }
        self.end_turn(Some(&registers));
        if line.is_some() {
            self.path.push(position);
            self.before = Some(registers);
        }
        !self.has_left() && self.path.len() < Execution::MAX_TURNS
    }

    /// Whether the function has started, and is now back in its caller.
    pub(crate) fn has_left(&self) -> bool {
        !self.path.is_empty() && self.before.is_none()
    }

    pub(crate) fn finish(mut self) -> Execution {
        self.end_turn(None);
        for (number, turn) in self.execution.turns.iter_mut().enumerate() {
            let (own, distance) = (self.path[number], 1 + self.delay);
            let next = self
                .path
                .get(number + distance)
                .filter(|_| self.lines[own].is_conditional());
            turn.is_taken = next.map(|next| *next != own + distance);
        }
        self.execution
    }

    fn end_turn(&mut self, after: Option<&Registers>) {
        let (Some(before), Some(position)) = (self.before.take(), self.path.last()) else {
            return;
        };
        let line = &self.lines[*position];
        for read in line.operands(false, &before) {
            if self.used.insert(read.place.clone()) {
                self.execution.start.push(read);
            }
        }
        // A result may be what its register held before, and then the log does not show it.
        let mut writes = Vec::new();
        let changed = |after: &Registers| Vec::from_iter(after.changed_since(&before).map(write));
        for write in after
            .iter()
            .flat_map(|after| line.operands(true, after).chain(changed(after)))
        {
            if !writes.contains(&write) {
                self.used.insert(write.place.clone());
                writes.push(write);
            }
        }
        self.execution.turns.push(Turn {
            item: line.item,
            writes,
            is_taken: None,
        });
    }
}

impl Line<'_> {
    /// The registers that it has as its results, or else as its inputs, with their values.
    fn operands(&self, are_results: bool, registers: &Registers) -> impl Iterator<Item = Write> {
        let operands = self.instruction.iter().flat_map(|it| &it.operands);
        operands.filter_map(move |operand| match operand {
            MachineOperand::Register(it)
                if it.is_definition == are_results && !it.prefix.contains("implicit") =>
            {
                let Register::Physical(name) = &it.register else {
                    return None;
                };
                registers.holding(name).map(write)
            }
            _ => None,
        })
    }

    fn is_conditional(&self) -> bool {
        let is_branch = |it: &str| it.starts_with(['b', 'j', 'c', 't']) && !JUMPS.contains(&it);
        self.text.contains("BB") && mnemonic(self.text).is_some_and(is_branch)
    }
}

fn write((name, value): (&str, Word)) -> Write {
    Write {
        place: Place::Register(name.into()),
        value,
    }
}
