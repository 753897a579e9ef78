//! The lines that LLVM prints between two dumps of a DAG.

use dagdbg_trace::{Maker, Name, NodeId};

use crate::syntax::node::{PrintedNode, split_label};
use crate::syntax::text::number_after;

/// One line, with its node read.
#[derive(Clone, Debug)]
pub(super) enum Event {
    Node(Role, Box<PrintedNode>),
    Attempt(Attempt),
    Remark(Name),
    /// A whole DAG that does not end a stage.
    Checkpoint(Vec<PrintedNode>),
    /// The call that is replacing or changing a node.
    Call(Maker),
    /// The end of a rewrite, and all that it changed if the tracer has seen the DAG after it.
    Settled(Option<Outcome>),
    /// The selector has visited its last node. What follows is the target's clean-up.
    SelectionEnded,
}

/// How a whole DAG differs from the one that was printed before it.
#[derive(Clone, Debug)]
pub(super) struct Outcome {
    pub(super) changed: Vec<PrintedNode>,
    pub(super) root: NodeId,
}

/// One line, with its node still text.
#[derive(Debug)]
pub(crate) enum Report<'a> {
    Node(Role, &'a str),
    Attempt(Attempt),
    /// How the legalizer dealt with the current node, in its own words.
    Remark(&'a str),
    Call(Maker),
    SelectionEnded,
}

/// Why a line prints a node.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Role {
    /// A worker turns to it.
    Visited(Worker),
    /// The type legalizer acts on it: "Promote integer result".
    Converted(Name),
    Created,
    /// The tracer saw it being made. The reader takes that as `Created`.
    Traced {
        is_selecting: bool,
    },
    /// It is about to be replaced.
    Replaced,
    /// It replaces the node just called [`Role::Replaced`], or else the one being visited.
    Replacement,
    /// The same for only one result of each, which are given.
    ValueReplacement([u32; 2]),
    /// It replaces the next result of that node.
    NextReplacement,
    /// The pattern matcher made it, as a part of its result or as the whole.
    Emitted,
    /// Selection changed it in place.
    Morphed,
    /// It got other operands.
    Changed,
    /// An error names it.
    Blamed,
    /// It is shown as an operand of another.
    Shown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Worker {
    Combiner,
    TypeLegalizer,
    VectorLegalizer,
    Legalizer,
    Selector,
}

/// A move of the pattern matcher, with its offset in the matcher table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Attempt {
    Started(u32),
    Failed(u32),
    /// A failed check that the matcher saw without entering its branch.
    Skipped(u32),
    Continued(u32),
}

impl<'a> Report<'a> {
    pub(crate) fn parse(line: &'a str) -> Option<Self> {
        let line = line.trim_ascii_start();
        if let Some(attempt) = parse_attempt(line) {
            return Some(Self::Attempt(attempt));
        }
        if let Some(remark) = line.strip_prefix("Successfully ") {
            return Some(Self::Remark(remark));
        }
        if line.starts_with("===== Instruction selection ends") {
            return Some(Self::SelectionEnded);
        }
        let (role, node) = parse_role(line)?;
        split_label(node).map(|_| Self::Node(role, node))
    }
}

fn parse_attempt(line: &str) -> Option<Attempt> {
    let index = |start: &str| line.starts_with(start).then(|| number_after(line, start))?;
    index("Match failed at index ")
        .map(Attempt::Failed)
        .or_else(|| index("Continuing at ").map(Attempt::Continued))
        .or_else(|| index("Initial Opcode index to ").map(Attempt::Started))
        .or_else(|| {
            index("Skipped scope entry (due to false predicate) at index ").map(Attempt::Skipped)
        })
}

fn parse_role(line: &str) -> Option<(Role, &str)> {
    // `Replacing.1 t5: …` is the one form without a colon before the node.
    if let Some(rest) = line.strip_prefix("Replacing.") {
        return Some((Role::Replaced, rest.split_once(' ')?.1));
    }
    let (words, node) = line.trim_start_matches("ISEL: ").split_once(": ")?;
    let role = match words {
        "Combining" => Role::Visited(Worker::Combiner),
        "Legalizing node" => Role::Visited(Worker::TypeLegalizer),
        "Legalizing vector op" => Role::Visited(Worker::VectorLegalizer),
        "Legalizing" => Role::Visited(Worker::Legalizer),
        "Starting selection on root node" => Role::Visited(Worker::Selector),
        "Replacing" | "... replacing" => Role::Replaced,
        "... into" | "With" | "with" => Role::Replacement,
        "and" => Role::NextReplacement,
        "Morphed node" => Role::Morphed,
        "Created node" => Role::Emitted,
        _ if words.starts_with("Creating ") => Role::Created,
        _ if is_conversion(words) && words.contains('#') => Role::Blamed,
        _ if is_conversion(words) => Role::Converted(words.into()),
        _ => return None,
    };
    Some((role, node))
}

/// "Expand integer result" for work that is done, "ExpandIntegerResult #0" for work that fails.
fn is_conversion(words: &str) -> bool {
    const ACTIONS: [&str; 6] = ["Promote", "Expand", "Soft", "Scalarize", "Split", "Widen"];
    ACTIONS.iter().any(|action| words.starts_with(action))
}
