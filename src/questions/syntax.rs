//! Colouring lines of source, IR and assembly. A wrong guess costs only a colour, so this looks at
//! words and parses nothing.

use dagdbg_trace::ValueType;

use crate::phrase::{Phrase, Role};

const IR_TYPES: [&str; 8] = [
    "ptr", "void", "label", "half", "float", "double", "fp128", "metadata",
];
const CALL_PREFIXES: [&str; 3] = ["tail", "musttail", "notail"];
const NAMED_REGISTERS: [&str; 9] = ["zero", "ra", "sp", "gp", "tp", "fp", "lr", "pc", "sr"];

/// The words of C, C++ and Rust that steer a program.
const SOURCE_KEYWORDS: [&str; 16] = [
    "break", "case", "continue", "do", "else", "fn", "for", "goto", "if", "in", "let", "loop",
    "match", "return", "switch", "while",
];

pub(crate) fn source(line: &str) -> Phrase {
    let mut phrase = Phrase::default();
    for (token, rest) in tokens(line) {
        let role = match token {
            "/" if rest.starts_with('/') => {
                return phrase.with(Role::Comment, token).with(Role::Comment, rest);
            }
            _ if token.starts_with('"') => Role::Symbol,
            _ if is_number(token) => Role::Constant,
            _ if SOURCE_KEYWORDS.contains(&token) => Role::TargetOpcode,
            _ => Role::Text,
        };
        phrase.push(role, token);
    }
    phrase
}

/// The name, the number or the operator that source text begins with, and the rest.
pub(crate) fn first_token(text: &str) -> (&str, &str) {
    let is_name = |it: char| it.is_alphanumeric() || it == '_';
    let is_operator = |it: char| "+-*/%&|^<>=!".contains(it);
    let rest = match text.chars().next() {
        Some(first) if is_name(first) => text.trim_start_matches(is_name),
        Some(first) if is_operator(first) => text.trim_start_matches(is_operator),
        first => &text[first.map_or(0, char::len_utf8)..],
    };
    text.split_at(text.len() - rest.len())
}

/// A line of assembly with narrow columns. llc pads each line up to its comment.
pub(crate) fn narrowed(line: &str) -> String {
    let code = match line
        .strip_prefix('\t')
        .map(|it| it.split_once('\t').unwrap_or((it, "")))
    {
        Some((mnemonic, rest)) => format!("  {mnemonic:7} {rest}"),
        None => line.to_owned(),
    };
    match code
        .rsplit_once("   ")
        .filter(|(start, end)| is_comment(end) && !start.contains('"'))
    {
        Some((start, comment)) => format!("{}  {comment}", start.trim_end()),
        None => code,
    }
}

fn is_comment(text: &str) -> bool {
    ["# ", "## ", "// ", "; ", "@ ", "! "]
        .iter()
        .any(|it| text.starts_with(it))
}

/// A line of IR without its `!dbg`, whose number tells a reader nothing.
pub(crate) fn without_location(line: &str) -> String {
    let Some((start, rest)) = line.rsplit_once(" !dbg !") else {
        return line.to_owned();
    };
    let rest = rest.trim_start_matches(|it: char| it.is_ascii_digit());
    format!("{}{rest}", start.trim_end_matches(','))
}

pub(crate) fn ir(line: &str) -> Phrase {
    let mut phrase = Phrase::default();
    let mut wants_opcode = true;
    let mut previous = "";
    for (token, rest) in tokens(line) {
        let role = match token.as_bytes()[0] {
            b';' => return phrase.with(Role::Comment, token).with(Role::Comment, rest),
            _ if phrase.width() == 0 && rest.starts_with(':') => Role::Label,
            b'%' if previous == "label" => Role::Label,
            b'%' => Role::Register,
            b'@' | b'"' => Role::Symbol,
            b'!' | b'#' => Role::Dim,
            _ if is_number(token) || matches!(token, "true" | "false" | "null") => Role::Constant,
            _ if !is_word(token) => Role::Dim,
            _ if IR_TYPES.contains(&token) || ValueType::parse(token).is_some() => Role::Type,
            _ if wants_opcode && !CALL_PREFIXES.contains(&token) => Role::Opcode,
            _ => Role::Keyword,
        };
        wants_opcode &= role != Role::Opcode;
        if !token.trim().is_empty() {
            previous = token;
        }
        phrase.push(role, token);
    }
    phrase
}

