//! Runs code one instruction at a time, and keeps what each wrote.

use dagdbg_ir::FunctionId;
use dagdbg_trace::{
    FunctionTrace, Home, Item, MachineOperand, Moment, Name, Register, RegisterId, RegisterOperand,
    State,
};
use rustc_hash::FxHashMap;

use super::Simulator;
use super::code::{Action, Bits, Row};
use super::judge::{Stages, not_known};
use super::passing::Taken;
use super::replay::Replay;
use super::session::{Failure, Session, argument_homes};
use crate::execution::{Execution, Place, Turn, Write};
use crate::inputs::Inputs;
use crate::trial::{Ending, Trial};
use crate::word::Word;

type Watched<'s, 'i> = Session<'s, 'i, Replay<'s>>;

impl Watched<'_, '_> {
    /// After each instruction, `look` gets its row and what the processor's registers held before.
    /// Once it returns false, the rest runs unwatched.
    pub(super) fn watch(
        &mut self,
        trial: &Trial,
        mut look: impl FnMut(&Self, usize, &[u64]) -> bool,
    ) -> Result<Taken, Failure> {
        self.enter(&trial.arguments)?;
        let count = self.simulator.processor.registers.len();
        loop {
            let (before, executed) = (self.machine.cells[..count].to_vec(), self.machine.executed);
            self.machine.stores = Some(Vec::new());
            let outcome = self.advance(1);
            let has_run = self.machine.executed > executed || outcome.is_err();
            let row = self
                .loaded
                .code
                .row_at(self.machine.last)
                .filter(|_| has_run);
            let goes_on = row.is_none_or(|row| look(self, row, &before));
            self.machine.stores = None;
            match outcome? {
                Some(result) => return Ok(result),
                None if !goes_on => return self.finish(),
                None => {}
            }
        }
    }
}

impl Simulator<'_> {
    /// Runs the machine code or the assembly that a trace has at some moment, or says why it cannot.
    pub fn execute(
        &self,
        function: FunctionId,
        trace: &FunctionTrace,
        moment: Moment,
        inputs: &Inputs,
    ) -> Result<Execution, String> {
        let stage = trace
            .stages
            .get(moment.stage)
            .ok_or("there is no such stage")?;
        let is_assembly = matches!(stage.state, State::Assembly(_));
        let stages = Stages {
            simulator: self,
            function,
            trace,
        };
        let trial = self.reference.trial(function, inputs)?;
        let mut loaded = stages.load(if is_assembly {
            Moment::after(moment.stage - 1)
        } else {
            moment
        })?;
        let links = stage.links.iter().rev().filter(|_| is_assembly);
        let scribe = Scribe {
            trial: &trial,
            lines: is_assembly.then(|| links.map(|it| (it.from, it.to)).collect()),
        };
        let mut execution = Execution {
            inputs: self.reference.drawn(function, inputs),
            ..Execution::default()
        };
        let mut entered = Session::of_trial(self, &mut loaded, &trial);
        if entered.enter(&trial.arguments).is_ok() {
            execution.start = scribe.start(&mut entered);
        }
        let mut session = Session::of_trial(self, &mut loaded, &trial);
        let ending = session.watch(&trial, |session, row, _| {
            execution.is_cut_short = execution.turns.len() == Execution::MAX_TURNS;
            let turn = scribe.turn(session, &session.loaded.code.rows[row]);
            execution
                .turns
                .extend(turn.filter(|_| !execution.is_cut_short));
            !execution.is_cut_short
        });
        let observed = session.conclude(ending).map_err(not_known)?.observed;
        let mismatch = self.reference.confirm(function, &trial, &observed);
        execution.difference = mismatch.map(|it| it.difference);
        execution.ending = match (&observed.ending, observed.calls.last()) {
            (Ending::Returned(words), _) if words.is_empty() => "returns".to_owned(),
            (Ending::Returned(words), _) => format!(
                "returns {}",
                Vec::from_iter(words.iter().map(Word::to_string)).join(", ")
            ),
            (Ending::Crashed(what), _) => what.clone(),
            (Ending::InCall, call) => format!("ends in {}", call.map_or("a call", |it| &it.name)),
        };
        Ok(execution)
    }
}

/// Puts what happens in the words of the code that is shown.
struct Scribe<'s> {
    trial: &'s Trial,
    /// The line of each instruction, if assembly is shown.
    lines: Option<FxHashMap<Item, Item>>,
}

