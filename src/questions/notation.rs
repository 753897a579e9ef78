//! How nodes and instructions are written on the screen: shorter than in a dump, and in colour.

use dagdbg_trace::{
    Detail, EdgeKind, FunctionTrace, Graph, Instruction, Item, Label, MachineOperand, Mark, Node,
    OpcodeKind, Register, Snapshot, Step, Value,
};

use super::demangle::demangled;
use super::syntax;
use crate::phrase::{Phrase, Role};

/// A longer name would push the rest out of a title.
const MAX_FUNCTION_WIDTH: usize = 32;

/// `t4 add nsw t2, 1`.
pub(crate) fn node(graph: &Graph, node: &Node) -> Phrase {
    let mut phrase = node_name(node);
    if node.is_leaf() {
        return phrase;
    }
    if !node.flags.is_empty() {
        phrase.push(Role::Keyword, format_args!(" {}", node.flags));
    }
    for (index, &value) in node.operands.iter().enumerate() {
        phrase.push(Role::Dim, if index == 0 { " " } else { ", " });
        phrase.append(operand(graph, value));
    }
    match node.detail.to_string().trim() {
        "" => phrase,
        detail => phrase.with(Role::Dim, format_args!("  {detail}")),
    }
}

/// `t4 add`, or for a leaf `t3 Constant 1`.
pub(crate) fn node_name(node: &Node) -> Phrase {
    let role = match node.kind {
        OpcodeKind::Generic => Role::Opcode,
        OpcodeKind::Target => Role::TargetOpcode,
        OpcodeKind::Machine => Role::MachineOpcode,
    };
    let name = Phrase::of(Role::Id, format_args!("{} ", node.id)).with(role, &node.opcode);
    match leaf_value(node).filter(|_| node.is_leaf()) {
        Some(value) => name.with(Role::Text, ' ').then(value),
        None => name,
    }
}

pub(crate) fn operand(graph: &Graph, value: Value) -> Phrase {
    match (graph.node(value.node), graph.edge_kind(value)) {
        (Some(node), _) if node.is_leaf() => {
            leaf_value(node).unwrap_or_else(|| Phrase::of(Role::Keyword, &node.opcode))
        }
        (_, EdgeKind::Data) => Phrase::of(Role::Text, value),
        (_, kind) => stroke(kind).with(edge_role(kind), value),
    }
}

fn leaf_value(node: &Node) -> Option<Phrase> {
    Some(match &node.detail {
        Detail::None => return None,
        Detail::Constant(value) => Phrase::of(Role::Constant, value),
        Detail::Register(name) => register(name),
        Detail::FrameIndex(index) => Phrase::of(Role::Symbol, format_args!("fi#{index}")),
        Detail::Type(ty) => Phrase::of(Role::Type, ty),
        Detail::Block { number, .. } => Phrase::of(Role::Label, number),
        Detail::External { symbol, .. } => Phrase::of(Role::Symbol, format_args!("&{symbol}")),
        Detail::Global { global, offset, .. } => {
            let name = Phrase::of(Role::Symbol, &global[global.find('@').unwrap_or(0)..]);
            match offset {
                0 => name,
                _ => name.with(Role::Constant, format_args!("{offset:+}")),
            }
        }
        float @ (Detail::Float { .. } | Detail::RoundedFloat(_)) => {
            Phrase::of(Role::Constant, float.to_string().trim_matches(['<', '>']))
        }
        // `<0>` alone would not say that it is a jump table.
        table @ Detail::Label {
            label: Label::JumpTable(_),
            ..
        } => Phrase::of(Role::Symbol, format_args!("jump-table{table}")),
        other => Phrase::of(Role::Constant, other.to_string().trim()),
    })
}

/// The line that stands for a kind of edge, so that colour is never the only sign of it.
pub(crate) fn stroke(kind: EdgeKind) -> Phrase {
    let stroke = match kind {
        EdgeKind::Data => '─',
        EdgeKind::Chain => '┄',
        EdgeKind::Glue => '━',
    };
    Phrase::of(edge_role(kind), stroke)
}

