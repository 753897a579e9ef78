//! The `!` operators on integers, and those that take several types.

use std::cmp::Ordering;

use super::{Evaluator, Located, Scope};
use crate::Value;
use crate::operator::{Arithmetic, Comparison, Operator};
use crate::source::{Position, Result};
use crate::syntax::Expr;

impl<'a> Evaluator<'a> {
    /// The parser has checked the number of operands.
    pub(super) fn operation(
        &mut self,
        operator: Operator,
        operands: &'a [Expr<'a>],
        position: Position,
        scope: Scope,
    ) -> Result<Value> {
        let mut values = Vec::with_capacity(operands.len());
        for operand in operands {
            values.push(self.locate(operand, scope)?);
        }
        self.apply(operator, &values, position)
    }

    fn apply(
        &mut self,
        operator: Operator,
        operands: &[Located],
        position: Position,
    ) -> Result<Value> {
        let first = &operands[0];
        match operator {
            Operator::Arithmetic(operator) => {
                let step = |left, right| self.arithmetic(operator, left, right);
                operands[1..]
                    .iter()
                    .try_fold(self.int(first)?, step)
                    .map(Value::Int)
            }
            Operator::Compare(comparison) => self.compare(comparison, first, &operands[1]),
            Operator::Text(operator) => self.text_operation(operator, operands, position),
            Operator::List(operator) => self.list_operation(operator, operands, position),
            Operator::Dag(operator) => self.dag_operation(operator, operands),
            Operator::Not => Ok(Value::boolean(self.int(first)? == 0)),
            Operator::LogTwo => match self.int(first)?.checked_ilog2() {
                Some(logarithm) => Ok(Value::Int(logarithm.into())),
                None => Err(self.expected("a positive integer", first)),
            },
            Operator::Size => Ok(Value::Int(self.size(first)? as i64)),
            Operator::Empty => Ok(Value::boolean(self.size(first)? == 0)),
            Operator::Subst => self.substitute(first, &operands[1], &operands[2]),
            Operator::Repr => self.join(&[self.representation(&first.value)], "", position),
            Operator::Initialized => Ok(Value::boolean(first.value != Value::Unset)),
        }
    }

    fn arithmetic(&self, operator: Arithmetic, left: i64, operand: &Located) -> Result<i64> {
        let right = self.int(operand)?;
        let shift = || self.bounded(operand, 63);
        Ok(match operator {
            Arithmetic::Add => left.wrapping_add(right),
            Arithmetic::Sub => left.wrapping_sub(right),
            Arithmetic::Mul => left.wrapping_mul(right),
            Arithmetic::Div => left.checked_div(right).ok_or_else(|| {
                self.error(operand.position, format!("cannot divide {left} by {right}"))
            })?,
            Arithmetic::And => left & right,
            Arithmetic::Or => left | right,
            Arithmetic::Xor => left ^ right,
            Arithmetic::Shl => left << shift()?,
            Arithmetic::Sra => left >> shift()?,
            Arithmetic::Srl => (left.cast_unsigned() >> shift()?).cast_signed(),
        })
    }

    fn compare(&self, comparison: Comparison, left: &Located, right: &Located) -> Result<Value> {
        let is_equality = matches!(comparison, Comparison::Eq | Comparison::Ne);
        let order = match (&left.value, &right.value) {
            (Value::Record(left), Value::Record(right)) if is_equality => left.cmp(right),
            (Value::Record(_), _) if is_equality => return Err(self.expected("a record", right)),
            (Value::String(left), _) => left.cmp(self.string(right)?),
            _ => self.int(left)?.cmp(&self.int(right)?),
        };
        let holds = match comparison {
            Comparison::Eq => Ordering::is_eq,
            Comparison::Ne => Ordering::is_ne,
            Comparison::Lt => Ordering::is_lt,
            Comparison::Le => Ordering::is_le,
            Comparison::Gt => Ordering::is_gt,
            Comparison::Ge => Ordering::is_ge,
        };
        Ok(Value::boolean(holds(order)))
    }

    fn size(&self, operand: &Located) -> Result<usize> {
        match &operand.value {
            Value::String(text) => Ok(text.len()),
            Value::List(items) => Ok(items.len()),
            Value::Dag(dag) => Ok(dag.arguments.len()),
            _ => Err(self.expected("a string, a list or a dag", operand)),
        }
    }

    /// Replaces text within a string; any other value is replaced whole or not at all.
    fn substitute(&self, old: &Located, new: &Located, within: &Located) -> Result<Value> {
        match (&old.value, &within.value) {
            (Value::String(old), _) if old.is_empty() => Ok(within.value.clone()),
            (Value::String(old), Value::String(text)) => {
                let pieces: Vec<_> = text.split(&**old).collect();
                self.join(&pieces, self.string(new)?, within.position)
            }
            (old, value) if old == value => Ok(new.value.clone()),
            (_, value) => Ok(value.clone()),
        }
    }
}
