//! Statements.

use super::Parser;
use crate::source::Result;
use crate::suggest;
use crate::syntax::{Assertion, Defm, Expr, ExprKind, Name, Range, Statement, StatementKind, Type};

type ParseStatement = for<'a> fn(&mut Parser<'a>) -> Result<StatementKind<'a>>;

const STATEMENTS: &[(&str, ParseStatement)] = &[
    ("def", |parser| parser.def()),
    ("defm", |parser| parser.defm()),
    ("class", |parser| parser.class()),
    ("multiclass", |parser| parser.multiclass()),
    ("let", |parser| parser.let_in()),
    ("foreach", |parser| parser.foreach()),
    ("if", |parser| parser.if_then_else()),
    ("defvar", |parser| parser.defvar()),
    ("defset", |parser| parser.defset()),
    ("deftype", |parser| parser.deftype()),
    ("dump", |parser| parser.dump()),
    ("assert", |parser| {
        Ok(StatementKind::Assert(parser.assertion()?.into()))
    }),
];

impl<'a> Parser<'a> {
    pub(super) fn statement(&mut self) -> Result<Statement<'a>> {
        let position = self.position();
        let Some((keyword, parse)) = STATEMENTS.iter().find(|entry| entry.0 == self.text) else {
            let mut error = self.unexpected("a statement such as `def`, `class` or `let`");
            let keywords = STATEMENTS.iter().map(|entry| entry.0).chain(["include"]);
            error.message += &suggest::did_you_mean(self.text, keywords);
            return Err(error);
        };
        if let ("class" | "multiclass", Some(outer)) = (*keyword, self.scope.repeater) {
            let message = format!("a {keyword} cannot be defined inside `{outer}`");
            return Err(self.error(position, message));
        }
        self.advance();
        Ok(Statement {
            kind: self.nested(parse)?,
            position,
        })
    }

    /// One statement, or several in braces.
    pub(super) fn block(&mut self) -> Result<Vec<Statement<'a>>> {
        let open = self.position();
        if !self.eat("{") {
            return Ok(vec![self.statement()?]);
        }
        let mut statements = Vec::new();
        while self.block_continues(open)? {
            statements.push(self.statement()?);
        }
        Ok(statements)
    }

    fn def(&mut self) -> Result<StatementKind<'a>> {
        let name = self.record_name()?;
        let (body, _) = self.record_body()?;
        Ok(StatementKind::Def(name, body))
    }

    fn defm(&mut self) -> Result<StatementKind<'a>> {
        let name = self.record_name()?;
        self.expect(":")?;
        let mut multiclasses = vec![self.multiclass_call()?];
        let mut classes = Vec::new();
        while self.eat(",") {
            if classes.is_empty() && !self.classes.has(self.text) {
                multiclasses.push(self.multiclass_call()?);
            } else {
                classes.push(self.class_call()?);
            }
        }
        self.expect(";")?;
        Ok(StatementKind::Defm(Defm {
            name,
            multiclasses,
            classes,
        }))
    }

    fn let_in(&mut self) -> Result<StatementKind<'a>> {
        let mut lets = vec![self.assignment()?];
        while self.eat(",") {
            lets.push(self.assignment()?);
        }
        self.expect("in")?;
        Ok(StatementKind::Let(lets, self.scoped(Self::block)?))
    }

    fn foreach(&mut self) -> Result<StatementKind<'a>> {
        let variable = self.name("the name of the loop's variable")?;
        self.expect("=")?;
        let sequence = self.loop_sequence()?;
        self.expect("in")?;
        let body = self.scoped(|parser| {
            parser.scope.repeater = Some("foreach");
            parser.declare_variable(variable)?;
            parser.block()
        })?;
        Ok(StatementKind::Foreach(variable, sequence, body))
    }

    fn loop_sequence(&mut self) -> Result<Expr<'a>> {
        let position = self.position();
        let ranges = if self.eat("{") {
            self.separated("}", Self::range)?
        } else {
            match self.range()? {
                Range { first, last: None } => return Ok(first),
                range => vec![range],
            }
        };
        Ok(Expr::new(ExprKind::Ranges(ranges), position))
    }

    fn if_then_else(&mut self) -> Result<StatementKind<'a>> {
        let branch = |parser: &mut Self| {
            parser.scope.repeater = Some("if");
            parser.block()
        };
        let condition = self.expression()?;
        self.expect("then")?;
        let then = self.scoped(branch)?;
        let otherwise = if self.eat("else") {
            self.scoped(branch)?
        } else {
            Vec::new()
        };
        Ok(StatementKind::If(condition, then, otherwise))
    }

    fn defvar(&mut self) -> Result<StatementKind<'a>> {
        let (name, value) = self.variable()?;
        if !self.scope.is_in_block {
            return Ok(StatementKind::GlobalVariable(name, value));
        }
        self.declare_variable(name)?;
        Ok(StatementKind::LocalVariable(name, value))
    }

    /// What follows `defvar`.
    pub(super) fn variable(&mut self) -> Result<(Name<'a>, Expr<'a>)> {
        let name = self.name("the name of a variable")?;
        self.expect("=")?;
        let value = self.expression()?;
        self.expect(";")?;
        Ok((name, value))
    }

    fn deftype(&mut self) -> Result<StatementKind<'a>> {
        let name = self.name("the name of a type")?;
        self.expect("=")?;
        let ty = self.ty()?;
        self.aliases.insert(self.side(), name.text, ty);
        self.expect(";").map(|()| StatementKind::Nothing)
    }

    /// It prints a message in LLVM. This crate does no I/O, so it is only read.
    pub(super) fn dump(&mut self) -> Result<StatementKind<'a>> {
        self.expression()?;
        self.expect(";").map(|()| StatementKind::Nothing)
    }

    fn defset(&mut self) -> Result<StatementKind<'a>> {
        let position = self.position();
        let ty @ Type::List(_) = self.ty()? else {
            return Err(self.error(position, "the type of a `defset` must be a list"));
        };
        let name = self.name("the name of the set")?;
        self.expect("=")?;
        if self.text != "{" {
            return Err(self.missing("`{`"));
        }
        Ok(StatementKind::Defset(name, ty, self.block()?))
    }

    /// What follows `assert`.
    pub(super) fn assertion(&mut self) -> Result<Assertion<'a>> {
        let condition = self.expression()?;
        self.expect(",")?;
        let message = self.expression()?;
        self.expect(";")?;
        Ok(Assertion { condition, message })
    }
}
