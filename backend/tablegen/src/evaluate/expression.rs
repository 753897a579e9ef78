//! Expressions.

use std::sync::Arc;

use super::{Evaluator, Located, Scope, Variable};
use crate::names::Side;
use crate::source::{Error, Position, Result};
use crate::syntax::{Expr, ExprKind, Named};
use crate::{Dag, DagArgument, RecordId, Value, suggest};

impl<'a> Evaluator<'a> {
    pub(super) fn evaluate(&mut self, expression: &'a Expr<'a>, scope: Scope) -> Result<Value> {
        let value = self.nested(expression.position, |this| this.dispatch(expression, scope))?;
        self.spend_on(&value, 0, expression.position)?;
        Ok(value)
    }

    pub(super) fn locate(&mut self, expression: &'a Expr<'a>, scope: Scope) -> Result<Located> {
        let value = self.evaluate(expression, scope)?;
        Ok(Located {
            value,
            position: expression.position,
        })
    }

    pub(super) fn condition(&mut self, expression: &'a Expr<'a>, scope: Scope) -> Result<bool> {
        let value = self.locate(expression, scope)?;
        Ok(self.int(&value)? != 0)
    }

    fn dispatch(&mut self, expression: &'a Expr<'a>, scope: Scope) -> Result<Value> {
        let position = expression.position;
        match &expression.kind {
            ExprKind::Literal(value) => Ok(value.clone()),
            ExprKind::Local(name) => self.local(name, position, scope),
            ExprKind::OwnField(name) => self.own_field(name, position),
            ExprKind::Global(name) => self.required_global(name, position, scope),
            ExprKind::List(items) => self.list_literal(items, scope),
            ExprKind::Bits(parts) => self.bits_literal(parts, scope),
            ExprKind::Dag(operator, arguments) => self.dag_literal(operator, arguments, scope),
            ExprKind::Ranges(ranges) => self.range_list(ranges, scope),
            ExprKind::Instance(call) => self.instance(call, scope),
            ExprKind::Field(record, name) => self.field(record, name, scope),
            ExprKind::BitSlice(value, ranges) => self.bit_slice(value, ranges, scope),
            ExprKind::Index(list, index) => self.index(list, index, scope),
            ExprKind::Paste(parts) => self.paste(parts, position, scope),
            ExprKind::Operation(operator, operands) => {
                self.operation(*operator, operands, position, scope)
            }
            ExprKind::Choice(cases) => self.choose(cases, position, scope),
            ExprKind::Typed(operator, ty, operand) => self.typed(*operator, ty, operand, scope),
            ExprKind::Map(over) => self.map(over, scope),
            ExprKind::Filter(over) => self.filter(over, scope),
            ExprKind::Fold {
                start,
                accumulator,
                over,
            } => self.fold(start, accumulator, over, scope),
        }
    }

    fn local(&mut self, name: &str, position: Position, scope: Scope) -> Result<Value> {
        let binding = self.visible(scope).find(|binding| binding.name == name);
        match binding.map(|binding| binding.variable.clone()) {
            Some(Variable::Known(value)) => Ok(value),
            Some(Variable::Deferred(slot)) => self.force(slot),
            None => Err(self.error(position, format!("`{name}` has no value here"))),
        }
    }

    pub(super) fn global(&self, name: &str, position: Position) -> Option<Value> {
        let of_side = |side| {
            let record = self.records.by_name.own(side, name).copied();
            let variable = || Some(self.globals.own(side, name)?.0.clone());
            record.map(Value::Record).or_else(variable)
        };
        let side = self.sources.side(position);
        of_side(side).or_else(|| of_side(side.other()))
    }

    /// Makes the record that `#implicit` has an unknown name stand for.
    fn implicit_record(&mut self, name: &str, position: Position) -> Option<Value> {
        let mut rules = self.sources.implicit_names.iter();
        let (_, model) = rules.find(|(prefix, _)| name.starts_with(prefix))?;
        let mut record = self.records[self.records.get(model)?].clone();
        (record.name, record.location) = (name.into(), self.sources.locate(position));
        let id = RecordId(self.records.all.len());
        self.records
            .by_name
            .insert(Side::Library, record.name.clone(), id);
        self.records.all.push(record);
        Some(Value::Record(id))
    }

