//! Keeps a value out of registers: in a stack slot, or nowhere if it can be computed again.

use dagdbg_trace::{InstructionId, Name};

use super::interval::{Interval, SLOTS_PER_INSTRUCTION, WRITE};
use super::liveness::Liveness;
use crate::dag::bits_of;
use crate::journal::Why;
use crate::machine::{FrameIndex, Instruction, MachineFunction, Reg, RegOperand, VirtReg};
use crate::target::{ClassId, Properties};

/// Where a spilled value comes from when it is needed.
enum Source {
    Slot(FrameIndex),
    Recipe(Instruction),
}

struct Spiller<'f, 'a> {
    function: &'f mut MachineFunction<'a>,
    liveness: &'f mut Liveness,
    register: VirtReg,
    class: ClassId,
    source: Source,
}

/// The one instruction that writes `register`, if it gives the same result anywhere.
pub(super) fn recipe(
    function: &MachineFunction<'_>,
    register: VirtReg,
    interval: &Interval,
) -> Option<InstructionId> {
    let written = RegOperand::def(register);
    let writes = |user: &&InstructionId| function[**user].virtual_defs().any(|def| def == register);
    let mut writers = interval.users.iter().filter(writes);
    let writer = *writers.next().filter(|_| writers.next().is_none())?;
    let is_constant = |operand: RegOperand| {
        let physical = operand.register.as_physical().filter(|_| !operand.is_def);
        physical.is_some_and(|physical| function.context.target.registers[physical].is_constant)
    };
    let is_pure = function[writer]
        .registers()
        .all(|operand| operand == written || is_constant(operand));
    (is_pure && function.is(writer, Properties::REMATERIALIZABLE)).then_some(writer)
}

pub(super) fn run(function: &mut MachineFunction<'_>, liveness: &mut Liveness, register: VirtReg) {
    let interval = std::mem::take(&mut liveness.intervals[register.index()]);
    let class = function.class(register);
    let recipe = recipe(function, register, &interval);
    let source = match recipe {
        Some(writer) => Source::Recipe(function[writer].clone()),
        None => Source::Slot(new_slot(function, class)),
    };
    let mut spiller = Spiller {
        function,
        liveness,
        register,
        class,
        source,
    };
    for &user in &interval.users {
        spiller.function.begin(user);
        if Some(user) == recipe {
            spiller.function.remove(user);
        } else if !spiller.rewrite_copy(user) {
            spiller.go_through_temporary(user);
        }
    }
    let Spiller {
        function, source, ..
    } = spiller;
    function.commit(
        recipe.unwrap_or(interval.users[0]),
        |function| match source {
            Source::Slot(slot) => {
                let slot = function.frame.name(slot);
                Why::new(
                    "spill",
                    format!("no register is free all through {register}, so it lives in {slot}"),
                )
            }
            Source::Recipe(_) => Why::new(
                "rematerialize",
                format!("no register is free all through {register}, so each use computes it"),
            ),
        },
    );
}

fn new_slot(function: &mut MachineFunction<'_>, class: ClassId) -> FrameIndex {
    let target = function.context.target;
    let class = &target.registers[class];
    let size = u64::from(bits_of(class.ty()) / 8);
    function.frame.new_local(
        Name::default(),
        size,
        class.spill_align.min(target.stack_align()),
    )
}

impl Spiller<'_, '_> {
    fn fetch_into(&self, register: Reg) -> Instruction {
        match &self.source {
            Source::Slot(slot) => self
                .function
                .context
                .target
                .hooks
                .reload(self.class, register, *slot),
            Source::Recipe(recipe) => {
                let mut instruction = recipe.clone();
                instruction.rename(self.register, register);
                instruction
            }
        }
    }

    fn store_from(&self, register: Reg) -> Option<Instruction> {
        match self.source {
            Source::Slot(slot) => Some(
                self.function
                    .context
                    .target
                    .hooks
                    .spill(self.class, register, slot),
            ),
            Source::Recipe(_) => None,
        }
    }

    /// A copy from or to the spilled register can itself be the reload or the spill.
    fn rewrite_copy(&mut self, user: InstructionId) -> bool {
        let spilled = Reg::from(self.register);
        let rewritten = match self.function[user].as_copy() {
            Some([to, from]) if to.part.is_some() || from.part.is_some() => None,
            Some([to, from]) if to.register == from.register => None,
            Some([to, from]) if from.register == spilled => Some(self.fetch_into(to.register)),
            Some([_, from]) => self.store_from(from.register),
            None => None,
        };
        let Some(rewritten) = rewritten else {
            return false;
        };
        self.function.update(user, |copy| {
            *copy = Instruction {
                line: copy.line,
                ..rewritten
            }
        });
        true
    }

    fn go_through_temporary(&mut self, user: InstructionId) {
        let spilled = Reg::from(self.register);
        let has = |is_def| {
            self.function[user]
                .registers()
                .any(|operand| (operand.register, operand.is_def) == (spilled, is_def))
        };
        let (reads, writes) = (has(false), has(true));
        let temporary = Reg::from(self.function.new_register(self.class));
        self.function
            .update(user, |instruction| instruction.rename(spilled, temporary));
        if reads {
            self.function
                .insert(self.function.before(user), self.fetch_into(temporary));
        }
        if let Some(store) = self.store_from(temporary).filter(|_| writes) {
            self.function.insert(self.function.after(user), store);
        }
        let slot = self.liveness.slot(user);
        let start = if reads { slot } else { slot + WRITE };
        let end = if writes {
            slot + SLOTS_PER_INSTRUCTION
        } else {
            slot + WRITE
        };
        let ranges = Vec::from_iter(Some(start..end));
        self.liveness.intervals.push(Interval {
            ranges,
            users: vec![user],
            is_temporary: true,
        });
    }
}