pub(crate) fn edge_role(kind: EdgeKind) -> Role {
    match kind {
        EdgeKind::Data => Role::Text,
        EdgeKind::Chain => Role::Chain,
        EdgeKind::Glue => Role::Glue,
    }
}

/// `i32,ch`.
pub(crate) fn types(node: &Node) -> Phrase {
    let mut phrase = Phrase::default();
    for (index, ty) in node.types.iter().enumerate() {
        phrase.push(Role::Dim, if index == 0 { "" } else { "," });
        match ty.edge_kind() {
            EdgeKind::Data => phrase.push(Role::Type, ty),
            kind => phrase.push(edge_role(kind), ty),
        }
    }
    phrase
}

/// An instruction as in a dump.
pub(crate) fn instruction(instruction: &Instruction) -> Phrase {
    let count = instruction.results.min(instruction.operands.len());
    let (results, inputs) = instruction.operands.split_at(count);
    let mut phrase = Phrase::default();
    for (index, result) in results.iter().enumerate() {
        phrase.append(machine_operand(result));
        phrase.push(Role::Dim, if index + 1 == count { " = " } else { ", " });
    }
    if !instruction.flags.is_empty() {
        phrase.push(Role::Keyword, format_args!("{} ", instruction.flags));
    }
    phrase.append(instruction_name(instruction));
    for (index, input) in inputs.iter().enumerate() {
        phrase.push(Role::Dim, if index == 0 { " " } else { ", " });
        phrase.append(machine_operand(input));
    }
    phrase.with(Role::Dim, &instruction.suffix)
}

pub(crate) fn instruction_name(instruction: &Instruction) -> Phrase {
    let role = if instruction.is_pseudo {
        Role::TargetOpcode
    } else {
        Role::MachineOpcode
    };
    Phrase::of(role, &instruction.opcode)
}

pub(crate) fn machine_operand(operand: &MachineOperand) -> Phrase {
    match operand {
        MachineOperand::Register(operand) => Phrase::of(Role::Keyword, &operand.prefix)
            .then(register(&operand.register))
            .with(Role::Type, &operand.suffix),
        MachineOperand::Immediate(value) => Phrase::of(Role::Constant, value),
        MachineOperand::Block(number) => Phrase::of(Role::Label, number),
        other => Phrase::of(Role::Symbol, other),
    }
}

pub(crate) fn register(register: &Register) -> Phrase {
    match register {
        Register::Virtual(_) => Phrase::of(Role::Register, register),
        Register::Physical(_) => Phrase::of(Role::PhysicalRegister, register),
    }
}

/// The shortest text that tells which item is meant.
pub(crate) fn item_name(snapshot: &Snapshot, item: Item) -> Phrase {
    let line = || snapshot.name(item).unwrap_or_default().replace('\t', " ");
    let name = match item {
        Item::IrLine(_) => Some(syntax::ir(&line())),
        Item::Node(dag, id) => snapshot.node(dag, id).map(|node| node_name(node)),
        Item::Instruction(id) => snapshot.instruction(id).map(|code| instruction_name(code)),
        Item::AssemblyLine(_) => Some(syntax::assembly(&line())),
    };
    name.unwrap_or_default()
}

pub(crate) fn function_title(trace: &FunctionTrace) -> Phrase {
    Phrase::of(Role::Title, demangled(&trace.name)).fitted(MAX_FUNCTION_WIDTH)
}

pub(crate) fn sign(mark: Mark) -> Phrase {
    let (role, sign) = mark_style(mark);
    Phrase::of(role, sign)
}

pub(crate) fn mark_style(mark: Mark) -> (Role, char) {
    match mark {
        Mark::Added => (Role::Added, '+'),
        Mark::Changed => (Role::Changed, '~'),
        Mark::Removed => (Role::Removed, '−'),
    }
}

/// `mul-pow2: multiplying by a power of two is a left shift`.
pub(crate) fn reason(step: &Step, rule_role: Role) -> Phrase {
    let rule = step.rule.as_ref();
    let rule = rule.map(|rule| Phrase::of(rule_role, rule).with(Role::Dim, ": "));
    rule.unwrap_or_default().with(Role::Text, &step.reason)
}
