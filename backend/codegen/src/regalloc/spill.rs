//! Keeps a value out of registers: in a stack slot, or nowhere if it can be computed again.

use dagdbg_trace::{Decision, Fate, InstructionId, Name};

use super::allocator::Allocator;
use super::constants;
use super::interval::{Interval, SLOTS_PER_INSTRUCTION, WRITE};
use super::liveness::moment_of;
use crate::expansion::slot_accesses;
use crate::journal::Why;
use crate::machine::{FrameIndex, Instruction, MachineFunction, Operand, Reg, RegOperand, VirtReg};
use crate::opcode::Request;
use crate::text::text;
use crate::types::bits_of;

/// A value that was spilled.
pub(super) struct Spilled {
    pub(super) register: VirtReg,
    pub(super) source: Source,
    /// In order.
    pub(super) accesses: Vec<Access>,
}

/// Where a spilled value comes from when it is needed.
pub(super) enum Source {
    Slot(FrameIndex),
    Recipe(Instruction),
}

/// An instruction that reads or writes a spilled value.
#[derive(Clone, Copy)]
pub(super) struct Access {
    pub(super) user: InstructionId,
    pub(super) temporary: VirtReg,
    /// What brings the value into `temporary` before.
    pub(super) fetch: Option<InstructionId>,
    /// What puts it away after.
    pub(super) store: Option<InstructionId>,
}

impl Source {
    fn fate(&self) -> Fate {
        match self {
            Self::Slot(slot) => Fate::Spilled(slot.number()),
            Self::Recipe(_) => Fate::Rematerialized,
        }
    }

    fn explain(&self, function: &MachineFunction<'_>, decision: Decision) -> Why {
        let Decision {
            register, weight, ..
        } = decision;
        let cause = format!("no register is free all through %{register} (weight {weight})");
        let why = match self {
            Self::Slot(slot) => {
                let slot = function.frame.name(*slot);
                Why::new("spill", text!("{cause}, so it lives in {slot}"))
            }
            Self::Recipe(_) => Why::new("rematerialize", text!("{cause}, so each use computes it")),
        };
        why.deciding(decision)
    }

    /// The instruction that brings the value into `register`.
    pub(super) fn fetch(&self, function: &MachineFunction<'_>, register: VirtReg) -> Instruction {
        match self {
            Self::Slot(slot) => slot_access(function, Request::Reload, register, *slot),
            Self::Recipe(recipe) => {
                let mut again = recipe.clone();
                again.operands[0] = Operand::Register(RegOperand::def(register));
                again
            }
        }
    }
}

fn slot_access(
    function: &MachineFunction<'_>,
    access: Request,
    register: VirtReg,
    slot: FrameIndex,
) -> Instruction {
    let mut instruction = slot_accesses(function, access, register.into(), slot)
        .next()
        .expect("the request itself is a way");
    if function.context.recording {
        instruction.memory = match access {
            Request::Reload => function.frame.load_from(slot),
            _ => function.frame.store_into(slot),
        };
    }
    instruction
}

impl Allocator<'_, '_> {
    /// The one instruction that writes `register`, if it gives the same result anywhere.
    pub(super) fn recipe(&self, register: VirtReg) -> Option<InstructionId> {
        let function = &*self.function;
        let writes =
            |user: &&InstructionId| function[**user].virtual_defs().any(|def| def == register);
        let mut writers = self.interval(register).users.iter().filter(writes);
        let writer = *writers.next()?;
        constants::result(function, writer)?;
        writers.next().is_none().then_some(writer)
    }

    pub(super) fn spill(&mut self, register: VirtReg) {
        let recipe = self.recipe(register);
        let source = match recipe {
            Some(writer) => Source::Recipe(self.function[writer].clone()),
            None => Source::Slot(self.new_slot(register)),
        };
        let is_recorded = self.function.context.recording;
        let decision = is_recorded.then(|| self.homeless(register, source.fate()));
        let users = std::mem::take(&mut self.liveness.intervals[register.index()]).users;
        let mut accesses = Vec::with_capacity(users.len());
        for &user in &users {
            self.function.begin(user);
            if Some(user) == recipe {
                self.function.remove(user);
            } else {
                accesses.push(self.go_through_temporary(register, &source, user));
            }
        }
        if let Some(mut decision) = decision {
            decision.offspring = accesses.iter().map(|it| it.temporary.0).collect();
            self.function
                .commit(recipe.unwrap_or(users[0]), |function| {
                    source.explain(function, decision)
                });
        }
        self.spilled.push(Spilled {
            register,
            source,
            accesses,
        });
    }

    fn new_slot(&mut self, register: VirtReg) -> FrameIndex {
        let class = &self.registers[self.function.class(register)];
        let size = u64::from(bits_of(class.ty()) / 8);
        let align = class
            .spill_align
            .min(self.function.context.target.stack_align());
        self.function.frame.new_local(Name::default(), size, align)
    }

    fn go_through_temporary(
        &mut self,
        register: VirtReg,
        source: &Source,
        user: InstructionId,
    ) -> Access {
        let function = &mut *self.function;
        let class = function.class(register);
        let operand = |is_def| {
            let mut operands = function[user].registers();
            operands
                .find(|operand| (operand.register, operand.is_def) == (Reg::from(register), is_def))
        };
        let (read, write) = (operand(false), operand(true));
        let temporary = function.new_register(class);
        function.update(user, |instruction| instruction.rename(register, temporary));

        let fetch =
            read.map(|_| function.insert(function.before(user), source.fetch(function, temporary)));
        let store = match (write, source) {
            (Some(_), Source::Slot(slot)) => Some(function.insert(
                function.after(user),
                slot_access(function, Request::Spill, temporary, *slot),
            )),
            _ => None,
        };

        let slot = self.liveness.slot(user);
        let start = read.or(write).map_or(slot, |first| moment_of(first, slot));
        let end = write.map_or(slot + WRITE, |_| slot + SLOTS_PER_INSTRUCTION);
        self.liveness.intervals.push(Interval {
            ranges: std::iter::once(start..end).collect(),
            users: std::iter::once(user).collect(),
            is_temporary: true,
        });
        self.homes.push(None);
        Access {
            user,
            temporary,
            fetch,
            store,
        }
    }
}
