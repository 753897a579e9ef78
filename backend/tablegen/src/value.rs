//! The values that fields hold.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::RecordId;

/// The value of a field, a list element or a dag argument.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Value {
    /// `?`, or a `bits<n>` of which no bit is set.
    Unset,
    /// An `int`, a `bit`, or a `bits<n>` of which every bit is known.
    Int(i64),
    /// A `bits<n>` that is partly unset or needs more than 64 bits, least significant bit first.
    Bits(Arc<[Option<bool>]>),
    /// A `string` or a `code` block.
    String(Arc<str>),
    /// A `list<T>`.
    List(Arc<[Value]>),
    /// A reference to a record.
    Record(RecordId),
    /// A `dag`.
    Dag(Arc<Dag>),
}

/// `(operator argument, ...)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Dag {
    /// A record, or [`Value::Unset`].
    pub operator: Value,
    /// The `name` of `(operator:$name ...)`.
    pub operator_name: Option<Arc<str>>,
    /// What follows the operator.
    pub arguments: Vec<DagArgument>,
}

/// `value`, `value:$name` or `$name` in a dag.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct DagArgument {
    /// [`Value::Unset`] for a bare `$name`.
    pub value: Value,
    /// The name without its `$`.
    pub name: Option<Arc<str>>,
}

impl From<Dag> for Value {
    fn from(dag: Dag) -> Self {
        Self::Dag(Arc::new(dag))
    }
}

impl Value {
    pub(crate) fn boolean(truth: bool) -> Self {
        Self::Int(truth.into())
    }

    pub(crate) fn to_int(&self) -> Option<i64> {
        match self {
            Self::Int(number) => Some(*number),
            Self::Bits(bits) => {
                let number = bits.iter().rev().try_fold(0u64, |high, &bit| {
                    Some(high.checked_mul(2)? | u64::from(bit?))
                })?;
                Some(number.cast_signed())
            }
            _ => None,
        }
    }

    /// Evaluation keeps every `bits<n>` as [`Value::Bits`], because `{a, b}` needs the widths.
    /// This is the simpler form that callers are promised.
    pub(crate) fn simplified(&self) -> Self {
        match self {
            _ if !self.holds_bits() => self.clone(),
            Self::Bits(bits) if !bits.is_empty() && bits.iter().all(Option::is_none) => Self::Unset,
            Self::List(items) => Self::List(items.iter().map(Self::simplified).collect()),
            Self::Dag(dag) => {
                let arguments = dag.arguments.iter().map(|argument| DagArgument {
                    value: argument.value.simplified(),
                    name: argument.name.clone(),
                });
                Dag {
                    operator: dag.operator.clone(),
                    operator_name: dag.operator_name.clone(),
                    arguments: arguments.collect(),
                }
                .into()
            }
            _ => self.to_int().map_or_else(|| self.clone(), Self::Int),
        }
    }

    fn holds_bits(&self) -> bool {
        match self {
            Self::Bits(_) => true,
            Self::List(items) => items.iter().any(Self::holds_bits),
            Self::Dag(dag) => dag
                .arguments
                .iter()
                .any(|argument| argument.value.holds_bits()),
            _ => false,
        }
    }
}
