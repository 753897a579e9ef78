//! Types: checks, conversions, and how a value is named in a complaint.

use std::sync::Arc;

use super::bits::int_to_bits;
use super::{Evaluator, Located, PER_STEP, Scope};
use crate::source::{Error, Result};
use crate::syntax::{Expr, Type, TypeOperator};
use crate::{Dag, Value, suggest};

/// How much of a string a message quotes.
const QUOTED_CHARACTERS: usize = 40;

impl<'a> Evaluator<'a> {
    /// Converts the value of the field or variable `name` to its declared type.
    pub(super) fn convert_for(&mut self, name: &str, given: &Located, ty: &Type) -> Result<Value> {
        self.spend_on_widening(&given.value, ty, given)?;
        self.convert(&given.value, ty).map_err(|misfit| {
            let found = self.describe_misfit(&given.value, misfit);
            self.error(
                given.position,
                format!("`{name}` has the type `{ty}`, but this is {found}"),
            )
        })
    }

    /// A short list of integers can become a long list of wide `bits<n>`.
    fn spend_on_widening(&mut self, value: &Value, ty: &Type, given: &Located) -> Result<()> {
        match (value, ty) {
            (_, Type::Bits(width)) => self.spend(width / PER_STEP, given.position),
            (Value::List(items), Type::List(element)) => items
                .iter()
                .try_for_each(|item| self.spend_on_widening(item, element, given)),
            _ => Ok(()),
        }
    }

