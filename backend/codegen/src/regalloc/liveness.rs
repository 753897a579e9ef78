//! Computes the live interval of every register.

use std::ops::Range;

use dagdbg_trace::{BlockNumber, InstructionId};
use rustc_hash::FxHashMap;

use super::interval::{Interval, SLOTS_PER_INSTRUCTION, Slot, WRITE};
use crate::machine::{MachineFunction, Operand, Reg};
use crate::target::PhysReg;

pub(super) struct Liveness {
    /// By virtual register.
    pub(super) intervals: Vec<Interval>,
    /// Where the code itself uses an allocatable register, as for arguments. By whole register.
    pub(super) fixed: Vec<(PhysReg, Range<Slot>)>,
    /// When calls overwrite the registers that are not callee-saved, in order.
    pub(super) calls: Vec<Slot>,
    /// By instruction: its first slot, and a guess of how often it runs.
    moments: Vec<(Slot, f32)>,
}

/// What looking at each block alone tells about one virtual register.
#[derive(Clone, Default)]
struct LocalFacts {
    /// The blocks that read it before they write it.
    live_in: Vec<BlockNumber>,
    /// The last write in each block that has one.
    last_writes: Vec<(BlockNumber, Slot)>,
}

impl Liveness {
    pub(super) fn compute(function: &MachineFunction<'_>) -> Self {
        let mut liveness = Self {
            intervals: (0..function.register_count())
                .map(|_| Interval::default())
                .collect(),
            fixed: Vec::new(),
            calls: Vec::new(),
            moments: vec![(0, 0.0); function.id_count()],
        };
        let spans = liveness.number(function);
        let mut facts = vec![LocalFacts::default(); function.register_count()];
        for block in function.layout() {
            liveness.scan(function, block, spans[block.0 as usize].start, &mut facts);
        }
        liveness.extend_across_blocks(function, &spans, facts);
        liveness
    }

    pub(super) fn slot(&self, id: InstructionId) -> Slot {
        self.moments[id.0 as usize].0
    }

    pub(super) fn frequency(&self, id: InstructionId) -> f32 {
        self.moments[id.0 as usize].1
    }

    /// Gives out the slots, and returns those of each block.
    fn number(&mut self, function: &MachineFunction<'_>) -> Vec<Range<Slot>> {
        let mut spans = vec![0..0; function.block_count()];
        let mut next = 0;
        for (block, frequency) in function.layout().zip(frequencies(function)) {
            let start = next;
            // Even an empty block has slots, so that a value can be live through it.
            next += SLOTS_PER_INSTRUCTION;
            for id in function.instructions(block) {
                self.moments[id.0 as usize] = (next, frequency);
                if function[id].operands.contains(&Operand::RegisterMask) {
                    self.calls.push(next + WRITE);
                }
                next += SLOTS_PER_INSTRUCTION;
            }
            spans[block.0 as usize] = start..next;
        }
        spans
    }

    /// Adds a range from each write, or from the start of the block, to each read.
    fn scan(
        &mut self,
        function: &MachineFunction<'_>,
        block: BlockNumber,
        start: Slot,
        facts: &mut [LocalFacts],
    ) {
        let registers = &function.context.target.registers;
        let mut written = FxHashMap::default();
        for id in function.instructions(block) {
            let moment = self.slot(id) + WRITE;
            let reads = function[id].registers().filter(|operand| !operand.is_def);
            for operand in reads.chain(function[id].registers().filter(|operand| operand.is_def)) {
                let register = match operand.register {
                    Reg::Physical(register) if registers.is_reserved(register) => continue,
                    Reg::Physical(register) => registers[register].whole.into(),
                    register => register,
                };
                let range = if operand.is_def {
                    written.insert(register, moment);
                    moment..moment + 1
                } else {
                    written.get(&register).copied().unwrap_or(start)..moment
                };
                match register {
                    Reg::Physical(register) => self.fixed.push((register, range)),
                    Reg::Virtual(register) => {
                        if range.start == start {
                            facts[register.index()].live_in.push(block);
                        }
                        self.intervals[register.index()].ranges.push(range);
                        self.intervals[register.index()].users.push(id);
                    }
                }
            }
        }
        for (register, moment) in written {
            if let Reg::Virtual(register) = register {
                facts[register.index()].last_writes.push((block, moment));
            }
        }
    }

    /// Walks back from each block that needs a value to the blocks that write it.
    fn extend_across_blocks(
        &mut self,
        function: &MachineFunction<'_>,
        spans: &[Range<Slot>],
        facts: Vec<LocalFacts>,
    ) {
        let predecessors = function.predecessors();
        // Each holds the register that it was last set for, which saves clearing them.
        let mut live_out = vec![None; spans.len()];
        let mut last_write = vec![(None, 0); spans.len()];
        for (register, (interval, facts)) in self.intervals.iter_mut().zip(facts).enumerate() {
            let register = Some(register);
            for (block, moment) in facts.last_writes {
                last_write[block.0 as usize] = (register, moment);
            }
            let mut needing = facts.live_in;
            needing.dedup();
            while let Some(block) = needing.pop() {
                for &predecessor in &predecessors[block.0 as usize] {
                    let index = predecessor.0 as usize;
                    if std::mem::replace(&mut live_out[index], register) == register {
                        continue;
                    }
                    let (writer, moment) = last_write[index];
                    if writer == register {
                        interval.ranges.push(moment..spans[index].end);
                    } else {
                        interval.ranges.push(spans[index].clone());
                        needing.push(predecessor);
                    }
                }
            }
            interval.users.dedup();
            interval.normalize();
        }
    }
}

/// In layout order. Each backward branch is taken for a loop that runs eight times.
fn frequencies(function: &MachineFunction<'_>) -> Vec<f32> {
    const DEEPEST: i32 = 6;
    let layout: Vec<_> = function.layout().collect();
    let mut positions = vec![0; layout.len()];
    for (position, block) in layout.iter().enumerate() {
        positions[block.0 as usize] = position;
    }
    let mut loop_ends = vec![None; layout.len()];
    for (position, block) in layout.iter().enumerate() {
        let targets = function[*block]
            .successors
            .iter()
            .map(|target| positions[target.0 as usize]);
        targets
            .filter(|target| *target <= position)
            .for_each(|head| loop_ends[head] = Some(position));
    }
    let mut changes = vec![0; layout.len() + 1];
    for (head, end) in loop_ends.into_iter().enumerate() {
        if let Some(end) = end {
            changes[head] += 1;
            changes[end + 1] -= 1;
        }
    }
    let frequency = |depth: &mut i32, change| {
        *depth += change;
        Some(8f32.powi(DEEPEST.min(*depth)))
    };
    changes.into_iter().scan(0, frequency).collect()
}
