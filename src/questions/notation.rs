//! How nodes and instructions are written on the screen: shorter than in a dump, and in colour.

use dagdbg_trace::{
    Address, Detail, EdgeKind, FunctionTrace, Graph, Instruction, Item, Label, MachineOperand,
    Mark, Name, Node, Object, OpcodeKind, Register, RegisterOperand, Snapshot, SourcePlace, Step,
    Value,
};

use super::demangle::demangled;
use super::syntax;
use crate::phrase::{Phrase, Role};

/// A longer name would push the rest out of a title.
const MAX_FUNCTION_WIDTH: usize = 32;

/// Follows the opcode of a node that has another value in each thread. LLVM writes `D:1`.
pub(crate) const DIVERGENT: char = 'ᴰ';

/// `t4 add nsw t2, 1`.
pub(crate) fn node(graph: &Graph, node: &Node) -> Phrase {
    let mut phrase = node_name(node);
    if node.is_leaf() {
        return phrase;
    }
    if node.is_divergent {
        phrase.push(Role::Warning, DIVERGENT);
    }
    // A shuffle means nothing without its mask, so that must not be the part that is cut off.
    if let Detail::Shuffle(_) = node.detail {
        phrase.push(Role::Constant, &node.detail);
    }
    if !node.flags.is_empty() {
        let flags = brief_flags(&node.flags.to_string());
        phrase.push(Role::Keyword, format_args!(" {flags}"));
    }
    for (index, &value) in node.operands.iter().enumerate() {
        phrase.push(Role::Dim, if index == 0 { " " } else { ", " });
        phrase.append(operand(graph, value));
    }
    match node.detail.to_string().trim() {
        _ if matches!(node.detail, Detail::Shuffle(_)) => phrase,
        "" => phrase,
        detail => phrase.with(Role::Dim, format_args!("  {detail}")),
    }
}

/// The flags of fast math would fill a row, so all of them together are `fast`, as in IR.
fn brief_flags(flags: &str) -> String {
    flags.replace("nnan ninf nsz arcp contract afn reassoc", "fast")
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
        Detail::Block { number, .. } | Detail::BlockAt { number, .. } => {
            Phrase::of(Role::Label, number)
        }
        // Where no branch was emitted, a log has only the block's name and its address in llc.
        Detail::Verbatim(text) if node.opcode == "BasicBlock" => match text
            .trim_start_matches('<')
            .rsplit_once(' ')
        {
            Some((name, _)) if !name.is_empty() => Phrase::of(Role::Label, format_args!("%{name}")),
            _ => Phrase::of(Role::Label, "%bb.?"),
        },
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

/// How much of an instruction is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Length {
    /// All that a dump has.
    Full,
    /// What it computes, without the words that only the compiler needs.
    Brief,
}

pub(crate) fn instruction(instruction: &Instruction, length: Length) -> Phrase {
    let count = instruction.results.min(instruction.operands.len());
    let (results, inputs) = instruction.operands.split_at(count);
    let mut phrase = Phrase::default();
    for (index, result) in results.iter().enumerate() {
        phrase.append(machine_operand(result, length));
        phrase.push(Role::Dim, if index + 1 == count { " = " } else { ", " });
    }
    let flags = match length {
        Length::Full => instruction.flags.to_string(),
        Length::Brief => brief_flags(&instruction.flags),
    };
    let flags = flags.split_whitespace();
    for flag in flags.filter(|it| length == Length::Full || *it != "nofpexcept") {
        phrase.push(Role::Keyword, format_args!("{flag} "));
    }
    phrase.append(instruction_name(instruction));
    let is_shown = |input: &&MachineOperand| match input {
        MachineOperand::Register(it) => length == Length::Full || !it.is_implicit(),
        MachineOperand::RegisterMask(_) => length == Length::Full,
        _ => true,
    };
    let inputs = Vec::from_iter(inputs.iter().filter(is_shown));
    let mut rest = inputs.as_slice();
    while let Some((input, others)) = rest.split_first() {
        phrase.push(
            Role::Dim,
            if rest.len() == inputs.len() {
                " "
            } else {
                ", "
            },
        );
        phrase.append(machine_operand(input, length));
        rest = others;
        if let (Length::Brief, Some((offset, others))) = (length, plain_offset(rest)) {
            if offset != 0 {
                phrase.push(Role::Constant, format_args!("{offset:+}"));
            }
            rest = others;
        }
    }
    match length {
        Length::Full => phrase.with(Role::Dim, &instruction.suffix),
        Length::Brief => phrase.then(brief_suffix(instruction)),
    }
}

/// x86 follows an address's base with a scale, an index, an offset and a segment. If only the offset
/// says anything, gives that and the operands after them.
fn plain_offset<'a, 'o>(
    operands: &'a [&'o MachineOperand],
) -> Option<(i64, &'a [&'o MachineOperand])> {
    use MachineOperand::{Immediate, Register};
    match operands {
        [
            Immediate(1),
            Register(index),
            Immediate(offset),
            Register(segment),
            rest @ ..,
        ] if is_absent(index) && is_absent(segment) => Some((*offset, rest)),
        _ => None,
    }
}

fn is_absent(operand: &RegisterOperand) -> bool {
    matches!(&operand.register, Register::Physical(name) if name == "noreg")
}

