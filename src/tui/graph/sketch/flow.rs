//! Machine code: a box for each block, with its instructions inside and a port for each successor.

use std::ops::Range;

use dagdbg_trace::{BlockHeader, BlockNumber, EdgeKind, Item, MachineFunction, Mark};
use rustc_hash::FxHashMap;

use super::neighbourhood::{self, MAX_WHOLE};
use super::{Brief, Card, Kind, Line, Sketch, focus, more};
use crate::phrase::{Phrase, Role};
use crate::questions::notation::{self, Length};
use crate::questions::view::{Subject, View};
use crate::tui::explorer::Explorer;
use crate::tui::graph::layout::{Edge, Port, Socket};

const MAX_WIDTH: usize = 56;
/// A longer block shows this many rows at a time.
const PAGE: usize = 24;

struct Block<'a> {
    number: BlockNumber,
    /// A removed block has none.
    header: Option<&'a BlockHeader>,
    /// Its heading, and then its instructions.
    rows: Range<usize>,
    /// Positions in the list of blocks.
    successors: Vec<usize>,
    predecessors: Vec<usize>,
}

pub(super) fn sketch(brief: Brief<'_>, code: &MachineFunction) -> Option<Sketch> {
    let cursor = focus(brief.explorer)?;
    let blocks = blocks(brief.explorer.view(), code);
    let mut shown: Vec<_> = (0..blocks.len()).collect();
    let mut centre = None;
    if shown.len() > MAX_WHOLE {
        let is_centre = |block: &Block<'_>| Some(Subject::Block(block.number)) == brief.centre;
        shown = neighbourhood::around(
            blocks.partition_point(|block| block.rows.end <= cursor),
            blocks.iter().position(is_centre),
            |block: usize| blocks[block].predecessors.iter().copied(),
            |block| blocks[block].successors.clone(),
        );
        centre = Some(Subject::Block(blocks[shown[0]].number));
        shown.sort_unstable();
    }

    let shape_of = |block: &usize| shown.binary_search(block).ok();
    let (mut cards, mut branches) = (Vec::new(), Vec::new());
    for (shape, block) in shown.iter().map(|&block| &blocks[block]).enumerate() {
        let mut card = card(brief.explorer, block, cursor);
        card.set_sockets(vec![Phrase::default()]);
        let mut targets: Vec<_> = block.successors.iter().filter_map(shape_of).collect();
        // The way back goes round the right side, so there it crosses no other branch.
        targets.sort_by_key(|&target| target <= shape);
        let name = |&target: &usize| format!("bb.{}", blocks[shown[target]].number.0);
        let label = |target| match block.successors.len() {
            1 => Phrase::default(),
            _ => Phrase::of(Role::Dim, name(target)),
        };
        let mut labels: Vec<_> = targets.iter().map(label).collect();
        let hidden = block.successors.len() - targets.len();
        labels.extend((hidden > 0).then(|| more(hidden)));
        let ports = card.label_ports(labels).into_iter();
        branches.extend(ports.map(|column| Port { shape, column }).zip(targets));
        cards.push(card);
    }
    let edges = branches.into_iter().map(|(parent, shape)| Edge {
        parent,
        child: Socket { shape, index: 0 },
        kind: EdgeKind::Data,
    });
    Some(Sketch {
        kind: Kind::ControlFlow,
        edges: edges.collect(),
        cards,
        centre,
    })
}

fn blocks<'a>(view: &View, code: &'a MachineFunction) -> Vec<Block<'a>> {
    let mut headers = code.blocks.iter().map(|block| &*block.header);
    let mut blocks: Vec<Block<'_>> = Vec::new();
    for (index, row) in view.rows.iter().enumerate() {
        match (row.subject, blocks.last_mut()) {
            (Subject::Block(number), _) => blocks.push(Block {
                number,
                header: headers.next(),
                rows: index..index + 1,
                successors: Vec::new(),
                predecessors: Vec::new(),
            }),
            (_, Some(block)) => block.rows.end = index + 1,
            (_, None) => {}
        }
    }
    let numbers = blocks.iter().map(|block| block.number);
    let positions: FxHashMap<_, usize> = numbers.zip(0..).collect();
    for (from, block) in code.blocks.iter().enumerate() {
        let successors = block.header.successors.iter();
        for &to in successors.filter_map(|number| positions.get(number)) {
            blocks[from].successors.push(to);
            blocks[to].predecessors.push(from);
        }
    }
    blocks
}

fn card(explorer: &Explorer, block: &Block<'_>, cursor: usize) -> Card {
    let (view, heading) = (explorer.view(), block.rows.start);
    let name = match block.header {
        Some(header) => header.label().to_string(),
        None => format!("bb.{}", block.number.0),
    };
    let mut lines = vec![Line {
        row: Some(heading),
        text: Phrase::of(Role::Label, format_args!("{name}:")).fitted(MAX_WIDTH),
    }];
    let all = heading + 1..block.rows.end;
    let offset = if all.contains(&cursor) {
        cursor - all.start
    } else {
        0
    };
    let start = all.start + offset / PAGE * PAGE;
    let end = all.end.min(start + PAGE);
    // It stands for the nearest row that it hides, so moving onto it turns the page.
    let gap = |count: usize, row| {
        let text = Phrase::of(Role::Dim, format_args!("  ⋯ {count} more"));
        (count > 0).then_some(Line { row, text })
    };
    lines.extend(gap(start - all.start, Some(start - 1)));
    lines.extend((start..end).filter_map(|row| instruction(explorer, row)));
    lines.extend(gap(all.end - end, Some(end)));
    Card::new(Subject::Block(block.number), lines, view.rows[heading].mark)
}

fn instruction(explorer: &Explorer, row: usize) -> Option<Line> {
    let view = explorer.view();
    let item @ Item::Instruction(id) = view.rows[row].item()? else {
        return None;
    };
    let text = notation::instruction(view.frame.holding(item).instruction(id)?, Length::Brief);
    let text = match view.rows[row].mark {
        Some(Mark::Removed) => Phrase::of(Role::Text, "− ")
            .then(text)
            .recast(Role::Removed),
        Some(mark) => notation::sign(mark).with(Role::Text, ' ').then(text),
        None => Phrase::of(Role::Text, "  ").then(text),
    };
    Some(Line {
        row: Some(row),
        text: text
            .fitted(MAX_WIDTH)
            .then(written(explorer, row).unwrap_or_default()),
    })
}

/// It is in hexadecimal, whose width stays the same, so that the boxes hold still in a loop.
fn written(explorer: &Explorer, row: usize) -> Option<Phrase> {
    let playback = explorer.playback()?;
    let write = playback
        .replay
        .turn(playback.time_of(row)?)?
        .writes
        .first()?;
    let value = Phrase::of(Role::Value, write.value.hexadecimal());
    Some(Phrase::of(Role::Dim, " ⇒ ").then(value))
}
