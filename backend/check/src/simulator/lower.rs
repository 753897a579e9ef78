//! Turns one function's machine code into steps, by the meanings of its instructions.

mod control;
mod operand;
mod term;

use std::sync::Arc;

use dagdbg_ir::FunctionId;
use dagdbg_trace::{
    BlockNumber, Instruction, MachineBlock, MachineFunction, MachineOperand, Name, Semantics,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Simulator;
use super::code::{Action, Bits, Cell, Choice, Code, Halt, Position, Row, Step, Target};
use crate::operation::Operation;
use crate::program::Stop;
use crate::word::Sign::Unsigned;
use term::Item;

/// How far a function's frame has got.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Frame {
    /// Its prologue and its epilogues are there.
    Made,
    /// They are not, so the simulator does their work. It holds the stack pointer at the entry.
    Missing(u64),
}

struct Lowering<'l> {
    simulator: &'l Simulator<'l>,
    code: &'l mut Code,
    id: FunctionId,
    function: &'l MachineFunction,
    frame: Frame,
    /// The address and the size of each of the frame's objects, by its index.
    objects: FxHashMap<i32, (u64, u64)>,
    /// The address of each jump table, by its number.
    tables: FxHashMap<u32, u64>,
    /// The addresses that stand for blocks, and the branches that go to blocks.
    labels: FxHashMap<BlockNumber, u64>,
    branches: Vec<(Position, BlockNumber)>,
    /// Every instruction uses the same temporaries.
    temporaries: Vec<Cell>,
    now: Underway,
    /// What the last instruction has left for the end of its delay slot: the way on, and its return address.
    delayed: Option<(Leaving, Option<u64>)>,
}

/// What is known of the instruction that is being lowered.
#[derive(Default)]
struct Underway {
    temporaries: usize,
    /// All of a meaning reads the registers as they were, so what changes them waits until here.
    writes: SmallVec<[(Bits, Bits); 2]>,
    flags: Option<Action>,
    leaving: Option<Leaving>,
    next_address: Option<u64>,
    /// Whether it says that it writes the flags.
    defines_flags: bool,
    /// The cells that are known to hold floats.
    floats: SmallVec<[Cell; 2]>,
    /// Whether the next instruction runs before it leaves.
    has_slot: bool,
}

#[derive(Clone, Copy)]
enum Leaving {
    Branch(Cell, BlockNumber),
    Jump(Cell),
    Trap,
}

/// Adds a function to `code`, and returns where it starts.
pub(super) fn lower(
    simulator: &Simulator<'_>,
    code: &mut Code,
    (id, function): (FunctionId, &MachineFunction),
    frame: Frame,
) -> Result<Position, Stop> {
    let start = code.steps.len();
    code.virtuals.clear();
    let mut lowering = Lowering {
        simulator,
        code,
        id,
        function,
        frame,
        objects: FxHashMap::default(),
        tables: FxHashMap::default(),
        labels: FxHashMap::default(),
        branches: Vec::new(),
        temporaries: Vec::new(),
        now: Underway::default(),
        delayed: None,
    };
    lowering.lay_out_frame();
    lowering.name_labels()?;
    lowering.lay_out_tables()?;
    lowering.blocks()?;
    Ok(start)
}

fn is_phi(instruction: &Instruction) -> bool {
    instruction.opcode == "PHI"
}

