//! The syntax tree. Names borrow from the source text.

use std::fmt;
use std::sync::Arc;

use crate::Value;
use crate::operator::Operator;
use crate::source::Position;

/// The variable that holds the name of the enclosing `defm`, or in a class, of the record.
pub(crate) const NAME: &str = "NAME";

#[derive(Default)]
pub(crate) struct Program<'a> {
    pub statements: Vec<Statement<'a>>,
    /// Indexed by [`ClassId`].
    pub classes: Vec<Class<'a>>,
    /// Indexed by [`MulticlassId`].
    pub multiclasses: Vec<Multiclass<'a>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ClassId(pub usize);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct MulticlassId(pub usize);

#[derive(Clone, Copy)]
pub(crate) struct Name<'a> {
    pub text: &'a str,
    pub position: Position,
}

pub(crate) struct Class<'a> {
    pub name: Arc<str>,
    pub position: Position,
    pub parameters: Vec<Parameter<'a>>,
    pub body: RecordBody<'a>,
    /// The names of its fields, inherited ones included.
    pub fields: Vec<&'a str>,
    /// The records and global variables that it mentions.
    pub globals: Vec<Name<'a>>,
}

pub(crate) struct Multiclass<'a> {
    pub name: Name<'a>,
    pub parameters: Vec<Parameter<'a>>,
    pub parents: Vec<Call<'a, MulticlassId>>,
    pub body: Vec<Statement<'a>>,
}

/// The declaration of a template argument.
pub(crate) struct Parameter<'a> {
    pub name: Name<'a>,
    pub ty: Type,
    pub default: Option<Expr<'a>>,
}

/// `Template<arguments>`, where the template is a class or a multiclass.
pub(crate) struct Call<'a, Id> {
    pub template: Id,
    pub position: Position,
    /// Each with the index of its parameter. Any parameter that is left out has a default.
    pub arguments: Vec<(usize, Expr<'a>)>,
}

impl<'a, Id> Call<'a, Id> {
    pub(crate) fn argument(&self, parameter: usize) -> Option<&Expr<'a>> {
        let (_, value) = self
            .arguments
            .iter()
            .find(|argument| argument.0 == parameter)?;
        Some(value)
    }
}

pub(crate) struct Statement<'a> {
    pub kind: StatementKind<'a>,
    pub position: Position,
}

pub(crate) enum StatementKind<'a> {
    /// `class Name;`, `deftype` or `dump`, none of which makes a record.
    Nothing,
    Class(ClassId),
    Multiclass(MulticlassId),
    Def(Option<RecordName<'a>>, RecordBody<'a>),
    Defm(Defm<'a>),
    GlobalVariable(Name<'a>, Expr<'a>),
    LocalVariable(Name<'a>, Expr<'a>),
    Defset(Name<'a>, Type, Vec<Statement<'a>>),
    Let(Vec<Let<'a>>, Vec<Statement<'a>>),
    Foreach(Name<'a>, Expr<'a>, Vec<Statement<'a>>),
    If(Expr<'a>, Vec<Statement<'a>>, Vec<Statement<'a>>),
    Assert(Box<Assertion<'a>>),
}

pub(crate) struct RecordName<'a> {
    pub value: Expr<'a>,
    /// In a multiclass, a name that does not mention `NAME` gets it as a prefix.
    pub needs_prefix: bool,
}

pub(crate) struct Defm<'a> {
    pub name: Option<RecordName<'a>>,
    pub multiclasses: Vec<Call<'a, MulticlassId>>,
    /// Added to every record that the multiclasses define.
    pub classes: Vec<Call<'a, ClassId>>,
}

/// What follows the name of a `class` or a `def`.
#[derive(Default)]
pub(crate) struct RecordBody<'a> {
    pub parents: Vec<Call<'a, ClassId>>,
    pub items: Vec<Item<'a>>,
}