    fn required_global(&mut self, name: &str, position: Position, scope: Scope) -> Result<Value> {
        let known = self.global(name, position);
        known
            .or_else(|| self.implicit_record(name, position))
            .ok_or_else(|| {
                let variables = self.visible(scope).map(|binding| binding.name);
                let fields = self
                    .drafts
                    .last()
                    .into_iter()
                    .flat_map(|draft| draft.field_names());
                self.unknown_name(name, position, variables.chain(fields))
            })
    }

    /// `nearby` are the names other than globals that could have been meant.
    pub(super) fn unknown_name(
        &self,
        name: &str,
        position: Position,
        nearby: impl Iterator<Item = &'a str>,
    ) -> Error {
        if self
            .program
            .classes
            .iter()
            .any(|class| *class.name == *name)
        {
            let message =
                format!("`{name}` is a class; write `{name}<...>` to make a record of it");
            return self.error(position, message);
        }
        let mut known: Vec<&str> = nearby.collect();
        known.extend(self.globals.keys());
        known.extend(self.records.all.iter().map(|record| record.name()));
        self.error(position, suggest::unknown("name", name, known.into_iter()))
    }

    fn list_literal(&mut self, items: &'a [Expr<'a>], scope: Scope) -> Result<Value> {
        let values = items.iter().map(|item| self.evaluate(item, scope));
        values.collect::<Result<_>>().map(Value::List)
    }

    fn dag_literal(
        &mut self,
        (operator, operator_name): &'a Named<'a>,
        written: &'a [Named<'a>],
        scope: Scope,
    ) -> Result<Value> {
        let operator = self.locate(operator, scope)?;
        let mut arguments = Vec::with_capacity(written.len());
        for (value, name) in written {
            let value = self.evaluate(value, scope)?;
            arguments.push(DagArgument {
                value,
                name: name.clone(),
            });
        }
        self.make_dag(&operator, operator_name.clone(), arguments)
    }

    pub(super) fn make_dag(
        &self,
        operator: &Located,
        operator_name: Option<Arc<str>>,
        arguments: Vec<DagArgument>,
    ) -> Result<Value> {
        match operator.value {
            Value::Record(_) | Value::Unset => Ok(Dag {
                operator: operator.value.clone(),
                operator_name,
                arguments,
            }
            .into()),
            _ => Err(self.expected("a record as the dag's operator", operator)),
        }
    }

    fn field(&mut self, record: &'a Expr<'a>, name: &str, scope: Scope) -> Result<Value> {
        let owner = self.locate(record, scope)?;
        let Value::Record(id) = owner.value else {
            return Err(self.expected(&format!("a record before `.{name}`"), &owner));
        };
        if self.drafts.last().is_some_and(|draft| draft.id == id) {
            return self.own_field(name, owner.position);
        }
        let record = &self.records[id];
        if let Some(value) = record.field(name) {
            return Ok(value.clone());
        }
        let subject = self.describe(&owner.value);
        let message = if self.drafts.iter().any(|draft| draft.id == id) {
            format!("cannot read `{name}` while {subject} is still being defined")
        } else {
            let hint = suggest::did_you_mean(name, record.fields.iter().map(|field| &*field.0));
            format!("{subject} has no field `{name}`{hint}")
        };
        Err(self.error(owner.position, message))
    }

    fn choose(
        &mut self,
        cases: &'a [(Expr<'a>, Expr<'a>)],
        position: Position,
        scope: Scope,
    ) -> Result<Value> {
        for (condition, value) in cases {
            if self.condition(condition, scope)? {
                return self.evaluate(value, scope);
            }
        }
        Err(self.error(position, "no condition of this `!cond` is true"))
    }
}