impl Lowering<'_> {
    fn blocks(&mut self) -> Result<(), Stop> {
        let has_phis = self.function.instructions().any(|(_, it)| is_phi(it));
        let mut starts = FxHashMap::default();
        for block in &self.function.blocks {
            starts.insert(block.header.number, self.code.steps.len());
            let chosen = if has_phis {
                self.enter(block)?
            } else {
                Vec::new()
            };
            let mut chosen = chosen.into_iter();
            for (position, instruction) in block.instructions.iter().enumerate() {
                let next = block.instructions.get(position + 1);
                let has_slot = next.is_some_and(|it| it.flags == Instruction::IN_DELAY_SLOT);
                self.row(
                    instruction,
                    is_phi(instruction).then(|| chosen.next()).flatten(),
                    has_slot,
                );
            }
        }
        let end = self.code.steps.len();
        self.halt(Halt::Crash("runs on past its last instruction"));
        let start_of = |block| starts.get(&block).copied().unwrap_or(end);
        for (block, address) in self.labels.drain() {
            self.code
                .targets
                .insert(address, Target::Block(start_of(block)));
        }
        for (position, block) in self.branches.drain(..) {
            if let Action::Branch(_, to) = &mut self.code.steps[position].action {
                *to = start_of(block);
            }
        }
        Ok(())
    }

    /// A block's PHIs read all at once, so each gets its value in a cell of its own first.
    fn enter(&mut self, block: &MachineBlock) -> Result<Vec<Cell>, Stop> {
        let mut choices = Vec::new();
        for phi in block.instructions.iter().filter(|it| is_phi(it)) {
            let mut from = Vec::new();
            for pair in phi.operands.get(1..).unwrap_or_default().chunks(2) {
                if let [
                    MachineOperand::Register(value),
                    MachineOperand::Block(block),
                ] = pair
                {
                    from.push((*block, self.register(value)?.cell));
                }
            }
            let to = self.code.new_cell();
            choices.push(Choice { to, from });
        }
        let cells = choices.iter().map(|it| it.to).collect();
        self.push(Action::Enter(
            block.header.number,
            self.code.choices.len() as u32,
        ));
        self.code.choices.push(choices);
        Ok(cells)
    }

    fn row(&mut self, instruction: &Arc<Instruction>, chosen: Option<Cell>, has_slot: bool) {
        let start = self.code.steps.len();
        let delayed = self.delayed.take();
        self.now = Underway {
            has_slot,
            ..Underway::default()
        };
        match self.instruction(instruction, chosen) {
            Ok(()) => self.finish(start),
            // It only matters if it is reached.
            Err(stop) => {
                self.code.steps.truncate(start);
                self.halt(Halt::Unknown(match stop {
                    Stop::Unknown(what) if !what.is_empty() => what,
                    _ => format!("{}, whose meaning is not known", instruction.opcode).into(),
                }));
            }
        }
        if let Some((leaving, next_address)) = delayed {
            self.now.next_address = next_address;
            self.leave(leaving);
        }
        if self.code.steps.len() == start {
            self.push(Action::Nothing);
        }
        let end = self.code.steps.len();
        self.code.steps[end - 1].is_last = true;
        if let Some(address) = self.now.next_address {
            self.code.targets.insert(address, Target::AfterCall(end));
        }
        self.code.rows.push(Row {
            instruction: instruction.clone(),
            function: self.id,
            steps: start..end,
        });
    }

    fn instruction(&mut self, instruction: &Instruction, chosen: Option<Cell>) -> Result<(), Stop> {
        let mut written = SmallVec::<[Bits; 4]>::new();
        for operand in &instruction.operands {
            match operand {
                MachineOperand::Register(it) if it.is_definition => {
                    written.push(self.register(it)?)
                }
                _ => {}
            }
        }
        self.now.defines_flags = written.iter().any(|it| it.cell == self.code.flags);
        let (results, implicit) = written
            .split_at_checked(instruction.results)
            .ok_or_else(unreadable)?;
        let inputs = &instruction.operands[instruction.results..];
        match (instruction.opcode.as_str(), results, chosen) {
            (_, &[to], Some(cell)) => self.now.writes.push((to, Bits { cell, ..to })),
            ("COPY", &[to], _) => {
                let from = self.operand(inputs.first().ok_or_else(unreadable)?, None)?;
                let from = self.value(&from, Some(to.width))?;
                self.now.writes.push((to, from));
            }
            ("IMPLICIT_DEF", ..) => {}
            // Without any text, it only keeps the compiler from knowing something.
            ("INLINEASM", ..) if inputs.first().is_some_and(|it| it.to_string() == "&\"\"") => {
                return Ok(());
            }
            ("INLINEASM", ..) => return Err(Stop::unknown("inline assembly")),
            (name, ..) => {
                let semantics = self.simulator.semantics(name).ok_or_else(unreadable)?;
                self.meaning(semantics, results, inputs)?;
            }
        }
        // What a call or a change of the stack writes is up to the convention.
        let is_call = self.now.leaving.is_some();
        let stack_pointer = self.simulator.stack_pointer().cell;
        let others = implicit
            .iter()
            .filter(|it| !is_call && it.cell != stack_pointer);
        for register in results.iter().chain(others) {
            let is_set = self
                .now
                .writes
                .iter()
                .any(|(to, _)| to.cell == register.cell)
                || (register.cell == self.code.flags && self.now.flags.is_some());
            if !is_set {
                let noise = self.temporary(register.width);
                self.push(Action::Spoil(noise));
                self.now.writes.push((*register, noise));
            }
        }
        Ok(())
    }

    fn meaning(
        &mut self,
        semantics: &Semantics,
        results: &[Bits],
        operands: &[MachineOperand],
    ) -> Result<(), Stop> {
        let operands = operands
            .get(..semantics.inputs.len())
            .ok_or_else(unreadable)?;
        let inputs = operands.iter().zip(&semantics.inputs);
        let inputs = inputs.map(|(operand, input)| self.operand(operand, Some(input.kind)));
        let inputs: SmallVec<[Item; 4]> = inputs.collect::<Result<_, _>>()?;
        for (term, to) in semantics.results.iter().zip(results) {
            let result = self.result(term, to.width, &inputs)?;
            self.now.writes.push((*to, result));
        }
        let mut effects = semantics.effects.iter();
        effects.try_for_each(|term| self.term(term, None, &inputs).map(drop))
    }

    /// Adds the steps that had to wait.
    fn finish(&mut self, start: Position) {
        let mut writes = std::mem::take(&mut self.now.writes);
        writes.retain(|(to, _)| !self.simulator.is_constant(to.cell));
        let is_alone =
            self.now.flags.is_none() && self.now.leaving.is_none() && self.code.steps.len() > start;
        if let (&[(to, from)], true) = (&writes[..], is_alone)
            && self.retarget(from, to)
        {
            return;
        }
        // One write must not change what another, or a jump, is about to read.
        if writes.len() + usize::from(self.now.leaving.is_some()) > 1 {
            for (_, from) in &mut writes {
                *from = self.kept(*from);
            }
            if let Some(Leaving::Jump(cell) | Leaving::Branch(cell, _)) = self.now.leaving {
                let kept = self.kept(Bits { cell, width: 64 }).cell;
                if let Some(Leaving::Jump(cell) | Leaving::Branch(cell, _)) = &mut self.now.leaving
                {
                    *cell = kept;
                }
            }
        }
        if let Some(flags) = self.now.flags {
            self.push(flags);
        }
        for (to, from) in writes {
            self.compute_into(to, Operation::Resize(Unsigned), &[from]);
        }
        match self.now.leaving {
            Some(leaving) if self.now.has_slot => self.delay(leaving),
            Some(leaving) => self.leave(leaving),
            None => {}
        }
    }

    /// Where it goes is settled now, whatever the slot then does to registers and temporaries.
    fn delay(&mut self, mut leaving: Leaving) {
        if let Leaving::Jump(cell) | Leaving::Branch(cell, _) = &mut leaving {
            let [from, to] = [*cell, self.code.new_cell()].map(|cell| Bits { cell, width: 64 });
            self.compute_into(to, Operation::Resize(Unsigned), &[from]);
            *cell = to.cell;
        }
        self.delayed = Some((leaving, self.now.next_address.take()));
    }

    fn leave(&mut self, leaving: Leaving) {
        match leaving {
            Leaving::Branch(condition, block) => {
                self.branches.push((self.code.steps.len(), block));
                self.push(Action::Branch(condition, 0));
            }
            Leaving::Jump(address) => self.push(Action::Jump(address)),
            Leaving::Trap => self.halt(Halt::Crash("traps")),
        }
    }

    /// Lets the last step write a register directly, if all that it writes now is `from`.
    fn retarget(&mut self, from: Bits, register: Bits) -> bool {
        let is_temporary = self.temporaries.contains(&from.cell);
        match self.code.steps.last_mut().map(|step| &mut step.action) {
            Some(Action::Compute { to, .. } | Action::Load { to, .. })
                if *to == from.cell && is_temporary && from.width <= register.width =>
            {
                *to = register.cell;
                true
            }
            _ => false,
        }
    }

    /// The same value, in a cell that no write to a register changes.
    fn kept(&mut self, value: Bits) -> Bits {
        match self.temporaries.contains(&value.cell) {
            true => value,
            false => self.compute(Operation::Resize(Unsigned), value.width, &[value]),
        }
    }

    fn temporary(&mut self, width: u32) -> Bits {
        if self.now.temporaries == self.temporaries.len() {
            self.temporaries.push(self.code.new_cell());
        }
        self.now.temporaries += 1;
        let cell = self.temporaries[self.now.temporaries - 1];
        Bits { cell, width }
    }

    fn compute(&mut self, operation: Operation, width: u32, operands: &[Bits]) -> Bits {
        let to = self.temporary(width);
        self.compute_into(to, operation, operands);
        to
    }

    fn compute_into(&mut self, to: Bits, operation: Operation, operands: &[Bits]) {
        let zero = self.code.constant(0);
        self.push(Action::Compute {
            operation,
            to: to.cell,
            width: to.width as u8,
            operands: std::array::from_fn(|at| operands.get(at).map_or(zero, |it| it.cell)),
            widths: std::array::from_fn(|at| operands.get(at).map_or(0, |it| it.width as u8)),
        });
    }

    fn push(&mut self, action: Action) {
        self.code.steps.push(Step {
            action,
            is_last: false,
        });
    }

    fn halt(&mut self, halt: Halt) {
        self.push(Action::Stop(self.code.stops.len() as u32));
        self.code.stops.push(halt);
    }
}

/// For a meaning that does not fit its instruction, or uses what is not known. The instruction's
/// name is put in later.
fn unreadable() -> Stop {
    Stop::Unknown(Name::default())
}
