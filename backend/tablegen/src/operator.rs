//! The names of the `!` operators that evaluate all their operands, and how many each takes.

use std::ops::RangeInclusive;

#[derive(Clone, Copy)]
pub(crate) enum Operator {
    Arithmetic(Arithmetic),
    Compare(Comparison),
    Text(TextOperator),
    List(ListOperator),
    Dag(DagOperator),
    Not,
    LogTwo,
    Size,
    Empty,
    Subst,
    Initialized,
    Repr,
}

#[derive(Clone, Copy)]
pub(crate) enum Arithmetic {
    Add,
    Sub,
    Mul,
    Div,
    And,
    Or,
    Xor,
    Shl,
    Sra,
    Srl,
}

#[derive(Clone, Copy)]
pub(crate) enum Comparison {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

#[derive(Clone, Copy)]
pub(crate) enum TextOperator {
    Concat,
    Substr,
    Find,
    Match,
    Interleave,
    ToLower,
    ToUpper,
}

#[derive(Clone, Copy)]
pub(crate) enum ListOperator {
    Concat,
    Splat,
    Remove,
    Flatten,
    Head,
    Tail,
    Range,
}

#[derive(Clone, Copy)]
pub(crate) enum DagOperator {
    Concat,
    Make,
    GetOperator,
    SetOperator,
    GetOperatorName,
    SetOperatorName,
    GetArgument,
    SetArgument,
    GetName,
    SetName,
}

/// An upper bound on operands that is no bound.
pub(crate) const MANY: usize = usize::MAX;

pub(crate) const OPERATORS: &[(&str, RangeInclusive<usize>, Operator)] = &[
    ("!add", 2..=MANY, Operator::Arithmetic(Arithmetic::Add)),
    ("!sub", 2..=2, Operator::Arithmetic(Arithmetic::Sub)),
    ("!mul", 2..=MANY, Operator::Arithmetic(Arithmetic::Mul)),
    ("!div", 2..=2, Operator::Arithmetic(Arithmetic::Div)),
    ("!and", 2..=MANY, Operator::Arithmetic(Arithmetic::And)),
    ("!or", 2..=MANY, Operator::Arithmetic(Arithmetic::Or)),
    ("!xor", 2..=MANY, Operator::Arithmetic(Arithmetic::Xor)),
    ("!shl", 2..=2, Operator::Arithmetic(Arithmetic::Shl)),
    ("!sra", 2..=2, Operator::Arithmetic(Arithmetic::Sra)),
    ("!srl", 2..=2, Operator::Arithmetic(Arithmetic::Srl)),
    ("!eq", 2..=2, Operator::Compare(Comparison::Eq)),
    ("!ne", 2..=2, Operator::Compare(Comparison::Ne)),
    ("!lt", 2..=2, Operator::Compare(Comparison::Lt)),
    ("!le", 2..=2, Operator::Compare(Comparison::Le)),
    ("!gt", 2..=2, Operator::Compare(Comparison::Gt)),
    ("!ge", 2..=2, Operator::Compare(Comparison::Ge)),
    ("!strconcat", 2..=MANY, Operator::Text(TextOperator::Concat)),
    ("!substr", 2..=3, Operator::Text(TextOperator::Substr)),
    ("!find", 2..=3, Operator::Text(TextOperator::Find)),
    (
        "!interleave",
        2..=2,
        Operator::Text(TextOperator::Interleave),
    ),
    ("!match", 2..=2, Operator::Text(TextOperator::Match)),
    ("!tolower", 1..=1, Operator::Text(TextOperator::ToLower)),
    ("!toupper", 1..=1, Operator::Text(TextOperator::ToUpper)),
    (
        "!listconcat",
        2..=MANY,
        Operator::List(ListOperator::Concat),
    ),
    ("!listsplat", 2..=2, Operator::List(ListOperator::Splat)),
    ("!listremove", 2..=2, Operator::List(ListOperator::Remove)),
    ("!listflatten", 1..=1, Operator::List(ListOperator::Flatten)),
    ("!head", 1..=1, Operator::List(ListOperator::Head)),
    ("!tail", 1..=1, Operator::List(ListOperator::Tail)),
    ("!range", 1..=3, Operator::List(ListOperator::Range)),
    ("!con", 2..=MANY, Operator::Dag(DagOperator::Concat)),
    ("!dag", 3..=3, Operator::Dag(DagOperator::Make)),
    ("!getdagop", 1..=1, Operator::Dag(DagOperator::GetOperator)),
    ("!setdagop", 2..=2, Operator::Dag(DagOperator::SetOperator)),
    ("!getdagarg", 2..=2, Operator::Dag(DagOperator::GetArgument)),
    ("!getdagname", 2..=2, Operator::Dag(DagOperator::GetName)),
    (
        "!getdagopname",
        1..=1,
        Operator::Dag(DagOperator::GetOperatorName),
    ),
    (
        "!setdagopname",
        2..=2,
        Operator::Dag(DagOperator::SetOperatorName),
    ),
    ("!setdagarg", 3..=3, Operator::Dag(DagOperator::SetArgument)),
    ("!setdagname", 3..=3, Operator::Dag(DagOperator::SetName)),
    ("!repr", 1..=1, Operator::Repr),
    ("!not", 1..=1, Operator::Not),
    ("!logtwo", 1..=1, Operator::LogTwo),
    ("!size", 1..=1, Operator::Size),
    ("!empty", 1..=1, Operator::Empty),
    ("!subst", 3..=3, Operator::Subst),
    ("!initialized", 1..=1, Operator::Initialized),
];
