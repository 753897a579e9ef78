//! What differs between versions of LLVM though the code does not.

use dagdbg_trace::{Graph, Instruction, Node};

/// The directives that put bytes among the instructions.
const DATA: [&str; 8] = [
    "byte", "short", "hword", "word", "long", "quad", "xword", "ins",
];

/// The constant operands of these number a subregister or a class, in a table that TableGen makes
/// anew for each version. Machine code has their names, so a real difference shows in `emit`.
const WITH_TABLE_NUMBERS: [&str; 7] = [
    "INSERT_SUBREG",
    "EXTRACT_SUBREG",
    "SUBREG_TO_REG",
    "REG_SEQUENCE",
    "COPY_TO_REGCLASS",
    "inlineasm",
    "inlineasm_br",
];

/// How llc starts a comment on each target. The spaces tell it from an immediate such as `#4`.
const COMMENTS: [&str; 6] = [" # ", " ## ", " // ", " ; ", " @ ", " ! "];

/// Whether an operand only numbers something that has a name elsewhere.
pub(super) fn is_table_number(graph: &Graph, node: &Node, position: usize) -> bool {
    let is_constant = |position: usize| {
        let operand = graph.node(node.operands[position].node);
        operand.is_some_and(|it| it.opcode.ends_with("Constant"))
    };
    let opcode = node.opcode.as_str();
    // An intrinsic's number is its first operand, or the one after the chain.
    let is_first = position == 0 || (position == 1 && !is_constant(0));
    is_constant(position)
        && (WITH_TABLE_NUMBERS.contains(&opcode) || (opcode.starts_with("llvm.") && is_first))
}

/// An instruction without the list of registers that a call keeps, which grows with every
/// subregister that a version adds. An unwind note is nothing at all.
pub(super) fn instruction(instruction: &Instruction) -> Option<String> {
    let text = instruction.to_string();
    let mask = text.split_once("<regmask ");
    match mask.and_then(|(before, rest)| Some((before, rest.split_once('>')?.1))) {
        _ if instruction.opcode == "CFI_INSTRUCTION" => None,
        Some((before, after)) => Some(format!("{before}{after}")),
        None => Some(text),
    }
}

/// A line of assembly up to its comment.
pub(super) fn without_comment(line: &str) -> &str {
    let starts = COMMENTS.iter().filter_map(|sign| line.find(sign));
    &line[..starts.min().unwrap_or(line.len())]
}

/// Whether a line of assembly that is no block's label is an instruction or data.
pub(super) fn is_code(line: &str) -> bool {
    match line.trim_start().strip_prefix('.') {
        Some(directive) => DATA.iter().any(|word| directive.starts_with(word)),
        None => line.starts_with('\t'),
    }
}
