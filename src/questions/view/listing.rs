//! The rows of IR and of assembly: one for each line.

use dagdbg_trace::{AssemblyLine, FunctionTrace, IrLine, Item, Listing};

use super::{Row, Subject};
use crate::questions::syntax;

pub(super) fn ir_rows(trace: &FunctionTrace, listing: &Listing) -> Vec<Row> {
    let mut blocks = vec![None; trace.ir().map_or(0, |last| last.lines.len())];
    // Of the several DAGs that one IR block can make, the first stands for it.
    for block in trace.dags.iter().rev() {
        let lines = block.lines.as_ref();
        let lines =
            lines.and_then(|lines| blocks.get_mut(lines.start.0 as usize..lines.end.0 as usize));
        lines.unwrap_or_default().fill(Some(block.number));
    }
    let row = |line| {
        let block = listing
            .counterpart(line)
            .and_then(|last| *blocks.get(last.0 as usize)?);

        Row {
            is_minor: syntax::is_minor_ir(&listing.lines[line as usize]),
            ..Row::new(Subject::Item(Item::IrLine(IrLine(line))), 0, block)
        }
    };
    (0..listing.lines.len() as u32).map(row).collect()
}

pub(super) fn assembly_rows(lines: &[AssemblyLine]) -> Vec<Row> {
    let row = |(line, index): (&AssemblyLine, u32)| Row {
        is_minor: syntax::is_minor_assembly(&line.text),
        ..Row::new(Subject::Item(Item::AssemblyLine(index)), 0, line.block)
    };
    lines.iter().zip(0..).map(row).collect()
}
