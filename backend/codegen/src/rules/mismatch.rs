//! Why a pattern does not match. Finding that out costs a few words of memory; only a recorded run
//! goes on to put it in a sentence.

use std::fmt::{self, Display};

use dagdbg_trace::{Conversion, Name, NodeId, ValueType};

use super::matching::{immediate, is_ordered};
use crate::dag::{Dag, Payload, Value};
use crate::description::{ClassId, Expression, Predicate, Test};
use crate::opcode::Opcode;
use crate::text::text;

pub(crate) type Tested<'p> = Result<(), Mismatch<'p>>;

/// The first check of a pattern that failed.
#[derive(Clone, Copy)]
pub(crate) struct Mismatch<'p> {
    check: Check<'p>,
    value: Value,
    /// The node through which the pattern reached the value.
    user: Option<NodeId>,
}

/// What a pattern asks of a value.
#[derive(Clone, Copy)]
pub(crate) enum Check<'p> {
    /// That it is this kind of node, or this very leaf.
    Shape(&'p Test),
    Type(ValueType),
    Class(ClassId),
    Predicate(&'p Predicate),
    SameAs(Value),
    /// That it has at least so many operands.
    Operands(usize),
    /// That it is the one load among the nodes with a chain or glue below the root.
    OnlyLoad,
    /// That nothing else needs it.
    Private,
    /// That the instruction can take its place in the chain.
    Foldable,
    /// That the source tree gives every variable a value.
    Bound,
    /// That one of the addressing modes splits it.
    AddressMode,
    /// That this code is true.
    Condition(&'p Name),
}

impl<'p> Check<'p> {
    pub(crate) fn require(self, holds: bool, value: Value) -> Tested<'p> {
        if holds {
            Ok(())
        } else {
            Err(self.failed_by(value))
        }
    }

    pub(crate) fn failed_by(self, value: Value) -> Mismatch<'p> {
        Mismatch {
            check: self,
            value,
            user: None,
        }
    }
}

impl Mismatch<'_> {
    /// The same, as it is passed up through `user`.
    pub(crate) fn under(self, user: NodeId) -> Self {
        Self {
            user: self.user.or(Some(user)),
            ..self
        }
    }

    /// Of the failures of a commutative node's two orders, the one that tells more.
    pub(crate) fn or_nearer(self, swapped: Self, node: NodeId) -> Self {
        let is_at_first_sight = |it: Self| it.is_of_shape() && it.user == Some(node);
        if is_at_first_sight(self) && !is_at_first_sight(swapped) {
            swapped
        } else {
            self
        }
    }

    /// Whether the pattern is for another tree altogether.
    pub(crate) fn is_of_shape(self) -> bool {
        matches!(self.check, Check::Shape(_))
    }

    pub(crate) fn sentence(self, dag: &Dag<'_>, root: NodeId) -> Name {
        let (subject, ty) = (self.subject(dag, root), dag.ty(self.value));
        let found = name(dag, self.value);
        match self.check {
            Check::Shape(test) => {
                text!(
                    "{subject} is {found}, where the pattern has {}",
                    wanted(dag, test)
                )
            }
            Check::Type(wanted) => text!("{subject} has the type {ty}, not {wanted}"),
            Check::Class(class) => {
                let class = &dag.context.target.registers[class].name;
                text!("{subject} has the type {ty}, which {class} does not hold")
            }
            Check::Predicate(predicate) => text!("{subject} {}", unmet(dag, predicate, self.value)),
            Check::SameAs(first) => {
                text!(
                    "{subject} is {found}, but must be {} again",
                    name(dag, first)
                )
            }
            Check::Operands(count) => text!("{subject} has fewer than {count} operands"),
            Check::OnlyLoad => {
                text!(
                    "{subject} has a chain or glue; of such nodes, only one load can be folded in"
                )
            }
            Check::Private => text!("{subject} is a load whose value is also needed elsewhere"),
            Check::Foldable if is_ordered(dag, root) => {
                text!(
                    "{subject} is a load, which cannot be folded into a node with a chain or glue"
                )
            }
            Check::Foldable => {
                text!("{subject} is a load that another operand may have to wait for")
            }
            Check::AddressMode => text!("{subject} is {found}, which no addressing mode matches"),
            Check::Condition(code) => text!("its condition is false: {code}"),
            Check::Bound => Name::new_static("a fragment drops one of the pattern's operands"),
        }
    }

    /// Operands are numbered as in a dump, where the chain counts.
    fn subject(self, dag: &Dag<'_>, root: NodeId) -> impl Display {
        let (user, value) = (self.user.unwrap_or(root), self.value);
        let position = dag[user].operands.iter().position(|it| *it == value);
        fmt::from_fn(move |f| match position {
            Some(index) if user == root => write!(f, "operand {index}"),
            Some(index) => write!(f, "operand {index} of {user} {}", dag.opcode_name(user)),
            None if value.node == root => f.write_str("the node"),
            None => name(dag, value).fmt(f),
        })
    }
}

