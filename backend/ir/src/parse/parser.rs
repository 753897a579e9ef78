//! A position in the tokens, and the small steps that every part of the grammar takes.

use std::borrow::Cow;

use crate::error::{Result, excerpt};
use crate::text::{Kind, Lexer, Span, Token, count_newlines, group_end, unescape};
use crate::{Error, Module, Name, limits};

#[derive(Clone)]
pub(super) struct Parser<'m> {
    /// As much of the module as is known so far.
    pub(super) module: &'m Module,
    /// The next token to read.
    pub(super) token: Token,
    pub(super) previous: Token,
    lexer: Lexer<'m>,
    /// How many calls of `nested` are open.
    depth: u32,
    /// The level of the deepest part of what the innermost of them has read.
    deepest: u32,
    /// What has been counted against [`limits::UNFOLDED_BYTES`].
    pub(super) unfolded_bytes: usize,
}

impl<'m> Parser<'m> {
    /// Reads the part of the text in `span`, which starts on `line`.
    pub(super) fn new(module: &'m Module, span: Span, line: u32) -> Parser<'m> {
        let range = span.range();
        let mut lexer = Lexer::new(&module.text[..range.end], range.start, line);
        let token = lexer.next_token();
        Parser {
            module,
            token,
            previous: token,
            lexer,
            depth: 0,
            deepest: 0,
            unfolded_bytes: 0,
        }
    }

    pub(super) fn advance(&mut self) -> Token {
        self.previous = std::mem::replace(&mut self.token, self.lexer.next_token());
        self.previous
    }

    /// The token after the next one.
    pub(super) fn peek(&self) -> Token {
        self.lexer.clone().next_token()
    }

    pub(super) fn spelling(&self, token: Token) -> &'m str {
        &self.lexer.text()[token.span.range()]
    }