pub(crate) enum Item<'a> {
    Field(Field<'a>),
    Let(Let<'a>),
    Variable(Name<'a>, Expr<'a>),
    Assert(Assertion<'a>),
}

pub(crate) struct Field<'a> {
    pub name: Name<'a>,
    /// One copy of the name, for all the records that have the field.
    pub shared_name: Arc<str>,
    pub ty: Type,
    pub value: Expr<'a>,
}

pub(crate) struct Let<'a> {
    pub field: Name<'a>,
    /// The bits to set, most significant first, if not the whole field.
    pub bits: Option<Vec<Range<'a>>>,
    pub value: Expr<'a>,
}

pub(crate) struct Assertion<'a> {
    pub condition: Expr<'a>,
    pub message: Expr<'a>,
}

/// `first` or `first...last`, which includes both ends and may count down.
pub(crate) struct Range<'a> {
    pub first: Expr<'a>,
    pub last: Option<Expr<'a>>,
}

pub(crate) struct Expr<'a> {
    pub kind: ExprKind<'a>,
    pub position: Position,
}

pub(crate) enum ExprKind<'a> {
    Literal(Value),
    /// A template argument, a loop variable or a local `defvar`.
    Local(&'a str),
    /// A field of the record being defined.
    OwnField(&'a str),
    /// A record, a `defset` or a top-level `defvar`.
    Global(&'a str),
    List(Vec<Expr<'a>>),
    /// `{a, b}`, most significant first.
    Bits(Vec<Expr<'a>>),
    Dag(Box<Named<'a>>, Vec<Named<'a>>),
    /// The list of the integers in some ranges.
    Ranges(Vec<Range<'a>>),
    Instance(Call<'a, ClassId>),
    Field(Box<Expr<'a>>, &'a str),
    BitSlice(Box<Expr<'a>>, Vec<Range<'a>>),
    /// `list[index]`, where the index is an integer or a list of them.
    Index(Box<Expr<'a>>, Box<Expr<'a>>),
    /// `a # b # c`
    Paste(Vec<Expr<'a>>),
    Operation(Operator, Vec<Expr<'a>>),
    /// `!cond` and `!if`: the first value whose condition holds.
    Choice(Vec<(Expr<'a>, Expr<'a>)>),
    Typed(TypeOperator, Type, Box<Expr<'a>>),
    Map(Box<Loop<'a>>),
    Filter(Box<Loop<'a>>),
    Fold {
        start: Box<Expr<'a>>,
        accumulator: &'a str,
        over: Box<Loop<'a>>,
    },
}

/// A dag's operator or argument, and its `$name`.
pub(crate) type Named<'a> = (Expr<'a>, Option<Arc<str>>);

#[derive(Clone, Copy)]
pub(crate) enum TypeOperator {
    /// The `<T>` of `[a, b]<T>`.
    Ascribe,
    Cast,
    IsA,
    Exists,
    Instances,
}

/// The common part of `!foreach`, `!filter` and `!foldl`.
pub(crate) struct Loop<'a> {
    pub variable: &'a str,
    pub sequence: Expr<'a>,
    pub body: Expr<'a>,
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Type {
    Bit,
    Bits(usize),
    Int,
    /// `string` or `code`.
    String,
    Dag,
    List(Box<Type>),
    Class(Arc<str>),
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bit => f.write_str("bit"),
            Self::Bits(width) => write!(f, "bits<{width}>"),
            Self::Int => f.write_str("int"),
            Self::String => f.write_str("string"),
            Self::Dag => f.write_str("dag"),
            Self::List(element) => write!(f, "list<{element}>"),
            Self::Class(name) => f.write_str(name),
        }
    }
}

impl<'a> Expr<'a> {
    pub(crate) fn new(kind: ExprKind<'a>, position: Position) -> Self {
        Self { kind, position }
    }

    pub(crate) fn literal(value: Value, position: Position) -> Self {
        Self::new(ExprKind::Literal(value), position)
    }
}