/// The slot that an instruction touches, once no operand names it, and the braces of a bundle.
fn brief_suffix(instruction: &Instruction) -> Phrase {
    let is_named = |object: &Object| {
        let mut operands = instruction.operands.iter();
        operands.any(|it| matches!(it, MachineOperand::Address(it) if it.object == *object))
    };
    let mut phrase = Phrase::default();
    for memory in instruction.memory_operands() {
        if let Some(address) = memory.address.filter(|it| {
            matches!(it.object, Object::Local(..) | Object::Fixed(_)) && !is_named(&it.object)
        }) {
            phrase.push(Role::Dim, if memory.stores { " → " } else { " ← " });
            phrase.push(Role::Symbol, address);
        }
    }
    match (instruction.opens_bundle(), instruction.closes_bundle()) {
        (true, _) => phrase.with(Role::Dim, " {"),
        (_, true) => phrase.with(Role::Dim, " }"),
        _ => phrase,
    }
}

/// `  sets $eflags`: the implicit registers that a brief instruction leaves out, but for the dead.
pub(crate) fn implicit_registers(instruction: &Instruction) -> Phrase {
    let mut phrase = Phrase::default();
    for (verb, is_definition) in [("sets", true), ("reads", false)] {
        let operands = instruction.registers().map(|(_, it)| it);
        let listed = operands
            .filter(|it| it.is_implicit() && it.is_definition == is_definition && !it.is("dead"));
        for (index, operand) in listed.enumerate() {
            match index {
                0 => phrase.push(Role::Dim, format_args!("  {verb} {}", operand.register)),
                _ => phrase.push(Role::Dim, format_args!(" {}", operand.register)),
            }
        }
    }
    phrase
}

pub(crate) fn instruction_name(instruction: &Instruction) -> Phrase {
    let role = if instruction.is_pseudo {
        Role::TargetOpcode
    } else {
        Role::MachineOpcode
    };
    Phrase::of(role, &instruction.opcode)
}

pub(crate) fn machine_operand(operand: &MachineOperand, length: Length) -> Phrase {
    match (operand, length) {
        (MachineOperand::Register(operand), Length::Full) => {
            Phrase::of(Role::Keyword, &operand.prefix)
                .then(register(&operand.register))
                .with(Role::Type, &operand.suffix)
        }
        (MachineOperand::Register(operand), Length::Brief) => brief_register(operand),
        (MachineOperand::Immediate(value), _) => Phrase::of(Role::Constant, value),
        (MachineOperand::Block(number), _) => Phrase::of(Role::Label, number),
        (MachineOperand::RegisterMask(_), Length::Brief) => Phrase::of(Role::Symbol, "<regmask>"),
        (MachineOperand::Address(address), Length::Brief) if !address.target_flags.is_empty() => {
            let plain = Address {
                target_flags: Name::default(),
                ..address.clone()
            };
            Phrase::of(Role::Symbol, plain)
                .with(Role::Keyword, format_args!(":{}", address.target_flags))
        }
        (other, _) => Phrase::of(Role::Symbol, other),
    }
}

/// Only a result has its class, and `_` stands for no register.
fn brief_register(operand: &RegisterOperand) -> Phrase {
    if is_absent(operand) {
        return Phrase::of(Role::Dim, '_');
    }
    let words = ["undef ", "dead "]
        .into_iter()
        .filter(|it| operand.is(it.trim_end()));
    let suffix = if operand.is_definition {
        &operand.suffix
    } else {
        operand.sub_register()
    };
    Phrase::of(Role::Keyword, String::from_iter(words))
        .then(short_register(&operand.register))
        .with(Role::Type, suffix)
}

/// A tuple of registers with numbers in a row is written as a range: `$sgpr[4:7]`.
pub(crate) fn short_register(whole: &Register) -> Phrase {
    let range = |name: &str| {
        let members = Vec::from_iter(name.split('_'));
        let stem = members[0].trim_end_matches(|it: char| it.is_ascii_digit());
        let first = usize::from(members[0][stem.len()..].parse::<u16>().ok()?);
        let mut numbered = members.iter().zip(first..);
        let is_row =
            members.len() > 1 && numbered.all(|(it, number)| *it == format!("{stem}{number}"));
        is_row.then(|| format!("${stem}[{first}:{}]", first + members.len() - 1))
    };
    match whole {
        Register::Physical(name) => range(name).map(|it| Phrase::of(Role::PhysicalRegister, it)),
        Register::Virtual(_) => None,
    }
    .unwrap_or_else(|| register(whole))
}

/// Whether a line before the first block of a dump only says that there is nothing to say.
pub(crate) fn says_nothing(text: &str) -> bool {
    text.ends_with("points are empty") || text == "save/restore points:"
}

/// `sum.c:6:5 in sum`. Beyond depth 0 it is a call that was inlined.
pub(crate) fn source_place(place: &SourcePlace, depth: usize) -> Phrase {
    let short = SourcePlace {
        file: file_name(&place.file).into(),
        ..place.clone()
    };
    let text =
        Phrase::of(Role::Dim, if depth == 0 { "" } else { "inlined at " }).with(Role::Text, short);
    match place.function.as_str() {
        "" => text,
        function => text.with(Role::Dim, format_args!(" in {function}")),
    }
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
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
        Item::IrLine(_) => Some(syntax::ir(&syntax::without_location(&line()))),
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
        Mark::Moved => (Role::Changed, '↕'),
        Mark::Removed => (Role::Removed, '−'),
    }
}

/// `mul-pow2: multiplying by a power of two is a left shift`.
pub(crate) fn reason(step: &Step, rule_role: Role) -> Phrase {
    let rule = step.rule.as_ref();
    let rule = rule.map(|rule| Phrase::of(rule_role, rule).with(Role::Dim, ": "));
    rule.unwrap_or_default().with(Role::Text, &step.reason)
}
