//! Proves that an allocation keeps the function's meaning. It shares nothing with the allocator,
//! not even liveness.
//!
//! The allocator may add and remove only moves: copies, spills, reloads and constants. All other
//! instructions must stay in order, and read the same values as before. To show that, each block is
//! run on symbols, once as it was and once as it is. Each read gives a claim that two symbols are
//! equal. A claim about what the block was entered with is passed on to every predecessor, until
//! both sides are one instruction's result or one constant.

mod symbolic;
#[cfg(test)]
mod tests;

use std::mem;

use dagdbg_trace::{BlockNumber, InstructionId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::fault::{Fault, Result};
use crate::machine::{ENTRY_BLOCK, Instruction, MachineFunction, Operand, Reg, RegOperand};
use symbolic::{Constants, Machine, Place, Symbol};

/// The code before allocation.
pub(super) struct Original {
    /// By block number.
    blocks: Vec<Vec<(InstructionId, Instruction)>>,
}

/// That the low `bits` of a value of the original code, and of one of the allocated code, are equal.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Claim {
    wanted: Symbol,
    found: Symbol,
    bits: u32,
}

/// The operand that a claim is for.
#[derive(Clone, Copy)]
struct Read {
    instruction: InstructionId,
    before: Reg,
    after: Reg,
}

struct Checker<'f, 'a> {
    function: &'f MachineFunction<'a>,
    before: Machine<'f, 'a>,
    after: Machine<'f, 'a>,
    constants: Constants<'f>,
    /// The claims that are still to be shown, each with the blocks on entry to which it must hold.
    open: FxHashMap<Claim, Vec<(BlockNumber, Read)>>,
    /// All that were ever open. A claim that comes round a loop to itself holds if it does on the
    /// way in.
    opened: FxHashSet<(Claim, BlockNumber)>,
}

/// Which blocks a walk has been to. Counting the walks saves clearing the table for each.
struct Visits {
    last_walk: Vec<usize>,
    walk: usize,
}

impl Visits {
    fn is_first(&mut self, block: BlockNumber) -> bool {
        mem::replace(&mut self.last_walk[block.0 as usize], self.walk) != self.walk
    }
}

impl Original {
    pub(super) fn of(function: &MachineFunction<'_>) -> Self {
        let block = |number| {
            let ids = function.instructions(BlockNumber(number));
            ids.map(|id| (id, function[id].clone())).collect()
        };
        Self {
            blocks: (0..function.block_count() as u32).map(block).collect(),
        }
    }

    /// `function` is the same one, allocated.
    pub(super) fn check(&self, function: &MachineFunction<'_>) -> Result<()> {
        let operands = self
            .blocks
            .iter()
            .flatten()
            .flat_map(|(_, instruction)| &instruction.operands);
        let own_objects = operands.filter_map(|operand| match operand {
            Operand::Frame(object) => Some(*object),
            _ => None,
        });
        let mut checker = Checker {
            function,
            before: Machine::without_spill_slots(function),
            after: Machine::with_spill_slots_other_than(function, own_objects.collect()),
            constants: Constants::default(),
            open: FxHashMap::default(),
            opened: FxHashSet::default(),
        };
        for (number, original) in (0..).zip(&self.blocks) {
            checker.run_block(BlockNumber(number), original)?;
        }
        checker.follow_open_claims()
    }
}

