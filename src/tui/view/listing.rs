//! The rows of IR and of assembly: one for each line.

use dagdbg_trace::{AssemblyLine, FunctionTrace, IrLine, Item, Listing};

use super::{Row, Subject};

pub(super) fn ir_rows(trace: &FunctionTrace, listing: &Listing) -> Vec<Row> {
    let row = |line| Row::new(Subject::Item(Item::IrLine(IrLine(line))), 0, None);
    let mut rows: Vec<_> = (0..listing.lines.len() as u32).map(row).collect();
    // Of the several DAGs that one IR block can make, the first stands for it.
    for block in trace.dags.iter().rev() {
        let lines = block.lines.as_ref();
        let lines =
            lines.and_then(|lines| rows.get_mut(lines.start.0 as usize..lines.end.0 as usize));
        for row in lines.unwrap_or_default() {
            row.block = Some(block.number);
        }
    }
    rows
}

pub(super) fn assembly_rows(lines: &[AssemblyLine]) -> Vec<Row> {
    let numbered = lines.iter().zip(0..);
    numbered
        .map(|(line, index)| Row::new(Subject::Item(Item::AssemblyLine(index)), 0, line.block))
        .collect()
}
