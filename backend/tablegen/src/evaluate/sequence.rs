//! Lists: indexing, loops and the `!` operators.

use rustc_hash::FxHashSet;

use super::{Evaluator, Located, Scope};
use crate::operator::ListOperator;
use crate::source::{Position, Result};
use crate::syntax::{Expr, Loop};
use crate::{Dag, DagArgument, Value, limits};

impl<'a> Evaluator<'a> {
    pub(super) fn index(
        &mut self,
        list: &'a Expr<'a>,
        index: &'a Expr<'a>,
        scope: Scope,
    ) -> Result<Value> {
        let list = self.locate(list, scope)?;
        let Located {
            value: index,
            position,
        } = self.locate(index, scope)?;
        let items = self.list(&list)?;
        let element = |index: &Value| {
            let index = self.natural(&Located {
                value: index.clone(),
                position,
            })?;
            items.get(index).cloned().ok_or_else(|| {
                self.error(
                    position,
                    format!("a list of {} has no element {index}", items.len()),
                )
            })
        };
        match &index {
            Value::List(indices) => indices
                .iter()
                .map(element)
                .collect::<Result<_>>()
                .map(Value::List),
            _ => element(&index),
        }
    }

    fn loop_body(&mut self, over: &'a Loop<'a>, item: &Value, scope: Scope) -> Result<Located> {
        self.with_temporary_bindings(|this| {
            let scope = this.bind_value(scope, over.variable, item.clone());
            this.locate(&over.body, scope)
        })
    }

    pub(super) fn map(&mut self, over: &'a Loop<'a>, scope: Scope) -> Result<Value> {
        let sequence = self.locate(&over.sequence, scope)?;
        if let Value::Dag(dag) = &sequence.value {
            return self.map_dag(dag, over, scope);
        }
        let mut results = Vec::new();
        for item in self.list(&sequence)? {
            results.push(self.loop_body(over, item, scope)?.value);
        }
        Ok(Value::List(results.into()))
    }

    /// Maps the operator and the leaves, at every depth.
    fn map_dag(&mut self, dag: &Dag, over: &'a Loop<'a>, scope: Scope) -> Result<Value> {
        let operator = self.loop_body(over, &dag.operator, scope)?;
        let mut arguments = dag.arguments.clone();
        for DagArgument { value, .. } in &mut arguments {
            *value = match &*value {
                Value::Dag(inner) => {
                    self.nested(over.body.position, |this| this.map_dag(inner, over, scope))?
                }
                leaf => self.loop_body(over, leaf, scope)?.value,
            };
        }
        self.make_dag(&operator, dag.operator_name.clone(), arguments)
    }

    pub(super) fn filter(&mut self, over: &'a Loop<'a>, scope: Scope) -> Result<Value> {
        let sequence = self.locate(&over.sequence, scope)?;
        let mut kept = Vec::new();
        for item in self.list(&sequence)? {
            let verdict = self.loop_body(over, item, scope)?;
            if self.int(&verdict)? != 0 {
                kept.push(item.clone());
            }
        }
        Ok(Value::List(kept.into()))
    }

    pub(super) fn fold(
        &mut self,
        start: &'a Expr<'a>,
        accumulator: &'a str,
        over: &'a Loop<'a>,
        scope: Scope,
    ) -> Result<Value> {
        let mut total = self.evaluate(start, scope)?;
        let sequence = self.locate(&over.sequence, scope)?;
        for item in self.list(&sequence)? {
            let next = self.with_temporary_bindings(|this| {
                let scope = this.bind_value(scope, accumulator, total);
                this.loop_body(over, item, scope)
            });
            total = next?.value;
        }
        Ok(total)
    }

    pub(super) fn list_operation(
        &self,
        operator: ListOperator,
        operands: &[Located],
        position: Position,
    ) -> Result<Value> {
        let first = &operands[0];
        let items = match operator {
            ListOperator::Head => return Ok(self.split_first(first)?.0.clone()),
            ListOperator::Tail => self.split_first(first)?.1.to_vec(),
            ListOperator::Concat => {
                let lists = operands.iter().map(|operand| self.list(operand));
                lists.collect::<Result<Vec<_>>>()?.concat()
            }
            ListOperator::Splat => {
                vec![first.value.clone(); self.bounded(&operands[1], limits::LIST_LENGTH)?]
            }
            ListOperator::Remove => remove(self.list(first)?, self.list(&operands[1])?),
            ListOperator::Flatten => flatten(self.list(first)?),
            ListOperator::Range => self.range(operands)?,
        };
        if items.len() > limits::LIST_LENGTH {
            let message = format!("this makes a list of over {} elements", limits::LIST_LENGTH);
            return Err(self.error(position, message));
        }
        Ok(Value::List(items.into()))
    }

    fn split_first<'v>(&self, list: &'v Located) -> Result<(&'v Value, &'v [Value])> {
        self.list(list)?
            .split_first()
            .ok_or_else(|| self.expected("a list with elements", list))
    }

    /// Stops just past the longest list allowed.
    fn range(&self, operands: &[Located]) -> Result<Vec<Value>> {
        let (start, end) = match operands {
            [
                Located {
                    value: Value::List(items),
                    ..
                },
            ] => (0, items.len() as i64),
            [end] => (0, self.int(end)?),
            _ => (self.int(&operands[0])?, self.int(&operands[1])?),
        };
        let step = operands.get(2).map_or(Ok(1), |step| self.int(step))?;
        if step == 0 {
            return Err(self.error(operands[2].position, "the step of a range cannot be 0"));
        }
        let numbers = std::iter::successors(Some(start), |number| number.checked_add(step))
            .take_while(|&number| if step > 0 { number < end } else { number > end });
        Ok(numbers
            .take(limits::LIST_LENGTH + 1)
            .map(Value::Int)
            .collect())
    }
}

fn remove(items: &[Value], unwanted: &[Value]) -> Vec<Value> {
    let unwanted: FxHashSet<_> = unwanted.iter().map(Value::simplified).collect();
    items
        .iter()
        .filter(|item| !unwanted.contains(&item.simplified()))
        .cloned()
        .collect()
}

fn flatten(items: &[Value]) -> Vec<Value> {
    let parts = items.iter().flat_map(|item| match item {
        Value::List(inner) => inner,
        _ => std::slice::from_ref(item),
    });
    parts.cloned().collect()
}