    /// The error is the part of the value that does not fit.
    fn convert<'v>(&self, value: &'v Value, ty: &Type) -> std::result::Result<Value, &'v Value> {
        let converted = match (value, ty) {
            (Value::Unset, Type::Bits(width)) => Some(Value::Bits(vec![None; *width].into())),
            (Value::Unset, _)
            | (Value::Int(_), Type::Int)
            | (Value::Int(0 | 1), Type::Bit)
            | (Value::String(_), Type::String)
            | (Value::Dag(_), Type::Dag) => Some(value.clone()),
            (Value::Int(number), Type::Bits(width)) => {
                int_to_bits(*number, *width).map(Value::Bits)
            }
            (Value::Bits(bits), Type::Bits(width)) if bits.len() == *width => Some(value.clone()),
            (Value::Bits(bits), Type::Bit) if bits.len() == 1 => Some(value.simplified()),
            (Value::Bits(_), Type::Int) => value.to_int().map(Value::Int),
            (Value::Record(id), Type::Class(class)) if self.records[*id].is_a(class) => {
                Some(value.clone())
            }
            (Value::List(items), Type::List(element)) => {
                let items = items.iter().map(|item| self.convert(item, element));
                Some(Value::List(items.collect::<std::result::Result<_, _>>()?))
            }
            _ => None,
        };
        converted.ok_or(value)
    }

    pub(super) fn typed(
        &mut self,
        operator: TypeOperator,
        ty: &Type,
        operand: &'a Expr<'a>,
        scope: Scope,
    ) -> Result<Value> {
        let operand = self.locate(operand, scope)?;
        self.spend_on_widening(&operand.value, ty, &operand)?;
        match operator {
            TypeOperator::Ascribe => self.ascribe(&operand, ty),
            TypeOperator::Cast => self.cast(&operand, ty),
            TypeOperator::IsA => Ok(Value::boolean(self.convert(&operand.value, ty).is_ok())),
            TypeOperator::Instances => self.instances_of(ty, &operand),
            TypeOperator::Exists => {
                let record = self.records.get(self.string(&operand)?).map(Value::Record);
                Ok(Value::boolean(
                    record.is_some_and(|record| self.convert(&record, ty).is_ok()),
                ))
            }
        }
    }

    /// The records of a class whose names match, in the order of their names.
    fn instances_of(&mut self, ty: &Type, pattern: &Located) -> Result<Value> {
        let Type::Class(class) = ty else {
            return Err(self.error(pattern.position, format!("`{ty}` is not a class")));
        };
        self.spend(self.records.all.len(), pattern.position)?;
        let regex = self.regex(pattern)?;
        let all = self.records.derived_from(class);
        let mut ids = Vec::from_iter(all.filter(|id| regex.is_match(self.records[*id].name())));
        ids.sort_by_key(|id| self.records[*id].name());
        Ok(Value::List(ids.into_iter().map(Value::Record).collect()))
    }

    fn ascribe(&self, operand: &Located, ty: &Type) -> Result<Value> {
        self.convert(&operand.value, ty).map_err(|misfit| {
            let found = self.describe_misfit(&operand.value, misfit);
            self.error(
                operand.position,
                format!("expected the type `{ty}`, found {found}"),
            )
        })
    }

    fn cast(&self, operand: &Located, ty: &Type) -> Result<Value> {
        let position = operand.position;
        match (&operand.value, ty) {
            (Value::Unset, _) => self.ascribe(operand, ty),
            (_, Type::String) => self.text_of(operand).map(Value::String),
            (Value::String(name), Type::Class(class)) => {
                let id = self.records.get(name).ok_or_else(|| {
                    let known = self
                        .records
                        .derived_from(class)
                        .map(|id| self.records[id].name());
                    self.error(position, suggest::unknown("record", name, known))
                })?;
                self.ascribe(
                    &Located {
                        value: Value::Record(id),
                        position,
                    },
                    ty,
                )
            }
            _ => self.ascribe(operand, ty),
        }
    }

    /// What `#` and `!cast<string>` make of a value.
    pub(super) fn text_of(&self, operand: &Located) -> Result<Arc<str>> {
        match (&operand.value, operand.value.to_int()) {
            (Value::String(text), _) => Ok(text.clone()),
            (Value::Record(id), _) => Ok(self.records[*id].name.clone()),
            (_, Some(number)) => Ok(number.to_string().into()),
            _ => Err(self.expected("a string, an integer or a record", operand)),
        }
    }

    pub(super) fn int(&self, operand: &Located) -> Result<i64> {
        operand
            .value
            .to_int()
            .ok_or_else(|| self.expected("an integer", operand))
    }

    pub(super) fn natural(&self, operand: &Located) -> Result<usize> {
        usize::try_from(self.int(operand)?).map_err(|_| self.expected("0 or more", operand))
    }

    /// An integer from 0 to `most`.
    pub(super) fn bounded(&self, operand: &Located, most: usize) -> Result<usize> {
        match usize::try_from(self.int(operand)?) {
            Ok(number) if number <= most => Ok(number),
            _ => Err(self.expected(&format!("an integer from 0 to {most}"), operand)),
        }
    }

    pub(super) fn string<'v>(&self, operand: &'v Located) -> Result<&'v Arc<str>> {
        match &operand.value {
            Value::String(text) => Ok(text),
            _ => Err(self.expected("a string", operand)),
        }
    }

    pub(super) fn list<'v>(&self, operand: &'v Located) -> Result<&'v [Value]> {
        match &operand.value {
            Value::List(items) => Ok(items),
            _ => Err(self.expected("a list", operand)),
        }
    }

    pub(super) fn dag<'v>(&self, operand: &'v Located) -> Result<&'v Dag> {
        match &operand.value {
            Value::Dag(dag) => Ok(dag),
            _ => Err(self.expected("a dag", operand)),
        }
    }

    pub(super) fn expected(&self, what: &str, found: &Located) -> Error {
        let description = self.describe(&found.value);
        self.error(
            found.position,
            format!("expected {what}, found {description}"),
        )
    }

    fn describe_misfit(&self, whole: &Value, misfit: &Value) -> String {
        if std::ptr::eq(whole, misfit) {
            self.describe(whole)
        } else {
            format!("a list that holds {}", self.describe(misfit))
        }
    }

    pub(super) fn describe(&self, value: &Value) -> String {
        match value {
            Value::Unset => "an unset value".into(),
            Value::Int(number) => format!("the integer {number}"),
            Value::Bits(bits) if bits.contains(&None) => {
                format!("a `bits<{}>` with unset bits", bits.len())
            }
            Value::Bits(bits) => format!("a `bits<{}>`", bits.len()),
            Value::String(text) if text.chars().count() > QUOTED_CHARACTERS => "a string".into(),
            Value::String(text) => format!("the string {text:?}"),
            Value::List(items) if items.is_empty() => "an empty list".into(),
            Value::List(_) => "a list".into(),
            Value::Dag(_) => "a dag".into(),
            Value::Record(id) => match &self.records[*id] {
                record if record.is_anonymous && !record.classes.is_empty() => {
                    format!("a record of class `{}`", record.classes[0])
                }
                record => format!("the record `{}`", record.name.escape_debug()),
            },
        }
    }
}
