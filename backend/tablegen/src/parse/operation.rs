//! The `!` operators.

use super::{Parser, count};
use crate::operator::OPERATORS;
use crate::source::Result;
use crate::syntax::{Expr, ExprKind, Loop, Name, TypeOperator};
use crate::{Value, suggest};

type ParseForm = for<'a> fn(&mut Parser<'a>) -> Result<ExprKind<'a>>;

/// The operators that take a type, bind a variable, or leave an operand unevaluated.
const SPECIAL_FORMS: &[(&str, ParseForm)] = &[
    ("!if", |parser| parser.if_operator()),
    ("!cond", |parser| parser.cond()),
    ("!cast", |parser| parser.typed(TypeOperator::Cast)),
    ("!isa", |parser| parser.typed(TypeOperator::IsA)),
    ("!exists", |parser| parser.typed(TypeOperator::Exists)),
    ("!instances", |parser| parser.instances()),
    ("!foreach", |parser| parser.simple_loop().map(ExprKind::Map)),
    ("!filter", |parser| {
        parser.simple_loop().map(ExprKind::Filter)
    }),
    ("!foldl", |parser| parser.fold()),
];

impl<'a> Parser<'a> {
    pub(super) fn operation(&mut self) -> Result<ExprKind<'a>> {
        let position = self.position();
        let name = self.advance();
        if let Some((_, parse)) = SPECIAL_FORMS.iter().find(|form| form.0 == name) {
            return parse(self);
        }
        let Some((_, arity, operator)) = OPERATORS.iter().find(|entry| entry.0 == name) else {
            let special = SPECIAL_FORMS.iter().map(|form| form.0);
            let known = OPERATORS.iter().map(|entry| entry.0).chain(special);
            return Err(self.error(position, suggest::unknown("operator", name, known)));
        };
        let has_type = matches!(name, "!getdagop" | "!getdagarg") && self.text == "<";
        let result_type = has_type.then(|| self.in_angles(Self::ty)).transpose()?;
        self.expect("(")?;
        let operands = self.separated(")", Self::expression)?;
        if !arity.contains(&operands.len()) {
            let expected = count(*arity.start(), *arity.end(), "operand");
            let message = format!("`{name}` takes {expected} but got {}", operands.len());
            return Err(self.error(position, message));
        }
        let operation = ExprKind::Operation(*operator, operands);
        Ok(match result_type {
            Some(ty) => ExprKind::Typed(
                TypeOperator::Ascribe,
                ty,
                Expr::new(operation, position).into(),
            ),
            None => operation,
        })
    }

    fn operand(&mut self, terminator: &str) -> Result<Expr<'a>> {
        let operand = self.expression()?;
        self.expect(terminator)?;
        Ok(operand)
    }

    fn variable_operand(&mut self) -> Result<Name<'a>> {
        let name = self.name("the name of a variable")?;
        self.expect(",")?;
        Ok(name)
    }

    /// The last operand, in which `variables` are visible.
    fn loop_body(&mut self, variables: &[Name<'a>]) -> Result<Expr<'a>> {
        self.scoped(|parser| {
            for &variable in variables {
                parser.declare_variable(variable)?;
            }
            parser.operand(")")
        })
    }

    fn if_operator(&mut self) -> Result<ExprKind<'a>> {
        self.expect("(")?;
        let then = (self.operand(",")?, self.operand(",")?);
        let always = Expr::literal(Value::boolean(true), self.position());
        Ok(ExprKind::Choice(vec![then, (always, self.operand(")")?)]))
    }

    fn cond(&mut self) -> Result<ExprKind<'a>> {
        self.expect("(")?;
        let cases = self.separated(")", |parser| {
            Ok((parser.operand(":")?, parser.expression()?))
        })?;
        Ok(ExprKind::Choice(cases))
    }

    fn typed(&mut self, operator: TypeOperator) -> Result<ExprKind<'a>> {
        let ty = self.in_angles(Self::ty)?;
        self.expect("(")?;
        Ok(ExprKind::Typed(operator, ty, self.operand(")")?.into()))
    }

    /// Without a regular expression, it has the empty one, which matches every name.
    fn instances(&mut self) -> Result<ExprKind<'a>> {
        let ty = self.in_angles(Self::ty)?;
        self.expect("(")?;
        let any = Expr::literal(Value::String("".into()), self.position());
        let pattern = if self.eat(")") {
            any
        } else {
            self.operand(")")?
        };
        Ok(ExprKind::Typed(TypeOperator::Instances, ty, pattern.into()))
    }

    /// `(variable, sequence, body)`
    fn simple_loop(&mut self) -> Result<Box<Loop<'a>>> {
        self.expect("(")?;
        let variable = self.variable_operand()?;
        let sequence = self.operand(",")?;
        let body = self.loop_body(&[variable])?;
        Ok(Box::new(Loop {
            variable: variable.text,
            sequence,
            body,
        }))
    }

    /// `(start, sequence, accumulator, variable, body)`
    fn fold(&mut self) -> Result<ExprKind<'a>> {
        self.expect("(")?;
        let start = self.operand(",")?;
        let sequence = self.operand(",")?;
        let accumulator = self.variable_operand()?;
        let variable = self.variable_operand()?;
        let body = self.loop_body(&[accumulator, variable])?;
        Ok(ExprKind::Fold {
            start: start.into(),
            accumulator: accumulator.text,
            over: Box::new(Loop {
                variable: variable.text,
                sequence,
                body,
            }),
        })
    }
}