impl<'f> Checker<'f, '_> {
    fn run_block(
        &mut self,
        block: BlockNumber,
        original: &'f [(InstructionId, Instruction)],
    ) -> Result<()> {
        let function = self.function;
        let mut original = original.iter().map(|(id, instruction)| (*id, instruction));
        let mut allocated = function.instructions(block).map(|id| (id, &function[id]));
        loop {
            let old = self
                .before
                .run_moves(block, &mut original, &mut self.constants);
            let new = self
                .after
                .run_moves(block, &mut allocated, &mut self.constants);
            match (old, new) {
                (None, None) => return Ok(()),
                (Some((id, old)), Some((same, new))) if id == same => {
                    self.run_both(block, id, old, new)?
                }
                (Some((id, _)), _) | (_, Some((id, _))) => {
                    return Err(self.wrong(
                        id,
                        "an instruction that is no move was added, removed or moved",
                    ));
                }
            }
        }
    }

    fn run_both(
        &mut self,
        block: BlockNumber,
        id: InstructionId,
        old: &Instruction,
        new: &Instruction,
    ) -> Result<()> {
        if let Some(problem) = self.operand_problem(old, new) {
            return Err(self.wrong(id, problem));
        }
        for (before, after) in old.registers().zip(new.registers()) {
            // No move may write a reserved register, so both versions see the same in it.
            if before.is_def || self.before.is_reserved(before.register) {
                continue;
            }
            let read = Read {
                instruction: id,
                before: before.register,
                after: after.register,
            };
            let places = (
                self.before.place(before.register),
                self.after.place(after.register),
            );
            self.claim(
                block,
                places.0.into(),
                places.1.into(),
                self.after.bits(after.register),
                read,
            )?;
        }
        self.before.run(block, id, old);
        self.after.run(block, id, new);
        Ok(())
    }

    /// What is wrong with the registers that were chosen, whatever they hold.
    fn operand_problem(&self, old: &Instruction, new: &Instruction) -> Option<&'static str> {
        let target = self.function.context.target;
        let is_kept = |(before, after): (&Operand, &Operand)| match (before, after) {
            (Operand::Register(before), Operand::Register(after)) => {
                self.may_become(*before, *after)
            }
            _ => before == after,
        };
        let same_shape = old.opcode == new.opcode && old.operands.len() == new.operands.len();
        if !same_shape || !old.operands.iter().zip(&new.operands).all(is_kept) {
            return Some("an operand became something that it may not be");
        }
        let mut ties = target.instructions[new.opcode].operands.iter().enumerate();
        let is_untied = ties.any(|(input, info)| {
            info.tied_to
                .is_some_and(|result| new.register(input) != new.register(result))
        });
        is_untied.then_some("tied operands got different registers")
    }

    fn may_become(&self, before: RegOperand, after: RegOperand) -> bool {
        let registers = &self.function.context.target.registers;
        let Reg::Virtual(register) = before.register else {
            return before == after || before.part.is_some();
        };
        let members = &registers[self.function.class(register)].members;
        let stands_for = |member| {
            before
                .part
                .map_or(Some(member), |part| registers.sub_register(member, part))
        };
        let is_member = members
            .iter()
            .any(|member| stands_for(*member).map(Reg::from) == Some(after.register));
        before.is_def == after.is_def && is_member && !self.after.is_reserved(after.register)
    }

    /// Claims that what two symbols stand for, as far as `block` has been run, is the same.
    fn claim(
        &mut self,
        block: BlockNumber,
        wanted: Symbol,
        found: Symbol,
        bits: u32,
        read: Read,
    ) -> Result<()> {
        let wanted = self.before.value(block, wanted);
        let found = self.after.value(block, found);
        // Bits that the original code leaves undefined may be anything.
        let bits = bits.min(wanted.bits);
        let is_open = |symbol| matches!(symbol, Symbol::OnEntry(_));
        let may_precede = |symbol| matches!(symbol, Symbol::OnEntry(_) | Symbol::Constant(_));
        let (enough, wanted, found) = (found.bits >= bits, wanted.symbol, found.symbol);
        if wanted == Symbol::Clobbered || (enough && wanted == found && !is_open(wanted)) {
            Ok(())
        } else if enough
            && (is_open(wanted) || is_open(found))
            && may_precede(wanted)
            && may_precede(found)
        {
            let claim = Claim {
                wanted,
                found,
                bits,
            };
            if self.opened.insert((claim, block)) {
                self.open.entry(claim).or_default().push((block, read));
            }
            Ok(())
        } else {
            Err(self.wrong_value(read, block))
        }
    }

    fn follow_open_claims(&mut self) -> Result<()> {
        let predecessors = self.function.predecessors();
        let mut visits = Visits {
            last_walk: vec![0; self.function.block_count()],
            walk: 0,
        };
        while !self.open.is_empty() {
            for (claim, blocks) in mem::take(&mut self.open) {
                visits.walk += 1;
                for (block, read) in
                    self.nearest_writers(claim, blocks, &predecessors, &mut visits)?
                {
                    self.claim(block, claim.wanted, claim.found, claim.bits, read)?;
                }
            }
        }
        Ok(())
    }

    /// Takes a claim back from the entries of `blocks` to the ends of those that change one of its
    /// sides. Nothing is stored for the blocks between, as many values may be live in each.
    fn nearest_writers(
        &self,
        claim: Claim,
        mut blocks: Vec<(BlockNumber, Read)>,
        predecessors: &[impl AsRef<[BlockNumber]>],
        visits: &mut Visits,
    ) -> Result<Vec<(BlockNumber, Read)>> {
        let keeps_wanted = self.before.keeps(claim.wanted);
        let keeps_found = self.after.keeps(claim.found);
        let mut writers = Vec::new();
        while let Some((block, read)) = blocks.pop() {
            if !visits.is_first(block) || self.holds_on_arrival(claim, block) {
                continue;
            }
            if block == ENTRY_BLOCK {
                return Err(self.wrong_value(read, ENTRY_BLOCK));
            }
            for &previous in predecessors[block.0 as usize].as_ref() {
                match keeps_wanted(previous) && keeps_found(previous) {
                    true => blocks.push((previous, read)),
                    false => writers.push((previous, read)),
                }
            }
        }
        Ok(writers)
    }

    /// The caller and the unwinder put the same in a physical register for both versions, and a
    /// virtual register that nothing has written may be anything.
    fn holds_on_arrival(&self, Claim { wanted, found, .. }: Claim, block: BlockNumber) -> bool {
        let is_live_in = |place| {
            self.function[block]
                .live_ins
                .iter()
                .any(|register| self.after.place((*register).into()) == place)
        };
        match wanted {
            Symbol::OnEntry(Place::Register(Reg::Virtual(_))) => block == ENTRY_BLOCK,
            Symbol::OnEntry(place) => {
                wanted == found && (block == ENTRY_BLOCK || is_live_in(place))
            }
            _ => false,
        }
    }

    fn wrong_value(&self, read: Read, block: BlockNumber) -> Fault {
        let [before, after] = [read.before, read.after]
            .map(|register| register.describe(self.function.context.target));
        self.wrong(
            read.instruction,
            &format!("{after} does not hold {before} on a path through {block}"),
        )
    }

    fn wrong(&self, id: InstructionId, problem: &str) -> Fault {
        let message = format!(
            "wrong register allocation: {problem}: {}",
            self.function.show(id)
        );
        Fault::bug(message).at_instruction(id)
    }
}
