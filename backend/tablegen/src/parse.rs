//! Builds the syntax tree. This file holds the parser's state and its handling of single tokens.
//!
//! TableGen declares everything before its use, so the parser also decides whether each name is
//! a variable, a field or a global, and checks every use of a class against its declaration.

mod expression;
mod operation;
mod record;
mod scope;
mod statement;
mod template;

use self::scope::Scope;
use crate::limits;
use crate::names::{Names, Side};
use crate::source::{Error, Position, Result, Sources};
use crate::syntax::{ClassId, MulticlassId, Name, Program, Type};
use crate::token::{Kind, Token};

pub(crate) fn parse<'a>(sources: &'a Sources, tokens: &'a [Token]) -> Result<Program<'a>> {
    let mut parser = Parser {
        sources,
        tokens,
        next: 0,
        text: tokens[0].text(sources),
        depth: 0,
        program: Program::default(),
        classes: Names::default(),
        multiclasses: Names::default(),
        aliases: Names::default(),
        scope: Scope::default(),
    };
    while parser.kind() != Kind::End {
        let statement = parser.statement()?;
        parser.program.statements.push(statement);
    }
    Ok(parser.program)
}

struct Parser<'a> {
    sources: &'a Sources,
    tokens: &'a [Token],
    next: usize,
    /// The text of the next token.
    text: &'a str,
    depth: usize,
    program: Program<'a>,
    classes: Names<&'a str, ClassId>,
    multiclasses: Names<&'a str, MulticlassId>,
    /// What each `deftype` stands for.
    aliases: Names<&'a str, Type>,
    scope: Scope<'a>,
}

impl<'a> Parser<'a> {
    fn kind(&self) -> Kind {
        self.tokens[self.next].kind
    }

    fn position(&self) -> Position {
        self.tokens[self.next].position
    }

    fn side(&self) -> Side {
        self.sources.side(self.position())
    }

    fn text_after_next(&self) -> &'a str {
        self.tokens
            .get(self.next + 1)
            .map_or("", |token| token.text(self.sources))
    }

    fn advance(&mut self) -> &'a str {
        let text = self.text;
        self.next = (self.next + 1).min(self.tokens.len() - 1);
        self.text = self.tokens[self.next].text(self.sources);
        text
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.text == text;
        if found {
            self.advance();
        }
        found
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) {
            Ok(())
        } else {
            Err(self.missing(&format!("`{text}`")))
        }
    }

    fn name(&mut self, what: &str) -> Result<Name<'a>> {
        if self.kind() != Kind::Word || is_keyword(self.text) {
            return Err(self.unexpected(what));
        }
        Ok(Name {
            position: self.position(),
            text: self.advance(),
        })
    }

    /// Items between commas, up to and including `close`. A trailing comma is allowed.
    fn separated<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.eat(",") && self.text != close {
                return Err(self.missing(&format!("`,` or `{close}`")));
            }
        }
        Ok(items)
    }

    /// Whether the block that began at `open` goes on. If it does not, this takes its `}`.
    fn block_continues(&mut self, open: Position) -> Result<bool> {
        if self.kind() == Kind::End {
            return Err(self.error(open, "this `{` is never closed"));
        }
        Ok(!self.eat("}"))
    }

    /// Bounds the depth of the tree, and so the recursion of everything that walks it.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let depth = self.depth;
        self.deepen()?;
        let result = parse(self);
        self.depth = depth;
        result
    }

    fn deepen(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > limits::NESTING {
            let message = format!("this is nested more than {} deep", limits::NESTING);
            return Err(self.error(self.position(), message));
        }
        Ok(())
    }

    fn error(&self, position: Position, message: impl Into<String>) -> Error {
        self.sources.error(position, message)
    }

    fn unexpected(&self, expected: &str) -> Error {
        let found = match self.kind() {
            Kind::End => "the end of the file".into(),
            Kind::String => "a string".into(),
            Kind::Code => "a code block".into(),
            _ => format!("`{}`", self.text),
        };
        self.error(
            self.position(),
            format!("expected {expected}, found {found}"),
        )
    }

    /// Forgotten punctuation belongs after the previous token, which may be many lines up.
    fn missing(&self, expected: &str) -> Error {
        let mut error = self.unexpected(expected);
        if let Some(previous) = self.tokens[..self.next].last() {
            let end = previous.position.after(previous.text(self.sources));
            error.location = self.sources.locate(end);
        }
        error
    }
}

fn is_keyword(word: &str) -> bool {
    matches!(
        word,
        "assert"
            | "bit"
            | "bits"
            | "class"
            | "code"
            | "dag"
            | "def"
            | "defm"
            | "defset"
            | "defvar"
            | "else"
            | "false"
            | "field"
            | "foreach"
            | "if"
            | "in"
            | "int"
            | "let"
            | "list"
            | "multiclass"
            | "string"
            | "then"
            | "true"
    )
}

/// "1 operand", "2 to 3 operands".
fn count(least: usize, most: usize, noun: &str) -> String {
    match (least, most) {
        (1, 1) => format!("1 {noun}"),
        (_, crate::operator::MANY) => format!("at least {least} {noun}s"),
        _ if least == most => format!("{least} {noun}s"),
        _ => format!("{least} to {most} {noun}s"),
    }
}
