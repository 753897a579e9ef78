//! Lowers a `switch` to a binary search, with one comparison in each block.

use dagdbg_ir::{BlockId, Constant, InstructionKind, Operand};
use dagdbg_trace::BlockNumber;

use super::values::scalar_type;
use super::{Builder, Job};
use crate::dag::{Condition, Opcode, Value};
use crate::fault::Result;
use crate::journal::Why;

/// Up to this many ranges are tested one after another, as in LLVM.
const MAX_IN_A_ROW: usize = 3;

/// What is left to find out in one block.
pub(super) struct Decision {
    value: Operand,
    /// In signed order.
    ranges: Vec<CaseRange>,
    /// `None` if the value is certain to be in one of the ranges.
    default: Option<BlockNumber>,
}

/// Consecutive cases with one target.
#[derive(Clone, Copy)]
struct CaseRange {
    low: i128,
    high: i128,
    target: BlockNumber,
}

impl Builder<'_, '_> {
    pub(super) fn switch(
        &mut self,
        value: &Operand,
        default: BlockId,
        cases: &[(Constant, BlockId)],
    ) -> Result<()> {
        scalar_type(self.dag.context, self.info.body.type_of(value))?;
        let range = |(case, target): &(Constant, BlockId)| {
            let case = case.as_signed()?;
            Some(CaseRange {
                low: case,
                high: case,
                target: self.info.block(*target),
            })
        };
        let mut ranges: Vec<_> = cases.iter().filter_map(range).collect();
        ranges.sort_by_key(|range| range.low);
        ranges.dedup_by(|next, last| {
            let continues = next.target == last.target && next.low - 1 == last.high;
            if continues {
                last.high = next.high;
            }
            continues
        });
        let first = &self.info.body.block(default).instructions[0].kind;
        let is_exhaustive = matches!(first, InstructionKind::Unreachable) && !ranges.is_empty();
        let default = (!is_exhaustive).then(|| self.info.block(default));
        self.decide(Decision {
            value: value.clone(),
            ranges,
            default,
        })
    }

    pub(super) fn switch_block(&mut self, decision: Decision) -> Result<()> {
        let line = self
            .info
            .line(self.info.body.block(self.ir_block).terminator().line);
        let why = || {
            Why::new(
                "switch-case",
                "this block makes the next comparison of the switch",
            )
        };
        self.step(line, |builder| builder.decide(decision), why)
    }

    fn decide(&mut self, decision: Decision) -> Result<()> {
        if let Some(target) = decision.outcome() {
            self.jump(target);
            return Ok(());
        }
        let value = self.value_of(&decision.value)?;
        let ranges = &decision.ranges;
        if ranges.len() <= MAX_IN_A_ROW {
            let matches = self.is_in_range(value, ranges[0]);
            let otherwise = self.block_for(decision.narrowed(&ranges[1..]));
            self.branch(matches, ranges[0].target, otherwise);
        } else {
            let (below, above) = ranges.split_at(ranges.len() / 2);
            let is_below = self.dag.compare_with(Condition::Lt, value, above[0].low);
            let above = self.block_for(decision.narrowed(above));
            let below = self.block_for(decision.narrowed(below));
            self.branch(is_below, below, above);
        }
        Ok(())
    }

    fn is_in_range(&mut self, value: Value, range: CaseRange) -> Value {
        if range.low == range.high {
            return self.dag.compare_with(Condition::Eq, value, range.low);
        }
        let distance = self.dag.with_constant(Opcode::Sub, value, range.low);
        self.dag
            .compare_with(Condition::Ule, distance, range.high.wrapping_sub(range.low))
    }

    /// The block that makes `decision`: a new one right after this, unless its outcome is known.
    fn block_for(&mut self, decision: Decision) -> BlockNumber {
        decision.outcome().unwrap_or_else(|| {
            let block = self.function.new_block_after(self.block);
            self.info.ir_blocks.push(self.ir_block);
            self.further_jobs.push(Job {
                block,
                ir_block: self.ir_block,
                decision: Some(decision),
            });
            block
        })
    }
}

impl Decision {
    fn narrowed(&self, ranges: &[CaseRange]) -> Self {
        Self {
            value: self.value.clone(),
            ranges: ranges.to_vec(),
            default: self.default,
        }
    }

    /// Where control goes, if no comparison is needed to tell.
    fn outcome(&self) -> Option<BlockNumber> {
        match (&self.ranges[..], self.default) {
            ([], default) => default,
            ([only], None) => Some(only.target),
            _ => None,
        }
    }
}
