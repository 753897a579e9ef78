//! A function's machine code.
//!
//! It changes only through the methods here, which record. A pass brackets each decision with
//! [`MachineFunction::begin`] and [`MachineFunction::commit`].

mod frame;
mod handlers;
mod instruction;
mod preamble;
mod record;
mod verify;

use std::iter::successors;
use std::ops::Index;

use dagdbg_ir::Body;
use dagdbg_trace::{BlockNumber, InstructionId, IrLine, Name};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub(crate) use frame::{Frame, FrameIndex, FrameLayout, SavedRegister};
pub(crate) use handlers::{CLEANUP, Handlers, Selector, leb128_size};
pub(crate) use instruction::{Instruction, Operand, Reg, RegOperand, VirtReg};

use crate::context::Context;
use crate::description::{ClassId, PhysReg, Properties};
use crate::fault::{Fault, Result};
use crate::opcode::MachineOpcode;

pub(crate) struct MachineFunction<'a> {
    pub(crate) context: Context<'a>,

    pub(crate) frame: Frame,
    pub(crate) handlers: Handlers,
    pub(crate) form: Form,
    /// The IR instruction that new instructions come from, unless they say otherwise.
    pub(crate) line: Option<IrLine>,
    /// The blocks of each, by number.
    pub(crate) jump_tables: Vec<Vec<BlockNumber>>,
    /// The IR blocks whose address is taken, by machine block. `None` has those that nothing reaches.
    pub(crate) taken_labels: FxHashMap<Option<BlockNumber>, Vec<dagdbg_ir::Name>>,
    /// Indexed by number. The first is the entry, and first in the layout.
    blocks: Vec<Block>,
    /// Indexed by id. Removed instructions stay, so that no id is used twice.
    slots: Vec<Slot>,
    classes: Vec<ClassId>,
    recorder: Option<Box<record::Recorder>>,
}

/// How far the code has come. Each form keeps the promises of those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Form {
    Ssa,
    WithoutPhis,
    /// Tied operands are the same register.
    Tied,
    /// There are no virtual registers.
    Allocated,
    /// There are no frame indices.
    Framed,
    /// Every instruction can be printed.
    Expanded,
    /// An instruction that has a delay slot is followed by what fills it.
    Delayed,
}

pub(crate) struct Block {
    pub(crate) name: Name,
    pub(crate) successors: Vec<BlockNumber>,
    pub(crate) live_ins: Vec<PhysReg>,
    /// The successor that its last call may throw to. Whatever follows that call is then skipped.
    pub(crate) landing_pad: Option<BlockNumber>,
    /// The block after it in the layout, which it can fall through to.
    pub(crate) next: Option<BlockNumber>,
    first: Option<InstructionId>,
    last: Option<InstructionId>,
}

struct Slot {
    instruction: Instruction,
    /// `None` once it is removed.
    block: Option<BlockNumber>,
    previous: Option<InstructionId>,
    next: Option<InstructionId>,
}

/// A place between two instructions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Position {
    block: BlockNumber,
    /// `None` is the end of the block.
    before: Option<InstructionId>,
}

/// Enough for most functions, with the copies that are made and removed on the way.
const SLOTS_PER_IR_LINE: usize = 3;

pub(crate) const ENTRY_BLOCK: BlockNumber = BlockNumber(0);

impl Position {
    pub(crate) fn end_of(block: BlockNumber) -> Self {
        Self {
            block,
            before: None,
        }
    }
}

impl<'a> MachineFunction<'a> {
    pub(crate) fn new(context: Context<'a>) -> Self {
        Self {
            context,
            frame: Frame::default(),
            handlers: Handlers::default(),
            form: Form::Ssa,
            line: None,
            jump_tables: Vec::new(),
            taken_labels: FxHashMap::default(),
            blocks: Vec::new(),
            slots: Vec::new(),
            classes: Vec::new(),
            recorder: context.recording.then(Box::default),
        }
    }

    /// Slots are large, so it pays not to move them as the function grows.
    pub(crate) fn make_room_for(&mut self, body: &Body) {
        let sizes = body.blocks().map(|(_, block)| block.instructions.len());
        self.slots.reserve(SLOTS_PER_IR_LINE * sizes.sum::<usize>());
        self.blocks.reserve(body.block_count());
    }

    pub(crate) fn new_register(&mut self, class: ClassId) -> VirtReg {
        self.classes.push(class);
        VirtReg(self.classes.len() as u32 - 1)
    }

    pub(crate) fn class(&self, register: VirtReg) -> ClassId {
        self.classes[register.index()]
    }

    /// Whether it is in `class`, or certain to be once it is allocated.
    pub(crate) fn is_in_class(&self, register: Reg, class: ClassId) -> bool {
        let registers = &self.context.target.registers;
        match register {
            Reg::Virtual(register) => registers.is_subclass(self.class(register), class),
            Reg::Physical(register) => registers[class].members.contains(&register),
        }
    }

