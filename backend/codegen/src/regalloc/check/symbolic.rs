//! Runs machine code on symbols, one block at a time.

use std::ops::Range;

use dagdbg_trace::{BlockNumber, InstructionId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::description::Properties;
use crate::expansion::slot_accesses;
use crate::machine::{FrameIndex, Instruction, MachineFunction, Operand, Reg};
use crate::opcode::{MachineOpcode, Request};
use crate::types::bits_of;

/// Where a value can be kept.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Place {
    /// A physical one is whole.
    Register(Reg),
    SpillSlot(FrameIndex),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Symbol {
    /// What the place held when the block was entered.
    OnEntry(Place),
    /// What the instruction wrote to the register operand of this position.
    Result(InstructionId, usize),
    /// A number from [`Constants`].
    Constant(usize),
    Clobbered,
}

#[derive(Clone, Copy)]
pub(super) struct Value {
    pub(super) symbol: Symbol,
    /// How many of its low bits are there.
    pub(super) bits: u32,
}

/// Numbers the instructions that give the same result anywhere, by their opcode and inputs.
#[derive(Default)]
pub(super) struct Constants<'f>(FxHashMap<(MachineOpcode, &'f [Operand]), usize>);

pub(super) struct Machine<'f, 'a> {
    function: &'f MachineFunction<'a>,
    /// The stack objects that are not spill slots. `None` is all of them.
    own_objects: Option<FxHashSet<FrameIndex>>,
    /// What each block has left in each place that it writes, and after how many calls.
    written: FxHashMap<(BlockNumber, Place), (Value, u32)>,
    /// For each place, a range of block numbers that includes all that write it.
    writers: FxHashMap<Place, Range<u32>>,
    /// By block: how many calls it has made.
    calls: Vec<u32>,
}

impl From<Place> for Symbol {
    fn from(place: Place) -> Self {
        Self::OnEntry(place)
    }
}

impl<'f, 'a> Machine<'f, 'a> {
    pub(super) fn without_spill_slots(function: &'f MachineFunction<'a>) -> Self {
        Self {
            function,
            own_objects: None,
            written: FxHashMap::default(),
            writers: FxHashMap::default(),
            calls: vec![0; function.block_count()],
        }
    }

    pub(super) fn with_spill_slots_other_than(
        function: &'f MachineFunction<'a>,
        own_objects: FxHashSet<FrameIndex>,
    ) -> Self {
        Self {
            own_objects: Some(own_objects),
            ..Self::without_spill_slots(function)
        }
    }

    pub(super) fn place(&self, register: Reg) -> Place {
        let registers = &self.function.context.target.registers;
        Place::Register(
            register
                .as_physical()
                .map_or(register, |part| registers[part].whole.into()),
        )
    }

    pub(super) fn bits(&self, register: Reg) -> u32 {
        let registers = &self.function.context.target.registers;
        let class = match register {
            Reg::Virtual(register) => Some(self.function.class(register)),
            Reg::Physical(register) => registers.class_of(register),
        };
        class.map_or(u32::MAX, |class| bits_of(registers[class].ty()))
    }

    pub(super) fn is_reserved(&self, register: Reg) -> bool {
        register
            .as_physical()
            .is_some_and(|register| self.function.is_reserved(register))
    }

    fn is_constant(&self, register: Reg) -> bool {
        let registers = &self.function.context.target.registers;
        register
            .as_physical()
            .is_some_and(|register| registers[register].is_constant)
    }

    /// What `symbol` has become in `block`: a place stands for its latest content.
    pub(super) fn value(&self, block: BlockNumber, symbol: Symbol) -> Value {
        let whole = |symbol| Value {
            symbol,
            bits: u32::MAX,
        };
        let Symbol::OnEntry(place) = symbol else {
            return whole(symbol);
        };
        let (value, calls) = self
            .written
            .get(&(block, place))
            .copied()
            .unwrap_or((whole(symbol), 0));
        let preserved = &self.function.context.target.preserved;
        match place {
            Place::Register(Reg::Physical(register))
                if calls < self.calls[block.0 as usize] && !preserved.contains(&register) =>
            {
                whole(Symbol::Clobbered)
            }
            _ => value,
        }
    }

