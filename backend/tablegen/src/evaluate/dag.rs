//! The `!` operators on dags.

use std::sync::Arc;

use super::{Evaluator, Located};
use crate::operator::DagOperator;
use crate::source::Result;
use crate::{Dag, DagArgument, Value};

impl Evaluator<'_> {
    pub(super) fn dag_operation(
        &self,
        operator: DagOperator,
        operands: &[Located],
    ) -> Result<Value> {
        let first = &operands[0];
        match operator {
            DagOperator::Concat => self.concatenate_dags(operands),
            DagOperator::Make => {
                self.make_dag(first, None, self.zip_arguments(&operands[1], &operands[2])?)
            }
            DagOperator::GetOperator => Ok(self.dag(first)?.operator.clone()),
            DagOperator::SetOperator => {
                self.make_dag(&operands[1], None, self.dag(first)?.arguments.clone())
            }
            DagOperator::GetOperatorName => {
                let name = self.dag(first)?.operator_name.clone();
                Ok(name.map_or(Value::Unset, Value::String))
            }
            DagOperator::SetOperatorName => {
                let mut dag = self.dag(first)?.clone();
                dag.operator_name = self.optional_name(&operands[1])?;
                Ok(dag.into())
            }
            DagOperator::GetArgument
            | DagOperator::GetName
            | DagOperator::SetArgument
            | DagOperator::SetName => self.argument_operation(operator, operands),
        }
    }

    fn argument_operation(&self, operator: DagOperator, operands: &[Located]) -> Result<Value> {
        let mut dag = self.dag(&operands[0])?.clone();
        let argument = self.dag_argument(&mut dag, &operands[1])?;
        match operator {
            DagOperator::SetArgument => argument.value = operands[2].value.clone(),
            DagOperator::SetName => argument.name = self.optional_name(&operands[2])?,
            DagOperator::GetName => {
                return Ok(argument.name.clone().map_or(Value::Unset, Value::String));
            }
            _ => return Ok(argument.value.clone()),
        }
        Ok(dag.into())
    }

    fn optional_name(&self, name: &Located) -> Result<Option<Arc<str>>> {
        match name.value {
            Value::Unset => Ok(None),
            _ => self.string(name).cloned().map(Some),
        }
    }

    /// `key` is an argument's name or its index.
    fn dag_argument<'v>(&self, dag: &'v mut Dag, key: &Located) -> Result<&'v mut DagArgument> {
        let found = match &key.value {
            Value::String(name) => dag
                .arguments
                .iter_mut()
                .find(|it| it.name.as_ref() == Some(name)),
            _ => dag.arguments.get_mut(self.natural(key)?),
        };
        found.ok_or_else(|| self.error(key.position, "the dag has no such argument"))
    }

    fn concatenate_dags(&self, operands: &[Located]) -> Result<Value> {
        let mut operator = &Value::Unset;
        let mut operator_name = None;
        let mut arguments = Vec::new();
        for operand in operands {
            let dag = self.dag(operand)?;
            if *operator == Value::Unset {
                operator = &dag.operator;
            } else if dag.operator != Value::Unset && dag.operator != *operator {
                return Err(
                    self.error(operand.position, "`!con` needs dags with the same operator")
                );
            }
            operator_name = operator_name.or(dag.operator_name.clone());
            arguments.extend_from_slice(&dag.arguments);
        }
        Ok(Dag {
            operator: operator.clone(),
            operator_name,
            arguments,
        }
        .into())
    }

    /// Either list may be `?`, which stands for a list of `?`.
    fn zip_arguments(&self, values: &Located, names: &Located) -> Result<Vec<DagArgument>> {
        let or_blanks = |list: &Located, other: &Located| match list.value {
            Value::Unset => Ok(vec![Value::Unset; self.list(other)?.len()]),
            _ => self.list(list).map(<[Value]>::to_vec),
        };
        let position = names.position;
        let (values, names) = (or_blanks(values, names)?, or_blanks(names, values)?);
        if values.len() != names.len() {
            return Err(self.error(position, "`!dag` needs as many names as values"));
        }
        let argument = |(value, name)| match name {
            Value::Unset => Ok(DagArgument { value, name: None }),
            Value::String(name) => Ok(DagArgument {
                value,
                name: Some(name),
            }),
            value => Err(self.expected("a string or `?`", &Located { value, position })),
        };
        values.into_iter().zip(names).map(argument).collect()
    }
}
