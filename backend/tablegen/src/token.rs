//! The tokens of TableGen.

use logos::{FilterResult, Lexer, Logos};

use crate::source::{Position, Sources};

#[derive(Clone, Copy)]
pub(crate) struct Token {
    pub kind: Kind,
    pub position: Position,
    /// Byte offsets in the file.
    pub start: u32,
    pub end: u32,
}

impl Token {
    pub(crate) fn text(self, sources: &Sources) -> &str {
        &sources.file(self.position).text[self.start as usize..self.end as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Logos)]
#[logos(error = Fault)]
#[logos(skip r"[ \t\r\n\f\u{a0}\u{feff}]+")]
#[logos(skip(r"//[^\n]*", allow_greedy = true))]
pub(crate) enum Kind {
    /// A name or a keyword. Unlike in most languages, it may start with digits.
    #[regex("[0-9]*[a-zA-Z_][a-zA-Z0-9_]*")]
    Word,
    #[regex("[+-]?[0-9]+|0x[0-9a-fA-F]+|0b[01]+", priority = 10)]
    Number,
    #[token("\"", string)]
    String,
    #[token("[{", code)]
    Code,
    /// `$name`
    #[regex(r"\$[a-zA-Z_][a-zA-Z0-9_]*")]
    DagName,
    /// `!name`
    #[regex("![a-zA-Z]+")]
    Operator,
    #[regex(r"[-\[\]{}()<>:;,.=?#]|\.\.\.")]
    Punctuation,
    /// Never produced: its callback skips it.
    #[token("/*", block_comment)]
    Comment,
    /// Follows the last token.
    End,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, thiserror::Error)]
pub(crate) enum Fault {
    #[default]
    #[error("unexpected character")]
    Character,
    #[error("this string is not closed by a `\"` on its line")]
    OpenString,
    #[error("this code block is not closed by `}}]`")]
    OpenCode,
    #[error("this comment is not closed by `*/`")]
    OpenComment,
}

fn string(lexer: &mut Lexer<Kind>) -> Result<(), Fault> {
    let rest = lexer.remainder();
    let mut escaped = false;
    for (offset, byte) in rest.bytes().enumerate() {
        match byte {
            b'"' if !escaped => {
                lexer.bump(offset + 1);
                return Ok(());
            }
            b'\n' => {
                lexer.bump(offset);
                return Err(Fault::OpenString);
            }
            _ => escaped = !escaped && byte == b'\\',
        }
    }
    lexer.bump(rest.len());
    Err(Fault::OpenString)
}

fn code(lexer: &mut Lexer<Kind>) -> Result<(), Fault> {
    let rest = lexer.remainder();
    let end = rest.find("}]");
    lexer.bump(end.map_or(rest.len(), |offset| offset + 2));
    end.map(drop).ok_or(Fault::OpenCode)
}

/// Block comments nest.
fn block_comment(lexer: &mut Lexer<Kind>) -> FilterResult<(), Fault> {
    let text = lexer.remainder().as_bytes();
    let mut depth = 1;
    let mut offset = 0;
    while depth > 0 {
        match text[offset..] {
            [b'/', b'*', ..] => (depth, offset) = (depth + 1, offset + 2),
            [b'*', b'/', ..] => (depth, offset) = (depth - 1, offset + 2),
            [_, ..] => offset += 1,
            [] => break,
        }
    }
    lexer.bump(offset);
    match depth {
        0 => FilterResult::Skip,
        _ => FilterResult::Error(Fault::OpenComment),
    }
}

/// The contents of a [`Kind::String`] token.
pub(crate) fn unescape(quoted: &str) -> Result<String, String> {
    let mut text = String::with_capacity(quoted.len());
    let mut characters = quoted[1..quoted.len() - 1].chars();
    while let Some(character) = characters.next() {
        if character != '\\' {
            text.push(character);
            continue;
        }
        text.push(match characters.next() {
            Some('n') => '\n',
            Some('t') => '\t',
            Some(literal @ ('\\' | '"' | '\'')) => literal,
            _ => return Err(r#"the only escapes in a string are \n, \t, \\, \" and \'"#.into()),
        });
    }
    Ok(text)
}
