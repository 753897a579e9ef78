//! Why a pattern does not match. Finding that out costs a few words of memory; only a recorded run
//! goes on to put it in a sentence.

use dagdbg_trace::{Conversion, NodeId, ValueType};

use super::matching::{immediate, is_ordered};
use crate::dag::{Dag, Opcode, Payload, Value};
use crate::target::{ClassId, Expression, Predicate, Test};

pub(super) type Tested<'p> = Result<(), Mismatch<'p>>;

/// The first check of a pattern that failed.
#[derive(Clone, Copy)]
pub(super) struct Mismatch<'p> {
    check: Check<'p>,
    value: Value,
    /// The node through which the pattern reached the value.
    user: Option<NodeId>,
}

/// What a pattern asks of a value.
#[derive(Clone, Copy)]
pub(super) enum Check<'p> {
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
}

impl<'p> Check<'p> {
    pub(super) fn require(self, holds: bool, value: Value) -> Tested<'p> {
        if holds {
            Ok(())
        } else {
            Err(self.failed_by(value))
        }
    }

    pub(super) fn failed_by(self, value: Value) -> Mismatch<'p> {
        Mismatch {
            check: self,
            value,
            user: None,
        }
    }
}

impl Mismatch<'_> {
    /// The same, as it is passed up through `user`.
    pub(super) fn under(self, user: NodeId) -> Self {
        Self {
            user: self.user.or(Some(user)),
            ..self
        }
    }

    /// Of the failures of a commutative node's two orders, the one that tells more.
    pub(super) fn or_nearer(self, swapped: Self, node: NodeId) -> Self {
        let is_at_first_sight = |it: Self| it.is_of_shape() && it.user == Some(node);
        if is_at_first_sight(self) && !is_at_first_sight(swapped) {
            swapped
        } else {
            self
        }
    }

    /// Whether the pattern is for another tree altogether.
    pub(super) fn is_of_shape(self) -> bool {
        matches!(self.check, Check::Shape(_))
    }

    pub(super) fn sentence(self, dag: &Dag<'_>, root: NodeId) -> String {
        let (subject, ty) = (self.subject(dag, root), dag.ty(self.value));
        let found = || name(dag, self.value);
        match self.check {
            Check::Shape(test) => format!(
                "{subject} is {}, where the pattern has {}",
                found(),
                wanted(dag, test)
            ),
            Check::Type(wanted) => format!("{subject} has the type {ty}, not {wanted}"),
            Check::Class(class) => {
                let class = &dag.context.target.registers[class].name;
                format!("{subject} has the type {ty}, which {class} does not hold")
            }
            Check::Predicate(predicate) => {
                format!("{subject} {}", unmet(dag, predicate, self.value))
            }
            Check::SameAs(first) => {
                format!(
                    "{subject} is {}, but must be {} again",
                    found(),
                    name(dag, first)
                )
            }
            Check::Operands(count) => format!("{subject} has fewer than {count} operands"),
            Check::OnlyLoad => {
                format!(
                    "{subject} has a chain or glue; of such nodes, only one load can be folded in"
                )
            }
            Check::Private => format!("{subject} is a load whose value is also needed elsewhere"),
            Check::Foldable if is_ordered(dag, root) => {
                format!(
                    "{subject} is a load, which cannot be folded into a node with a chain or glue"
                )
            }
            Check::Foldable => {
                format!("{subject} is a load that another operand may have to wait for")
            }
            Check::Bound => "a fragment drops one of the pattern's operands".to_owned(),
        }
    }

    /// Operands are numbered as in a dump, where the chain counts.
    fn subject(self, dag: &Dag<'_>, root: NodeId) -> String {
        let user = self.user.unwrap_or(root);
        let position = dag[user].operands.iter().position(|it| *it == self.value);
        match position {
            Some(index) if user == root => format!("operand {index}"),
            Some(index) => format!("operand {index} of {user} {}", dag.opcode_name(user)),
            None if self.value.node == root => "the node".to_owned(),
            None => name(dag, self.value),
        }
    }
}

fn name(dag: &Dag<'_>, value: Value) -> String {
    match dag[value.node].payload {
        Payload::Constant(int) if dag.opcode(value) == Opcode::TargetConstant => {
            format!("the TargetConstant {}", int.signed())
        }
        Payload::Constant(int) => int.signed().to_string(),
        Payload::Condition(condition) => condition.name().to_owned(),
        Payload::Type(ty) => ty.to_string(),
        _ => format!("{value} {}", dag.opcode_name(value.node)),
    }
}

fn wanted(dag: &Dag<'_>, test: &Test) -> String {
    match test {
        Test::Literal(literal) => literal.to_string(),
        Test::Condition(condition) => condition.name().to_owned(),
        Test::Type(ty) => ty.to_string(),
        Test::Node(node) => match node.opcode {
            Opcode::Constant => "a constant".to_owned(),
            Opcode::Target(own) => dag.context.target.nodes.name(own).to_string(),
            generic => format!("`{}`", generic.generic_name()),
        },
        Test::Any | Test::Class(_) | Test::Address(_) => "a value".to_owned(),
    }
}

/// How a value falls short of a predicate; the rest of a sentence about it.
fn unmet(dag: &Dag<'_>, predicate: &Predicate, value: Value) -> String {
    match (predicate, dag[value.node].access()) {
        (Predicate::Immediate { name, code, .. }, _) => {
            let Some(number) = immediate(dag, value).map(|int| int.signed()) else {
                return format!("is not the constant that {name} needs");
            };
            match Expression::range(code).map(|range| range.into_inner()) {
                Some((least, most)) => format!("is {number}; {name} holds {least} to {most}"),
                None => format!("is {number}; {name} needs {code}"),
            }
        }
        (Predicate::Conversion(wanted), Some(access)) => {
            format!(
                "is {} access, not {} one",
                manner(access.conversion),
                manner(*wanted)
            )
        }
        (Predicate::MemoryType(wanted), Some(access)) => {
            format!("accesses {} in memory, not {wanted}", access.ty)
        }
        (_, None) => "is neither a load nor a store".to_owned(),
    }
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
