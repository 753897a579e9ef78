//! Tokens. Keywords are plain words here, so that an attribute from a later LLVM still lexes.

use std::borrow::Cow;

use logos::Logos;

use super::scan::rest_of_string;
use super::{Span, count_newlines};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Token {
    pub(crate) kind: Kind,
    pub(crate) span: Span,
    pub(crate) line: u32,
}

/// What a token is.
// Text copied from a web page brings odd spaces and Markdown fences; both count as blank. A
// string ends on its line here, so that a missing quote is reported where it is missing.
#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r\x0c\u{a0}\u{2000}-\u{200b}\u{202f}\u{3000}\u{feff}]+")]
#[logos(skip(r"(;|```)[^\n]*", allow_greedy = true))]
#[logos(subpattern start = r"[a-zA-Z$._\u{c0}-\u{1fff}\u{3001}-\u{d7ff}\u{10000}-\u{10ffff}]")]
#[logos(subpattern letter = r"(?&start)|[-0-9]")]
#[logos(subpattern string = r#""[^"\n]*""#)]
#[logos(subpattern name = r"(?&letter)+|(?&string)")]
#[allow(missing_docs, reason = "each variant's pattern says what it is")]
pub enum Kind {
    /// Unlike a name, it has no dash and starts with no digit, so `i32-1` and `16x` are two tokens.
    #[regex(r"(?&start)((?&start)|[0-9])*", priority = 0)]
    Word,
    #[regex("(?&name):")]
    Label,
    #[regex("%(?&name)")]
    Local,
    #[regex("@(?&name)")]
    Global,
    #[regex(r"\$(?&name)")]
    Comdat,
    /// `!`, `!7` or `!dbg`
    #[regex(r"!((?&letter)|\\)*")]
    Metadata,
    #[regex("#[0-9]+")]
    AttributeGroup,
    #[regex("#dbg_[a-z_]+")]
    DebugRecord,
    /// An entry of a ThinLTO summary.
    #[regex(r"\^[0-9]+")]
    Summary,
    #[regex("-?[0-9]+|[us]0x[0-9a-fA-F]+")]
    Integer,
    #[regex(r"[-+]?[0-9]+\.[0-9]*([eE][-+]?[0-9]+)?|0x[HKLMR]?[0-9a-fA-F]+")]
    Float,
    #[regex("(?&string)")]
    String,
    #[regex("c(?&string)")]
    Bytes,
    #[regex(r#"[%@$c]?"[^"\n]*"#)]
    UnclosedString,
    #[token("...")]
    Ellipsis,
    #[token("=")]
    Equals,
    #[token(",")]
    Comma,
    #[token("*")]
    Star,
    #[token("(")]
    LeftParen,
    #[token(")")]
    RightParen,
    #[token("[")]
    LeftBracket,
    #[token("]")]
    RightBracket,
    #[token("{")]
    LeftBrace,
    #[token("}")]
    RightBrace,
    #[token("<")]
    LeftAngle,
    #[token(">")]
    RightAngle,
    #[token("\n")]
    Newline,
    Invalid,
    End,
}

impl Kind {
    /// What to call it in "expected …".
    pub(crate) fn description(self) -> &'static str {
        match self {
            Kind::Word => "a keyword",
            Kind::Label => "a label",
            Kind::Local => "a name that starts with `%`",
            Kind::Global => "a name that starts with `@`",
            Kind::Comdat => "a name that starts with `$`",
            Kind::Metadata => "metadata",
            Kind::AttributeGroup => "an attribute group such as `#0`",
            Kind::Integer | Kind::Float => "a number",
            Kind::String | Kind::Bytes => "a string",
            Kind::Ellipsis => "`...`",
            Kind::Equals => "`=`",
            Kind::Comma => "`,`",
            Kind::Star => "`*`",
            Kind::LeftParen => "`(`",
            Kind::RightParen => "`)`",
            Kind::LeftBracket => "`[`",
            Kind::RightBracket => "`]`",
            Kind::LeftBrace => "`{`",
            Kind::RightBrace => "`}`",
            Kind::LeftAngle => "`<`",
            Kind::RightAngle => "`>`",
            _ => "something else",
        }
    }
}

/// Yields tokens with their lines, and then [`Kind::End`] for ever.
#[derive(Clone)]
pub(crate) struct Lexer<'a> {
    tokens: logos::Lexer<'a, Kind>,
    line: u32,
}

impl<'a> Lexer<'a> {
    /// Starts at `offset`, which is on `line`.
    pub(crate) fn new(text: &'a str, offset: usize, line: u32) -> Lexer<'a> {
        let mut tokens = Kind::lexer(text);
        tokens.bump(offset);
        Lexer { tokens, line }
    }

    pub(crate) fn text(&self) -> &'a str {
        self.tokens.source()
    }

    pub(crate) fn next_token(&mut self) -> Token {
        let kind = loop {
            match self.tokens.next() {
                Some(Ok(Kind::Newline)) => self.line += 1,
                Some(Ok(Kind::UnclosedString)) => return self.long_string(),
                Some(Ok(kind)) => break kind,
                Some(Err(())) => break Kind::Invalid,
                None => break Kind::End,
            }
        };
        Token {
            kind,
            span: Span::new(self.tokens.span()),
            line: self.line,
        }
    }

    /// Goes on with a string that its line does not close, if a later line does.
    fn long_string(&mut self) -> Token {
        let (line, rest) = (self.line, self.tokens.remainder());
        let kind = match self.tokens.slice().as_bytes()[0] {
            b'"' => Kind::String,
            b'c' => Kind::Bytes,
            _ => Kind::UnclosedString,
        };
        let length = rest_of_string(rest.as_bytes()).filter(|_| kind != Kind::UnclosedString);
        self.line += count_newlines(&rest[..length.unwrap_or(0)]);
        self.tokens.bump(length.unwrap_or(0));
        Token {
            kind: length.map_or(Kind::UnclosedString, |_| kind),
            span: Span::new(self.tokens.span()),
            line,
        }
    }
}

/// The bytes that a quoted string stands for. A backslash that starts no escape is itself.
pub(crate) fn unescape(quoted: &str) -> Cow<'_, [u8]> {
    let mut rest = &quoted.as_bytes()[1..quoted.len() - 1];
    if !rest.contains(&b'\\') {
        return Cow::Borrowed(rest);
    }
    let mut bytes = Vec::with_capacity(rest.len());
    loop {
        let (byte, length) = match *rest {
            [] => return Cow::Owned(bytes),
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] => hex_byte(high, low).map_or((b'\\', 1), |byte| (byte, 3)),
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}

fn hex_byte(high: u8, low: u8) -> Option<u8> {
    let digit = |byte: u8| char::from(byte).to_digit(16);
    Some((digit(high)? * 16 + digit(low)?) as u8)
}
