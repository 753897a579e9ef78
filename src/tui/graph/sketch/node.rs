//! What is written in a node's box.

use dagdbg_trace::{Detail, Graph, Node, Value};

use super::INSET;
use crate::phrase::{Phrase, Role};
use crate::questions::notation;

const MAX_NAME_WIDTH: usize = 48;
const MAX_OPERAND_WIDTH: usize = 20;
/// After this many operands, only those with a wire are written.
const MAX_OPERANDS: usize = 6;

/// A node much as in the tree, and the column of each operand that has a wire.
pub(super) fn text(
    graph: &Graph,
    node: &Node,
    is_wired: impl Fn(Value) -> bool,
) -> (Phrase, Vec<(i32, Value)>) {
    let mut text = notation::node_name(node).fitted(MAX_NAME_WIDTH);
    if !node.flags.is_empty() {
        text.push(Role::Keyword, format_args!(" {}", node.flags));
    }
    let mut ports = Vec::new();
    let mut is_skipping = false;
    let operands = node
        .operands
        .iter()
        .filter(|&&value| !is_implied(graph, node, value));
    for (index, &value) in operands.enumerate() {
        let is_skipped = index >= MAX_OPERANDS && !is_wired(value);
        if std::mem::replace(&mut is_skipping, is_skipped) && is_skipped {
            continue;
        }
        text.push(Role::Dim, if index == 0 { " " } else { ", " });
        if is_wired(value) {
            ports.push((INSET + text.width() as i32 + 1, value));
        }
        if is_skipped {
            text.push(Role::Dim, '…');
        } else {
            text.append(notation::operand(graph, value).fitted(MAX_OPERAND_WIDTH));
        }
    }
    if let Detail::Memory {
        conversion: Some((conversion, ty)),
        ..
    } = &node.detail
    {
        text.push(Role::Dim, format_args!("  {conversion} {ty}"));
    }
    (text, ports)
}

/// Every argument is read straight after the entry token. To show that would only be clutter.
pub(super) fn is_implied(graph: &Graph, user: &Node, value: Value) -> bool {
    let is_entry = |id| {
        graph
            .node(id)
            .is_some_and(|node| node.opcode == "EntryToken")
    };
    user.opcode == "CopyFromReg" && is_entry(value.node)
}
