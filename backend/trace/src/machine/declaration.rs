//! What a function has besides its blocks: the objects of its frame, and its jump tables.

use std::fmt;

use super::BlockNumber;
use crate::Name;

const SCALABLE_VECTORS: u8 = 2;
const SCALABLE_PREDICATES: u8 = 4;

/// One of the lines that a dump has before the first block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Declaration {
    /// An object of the frame.
    StackObject(StackObject),
    /// A jump table's number, and its entries.
    JumpTable(u32, Vec<BlockNumber>),
    /// A heading, or anything else exactly as printed.
    Verbatim(Name),
}

/// An object of the frame whose size is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StackObject {
    /// Its frame index. Those at a fixed place, such as arguments, are negative.
    pub index: i32,
    /// LLVM's `TargetStackID`, unless the object is on the ordinary stack.
    pub stack: Option<u8>,

    /// In bytes.
    pub size: u64,
    /// In bytes.
    pub align: u64,
    /// Where it is, once that is decided.
    pub offset: Option<StackOffset>,
}

/// How many bytes above some address a stack object begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StackOffset {
    /// The first argument that is passed on the stack.
    Arguments(i64),
    /// The stack pointer after the prologue.
    Frame(i64),
    /// The stack pointer at the call, which is how LLVM counts.
    Call(i64),
}

impl StackObject {
    /// Whether its size is a multiple of `vscale`, as that of a vector of RVV or SVE is.
    pub fn is_scalable(&self) -> bool {
        matches!(self.stack, Some(SCALABLE_VECTORS | SCALABLE_PREDICATES))
    }
}

impl Declaration {
    /// Reads a line of LLVM's dump. Whatever would not print as it was read stays text.
    pub fn parse(line: &str) -> Self {
        let typed = stack_object(line)
            .map(Self::StackObject)
            .or_else(|| jump_table(line));
        let typed = typed.filter(|it| it.to_string() == line);
        typed.unwrap_or_else(|| Self::Verbatim(line.into()))
    }
}

fn stack_object(line: &str) -> Option<StackObject> {
    let field = |start| line.split_once(start)?.1.split([':', ',', ']']).next();
    let offset = field("[SP").map(|digits| digits.parse().unwrap_or(0));
    Some(StackObject {
        index: field("fi#")?.parse().ok()?,
        stack: field("id=").and_then(|it| it.split(' ').next()?.parse().ok()),
        size: field("size=")?.parse().ok()?,
        align: field("align=")?.parse().ok()?,
        offset: offset.map(StackOffset::Call),
    })
}

fn jump_table(line: &str) -> Option<Declaration> {
    let (number, entries) = line.strip_prefix("%jump-table.")?.split_once(':')?;
    let block = |word: &str| word.strip_prefix("%bb.")?.parse().ok().map(BlockNumber);
    let blocks: Option<_> = entries.split_whitespace().map(block).collect();
    Some(Declaration::JumpTable(number.parse().ok()?, blocks?))
}

impl fmt::Display for Declaration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::StackObject(object) => write!(f, "  fi#{}: {object}", object.index),
            Self::JumpTable(number, blocks) => {
                write!(f, "%jump-table.{number}:")?;
                blocks.iter().try_for_each(|block| write!(f, " {block}"))
            }
            Self::Verbatim(text) => f.write_str(text),
        }
    }
}

impl fmt::Display for StackObject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fixed = if self.index < 0 { ", fixed" } else { "" };
        if let Some(stack) = self.stack {
            write!(f, "id={stack} ")?;
        }
        write!(f, "size={}, align={}{fixed}", self.size, self.align)?;
        match self.offset {
            None => Ok(()),
            Some(StackOffset::Arguments(bytes)) => write!(f, ", at argument offset {bytes}"),
            Some(StackOffset::Call(0)) => f.write_str(", at location [SP]"),
            Some(StackOffset::Call(bytes) | StackOffset::Frame(bytes)) => {
                write!(f, ", at location [SP{bytes:+}]")
            }
        }
    }
}