    /// The next token if it is a word, and otherwise the empty string.
    pub(super) fn word(&self) -> &'m str {
        if self.at(Kind::Word) {
            self.spelling(self.token)
        } else {
            ""
        }
    }

    pub(super) fn at(&self, kind: Kind) -> bool {
        self.token.kind == kind
    }

    pub(super) fn at_line_start(&self) -> bool {
        self.token.line != self.previous.line
    }

    pub(super) fn eat(&mut self, kind: Kind) -> bool {
        let found = self.at(kind);
        if found {
            self.advance();
        }
        found
    }

    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        self.word() == word && self.eat(Kind::Word)
    }

    pub(super) fn eat_keyword<T>(&mut self, lookup: fn(&str) -> Option<T>) -> Option<T> {
        let keyword = lookup(self.word())?;
        self.advance();
        Some(keyword)
    }

    /// Reads a comma that leads to another operand rather than to a metadata attachment.
    pub(super) fn eat_operand_comma(&mut self) -> bool {
        self.at(Kind::Comma) && self.peek().kind != Kind::Metadata && self.eat(Kind::Comma)
    }

    pub(super) fn expect(&mut self, kind: Kind) -> Result<Token> {
        if self.at(kind) {
            Ok(self.advance())
        } else {
            Err(self.missing(kind.description()))
        }
    }

    pub(super) fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) {
            Ok(())
        } else {
            Err(self.missing(&format!("`{word}`")))
        }
    }

    pub(super) fn expect_keyword<T>(
        &mut self,
        lookup: fn(&str) -> Option<T>,
        what: &str,
    ) -> Result<T> {
        self.eat_keyword(lookup).ok_or_else(|| self.missing(what))
    }

    /// Reads items separated by commas, and then `close`.
    pub(super) fn list<T>(
        &mut self,
        close: Kind,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while self.list_continues(close, items.is_empty())? {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Reads the comma before a list's next item, or else the `close` that ends the list.
    pub(super) fn list_continues(&mut self, close: Kind, is_first: bool) -> Result<bool> {
        if self.eat(close) {
            Ok(false)
        } else if is_first || self.eat(Kind::Comma) {
            Ok(true)
        } else {
            Err(self.missing(&format!("`,` or {}", close.description())))
        }
    }

    pub(super) fn parenthesized<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.expect(Kind::LeftParen)?;
        let inside = read(self)?;
        self.expect(Kind::RightParen)?;
        Ok(inside)
    }

    /// Every cycle in the grammar goes through here, which bounds the stack.
    pub(super) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let deepest_sibling = std::mem::replace(&mut self.deepest, self.depth);
        self.deepen()?;
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        self.deepest = self.deepest.max(deepest_sibling);
        result
    }

    /// Pushes what the enclosing [`Parser::nested`] has read one level down, as a `*` does.
    pub(super) fn deepen(&mut self) -> Result<()> {
        self.deepest += 1;
        if self.deepest > limits::NESTING {
            let message = format!(
                "types and constants may nest at most {} deep",
                limits::NESTING
            );
            return Err(self.error(self.token.span, message));
        }
        Ok(())
    }

    /// Counts the memory for what was read since `start`, which is far more than its text.
    pub(super) fn unfold(&mut self, start: Span, bytes: usize) -> Result<()> {
        self.unfolded_bytes += bytes;
        if self.unfolded_bytes > limits::UNFOLDED_BYTES {
            let message = format!(
                "the wide integers and shuffle masks up to here take more than {} MiB",
                limits::UNFOLDED_BYTES >> 20
            );
            return Err(self.error(self.since(start), message));
        }
        Ok(())
    }

    /// Skips from the next token, an opening bracket, past the one that closes it.
    pub(super) fn skip_group(&mut self) -> Result<()> {
        let open = self.token;
        let text = self.lexer.text();
        let start = open.span.range().start;
        let Some(end) = group_end(text, start) else {
            let message = format!("this `{}` is never closed", self.spelling(open));
            return Err(self.error(open.span, message));
        };
        self.resume_at(end - 1, open.line + count_newlines(&text[start..end]));
        self.advance();
        Ok(())
    }

    /// Makes the token at `offset`, which is on `line`, the next one.
    pub(super) fn resume_at(&mut self, offset: usize, line: u32) {
        self.lexer = Lexer::new(self.lexer.text(), offset, line);
        self.token = self.lexer.next_token();
    }

    pub(super) fn number<T: TryFrom<i128>>(&mut self) -> Result<T> {
        let token = self.expect(Kind::Integer)?;
        let spelling = self.spelling(token);
        let value = match spelling.strip_prefix("u0x") {
            Some(digits) => i128::from_str_radix(digits, 16),
            None => spelling.parse(),
        };
        let parsed = value.ok().and_then(|value| value.try_into().ok());
        parsed.ok_or_else(|| self.error(token.span, "this number is out of range"))
    }

    pub(super) fn string(&mut self) -> Result<Cow<'m, str>> {
        let token = self.expect(Kind::String)?;
        self.unquote(self.spelling(token), token.span)
    }

    fn unquote(&self, quoted: &'m str, span: Span) -> Result<Cow<'m, str>> {
        let text = match unescape(quoted) {
            Cow::Borrowed(bytes) => str::from_utf8(bytes).ok().map(Cow::Borrowed),
            Cow::Owned(bytes) => String::from_utf8(bytes).ok().map(Cow::Owned),
        };
        text.ok_or_else(|| self.error(span, "the escapes here do not spell valid UTF-8"))
    }

    /// The name in a label, or in a token with a sigil.
    pub(super) fn name_of(&self, token: Token) -> Result<Name> {
        let spelling = self.spelling(token);
        let name = match token.kind {
            Kind::Label => &spelling[..spelling.len() - 1],
            _ => &spelling[1..],
        };
        if name.starts_with('"') {
            Ok(Name::Text(self.unquote(name, token.span)?.into()))
        } else if name.bytes().all(|byte| byte.is_ascii_digit()) {
            let number = name.parse().map(Name::Number);
            number.map_err(|_| self.error(token.span, "this number is out of range"))
        } else {
            Ok(Name::Text(name.into()))
        }
    }

    /// From `start` to the end of the last token read.
    pub(super) fn since(&self, start: Span) -> Span {
        start.to(self.previous.span)
    }

    pub(super) fn error(&self, span: Span, message: impl Into<String>) -> Error {
        self.module.error(span, message)
    }

    /// Places a rule's complaint on what was read since `start`.
    pub(super) fn check<T>(&self, start: Span, outcome: Result<T, String>) -> Result<T> {
        outcome.map_err(|message| self.error(self.since(start), message))
    }

    /// The next token is wrong, and it is the one to blame.
    pub(super) fn unexpected(&self, expected: &str) -> Error {
        let found = excerpt(self.spelling(self.token));
        let message = match self.token.kind {
            Kind::End => return self.missing(expected),
            Kind::UnclosedString => "this string has no closing quote on its line".to_owned(),
            _ => format!("expected {expected}, found `{found}`"),
        };
        self.error(self.token.span, message)
    }

    /// The next token is wrong. If it is on a later line, the unfinished line is to blame.
    pub(super) fn missing(&self, expected: &str) -> Error {
        if !self.at(Kind::End) && !self.at_line_start() {
            return self.unexpected(expected);
        }
        let last = excerpt(self.spelling(self.previous));
        self.error(
            self.previous.span,
            format!("expected {expected} after `{last}`"),
        )
    }
}
