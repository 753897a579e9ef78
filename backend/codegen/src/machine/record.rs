//! Turns what happened to machine code into the steps and snapshots of a trace.

use std::sync::Arc;

use dagdbg_ir::quote_name;
use dagdbg_trace as trace;
use dagdbg_trace::{
    Address, BlockHeader, BlockNumber, Change, InstructionId, Item, MachineBlock, MachineOperand,
    Name, Object, RegisterOperand, Relation, Stage,
};

use super::preamble::Preamble;
use super::{Block, MachineFunction, Operand, Position, Reg, RegOperand};
use crate::context::Context;
use crate::description::Properties;
use crate::journal::{Journal, Why, origin};
use crate::symbol::{Symbol, SymbolName, pooled_digits};
use crate::text::text;

#[derive(Default)]
pub(super) struct Recorder {
    journal: Journal,
    /// Each instruction and block as the trace last saw it.
    instructions: Vec<Option<Arc<trace::Instruction>>>,
    headers: Vec<Arc<BlockHeader>>,
    preamble: Preamble,
    /// The id of the first instruction that the current step made.
    first_new: usize,
}

impl MachineFunction<'_> {
    /// Starts a step about `subject`, whose IR line the new instructions inherit.
    pub(crate) fn begin(&mut self, subject: InstructionId) {
        self.line = self[subject].line;
    }

    /// Says which instruction a cursor on `from` should follow in this step.
    pub(crate) fn link(&mut self, from: Item, to: InstructionId) {
        if let Some(recorder) = &mut self.recorder {
            recorder
                .journal
                .link(from, Item::Instruction(to), Relation::Became);
        }
    }

    /// Ends a step about an instruction.
    pub(crate) fn commit(&mut self, subject: InstructionId, why: impl FnOnce(&Self) -> Why) {
        self.commit_about(Some(Item::Instruction(subject)), why);
    }

    /// Ends a step. Its new instructions came of the subject.
    pub(crate) fn commit_about(&mut self, subject: Option<Item>, why: impl FnOnce(&Self) -> Why) {
        let Some(mut recorder) = self.recorder.take() else {
            return;
        };
        let relation = match subject {
            Some(Item::Instruction(id)) if self.is_present(id) => Relation::Needed,
            _ => Relation::Became,
        };
        let first_new = std::mem::replace(&mut recorder.first_new, self.slots.len());
        for new in (first_new as u32..self.slots.len() as u32).map(InstructionId) {
            if let Some(subject) = subject {
                recorder
                    .journal
                    .link(subject, Item::Instruction(new), relation);
            }
        }
        recorder
            .preamble
            .update(&mut self.frame, &self.jump_tables, &mut recorder.journal);
        recorder.journal.end_step(why(self), None, subject);
        self.recorder = Some(recorder);
    }

    /// Whether something was recorded that no step has claimed yet.
    pub(crate) fn has_open_step(&self) -> bool {
        self.recorder
            .as_ref()
            .is_some_and(|recorder| recorder.journal.has_open_step())
    }

    pub(super) fn record_block(&mut self, number: BlockNumber) {
        let Some(recorder) = &mut self.recorder else {
            return;
        };
        let block = &self.blocks[number.0 as usize];
        let header = describe_block(self.context, number, block);
        let before = match recorder.headers.get_mut(number.0 as usize) {
            Some(known) => Some(std::mem::replace(known, header.clone())),
            None => {
                recorder.headers.push(header.clone());
                None
            }
        };
        if before.as_ref() != Some(&header) {
            recorder.journal.change(Change::Block {
                next: block.next,
                before,
                after: Some(header),
            });
        }
    }

    /// Records that `id` is now at `position`, or was until it was removed.
    pub(super) fn record_instruction(&mut self, id: InstructionId, position: Position) {
        let Some(mut recorder) = self.recorder.take() else {
            return;
        };
        recorder.instructions.resize(self.slots.len(), None);
        let after = self.is_present(id).then(|| Arc::new(self.describe(id)));
        let known = &mut recorder.instructions[id.0 as usize];
        if *known != after {
            let before = std::mem::replace(known, after.clone());
            let Position {
                block,
                before: next,
            } = position;
            recorder.journal.change(Change::Instruction {
                block,
                next,
                before,
                after,
            });
        }
        self.recorder = Some(recorder);
    }

    /// Moves the steps so far to `stage`, and returns the code as it is now.
    pub(crate) fn end_stage(&mut self, stage: &mut Stage) -> Option<trace::MachineFunction> {
        if self.has_open_step() {
            self.commit_about(None, |_| {
                Why::new("unfinished", "the stage failed during this step")
            });
        }
        let recorder = self.recorder.as_mut()?;
        recorder
            .preamble
            .update(&mut self.frame, &self.jump_tables, &mut recorder.journal);
        if recorder.journal.has_open_step() {
            let why = Why::new(
                "frame-objects",
                "the frame's objects change, but no instruction does",
            );
            recorder.journal.end_step(why, None, None);
        }
        recorder.journal.exchange(stage);
        let recorder = self.recorder.as_ref()?;
        let recorded = |id: InstructionId| recorder.instructions[id.0 as usize].clone();
        let block = |number: BlockNumber| {
            let mut instructions = Vec::with_capacity(self.instructions(number).count());
            instructions.extend(self.instructions(number).filter_map(recorded));
            MachineBlock {
                header: recorder.headers[number.0 as usize].clone(),
                instructions,
            }
        };
        let snapshot = trace::MachineFunction {
            preamble: recorder.preamble.lines.clone(),
            blocks: self.layout().map(block).collect(),
        };
        Some(snapshot)
    }

    /// The code as it is now, where nothing has been recorded.
    pub(crate) fn snapshot(&mut self) -> trace::MachineFunction {
        let mut preamble = Preamble::default();
        preamble.update(&mut self.frame, &self.jump_tables, &mut Journal::default());
        let block = |number: BlockNumber| MachineBlock {
            header: describe_block(self.context, number, &self.blocks[number.0 as usize]),
            instructions: self
                .instructions(number)
                .map(|id| Arc::new(self.describe(id)))
                .collect(),
        };
        trace::MachineFunction {
            preamble: preamble.lines,
            blocks: self.layout().map(block).collect(),
        }
    }

    /// An instruction's line in a dump, for messages.
    pub(crate) fn show(&self, id: InstructionId) -> String {
        self.describe(id).to_string()
    }

    pub(crate) fn opcode_name(&self, id: InstructionId) -> &Name {
        &self.context.target.instructions[self[id].opcode].name
    }

    fn describe(&self, id: InstructionId) -> trace::Instruction {
        let instruction = &self[id];
        let definition = &self.context.target.instructions[instruction.opcode];
        let mut described = trace::Instruction::new(id, definition.name.clone());
        described.operands = instruction
            .operands
            .iter()
            .map(|operand| self.operand(operand))
            .collect();
        if instruction.is_in_delay_slot {
            described.flags = Name::new_static(trace::Instruction::IN_DELAY_SLOT);
        }
        described.results = definition.results;
        described.is_pseudo = definition.is(Properties::PSEUDO);
        described.origin = origin(instruction.line);
        described.suffix = instruction.memory.clone();
        described
    }

    fn operand(&self, operand: &Operand) -> MachineOperand {
        match operand {
            Operand::Register(register) => MachineOperand::Register(self.register(*register)),
            Operand::Immediate(value) => MachineOperand::Immediate(*value),
            Operand::Block(block) => MachineOperand::Block(*block),
            Operand::Frame(index) => MachineOperand::Address(Address {
                object: self.frame.describe(*index),
                offset: 0,
                target_flags: Name::default(),
            }),
            Operand::Symbol(symbol) => MachineOperand::Address(self.address(symbol)),
            Operand::RegisterMask => MachineOperand::RegisterMask(Name::default()),
        }
    }

    fn address(&self, symbol: &Symbol) -> Address {
        let Context { module, target, .. } = self.context;
        let relocation = target.relocations.get(symbol.target_flags);
        let object = match &symbol.name {
            SymbolName::Global(id) => Object::Global(text!("{}", module.global(*id).name)),
            SymbolName::External(name) => Object::External(text!("{}", quote_name(name))),
            SymbolName::Block { function, label } => {
                let function = &module.global(*function).name;
                Object::Block(text!("@{function}, %ir-block.{label}"))
            }
            SymbolName::JumpTable(number) => Object::JumpTable(*number),
            SymbolName::Pooled { bits, value } => {
                Object::Pooled(text!("0x{}", pooled_digits(*bits, *value)))
            }
        };
        Address {
            object,
            offset: symbol.offset,
            target_flags: relocation.map(|it| it.name.clone()).unwrap_or_default(),
        }
    }

    fn register(&self, operand: RegOperand) -> RegisterOperand {
        let target = self.context.target;
        let mut described = RegisterOperand::new(operand.register.describe(target), operand.is_def);
        described.prefix = Name::new_static(match (operand.is_implicit, operand.is_def) {
            (true, true) => "implicit-def ",
            (true, false) => "implicit ",
            (false, true) if operand.part.is_some() => "undef ",
            (false, _) => "",
        });
        if let Reg::Virtual(register) = operand.register {
            let class = &target.registers[self.class(register)].suffix;
            described.suffix = match operand.part {
                Some(part) => text!(".{}{class}", target.registers.sub_register_name(part)),
                None => class.clone(),
            };
        }
        described
    }
}

fn describe_block(context: Context<'_>, number: BlockNumber, block: &Block) -> Arc<BlockHeader> {
    let mut header = BlockHeader::new(number, block.name.clone());
    header.successors = block.successors.clone();
    let live_ins = block.live_ins.iter().copied().map(Reg::Physical);
    header.live_ins = live_ins.map(|it| it.describe(context.target)).collect();
    Arc::new(header)
}