impl Scribe<'_> {
    fn start(&self, session: &mut Watched<'_, '_>) -> Vec<Write> {
        let (simulator, processor) = (session.simulator, session.simulator.processor);
        let base = session.machine.read(simulator.stack_pointer()) + simulator.pushed_bytes();
        let slots =
            Vec::from_iter(argument_homes(&session.loaded.interface).map(|it| (it.home, it.width)));
        let stack_pointer = (
            Home::Register(processor.stack_pointer),
            simulator.stack_pointer().width,
        );
        let write = |(home, width): (Home, u32)| match home {
            Home::Register(id) => self.whole_register(session, id),
            Home::Stack(offset) => Write {
                place: self.memory(session, base + offset),
                value: session.machine.ram.load(base + offset, (width / 8).into()),
            },
        };
        slots
            .into_iter()
            .chain([stack_pointer])
            .map(write)
            .collect()
    }

    fn turn(&self, session: &Watched<'_, '_>, row: &Row) -> Option<Turn> {
        let (code, machine) = (&session.loaded.code, &session.machine);
        let item = Item::Instruction(row.instruction.id);
        let actions = || code.steps[row.steps.clone()].iter().map(|it| it.action);
        // Nothing is known of flags that an instruction merely says that it writes.
        let spoils = actions().any(|it| matches!(it, Action::Spoil(_)));
        let is_shown = |bits: &Bits| {
            !(session.simulator.is_constant(bits.cell) || (spoils && bits.cell == code.flags))
        };
        let write = |operand: &RegisterOperand| {
            let bits = session.simulator.register(code, operand).filter(is_shown)?;
            let mut write = match &operand.register {
                Register::Physical(name) => {
                    self.whole_register(session, *session.simulator.registers.get(name.as_str())?)
                }
                register => Write {
                    place: Place::Register(register.to_string().into()),
                    value: Word::new(bits.width, machine.read(bits)),
                },
            };
            if row.instruction.opcode == "IMPLICIT_DEF" {
                write.value = Word::undef(write.value.width(), 0);
            }
            Some(write)
        };
        let registers = row
            .instruction
            .operands
            .iter()
            .filter_map(|operand| match operand {
                MachineOperand::Register(it) if it.is_definition => write(it),
                _ => None,
            });
        let stores = machine
            .stores
            .iter()
            .flatten()
            .map(|(address, word)| Write {
                place: self.memory(session, *address),
                value: word.clone(),
            });
        let mut writes = Vec::from_iter(registers);
        let is_call = actions().any(|it| matches!(it, Action::Jump(_)));
        let position = row.instruction.results.min(writes.len());
        writes.splice(position..position, stores.filter(|_| !is_call));
        let is_conditional = actions()
            .any(|it| matches!(it, Action::Branch(cell, _) if code.cells[cell.0 as usize] == 0));
        Some(Turn {
            item: self
                .lines
                .as_ref()
                .map_or(Some(item), |lines| lines.get(&item).copied())?,
            writes,
            is_taken: is_conditional.then_some(machine.has_branched),
        })
    }

    /// A write to a part shows as one to the whole, so that no other name keeps an old value.
    fn whole_register(&self, session: &Watched<'_, '_>, id: RegisterId) -> Write {
        let registers = &session.simulator.processor.registers;
        let whole = registers[id.0].whole;
        let (info, bits) = (&registers[whole.0], session.simulator.bits(whole));
        let name = match self.lines {
            Some(_) => info.assembly_name.clone(),
            None => Register::Physical(info.name.clone()).to_string().into(),
        };
        Write {
            place: Place::Register(name),
            value: Word::new(bits.width, session.machine.read(bits)),
        }
    }

    fn memory(&self, session: &Watched<'_, '_>, address: u64) -> Place {
        let mut objects = session.loaded.code.objects.iter();
        let object = objects.find(|(start, (size, _))| (**start..*start + size).contains(&address));
        let object =
            object.map(|(start, (_, it))| (it.to_string().into(), (address - start).cast_signed()));
        let mut regions = self.trial.memory.iter();
        let region = regions
            .rfind(|it| (it.address..it.address + it.before.len() as u64).contains(&address));
        let region = region.map(|it| {
            (
                it.place.0.clone(),
                it.place.1 + (address - it.address).cast_signed(),
            )
        });
        let stack = &session.simulator.reference.image.stack;
        let in_frame = stack.contains(&address).then(|| {
            (
                "first sp".into(),
                address
                    .wrapping_sub(session.loaded.entry(session.simulator))
                    .cast_signed(),
            )
        });
        let name: Name = match object.or(region).or(in_frame) {
            Some((name, 0)) => name,
            Some((name, offset)) => format!("{name}{offset:+}").into(),
            None => format!("{address:#x}").into(),
        };
        Place::Memory(address, name)
    }
}