pub(crate) fn assembly(line: &str) -> Phrase {
    let mut phrase = Phrase::default();
    let mut is_first = true;
    for (token, rest) in tokens(line) {
        let role = match token.as_bytes()[0] {
            b';' | b'#' if token == ";" || token == "#" && rest.starts_with(' ') => {
                return phrase.with(Role::Comment, token).with(Role::Comment, rest);
            }
            b'"' => Role::Symbol,
            b'#' => Role::Constant,
            _ if is_number(token) => Role::Constant,
            _ if is_register(token) && !is_first => Role::PhysicalRegister,
            b'%' | b'@' => Role::Keyword,
            _ if !is_word(token) => Role::Dim,
            _ if token.starts_with(".L") || is_first && rest.starts_with(':') => Role::Label,
            b'.' => Role::Keyword,
            _ if is_first => Role::MachineOpcode,
            _ => Role::Symbol,
        };
        is_first &= token.trim().is_empty();
        phrase.push(role, token);
    }
    phrase
}

/// Whether a line of assembly is more than a label, a directive or a comment.
pub(crate) fn is_instruction(line: &str) -> bool {
    let mut pieces = assembly(line).into_pieces();
    let first = pieces.find(|(_, text)| !text.trim().is_empty());
    first.is_some_and(|(role, _)| role == Role::MachineOpcode)
}

/// Each token with the text after it.
fn tokens(mut rest: &str) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        let (token, after) = rest.split_at(token_length(rest)?);
        rest = after;
        Some((token, after))
    })
}

fn token_length(text: &str) -> Option<usize> {
    let first = text.chars().next()?;
    let has_sigil = matches!(first, '%' | '@' | '!' | '#');
    let name = &text[usize::from(has_sigil)..];
    let length = match name.strip_prefix('"') {
        Some(quoted) => quoted.find('"').map_or(name.len(), |end| end + 2),
        None => name.find(|c| !is_name_character(c)).unwrap_or(name.len()),
    };
    Some((usize::from(has_sigil) + length).max(first.len_utf8()))
}

fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '.' | '$' | '-')
}

fn is_word(token: &str) -> bool {
    token.starts_with(is_name_character)
}

fn is_number(token: &str) -> bool {
    token
        .trim_start_matches('-')
        .starts_with(|c: char| c.is_ascii_digit())
}

fn is_register(token: &str) -> bool {
    let name = token.trim_start_matches(['%', '@']);
    let letters = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_numbered = letters.len() < name.len() && (1..=2).contains(&letters.len());
    is_numbered || NAMED_REGISTERS.contains(&name)
}

/// Whether a line of IR is only there for a debugger.
pub(crate) fn is_minor_ir(line: &str) -> bool {
    let starts = ["#dbg_", "call void @llvm.dbg.", "tail call void @llvm.dbg."];
    let text = line.trim_ascii_start();
    starts.iter().any(|it| text.starts_with(it))
}

/// Whether a line of assembly is only there for a debugger or an unwinder.
pub(crate) fn is_minor_assembly(line: &str) -> bool {
    let starts = ["\t.loc\t", "\t.file\t", "\t.cfi_", ".Ltmp", "Ltmp"];
    starts.iter().any(|it| line.starts_with(it))
        || line
            .trim_start_matches(['\t', '#', '/', ';', '@', '!'])
            .starts_with("DEBUG_VALUE: ")
}
