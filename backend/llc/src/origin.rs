//! From a node's `[ORD=n]` to its line of IR.
//!
//! LLVM counts a block's instructions from 2, without PHIs and debug intrinsics. What comes before
//! the first one, such as the function's arguments, has order 1.

mod turns;

use std::ops::Range;

use dagdbg_trace::{BlockNumber, Certainty, IrLine, Listing, Name, Origin};
use rustc_hash::FxHashMap;

use crate::likeness::{common_subsequence, hash};
use crate::syntax::text::ir_name;
pub(crate) use turns::Turns;

/// The blocks of a function as LLVM prints it.
#[derive(Debug, Default)]
pub(crate) struct IrBlocks {
    blocks: Vec<Block>,
    /// Their positions, in the order in which they are selected.
    order: Vec<usize>,
}

#[derive(Debug)]
struct Block {
    /// A name or a number, or nothing for an entry block that has no label.
    label: Name,
    successors: Vec<Name>,
    lines: Range<IrLine>,
    counted: Vec<IrLine>,
    /// LLVM skips, and does not count, a store that copies an argument into an `alloca`.
    has_alloca: bool,
    has_call: bool,
}

/// The IR that one DAG was built from.
#[derive(Clone, Copy)]
pub(crate) struct IrBlock<'a> {
    block: &'a Block,
    tie: Tie,
}

/// How a DAG belongs to its IR block.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tie {
    /// The log says so.
    Named,
    /// It was that block's turn.
    Guessed,
    /// It is one of several that the block's terminator became, as a `switch` does.
    Continuation,
    /// It is a part that FastISel gave up on: one call, or the block up to some instruction.
    Fallback,
}

impl Block {
    /// Empty if the block is only numbered.
    fn name(&self) -> &str {
        if self.label.parse::<u32>().is_ok() {
            ""
        } else {
            &self.label
        }
    }

    fn add_line(&mut self, text: &str, line: IrLine) {
        let opcode = opcode(text);
        self.lines.end = IrLine(line.0 + 1);
        self.has_alloca |= opcode == Some("alloca");
        self.has_call |= matches!(opcode, Some("call" | "tail" | "musttail" | "notail"));
        if opcode.is_some_and(|opcode| opcode != "phi") && !text.contains("@llvm.dbg.") {
            self.counted.push(line);
        }
        let targets = text.split("label %").skip(1).filter_map(ir_name);
        self.successors
            .extend(targets.map(|(label, _)| Name::from(label)));
    }
}

impl IrBlocks {
    pub(crate) fn new(listing: &Listing) -> Self {
        let mut blocks: Vec<Block> = Vec::new();
        for (text, line) in listing.lines.iter().zip(0..).skip(1) {
            let label = ir_name(text).filter(|(_, rest)| rest.starts_with(':'));
            if label.is_some() || (blocks.is_empty() && text.starts_with(' ')) {
                blocks.push(Block {
                    label: label.map(|(label, _)| label.into()).unwrap_or_default(),
                    successors: Vec::new(),
                    lines: IrLine(line)..IrLine(line + 1),
                    counted: Vec::new(),
                    has_alloca: false,
                    has_call: false,
                });
            }
            if let Some(block) = blocks.last_mut().filter(|_| text.starts_with(' ')) {
                block.add_line(text, IrLine(line));
            }
        }
        Self {
            order: reverse_post_order(&blocks),
            blocks,
        }
    }

    /// The position of the block that LLVM turns to after this many others.
    pub(crate) fn in_turn(&self, turn: usize) -> Option<usize> {
        self.order.get(turn).copied()
    }

    /// The position of the block that LLVM turns to after the one at `previous`, or first of all.
    pub(crate) fn after(&self, previous: Option<usize>) -> Option<usize> {
        self.in_turn(match previous {
            Some(previous) => self.order.iter().position(|other| *other == previous)? + 1,
            None => 0,
        })
    }

    /// The number and the name of the machine block for the IR block at `position`.
    pub(crate) fn identity(&self, position: usize) -> (BlockNumber, Name) {
        let name = self.blocks[position].name();
        (BlockNumber(position as u32), name.into())
    }

    pub(crate) fn count(&self) -> usize {
        self.blocks.len()
    }

