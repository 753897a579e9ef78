//! Typed access to TableGen records, with errors that name the field.

use std::fmt::Write;

use dagdbg_ir::DataLayout;
use dagdbg_tablegen::{Dag, Error, Record, RecordId, Records, Value};
use dagdbg_trace::{FloatType, Location, Name, ValueType};

use super::expression::Expression;

pub(crate) type Loaded<T> = Result<T, Error>;

/// A record, together with the others that it refers to.
#[derive(Clone, Copy)]
pub(crate) struct Def<'r> {
    pub(super) records: &'r Records,
    pub(super) id: RecordId,
}

impl<'r> Def<'r> {
    /// Every record of a class, in the order of definition.
    pub(super) fn all(records: &'r Records, class: &'r str) -> impl Iterator<Item = Self> {
        records
            .derived_from(class)
            .map(move |id| Self { records, id })
    }

    fn record(self) -> &'r Record {
        &self.records[self.id]
    }

    pub(super) fn name(self) -> &'r str {
        self.record().name()
    }

    pub(super) fn is_a(self, class: &str) -> bool {
        self.record().is_a(class)
    }

    /// Whether it is what the built-in files call `name`.
    pub(super) fn is_library(self, name: &str) -> bool {
        self.records.of_library(name) == Some(self.id)
    }

    pub(super) fn location(self) -> Location {
        let location = self.record().location();
        Location {
            file: (*location.file).into(),
            line: location.line,
        }
    }

    pub(super) fn error(self, message: impl Into<String>) -> Error {
        Error::new(self.record().location().clone(), message.into())
    }

    fn expected(self, field: &str, what: &str) -> Error {
        self.error(format!("`{field}` must be set to {what}"))
    }

    /// A field's value, unless it is `?` or the record lacks it.
    fn get(self, field: &str) -> Option<&'r Value> {
        self.record()
            .field(field)
            .filter(|value| !matches!(value, Value::Unset))
    }

    pub(super) fn has(self, field: &str) -> bool {
        self.get(field).is_some()
    }

    pub(super) fn flag(self, field: &str) -> bool {
        matches!(self.get(field), Some(Value::Int(1)))
    }

    pub(super) fn int(self, field: &str) -> Loaded<i64> {
        match self.get(field) {
            Some(Value::Int(value)) => Ok(*value),
            _ => Err(self.expected(field, "a number")),
        }
    }

    /// A size or a count. The bound keeps all arithmetic on it from overflowing.
    pub(super) fn count(self, field: &str) -> Loaded<u32> {
        let count = u16::try_from(self.int(field)?);
        count
            .map(u32::from)
            .map_err(|_| self.expected(field, "a number from 0 to 65535"))
    }

    pub(super) fn alignment(self, field: &str) -> Loaded<u64> {
        let alignment = Some(u64::from(self.count(field)?)).filter(|n| n.is_power_of_two());
        alignment.ok_or_else(|| self.expected(field, "a power of two"))
    }

    pub(super) fn string(self, field: &str) -> Loaded<&'r str> {
        match self.get(field) {
            Some(Value::String(text)) => Ok(text),
            _ => Err(self.expected(field, "a string")),
        }
    }

    pub(super) fn def(self, field: &str) -> Loaded<Self> {
        self.optional_def(field)
            .ok_or_else(|| self.expected(field, "a def"))
    }

    pub(super) fn optional_def(self, field: &str) -> Option<Self> {
        self.as_def(self.get(field)?)
    }

    pub(super) fn defs(self, field: &str) -> Loaded<Vec<Self>> {
        self.list(field, |value| self.as_def(value))
    }

    pub(super) fn ints(self, field: &str) -> Loaded<Vec<i64>> {
        self.list(field, |value| match value {
            Value::Int(number) => Some(*number),
            _ => None,
        })
    }

    /// A C expression of `Imm` or `N`. `None` if it is C++ that only LLVM can run.
    pub(super) fn code(self, field: &str) -> Loaded<Option<Expression>> {
        let code = self.string(field)?;
        match Expression::parse(code) {
            Ok(expression) => Ok(Some(expression)),
            Err(_) if Expression::is_cpp(code) => Ok(None),
            Err(message) => Err(self.error(message)),
        }
    }

    /// The field of a `PatFrag` that has its condition, if it has one.
    pub(super) fn condition_field(self) -> Option<&'static str> {
        let has_code = |field: &&str| self.string(field).is_ok_and(|code| !code.trim().is_empty());
        ["ImmediateCode", "PredicateCode"]
            .into_iter()
            .find(has_code)
    }

    /// What a `PatFrag` asks of a number.
    pub(super) fn leaf_condition(self) -> Loaded<Option<Expression>> {
        let is_cpp = || self.error(format!("`{}` is C++, which dagdbg cannot run", self.name()));
        self.condition_field()
            .map(|field| self.code(field)?.ok_or_else(is_cpp))
            .transpose()
    }

    pub(super) fn strings(self, field: &str) -> Loaded<Vec<Name>> {
        self.list(field, |value| match value {
            Value::String(text) => Some(Name::new(text)),
            _ => None,
        })
    }

    pub(super) fn dag(self, field: &str) -> Loaded<&'r Dag> {
        self.get(field)
            .and_then(as_dag)
            .ok_or_else(|| self.expected(field, "a dag"))
    }

    pub(super) fn dags(self, field: &str) -> Loaded<Vec<&'r Dag>> {
        self.list(field, as_dag)
    }

    fn list<T>(self, field: &str, item: impl Fn(&'r Value) -> Option<T>) -> Loaded<Vec<T>> {
        let items = match self.get(field) {
            Some(Value::List(items)) => items.iter().map(item).collect(),
            _ => None,
        };
        items.ok_or_else(|| self.expected(field, "a list without `?`"))
    }

    pub(super) fn as_def(self, value: &Value) -> Option<Self> {
        match value {
            Value::Record(id) => Some(Self {
                records: self.records,
                id: *id,
            }),
            _ => None,
        }
    }

    /// The operator of a dag that is written in this record.
    pub(super) fn operator(self, dag: &Dag) -> Loaded<Self> {
        let operator = self.as_def(&dag.operator);
        operator.ok_or_else(|| self.error(format!("{} has no operator", self.show(dag))))
    }

    /// The type that this record, a `ValueType`, stands for.
    pub(super) fn value_type(self) -> Loaded<ValueType> {
        let name = self.name();
        Ok(match (name, self.count("Size")?) {
            ("iPTR", _) => pointer_type(self.records),
            (_, 0) => ValueType::Chain,
            ("f16", 16) => ValueType::Float(FloatType::F16),
            ("bf16", 16) => ValueType::Float(FloatType::Bf16),
            ("f32", 32) => ValueType::Float(FloatType::F32),
            ("f64", 64) => ValueType::Float(FloatType::F64),
            ("f128", 128) => ValueType::Float(FloatType::F128),
            _ if name.starts_with('v') => {
                return Err(self.error(format!(
                    "`{name}` is a vector, and vectors in registers are not supported"
                )));
            }
            // Any other would be taken for the integer of its size, and share its patterns.
            (_, bits) if name.strip_prefix('i').map(str::parse) != Some(Ok(bits)) => {
                return Err(self.error(format!(
                    "`{name}` is neither an integer nor a float type; for another name of i{bits}, use `defvar`"
                )));
            }
            (_, bits) if bits.is_power_of_two() && bits <= 128 => ValueType::Integer(bits),
            _ => return Err(self.error("a type's size must be a power of two, up to 128")),
        })
    }

    pub(super) fn value_types(self, field: &str) -> Loaded<Vec<ValueType>> {
        self.defs(field)?
            .into_iter()
            .map(Self::value_type)
            .collect()
    }

    /// A dag as it would be written.
    pub(super) fn show(self, dag: &Dag) -> String {
        let mut text = format!("({}", self.show_value(&dag.operator));
        text.extend(dag.operator_name.iter().flat_map(|name| [":$", name]));
        for (index, argument) in dag.arguments.iter().enumerate() {
            text.push_str(if index == 0 { " " } else { ", " });
            let _ = match (&argument.value, &argument.name) {
                (Value::Unset, Some(name)) => write!(text, "${name}"),
                (value, Some(name)) => write!(text, "{}:${name}", self.show_value(value)),
                (value, None) => write!(text, "{}", self.show_value(value)),
            };
        }
        text + ")"
    }

    pub(super) fn show_value(self, value: &Value) -> String {
        match value {
            Value::Int(number) => number.to_string(),
            Value::String(text) => format!("{text:?}"),
            Value::Record(id) => self.records[*id].name().to_owned(),
            Value::Dag(dag) => self.show(dag),
            _ => "?".to_owned(),
        }
    }
}

/// That of the data layout, or until there is one, the first that a register class has.
pub(super) fn pointer_type(records: &Records) -> ValueType {
    let of_layout = || {
        let layout = Def::all(records, "Target")
            .next()?
            .string("DataLayout")
            .ok()?;
        Some(DataLayout::parse(layout).ok()?.pointer_bits())
    };
    let of_class = || {
        let types = Def::all(records, "RegisterClass")
            .next()?
            .defs("RegTypes")
            .ok()?;
        types.first()?.count("Size").ok().filter(|bits| *bits > 0)
    };
    ValueType::Integer(of_layout().or_else(of_class).unwrap_or(32))
}

pub(super) fn as_dag(value: &Value) -> Option<&Dag> {
    match value {
        Value::Dag(dag) => Some(dag),
        _ => None,
    }
}
