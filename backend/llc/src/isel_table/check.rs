//! An entry of the matcher table in plain words.

use super::Entry;

/// Whether the matcher can fail at an entry with this text.
pub(super) fn can_fail(text: &str) -> bool {
    const KINDS: [&str; 7] = [
        "Check",
        "Switch",
        "Scope",
        "EmitMergeInputChains",
        "MoveChild",
        "MoveSibling",
        "RecordChild",
    ];
    operation(text).is_some_and(|name| KINDS.iter().any(|kind| name.starts_with(kind)))
}

/// Why the matcher failed at `position`.
pub(super) fn failure(entries: &[Entry], position: usize) -> String {
    let text = entries[position].text.as_str();
    let (code, comment) = text.split_once("// ").unwrap_or((text, ""));
    let name = operation(code).unwrap_or(code);
    let argument = code
        .split(", ")
        .nth(1)
        .unwrap_or_default()
        .trim_end_matches([',', ' ']);
    let node = current_node(entries, position);
    let (subject, check) = match name
        .strip_prefix("CheckChild")
        .and_then(|rest| rest.split_at_checked(1))
    {
        Some((index, check)) => (operand_of(index, &node), check),
        None => (node, name.strip_prefix("Check").unwrap_or(name)),
    };

    let starts = |prefix| check.starts_with(prefix);
    match check {
        "SwitchOpcode" => format!("no pattern has the opcode of {subject} there"),
        "SwitchType" => format!("no pattern has the type of {subject} there"),
        "Opcode" => format!("{subject} is not {}", unwrapped(argument)),
        "CondCode" => format!("{subject} is not the condition {}", unwrapped(argument)),
        "ValueType" => format!("{subject} is not the type {}", unwrapped(argument)),
        "Same" => format!("{subject} is not the value that the pattern names twice"),
        // The table holds constants in an encoding that changes between versions.
        "Integer" => format!("{subject} is not the constant that the pattern asks for"),
        "AndImm" => format!("{subject} is not an and with the pattern's mask"),
        "OrImm" => format!("{subject} is not an or with the pattern's mask"),
        "ImmAllOnesV" => format!("{subject} is not a vector of all ones"),
        "ImmAllZerosV" => format!("{subject} is not a vector of zeros"),
        "FoldableChainNode" => {
            format!("{subject} cannot be folded in: it has other users, or that would make a cycle")
        }
        _ if starts("Type") => format!("{subject} is not of type {}", checked_type(check, code)),
        _ if starts("PatternPredicate") => format!("the subtarget does not meet {comment}"),
        _ if starts("Predicate") => format!(
            "{subject} fails the predicate {}",
            comment.trim_start_matches("Predicate_")
        ),
        _ if starts("ComplexPat") => {
            let (function, _) = comment.split_once(':').unwrap_or((comment, ""));
            format!("{function} refused its operand")
        }
        _ if starts("EmitMergeInputChains") => "merging the chains would make a cycle".to_owned(),
        _ if starts("MoveChild") || starts("RecordChild") || starts("MoveSibling") => {
            format!("{subject} has too few operands")
        }
        _ => format!("{subject} fails {name}"),
    }
}

fn operation(code: &str) -> Option<&str> {
    code.strip_prefix("OPC_")?.split([',', ' ']).next()
}

/// `TARGET_VAL(ISD::ADD)` and `/*MVT::i32*/7` without their wrapping.
fn unwrapped(argument: &str) -> &str {
    let inner = argument
        .trim_start_matches("TARGET_VAL(")
        .trim_start_matches("/*");
    let inner = inner.split([')', '*']).next().unwrap_or(inner);
    inner.trim_start_matches("MVT::")
}

/// The type is part of the operation's name, or else its last argument.
fn checked_type(check: &str, code: &str) -> String {
    match (code.find("MVT::"), check.strip_prefix("TypeI")) {
        (Some(start), _) => unwrapped(&code[start..])
            .trim_end_matches([',', ' '])
            .to_owned(),
        (None, Some(bits)) => format!("i{bits}"),
        (None, None) => "that the pattern has for this hardware mode".to_owned(),
    }
}

fn operand_of(index: &str, node: &str) -> String {
    match node {
        "the node" => format!("operand {index}"),
        _ => format!("operand {index} of {node}"),
    }
}

/// The node that the matcher stands on, from the moves on the way to `position`.
fn current_node(entries: &[Entry], position: usize) -> String {
    let mut depth = entries[position].depth;
    let mut moves = Vec::new();
    for entry in entries[..position].iter().rev() {
        // Deeper entries belong to choices that were already given up.
        if entry.depth <= depth {
            depth = entry.depth;
            moves.extend(entry.text.strip_prefix("OPC_Move"));
        }
        if depth <= entries[0].depth {
            break;
        }
    }

    let mut path = Vec::new();
    for text in moves.into_iter().rev() {
        if !text.starts_with("Child") {
            path.pop();
        }
        let index = text
            .split(|character: char| !character.is_ascii_digit())
            .find(|digits| !digits.is_empty());
        path.extend(index.filter(|_| !text.starts_with("Parent")));
    }
    path.iter().fold("the node".to_owned(), |node, index| {
        operand_of(index, &node)
    })
}
