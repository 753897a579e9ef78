//! A node as LLVM prints it: `t4: i32 = add nsw [ORD=2] t2, Constant:i32<1>, file.c:3:9`.

use dagdbg_trace::{Detail, Flags, Name, Node, NodeId, OpcodeKind, ResultType, Value, ValueType};
use smallvec::SmallVec;

use super::text::{leading_number, number_after, pieces};

/// What a log calls a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Label {
    /// `t14`, in a build with assertions.
    Number(u32),
    /// `0x55d0c8a1b2c0`, in a release build.
    Address(u64),
}

/// A node's line, with its labels resolved but its leaves still text.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PrintedNode {
    /// The node without its operands.
    pub(crate) head: Node,
    pub(crate) operands: SmallVec<[Operand; 4]>,
    /// The place in its block of the IR instruction that it came from.
    pub(crate) order: Option<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Operand {
    Value(Value),
    /// A node that is printed in place and so has no label: `Constant:i32<1>`.
    Leaf(Name),
}

/// The label that starts a node's line, and the rest of that line.
pub(crate) fn split_label(line: &str) -> Option<(Label, &str)> {
    let (label, rest) = leading_label(line.trim_start())?;
    let rest = rest.strip_prefix(": ")?;
    let (types, _) = rest.split_once("= ")?;
    (!types.trim_end().contains(' ')).then_some((label, rest))
}

/// Reads what follows the label. `resolve` gives the id of each operand's label.
pub(crate) fn parse(
    id: NodeId,
    text: &str,
    mut resolve: impl FnMut(Label) -> NodeId,
) -> Option<PrintedNode> {
    let (types, text) = text.split_once("= ")?;
    let (opcode, text) = split_opcode(text)?;

    // No comma stands between the node's own details and its first operand.
    let (_, first_piece) = pieces(text, ", ").next().unwrap_or_default();
    let first_operand = pieces(first_piece, " ")
        .skip(1)
        .find(|(_, word)| is_operand(word));
    let (own, mut rest) = text.split_at(first_operand.map_or(first_piece.len(), |(at, _)| at));
    let (details, verbose) = split_verbose(own.trim_end());

    let mut operands = SmallVec::new();
    if first_operand.is_some() {
        let mut end = 0;
        for (start, piece) in pieces(rest, ", ").take_while(|(_, piece)| is_operand(piece)) {
            operands.push(parse_operand(piece, &mut resolve));
            end = start + piece.len();
        }
        rest = &rest[end..];
    }

    let mut head = new_node(id, opcode, types.trim_end(), details);
    head.is_divergent = verbose.contains("# D:1");
    head.suffix = rest.into();
    Some(PrintedNode {
        head,
        operands,
        order: number_after(verbose, "[ORD="),
    })
}

/// Reads the text of an [`Operand::Leaf`].
pub(crate) fn parse_leaf(id: NodeId, text: &str) -> Node {
    let (opcode, rest) = split_opcode(text).unwrap_or((text, ""));
    let rest = rest.strip_prefix(':').unwrap_or(rest);
    let is_type = |byte: &u8| byte.is_ascii_alphanumeric() || b"_,".contains(byte);
    let (types, details) = rest.split_at(rest.bytes().take_while(is_type).count());
    new_node(id, opcode, types, details)
}

fn leading_label(text: &str) -> Option<(Label, &str)> {
    if let Some(digits) = text.strip_prefix("0x") {
        let (digits, rest) =
            digits.split_at(digits.bytes().take_while(u8::is_ascii_hexdigit).count());
        return Some((Label::Address(u64::from_str_radix(digits, 16).ok()?), rest));
    }
    let (number, rest) = leading_number(text.strip_prefix('t')?)?;
    Some((Label::Number(number), rest))
}

fn parse_value(text: &str) -> Option<(Label, u32)> {
    match leading_label(text)? {
        (label, "") => Some((label, 0)),
        (label, rest) => Some((label, rest.strip_prefix(':')?.parse().ok()?)),
    }
}

fn is_operand(text: &str) -> bool {
    let is_leaf = || {
        let (_, rest) = split_opcode(text)?;
        Some(rest.strip_prefix(':')?.starts_with(char::is_alphabetic))
    };
    parse_value(text).is_some() || is_leaf() == Some(true)
}

fn parse_operand(text: &str, resolve: impl FnOnce(Label) -> NodeId) -> Operand {
    match parse_value(text) {
        Some((label, result)) => Operand::Value(Value {
            node: resolve(label),
            result,
        }),
        None => Operand::Leaf(split_verbose(text).0.into()),
    }
}

fn split_opcode(text: &str) -> Option<(&str, &str)> {
    // A target that does not name its nodes gets `<<Unknown Target Node #412>>`.
    if text.starts_with("<<") {
        return Some(text.split_at(text.find(">>")? + 2));
    }
    let mut end = 0;
    loop {
        let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.".contains(byte);
        end += text[end..].bytes().take_while(is_part).count();
        if !text[end..].starts_with("::") {
            return (end > 0).then(|| text.split_at(end));
        }
        end += 2;
    }
}

/// Splits off what `-dag-dump-verbose` adds. It changes from dump to dump while the node does not.
fn split_verbose(text: &str) -> (&str, &str) {
    const MARKS: [&str; 3] = ["[ORD=", "[ID=", "[NoOfDbgValues"];
    let is_mark = |word: &str| word == "#" || MARKS.iter().any(|mark| word.starts_with(mark));
    match pieces(text, " ").find(|(_, word)| is_mark(word)) {
        Some((start, _)) => (text[..start].trim_end(), &text[start..]),
        None => (text, ""),
    }
}

fn new_node(id: NodeId, opcode: &str, types: &str, details: &str) -> Node {
    let mut node = Node::new(id, opcode.into());
    if opcode.contains("::") || opcode.starts_with("<<Unknown Target") {
        node.kind = OpcodeKind::Target;
    }
    node.types = types.split_terminator(',').map(parse_type).collect();
    let (flags, detail) = split_flags(details);
    node.flags = Flags::parse(flags);
    node.detail = Detail::parse(opcode, detail);
    node
}

fn parse_type(text: &str) -> ResultType {
    ValueType::parse(text).map_or_else(|| ResultType::Unknown(text.into()), ResultType::Known)
}

/// Flags are the lower-case words right after the opcode.
fn split_flags(details: &str) -> (&str, &str) {
    let mut end = 0;
    while let Some(word) = details[end..].strip_prefix(' ') {
        let is_part = |byte: &u8| byte.is_ascii_lowercase() || *byte == b'-';
        match word.bytes().take_while(is_part).count() {
            0 => break,
            length => end += 1 + length,
        }
    }
    (details[..end].trim_start(), &details[end..])
}