    /// Whether the allocator must leave a register alone in this function.
    pub(crate) fn is_reserved(&self, register: PhysReg) -> bool {
        let registers = &self.context.target.registers;
        self.context.is_reserved(register) || self.frame.pointer == Some(registers[register].whole)
    }

    pub(crate) fn register_count(&self) -> usize {
        self.classes.len()
    }

    pub(crate) fn block_count(&self) -> usize {
        self.blocks.len()
    }

    /// How many instruction ids have been given out.
    pub(crate) fn id_count(&self) -> usize {
        self.slots.len()
    }

    /// The blocks in layout order.
    pub(crate) fn layout(&self) -> impl Iterator<Item = BlockNumber> {
        successors(self.blocks.first().map(|_| ENTRY_BLOCK), |block| {
            self[*block].next
        })
    }

    /// Each block's predecessors, by number.
    pub(crate) fn predecessors(&self) -> Vec<SmallVec<[BlockNumber; 2]>> {
        let mut predecessors = Vec::new();
        predecessors.resize_with(self.blocks.len(), SmallVec::new);
        for block in self.layout() {
            for successor in &self[block].successors {
                predecessors[successor.0 as usize].push(block);
            }
        }
        predecessors
    }

    pub(crate) fn instructions(&self, block: BlockNumber) -> impl Iterator<Item = InstructionId> {
        successors(self[block].first, |id| self.slot(*id).next)
    }

    pub(crate) fn all_instructions(&self) -> impl Iterator<Item = InstructionId> {
        self.layout().flat_map(|block| self.instructions(block))
    }

    /// The instructions for which `test` holds, in a list that stays valid while they change.
    pub(crate) fn find_all(&self, test: impl Fn(InstructionId) -> bool) -> Vec<InstructionId> {
        self.all_instructions().filter(|id| test(*id)).collect()
    }

    pub(crate) fn phis(&self, block: BlockNumber) -> impl Iterator<Item = InstructionId> {
        self.instructions(block)
            .take_while(|id| self[*id].opcode == MachineOpcode::PHI)
    }

    /// The branches and returns that end a block, last first.
    pub(crate) fn terminators(&self, block: BlockNumber) -> impl Iterator<Item = InstructionId> {
        successors(self[block].last, |id| self.slot(*id).previous)
            .take_while(|id| self.is(*id, Properties::TERMINATOR))
    }

    pub(crate) fn is(&self, id: InstructionId, property: Properties) -> bool {
        self.context.target.instructions[self[id].opcode].is(property)
    }

    pub(crate) fn is_present(&self, id: InstructionId) -> bool {
        self.slot(id).block.is_some()
    }

    pub(crate) fn block_of(&self, id: InstructionId) -> BlockNumber {
        self.slot(id)
            .block
            .expect("the instruction has not been removed")
    }

    pub(crate) fn before(&self, id: InstructionId) -> Position {
        Position {
            block: self.block_of(id),
            before: Some(id),
        }
    }

    pub(crate) fn after(&self, id: InstructionId) -> Position {
        Position {
            block: self.block_of(id),
            before: self.slot(id).next,
        }
    }

    pub(crate) fn previous(&self, id: InstructionId) -> Option<InstructionId> {
        self.slot(id).previous
    }

    /// The instruction keeps its id.
    pub(crate) fn move_after(&mut self, id: InstructionId, other: InstructionId) {
        self.remove(id);
        self.place(id, self.after(other));
    }

    pub(crate) fn start_of(&self, block: BlockNumber) -> Position {
        Position {
            block,
            before: self[block].first,
        }
    }

    pub(crate) fn before_terminators(&self, block: BlockNumber) -> Position {
        Position {
            block,
            before: self.terminators(block).last(),
        }
    }

    /// Adds an empty block to the layout. Only the entry follows no other.
    pub(crate) fn new_block(&mut self, name: Name, after: Option<BlockNumber>) -> BlockNumber {
        let number = BlockNumber(self.blocks.len() as u32);
        let next = after.and_then(|after| self.block_mut(after).next.replace(number));
        let (successors, live_ins) = (Vec::new(), Vec::new());
        self.blocks.push(Block {
            name,
            successors,
            live_ins,
            landing_pad: None,
            next,
            first: None,
            last: None,
        });
        self.record_block(number);
        number
    }

    /// Adds an empty block after `block`, as a further part of the same IR block.
    pub(crate) fn new_block_after(&mut self, block: BlockNumber) -> BlockNumber {
        self.new_block(self[block].name.clone(), Some(block))
    }

    pub(crate) fn set_successors(&mut self, block: BlockNumber, successors: &[BlockNumber]) {
        self.block_mut(block).successors = successors.to_vec();
        self.block_mut(block).successors.dedup();
        self.record_block(block);
    }

