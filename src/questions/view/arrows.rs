//! The arrows in the margin that lead from a branch to its block.

use std::collections::BTreeMap;

use dagdbg_trace::{Item, MachineFunction, MachineOperand, Snapshot, State};
use rustc_hash::FxHashMap;

use super::{Row, RowsOfItems, Subject};

/// Arrows that find no free lane are left out, the longest first.
const MAX_LANES: usize = 5;

/// A lane's arrows by their first row. Lane 0 is next to the code.
type Lane = BTreeMap<usize, Arrow>;

#[derive(Default)]
pub(crate) struct Arrows {
    lanes: Vec<Lane>,
}

/// All the branches to one row.
struct Arrow {
    target: usize,
    sources: Vec<usize>,
    first: usize,
    last: usize,
}

impl Arrows {
    pub(super) fn new(snapshot: &Snapshot, rows: &[Row], rows_of_items: &RowsOfItems) -> Self {
        let branches = match snapshot.state() {
            State::Machine(code) => machine_branches(code, rows, rows_of_items),
            State::Assembly(_) => assembly_branches(snapshot, rows),
            _ => return Self::default(),
        };
        let mut by_target: BTreeMap<usize, Arrow> = BTreeMap::new();
        for (source, target) in branches {
            by_target
                .entry(target)
                .or_insert_with(|| Arrow::to(target))
                .add(source);
        }
        let mut arrows: Vec<_> = by_target.into_values().collect();
        arrows.sort_by_key(|arrow| arrow.last - arrow.first);

        let mut lanes: Vec<Lane> = (0..MAX_LANES).map(|_| Lane::new()).collect();
        for arrow in arrows {
            let is_free = |lane: &&mut Lane| crossing(lane, arrow.first, arrow.last).is_none();
            if let Some(lane) = lanes.iter_mut().find(is_free) {
                lane.insert(arrow.first, arrow);
            }
        }
        lanes.retain(|lane| !lane.is_empty());
        Self { lanes }
    }

    /// The margin beside a row. It is empty if there are no arrows at all.
    pub(crate) fn margin(&self, row: usize) -> String {
        let mut margin = String::new();
        let mut tip = None;
        for lane in self.lanes.iter().rev() {
            let arrow = crossing(lane, row, row);
            let end = arrow.filter(|arrow| arrow.target == row || arrow.sources.contains(&row));
            margin.push(match (end, arrow, tip) {
                (Some(arrow), ..) if row == arrow.first => '╭',
                (Some(arrow), ..) if row == arrow.last => '╰',
                (Some(_), ..) => '├',
                (None, _, Some(_)) => '─',
                (None, Some(_), None) => '│',
                (None, None, None) => ' ',
            });
            tip = end
                .map(|arrow| if arrow.target == row { '►' } else { '─' })
                .or(tip);
        }
        if !self.lanes.is_empty() {
            margin.extend([tip.unwrap_or(' '), ' ']);
        }
        margin
    }
}

impl Arrow {
    fn to(target: usize) -> Self {
        Self {
            target,
            sources: Vec::new(),
            first: target,
            last: target,
        }
    }

    fn add(&mut self, source: usize) {
        self.sources.push(source);
        self.first = self.first.min(source);
        self.last = self.last.max(source);
    }
}

fn crossing(lane: &Lane, first: usize, last: usize) -> Option<&Arrow> {
    let (_, arrow) = lane.range(..=last).next_back()?;
    (arrow.last >= first).then_some(arrow)
}

/// Pairs of rows: a branch, and the heading of the block that it names.
fn machine_branches(
    code: &MachineFunction,
    rows: &[Row],
    rows_of_items: &RowsOfItems,
) -> Vec<(usize, usize)> {
    let subjects = rows.iter().map(|row| row.subject).zip(0..);
    let is_heading = |(subject, _): &(Subject, usize)| matches!(subject, Subject::Block(_));
    let headings: FxHashMap<_, _> = subjects.filter(is_heading).collect();
    let mut branches = Vec::new();
    // A PHI's blocks are where control comes from.
    let instructions = code.blocks.iter().flat_map(|block| &block.instructions);
    for instruction in instructions.filter(|it| it.opcode != "PHI") {
        for operand in &instruction.operands {
            if let MachineOperand::Block(number) = operand {
                let source = rows_of_items.get(&Item::Instruction(instruction.id));
                let target = headings.get(&Subject::Block(*number));
                branches.extend(source.map(|&row| row as usize).zip(target.copied()));
            }
        }
    }
    branches
}

/// Pairs of rows: an instruction that ends in the label of a block, and that label.
fn assembly_branches(snapshot: &Snapshot, rows: &[Row]) -> Vec<(usize, usize)> {
    let in_blocks = rows
        .iter()
        .enumerate()
        .filter(|(_, row)| row.block.is_some());
    let lines = in_blocks.filter_map(|(index, row)| Some((snapshot.name(row.item()?)?, index)));
    let label = |(text, row)| Some((str::split_once(text, ':')?.0, row));
    let labels: FxHashMap<_, _> = lines.clone().filter_map(label).collect();
    let branch = |(text, source): (&str, usize)| {
        let (_, last_word) = text.rsplit_once([' ', '\t', '#'])?;
        Some((source, *labels.get(last_word)?))
    };
    lines.filter_map(branch).collect()
}
