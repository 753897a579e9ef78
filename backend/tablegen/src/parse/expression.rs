//! Values, apart from the `!` operators.

use super::Parser;
use crate::source::Result;
use crate::syntax::{Expr, ExprKind, Named, Range, Type, TypeOperator};
use crate::token::{Kind, unescape};
use crate::{Value, limits};

#[derive(Clone, Copy, PartialEq)]
enum Context {
    Value,
    /// The name of a record, where `{` starts the body and not a slice.
    RecordName,
}

impl<'a> Parser<'a> {
    pub(super) fn expression(&mut self) -> Result<Expr<'a>> {
        let first = self.nested(|parser| parser.postfix(Context::Value))?;
        if self.text != "#" {
            return Ok(first);
        }
        self.paste(first, Context::Value)
    }

    /// In the name of a record, a word that is no local variable stands for itself.
    pub(super) fn name_expression(&mut self) -> Result<Expr<'a>> {
        let empty = Expr::literal(Value::String("".into()), self.position());
        let first = self.nested(|parser| parser.postfix(Context::RecordName))?;
        let mut name = self.paste(first, Context::RecordName)?;
        if let ExprKind::Paste(parts) = &mut name.kind {
            parts.insert(0, empty);
        }
        Ok(name)
    }

    fn paste(&mut self, first: Expr<'a>, context: Context) -> Result<Expr<'a>> {
        let position = first.position;
        let mut parts = vec![first];
        while self.eat("#") && !matches!(self.text, ":" | ";" | "{") {
            let part = self.nested(|parser| parser.postfix(context))?;
            if let ExprKind::Global(_) = part.kind {
                // It may stand for itself, so it need not exist.
                self.scope.globals.pop();
            }
            parts.push(part);
        }
        Ok(Expr::new(ExprKind::Paste(parts), position))
    }

    fn postfix(&mut self, context: Context) -> Result<Expr<'a>> {
        let position = self.position();
        let mut value = Expr::new(self.primary()?, position);
        loop {
            let kind = if self.eat(".") {
                ExprKind::Field(value.into(), self.name("the name of a field")?.text)
            } else if context == Context::Value && self.eat("{") {
                ExprKind::BitSlice(value.into(), self.separated("}", Self::range)?)
            } else if self.eat("[") {
                ExprKind::Index(value.into(), self.index()?.into())
            } else {
                return Ok(value);
            };
            self.deepen()?;
            value = Expr::new(kind, position);
        }
    }

    /// `[1]` picks an element, but `[1,]` and `[1...2]` make a list.
    fn index(&mut self) -> Result<Expr<'a>> {
        let position = self.position();
        let range = self.range()?;
        if range.last.is_none() && self.eat("]") {
            return Ok(range.first);
        }
        if self.text != "]" {
            self.expect(",")?;
        }
        let mut ranges = self.separated("]", Self::range)?;
        ranges.insert(0, range);
        Ok(Expr::new(ExprKind::Ranges(ranges), position))
    }

    pub(super) fn range(&mut self) -> Result<Range<'a>> {
        let first = self.expression()?;
        let position = self.position();
        let last = if self.eat("...") || self.eat("-") {
            Some(self.expression()?)
        } else if let (Kind::Number, Some(digits)) = (self.kind(), self.text.strip_prefix('-')) {
            // `7-4` is lexed as 7 and -4.
            self.advance();
            let last = number(digits).map_err(|message| self.error(position, message))?;
            Some(Expr::literal(last, position))
        } else {
            None
        };
        Ok(Range { first, last })
    }

    fn primary(&mut self) -> Result<ExprKind<'a>> {
        match (self.kind(), self.text) {
            (Kind::Operator, _) => self.operation(),
            (Kind::Number | Kind::String | Kind::Code, _) | (_, "?" | "true" | "false") => {
                self.literal().map(ExprKind::Literal)
            }
            (_, "(") => self.dag(),
            (_, "[") => self.list(),
            (_, "{") => {
                self.advance();
                self.separated("}", Self::expression).map(ExprKind::Bits)
            }
            (Kind::Word, _) if self.text_after_next() == "<" => {
                self.class_call().map(ExprKind::Instance)
            }
            _ => self.name("a value").map(|name| self.scope.resolve(name)),
        }
    }

    fn literal(&mut self) -> Result<Value> {
        let position = self.position();
        let value = match (self.kind(), self.advance()) {
            (Kind::Number, text) => number(text),
            (Kind::String, text) => self.adjacent_strings(text),
            (Kind::Code, text) => Ok(Value::String(
                text[2..text.len() - 2].replace("\r\n", "\n").into(),
            )),
            (_, "?") => Ok(Value::Unset),
            (_, word) => Ok(Value::boolean(word == "true")),
        };
        value.map_err(|message| self.error(position, message))
    }

    fn adjacent_strings(&mut self, first: &str) -> std::result::Result<Value, String> {
        let mut text = unescape(first)?;
        while self.kind() == Kind::String {
            text += &unescape(self.advance())?;
        }
        Ok(Value::String(text.into()))
    }

    fn list(&mut self) -> Result<ExprKind<'a>> {
        let position = self.position();
        self.advance();
        let list = ExprKind::List(self.separated("]", Self::expression)?);
        if self.text != "<" {
            return Ok(list);
        }
        let ty = Type::List(self.in_angles(Self::ty)?.into());
        Ok(ExprKind::Typed(
            TypeOperator::Ascribe,
            ty,
            Expr::new(list, position).into(),
        ))
    }

    fn dag(&mut self) -> Result<ExprKind<'a>> {
        self.advance();
        let operator = self.dag_argument()?;
        if self.text == "," {
            return Err(self.error(self.position(), "a dag has no comma after its operator"));
        }
        let arguments = self.separated(")", Self::dag_argument)?;
        Ok(ExprKind::Dag(operator.into(), arguments))
    }

    fn dag_argument(&mut self) -> Result<Named<'a>> {
        let mut value = Expr::literal(Value::Unset, self.position());
        if self.kind() != Kind::DagName {
            value = self.expression()?;
            if !self.eat(":") {
                return Ok((value, None));
            }
        }
        if self.kind() != Kind::DagName {
            return Err(self.unexpected("a `$name`"));
        }
        Ok((value, Some(self.advance()[1..].into())))
    }
}

/// A binary literal is a `bits<n>` as wide as it is written.
fn number(text: &str) -> std::result::Result<Value, String> {
    let number = if let Some(digits) = text.strip_prefix("0b") {
        let bits = digits.bytes().rev().map(|digit| Some(digit == b'1'));
        (digits.len() <= limits::BITS).then(|| Value::Bits(bits.collect()))
    } else if let Some(digits) = text.strip_prefix("0x") {
        u64::from_str_radix(digits, 16)
            .ok()
            .map(u64::cast_signed)
            .map(Value::Int)
    } else {
        let unsigned = || text.parse().map(u64::cast_signed);
        text.parse().or_else(|_| unsigned()).ok().map(Value::Int)
    };
    number.ok_or_else(|| "this number does not fit in 64 bits".into())
}