fn name(dag: &Dag<'_>, value: Value) -> impl Display {
    fmt::from_fn(move |f| match dag[value.node].payload {
        Payload::Constant(int) if dag.opcode(value) == Opcode::TargetConstant => {
            write!(f, "the TargetConstant {}", int.signed())
        }
        Payload::Constant(int) => int.signed().fmt(f),
        Payload::Condition(_) | Payload::FloatCondition(_) => {
            f.write_str(&dag.opcode_name(value.node))
        }
        Payload::Type(ty) => ty.fmt(f),
        _ => write!(f, "{value} {}", dag.opcode_name(value.node)),
    })
}

fn wanted(dag: &Dag<'_>, test: &Test) -> impl Display {
    fmt::from_fn(move |f| match test {
        Test::Literal(literal) => literal.fmt(f),
        Test::Condition(condition) => f.write_str(condition.name),
        Test::Type(ty) => ty.fmt(f),
        Test::Node(node) => match node.opcode {
            Opcode::Constant => f.write_str("a constant"),
            Opcode::Target(own) => f.write_str(dag.context.target.nodes.name(own)),
            generic => write!(f, "`{}`", generic.generic_name()),
        },
        Test::Any | Test::Class(_) | Test::Address(_) => f.write_str("a value"),
    })
}

/// How a value falls short of a predicate; the rest of a sentence about it.
fn unmet(dag: &Dag<'_>, predicate: &Predicate, value: Value) -> impl Display {
    fmt::from_fn(move |f| match (predicate, dag[value.node].access()) {
        (Predicate::Immediate { name, code, .. }, _) => {
            let Some(number) = immediate(dag, value).map(|int| int.signed()) else {
                return write!(f, "is not the constant that {name} needs");
            };
            match Expression::range(code).map(|range| range.into_inner()) {
                Some((least, most)) => write!(f, "is {number}; {name} holds {least} to {most}"),
                None => write!(f, "is {number}; {name} needs {code}"),
            }
        }
        (Predicate::Conversion(wanted), Some(access)) => {
            let (found, wanted) = (manner(access.conversion), manner(*wanted));
            write!(f, "is {found} access, not {wanted} one")
        }
        (Predicate::MemoryType(wanted), Some(access)) => {
            write!(f, "accesses {} in memory, not {wanted}", access.ty)
        }
        (_, None) => f.write_str("is neither a load nor a store"),
    })
}

fn manner(conversion: Option<Conversion>) -> &'static str {
    match conversion {
        None => "a full-width",
        Some(Conversion::AnyExtend) => "an any-extending",
        Some(Conversion::SignExtend) => "a sign-extending",
        Some(Conversion::ZeroExtend) => "a zero-extending",
        Some(Conversion::Truncate) => "a truncating",
    }
}