    /// The position of the IR block that a machine block was made for. They are numbered in order,
    /// and the ones that lowering adds come after them all.
    pub(crate) fn position(&self, number: BlockNumber, name: &str) -> Option<usize> {
        let position = number.0 as usize;
        if self.blocks.get(position)?.name() == name {
            return Some(position);
        }
        let by_name = self.blocks.iter().position(|block| block.name() == name);
        by_name.filter(|_| !name.is_empty())
    }

    pub(crate) fn get(&self, position: usize, tie: Tie) -> Option<IrBlock<'_>> {
        Some(IrBlock {
            block: self.blocks.get(position)?,
            tie,
        })
    }
}

impl IrBlock<'_> {
    pub(crate) fn lines(self) -> Range<IrLine> {
        self.block.lines.clone()
    }
}

fn reverse_post_order(blocks: &[Block]) -> Vec<usize> {
    let mut unseen: FxHashMap<_, _> = blocks
        .iter()
        .map(|block| &block.label)
        .zip(0..)
        .skip(1)
        .collect();
    let mut stack = Vec::from_iter(blocks.first().map(|entry| (0, entry.successors.iter())));
    let mut order = Vec::new();
    while let Some((position, successors)) = stack.last_mut() {
        match successors.find_map(|label| unseen.remove(label)) {
            Some(next) => stack.push((next, blocks[next].successors.iter())),
            None => {
                order.push(*position);
                stack.pop();
            }
        }
    }
    order.reverse();
    order
}

/// For each line of the user's `source`, the line that it is after llc's own passes over the IR.
pub(crate) fn counterparts(source: &Listing, printed: &Listing) -> Vec<Option<IrLine>> {
    // Types are spelled anew and values renumbered, but names and opcodes stay.
    let key = |line: &String| {
        let (result, rest) = line
            .split_once(" = ")
            .filter(|_| line.trim_start().starts_with('%'))
            .unwrap_or(("", line));
        let first_word = rest.split_whitespace().next().unwrap_or_default();
        let without_number = |word: &str| {
            word.trim()
                .trim_start_matches('%')
                .trim_start_matches(char::is_numeric)
                .to_owned()
        };
        hash((without_number(result), without_number(first_word)))
    };
    let keys = |listing: &Listing| Vec::from_iter(listing.lines.iter().map(key));
    let mut counterparts = vec![None; source.lines.len()];
    for (from, to) in common_subsequence(&keys(source), &keys(printed)) {
        counterparts[from] = Some(IrLine(to as u32));
    }
    counterparts
}

/// An instruction is indented by two spaces, and the further lines of a long one by more.
fn opcode(line: &str) -> Option<&str> {
    let text = line.strip_prefix("  ")?;
    let text = match text.strip_prefix('%') {
        Some(result) => ir_name(result)?.1.strip_prefix(" = ")?,
        None => text,
    };
    text.split(' ')
        .next()
        .filter(|word| word.starts_with(char::is_alphabetic))
}

/// The origin of each order in one DAG.
#[derive(Default)]
pub(crate) struct Origins {
    by_order: Vec<Origin>,
}

impl Origins {
    /// `last_order` is the highest one in the block's first dump.
    pub(crate) fn new(source: Option<IrBlock<'_>>, last_order: Option<u32>) -> Self {
        let Some(IrBlock { block, tie }) = source else {
            return Self::default();
        };
        let origin = |certainty| move |line| Origin { line, certainty };
        if tie == Tie::Continuation {
            let terminator = block
                .counted
                .last()
                .copied()
                .map(origin(Certainty::Inferred));
            let orders = 0..=block.counted.len();
            return Self {
                by_order: orders.filter_map(|_| terminator).collect(),
            };
        }
        // A call is counted as if it were the block's first instruction, wherever it stands.
        if tie == Tie::Fallback && block.has_call && last_order <= Some(2) {
            return Self::default();
        }

        let expected = block.counted.len() + 1;
        let last_order = last_order.map_or(expected, |order| order as usize);
        let adds_up = last_order == expected || (last_order < expected && !block.has_alloca);
        let certainty = if adds_up && tie == Tie::Named {
            Certainty::Recorded
        } else {
            Certainty::Inferred
        };
        let start = if block.lines.start == IrLine(1) {
            IrLine(0)
        } else {
            block.lines.start
        };
        let lines = std::iter::once(start).chain(block.counted.iter().copied());
        Self {
            by_order: lines.map(origin(certainty)).collect(),
        }
    }

    pub(crate) fn of(&self, order: u32) -> Option<Origin> {
        self.by_order.get((order as usize).checked_sub(1)?).copied()
    }
}
