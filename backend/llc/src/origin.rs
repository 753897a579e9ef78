//! From a node's `[ORD=n]` to its line of IR.
//!
//! LLVM counts a block's instructions from 2, without PHIs and debug intrinsics. What comes before
//! the first one, such as the function's arguments, has order 1.

use std::ops::Range;

use dagdbg_trace::{BlockNumber, Certainty, IrLine, Listing, Name, Origin};

use crate::likeness::{common_subsequence, hash};
use crate::syntax::text::ir_name;

/// The blocks of a function as LLVM prints it.
#[derive(Debug, Default)]
pub(crate) struct IrBlocks {
    blocks: Vec<Block>,
}

#[derive(Debug)]
struct Block {
    /// Empty if the block is only numbered.
    name: Name,
    lines: Range<IrLine>,
    counted: Vec<IrLine>,
    /// LLVM skips, and does not count, a store that copies an argument into an `alloca`.
    has_alloca: bool,
}

/// The IR that one DAG was built from.
#[derive(Clone, Copy)]
pub(crate) struct IrBlock<'a> {
    block: &'a Block,
    /// Whether the DAG is one of several that the block's terminator became, as a `switch` does.
    is_continuation: bool,
}

impl IrBlocks {
    pub(crate) fn new(listing: &Listing) -> Self {
        let mut blocks: Vec<Block> = Vec::new();
        for (text, line) in listing.lines.iter().zip(0..).skip(1) {
            let label = ir_name(text).filter(|(_, rest)| rest.starts_with(':'));
            let opcode = opcode(text);
            if label.is_some() || (blocks.is_empty() && text.starts_with(' ')) {
                let name = label
                    .map(|(name, _)| name)
                    .filter(|name| name.parse::<u32>().is_err());
                blocks.push(Block {
                    name: name.unwrap_or_default().into(),
                    lines: IrLine(line)..IrLine(line + 1),
                    counted: Vec::new(),
                    has_alloca: false,
                });
            }
            let Some(block) = blocks.last_mut().filter(|_| text.starts_with(' ')) else {
                continue;
            };
            block.lines.end = IrLine(line + 1);
            block.has_alloca |= opcode == Some("alloca");
            if opcode.is_some_and(|opcode| opcode != "phi") && !text.contains("@llvm.dbg.") {
                block.counted.push(IrLine(line));
            }
        }
        Self { blocks }
    }

    /// The position of the IR block that a machine block was made for. They are numbered in order,
    /// and the ones that lowering adds come after them all.
    pub(crate) fn position(&self, number: BlockNumber, name: &str) -> Option<usize> {
        let position = number.0 as usize;
        if self.blocks.get(position)?.name == name {
            return Some(position);
        }
        let by_name = self.blocks.iter().position(|block| block.name == name);
        by_name.filter(|_| !name.is_empty())
    }

    pub(crate) fn get(&self, position: usize, is_continuation: bool) -> Option<IrBlock<'_>> {
        Some(IrBlock {
            block: self.blocks.get(position)?,
            is_continuation,
        })
    }
}

impl IrBlock<'_> {
    pub(crate) fn lines(self) -> Range<IrLine> {
        self.block.lines.clone()
    }

    pub(crate) fn name(self) -> Name {
        self.block.name.clone()
    }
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
        let Some(IrBlock {
            block,
            is_continuation,
        }) = source
        else {
            return Self::default();
        };
        let origin = |certainty| move |line| Origin { line, certainty };
        if is_continuation {
            let terminator = block.counted.last().copied();
            return Self {
                by_order: Vec::from_iter(terminator.map(origin(Certainty::Inferred))),
            };
        }

        let expected = block.counted.len() + 1;
        let last_order = last_order.map_or(expected, |order| order as usize);
        let adds_up = last_order == expected || (last_order < expected && !block.has_alloca);
        let certainty = if adds_up {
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
