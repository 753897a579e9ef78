//! Computes the live interval of every register.

use std::ops::Range;

use dagdbg_trace::{BlockNumber, InstructionId};

use super::interval::{Interval, SLOTS_PER_INSTRUCTION, Slot, WRITE};
use super::loops::{Flow, index};
use crate::description::PhysReg;
use crate::fault::Result;
use crate::limits;
use crate::machine::{MachineFunction, Reg, RegOperand, VirtReg};

pub(super) struct Liveness {
    pub(super) flow: Flow,
    /// By virtual register.
    pub(super) intervals: Vec<Interval>,
    /// Where the code itself uses an allocatable register, as for arguments. By whole register.
    pub(super) fixed: Vec<(PhysReg, Range<Slot>)>,
    /// When calls overwrite the registers that are not callee-saved, in order.
    pub(super) calls: Vec<Slot>,
    /// The copies, in order.
    pub(super) copies: Vec<InstructionId>,
    pub(super) slot_count: Slot,
    /// By instruction: its first slot, and a guess of how often it runs.
    moments: Vec<(Slot, f32)>,
    /// By block.
    spans: Vec<Range<Slot>>,
}

/// When an operand of the instruction at `slot` needs its register.
pub(super) fn moment_of(operand: RegOperand, slot: Slot) -> Slot {
    if operand.is_def { slot + WRITE } else { slot }
}

impl Liveness {
    pub(super) fn compute(function: &MachineFunction<'_>) -> Result<Self> {
        let mut liveness = Self {
            flow: Flow::of(function),
            intervals: Vec::new(),
            fixed: Vec::new(),
            calls: Vec::new(),
            copies: Vec::new(),
            slot_count: 0,
            moments: vec![(0, 0.0); function.id_count()],
            spans: vec![0..0; function.block_count()],
        };
        liveness
            .intervals
            .resize_with(function.register_count(), Interval::default);
        let mut scan = Scan {
            last_fixed: vec![None; function.context.target.registers.count()],
            live_ins: Vec::new(),
        };
        for block in function.layout() {
            liveness.scan(function, block, &mut scan);
        }
        liveness.extend_across_blocks(function, scan.live_ins)?;
        Ok(liveness)
    }

    pub(super) fn slot(&self, id: InstructionId) -> Slot {
        self.moments[id.0 as usize].0
    }

    pub(super) fn frequency(&self, id: InstructionId) -> f32 {
        self.moments[id.0 as usize].1
    }

    pub(super) fn span(&self, block: BlockNumber) -> Range<Slot> {
        self.spans[index(block)].clone()
    }

    /// Gives out the block's slots, and adds a range from each write, or from the start of the
    /// block, to the last read.
    fn scan(&mut self, function: &MachineFunction<'_>, block: BlockNumber, scan: &mut Scan) {
        let (start, frequency) = (self.slot_count, self.flow.frequency(block));
        // Even an empty block has slots, so that a value can be live through it.
        self.slot_count += SLOTS_PER_INSTRUCTION;
        self.spans[index(block)].start = start;
        for id in function.instructions(block) {
            let (instruction, slot) = (&function[id], self.slot_count);
            self.moments[id.0 as usize] = (slot, frequency);
            self.slot_count += SLOTS_PER_INSTRUCTION;
            if instruction.as_copy().is_some() {
                self.copies.push(id);
            } else if instruction.has_register_mask() {
                self.calls.push(slot + WRITE);
            }
            let reads = instruction.registers().filter(|operand| !operand.is_def);
            for operand in reads.chain(instruction.registers().filter(|operand| operand.is_def)) {
                self.add_operand(function, id, operand, scan);
            }
        }
        self.spans[index(block)].end = self.slot_count;
    }

    fn add_operand(
        &mut self,
        function: &MachineFunction<'_>,
        id: InstructionId,
        operand: RegOperand,
        scan: &mut Scan,
    ) {
        let (registers, block) = (&function.context.target.registers, function.block_of(id));
        let (block_start, slot) = (self.span(block).start, self.slot(id));
        let (start, end) = match operand.is_def {
            true => (moment_of(operand, slot), slot + SLOTS_PER_INSTRUCTION),
            false => (block_start, slot + WRITE),
        };
        let is_continued = |last: &Range<Slot>| last.start >= block_start && last.end >= start;
        match operand.register {
            Reg::Physical(register) if function.is_reserved(register) => {}
            Reg::Physical(register) => {
                let whole = registers[register].whole;
                let last = &mut scan.last_fixed[whole.index()];
                match last.filter(|last| is_continued(&self.fixed[*last].1)) {
                    Some(last) => self.fixed[last].1.end = end,
                    None => {
                        *last = Some(self.fixed.len());
                        self.fixed.push((whole, start..end));
                    }
                }
            }
            Reg::Virtual(register) => {
                let interval = &mut self.intervals[register.index()];
                if interval.users.last() != Some(&id) {
                    interval.users.push(id);
                }
                match interval.ranges.last_mut() {
                    Some(last) if is_continued(last) => last.end = end,
                    _ => {
                        interval.ranges.push(start..end);
                        if !operand.is_def {
                            scan.live_ins.push((register, block));
                        }
                    }
                }
            }
        }
    }

    /// Walks back from each block that needs a value to the blocks that write it.
    fn extend_across_blocks(
        &mut self,
        function: &MachineFunction<'_>,
        mut live_ins: Vec<(VirtReg, BlockNumber)>,
    ) -> Result<()> {
        live_ins.sort_unstable_by_key(|(register, _)| *register);
        // Each holds the register that it was last set for, which saves clearing them.
        let mut live_out = vec![None; self.spans.len()];
        let mut last_access = vec![(None, 0); self.spans.len()];
        let mut needing = Vec::new();
        let mut live_out_count = 0;
        for blocks in live_ins.chunk_by(|a, b| a.0 == b.0) {
            let register = blocks[0].0;
            let interval = &mut self.intervals[register.index()];
            for &user in &interval.users {
                let slot = self.moments[user.0 as usize].0;
                last_access[index(function.block_of(user))] = (Some(register), slot + WRITE);
            }
            needing.extend(blocks.iter().map(|(_, block)| *block));
            while let Some(block) = needing.pop() {
                for &predecessor in self.flow.predecessors(block) {
                    if live_out[index(predecessor)].replace(register) == Some(register) {
                        continue;
                    }
                    live_out_count += 1;
                    let span = self.spans[index(predecessor)].clone();
                    // A block that only reads it is among those that need it already.
                    match last_access[index(predecessor)] {
                        (Some(accessed), moment) if accessed == register => {
                            interval.add(moment..span.end);
                        }
                        _ => {
                            interval.add(span);
                            needing.push(predecessor);
                        }
                    }
                }
            }
            interval.normalize();
            // It may have had a range for each block, most of which are joined now.
            interval.ranges.shrink_to_fit();
            limits::LIVE_OUTS.check(live_out_count)?;
        }
        Ok(())
    }
}

/// What the scan of the blocks carries along.
struct Scan {
    /// By whole register: the position of its latest range in `fixed`.
    last_fixed: Vec<Option<usize>>,
    /// The blocks that read a register before they write it.
    live_ins: Vec<(VirtReg, BlockNumber)>,
}
