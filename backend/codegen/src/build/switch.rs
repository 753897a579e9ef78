//! Lowers a `switch`. Dense cases get a jump table. Others get a binary search, with one comparison
//! in each block.

use dagdbg_ir::{BlockId, Constant, InstructionKind, Operand};
use dagdbg_trace::BlockNumber;
use num_bigint::BigInt;

use super::constants::number;
use super::function_info::new_register;
use super::types::value_type;
use super::{Builder, Work};
use crate::dag::{ENTRY, Value};
use crate::fault::Result;
use crate::journal::Why;
use crate::machine::VirtReg;
use crate::opcode::{Condition, Extension, Opcode};
use crate::symbol::SymbolName;

/// Up to this many ranges are tested one after another, as in LLVM.
const MAX_IN_A_ROW: usize = 3;

/// A jump table may have this many entries for each range of cases.
const MAX_ENTRIES_PER_RANGE: usize = 10;

/// What is left to do in one block.
pub(super) enum Decision {
    Search(Search),
    /// The register holds a position in this list.
    Table(VirtReg, Vec<BlockNumber>),
}

pub(super) struct Search {
    value: Operand,
    /// In signed order.
    ranges: Vec<CaseRange>,
    /// `None` if the value is certain to be in one of the ranges.
    default: Option<BlockNumber>,
}

/// Consecutive cases with one target.
#[derive(Clone)]
struct CaseRange {
    low: BigInt,
    high: BigInt,
    target: BlockNumber,
}

impl Builder<'_, '_> {
    pub(super) fn switch(
        &mut self,
        value: &Operand,
        default: BlockId,
        cases: &[(Constant, BlockId)],
    ) -> Result<()> {
        value_type(self.dag.context, self.info.body.type_of(value))?;
        let range = |(case, target): &(Constant, BlockId)| {
            Some(CaseRange {
                low: number(case)?,
                high: number(case)?,
                target: self.info.block(*target),
            })
        };
        let mut ranges: Vec<_> = cases.iter().filter_map(range).collect();
        ranges.sort_by(|a, b| a.low.cmp(&b.low));
        ranges.dedup_by(|next, last| {
            let continues = next.target == last.target && &next.low - 1 == last.high;
            if continues {
                last.high = next.high.clone();
            }
            continues
        });
        let first = &self.info.body.block(default).instructions[0].kind;
        let is_exhaustive = matches!(first, InstructionKind::Unreachable) && !ranges.is_empty();
        self.search(Search {
            value: value.clone(),
            ranges,
            default: (!is_exhaustive).then(|| self.info.block(default)),
        })
    }

    pub(super) fn switch_block(&mut self, decision: Decision) -> Result<()> {
        let line = self
            .info
            .line(self.info.body.block(self.ir_block).terminator().line);
        match decision {
            Decision::Search(search) => self.step(
                line,
                |builder| builder.search(search),
                || {
                    Why::new(
                        "switch-case",
                        "this block makes the next comparison of the switch",
                    )
                },
            ),
            Decision::Table(register, entries) => {
                let jump = |builder: &mut Self| {
                    let ty = builder.dag.context.target.pointer_type;
                    let index = builder.dag.copy_from_register(ENTRY, register.into(), ty);
                    builder.jump_by_table(index, entries);
                    Ok(())
                };
                self.step(line, jump, || {
                    Why::new(
                        "jump-table",
                        "the cases are dense, so a table lists their blocks",
                    )
                })
            }
        }
    }

    fn search(&mut self, search: Search) -> Result<()> {
        if let Some(target) = search.outcome() {
            self.jump(target);
            return Ok(());
        }
        let value = self.value_of(&search.value)?;
        let ranges = &search.ranges;
        let may_have_table = self.info.header.attribute("no-jump-tables") != Some("true");
        let min_entries = self.dag.context.target.min_jump_table_entries;
        if let Some(entries) = search.table(min_entries.filter(|_| may_have_table)) {
            self.check_range(value, &search, entries)?;
        } else if ranges.len() <= MAX_IN_A_ROW {
            let matches = self.is_in_range(value, &ranges[0]);
            let otherwise = self.block_for(search.narrowed(&ranges[1..]));
            self.branch(matches, ranges[0].target, otherwise);
        } else {
            let (below, above) = ranges.split_at(ranges.len() / 2);
            let is_below = self.compare_case(Condition::Lt, value, &above[0].low);
            let above = self.block_for(search.narrowed(above));
            let below = self.block_for(search.narrowed(below));
            self.branch(is_below, below, above);
        }
        Ok(())
    }

    fn compare_case(&mut self, condition: Condition, value: Value, case: &BigInt) -> Value {
        let case = self.dag.big_constant(self.dag.bits(value), case);
        self.dag.compare(condition, value, case)
    }

    fn distance(&mut self, value: Value, start: &BigInt) -> Value {
        let start = self.dag.big_constant(self.dag.bits(value), start);
        self.dag.binary(Opcode::Sub, value, start)
    }

    fn is_in_range(&mut self, value: Value, range: &CaseRange) -> Value {
        if range.low == range.high {
            return self.compare_case(Condition::Eq, value, &range.low);
        }
        let distance = self.distance(value, &range.low);
        self.compare_case(Condition::Ule, distance, &(&range.high - &range.low))
    }

    /// Goes on to a block that uses the table, unless the value is outside it.
    fn check_range(
        &mut self,
        value: Value,
        search: &Search,
        entries: Vec<BlockNumber>,
    ) -> Result<()> {
        let word = self.dag.context.target.pointer_type;
        let distance = self.distance(value, &search.ranges[0].low);
        let index = self.dag.resize(Extension::Zero, distance, word);
        let Some(default) = search.default else {
            self.jump_by_table(index, entries);
            return Ok(());
        };
        let register = new_register(self.function, word)?;
        self.export(&[index], &[register]);
        let is_outside = self.compare_case(Condition::Ugt, distance, &(entries.len() - 1).into());
        let inside = self.add_block();
        self.add_job(inside, Work::Switch(Decision::Table(register, entries)));
        self.branch(is_outside, default, inside);
        Ok(())
    }

    fn jump_by_table(&mut self, index: Value, entries: Vec<BlockNumber>) {
        let name = SymbolName::JumpTable(self.function.jump_tables.len() as u32);
        self.function.jump_tables.push(entries.clone());
        let table = self.dag.symbol(Opcode::JumpTable, name);
        self.jump_to_one_of(entries, Opcode::BrJt, &[table, index]);
    }

    /// The block that goes on with `search`: a new one, unless its outcome is known.
    fn block_for(&mut self, search: Search) -> BlockNumber {
        search.outcome().unwrap_or_else(|| {
            let block = self.add_block();
            self.add_job(block, Work::Switch(Decision::Search(search)));
            block
        })
    }
}

impl Search {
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

    /// The target of each value from the least case to the greatest, if those are worth a table.
    fn table(&self, min_ranges: Option<usize>) -> Option<Vec<BlockNumber>> {
        let (first, last) = (self.ranges.first()?, self.ranges.last()?);
        let position = |case: &BigInt| usize::try_from(case - &first.low).ok();
        let limit = self.ranges.len() * MAX_ENTRIES_PER_RANGE;
        let end = position(&last.high).filter(|end| *end < limit)?;
        min_ranges.filter(|least| self.ranges.len() >= *least)?;
        let mut entries = vec![self.default.unwrap_or(first.target); end + 1];
        for range in &self.ranges {
            entries[position(&range.low)?..=position(&range.high)?].fill(range.target);
        }
        Some(entries)
    }
}
