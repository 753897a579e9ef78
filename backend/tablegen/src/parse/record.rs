//! The names and bodies of records, and types.

use super::Parser;
use crate::source::Result;
use crate::syntax::{Expr, ExprKind, Field, Item, Let, Name, RecordBody, RecordName, Type};
use crate::{Value, limits, suggest};

impl<'a> Parser<'a> {
    /// The name after `def` or `defm`, if there is one.
    pub(super) fn record_name(&mut self) -> Result<Option<RecordName<'a>>> {
        if matches!(self.text, ":" | ";" | "{") {
            return Ok(None);
        }
        self.scope.mentions_name = false;
        let value = self.name_expression()?;
        let needs_prefix = self.scope.is_in_multiclass && !self.scope.mentions_name;
        Ok(Some(RecordName {
            value,
            needs_prefix,
        }))
    }

    /// Also returns the names of the record's fields.
    pub(super) fn record_body(&mut self) -> Result<(RecordBody<'a>, Vec<&'a str>)> {
        self.scope.start_record();
        let mut parents = Vec::new();
        while self.eat(if parents.is_empty() { ":" } else { "," }) {
            let parent = self.class_call()?;
            for text in self.program.classes[parent.template.0].fields.clone() {
                self.declare_field(Name {
                    text,
                    position: parent.position,
                })?;
            }
            parents.push(parent);
        }
        let items = if self.eat(";") {
            Vec::new()
        } else {
            self.scoped(Self::items)?
        };
        Ok((
            RecordBody { parents, items },
            std::mem::take(&mut self.scope.fields),
        ))
    }

    fn items(&mut self) -> Result<Vec<Item<'a>>> {
        let open = self.position();
        if !self.eat("{") {
            return Err(self.missing("`;` or `{`"));
        }
        let mut items = Vec::new();
        while self.block_continues(open)? {
            if matches!(self.text, "def" | "defm" | "class" | "multiclass") {
                return Err(self.missing("`}`"));
            }
            match self.eat("dump") {
                true => drop(self.dump()?),
                false => items.push(self.item()?),
            }
        }
        Ok(items)
    }

    fn item(&mut self) -> Result<Item<'a>> {
        if self.eat("let") {
            self.body_let().map(Item::Let)
        } else if self.eat("assert") {
            self.assertion().map(Item::Assert)
        } else if self.eat("defvar") {
            let (name, value) = self.variable()?;
            self.declare_variable(name)?;
            Ok(Item::Variable(name, value))
        } else {
            self.field().map(Item::Field)
        }
    }

    fn body_let(&mut self) -> Result<Let<'a>> {
        let assignment = self.assignment()?;
        let Name { text, position } = assignment.field;
        if !self.scope.fields.contains(&text) {
            let known = self.scope.fields.iter().copied();
            return Err(self.error(position, suggest::unknown("field", text, known)));
        }
        self.expect(";")?;
        Ok(assignment)
    }

    fn field(&mut self) -> Result<Field<'a>> {
        if self.scope.fields.contains(&self.text) && self.text_after_next() == "=" {
            let message = format!("write `let {} = ...` to set a field", self.text);
            return Err(self.error(self.position(), message));
        }
        self.eat("field");
        let ty = self.ty()?;
        let name = self.name("the name of a field")?;
        self.declare_field(name)?;
        let value = if self.eat("=") {
            self.expression()?
        } else {
            Expr::literal(Value::Unset, name.position)
        };
        self.expect(";")?;
        Ok(Field {
            name,
            shared_name: name.text.into(),
            ty,
            value,
        })
    }

    /// `field = value` or `field{bits} = value`.
    pub(super) fn assignment(&mut self) -> Result<Let<'a>> {
        let field = self.name("the name of a field")?;
        let bits = if self.eat("{") {
            Some(self.separated("}", Self::range)?)
        } else if self.eat("<") {
            Some(self.separated(">", Self::range)?)
        } else {
            None
        };
        self.expect("=")?;
        let value = self.expression()?;
        Ok(Let { field, bits, value })
    }

    pub(super) fn ty(&mut self) -> Result<Type> {
        Ok(if self.eat("bit") {
            Type::Bit
        } else if self.eat("int") {
            Type::Int
        } else if self.eat("string") || self.eat("code") {
            Type::String
        } else if self.eat("dag") {
            Type::Dag
        } else if self.eat("bits") {
            Type::Bits(self.in_angles(Self::width)?)
        } else if self.eat("list") {
            Type::List(self.in_angles(Self::ty)?.into())
        } else if let Some(ty) = self.aliases.get(self.side(), self.text).cloned() {
            self.advance();
            ty
        } else {
            let (_, class) = self.class_name("type")?;
            Type::Class(self.program.classes[class.0].name.clone())
        })
    }

    pub(super) fn in_angles<T>(&mut self, parse: fn(&mut Self) -> Result<T>) -> Result<T> {
        self.expect("<")?;
        let inside = self.nested(parse)?;
        self.expect(">")?;
        Ok(inside)
    }

    fn width(&mut self) -> Result<usize> {
        let Expr { kind, position } = self.expression()?;
        if let ExprKind::Literal(Value::Int(width)) = kind
            && let Ok(width @ ..=limits::BITS) = usize::try_from(width)
        {
            return Ok(width);
        }
        Err(self.error(
            position,
            format!("expected a width from 0 to {}", limits::BITS),
        ))
    }
}
