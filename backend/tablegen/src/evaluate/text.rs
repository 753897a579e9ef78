//! Strings: the paste operator and the `!` operators.

use std::borrow::Borrow;
use std::ops::Range;
use std::sync::Arc;

use regex::Regex;

use super::{Evaluator, Located, Scope};
use crate::operator::{ListOperator, TextOperator};
use crate::source::{Position, Result};
use crate::syntax::{Expr, ExprKind};
use crate::{Dag, Value, limits};

impl<'a> Evaluator<'a> {
    /// Joins lists, or else text. After a `#` in text, the name of a global stands for itself.
    pub(super) fn paste(
        &mut self,
        parts: &'a [Expr<'a>],
        position: Position,
        scope: Scope,
    ) -> Result<Value> {
        let mut operands = vec![self.locate(&parts[0], scope)?];
        let is_list = matches!(operands[0].value, Value::List(_));
        for part in &parts[1..] {
            operands.push(match part.kind {
                ExprKind::Global(word) if !is_list => Located {
                    value: Value::String(word.into()),
                    position: part.position,
                },
                _ => self.locate(part, scope)?,
            });
        }
        if is_list {
            return self.list_operation(ListOperator::Concat, &operands, position);
        }
        let pieces = operands.iter().map(|operand| self.text_of(operand));
        self.join(&pieces.collect::<Result<Vec<_>>>()?, "", position)
    }

    /// Checks the length first, since the result can be far longer than the operands.
    pub(super) fn join(
        &self,
        pieces: &[impl Borrow<str>],
        separator: &str,
        position: Position,
    ) -> Result<Value> {
        let separators = separator
            .len()
            .saturating_mul(pieces.len().saturating_sub(1));
        let lengths = pieces.iter().map(|piece| piece.borrow().len());
        if lengths.fold(separators, usize::saturating_add) > limits::STRING_BYTES {
            let message = format!("this makes a string of over {} bytes", limits::STRING_BYTES);
            return Err(self.error(position, message));
        }
        Ok(Value::String(pieces.join(separator).into()))
    }

    pub(super) fn text_operation(
        &self,
        operator: TextOperator,
        operands: &[Located],
        position: Position,
    ) -> Result<Value> {
        let first = &operands[0];
        match operator {
            TextOperator::Concat => {
                let pieces = operands.iter().map(|operand| self.string(operand).cloned());
                self.join(&pieces.collect::<Result<Vec<_>>>()?, "", position)
            }
            TextOperator::Interleave => {
                self.join(&self.texts(first)?, self.string(&operands[1])?, position)
            }
            TextOperator::Substr => self.substring(first, &operands[1], operands.get(2)),
            TextOperator::Find => self.find(first, &operands[1], operands.get(2)),
            TextOperator::Match => {
                let regex = self.regex(&operands[1])?;
                Ok(Value::boolean(regex.is_match(self.string(first)?)))
            }
            TextOperator::ToLower => Ok(Value::String(
                self.string(first)?.to_ascii_lowercase().into(),
            )),
            TextOperator::ToUpper => Ok(Value::String(
                self.string(first)?.to_ascii_uppercase().into(),
            )),
        }
    }

    pub(super) fn regex(&self, pattern: &Located) -> Result<Regex> {
        Regex::new(self.string(pattern)?)
            .map_err(|_| self.expected("a regular expression", pattern))
    }

    /// A value as it could be written. A record is its name.
    pub(super) fn representation(&self, value: &Value) -> String {
        let list = |items: Vec<String>| items.join(", ");
        match value {
            Value::Unset => "?".to_owned(),
            Value::Int(number) => number.to_string(),
            Value::String(text) => format!("\"{text}\""),
            Value::Record(id) => self.records[*id].name.to_string(),
            Value::Bits(bits) => {
                let digit = |bit: &Option<bool>| bit.map_or(Value::Unset, Value::boolean);
                let digits = bits
                    .iter()
                    .rev()
                    .map(|bit| self.representation(&digit(bit)));
                format!("{{ {} }}", list(digits.collect()))
            }
            Value::List(items) => {
                let items = items.iter().map(|item| self.representation(item));
                format!("[{}]", list(items.collect()))
            }
            Value::Dag(dag) => self.dag_representation(dag),
        }
    }

    fn dag_representation(&self, dag: &Dag) -> String {
        let named = |value, name: &Option<Arc<str>>| match name {
            Some(name) => format!("{}:${name}", self.representation(value)),
            None => self.representation(value),
        };
        let arguments = Vec::from_iter(dag.arguments.iter().map(|it| named(&it.value, &it.name)));
        let space = if arguments.is_empty() { "" } else { " " };
        let operator = named(&dag.operator, &dag.operator_name);
        format!("({operator}{space}{})", arguments.join(", "))
    }

    fn texts(&self, list: &Located) -> Result<Vec<Arc<str>>> {
        let text = |item: &Value| {
            self.text_of(&Located {
                value: item.clone(),
                position: list.position,
            })
        };
        self.list(list)?.iter().map(text).collect()
    }

    fn substring(
        &self,
        whole: &Located,
        start: &Located,
        length: Option<&Located>,
    ) -> Result<Value> {
        let text = self.string(whole)?;
        let first = self.bounded(start, text.len())?;
        let length = match length {
            Some(length) => self.natural(length)?,
            None => text.len(),
        };
        let end = first.saturating_add(length).min(text.len());
        Ok(Value::String(
            self.cut(text, first..end, start.position)?.into(),
        ))
    }

    fn find(&self, whole: &Located, wanted: &Located, start: Option<&Located>) -> Result<Value> {
        let text = self.string(whole)?;
        let first = start.map_or(Ok(0), |start| self.bounded(start, text.len()))?;
        let rest = self.cut(text, first..text.len(), whole.position)?;
        let found = rest.find(&**self.string(wanted)?);
        Ok(Value::Int(
            found.map_or(-1, |offset| (first + offset) as i64),
        ))
    }

    fn cut<'t>(&self, text: &'t str, bytes: Range<usize>, position: Position) -> Result<&'t str> {
        text.get(bytes)
            .ok_or_else(|| self.error(position, "this cuts a character in two"))
    }
}