    pub(crate) fn set_live_ins(&mut self, block: BlockNumber, live_ins: Vec<PhysReg>) {
        self.block_mut(block).live_ins = live_ins;
        self.record_block(block);
    }

    pub(crate) fn set_landing_pad(&mut self, block: BlockNumber, pad: BlockNumber) {
        self.block_mut(block).landing_pad = Some(pad);
    }

    pub(crate) fn is_landing_pad(&self, block: BlockNumber) -> bool {
        self.handlers.pads.contains_key(&block)
    }

    /// The calls that come back, last first. An expanded pseudo is still known by its mask.
    pub(crate) fn calls(&self, block: BlockNumber) -> impl Iterator<Item = InstructionId> {
        successors(self[block].last, |id| self.previous(*id))
            .filter(|id| self[*id].has_register_mask())
    }

    /// The call that may throw, in a block that has a landing pad.
    pub(crate) fn invoke_of(&self, block: BlockNumber) -> Result<InstructionId> {
        let lost = || Fault::target(format!("the call of an `invoke` must stay in {block}"));
        self.calls(block).next().ok_or_else(lost)
    }

    /// Moves what follows `id` to the empty block `tail`, which also takes over the successors.
    pub(crate) fn split_after(&mut self, id: InstructionId, tail: BlockNumber) {
        let head = self.block_of(id);
        while let Some(moved) = self.slot(id).next {
            self.remove(moved);
            self.place(moved, Position::end_of(tail));
        }
        let successors = self[head].successors.clone();
        for &successor in &successors {
            for phi in self.phis(successor).collect::<Vec<_>>() {
                self.update(phi, |phi| phi.retarget(head, tail));
            }
        }
        self.block_mut(tail).landing_pad = self.block_mut(head).landing_pad.take();
        self.set_successors(tail, &successors);
        self.set_successors(head, &[tail]);
    }

    /// Adds an instruction, with the implicit operands that its definition lists.
    pub(crate) fn insert(
        &mut self,
        position: Position,
        mut instruction: Instruction,
    ) -> InstructionId {
        instruction.add_implicit_operands(self.context.target);
        instruction.line = instruction.line.or(self.line);
        let id = InstructionId(self.slots.len() as u32);
        self.slots.push(Slot {
            instruction,
            block: None,
            previous: None,
            next: None,
        });
        self.place(id, position);
        id
    }

    pub(crate) fn insert_all(&mut self, position: Position, instructions: Vec<Instruction>) {
        for instruction in instructions {
            self.insert(position, instruction);
        }
    }

    pub(crate) fn append(&mut self, block: BlockNumber, instruction: Instruction) -> InstructionId {
        self.insert(Position::end_of(block), instruction)
    }

    pub(crate) fn replace(&mut self, id: InstructionId, instructions: Vec<Instruction>) {
        self.insert_all(self.before(id), instructions);
        self.remove(id);
    }

    pub(crate) fn update(&mut self, id: InstructionId, change: impl FnOnce(&mut Instruction)) {
        change(&mut self.slot_mut(id).instruction);
        self.record_instruction(id, self.after(id));
    }

    pub(crate) fn remove(&mut self, id: InstructionId) {
        let position = self.after(id);
        self.join(position.block, self.slot(id).previous, position.before);
        self.slot_mut(id).block = None;
        self.record_instruction(id, position);
    }

    fn place(&mut self, id: InstructionId, position: Position) {
        let Position { block, before } = position;
        let previous = before.map_or(self[block].last, |next| self.slot(next).previous);
        self.join(block, previous, Some(id));
        self.join(block, Some(id), before);
        self.slot_mut(id).block = Some(block);
        self.record_instruction(id, position);
    }

    /// Makes two instructions neighbours. `None` is the edge of the block.
    fn join(
        &mut self,
        block: BlockNumber,
        left: Option<InstructionId>,
        right: Option<InstructionId>,
    ) {
        match left {
            Some(left) => self.slot_mut(left).next = right,
            None => self.block_mut(block).first = right,
        }
        match right {
            Some(right) => self.slot_mut(right).previous = left,
            None => self.block_mut(block).last = left,
        }
    }

    fn slot(&self, id: InstructionId) -> &Slot {
        &self.slots[id.0 as usize]
    }

    fn slot_mut(&mut self, id: InstructionId) -> &mut Slot {
        &mut self.slots[id.0 as usize]
    }

    fn block_mut(&mut self, number: BlockNumber) -> &mut Block {
        &mut self.blocks[number.0 as usize]
    }
}

impl Index<InstructionId> for MachineFunction<'_> {
    type Output = Instruction;

    fn index(&self, id: InstructionId) -> &Instruction {
        &self.slot(id).instruction
    }
}

impl Index<BlockNumber> for MachineFunction<'_> {
    type Output = Block;

    fn index(&self, number: BlockNumber) -> &Block {
        &self.blocks[number.0 as usize]
    }
}