    /// A test of whether `symbol` stands for the same, in all its bits, before and after a block. It
    /// is put to every block that a value is live in, so most answers need no lookup.
    pub(super) fn keeps(&self, symbol: Symbol) -> impl Fn(BlockNumber) -> bool {
        let suspects = match symbol {
            Symbol::OnEntry(Place::Register(Reg::Physical(_))) => 0..u32::MAX,
            Symbol::OnEntry(place) => self.writers.get(&place).cloned().unwrap_or_default(),
            _ => 0..0,
        };
        move |block| {
            let is_whole = |value: Value| value.symbol == symbol && value.bits == u32::MAX;
            !suspects.contains(&block.0) || is_whole(self.value(block, symbol))
        }
    }

    fn write(&mut self, block: BlockNumber, place: Place, value: Value) {
        let writers = self.writers.entry(place).or_insert(block.0..block.0);
        *writers = writers.start.min(block.0)..writers.end.max(block.0 + 1);
        self.written
            .insert((block, place), (value, self.calls[block.0 as usize]));
    }

    /// Runs an instruction that is no move.
    pub(super) fn run(&mut self, block: BlockNumber, id: InstructionId, instruction: &Instruction) {
        if instruction.has_register_mask() {
            self.calls[block.0 as usize] += 1;
        }
        for (position, operand) in instruction.registers().enumerate() {
            if operand.is_def && !self.is_reserved(operand.register) {
                let (symbol, bits) = (Symbol::Result(id, position), self.bits(operand.register));
                self.write(block, self.place(operand.register), Value { symbol, bits });
            }
        }
    }

    /// Runs the moves that come next, and returns the first instruction that is none.
    pub(super) fn run_moves(
        &mut self,
        block: BlockNumber,
        code: &mut impl Iterator<Item = (InstructionId, &'f Instruction)>,
        constants: &mut Constants<'f>,
    ) -> Option<(InstructionId, &'f Instruction)> {
        code.find(|(_, instruction)| {
            let Some((to, from, bits)) = self.as_move(instruction, constants) else {
                return true;
            };
            let value = self.value(block, from);
            let bits = bits.min(value.bits);
            self.write(block, to, Value { bits, ..value });
            false
        })
    }

    /// Where it moves what to, and how many bits of it.
    fn as_move(
        &self,
        instruction: &'f Instruction,
        constants: &mut Constants<'f>,
    ) -> Option<(Place, Symbol, u32)> {
        let definition = &self.function.context.target.instructions[instruction.opcode];
        let is_copy = instruction.opcode == MachineOpcode::COPY;
        if !is_copy && !definition.is(Properties::REMATERIALIZABLE) {
            return self.as_spill_or_reload(instruction);
        }
        let (to, inputs) = instruction.operands.split_first()?;
        let to = to
            .as_register()
            .filter(|to| to.is_def && !self.is_reserved(to.register))?
            .register;
        let mut others = instruction.registers().skip(1);
        if others.all(|other| !other.is_def && self.is_constant(other.register)) {
            let next = constants.0.len();
            let number = *constants
                .0
                .entry((instruction.opcode, inputs))
                .or_insert(next);
            return Some((self.place(to), Symbol::Constant(number), self.bits(to)));
        }
        let from = instruction
            .register(1)
            .filter(|from| is_copy && !self.is_reserved(*from));
        match from {
            Some(from) => Some((
                self.place(to),
                self.place(from).into(),
                self.bits(to).min(self.bits(from)),
            )),
            None => self.as_spill_or_reload(instruction),
        }
    }

    /// One is known by being what the target gives for it.
    fn as_spill_or_reload(&self, instruction: &Instruction) -> Option<(Place, Symbol, u32)> {
        let own_objects = self.own_objects.as_ref()?;
        let slot = instruction
            .operands
            .iter()
            .find_map(|operand| match operand {
                Operand::Frame(slot) if !own_objects.contains(slot) => Some(*slot),
                _ => None,
            })?;
        let operand = instruction.registers().next()?;
        let (register, bits) = (operand.register, self.bits(operand.register));
        let (access, to, from) = match operand.is_def {
            true => (
                Request::Reload,
                self.place(register),
                Place::SpillSlot(slot),
            ),
            false => (Request::Spill, Place::SpillSlot(slot), self.place(register)),
        };
        let is_model = slot_accesses(self.function, access, register, slot).any(|model| {
            instruction.opcode == model.opcode && instruction.operands.starts_with(&model.operands)
        });
        let fits = u64::from(bits / 8) <= self.function.frame.size(slot);
        (is_model && fits && !self.is_reserved(register)).then_some((to, from.into(), bits))
    }
}
