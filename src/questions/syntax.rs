//! Colouring lines of IR and of assembly. A wrong guess costs only a colour, so this looks at
//! words and parses nothing.

use dagdbg_trace::ValueType;

use crate::phrase::{Phrase, Role};

const IR_TYPES: [&str; 8] = [
    "ptr", "void", "label", "half", "float", "double", "fp128", "metadata",
];
const CALL_PREFIXES: [&str; 3] = ["tail", "musttail", "notail"];
const NAMED_REGISTERS: [&str; 9] = ["zero", "ra", "sp", "gp", "tp", "fp", "lr", "pc", "sr"];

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
