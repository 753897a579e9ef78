//! Machine code as LLVM prints it: `%3:gpr = nsw ADD %1:gpr, killed %2:gpr :: (load (s32))`.

use dagdbg_trace::{
    BlockHeader, BlockNumber, Instruction, InstructionId, MachineOperand, Register, RegisterOperand,
};

use super::text::{leading_number, pieces, split_outside};

/// The words that can stand before a register.
const REGISTER_FLAGS: [&str; 10] = [
    "implicit",
    "implicit-def",
    "def",
    "dead",
    "killed",
    "undef",
    "internal",
    "early-clobber",
    "debug-use",
    "renamable",
];

/// Reads an instruction, which has no id yet.
pub(crate) fn parse(line: &str) -> Option<Instruction> {
    let (body, suffix) = split_suffix(line.trim());
    let (results, body) = split_outside(body, " = ").unwrap_or(("", body));
    let (start, opcode) = pieces(body, " ").find(|(_, word)| !is_flag(word))?;
    if !opcode.starts_with(char::is_alphabetic) || opcode.ends_with(':') {
        return None;
    }
    let inputs = body[start + opcode.len()..].trim_start();

    let mut instruction = Instruction::new(InstructionId(0), opcode.into());
    instruction.flags = body[..start].trim_end().into();
    instruction.suffix = suffix.into();
    instruction.is_pseudo = opcode.to_ascii_lowercase().contains("pseudo");
    let operands = &mut instruction.operands;
    operands.extend(pieces(results, ", ").map(|(_, text)| parse_operand(text, true)));
    instruction.results = operands.len();
    operands.extend(pieces(inputs, ", ").map(|(_, text)| parse_operand(text, false)));
    Some(instruction)
}

/// Reads a block's label: `bb.2.loop (align 16):`.
pub(crate) fn parse_label(line: &str) -> Option<BlockHeader> {
    let (number, rest) = leading_number(line.strip_prefix("bb.")?.strip_suffix(':')?)?;
    let name = rest.strip_prefix('.').unwrap_or_default();
    let name = name.split_once(" (").map_or(name, |(name, _)| name);
    Some(BlockHeader::new(BlockNumber(number), name.into()))
}

/// Reads what follows `successors: `.
pub(crate) fn parse_successors(text: &str) -> Vec<BlockNumber> {
    let exact = text.split_once(';').map_or(text, |(exact, _)| exact);
    let number = |text: &str| Some(BlockNumber(leading_number(text.strip_prefix("%bb.")?)?.0));
    exact.split(", ").filter_map(number).collect()
}

/// Reads what follows `liveins: `.
pub(crate) fn parse_live_ins(text: &str) -> Vec<Register> {
    let without_lane_mask = |text: &str| Register::parse(text.split(':').next()?);
    text.split(", ").filter_map(without_lane_mask).collect()
}

/// Flags are in lower case, and every opcode has a capital or a digit, even Thumb's `tADDi8`.
fn is_flag(word: &str) -> bool {
    word.bytes()
        .all(|byte| byte.is_ascii_lowercase() || byte == b'-')
}

fn split_suffix(line: &str) -> (&str, &str) {
    const STARTS: [&str; 6] = [
        ", debug-instr-number ",
        " debug-instr-number ",
        ", debug-location ",
        " debug-location ",
        " :: ",
        ";",
    ];
    let mut body = line.strip_suffix(" {").unwrap_or(line);
    for start in STARTS {
        if body.contains(start)
            && let Some((before, _)) = split_outside(body, start)
        {
            body = before;
        }
    }
    line.split_at(body.len())
}

fn parse_operand(text: &str, is_result: bool) -> MachineOperand {
    if let Ok(number) = text.parse() {
        return MachineOperand::Immediate(number);
    }
    if let Some(Ok(number)) = text.strip_prefix("%bb.").map(str::parse) {
        return MachineOperand::Block(BlockNumber(number));
    }
    match parse_register_operand(text, is_result) {
        Some(register) => MachineOperand::Register(register),
        None => MachineOperand::parse_other(text),
    }
}

fn parse_register_operand(text: &str, is_result: bool) -> Option<RegisterOperand> {
    let (start, _) = pieces(text, " ").find(|(_, word)| !REGISTER_FLAGS.contains(word))?;
    let (prefix, rest) = text.split_at(start);
    let (register, suffix) = rest.split_at(rest.find(['.', ':', '(', ' ']).unwrap_or(rest.len()));
    let defines = |word: &str| matches!(word, "def" | "implicit-def");
    let is_definition = is_result || prefix.split(' ').any(defines);
    let mut operand = RegisterOperand::new(Register::parse(register)?, is_definition);
    operand.prefix = prefix.into();
    operand.suffix = suffix.into();
    Some(operand)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn instructions_print_as_they_were_read() {
        let cases = [
            ("ADD", "%1:gpr = nsw ADD %9:gpr, killed %14:gpr"),
            ("tADDi8", "$r0, dead $cpsr = tADDi8 $r0(tied-def 0), 1, 14"),
            (
                "SW",
                "frame-setup SW $x1, $x2, 12 :: (store 4 into %stack.0)",
            ),
            ("RET", "RET debug-location !7; a.c:1:2"),
            ("BUNDLE", "BUNDLE implicit-def $v0, implicit $exec {"),
            (
                "CALL",
                "CALL target-flags(plt) @\"a, b\", <regmask $x1 $x8>",
            ),
            (
                "DBG_VALUE",
                "DBG_VALUE $x1, $noreg, !\"k\", !DIExpression(DW_OP_plus_uconst, 4), \
                 debug-location !9; a.c:0 line no:6",
            ),
        ];
        for (opcode, line) in cases {
            let instruction = parse(line).unwrap();
            assert_eq!(instruction.opcode, opcode);
            assert_eq!(instruction.to_string(), line);
        }
    }
}
